//! What a part has besides its code: a name, a count and so on.

use leptos::html::Input;
use leptos::prelude::*;
use redstep_protocol::{Model, Part, Text};
use web_sys::HtmlInputElement;

use super::draft::Draft;
use crate::host::describe;
use crate::i18n::say;
use crate::ui::as_typed;

pub(super) const TEXT: &str = "text";
pub(super) const NUMBER: &str = "number";
/// A number that need not be whole.
pub(super) const SECONDS: &str = "seconds";
pub(super) const CHECKBOX: &str = "checkbox";

/// Gives a field's value for the part at an index. A checkbox is ticked if that is not empty.
pub(super) type Getter = fn(&Model, usize) -> Option<String>;
pub(super) type Setter = fn(&mut Model, usize, &HtmlInputElement);

pub(super) fn fields(draft: Draft, part: Part) -> Vec<AnyView> {
    let index = match part {
        Part::Setup => 0,
        Part::Script(index) | Part::Program(index) | Part::Property(index) => index as usize,
    };
    let field = |kind, label, read, write| field(draft, index, kind, label, read, write);
    let name = t!("Name", "名称");
    match part {
        Part::Setup => vec![
            field(
                NUMBER,
                t!("Crashes to explore", "查找竞态时最多崩溃"),
                |model, _| Some(model.explore.crashes.to_string()),
                |model, _, input| model.explore.crashes = input.value_as_number() as u32,
            ),
            field(
                SECONDS,
                t!("Horizon in seconds", "时间上限（秒）"),
                |model, _| model.explore.horizon.map(|seconds| describe(seconds.into())),
                |model, _, input| {
                    model.explore.horizon = Some(input.value_as_number()).filter(|seconds| *seconds > 0.0)
                },
            ),
            field(
                CHECKBOX,
                t!("Clients may pause", "客户端可能暂停"),
                |model, _| ticked(model.explore.pauses),
                |model, _, input| model.explore.pauses = input.checked(),
            ),
        ],
        Part::Script(_) => vec![field(
            TEXT,
            name,
            |model, index| Some(model.scripts.get(index)?.name.clone()),
            |model, index, input| model.scripts[index].name = input.value(),
        )],
        Part::Program(_) => vec![
            field(
                TEXT,
                name,
                |model, index| Some(model.programs.get(index)?.name.clone()),
                |model, index, input| model.programs[index].name = input.value(),
            ),
            field(
                NUMBER,
                t!("Copies", "数量"),
                |model, index| Some(model.programs.get(index)?.count.to_string()),
                |model, index, input| model.programs[index].count = input.value_as_number() as u32,
            ),
            field(
                CHECKBOX,
                t!("Daemon: may wait for ever", "常驻：可以一直等待"),
                |model, index| ticked(model.programs.get(index)?.daemon),
                |model, index, input| model.programs[index].daemon = input.checked(),
            ),
        ],
        Part::Property(_) => vec![
            field(
                TEXT,
                name,
                |model, index| Some(say(&model.properties.get(index)?.name)),
                |model, index, input| model.properties[index].name = Text::same(&input.value()),
            ),
            field(
                CHECKBOX,
                t!("Check only at the end", "只在结束时检查"),
                |model, index| ticked(model.properties.get(index)?.finally),
                |model, index, input| model.properties[index].finally = input.checked(),
            ),
        ],
    }
}

pub(super) fn ticked(flag: bool) -> Option<String> {
    flag.then(|| "on".to_owned())
}

pub(super) fn field(
    draft: Draft,
    index: usize,
    kind: &'static str,
    label: &'static str,
    read: Getter,
    write: Setter,
) -> AnyView {
    let input = NodeRef::<Input>::new();
    Effect::new(move || {
        let value = read(&draft.model.read(), index).unwrap_or_default();
        let Some(input) = input.get() else { return };
        input.set_checked(!value.is_empty());
        // Half a number, or a word that an input method is composing, is left alone.
        if input.matches(":focus") != Ok(true) {
            input.set_value(&value);
        }
    });
    let edited = move |event: web_sys::Event| {
        let input: HtmlInputElement = event_target(&event);
        if input.check_validity() {
            draft.change(&|model, _| write(model, index, &input));
        }
    };
    let (kind, step) = if kind == SECONDS { (NUMBER, Some("any")) } else { (kind, None) };
    view! {
        <label class=["editor-field ", kind].concat()>
            <span>{label}</span>
            <input class="field" type=kind min="0" step=step node_ref=input autocomplete="off" {..as_typed()} on:input=edited />
        </label>
    }
    .into_any()
}

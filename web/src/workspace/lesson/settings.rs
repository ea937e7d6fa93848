//! What the learner can change about a run: parameters, the seed, the code.

use leptos::prelude::*;
use redstep_protocol::{Parameter, Request, Text};

use crate::app::{Layout, use_app, use_session};
use crate::i18n::say;
use crate::session::{Answer, Phase};
use crate::ui::{button, modal};
use crate::workspace::compare::compare;

const STACKED_BELOW_PX: f64 = 700.0;

#[component]
pub(super) fn Settings() -> impl IntoView {
    let app = use_app();
    let session = app.session;
    let comparing = RwSignal::new(false);
    let fields = move || {
        let choices = session.choices.read();
        let parameter =
            |(index, parameter)| field(parameter, Box::new(move |value| Request::Parameter { index, value }));
        let mut fields: Vec<AnyView> = (0..).zip(&choices.parameters).map(parameter).collect();
        let seed = Parameter {
            label: text!("Seed for Play", "随机种子"),
            value: f64::from(choices.seed),
            min: 0.0,
            max: f64::from(u32::MAX),
        };
        fields.push(field(&seed, Box::new(|value| Request::Seed(value as u32))));
        fields.into_any()
    };
    let actions = move || {
        let choices = session.choices.read();
        let mut buttons = vec![button(t!("Edit code", "编辑代码"), move || app.edit_code())];
        if choices.variants.len() > 1 {
            buttons.push(button(t!("Compare variants", "对比版本"), move || comparing.set(true)));
        }
        if app.layout == Layout::Site {
            let start_over = move || {
                session.start_over();
                // It stays open if the learner would rather not lose work that cannot be kept aside.
                if *session.phase.read_untracked() != Phase::Open {
                    app.forget_run();
                }
            };
            let tip = t!(
                "Open this page as new. Your work is kept aside.",
                "像第一次那样打开本页，现有内容会另存一份。"
            );
            buttons.push(button(t!("Start over", "从头开始"), start_over).tip(tip));
            buttons.push(button(t!("Earlier versions", "以前的版本"), move || {
                session.shows_versions.set(true)
            }));
        }
        buttons.into_iter().map(|button| button.class("button small").view()).collect::<Vec<_>>().into_any()
    };
    // Where the panes are stacked, the run should follow its narration closely.
    let width = window().inner_width().ok().and_then(|width| width.as_f64()).unwrap_or_default();
    view! {
        <details class="lesson-part settings" open={app.layout == Layout::Site && width >= STACKED_BELOW_PX}>
            <summary class="eyebrow">{t!("Experiment", "动手试试")}</summary>
            <div class="parameters">{fields}</div>
            <div class="row">{actions}</div>
        </details>
        {modal(comparing, "dialog wide", t!("One schedule, two variants", "同一顺序，两个版本"), compare)}
    }
}

/// A number that starts a new run when it changes. A value that is not taken goes back to the one in use.
fn field(parameter: &Parameter, request: Box<dyn Fn(f64) -> Request>) -> AnyView {
    let session = use_session();
    let number = |value: f64| crate::host::describe(value.into());
    let current = number(parameter.value);
    let shown = current.clone();
    let (Text { en, zh }, min, max) = (&parameter.label, number(parameter.min), number(parameter.max));
    let rule = text!(
        "“{en}” must be a whole number from {min} to {max}.",
        "“{zh}”必须是 {min} 到 {max} 之间的整数。"
    );
    let change = move |event: web_sys::Event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        let current = current.clone();
        if !input.check_validity() {
            input.set_value(&current);
            return session.report(vec![rule.clone().into()]);
        }
        session.playing.set(false);
        session.ask(request(input.value_as_number()), move |answer| {
            if let Answer::Refused(problems) = answer {
                input.set_value(&current);
                session.report(problems);
            }
        });
    };
    view! {
        <label class="parameter">
            <span>{say(&parameter.label)}</span>
            <input
                class="field"
                type="number"
                required
                min=min
                max=max
                prop:value=shown
                on:change=change
            />
        </label>
    }
    .into_any()
}

//! The list of earlier versions of the open page's work.

use leptos::prelude::*;
use wasm_bindgen::JsValue;

use crate::app::use_session;
use crate::i18n::Language;
use crate::storage::versions::Version;
use crate::storage::work::split;
use crate::ui::html::{div, live, nothing, span};
use crate::ui::{button, modal};

/// How much of a version's last command the list shows.
const COMMAND_CHARS: usize = 40;

pub(super) fn versions_dialog() -> AnyView {
    modal(use_session().shows_versions, "dialog", t!("Earlier versions", "以前的版本"), list)
}

fn list() -> AnyView {
    let session = use_session();
    let versions = RwSignal::new(session.versions());
    let row = move |(version, number): (Version, u32)| {
        let label =
            div("stack spacer", vec![span("", &origin(&version)), span("muted", &contents(&version.work))]);
        let (opened, is_own) = (version.clone(), version.key.is_some());
        let open = move || {
            session.shows_versions.set(false);
            session.open_version(&opened);
        };
        let delete = move || {
            let question = t!("Delete this version for good?", "要永久删除这个版本吗？");
            if window().confirm_with_message(question) == Ok(true) {
                version.delete();
                versions.set(session.versions());
            }
        };
        let open = button(t!("Open", "打开"), open).name(tf!("Open version {number}", "打开版本 {number}"));
        let delete =
            button(t!("Delete", "删除"), delete).name(tf!("Delete version {number}", "删除版本 {number}"));
        div("row", vec![label, open.view(), if is_own { delete.view() } else { nothing() }])
    };
    live(move || {
        let explanation = if versions.read().is_empty() {
            t!(
                "There are none yet. Work comes here when you start over, or when another tab replaces it.",
                "暂时没有。从头开始，或内容被另一个标签页替换时，原来的内容会保存在这里。",
            )
        } else {
            t!(
                "Opening one puts your current work in this list.",
                "打开其中一个时，当前的内容会存入这个列表。"
            )
        };
        div(
            "stack",
            std::iter::once(span("muted", explanation))
                .chain(versions.get().into_iter().zip(1..).map(row))
                .collect(),
        )
    })
}

fn origin(version: &Version) -> String {
    match (version.time, &version.key) {
        (Some(time), _) => js_sys::Date::new(&(time as f64).into())
            .to_locale_string(Language::current().tag(), &JsValue::UNDEFINED)
            .into(),
        (None, Some(_)) => t!("Set aside earlier", "较早另存的内容").to_owned(),
        (None, None) => t!("From another copy of Redstep", "来自另一份 Redstep").to_owned(),
    }
}

/// Enough of a saved run to tell it from the others.
fn contents(work: &str) -> String {
    let mut lines = split(work).0.lines().rev();
    let step = lines.next().and_then(|end| end.split(' ').nth(1)).unwrap_or("0");
    let mut parts = vec![tf!("At step {step}", "停在第 {step} 步")];
    if lines.clone().any(|line| line.starts_with("tab exercise")) {
        parts.push(t!("with the exercise", "含练习").to_owned());
    }
    let typed = lines.find_map(|line| {
        let action = line.trim_start_matches(|character: char| "+0123456789 ".contains(character));
        Some(action.strip_prefix("type ")?.split_once(' ')?.1)
    });
    parts.extend(
        typed.map(|line| line.trim_matches('"').replace("\\\"", "\"").chars().take(COMMAND_CHARS).collect()),
    );
    parts.join(" · ")
}

//! A runnable example in someone else's page: its commands, Run and Reset, and a console below.

use leptos::prelude::*;
use redstep_protocol::Request;

use super::when_open;
use crate::app::{Example, use_app};
use crate::dock::console;
use crate::session::Phase;
use crate::ui::button;
use crate::ui::html::{div, nothing, span};

pub(super) fn example() -> AnyView {
    let app = use_app();
    let (session, Example { original, edited }) = (app.session, app.example);
    let has_commands = !original.read_value().is_empty();
    let is_open = move || *session.phase.read() == Phase::Open;
    let run = move || session.act(Request::Type { console: app.consoles.active(), text: edited.get() });
    let reset = move || {
        edited.set(original.get_value());
        session.try_again();
    };
    let run_button = button(t!("Run", "运行"), run).class("button small primary").enabled(is_open);
    let bar = vec![
        if has_commands { run_button.view() } else { nothing() },
        button(t!("Reset", "重置"), reset).class("button small").view(),
        span("spacer", ""),
        span("eyebrow", "Redstep"),
    ];
    let run_on_shortcut = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) && is_open() {
            run();
        }
    };
    let commands = has_commands.then(|| {
        view! {
            <textarea
                class="example-commands"
                aria-label=t!("Example to run", "要运行的示例")
                spellcheck="false"
                autocapitalize="off"
                rows=move || edited.read().split('\n').count().min(20).to_string()
                prop:value=move || edited.get()
                on:input=move |event| edited.set(event_target_value(&event))
                on:keydown=run_on_shortcut
            ></textarea>
        }
    });
    view! { {commands} {div("row example-bar", bar)} {div("terminal dock-pane", vec![when_open(console)])} }
        .into_any()
}

//! The dark strip at the foot of the page: consoles, MONITOR and the script stepper.

mod console;
mod monitor;
mod stepper;
mod tabs;

use leptos::prelude::*;
use redstep_protocol::{Request, ScriptId};

pub(crate) use console::console;
use console::consoles;

use crate::app::use_session;
use crate::ui::button;
use crate::ui::html::{div, live, span};
use tabs::{tab, tab_list};

#[component]
pub(crate) fn Dock() -> impl IntoView {
    let session = use_session();
    let is_tracing = Memo::new(move |_| session.trace.read().is_some());
    // The stepper's tab was chosen when there was no script to open.
    let lacks_script = RwSignal::new(false);
    let enlarged = RwSignal::new(false);
    Effect::new(move || {
        is_tracing.track();
        lacks_script.set(false);
    });
    let show_monitor = move || {
        lacks_script.set(false);
        session.send(Request::CloseTrace);
    };
    let show_stepper = move || match session.monitor.read().rows.iter().rev().find_map(|line| line.script) {
        _ if is_tracing.get() => {}
        Some(script) => session.act(Request::OpenTrace(script)),
        None => lacks_script.set(true),
    };
    let tabs = live(move || {
        let on_stepper = is_tracing.get() || lacks_script.get();
        vec![
            tab(vec![span("", "MONITOR")], !on_stepper, Box::new(show_monitor)),
            tab(vec![span("", t!("Script trace", "脚本跟踪"))], on_stepper, Box::new(show_stepper)),
        ]
        .into_any()
    });
    let enlarge = button("", move || enlarged.set(!enlarged.get()))
        .class("button small quiet icon-only icon shape-down enlarge")
        .name(t!("Enlarge this panel", "放大此面板"))
        .pressed(move || enlarged.get());
    let body = live(move || match (is_tracing.get(), lacks_script.get()) {
        (true, _) => untrack(stepper::stepper),
        (false, true) => span(
            "dock-empty",
            t!(
                "Run a script with EVAL or FCALL, then choose “trace” beside it in the timeline, MONITOR or a console to walk through it line by line.",
                "先用 EVAL 或 FCALL 运行脚本，再在时间线、MONITOR 或控制台里点它旁边的“跟踪”，就能逐行查看。",
            ),
        ),
        (false, false) => untrack(monitor::monitor),
    });
    let bar =
        div("dock-bar", vec![tab_list(t!("Inspect", "查看"), tabs), span("spacer", ""), enlarge.view()]);
    view! {
        <section
            class="dock terminal"
            class:tracing=move || is_tracing.get()
            class:enlarged=move || enlarged.get()
            aria-label=t!("Consoles and MONITOR", "控制台与 MONITOR")
        >
            {consoles()}
            {div("dock-pane", vec![bar, body])}
        </section>
    }
}

/// Opens a script in the stepper.
fn trace_button(script: ScriptId) -> AnyView {
    let session = use_session();
    button(t!("trace", "跟踪"), move || session.act(Request::OpenTrace(script)))
        .class("trace-button")
        .tip(t!("Walk through this script line by line", "逐行查看这个脚本"))
        .view()
}

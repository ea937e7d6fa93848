//! The dark panel under the code: consoles, MONITOR and the script stepper. Folded, it is only a prompt.

mod console;
mod monitor;
mod stepper;
mod tabs;

use leptos::html::Div;
use leptos::prelude::*;
use redstep_protocol::{Actor, Request, ScriptId};

pub(crate) use console::console;
use console::console_tabs;
pub(crate) use stepper::stepper;

use crate::app::{Place, use_app, use_session};
use crate::session::set_if_changed;
use crate::ui::button;
use crate::ui::html::{div, live, nothing, span};

#[component]
pub(crate) fn Dock() -> impl IntoView {
    let app = use_app();
    let (session, tabs) = (app.session, app.consoles);
    let is_tracing = Memo::new(move |_| session.trace.read().is_some());
    let shows_monitor = Memo::new(move |_| tabs.shows_monitor.get() && !is_tracing.get());
    // With no code to make room for, there is no reason to fold.
    let is_alone =
        Memo::new(move |_| session.model.read().programs.is_empty() && app.editing.read().is_none());
    let root = NodeRef::new();
    follow_the_run(root);
    Effect::new(move |was_alone: Option<bool>| {
        if was_alone == Some(true) && !is_alone.get() && session.outline.read_untracked().is_none() {
            tabs.fold();
        }
        is_alone.get()
    });
    Effect::new(move || _ = is_tracing.get().then(|| app.show(Place::Dock)));

    let toggle_monitor = move || {
        tabs.shows_monitor.set(!shows_monitor.get());
        session.send(Request::CloseTrace);
    };
    let toggle_trace = move || match session.status.read().latest_script {
        _ if is_tracing.get() => session.send(Request::CloseTrace),
        Some(script) => session.act(Request::OpenTrace(script)),
        None => {}
    };
    let fold = button("", move || tabs.unfolded.set(!tabs.unfolded.get()))
        .class("button small quiet icon-only icon shape-down fold")
        .name(t!("Show the console's output", "显示控制台的输出"))
        .pressed(move || tabs.unfolded.get());
    let mut bar = console_tabs();
    bar.extend([
        span("spacer", ""),
        button("MONITOR", toggle_monitor)
            .class("tab")
            .tip(t!("Every command that Redis has run", "Redis 执行过的每条命令"))
            .pressed(move || shows_monitor.get())
            .view(),
        button(t!("Script trace", "脚本跟踪"), toggle_trace)
            .class("tab")
            .tip(t!("Walk through the latest script line by line", "逐行查看最近一次运行的脚本"))
            .enabled(move || is_tracing.get() || session.status.read().latest_script.is_some())
            .pressed(move || is_tracing.get())
            .view(),
        fold.view(),
    ]);
    let inspector = live(move || match (is_tracing.get(), shows_monitor.get()) {
        (true, _) => div("inspector", vec![untrack(stepper)]),
        (false, true) => div("inspector", vec![span("eyebrow", "MONITOR"), untrack(monitor::monitor)]),
        (false, false) => nothing(),
    });
    view! {
        <section
            class="dock terminal"
            class:alone=move || is_alone.get()
            class:folded=move || !tabs.unfolded.get() && !is_alone.get()
            aria-label=t!("Consoles and MONITOR", "控制台与 MONITOR")
        >
            {inspector}
            <div class="dock-pane" node_ref=root>{div("dock-bar", bar)}{console()}</div>
        </section>
    }
}

/// Shows what a page of the guide is about, and any console that time travel types in.
fn follow_the_run(consoles: NodeRef<Div>) {
    let app = use_app();
    let (session, tabs) = (app.session, app.consoles);
    let is_replaying = Memo::new(move |_| session.status.read().pending > 0);
    // The effect keeps the count of pages turned that it has dealt with.
    Effect::new(move |seen: Option<Option<u32>>| {
        let (seen, turned) = (seen.flatten(), app.pages_turned.get());
        session.position.track();
        if is_replaying.get() {
            return seen;
        }
        let actor = session.status.read_untracked().actor;
        let mut console = if let Some(Actor::Console(id)) = actor { Some(id) } else { None };
        if seen != Some(turned) {
            let (outline, choices) = (session.outline.read_untracked(), session.choices.read_untracked());
            let page = outline.as_ref().and_then(|outline| outline.guide.get(choices.page as usize));
            let page = page.filter(|_| choices.on_page);
            console = page.and_then(|page| page.console).or(console);
            tabs.unfolded.set(false);
            tabs.shows_monitor.set(page.map_or(outline.is_none(), |page| page.monitor));
        } else if consoles
            .get_untracked()
            .is_some_and(|pane| pane.matches(":focus-within, :hover") == Ok(true))
        {
            console = None;
        }
        if let Some(id) = console {
            set_if_changed(tabs.active, id);
            set_if_changed(tabs.unfolded, true);
        }
        Some(turned)
    });
}

/// Opens a script in the stepper.
fn trace_button(script: ScriptId) -> AnyView {
    let session = use_session();
    button(t!("trace", "跟踪"), move || session.act(Request::OpenTrace(script)))
        .class("trace-button")
        .tip(t!("Walk through this script line by line", "逐行查看这个脚本"))
        .view()
}

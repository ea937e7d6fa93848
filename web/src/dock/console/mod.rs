//! Consoles. Each tab is its own connection to the session's engine.

mod input;
mod output;
mod quotes;
mod server;

use leptos::prelude::*;
use redstep_protocol::limits::CONSOLES;
use redstep_protocol::{ConsoleState, Pane, Window};

use super::tabs::{tab, tab_list};
use crate::app::{console_state, use_app, use_session};
use crate::session::{Session, set_if_changed};
use crate::ui::button;
use crate::ui::html::{div, live, span};

fn line_count(session: Session, id: u32) -> u32 {
    session.console_lines.read().get(id as usize).map_or(0, |lines| lines.total)
}

/// The tabs, and the buttons that add and close one.
pub(super) fn console_tabs() -> Vec<AnyView> {
    let (session, tabs) = (use_session(), use_app().consoles);
    let add = button("+", move || tabs.open_another(session))
        .class("button small quiet icon-only")
        .name(t!("New console", "新建控制台"))
        .enabled(move || tabs.ids(session).len() < CONSOLES as usize);
    let close = button("✕", move || tabs.close_active(session))
        .class("button small quiet icon-only")
        .name(t!("Close this console", "关闭此控制台"))
        .enabled(move || tabs.ids(session).len() > 1);
    vec![
        tab_list(t!("Consoles", "控制台"), tab_buttons()),
        add.view(),
        close.view(),
        div("console-server", vec![server::chooser()]),
    ]
}

/// The chosen console alone: its lines, how it stands, and the place to type.
pub(crate) fn console() -> AnyView {
    let tabs = use_app().consoles;
    let focus_unless_selecting = move |event: web_sys::MouseEvent| {
        let is_selecting =
            window().get_selection().ok().flatten().is_some_and(|text| text.type_() == "Range");
        if !is_selecting && event_target::<web_sys::Element>(&event).tag_name() != "BUTTON" {
            tabs.wants_focus.set(true);
        }
    };
    let sent = RwSignal::new(0);
    view! {
        <div class="log console" on:click=focus_unless_selecting>
            {output::lines(sent)}
            {output::standing()}
            {input::command_line(sent)}
        </div>
    }
    .into_any()
}

fn tab_buttons() -> AnyView {
    let (session, tabs) = (use_session(), use_app().consoles);
    // How many lines each console had when it was last on show.
    let seen = RwSignal::new(vec![0; CONSOLES as usize]);
    Effect::new(move || {
        let active = tabs.active.get();
        seen.write()[active as usize] = line_count(session, active);
        // One row of a hidden console is enough to learn that it has more.
        for console in session.consoles.read().iter().filter(|console| console.id != active) {
            session.watch(Pane::Console(console.id), Window { first: None, count: 1 });
        }
    });
    let draw = move |id: u32| {
        let is_active = id == tabs.active.get();
        let mut content = vec![span("", &tf!("Console {}", "控制台 {}", id + 1))];
        let word = match console_state(session, id) {
            ConsoleState::Ready => "",
            ConsoleState::Waiting => t!(" waiting", " 等待中"),
            ConsoleState::Subscribed => t!(" subscribed", " 订阅中"),
            ConsoleState::Monitoring => t!(" monitoring", " 监视中"),
        };
        content.push(span("tab-state", word));
        if !is_active && line_count(session, id) > seen.read()[id as usize] {
            content.push(div("tab-news", vec![span("visually-hidden", t!("new output", "有新输出"))]));
        }
        let choose = move || {
            set_if_changed(tabs.active, id);
            tabs.unfolded.set(true);
        };
        tab(content, is_active, Box::new(choose))
    };
    live(move || tabs.ids(session).into_iter().map(draw).collect::<Vec<_>>().into_any())
}

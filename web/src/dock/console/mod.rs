//! Consoles. Each tab is its own connection to the session's engine.

mod history;
mod input;
mod output;
mod quotes;

use leptos::html::Div;
use leptos::prelude::*;
use redstep_protocol::limits::CONSOLES;
use redstep_protocol::{Actor, ConsoleState, Pane, Request, Window};

use super::tabs::{tab, tab_list};
use crate::app::{use_app, use_session};
use crate::session::{Session, set_if_changed};
use crate::ui::button;
use crate::ui::html::{div, live, span};
use history::History;

/// Two, so that one can block while the other pushes.
const FIRST_TABS: [u32; 2] = [0, 1];

/// What the consoles keep when the page is redrawn in another language.
#[derive(Clone, Copy)]
pub(crate) struct ConsoleTabs {
    active: RwSignal<u32>,
    /// Tabs to show even though their consoles have not been used.
    opened: RwSignal<Vec<u32>>,
    /// What has been typed but not sent, by console.
    drafts: RwSignal<Vec<String>>,
    history: History,
    wants_focus: RwSignal<bool>,
}

impl ConsoleTabs {
    pub(crate) fn new(saves_history: bool) -> Self {
        Self {
            active: RwSignal::new(0),
            opened: RwSignal::new(FIRST_TABS.to_vec()),
            drafts: RwSignal::default(),
            history: History::new(saves_history),
            wants_focus: RwSignal::new(false),
        }
    }

    /// Goes back to the first tabs. What was typed in them stays.
    pub(crate) fn reset(self) {
        self.active.set(0);
        self.opened.set(FIRST_TABS.to_vec());
    }

    /// Puts the start of a command in the console on show, for the user to finish.
    pub(crate) fn suggest(self, text: String) {
        self.history.remember(&self.draft());
        self.set_draft(text);
        self.wants_focus.set(true);
    }

    pub(crate) fn active(self) -> u32 {
        self.active.get_untracked()
    }

    /// Shows a console without taking the focus.
    pub(crate) fn show(self, id: u32) {
        self.active.set(id.min(CONSOLES - 1));
    }

    fn draft(self) -> String {
        self.drafts.read().get(self.active.get() as usize).cloned().unwrap_or_default()
    }

    fn set_draft(self, text: String) {
        let active = self.active.get_untracked() as usize;
        let mut drafts = self.drafts.write();
        let count = drafts.len().max(active + 1);
        drafts.resize(count, String::new());
        drafts[active] = text;
    }

    fn ids(self, session: Session) -> Vec<u32> {
        let (opened, used) = (self.opened.read(), session.consoles.read());
        let is_shown = |id: &u32| {
            *id == self.active.get() || opened.contains(id) || used.iter().any(|console| console.id == *id)
        };
        (0..CONSOLES).filter(is_shown).collect()
    }

    fn open_another(self, session: Session) {
        let mut ids = self.ids(session);
        if let Some(id) = (0..CONSOLES).find(|id| !ids.contains(id)) {
            ids.push(id);
            self.opened.set(ids);
            self.switch_to(id);
        }
    }

    /// Goes to a console that can take a command now.
    fn find_idle(self, session: Session) {
        let is_idle = |id: &u32| *id != self.active.get() && state(session, *id) == ConsoleState::Ready;
        match self.ids(session).into_iter().find(is_idle) {
            Some(id) => self.switch_to(id),
            None => self.open_another(session),
        }
    }

    fn switch_to(self, id: u32) {
        self.active.set(id);
        self.wants_focus.set(true);
    }

    fn close_active(self, session: Session) {
        let closing = self.active.get();
        let mut ids = self.ids(session);
        ids.retain(|id| *id != closing);
        let Some(&neighbour) = ids.iter().rfind(|id| **id < closing).or(ids.first()) else { return };
        if session.consoles.read().iter().any(|console| console.id == closing) {
            session.send(Request::CloseConsole(closing));
        }
        self.set_draft(String::new());
        self.opened.set(ids);
        self.switch_to(neighbour);
    }
}

fn state(session: Session, id: u32) -> ConsoleState {
    let consoles = session.consoles.read();
    consoles.iter().find(|console| console.id == id).map_or(ConsoleState::Ready, |console| console.state)
}

fn line_count(session: Session, id: u32) -> u32 {
    session.console_lines.read().get(id as usize).map_or(0, |lines| lines.total)
}

/// The tabs, and the console that is chosen among them.
pub(super) fn consoles() -> AnyView {
    let (session, tabs) = (use_session(), use_app().consoles);
    let root = NodeRef::<Div>::new();
    follow_the_run(root);
    let add = button("+", move || tabs.open_another(session))
        .class("button small quiet icon-only")
        .name(t!("New console", "新建控制台"))
        .enabled(move || tabs.ids(session).len() < CONSOLES as usize);
    let close = button("✕", move || tabs.close_active(session))
        .class("button small quiet icon-only")
        .name(t!("Close this console", "关闭此控制台"))
        .enabled(move || tabs.ids(session).len() > 1);
    let bar = vec![
        tab_list(t!("Consoles", "控制台"), console_tabs()),
        add.view(),
        span("spacer", ""),
        close.view(),
    ];
    view! { <div class="dock-pane" node_ref=root>{div("dock-bar", bar)}{console()}</div> }.into_any()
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

fn console_tabs() -> AnyView {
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
        let word = match state(session, id) {
            ConsoleState::Ready => "",
            ConsoleState::Waiting => t!(" waiting", " 等待中"),
            ConsoleState::Subscribed => t!(" subscribed", " 订阅中"),
            ConsoleState::Monitoring => t!(" monitoring", " 监视中"),
        };
        content.push(span("tab-state", word));
        if !is_active && line_count(session, id) > seen.read()[id as usize] {
            content.push(div("tab-news", vec![span("visually-hidden", t!("new output", "有新输出"))]));
        }
        tab(content, is_active, Box::new(move || set_if_changed(tabs.active, id)))
    };
    live(move || tabs.ids(session).into_iter().map(draw).collect::<Vec<_>>().into_any())
}

/// When the guide or time travel types in a console, shows that console, unless the user is busy with another.
fn follow_the_run(root: NodeRef<Div>) {
    let (session, tabs) = (use_session(), use_app().consoles);
    Effect::new(move || {
        let step = session.position.get().checked_sub(1);
        let actor = step.and_then(|step| session.timeline.read_untracked().get(step)?.actor);
        let is_in_use =
            root.get_untracked().is_some_and(|root| root.matches(":focus-within, :hover") == Ok(true));
        if let (Some(Actor::Console(id)), false) = (actor, is_in_use) {
            set_if_changed(tabs.active, id);
        }
    });
}

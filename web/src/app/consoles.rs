//! Which consoles have tabs, which is on show, and what has been typed in each.

use leptos::prelude::*;
use redstep_protocol::limits::CONSOLES;
use redstep_protocol::{ConsoleState, Request};

use super::history::History;
use crate::session::Session;

/// Two, so that one can block while the other pushes.
const FIRST_TABS: [u32; 2] = [0, 1];

/// What the consoles keep when the page is redrawn in another language.
#[derive(Clone, Copy)]
pub(crate) struct ConsoleTabs {
    pub(crate) active: RwSignal<u32>,
    /// Tabs to show even though their consoles have not been used.
    opened: RwSignal<Vec<u32>>,
    /// What has been typed but not sent, by console.
    drafts: RwSignal<Vec<String>>,
    pub(crate) history: History,
    pub(crate) wants_focus: RwSignal<bool>,
    /// Whether the console's output is on show, rather than only its prompt.
    pub(crate) unfolded: RwSignal<bool>,
    pub(crate) shows_monitor: RwSignal<bool>,
}

impl ConsoleTabs {
    pub(crate) fn new(saves_history: bool) -> Self {
        Self {
            active: RwSignal::new(0),
            opened: RwSignal::new(FIRST_TABS.to_vec()),
            drafts: RwSignal::default(),
            history: History::new(saves_history),
            wants_focus: RwSignal::new(false),
            unfolded: RwSignal::new(false),
            shows_monitor: RwSignal::new(false),
        }
    }

    /// Goes back to the first tabs. What was typed in them stays.
    pub(crate) fn reset(self) {
        self.active.set(0);
        self.opened.set(FIRST_TABS.to_vec());
        self.fold();
    }

    /// Leaves the room to the code.
    pub(crate) fn fold(self) {
        self.unfolded.set(false);
        self.shows_monitor.set(false);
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

    pub(crate) fn draft(self) -> String {
        self.drafts.read().get(self.active.get() as usize).cloned().unwrap_or_default()
    }

    pub(crate) fn set_draft(self, text: String) {
        let active = self.active.get_untracked() as usize;
        let mut drafts = self.drafts.write();
        let count = drafts.len().max(active + 1);
        drafts.resize(count, String::new());
        drafts[active] = text;
    }

    pub(crate) fn ids(self, session: Session) -> Vec<u32> {
        let (opened, used) = (self.opened.read(), session.consoles.read());
        let is_shown = |id: &u32| {
            *id == self.active.get() || opened.contains(id) || used.iter().any(|console| console.id == *id)
        };
        (0..CONSOLES).filter(is_shown).collect()
    }

    pub(crate) fn open_another(self, session: Session) {
        let mut ids = self.ids(session);
        if let Some(id) = (0..CONSOLES).find(|id| !ids.contains(id)) {
            ids.push(id);
            self.opened.set(ids);
            self.switch_to(id);
        }
    }

    /// Goes to a console that can take a command now.
    pub(crate) fn find_idle(self, session: Session) {
        let is_idle =
            |id: &u32| *id != self.active.get() && console_state(session, *id) == ConsoleState::Ready;
        match self.ids(session).into_iter().find(is_idle) {
            Some(id) => self.switch_to(id),
            None => self.open_another(session),
        }
    }

    fn switch_to(self, id: u32) {
        self.active.set(id);
        self.unfolded.set(true);
        self.wants_focus.set(true);
    }

    pub(crate) fn close_active(self, session: Session) {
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

pub(crate) fn console_state(session: Session, id: u32) -> ConsoleState {
    let consoles = session.consoles.read();
    consoles.iter().find(|console| console.id == id).map_or(ConsoleState::Ready, |console| console.state)
}

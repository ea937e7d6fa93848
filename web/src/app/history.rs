//! The lines that have been sent, for Up and Down to bring back.

use leptos::prelude::*;

use crate::storage::Storage;

const STORAGE_KEY: &str = "history";
const KEPT_LINES: usize = 200;
/// A longer paste can be recalled until the page is closed, but does not take storage from saved work.
const SAVED_LINE_BYTES: usize = 2_000;
/// Lines may hold line breaks.
const SEPARATOR: &str = "\0";

#[derive(Clone, Copy)]
pub(crate) struct History {
    lines: RwSignal<Vec<String>>,
    is_saved: bool,
}

impl History {
    pub(crate) fn new(is_saved: bool) -> Self {
        let saved = is_saved.then(|| Storage::Browser.read(STORAGE_KEY)).flatten().unwrap_or_default();
        Self { lines: RwSignal::new(saved.split_terminator('\0').map(str::to_owned).collect()), is_saved }
    }

    pub(crate) fn remember(self, line: &str) {
        let mut lines = self.lines.write();
        if line.trim().is_empty() || lines.last().is_some_and(|last| last == line) {
            return;
        }
        if lines.len() >= KEPT_LINES {
            lines.remove(0);
        }
        lines.push(line.to_owned());
        if self.is_saved {
            let short: Vec<String> =
                lines.iter().filter(|line| line.len() <= SAVED_LINE_BYTES).cloned().collect();
            Storage::Browser.remember(STORAGE_KEY, &short.join(SEPARATOR));
        }
    }

    /// The latest line is 1 back.
    pub(crate) fn recall(self, back: u32) -> Option<String> {
        let lines = self.lines.read();
        lines.get(lines.len().checked_sub(back as usize)?).cloned()
    }
}

//! Keeps the page's copy of the saved session up to date, by sending only the lines that change.

use redstep_protocol::Journal;

use super::{Saved, write};
use crate::history::Run;

#[derive(Default)]
pub(crate) struct JournalWriter {
    /// The page's copy, but for its last line.
    lines: Vec<String>,
    end: String,
    /// Steps of the current run that `lines` holds.
    steps: usize,
}

impl JournalWriter {
    /// `rewritten` is the session, if it has changed in any way but by taking steps, moving and idling.
    pub fn update(&mut self, rewritten: Option<Saved>, run: &Run, position: usize) -> Option<Journal> {
        let had = self.lines.len();
        let mut keep = had;
        if let Some(saved) = rewritten {
            let lines = [write::head(&saved), write::run(&saved.run)].concat();
            keep = self.lines.iter().zip(&lines).take_while(|(old, new)| old == new).count();
            self.lines = lines;
        } else {
            self.lines.extend(run.steps.range(self.steps..run.steps.len()).map(|entry| write::step(entry)));
        }
        self.steps = run.steps.len();
        let end = write::end(position, run.idle);
        if keep == had && had == self.lines.len() && end == self.end {
            return None;
        }
        self.end.clone_from(&end);
        Some(Journal { keep: keep as u32, append: self.lines[keep..].iter().cloned().chain([end]).collect() })
    }
}

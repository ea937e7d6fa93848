//! How far the learner has come in each lesson, kept in this browser.

use crate::storage::Storage;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Progress {
    New,
    Started,
    Done,
}

impl Progress {
    pub(crate) fn of(lesson: &str) -> Self {
        match Storage::Browser.read(&key(lesson)).as_deref() {
            Some("done") => Self::Done,
            Some("started") => Self::Started,
            _ => Self::New,
        }
    }

    /// Progress only moves forward: replaying a finished lesson leaves it finished.
    pub(crate) fn record(self, lesson: &str) {
        if self > Self::of(lesson) {
            Storage::Browser.remember(&key(lesson), if self == Self::Done { "done" } else { "started" });
        }
    }
}

fn key(lesson: &str) -> String {
    ["progress:", lesson].concat()
}

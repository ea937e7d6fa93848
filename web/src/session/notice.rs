//! Messages about the session as a whole.

use leptos::prelude::*;
use redstep_protocol::{Problem, Text};

use super::Session;

#[derive(Clone, PartialEq)]
pub(crate) struct Notice {
    pub(crate) topic: Topic,
    pub(crate) problems: Vec<Problem>,
    pub(crate) remedies: Vec<Remedy>,
}

/// A notice replaces the one before it on the same topic, so they never pile up.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Topic {
    Information,
    Refusal,
    Recovery,
    Saving,
    DamagedWork,
    OtherWork,
    OtherPerson,
    ChangedLink,
}

/// What the user can do about a notice.
#[derive(Clone, PartialEq)]
pub(crate) enum Remedy {
    /// Download the current run as a link in a file.
    DownloadWork,
    /// Download a saved run that could not be opened.
    DownloadDamaged(String),
    /// Swap the current run for the other saved one.
    OpenOtherWork,
    ShowVersions,
    /// Load the page again, as the person whom another tab has chosen.
    FollowPerson,
    /// Set one's own work on a link aside.
    OpenLinkAsSent,
    /// Add this Lua to the code as a script.
    MakeScript(String),
}

impl Notice {
    pub(crate) fn new(topic: Topic, text: Text) -> Self {
        Self { topic, problems: vec![text.into()], remedies: Vec::new() }
    }

    pub(super) fn offering(self, remedies: Vec<Remedy>) -> Self {
        Self { remedies, ..self }
    }
}

impl Session {
    pub(crate) fn notify(self, notice: Notice) {
        self.dismiss(notice.topic);
        self.notices.write().push(notice);
    }

    pub(crate) fn dismiss(self, topic: Topic) {
        if self.notices.read_untracked().iter().any(|notice| notice.topic == topic) {
            self.notices.write().retain(|notice| notice.topic != topic);
        }
    }
}

//! Code on its way to the worker. It goes after each pause in typing, or ahead of whatever the user does
//! next. Until it has arrived it is saved beside the run, so that leaving the page loses none of it.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use redstep_protocol::{Model, Problem, Request};

use super::{Answer, Session};

const PAUSE_MS: u32 = 700;

#[derive(Clone, Copy)]
pub(crate) struct Edits {
    /// The code as the user has it, until the worker has seen it.
    pub(crate) draft: RwSignal<Option<Model>>,
    /// Why the worker would not take the last edit.
    pub(crate) refusal: RwSignal<Vec<Problem>>,
    /// The worker's code after the last edit. Any other has come from elsewhere.
    pub(crate) echo: RwSignal<Model>,
    /// Running while the draft has yet to be sent.
    pause: StoredValue<Option<Timeout>, LocalStorage>,
    /// Counts drafts, so that the answer to an older one is told from the answer to the latest.
    serial: StoredValue<u32>,
}

impl Edits {
    pub(super) fn new() -> Self {
        Self {
            draft: RwSignal::default(),
            refusal: RwSignal::default(),
            echo: RwSignal::default(),
            pause: StoredValue::new_local(None),
            serial: StoredValue::default(),
        }
    }

    pub(super) fn forget(self) {
        self.draft.set(None);
        self.refusal.set(Vec::new());
        self.pause.set_value(None);
        *self.serial.write_value() += 1;
    }
}

impl Session {
    pub(crate) fn edit(self, model: Model) {
        self.edits.draft.set(Some(model));
        *self.edits.serial.write_value() += 1;
        self.edits.pause.set_value(Some(Timeout::new(PAUSE_MS, move || self.send_edit())));
        self.mark_unsaved();
    }

    /// Sends any draft now.
    pub(crate) fn send_edit(self) {
        let edits = self.edits;
        let Some(_pause) = edits.pause.try_update_value(Option::take).flatten() else { return };
        let Some(model) = edits.draft.get_untracked() else { return };
        let serial = edits.serial.get_value();
        self.playing.set(false);
        self.ask(Request::Edit(model), move |answer| {
            if edits.serial.try_get_value() == Some(serial) {
                edits.draft.set(None);
                edits.echo.set(self.model.get_untracked());
                edits.refusal.set(if let Answer::Refused(problems) = answer { problems } else { Vec::new() });
                self.mark_unsaved();
            }
        });
    }
}

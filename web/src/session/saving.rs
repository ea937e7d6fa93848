//! Keeping work across reloads.
//!
//! Each lesson has one saved run that all tabs share, and one spare. A tab that is about to overwrite work
//! which is not its own moves that work to the spare first. Each tab also keeps a private copy, so a reload
//! brings back what that tab showed.

use leptos::prelude::*;
use redstep_protocol::Problem;

use super::{Notice, Phase, Remedy, Session, Topic};
use crate::storage::{Storage, WriteError};

/// Where the open lesson's work is kept.
pub(super) struct Slot {
    key: String,
    /// What this tab last read from, or wrote to, the shared copy.
    shared: Option<String>,
    /// The run as it was last saved or opened; `None` until the opening is through.
    saved: Option<String>,
    unsaved: bool,
    /// The user hears of a failing storage once, not after every step.
    failing: bool,
}

impl Slot {
    fn spare_key(&self) -> String {
        ["spare:", &self.key].concat()
    }

    /// Work that another tab has saved since this one last looked.
    fn foreign_work(&self) -> Option<String> {
        Storage::Browser.read(&self.key).filter(|work| Some(work) != self.shared.as_ref())
    }

    fn write(&mut self, work: String) -> Result<(), WriteError> {
        if Storage::Tab.write(&self.key, &work).is_err() {
            // An older private copy would hide the shared one.
            Storage::Tab.remove(&self.key);
        }
        if let Some(foreign) = self.foreign_work() {
            Storage::Browser.write(&self.spare_key(), &foreign)?;
        }
        Storage::Browser.write(&self.key, &work)?;
        self.shared = Some(work);
        Ok(())
    }
}

impl Session {
    /// Saves under `key` from now on, and gives the work that is there.
    pub(super) fn take_slot(self, key: String) -> Option<String> {
        let inner = self.inner();
        if !inner.saves_work {
            return None;
        }
        let work = Storage::Tab.read(&key).or_else(|| Storage::Browser.read(&key));
        inner.slot.replace(Some(Slot {
            key,
            shared: work.clone(),
            saved: None,
            unsaved: false,
            failing: false,
        }));
        self.look_for_other_work();
        work
    }

    pub(super) fn mark_unsaved(self) {
        if let Some(slot) = self.inner().slot.borrow_mut().as_mut() {
            slot.unsaved = true;
        }
    }

    /// Merely opening a lesson is not work, and must not displace another tab's.
    pub(super) fn note_untouched_work(self) {
        let inner = self.inner();
        if let Some(slot) = inner.slot.borrow_mut().as_mut() {
            slot.saved.get_or_insert_with(|| inner.journal.borrow().join("\n"));
        }
    }

    pub(super) fn save(self) {
        let inner = self.inner();
        let mut slot = inner.slot.borrow_mut();
        let Some(slot) = slot.as_mut().filter(|slot| slot.unsaved) else { return };
        if *self.phase.read_untracked() != Phase::Open || self.is_replaying() {
            return;
        }
        slot.unsaved = false;
        let work = inner.journal.borrow().join("\n");
        if slot.saved.as_ref() == Some(&work) {
            return;
        }
        slot.saved = Some(work.clone());
        let outcome = slot.write(work);
        let was_failing = std::mem::replace(&mut slot.failing, outcome.is_err());
        match outcome {
            Ok(()) => self.dismiss(Topic::Saving),
            Err(_) if was_failing => {}
            Err(error) => self.notify_unsaved(&error),
        }
    }

    pub(super) fn look_for_other_work(self) {
        let inner = self.inner();
        let slot = inner.slot.borrow();
        let Some(slot) = slot.as_ref() else { return };
        let notice = if slot.foreign_work().is_some() {
            let text = text!(
                "Another tab has saved different work on this page. Both versions are kept.",
                "另一个标签页在这个页面保存了不同的内容。两份都会保留。",
            );
            Notice::new(Topic::OtherWork, text).offering(vec![Remedy::OpenOtherWork])
        } else if slot.saved.is_none() && Storage::Browser.read(&slot.spare_key()).is_some() {
            let text = text!(
                "Another version of your work on this page is kept.",
                "这个页面还保留着你的另一份内容。"
            );
            Notice::new(Topic::OtherWork, text)
                .offering(vec![Remedy::OpenOtherWork, Remedy::DiscardOtherWork])
        } else {
            return;
        };
        self.notify(notice);
    }

    /// Swaps the current work for the other version, which may be another tab's or the spare.
    pub(crate) fn open_other_work(self) {
        self.save();
        let inner = self.inner();
        let Some(slot) = inner.slot.take() else { return };
        let other = slot.foreign_work().or_else(|| Storage::Browser.read(&slot.spare_key()));
        let swap = |other: &str| {
            match &slot.shared {
                Some(own) => Storage::Browser.write(&slot.spare_key(), own)?,
                None => Storage::Browser.remove(&slot.spare_key()),
            }
            Storage::Tab.remove(&slot.key);
            Storage::Browser.write(&slot.key, other)
        };
        if let Some(Err(error)) = other.as_deref().map(swap) {
            inner.slot.replace(Some(slot));
            return self.notify_unsaved(&error);
        }
        self.try_again();
    }

    pub(crate) fn discard_other_work(self) {
        if let Some(slot) = self.inner().slot.borrow().as_ref() {
            Storage::Browser.remove(&slot.spare_key());
        }
        self.dismiss(Topic::OtherWork);
    }

    pub(crate) fn has_saved_work(self) -> bool {
        self.inner().slot.borrow().as_ref().is_some_and(|slot| slot.shared.is_some())
    }

    pub(super) fn set_work_aside(self) {
        self.save();
        let Some(slot) = self.inner().slot.take() else { return };
        Storage::Tab.remove(&slot.key);
        if let Some(work) = Storage::Browser.read(&slot.key) {
            // Removing it first makes room for the spare in a full storage.
            Storage::Browser.remove(&slot.key);
            Storage::Browser.remember(&slot.spare_key(), &work);
        }
    }

    /// Moves a run that will not open out of the way, where a later release may yet read it.
    pub(super) fn keep_damaged_work(self, work: String, mut problems: Vec<Problem>) {
        if let Some(slot) = self.inner().slot.borrow_mut().as_mut() {
            Storage::Tab.remove(&slot.key);
            if slot.foreign_work().is_none() {
                Storage::Browser.remove(&slot.key);
            }
            Storage::Browser.remember(&["damaged:", &slot.key].concat(), &work);
            slot.shared = None;
        }
        let text = text!(
            "Your saved work could not be read, so this page starts afresh. A copy has been kept.",
            "无法读取你保存的内容，本页将从头开始。原内容已另存一份。",
        );
        problems.insert(0, text.into());
        self.notify(Notice {
            topic: Topic::DamagedWork,
            problems,
            remedies: vec![Remedy::DownloadDamaged(work)],
        });
    }

    fn notify_unsaved(self, error: &WriteError) {
        let text = match error {
            WriteError::Full => text!(
                "The browser's storage is full, so your work is not being saved. It stays here while this tab is open; download it to keep it.",
                "浏览器存储空间已满，你的操作无法保存。只要不关闭这个标签页，内容就还在；如需保留，请下载。",
            ),
            WriteError::Blocked => text!(
                "The browser blocks storage for this page, so your work is not being saved. It stays here until you leave; download it to keep it.",
                "浏览器禁止本页使用存储，你的操作无法保存。离开本页之前内容都还在；如需保留，请下载。",
            ),
        };
        self.notify(Notice::new(Topic::Saving, text).offering(vec![Remedy::DownloadWork]));
    }
}

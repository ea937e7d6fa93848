//! Keeping work across reloads.
//!
//! Each page has one saved run that all tabs share, and its [earlier versions](versions). A tab that is
//! about to overwrite work which is not its own moves that work there first. Each tab also keeps a private
//! copy, so a reload brings back what that tab showed.

use leptos::prelude::*;
use redstep_protocol::Problem;

use super::{Notice, Phase, Remedy, Session, Topic};
use crate::storage::versions::{self, Version};
use crate::storage::work::{stamp, with_draft};
use crate::storage::{Storage, WriteError, has_person_changed, to_json};

/// A version that was set aside this recently is pointed out when its page opens.
const RECENT_MS: f64 = 60_000.0;

/// Where the open page's work is kept. Work is known by its [`stamp`].
pub(super) struct Slot {
    key: String,
    /// What this tab last read from, or wrote to, the shared copy.
    shared: Option<u64>,
    /// The work as it was last saved or opened; `None` until the opening is through.
    saved: Option<u64>,
    unsaved: bool,
    /// The shared copy lacks this tab's work, because storage refused it.
    behind: bool,
    /// The user hears of a failing storage once, not after every step.
    has_warned: bool,
}

impl Slot {
    /// Where the tab remembers `shared`, so that its own unsaved work is not taken for a conflict.
    fn shared_key(&self) -> String {
        ["shared:", &self.key].concat()
    }

    /// Work that another tab has saved since this one last looked.
    fn foreign_work(&self) -> Option<String> {
        Storage::Browser.read(&self.key).filter(|work| Some(stamp(work)) != self.shared)
    }

    fn write(&mut self, work: &str) -> Result<(), WriteError> {
        if Storage::Tab.write(&self.key, work).is_err() {
            // An older private copy would hide the shared one.
            Storage::Tab.remove(&self.key);
        }
        let outcome = match self.foreign_work() {
            Some(_) => versions::replace(&self.key, Some(work), None),
            None => Storage::Browser.write(&self.key, work),
        };
        self.behind = outcome.is_err();
        if !self.behind {
            self.shared = Some(stamp(work));
        }
        Storage::Tab.remember(&self.shared_key(), &self.shared.unwrap_or_default().to_string());
        outcome
    }
}

impl Session {
    /// Saves under `key` from now on, and gives the work that is there.
    pub(super) fn take_slot(self, key: String) -> Option<String> {
        let inner = self.inner();
        if !inner.saves_work {
            return None;
        }
        let own = Storage::Tab.read(&key);
        let work = own.clone().or_else(|| Storage::Browser.read(&key));
        let shared = work.as_deref().map(stamp);
        let mut slot = Slot { key, shared, saved: None, unsaved: false, behind: false, has_warned: false };
        if let Some(seen) = own.and(Storage::Tab.read(&slot.shared_key())).and_then(|seen| seen.parse().ok())
        {
            (slot.behind, slot.shared) = (shared != Some(seen), Some(seen));
        }
        inner.slot.replace(Some(slot));
        self.point_out_versions(work.is_some());
        self.look_for_other_work();
        self.look_for_other_person();
        work
    }

    /// The key of the open page's work, where work is saved.
    pub(crate) fn storage_key(self) -> Option<String> {
        self.inner().slot.borrow().as_ref().map(|slot| slot.key.clone())
    }

    pub(super) fn mark_unsaved(self) {
        if let Some(slot) = self.inner().slot.borrow_mut().as_mut() {
            slot.unsaved = true;
        }
    }

    /// Merely opening a lesson is not work, and must not displace another tab's.
    pub(super) fn note_untouched_work(self) {
        if let Some(slot) = self.inner().slot.borrow_mut().as_mut().filter(|slot| !slot.behind) {
            slot.saved.get_or_insert_with(|| stamp(&self.work()));
        }
    }

    fn work(self) -> String {
        with_draft(
            self.inner().journal.borrow().join("\n"),
            self.edits.draft.read_untracked().as_ref().and_then(to_json),
        )
    }

    /// Whether the journal holds the whole run.
    fn is_saveable(self) -> bool {
        *self.phase.read_untracked() == Phase::Open && !self.is_replaying()
    }

    pub(super) fn save(self) {
        let inner = self.inner();
        let mut slot = inner.slot.borrow_mut();
        let Some(slot) = slot.as_mut().filter(|slot| slot.unsaved && self.is_saveable()) else { return };
        slot.unsaved = false;
        let work = self.work();
        if slot.saved.replace(stamp(&work)) == slot.saved {
            return;
        }
        let outcome = slot.write(&work);
        let has_warned = std::mem::replace(&mut slot.has_warned, outcome.is_err());
        match outcome {
            Ok(()) => self.dismiss(Topic::Saving),
            Err(_) if has_warned => {}
            Err(error) => self.notify_unsaved(&error),
        }
    }

    /// Saves, and brings the clock up to date in each copy that has this very work.
    pub(super) fn save_with_clock(self) {
        self.save();
        let Some(key) = self.storage_key().filter(|_| self.is_saveable()) else { return };
        let work = self.work();
        for storage in [Storage::Tab, Storage::Browser] {
            if storage.read(&key).is_some_and(|stored| stored != work && stamp(&stored) == stamp(&work)) {
                storage.remember(&key, &work);
            }
        }
    }

    pub(super) fn look_for_other_work(self) {
        if self.inner().slot.borrow().as_ref().is_some_and(|slot| slot.foreign_work().is_some()) {
            let text = text!(
                "Another tab has saved different work on this page. Both versions are kept.",
                "另一个标签页在这个页面保存了不同的内容。两份都会保留。",
            );
            self.notify(Notice::new(Topic::OtherWork, text).offering(vec![Remedy::OpenOtherWork]));
        }
    }

    /// Someone who went on here would not find their work again under their own name.
    pub(super) fn look_for_other_person(self) {
        if !self.inner().saves_work || !has_person_changed() {
            return self.dismiss(Topic::OtherPerson);
        }
        let text = text!(
            "Another tab has changed to someone else. This tab still shows and saves the earlier person's work.",
            "另一个标签页已切换到其他用户。这个标签页显示和保存的仍是前一位用户的内容。",
        );
        self.notify(Notice::new(Topic::OtherPerson, text).offering(vec![Remedy::FollowPerson]));
    }

    fn point_out_versions(self, has_work: bool) {
        let is_news = |newest: &Version| match newest.time {
            Some(time) => js_sys::Date::now() - (time as f64) < RECENT_MS,
            None => newest.key.is_some(),
        };
        let Some(newest) = self.versions().into_iter().next().filter(|newest| !has_work || is_news(newest))
        else {
            return;
        };
        let notice = if newest.key.is_some() {
            let text = text!(
                "Another version of your work on this page is kept.",
                "这个页面还保留着你的另一份内容。"
            );
            Notice::new(Topic::OtherWork, text).offering(vec![Remedy::OpenOtherWork, Remedy::ShowVersions])
        } else {
            let text = text!(
                "Another copy of Redstep in this browser has work on a page of this name.",
                "这个浏览器里的另一份 Redstep 保存过同名页面的内容。",
            );
            Notice::new(Topic::OtherWork, text).offering(vec![Remedy::ShowVersions])
        };
        self.notify(notice);
    }

    /// The other versions of the open page's work, newest first.
    pub(crate) fn versions(self) -> Vec<Version> {
        self.storage_key()
            .map(|key| [versions::earlier(&key), versions::elsewhere(&key)].concat())
            .unwrap_or_default()
    }

    /// Swaps the current work for another tab's, or else for the newest earlier version.
    pub(crate) fn open_other_work(self) {
        self.save();
        let foreign = self.inner().slot.borrow().as_ref().and_then(Slot::foreign_work);
        let foreign = foreign.map(|work| Version { work, time: None, key: None });
        if let Some(version) = foreign.or_else(|| self.versions().into_iter().next()) {
            self.open_version(&version);
        }
    }

    /// Swaps the current work for `version`.
    pub(crate) fn open_version(self, version: &Version) {
        version.delete();
        match self.replace_work(Some(&version.work)) {
            Ok(()) => self.try_again(),
            Err(error) => {
                version.put_back();
                self.notify_unsaved(&error);
            }
        }
    }

    /// Adds the work as it now is to the earlier versions, before the user throws some of it away.
    pub(crate) fn keep_version(self) {
        let key = self.storage_key().filter(|_| self.is_saveable());
        if let Some(Err(error)) = key.map(|key| versions::keep(&key, &self.work())) {
            self.notify_unsaved(&error);
        }
    }

    pub(crate) fn has_saved_work(self) -> bool {
        self.inner().slot.borrow().as_ref().is_some_and(|slot| slot.shared.is_some())
    }

    /// Opens the source as if for the first time. The work so far is set aside, not deleted.
    pub(crate) fn start_over(self) {
        let Some(key) = self.storage_key() else { return self.try_again() };
        if self.replace_work(None).is_err() {
            let question = t!(
                "The browser's storage is full or blocked, so your work on this page cannot be kept aside. Start over and lose it?",
                "浏览器存储空间已满或被禁用，本页的内容无法另存。仍要从头开始并丢弃它吗？",
            );
            if window().confirm_with_message(question) != Ok(true) {
                return;
            }
            self.inner().slot.take();
            Storage::Tab.remove(&key);
            Storage::Browser.remove(&key);
        }
        Storage::Browser.remove(&reading_key(&key));
        self.try_again();
    }

    /// Sets the current work aside for `work`, or for none, and stops saving.
    fn replace_work(self, work: Option<&str>) -> Result<(), WriteError> {
        self.save_with_clock();
        let inner = self.inner();
        let Some(key) = self.storage_key() else { return Ok(()) };
        let is_behind = inner.slot.borrow().as_ref().is_some_and(|slot| slot.behind);
        let own = Storage::Tab.read(&key).or_else(|| (is_behind && self.is_saveable()).then(|| self.work()));
        versions::replace(&key, work, own)?;
        Storage::Tab.remove(&key);
        inner.slot.take();
        Ok(())
    }

    /// Moves a run that will not open out of the way, where a later release may yet read it.
    pub(super) fn keep_damaged_work(self, work: String, mut problems: Vec<Problem>) {
        if let Some(slot) = self.inner().slot.borrow_mut().as_mut() {
            Storage::Tab.remove(&slot.key);
            if Storage::Browser.read(&slot.key).is_some_and(|shared| stamp(&shared) == stamp(&work)) {
                Storage::Browser.remove(&slot.key);
            }
            let damaged_key = ["damaged:", &slot.key].concat();
            if let Some(older) = Storage::Browser.read(&damaged_key).filter(|older| *older != work) {
                _ = versions::keep(&slot.key, &older);
            }
            Storage::Browser.remember(&damaged_key, &work);
            (slot.shared, slot.behind) = (None, false);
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

/// Where a page's hints, answers and clock setting are kept.
pub(crate) fn reading_key(key: &str) -> String {
    ["reading:", key].concat()
}

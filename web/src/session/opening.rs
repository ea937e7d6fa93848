//! Opening a lesson, the sandbox or a link, and opening it again after the worker has died.

use leptos::prelude::*;
use leptos::task::spawn_local;
use redstep_protocol::{Open, Problem, Request, Text};

use super::{Answer, Notice, Remedy, Session, Topic, set_if_changed};
use crate::storage::{Storage, from_json, work};

/// Names the run that this tab is replaying. Found on opening, it means that the replay took the tab down.
const REPLAYING_KEY: &str = "replaying";

#[derive(Clone, PartialEq, Default)]
pub(crate) enum Source {
    #[default]
    Sandbox,
    /// A name that the host can turn into a lesson file.
    Lesson(String),
    /// A link's data.
    Link(String),
}

#[derive(Clone, PartialEq)]
pub(crate) enum Phase {
    Closed,
    Loading,
    Open,
    /// Nothing more happens until the user chooses, so a run that kills the worker cannot loop.
    Failed(Vec<Problem>),
}

#[derive(Default)]
pub(super) struct Opening {
    source: Source,
    /// Opens the source without any saved work.
    afresh: Open,
    /// The request being replayed. Until it is through, the journal may not hold the whole run.
    replaying: Option<Open>,
    /// The worker has taken it, although it may yet refuse one of its steps.
    is_taken: bool,
    answered: bool,
    /// Counts attempts, so that the late result of an abandoned one is ignored.
    serial: u32,
}

impl Source {
    /// Work on a link is saved apart from work on its lesson, so opening one overwrites nothing.
    fn storage_key(&self) -> String {
        match self {
            Self::Sandbox => "sandbox".to_owned(),
            Self::Lesson(name) => format!("lesson:{name}"),
            Self::Link(data) => format!("link:{}", work::hash(data)),
        }
    }
}

impl Session {
    /// Opens `source`, resuming the work saved for it.
    pub(crate) fn open(self, source: Source, variant: Option<String>) {
        self.close();
        self.phase.set(Phase::Loading);
        self.real_time.set(source == Source::Sandbox);
        self.connect();
        let inner = self.inner();
        let mut opening = inner.opening.borrow_mut();
        opening.source = source.clone();
        opening.afresh = Open { variant, ..Open::default() };
        match source {
            Source::Sandbox => {}
            Source::Link(data) => opening.afresh.run = Some(data),
            Source::Lesson(name) => {
                drop(opening);
                return self.fetch_lesson(name, Self::resume_lesson);
            }
        }
        drop(opening);
        self.resume_saved_work();
    }

    /// Saves, and leaves the worker idle.
    pub(crate) fn close(self) {
        self.save_with_clock();
        self.edits.forget();
        self.shows_versions.set(false);
        let inner = self.inner();
        if self.slow.get_untracked() {
            self.disconnect();
        } else if *self.phase.read_untracked() == Phase::Open {
            self.send(Request::Cancel);
        }
        if inner.opening.borrow_mut().replaying.take().is_some() {
            Storage::Tab.remove(REPLAYING_KEY);
        }
        inner.opening.borrow_mut().serial += 1;
        inner.slot.take();
        self.playing.set(false);
        self.notices.set(Vec::new());
        self.phase.set(Phase::Closed);
    }

    /// Whether this is the user's own go at a lesson, rather than a run from someone's link.
    pub(crate) fn is_own_lesson(self) -> bool {
        matches!(self.inner().opening.borrow().source, Source::Lesson(_))
    }

    pub(crate) fn try_again(self) {
        let inner = self.inner();
        let opening = inner.opening.borrow();
        let (source, variant) = (opening.source.clone(), opening.afresh.variant.clone());
        drop(opening);
        self.open(source, variant);
    }

    /// Replaces a worker that has failed or has been stopped, and replays the run up to the action before.
    pub(super) fn recover(self, cause: Text) {
        self.disconnect();
        self.real_time.set(false);
        if *self.phase.read_untracked() == Phase::Closed {
            return;
        }
        let Text { en, zh } = cause;
        let inner = self.inner();
        let replaying = inner.opening.borrow_mut().replaying.take();
        match replaying {
            None if *self.phase.read_untracked() == Phase::Open => {
                self.save();
                let restarted = text!(
                    "{en} Redstep restarted the engine and replayed your run up to the action before.",
                    "{zh}Redstep 已重启引擎，并重放到上一个操作为止。",
                );
                self.notify(Notice::new(Topic::Recovery, restarted));
                self.load(Some(inner.journal.borrow().join("\n")), false);
            }
            Some(Open { run: run @ Some(_), hold: false, .. }) => {
                self.notify_held(&en, &zh);
                self.load(run, true);
            }
            _ => self.fail(text!("{en} Redstep could not open this.", "{zh}Redstep 无法打开这项内容。")),
        }
    }

    pub(super) fn fail(self, reason: Text) {
        if *self.phase.read_untracked() != Phase::Closed {
            self.phase.set(Phase::Failed(vec![reason.into()]));
        }
    }

    pub(super) fn is_replaying(self) -> bool {
        self.inner().opening.borrow().replaying.is_some()
    }

    /// Comes before each answer, so that an abandoned attempt's success is not taken for this one's.
    pub(super) fn note_whether_opened(self, is_opened: bool) {
        self.inner().opening.borrow_mut().is_taken = is_opened;
    }

    pub(super) fn note_end_of_replay(self) {
        let inner = self.inner();
        let mut opening = inner.opening.borrow_mut();
        if opening.answered && self.status.read_untracked().pending == 0 && opening.replaying.take().is_some()
        {
            drop(opening);
            Storage::Tab.remove(REPLAYING_KEY);
            self.note_untouched_work();
        }
    }

    fn notify_held(self, cause_en: &str, cause_zh: &str) {
        let held = text!(
            "{cause_en} The run is loaded but waits at its start, so that you can step through it.",
            "{cause_zh}运行记录已载入，但停在起点，你可以一步一步查看。",
        );
        self.notify(Notice::new(Topic::Recovery, held));
    }

    /// Downloads the lesson file that the source will be opened with from now on.
    fn fetch_lesson(self, name: String, then: fn(Self, &str, Result<bool, String>)) {
        let host = self.host();
        let serial = self.inner().opening.borrow().serial;
        spawn_local(async move {
            let lesson = host.lesson_text(&name).await;
            let Some(inner) = self.inner.try_get_value() else { return };
            let mut opening = inner.opening.borrow_mut();
            if opening.serial == serial {
                opening.afresh.name.clone_from(&name);
                let found = lesson.map(|lesson| {
                    opening.afresh.lesson = lesson;
                    opening.afresh.lesson.is_some()
                });
                drop(opening);
                then(self, &name, found);
            }
        });
    }

    fn resume_lesson(self, name: &str, found: Result<bool, String>) {
        match found {
            Ok(true) => self.resume_saved_work(),
            Ok(false) => self.fail(text!("There is no lesson named “{name}”.", "没有名为“{name}”的课程。")),
            Err(reason) => self.fail(text!(
                "The lesson could not be downloaded. Check your connection, then try again. ({reason})",
                "课程下载失败。请检查网络后重试。（{reason}）",
            )),
        }
    }

    /// A link runs without its lesson, so failing to get that costs only the prose.
    fn add_prose_to_link(self, _name: &str, found: Result<bool, String>) {
        if found == Ok(true) { self.resume_saved_work() } else { self.phase.set(Phase::Open) }
    }

    fn resume_saved_work(self) {
        let key = self.inner().opening.borrow().source.storage_key();
        let hold = !self.is_replaying() && Storage::Tab.read(REPLAYING_KEY).as_ref() == Some(&key);
        if hold {
            self.notify_held("Opening this did not finish last time.", "上次打开时没有完成。");
        }
        let work = self.take_slot(key);
        if work.is_some() && matches!(self.inner().opening.borrow().source, Source::Link(_)) {
            let text = text!(
                "You have worked on this link before, so this is your changed copy.",
                "你之前操作过这个链接，现在显示的是你改动后的版本。",
            );
            self.notify(Notice::new(Topic::ChangedLink, text).offering(vec![Remedy::OpenLinkAsSent]));
        }
        self.load(work, hold);
    }

    /// Opens the source, with `work` in place of its own run if there is any.
    pub(super) fn load(self, work: Option<String>, hold: bool) {
        self.connect();
        let inner = self.inner();
        let mut opening = inner.opening.borrow_mut();
        let afresh = opening.afresh.clone();
        let wants_prose = afresh.run.is_some() && afresh.name.is_empty();
        let (run, draft) = work.as_deref().map(work::split).unzip();
        let draft = draft.flatten().and_then(from_json);
        let open = Open { run: run.map(str::to_owned).or(afresh.run), hold, ..afresh };
        if inner.saves_work && open.run.is_some() {
            Storage::Tab.remember(REPLAYING_KEY, &opening.source.storage_key());
        }
        opening.replaying = Some(open.clone());
        opening.answered = false;
        opening.serial += 1;
        let serial = opening.serial;
        drop(opening);

        self.ask(Request::Open(open), move |answer| {
            if self.inner().opening.borrow().serial != serial {
                return;
            }
            let is_taken = self.inner().opening.borrow().is_taken;
            match (answer, work) {
                (Answer::Lost, _) => {}
                (Answer::Refused(problems), Some(work)) if !is_taken => {
                    self.keep_damaged_work(work, problems);
                    self.load(None, false);
                }
                (Answer::Refused(problems), None) if !is_taken => self.phase.set(Phase::Failed(problems)),
                (answer, _) => {
                    if let Answer::Refused(problems) = answer {
                        self.report(problems);
                    }
                    self.inner().opening.borrow_mut().answered = true;
                    let name = self.choices.read_untracked().name.clone();
                    if wants_prose && !hold && !name.is_empty() {
                        self.fetch_lesson(name, Self::add_prose_to_link);
                    } else {
                        set_if_changed(self.phase, Phase::Open);
                    }
                    draft.into_iter().for_each(|model| self.edit(model));
                    self.send_edit();
                }
            }
        });
    }
}

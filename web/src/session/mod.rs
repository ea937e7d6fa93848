//! The page's copy of one worker's session: signals that views read, and the way to send requests.

mod connection;
mod edits;
mod notice;
mod opening;
mod playback;
mod saving;

use std::cell::RefCell;
use std::rc::Rc;

use gloo_timers::callback::Interval;
use leptos::ev;
use leptos::prelude::*;
use redstep_protocol::{
    Change, Choices, Client, Console, ConsoleLine, Fact, Judgement, Key, Lane, Mistake, Model, Moment,
    MonitorLine, Outline, Pane, PropertyState, Rows, START_MS, Search, ServerState, Status, Step, Trace,
    Verdict, Window,
};

pub(crate) use connection::Answer;
pub(crate) use notice::{Notice, Remedy, Topic};
pub(crate) use opening::{Phase, Source};
pub(crate) use saving::reading_key;

use crate::host::Host;
use crate::storage::{self, work::without_clock};

/// How often the session checks on its worker, moves a real clock and saves.
const HEARTBEAT_MS: u32 = 250;

/// The signals mirror the protocol's [`Change`]s of the same names.
#[derive(Clone, Copy)]
pub(crate) struct Session {
    pub(crate) phase: RwSignal<Phase>,
    pub(crate) notices: RwSignal<Vec<Notice>>,
    /// The worker has kept us waiting long enough to offer Stop.
    pub(crate) slow: RwSignal<bool>,
    pub(crate) playing: RwSignal<bool>,
    /// Milliseconds between two steps of automatic play.
    pub(crate) pace: RwSignal<u32>,
    pub(crate) real_time: RwSignal<bool>,
    pub(crate) edits: edits::Edits,
    /// Whether the list of earlier versions is open.
    pub(crate) shows_versions: RwSignal<bool>,

    /// `None` is the sandbox.
    pub(crate) outline: RwSignal<Option<Outline>>,
    pub(crate) choices: RwSignal<Choices>,
    pub(crate) model: RwSignal<Model>,
    pub(crate) mistakes: RwSignal<Vec<Mistake>>,
    /// Changes with every tick of a real clock; prefer `position` or `now` where one is enough.
    pub(crate) status: RwSignal<Status>,
    pub(crate) position: RwSignal<u32>,
    pub(crate) now: RwSignal<f64>,
    pub(crate) lanes: RwSignal<Vec<Lane>>,
    pub(crate) clients: RwSignal<Rows<Client>>,
    pub(crate) timeline: RwSignal<Rows<Step>>,
    pub(crate) keys: RwSignal<Rows<Key>>,
    /// The Redis servers, and then the database if there is one.
    pub(crate) servers: RwSignal<Vec<ServerState>>,
    /// By server; those of the first are in `keys`.
    pub(crate) server_keys: RwSignal<Vec<Rows<Key>>>,
    pub(crate) properties: RwSignal<Vec<PropertyState>>,
    pub(crate) facts: RwSignal<Vec<Fact>>,
    pub(crate) monitor: RwSignal<Rows<MonitorLine>>,
    pub(crate) consoles: RwSignal<Vec<Console>>,
    /// By console ID; shorter than the IDs in use until their lines arrive.
    pub(crate) console_lines: RwSignal<Vec<Rows<ConsoleLine>>>,
    pub(crate) trace: RwSignal<Option<Trace>>,
    pub(crate) moment: RwSignal<Moment>,
    pub(crate) race: RwSignal<Option<Search>>,
    pub(crate) exercise: RwSignal<Option<Judgement>>,

    inner: StoredValue<Rc<Inner>, LocalStorage>,
}

/// What no view reads.
struct Inner {
    host: Host,
    saves_work: bool,
    connection: RefCell<Option<connection::Connection>>,
    /// Kept so that a new worker can be told what is on show.
    windows: RefCell<Vec<(Pane, Window)>>,
    journal: RefCell<Vec<String>>,
    opening: RefCell<opening::Opening>,
    slot: RefCell<Option<saving::Slot>>,
    playback: playback::Playback,
}

impl Session {
    /// Lasts, worker and all, as long as the current reactive owner.
    pub(crate) fn new(host: Host, saves_work: bool) -> Self {
        if saves_work {
            storage::enter(host.handout().unwrap_or_default());
        }
        let inner = Inner {
            host,
            saves_work,
            connection: RefCell::default(),
            windows: RefCell::default(),
            journal: RefCell::default(),
            opening: RefCell::default(),
            slot: RefCell::default(),
            playback: playback::Playback::default(),
        };
        let session = Self {
            phase: RwSignal::new(Phase::Closed),
            notices: RwSignal::default(),
            slow: RwSignal::default(),
            playing: RwSignal::default(),
            pace: RwSignal::new(playback::NORMAL_PACE_MS),
            real_time: RwSignal::default(),
            edits: edits::Edits::new(),
            shows_versions: RwSignal::default(),
            outline: RwSignal::default(),
            choices: RwSignal::default(),
            model: RwSignal::default(),
            mistakes: RwSignal::default(),
            status: RwSignal::default(),
            position: RwSignal::default(),
            now: RwSignal::new(START_MS),
            lanes: RwSignal::default(),
            clients: RwSignal::default(),
            timeline: RwSignal::default(),
            keys: RwSignal::default(),
            servers: RwSignal::default(),
            server_keys: RwSignal::default(),
            properties: RwSignal::default(),
            facts: RwSignal::default(),
            monitor: RwSignal::default(),
            consoles: RwSignal::default(),
            console_lines: RwSignal::default(),
            trace: RwSignal::default(),
            moment: RwSignal::default(),
            race: RwSignal::default(),
            exercise: RwSignal::default(),
            inner: StoredValue::new_local(Rc::new(inner)),
        };
        StoredValue::new_local(Interval::new(HEARTBEAT_MS, move || {
            session.check_on_worker();
            session.follow_real_time();
            session.save();
        }));
        let leaving = window_event_listener(ev::pagehide, move |_| session.save_with_clock());
        // A phone may end a tab in the background without another word.
        let hiding = window_event_listener_untyped("visibilitychange", move |_| session.save_with_clock());
        let other_tab = window_event_listener(ev::storage, move |_| {
            session.look_for_other_work();
            session.look_for_other_person();
        });
        on_cleanup(move || {
            leaving.remove();
            hiding.remove();
            other_tab.remove();
        });
        session
    }

    /// Looks at a server's keys, or at the database's rows.
    pub(crate) fn with_keys<T>(self, server: u32, look: impl FnOnce(&Rows<Key>) -> T) -> T {
        match server {
            0 => look(&self.keys.read()),
            _ => look(self.server_keys.read().get(server as usize).unwrap_or(&Rows::default())),
        }
    }

    pub(crate) fn host(self) -> Host {
        self.inner().host.clone()
    }

    /// Whether the learner's own answer is on show, and has passed the exercise.
    pub(crate) fn is_solved(self) -> bool {
        let has_passed = self.exercise.read().as_ref().is_some_and(|judged| judged.verdict == Verdict::Safe);
        has_passed && self.choices.read().is_own_answer
    }

    fn inner(self) -> Rc<Inner> {
        self.inner.get_value()
    }

    /// Takes in a change of state. The result of a request is not state, and is handed back.
    fn apply(self, change: Change) -> Option<Change> {
        match change {
            Change::Opened(outline) => self.forget_all_but(outline),
            Change::Choices(choices) => self.choices.set(choices),
            Change::Model(model) => self.model.set(model),
            Change::Mistakes(mistakes) => self.mistakes.set(mistakes),
            Change::Status(status) => {
                set_if_changed(self.position, status.position);
                set_if_changed(self.now, status.now);
                self.status.set(status);
            }
            Change::Lanes(lanes) => self.lanes.set(lanes),
            Change::Clients(patch) => self.clients.write().apply(patch),
            Change::Timeline(patch) => self.timeline.write().apply(patch),
            Change::Keys(patch) => self.keys.write().apply(patch),
            Change::Servers(servers) => self.servers.set(servers),
            Change::ServerKeys(server, patch) => {
                let mut servers = self.server_keys.write();
                let count = servers.len().max(server as usize + 1);
                servers.resize_with(count, Rows::default);
                servers[server as usize].apply(patch);
            }
            Change::Properties(properties) => self.properties.set(properties),
            Change::Facts(facts) => self.facts.set(facts),
            Change::Monitor(patch) => self.monitor.write().apply(patch),
            Change::Consoles(consoles) => self.consoles.set(consoles),
            Change::ConsoleLines(id, patch) => {
                let mut consoles = self.console_lines.write();
                let count = consoles.len().max(id as usize + 1);
                consoles.resize_with(count, Rows::default);
                consoles[id as usize].apply(patch);
            }
            Change::Trace(trace) => self.trace.set(trace),
            Change::Moment(moment) => self.moment.set(moment),
            Change::Race(race) => self.race.set(race),
            Change::Exercise(judgement) => self.exercise.set(judgement),
            Change::Journal(journal) => {
                let inner = self.inner();
                let mut lines = inner.journal.borrow_mut();
                let is_only_the_clock = matches!((lines.get(journal.keep as usize..), &journal.append[..]),
                    (Some([old]), [new]) if without_clock(old) == without_clock(new));
                journal.apply(&mut lines);
                if !is_only_the_clock {
                    self.mark_unsaved();
                }
            }
            Change::LuaPasted(source) => {
                let text = text!("That is Lua, not Redis commands.", "这是 Lua 代码，不是 Redis 命令。");
                self.notify(Notice::new(Topic::Information, text).offering(vec![Remedy::MakeScript(source)]));
            }
            Change::Notice(text) => self.notify(Notice::new(Topic::Information, text)),
            result => return Some(result),
        }
        None
    }

    fn forget_all_but(self, outline: Option<Outline>) {
        self.outline.set(outline);
        self.choices.set(Choices::default());
        self.model.set(Model::default());
        self.mistakes.set(Vec::new());
        self.status.set(Status::default());
        self.position.set(0);
        self.now.set(START_MS);
        self.lanes.set(Vec::new());
        self.clients.set(Rows::default());
        self.timeline.set(Rows::default());
        self.keys.set(Rows::default());
        self.servers.set(Vec::new());
        self.server_keys.set(Vec::new());
        self.properties.set(Vec::new());
        self.facts.set(Vec::new());
        self.monitor.set(Rows::default());
        self.consoles.set(Vec::new());
        self.console_lines.set(Vec::new());
        self.trace.set(None);
        self.race.set(None);
        self.exercise.set(None);
        self.inner().journal.borrow_mut().clear();
    }
}

/// Setting a signal wakes its readers even when the value is the same.
pub(crate) fn set_if_changed<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if *signal.read_untracked() != value {
        signal.set(value);
    }
}

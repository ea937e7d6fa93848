//! What the page holds, and the changes that bring it up to date.

mod choices;
mod excerpts;
mod items;
mod keys;
mod pictures;
mod servers;

use std::collections::BTreeMap;
use std::ops::Range;

use redstep_checker::Action;
use redstep_course::Lesson;
use redstep_protocol::limits::{CONSOLES, FACTS_SHOWN, WINDOW_ROWS};
use redstep_protocol::{
    Actor, Change, Choices, Client, Console, ConsoleLine, ConsoleState, Fact, Key, Lane, Memory, Mistake,
    Model, Moment, MonitorLine, Pane, PropertyState, Rows, ScriptId, Search, ServerState, Status, Step, Text,
    Trace, Window, text,
};

use super::history::{History, State, Transcript, unplayed_row};
use super::saved::JournalWriter;
use super::variants::model;
use super::{Session, mistakes};
pub(super) use keys::summarise_keys;
use keys::{KeyOptions, KeyScene};

/// How far back the last client to act is looked for.
const RECENT_STEPS: usize = 500;

#[derive(Default)]
pub(super) struct View {
    windows: Vec<(Pane, Window)>,
    pub keys: KeyOptions,
    sent: Sent,
}

/// The page's copy of each part.
#[derive(Default)]
struct Sent {
    /// `Open` has succeeded, and the page has yet to hear of it.
    is_newly_opened: bool,
    /// The history's revision, as of which the choices, the model and the journal's head are current.
    revision: Option<u32>,
    journal: JournalWriter,
    choices: Option<Choices>,
    model: Option<Model>,
    mistakes: Option<Vec<Mistake>>,
    status: Option<Status>,
    lanes: Option<Vec<Lane>>,
    properties: Option<Vec<PropertyState>>,
    facts: Option<Vec<Fact>>,
    consoles: Option<Vec<Console>>,
    trace: Option<Trace>,
    moment: Option<Moment>,
    race: Option<Search>,
    exercise: Option<Search>,
    clients: Rows<Client>,
    timeline: Rows<Step>,
    keys: Rows<Key>,
    servers: Option<Vec<ServerState>>,
    server_keys: BTreeMap<u32, Rows<Key>>,
    monitor: Rows<MonitorLine>,
    lines: BTreeMap<u32, Rows<ConsoleLine>>,
}

impl View {
    pub fn watch(&mut self, pane: Pane, window: Window) {
        self.windows.retain(|(other, _)| *other != pane);
        if window.count > 0 && !matches!(pane, Pane::Console(CONSOLES..)) {
            self.windows.push((pane, Window { count: window.count.min(WINDOW_ROWS), ..window }));
        }
    }

    pub fn start_afresh(&mut self) {
        (self.sent, self.keys) = Default::default();
        self.sent.is_newly_opened = true;
    }

    /// Something other than the run has changed.
    pub fn note_choice(&mut self) {
        self.sent.revision = None;
    }
}

impl Session {
    pub(super) fn changes(&mut self) -> Vec<Change> {
        let mut sent = std::mem::take(&mut self.view.sent);
        let mut changes = Vec::new();
        let history = &self.history;
        if std::mem::take(&mut sent.is_newly_opened) {
            changes.push(Change::Opened(self.variants.lesson.as_ref().map(Lesson::outline)));
        }
        let is_rewritten = sent.revision.replace(history.revision()) != Some(history.revision());
        if is_rewritten {
            changes.extend(fresh(&mut sent.choices, choices::choices(&self.variants)).map(Change::Choices));
            changes.extend(fresh(&mut sent.model, model(self.variants.scenario())).map(Change::Model));
            let mistakes = [self.mistakes.clone(), mistakes::in_scripts(self.variants.scenario())].concat();
            changes.extend(fresh(&mut sent.mistakes, mistakes).map(Change::Mistakes));
        }
        changes.extend(fresh(&mut sent.status, self.status()).map(Change::Status));
        changes.extend(fresh(&mut sent.servers, servers::servers(&history.now().world)).map(Change::Servers));
        changes.extend(fresh(&mut sent.lanes, lanes(history)).map(Change::Lanes));
        changes.extend(fresh(&mut sent.properties, history.now().world.properties()).map(Change::Properties));
        changes.extend(fresh(&mut sent.facts, facts(history)).map(Change::Facts));
        changes.extend(fresh(&mut sent.consoles, consoles(history)).map(Change::Consoles));
        for &(pane, window) in &self.view.windows {
            changes.extend(self.pane(pane, window, &mut sent));
        }
        let trace = self.trace.as_ref();
        if sent.trace.as_ref() != trace.map(|trace| &trace.summary) {
            (sent.trace, sent.moment) = (trace.map(|trace| trace.summary.clone()), None);
            changes.push(Change::Trace(sent.trace.clone()));
        }
        changes.extend(trace.and_then(|trace| fresh(&mut sent.moment, trace.moment())).map(Change::Moment));
        changes.extend(replace(&mut sent.race, self.analysis.race()).map(Change::Race));
        changes.extend(replace(&mut sent.exercise, self.analysis.exercise()).map(Change::Exercise));
        let saved = is_rewritten.then(|| self.saved());
        let journal = sent.journal.update(saved, history.run(), history.target());
        changes.extend(journal.map(Change::Journal));
        self.view.sent = sent;
        changes
    }

    fn status(&self) -> Status {
        let history = &self.history;
        let world = &history.now().world;
        let actor_at = |index| history.log.row(index)?.actor;
        let client_at =
            |index| if let Some(Actor::Client(client)) = actor_at(index) { Some(client) } else { None };
        let memory = world.engine().memory_use();
        let scene =
            KeyScene::new(history.now(), 0, world.engine(), self.variants.lesson.as_ref(), &self.view.keys);
        let scripts = &history.log.scripts;
        let last_script = scripts.through(history.position() as u32).last();
        Status {
            position: history.position() as u32,
            length: history.length() as u32,
            now: world.now() as f64,
            next_timer: world.next_deadline().map(|deadline| deadline as f64),
            can_step: self.mistakes.is_empty()
                && (history.in_past() || world.auto(world.scenario().seed).is_some()),
            finished: world.finished(),
            busy: world
                .engines()
                .zip(0..)
                .find_map(|(engine, server)| world.owner_on(server, engine.busy_client()?)),
            branches: history.branches().to_vec(),
            pending: self.pending() as u32,
            actor: history.position().checked_sub(1).and_then(actor_at),
            latest_client: (0..history.position()).rev().take(RECENT_STEPS).find_map(client_at),
            changed_key: scene.first_changed(),
            memory: memory.maxmemory.map(|limit| Memory {
                used: memory.data_bytes as f64,
                room: limit.saturating_sub(memory.base_bytes) as f64,
                policy: memory.policy.into(),
                evicted_keys: memory.evicted_keys as u32,
            }),
            latest_script: last_script
                .map(|&(step, _)| ScriptId { step, nth: scripts.of(step).len() as u32 - 1 }),
        }
    }

    fn key_rows(&self, server: u32, window: Window) -> Rows<Key> {
        let history = &self.history;
        if server as usize >= history.now().keyspaces.len() {
            return Rows::default();
        }
        let traced = self.trace.as_ref().and_then(|trace| trace.keys(server));
        let (state, before) = match &traced {
            Some((state, before)) => (state, *before),
            None => (history.now(), history.before().world.engine_of(server)),
        };
        let scene = KeyScene::new(state, server, before, self.variants.lesson.as_ref(), &self.view.keys);
        rows(scene.len(), window, 0, |index| scene.card(index))
    }

    /// The eviction of the key whose card is on show with this ID.
    pub(super) fn eviction(&self, id: &str) -> Result<Action, Text> {
        let now = self.history.now();
        let in_window = |&(pane, window): &(Pane, Window)| {
            let server = match pane {
                Pane::Keys => 0,
                Pane::ServerKeys(server) if server < now.world.server_count() => server,
                _ => return None,
            };
            let engine = now.world.engine_of(server);
            let scene = KeyScene::new(now, server, engine, self.variants.lesson.as_ref(), &self.view.keys);
            let (key, db) = scene.find(visible(scene.len(), window, 0), id)?;
            Some(Action::Evict { server, db, key })
        };
        self.view
            .windows
            .iter()
            .find_map(in_window)
            .ok_or_else(|| Text::new("That key is gone.", "这个键已经不存在了。"))
    }

    fn pane(&self, pane: Pane, window: Window, sent: &mut Sent) -> Option<Change> {
        let history = &self.history;
        let world = &history.now().world;
        match pane {
            Pane::Clients => {
                let rows =
                    rows(world.client_count() as usize, window, 0, |index| Some(world.card(index as u32)));
                sent.clients.replace(rows).map(Change::Clients)
            }
            Pane::Timeline => {
                // In the past, a little of the future stays in view.
                let end = history.position() + window.count as usize / 3;
                let unplayed =
                    |index| history.run().steps.get(index).map(|entry| unplayed_row(&entry.action));
                let row = |index| history.log.row(index).cloned().or_else(|| unplayed(index));
                sent.timeline.replace(rows(history.length(), window, end, row)).map(Change::Timeline)
            }
            Pane::Keys => sent.keys.replace(self.key_rows(0, window)).map(Change::Keys),
            Pane::ServerKeys(server) => {
                let patch =
                    sent.server_keys.entry(server).or_default().replace(self.key_rows(server, window));
                patch.map(|patch| Change::ServerKeys(server, patch))
            }
            Pane::Monitor => {
                let lines = history.log.monitor.through(history.shown_step());
                sent.monitor.replace(tail(lines, window)).map(Change::Monitor)
            }
            Pane::Console(console) => {
                let lines =
                    history.log.consoles.get(&console).and_then(|lines| lines.shown(history.shown_step()));
                let patch =
                    sent.lines.entry(console).or_default().replace(tail(lines.unwrap_or_default(), window));
                patch.map(|patch| Change::ConsoleLines(console, patch))
            }
        }
    }
}

/// `next`, unless the page has it already.
fn replace<T: Clone + PartialEq>(sent: &mut T, next: T) -> Option<T> {
    (*sent != next).then(|| {
        sent.clone_from(&next);
        next
    })
}

fn fresh<T: Clone + PartialEq>(sent: &mut Option<T>, next: T) -> Option<T> {
    replace(sent, Some(next)).flatten()
}

/// The rows in `window`. One that follows the action ends at `end`, if the list allows.
fn rows<T>(total: usize, window: Window, end: usize, row: impl Fn(usize) -> Option<T>) -> Rows<T> {
    let range = visible(total, window, end);
    Rows { total: total as u32, first: range.start as u32, rows: range.map_while(row).collect() }
}

fn visible(total: usize, Window { first, count }: Window, end: usize) -> Range<usize> {
    let count = count as usize;
    let first =
        first.map_or(end.saturating_sub(count), |first| first as usize).min(total.saturating_sub(count));
    first..total.min(first + count)
}

fn tail<T: Clone>(lines: &[(u32, T)], window: Window) -> Rows<T> {
    rows(lines.len(), window, lines.len(), |index| Some(lines[index].1.clone()))
}

fn lanes(history: &History) -> Vec<Lane> {
    let world = &history.now().world;
    let client = |index| Lane { actor: Actor::Client(index), name: Text::same(world.client_name(index)) };
    let used = history.log.consoles.iter().filter(|(_, transcript)| transcript.first_step.is_some());
    let consoles = used.map(|(&console, _)| {
        let number = console + 1;
        Lane { actor: Actor::Console(console), name: text!("Console {number}", "控制台 {number}") }
    });
    (0..world.client_count()).map(client).chain(consoles).collect()
}

fn facts(history: &History) -> Vec<Fact> {
    let facts = history.log.facts.through(history.shown_step());
    // A restart of the server leaves the world with fewer than the log has.
    let count = history.now().world.fact_count().min(FACTS_SHOWN);
    facts[facts.len().saturating_sub(count)..].iter().map(|(_, fact)| fact.clone()).collect()
}

fn consoles(history: &History) -> Vec<Console> {
    let now = history.now();
    let open = history.log.consoles.iter().filter(|(_, lines)| lines.shown(history.shown_step()).is_some());
    let console = |(&id, _): (&u32, _)| Console {
        id,
        server: now.world.console_server(id),
        prompt: Transcript::prompt(now, id),
        state: console_state(now, id),
    };
    open.map(console).collect()
}

pub(super) fn console_state(now: &State, id: u32) -> ConsoleState {
    let engine = now.world.engine_of(now.world.console_server(id));
    match now.world.console(id).and_then(|connection| Some((connection, engine.connection(connection)?))) {
        Some(_) if now.is_waiting(Actor::Console(id)) => ConsoleState::Waiting,
        Some((connection, _)) if engine.is_monitor(connection) => ConsoleState::Monitoring,
        Some((_, client)) if client.is_subscribed() => ConsoleState::Subscribed,
        _ => ConsoleState::Ready,
    }
}

//! What the steps did, in the form in which the page shows it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use redstep::console::readable;
use redstep::inspect::{Monitored, Observation};
use redstep::{Bytes, ClientId, Reply};
use redstep_checker::{Action, Deed, Outcome};
use redstep_protocol::limits::DRAWN_BYTES;
use redstep_protocol::{Actor, Fact, MonitorLine, ScriptId, Step};

use super::state::{Asked, Happened};
use super::{Entry, State, Transcript, step_row};
use crate::brief;
use crate::limits::REPLY_DRAWN_BYTES;

/// What a line costs beyond its text.
pub(super) const LINE_OVERHEAD: usize = 96;

/// Items in the order of the steps that they belong to.
pub(crate) struct ByStep<T>(pub(super) Vec<(u32, T)>);

#[derive(Default)]
pub(crate) struct Log {
    /// Each step's row, and the size of the log up to there.
    rows: Vec<(Step, usize)>,
    bytes: usize,
    pub monitor: ByStep<MonitorLine>,
    pub facts: ByStep<Fact>,
    pub answered: ByStep<Answered>,
    /// The steps in which a server started again, and whether the setup ran again too.
    pub restarts: ByStep<bool>,
    pub consoles: BTreeMap<u32, Transcript>,
    /// Who ran each script, and on which server.
    pub scripts: ByStep<(Option<Actor>, u32)>,
}

/// A command that has had its reply.
pub(crate) struct Answered {
    pub asked: Rc<Asked>,
    pub db: usize,
    pub time: u64,
    pub failed: bool,
    pub refused_as_busy: bool,
    pub nil: bool,
    /// It had to wait for its reply.
    pub late: bool,
    /// Whether any key had an expiry once it had run.
    pub expiries: bool,
}

impl Answered {
    fn new(asked: Rc<Asked>, reply: &Reply, late: bool, after: &State) -> Self {
        let engine = after.world.engine_of(asked.server);
        Self {
            db: engine.connection(asked.connection).map_or(0, |connection| connection.db()),
            asked,
            time: engine.now(),
            failed: matches!(reply, Reply::Error(_)),
            refused_as_busy: matches!(reply, Reply::Error(error) if error.starts_with(b"BUSY ")),
            nil: matches!(reply, Reply::Nil | Reply::NilArray | Reply::Null),
            late,
            expiries: engine.databases().iter().any(|database| database.has_expiries()),
        }
    }
}

impl<T> Default for ByStep<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> ByStep<T> {
    pub fn through(&self, step: u32) -> &[(u32, T)] {
        &self.0[..self.0.partition_point(|(at, _)| *at <= step)]
    }

    pub fn of(&self, step: u32) -> &[(u32, T)] {
        &self.through(step)[self.through(step.saturating_sub(1)).len()..]
    }

    pub(super) fn forget_after(&mut self, step: u32) {
        self.0.truncate(self.through(step).len());
    }
}

impl Log {
    pub fn steps(&self) -> usize {
        self.rows.len()
    }

    pub fn row(&self, index: usize) -> Option<&Step> {
        self.rows.get(index).map(|(row, _)| row)
    }

    pub(super) fn bytes_through(&self, position: usize) -> usize {
        self.rows[..position].last().map_or(0, |(_, bytes)| *bytes)
    }

    pub(super) fn forget_after(&mut self, position: usize) {
        let step = position as u32;
        self.rows.truncate(position);
        self.bytes = self.bytes_through(self.rows.len());
        self.monitor.forget_after(step);
        self.facts.forget_after(step);
        self.answered.forget_after(step);
        self.scripts.forget_after(step);
        self.restarts.forget_after(step);
        self.consoles.values_mut().for_each(|transcript| transcript.forget_after(step));
    }

    pub(super) fn add_step(&mut self, entry: &Entry, happened: &[Happened], before: &State, after: &State) {
        let Some((own, waiting)) = happened.split_last() else { return };
        let step = self.next_step();
        waiting.iter().for_each(|happened| self.add_effects(happened, after));
        let scripts = self.scripts.of(step).len() as u32;
        let script = commands(&own.outcome, after)
            .any(|(_, ran)| runs_script(ran))
            .then_some(ScriptId { step, nth: scripts });
        if let Action::Send { console, .. } | Action::Hangup(console) = entry.action {
            self.bytes += self.consoles.entry(console).or_default().add_input(step, entry, before, script);
        }
        self.add_effects(own, after);
        if own.outcome.restarted || own.outcome.deed == Deed::Restart {
            self.restarts.0.push((step, own.outcome.restarted));
        }
        match entry.action {
            Action::Attach { console, server } => {
                self.consoles.entry(console).or_default().add_move(step, after.world.server_name(server));
            }
            Action::Evict { server, db, ref key } => {
                let asked =
                    Asked { server, connection: ClientId::refused(0), argv: vec!["DEL".into(), key.clone()] };
                let deleted = Answered::new(Rc::new(asked), &Reply::Integer(1), false, after);
                self.answered.0.push((step, Answered { db, ..deleted }));
            }
            _ => {}
        }
        if let Deed::Record(fact) = &own.outcome.deed {
            self.facts.0.push((
                step,
                Fact {
                    by: Actor::Client(fact.client),
                    kind: brief::value(&fact.kind),
                    text: brief::label(&fact.to_string()),
                },
            ));
        }
        let row = Step { script, ..step_row(&own.outcome, &after.world) };
        let labels = row.arrows.iter().map(|arrow| arrow.label.len() + LINE_OVERHEAD).sum::<usize>();
        self.bytes += row.label.len() + labels + LINE_OVERHEAD;
        self.rows.push((row, self.bytes));
    }

    /// Adds what Redis did and sent to the step to come.
    pub(super) fn add_effects(&mut self, Happened { outcome, answers }: &Happened, after: &State) {
        let step = self.next_step();
        self.add_monitor_lines(outcome, after);
        let (mut pushed, mut flooded) = (0, BTreeSet::new());
        for (delivery, asked) in outcome.deliveries.iter().zip(answers) {
            if let Actor::Console(console) = delivery.to {
                let transcript = self.consoles.entry(console).or_default();
                match asked {
                    Some(asked) => {
                        self.bytes += transcript.add_reply(step, Some(&asked.argv), &delivery.reply)
                    }
                    // An endless script can publish millions of messages in one step.
                    None if pushed < REPLY_DRAWN_BYTES => {
                        pushed += transcript.add_reply(step, None, &delivery.reply)
                    }
                    None => _ = flooded.insert(console),
                }
            }
            if let Some(asked) = asked.clone() {
                self.bytes += asked.argv.iter().map(|word| word.len() + 16).sum::<usize>() + LINE_OVERHEAD;
                let late = outcome.actor != Some(delivery.to) || outcome.thread != delivery.thread;
                self.answered.0.push((step, Answered::new(asked, &delivery.reply, late, after)));
            }
        }
        self.bytes += pushed;
        flooded
            .into_iter()
            .for_each(|console| self.consoles.entry(console).or_default().add_flood_note(step));
        for actor in &outcome.closed {
            if let Actor::Console(console) = actor {
                self.consoles.entry(*console).or_default().add_closing(step, outcome.restarted);
            }
        }
    }

    fn add_monitor_lines(&mut self, outcome: &Outcome, after: &State) {
        let step = self.next_step();
        let mut running = None;
        let bytes_before = self.bytes;
        for (server, ran) in commands(outcome, after) {
            let room =
                if self.bytes - bytes_before < REPLY_DRAWN_BYTES { DRAWN_BYTES } else { brief::LABEL_BYTES };
            let actor = after.world.owner_on(server, ran.client).or(outcome.actor);
            if runs_script(ran) {
                running = Some(ScriptId { step, nth: self.scripts.of(step).len() as u32 });
                self.scripts.0.push((step, (actor, server)));
            } else if ran.address.is_some() {
                running = None;
            }
            let text =
                Monitored { argv: brief::arguments(&ran.argv, room), address: ran.address.clone(), ..*ran }
                    .line();
            self.bytes += text.len() + LINE_OVERHEAD;
            self.monitor.0.push((
                step,
                MonitorLine { readable: readable(&text), text, server, actor, script: running },
            ));
        }
    }

    fn next_step(&self) -> u32 {
        self.rows.len() as u32 + 1
    }
}

/// What each Redis server ran. The commands behind the database's queries are nobody's business.
fn commands<'a>(outcome: &'a Outcome, after: &State) -> impl Iterator<Item = (u32, &'a Monitored)> + use<'a> {
    let database = after.world.database();
    outcome.observations.iter().filter_map(move |(server, observation)| match observation {
        Observation::Ran(ran) if Some(*server) != database => Some((*server, ran)),
        _ => None,
    })
}

fn runs_script(ran: &Monitored) -> bool {
    const RUNNERS: [&str; 6] = ["eval", "evalsha", "eval_ro", "evalsha_ro", "fcall", "fcall_ro"];
    let is_runner = |name: &Bytes| RUNNERS.iter().any(|runner| name.is(runner));
    ran.address.is_some() && ran.argv.first().is_some_and(is_runner)
}

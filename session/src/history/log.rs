//! What the steps did, in the form in which the page shows it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use redstep::console::readable;
use redstep::inspect::{Monitored, Observation};
use redstep::{Bytes, Reply};
use redstep_checker::Draw;
use redstep_checker::{Action, Deed, Outcome, World};
use redstep_protocol::limits::DRAWN_BYTES;
use redstep_protocol::{Actor, Arrow, Fact, MonitorLine, Script, ScriptId, Step, StepKind};

use super::state::{Asked, Happened};
use super::{Entry, State, Transcript};
use crate::brief;
use crate::limits::{REPLY_DRAWN_BYTES, TIMELINE_ARROWS};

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
    /// The steps in which the server shut down and started again.
    pub restarts: ByStep<()>,
    pub consoles: BTreeMap<u32, Transcript>,
    /// Who ran each script.
    pub scripts: ByStep<Option<Actor>>,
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
        let script = commands(&own.outcome).any(runs_script).then_some(ScriptId { step, nth: scripts });
        if let Action::Send { console, .. } | Action::Hangup(console) = entry.action {
            self.bytes += self.consoles.entry(console).or_default().add_input(step, entry, before, script);
        }
        self.add_effects(own, after);
        if own.outcome.restarted {
            self.restarts.0.push((step, ()));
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
        let engine = after.world.engine();
        let expiries = engine.databases().iter().any(|database| database.has_expiries());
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
                let answered = Answered {
                    db: engine.connection(asked.connection).map_or(0, |client| client.db()),
                    asked,
                    time: engine.now(),
                    failed: matches!(delivery.reply, Reply::Error(_)),
                    refused_as_busy: matches!(&delivery.reply, Reply::Error(error) if error.starts_with(b"BUSY ")),
                    nil: matches!(delivery.reply, Reply::Nil | Reply::NilArray | Reply::Null),
                    late: outcome.actor != Some(delivery.to),
                    expiries,
                };
                self.answered.0.push((step, answered));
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
        for ran in commands(outcome) {
            let room =
                if self.bytes - bytes_before < REPLY_DRAWN_BYTES { DRAWN_BYTES } else { brief::LABEL_BYTES };
            let actor = after.world.owner(ran.client).or(outcome.actor);
            if runs_script(ran) {
                running = Some(ScriptId { step, nth: self.scripts.of(step).len() as u32 });
                self.scripts.0.push((step, actor));
            } else if ran.address.is_some() {
                running = None;
            }
            let text =
                Monitored { argv: brief::arguments(&ran.argv, room), address: ran.address.clone(), ..*ran }
                    .line();
            self.bytes += text.len() + LINE_OVERHEAD;
            self.monitor
                .0
                .push((step, MonitorLine { readable: readable(&text), text, actor, script: running }));
        }
    }

    fn next_step(&self) -> u32 {
        self.rows.len() as u32 + 1
    }
}

fn commands(outcome: &Outcome) -> impl Iterator<Item = &Monitored> {
    outcome.observations.iter().filter_map(|observation| match observation {
        Observation::Ran(ran) => Some(ran),
        _ => None,
    })
}

fn runs_script(ran: &Monitored) -> bool {
    const RUNNERS: [&str; 6] = ["eval", "evalsha", "eval_ro", "evalsha_ro", "fcall", "fcall_ro"];
    let is_runner = |name: &Bytes| RUNNERS.iter().any(|runner| name.is(runner));
    ran.address.is_some() && ran.argv.first().is_some_and(is_runner)
}

/// One of the scenario's own scripts is shown by its name.
fn command_label(argv: &[Bytes], scripts: &[Script]) -> String {
    let is_sent = |script: &&Script| argv.get(1).is_some_and(|source| **source == *script.source.as_bytes());
    match scripts.iter().find(is_sent) {
        Some(script) => {
            let name = format!("<{}>", script.name).into();
            brief::command(&[&[argv[0].clone(), name], &argv[2..]].concat())
        }
        None => brief::command(argv),
    }
}

/// The timeline's row for an outcome.
pub(crate) fn step_row(outcome: &Outcome, world: &World) -> Step {
    let (kind, label, elapsed) = match &outcome.deed {
        Deed::Command { argv, .. } => (StepKind::Command, command_label(argv, &world.scenario().scripts), 0),
        Deed::Wake(reply) => (StepKind::Wake, brief::reply(reply), 0),
        Deed::Slept(elapsed) => (StepKind::Sleep, String::new(), *elapsed),
        Deed::Receive(message) => {
            (StepKind::Receive, brief::reply(message.as_ref().unwrap_or(&Reply::Nil)), 0)
        }
        Deed::Record(fact) => (StepKind::Record, brief::label(&fact.to_string()), 0),
        Deed::Input(text) => (StepKind::Input, brief::label(text.as_deref().unwrap_or("nil")), 0),
        Deed::Redraw(draws) => (StepKind::Input, format!("math.random: {}", Draw::list(draws)), 0),
        Deed::Crash => (StepKind::Crash, String::new(), 0),
        Deed::Hangup => (StepKind::Hangup, String::new(), 0),
        Deed::Time(elapsed) => (StepKind::Time, String::new(), *elapsed),
    };
    // MONITOR's lines are the only pushes that are a status, and they have a pane of their own.
    let drawn =
        outcome.deliveries.iter().filter(|sent| !(sent.push && matches!(sent.reply, Reply::Status(_))));
    let arrows = drawn.take(TIMELINE_ARROWS).map(|sent| Arrow {
        to: sent.to,
        label: brief::reply(&sent.reply),
        error: matches!(sent.reply, Reply::Error(_)),
        push: sent.push,
    });
    Step {
        time: world.now() as f64,
        actor: outcome.actor,
        kind,
        label,
        elapsed: elapsed as f64,
        arrows: arrows.collect(),
        script: None,
        broke: outcome.broke,
    }
}

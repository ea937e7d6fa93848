//! Runs generated sequences on the engine and on real Redis, and shrinks each difference.

mod comparable;
mod generate;
mod leeway;
mod payloads;
mod values;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::panic::{self, AssertUnwindSafe};

use redstep::Limits;

use crate::runner::Runner;
use crate::transcript::Action;
use crate::{RealRedis, Redstep};
use leeway::{Leeway, command_name};
use payloads::Payloads;

/// Compares at least `commands` commands, in sequences numbered from `first_seed`, and returns how many.
/// `report` gets a short transcript, with Redis's output, for each command that is answered differently.
pub fn compare_with_redis(
    commands: usize,
    first_seed: u64,
    focus: Option<&str>,
    mut report: impl FnMut(String),
) -> usize {
    let (mut seed, mut compared, mut reported) = (first_seed, 0, BTreeSet::new());
    while compared < commands {
        let run = Run::of(&generate::sequence(seed, focus));
        compared += run.steps.iter().filter(|(action, _)| matches!(action, Action::Send { .. })).count();
        if run.kind().is_some_and(|kind| reported.insert(kind)) {
            report(format!("# Seed {seed}\n{}", run.shrink().transcript()));
        }
        seed += 1;
    }
    compared
}

/// Compares what the command table says of ACL categories and keys, and gives the differences.
pub fn compare_table_with_redis() -> Vec<String> {
    let (mut engine, mut redis) = (Redstep::start(Limits::default()), RealRedis::start());
    let (mut engine, mut redis) = (Runner::new(&mut engine), Runner::new(&mut redis));
    let difference = |action: Action| {
        let (ours, theirs) = (engine.play(&action, None), redis.play(&action, None));
        (ours != theirs).then(|| format!("{action}\n  Redis   {theirs:?}\n  Redstep {ours:?}"))
    };
    generate::table_questions().into_iter().filter_map(difference).collect()
}

/// A sequence played on both servers, up to its first difference.
#[derive(Default)]
struct Run {
    /// What was done, with Redis's output.
    steps: Vec<(Action, Vec<String>)>,
    /// The engine's output at the last step, if it differed.
    difference: Option<Vec<String>>,
}

impl Run {
    fn of(actions: &[Action]) -> Self {
        let (mut engine, mut redis) = (Redstep::start(Limits::default()), RealRedis::start());
        let (mut engine, mut redis) = (Runner::new(&mut engine), Runner::new(&mut redis));
        let (mut run, mut payloads) = (Self::default(), Payloads::default());
        for action in actions {
            if payloads.is_too_late(action, engine.server.inspect().now()) {
                continue;
            }
            let Some(allowed) =
                survives(|| comparable::leeway(&engine, action)).unwrap_or(Some(Leeway::None))
            else {
                continue;
            };
            let tidying = leeway::tidy_up(action).map(|action| (action, Leeway::None));
            for (action, allowed) in [(action.clone(), allowed)].into_iter().chain(tidying) {
                let (for_engine, for_redis) = payloads.fill_in(&action);
                let ours =
                    survives(|| engine.play(&for_engine, None)).unwrap_or_else(|| vec!["(panic)".into()]);
                let theirs = redis.play(&for_redis, None);
                payloads.note(&action, &ours, &theirs);
                let agree = payloads.widen(&action, allowed).allows(&ours, &theirs);
                run.steps.push((action, theirs));
                if !agree {
                    run.difference = Some(ours);
                    return run;
                }
            }
        }
        run
    }

    /// The name of the command that was answered differently.
    fn kind(&self) -> Option<String> {
        self.difference.as_ref().and(self.steps.last()).map(|(action, _)| command_name(action))
    }

    /// Removes ever smaller stretches of steps for as long as the same command differs.
    fn shrink(mut self) -> Self {
        let mut stretch = self.steps.len();
        while stretch > 1 {
            stretch = stretch.div_ceil(2);
            let mut start = 0;
            while start + 1 < self.steps.len() {
                let mut actions: Vec<Action> = self.steps.iter().map(|(action, _)| action.clone()).collect();
                actions.drain(start..(start + stretch).min(actions.len() - 1));
                let shorter = Self::of(&actions);
                if shorter.kind() == self.kind() && shorter.steps.len() < self.steps.len() {
                    self = shorter;
                } else {
                    start += stretch;
                }
            }
        }
        self
    }

    fn transcript(&self) -> String {
        let mut text = String::new();
        for (action, output) in &self.steps {
            let _ = writeln!(text, "{action}");
            output.iter().for_each(|line| _ = writeln!(text, "{line}"));
        }
        text += "# Redstep gave instead:\n";
        self.difference.iter().flatten().for_each(|line| _ = writeln!(text, "# {line}"));
        text
    }
}

fn survives<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

//! Tests of worlds and searches, on small scenarios written for each.

mod enumeration;
mod expiring_parts;
mod oracle;
mod programs;
mod reductions;
mod time;
mod verdicts;
mod words;

use std::cell::Cell;
use std::fs::OpenOptions;
use std::io::Write;

use redstep::Bytes;
use redstep::console::format_command;
use redstep_protocol::{Property, Script, Text, Verdict as Kind};

use crate::{Action, Amount, Role, Scenario, Search, Verdict, World};

// Has programs known by their history rather than their fingerprint, for a second opinion.
thread_local!(pub(crate) static BY_HISTORY: Cell<bool> = const { Cell::new(false) });

/// Where `REDSTEP_ENUMERATED` names a file, adds a verdict that enumeration has settled and a saved run
/// of its scenario. `tests/shipped` puts the same questions to the module that the site ships.
fn note_enumerated(scenario: &Scenario, kind: Kind) {
    let Ok(path) = std::env::var("REDSTEP_ENUMERATED") else { return };
    let line = |words: Vec<String>| format_command(&words.into_iter().map(Bytes::from).collect::<Vec<_>>());
    let lines = scenario.lines().into_iter().map(line).collect::<Vec<_>>().join("\n");
    let entry = format!("{kind:?}\nredstep-run 1\ntab copy a a a\n{lines}\nend 0 0\n\n");
    OpenOptions::new().append(true).create(true).open(path).unwrap().write_all(entry.as_bytes()).unwrap();
}

fn given(setup: &str) -> Scenario {
    Scenario { setup: setup.into(), ..Scenario::default() }
}

impl Scenario {
    fn many(mut self, count: u32, program: &str) -> Self {
        let name = format!("Client{}", self.roles.len() + 1);
        self.roles.push(Role {
            name,
            program: program.into(),
            count: Amount::Fixed(count),
            ..Role::default()
        });
        self
    }

    fn one(self, program: &str) -> Self {
        self.many(1, program)
    }

    fn daemons(mut self, count: u32, program: &str) -> Self {
        self = self.many(count, program);
        self.roles.last_mut().unwrap().daemon = true;
        self
    }

    fn script(mut self, name: &str, source: &str) -> Self {
        self.scripts.push(Script { name: name.into(), source: source.into() });
        self
    }

    /// In `condition`, `n("k")` is the number at a key, or 0.
    fn always(mut self, condition: &str) -> Self {
        let source = format!(
            "local function n(key) return tonumber(redis.call('GET', key) or 0) end return {condition}"
        );
        self.properties.push(Property { name: Text::same(condition), source, finally: false });
        self
    }

    fn finally(mut self, condition: &str) -> Self {
        self = self.always(condition);
        self.properties.last_mut().unwrap().finally = true;
        self
    }

    fn crashes(mut self, crashes: u32) -> Self {
        self.explore.crashes = crashes;
        self
    }

    fn pauses(mut self) -> Self {
        self.explore.pauses = true;
        self
    }

    fn horizon(mut self, seconds: f64) -> Self {
        self.explore.horizon = Some(seconds);
        self
    }

    fn search(&self, work: u32) -> Verdict {
        let mut search = Search::new(self).unwrap();
        search.run(work).unwrap_or_else(|| search.stop())
    }

    fn played(&self, seed: u32) -> (World, Vec<Action>) {
        let (mut world, mut actions) = (World::new(self).unwrap(), Vec::new());
        while let Some(action) = world.auto(seed) {
            world.apply(&action).unwrap();
            actions.push(action);
            assert!(actions.len() < 5_000, "play does not end");
        }
        (world, actions)
    }
}

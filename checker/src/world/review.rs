//! Checks the properties, and notices when a run has ended.

use std::rc::Rc;

use redstep_protocol::{PropertyState, Text};

use super::{Ending, Finding, World};
use crate::program::{Act, Check, Reading, Standing, Subject};

/// How a property has fared.
#[derive(Clone, Default, PartialEq)]
pub(super) struct PropertyHistory {
    /// `None` for a `finally` property until the run ends.
    standing: Option<Standing>,
    broken_at: Option<u32>,
}

impl World {
    /// Brings the properties up to date, and says whether one broke for the first time.
    pub(crate) fn review(&mut self, may_end: bool) -> bool {
        // Nobody can see the keys while a script runs.
        if self.is_busy() {
            return false;
        }
        let mut standings = self.check_all(false);
        if self.finished() {
            // Keys go on expiring after the end. A property that trips over the gap has not been shown false.
            standings.retain(|(_, standing)| !matches!(standing, Standing::Raised(_)));
        } else if may_end
            && self.stopped_client().is_none()
            && let Some(ending) = self.find_ending()
        {
            let finals = self.check_all(true);
            let is_fine = finals.iter().all(|(_, standing)| *standing == Standing::Holds)
                && self.unfinished_client().is_none();
            if is_fine || ending == Ending::Certain || self.stays_idle() {
                self.ending = Some(ending);
                standings.extend(finals);
            }
        }
        let mut broke = false;
        for (property, standing) in standings {
            if self.records[property].standing.as_ref() != Some(&standing) {
                let record = &mut Rc::make_mut(&mut self.records)[property];
                if record.broken_at.is_none() && standing.is_broken() {
                    (record.broken_at, broke) = (Some(self.steps), true);
                }
                record.standing = Some(standing);
            }
        }
        broke
    }

    /// Something has happened after the end, so the run has not ended.
    pub(super) fn reopen(&mut self) {
        if self.ending.take().is_some() {
            for (record, property) in
                Rc::make_mut(&mut self.records).iter_mut().zip(&self.compiled.scenario.properties)
            {
                record.standing.take_if(|_| property.finally);
            }
        }
    }

    fn check_all(&self, finally: bool) -> Vec<(usize, Standing)> {
        let compiled = self.compiled.clone();
        let mut standings = Vec::new();
        for (number, check) in compiled.checks.iter().enumerate() {
            // One that never ends would hold up every step.
            let is_endless = matches!(self.records[number].standing, Some(Standing::Stopped(_)));
            if compiled.scenario.properties[number].finally == finally && !is_endless {
                let (standing, reading) = self.check(check);
                compiled.usage.borrow_mut().note(number, finally, reading);
                standings.push((number, standing));
            }
        }
        standings
    }

    fn check(&self, check: &Check) -> (Standing, Reading) {
        let name = |client| self.client_name(client).into();
        let server = |server: u32| self.engine_of(self.resolve(server.min(self.servers.len() as u32 - 1)));
        let (facts, crashes, load) = (&self.facts, self.crashes(), self.load);
        let subject = Subject { server: &server, facts, name: &name, crashes, load };
        self.compiled.properties.check(check, &subject)
    }

    /// Whether Lua that is written as a property holds now.
    pub fn holds(&mut self, source: &str) -> Result<bool, Text> {
        match self.check(&self.compiled.properties.compile(source).map_err(|problem| problem.message)?).0 {
            standing @ (Standing::Holds | Standing::Broken) => Ok(standing == Standing::Holds),
            Standing::Raised(error) => Err(crate::errors::shown(&error)),
            Standing::Stopped(limit) => Err(limit),
        }
    }

    /// The first `finally` property that would not hold if the run ended here.
    pub(crate) fn doubtful_finally(&self) -> Option<u32> {
        let doubtful = self.check_all(true).into_iter().find(|(_, standing)| *standing != Standing::Holds);
        doubtful.map(|(property, _)| property as u32)
    }

    /// Whether the properties that `review` would check hold now. It changes nothing.
    pub(crate) fn properties_hold(&self) -> bool {
        let finals = if self.finished() { self.check_all(true) } else { Vec::new() };
        let is_excused = |standing: &Standing| self.finished() && matches!(standing, Standing::Raised(_));
        self.check_all(false).iter().all(|(_, standing)| *standing == Standing::Holds || is_excused(standing))
            && finals.iter().all(|(_, standing)| *standing == Standing::Holds)
    }

    pub(crate) fn property_error(&self, property: u32) -> Option<&str> {
        if let Some(Standing::Raised(error)) = &self.records[property as usize].standing {
            Some(error)
        } else {
            None
        }
    }

    /// The first client that is no daemon and has yet to end.
    pub(crate) fn unfinished_client(&self) -> Option<u32> {
        self.live_clients().find(|&client| !self.role(client).daemon)
    }

    fn stopped_client(&self) -> Option<(u32, &Text)> {
        self.clients.iter().zip(0..).find_map(|(client, number)| match &client.node.main.act {
            Act::Stopped(limit) => Some((number, limit)),
            _ => None,
        })
    }

    /// One for each of the scenario's properties.
    pub fn properties(&self) -> Vec<PropertyState> {
        let state = |record: &PropertyHistory| PropertyState {
            holds: record.standing.as_ref().map(|standing| *standing == Standing::Holds),
            broken_at: record.broken_at,
            error: match &record.standing {
                Some(Standing::Raised(error)) => Some(crate::errors::shown(error)),
                Some(Standing::Stopped(limit)) => Some(limit.clone()),
                _ => None,
            },
        };
        self.records.iter().map(state).collect()
    }

    /// The first thing that has gone wrong in this run.
    pub fn finding(&self) -> Option<Finding> {
        let failed = || self.clients.iter().position(|client| matches!(client.node.main.act, Act::Failed(_)));
        let broken = self
            .records
            .iter()
            .zip(0..)
            .filter_map(|(record, property)| Some((record.broken_at?, property)))
            .min();
        // An error that ends the run is the cause of whatever `finally` then finds.
        (failed().map(|client| Finding::Failed(client as u32)))
            .or(broken.map(|(_, property)| Finding::Broken(property)))
            .or_else(|| self.unfinished_client().filter(|_| self.finished()).map(Finding::Stuck))
    }

    /// The property with this English name, if it has broken.
    pub fn broken_property(&self, name: &str) -> Option<Finding> {
        let mut records = self.records.iter().zip(&self.scenario().properties);
        let position =
            records.position(|(record, property)| record.broken_at.is_some() && property.name.en == name);
        position.map(|property| Finding::Broken(property as u32))
    }

    /// The limit, if any, that a script, a program or a property has reached.
    pub fn limit_reached(&self) -> Option<Text> {
        if self.is_busy() {
            return Some(Text::new(
                "A script spent its budget of instructions, and may never end.",
                "有脚本用完了指令预算，可能永远不会结束。",
            ));
        }
        let property = self.records.iter().zip(&self.scenario().properties).find_map(|pair| match pair {
            (PropertyHistory { standing: Some(Standing::Stopped(limit)), .. }, property) => {
                Some((property.name.clone(), limit))
            }
            _ => None,
        });
        let client =
            self.stopped_client().map(|(client, limit)| (Text::same(self.client_name(client)), limit));
        let (name, limit) = client.or(property)?;
        Some(Text::new(format!("{}: {}.", name.en, limit.en), format!("{}：{}。", name.zh, limit.zh)))
    }
}

impl Standing {
    fn is_broken(&self) -> bool {
        matches!(self, Self::Broken | Self::Raised(_))
    }
}

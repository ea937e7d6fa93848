//! What steps and properties turn out to depend on.

use std::cell::Ref;

use redstep::inspect::{Access, Resource, Reveals};
use redstep::{Bytes, Engine};
use rustc_hash::FxHashSet;

use super::World;
use crate::program::{Reading, Sight};
use crate::scenario::RoleIndex;

/// The keys and channels that were used, each with the number of its server.
pub(crate) type Footprint = Vec<(usize, Access)>;

/// What a scenario's properties have read, in any of its worlds.
#[derive(Default)]
pub(crate) struct PropertyUsage {
    pub always: Reveals,
    pub finally: Reveals,
    /// The keys and the kinds of fact that `always` properties have read.
    pub keys: FxHashSet<Resource>,
    pub watched_kinds: Vec<Bytes>,
    pub watches_crashes: bool,
    /// Each kind of fact that any property has asked for.
    pub kinds: Vec<Bytes>,
    /// Each kind that any program has recorded.
    pub recorded_kinds: FxHashSet<Bytes>,
    /// The properties that have returned a number.
    pub numeric: Vec<usize>,
}

impl PropertyUsage {
    pub(super) fn note(&mut self, property: usize, finally: bool, reading: Reading) {
        fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
            if !list.contains(&item) {
                list.push(item);
            }
        }
        if reading.is_number {
            add(&mut self.numeric, property);
        }
        for kind in reading.kinds {
            if !finally {
                add(&mut self.watched_kinds, kind.clone());
            }
            add(&mut self.kinds, kind);
        }
        if finally {
            self.finally |= reading.reveals;
        } else {
            self.always |= reading.reveals;
            self.watches_crashes |= reading.crashes;
            self.keys.extend(reading.footprint.into_iter().map(|access| access.resource));
        }
    }
}

impl World {
    pub(crate) fn property_usage(&self) -> Ref<'_, PropertyUsage> {
        self.compiled.usage.borrow()
    }

    pub(crate) fn sees_order_of_facts(&self) -> bool {
        self.compiled.sight.contains(Sight::ORDER)
    }

    /// For each role that has any, the lines that no client has come to in a search.
    pub(crate) fn lines_never_run(&self) -> Vec<(RoleIndex, Vec<u32>)> {
        let mut roles: Vec<(RoleIndex, Vec<u32>)> = Vec::new();
        for (launch, client) in self.compiled.launches.iter().zip(0..) {
            let lines = self.compiled.programs.lines_never_run(launch);
            if !lines.is_empty() && roles.iter().all(|(role, _)| *role != self.role_index(client)) {
                roles.push((self.role_index(client), lines));
            }
        }
        roles
    }

    /// The roles whose programs read the clock before their first step, where no stall can come.
    pub(crate) fn early_clock_readers(&self) -> Vec<RoleIndex> {
        let launches = self.compiled.launches.iter().zip(0..);
        let readers =
            launches.filter(|(launch, _)| self.compiled.programs.start(launch, self.now()).read_clock);
        let mut roles: Vec<_> = readers.map(|(_, client)| self.role_index(client)).collect();
        roles.dedup();
        roles
    }

    pub(crate) fn may_have_threads(&self) -> bool {
        self.scenario().roles.iter().any(|role| role.program.contains("spawn"))
    }

    /// Whether the client has no second thread.
    pub(crate) fn acts_alone(&self, client: u32) -> bool {
        self.threads_of(client).nth(1).is_none()
    }

    pub(crate) fn has_replicas(&self) -> bool {
        self.scenario().servers.iter().any(|server| server.replica_of.is_some())
    }

    /// What the commands and programs that ran since the last call have depended on.
    pub(crate) fn take_reveals(&mut self) -> Reveals {
        let mut reveals = std::mem::take(&mut self.reveals);
        for server in 0..self.servers.len() as u32 {
            // An engine that is shared with another world is copied only if it has something to give.
            if !self.engine_of(server).reveals().is_empty() {
                reveals |= self.engine_mut_of(server).take_reveals();
            }
        }
        reveals
    }

    pub(crate) fn start_footprint(&mut self) {
        self.engines_mut().for_each(Engine::start_footprint);
    }

    pub(crate) fn take_footprint(&mut self) -> Footprint {
        let footprints = self.engines_mut().map(Engine::take_footprint).enumerate();
        footprints
            .flat_map(|(server, accesses)| accesses.into_iter().map(move |access| (server, access)))
            .collect()
    }
}

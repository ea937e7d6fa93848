//! Links between engines, and the writes that travel along them.
//!
//! A write is a snapshot of the primary's data, which costs a few reference counts. So no command has
//! to be rewritten into one that gives the same result twice, as SPOP and scripts would need.

use std::hash::Hash;

use redstep_base::Order;
use redstep_base::fingerprint::Fingerprinter;
use redstep_base::number::parse_integer;

use crate::engine::journal::Observation;
use crate::engine::replication::{Effects, Link};
use crate::{ClientId, Engine, Event};

/// All that one command, transaction or script did on a primary, on its way to a replica.
#[derive(Clone)]
pub struct Write {
    pub offset: u64,
    /// The data afterwards. Advance it with the clock, since its keys go on expiring.
    pub snapshot: Engine,
    effects: Effects,
}

impl Write {
    /// Equal only for writes that will do the same to a replica.
    pub fn hash_effect(&self, state: &mut Fingerprinter) {
        self.snapshot.hash_data(state);
        let Effects { keys, replaces_all, messages } = &self.effects;
        (&self.snapshot.scripts, keys, replaces_all, messages.len()).hash(state);
        messages.iter().for_each(|message| message.hash(state));
    }
}

#[doc(hidden)]
impl Engine {
    /// A replica that has caught up with this engine. As in Redis, it has the functions but not the
    /// script cache. The ports only name the two in ROLE and INFO.
    pub fn start_replica(&mut self, own_port: u16, replica_port: u16) -> Self {
        let mut replica = self.restarted();
        replica.follow(own_port);
        let copy = self.adopt_replica(replica_port);
        replica.apply_write(&copy);
        self.acknowledge(replica_port, copy.offset);
        replica
    }

    /// Makes this a replica that waits for a full copy, and serves its old data until then.
    pub fn follow(&mut self, primary_port: u16) {
        self.replication_mut().primary = Some(Link { port: primary_port, offset: None });
    }

    /// Starts over with a replica, and gives the full copy that it needs first.
    pub fn adopt_replica(&mut self, port: u16) -> Write {
        self.replication_mut().sent_changes = self.stats.changes;
        let replicas = &mut self.replication_mut().replicas;
        replicas.retain(|link| link.port != port);
        replicas.insert(replicas.partition_point(|link| link.port < port), Link { port, offset: None });
        self.make_write(Effects { replaces_all: true, ..Effects::default() })
    }

    /// Makes a replica a primary, with whatever it has received.
    pub fn promote(&mut self) {
        self.replication_mut().primary = None;
    }

    /// What has been written since the last call, if there are replicas to send it to.
    pub fn take_write(&mut self) -> Option<Write> {
        // A script reaches replicas whole or not at all.
        if !self.has_replicas() || self.busy.is_some() {
            return None;
        }
        let (replication, changes) = (self.replication.as_ref()?, self.stats.changes);
        let has_written = replication.sent_changes != changes || !replication.unsent.messages.is_empty();
        if !has_written && replication.unsent.keys.is_empty() && !replication.unsent.replaces_all {
            return None;
        }
        let replication = self.replication_mut();
        let effects = std::mem::take(&mut replication.unsent);
        // Keys that only expired need no write, since a replica's own clock hides them.
        if !has_written {
            return None;
        }
        replication.sent_changes = changes;
        replication.offset += 1;
        Some(self.make_write(effects))
    }

    /// Takes the next write of this replica's primary.
    pub fn apply_write(&mut self, write: &Write) -> Vec<Event> {
        let old = std::mem::replace(&mut self.databases, write.snapshot.databases.clone());
        self.scripts.copy_libraries(&write.snapshot.scripts);
        let replication = self.replication_mut();
        replication.offset = write.offset;
        replication.primary.iter_mut().for_each(|link| link.offset = Some(write.offset));
        self.stats.changes += 1;
        if write.effects.replaces_all {
            old.iter().enumerate().for_each(|(db, old)| self.announce_replacement(db, old));
            self.invalidate_everything();
        }
        for ((db, key), ()) in write.effects.keys.iter() {
            self.key_changed(*db, key);
        }
        for (topic, channel, message) in write.effects.messages.iter() {
            self.publish(*topic, channel, message);
        }
        self.settle()
    }

    /// Notes how far a replica has come, and ends each WAIT that this satisfies.
    pub fn acknowledge(&mut self, port: u16, offset: u64) -> Vec<Event> {
        let replication = self.replication_mut();
        for link in replication.replicas.iter_mut().filter(|link| link.port == port) {
            link.offset = Some(offset);
        }
        let everyone_has = replication.replicas.iter().map(|link| link.offset).min().flatten();
        for (client, written) in replication.last_writes.clone().iter() {
            if Some(*written) <= everyone_has {
                replication.last_writes.remove(client);
            }
        }
        for (id, client) in self.clients.clone().iter() {
            let wait = client.blocked.as_ref().filter(|blocked| blocked.command.name == "wait");
            let wanted = wait.and_then(|wait| parse_integer(&wait.argv[1]));
            if wanted.is_some_and(|wanted| self.replicas_with_writes_of(Some(*id)) >= wanted) {
                self.unblock(*id, None);
            }
        }
        self.settle()
    }

    /// This server after its process has died and started again: no data, scripts, connections or links,
    /// but the same configuration, users and clock.
    pub fn restarted(&self) -> Self {
        let mut fresh = Self::with_limits(0, self.limits).starting_at(self.now());
        (fresh.random, fresh.config) = (self.random.clone(), self.config.clone());
        fresh.acl = self.acl.clone();
        (fresh.last_client, fresh.scripts) = (self.last_client, self.scripts.emptied());
        fresh.set_observed(self.journal.is_some());
        fresh.observe(|| Observation::Replaced);
        fresh
    }

    fn make_write(&self, effects: Effects) -> Write {
        let mut snapshot = Self::with_limits(0, self.limits).starting_at(self.now());
        (snapshot.databases, snapshot.scripts) = (self.databases.clone(), self.scripts.emptied());
        snapshot.scripts.copy_libraries(&self.scripts);
        let offset = self.replication.as_ref().map_or(0, |replication| replication.offset);
        Write { offset, snapshot, effects }
    }

    /// How far behind each link is. Offsets themselves only grow, and show only in ROLE and INFO.
    pub(super) fn hash_replication(&self, state: &mut Fingerprinter) {
        let Some(replication) = &self.replication else { return };
        (replication.primary.is_some(), replication.replicas.len()).hash(state);
        // Which replica is how far behind shows in the writes that the host is carrying to each.
        let lag = |link: &Link| link.offset.map(|offset| replication.offset - offset);
        let mut lags: Vec<_> = replication.replicas.iter().map(lag).collect();
        lags.order();
        (replication.primary.as_ref().map(lag), lags).hash(state);
    }

    /// How many writes have followed a connection's last, if a replica still lacks that.
    pub(super) fn hash_last_write(&self, client: ClientId, state: &mut Fingerprinter) {
        let Some(replication) = &self.replication else { return };
        replication
            .last_writes
            .get(&client)
            .map(|offset| replication.offset.wrapping_sub(*offset))
            .hash(state);
    }
}

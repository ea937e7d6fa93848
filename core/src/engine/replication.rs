//! What a primary knows of its replicas, and a replica of its primary. The engine has no network, so
//! its host links the two and carries their writes, through `inspect`.

use std::rc::Rc;

use redstep_base::collections::{SortedMap, Tree};

use super::error::{CommandError, Result};
use super::pubsub::Topic;
use super::reveals::Reveals;
use super::{ClientId, Engine};
use crate::Bytes;

/// What an engine knows of the others. One that was never linked to any has none.
#[derive(Clone, Default)]
pub(crate) struct Replication {
    /// How many writes the data has seen. Redis counts their bytes instead.
    pub offset: u64,
    /// On a replica, the link to its primary.
    pub primary: Option<Link>,
    pub replicas: Vec<Link>,
    /// The offset of each connection's last write, until every replica has that.
    pub last_writes: SortedMap<ClientId, u64>,
    /// The engine's count of changes when the last write was sent.
    pub sent_changes: u64,
    pub unsent: Effects,
}

/// The other end of a replication link.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub port: u16,
    /// The offset that the replica has reached; `None` until it has had a full copy.
    pub offset: Option<u64>,
}

/// What a write does beyond replacing the data.
#[derive(Clone, Default)]
pub(crate) struct Effects {
    pub keys: SortedMap<(usize, Bytes), ()>,
    /// Any key may have changed.
    pub replaces_all: bool,
    pub messages: Tree<(Topic, Bytes, Bytes)>,
}

impl Engine {
    pub(crate) fn is_replica(&self) -> bool {
        self.replication.as_ref().is_some_and(|replication| replication.primary.is_some())
    }

    pub(super) fn has_replicas(&self) -> bool {
        self.replication.as_ref().is_some_and(|replication| !replication.replicas.is_empty())
    }

    pub(crate) fn check_writable(&mut self) -> Result<()> {
        if self.is_replica() {
            return Err(CommandError::new("READONLY You can't write against a read only replica."));
        }
        let settings = self.config.settings();
        if settings.min_replicas_to_write > 0 && settings.min_replicas_max_lag > 0 {
            self.reveals |= Reveals::SERVER;
            // Redis's lag is the time since a replica last answered, so every one that is online counts.
            if self.replicas_with_writes_of(None) < settings.min_replicas_to_write {
                return Err(CommandError::new("NOREPLICAS Not enough good replicas to write."));
            }
        }
        Ok(())
    }

    /// WAIT's answer: how many replicas have all that this connection has written.
    pub(crate) fn replicas_with_writes_of(&self, client: Option<ClientId>) -> i64 {
        let Some(replication) = &self.replication else { return 0 };
        let written = client.and_then(|client| replication.last_writes.get(&client)).copied().unwrap_or(0);
        replication.replicas.iter().filter(|link| link.offset >= Some(written)).count() as i64
    }

    /// Notes that the write now being gathered is one for this connection's WAIT to wait for.
    pub(crate) fn note_write_by(&mut self, client: ClientId) {
        if self.has_replicas() {
            let replication = self.replication_mut();
            replication.last_writes.insert(client, replication.offset + 1);
        }
    }

    /// With `None`, any key may have changed.
    pub(crate) fn replicate_change(&mut self, key: Option<(usize, &Bytes)>) {
        if self.has_replicas() {
            let unsent = &mut self.replication_mut().unsent;
            match key {
                Some((db, key)) => _ = unsent.keys.insert((db, key.clone()), ()),
                None => unsent.replaces_all = true,
            }
        }
    }

    /// A replica's subscribers hear what is published on its primary.
    pub(crate) fn replicate_message(
        &mut self,
        from: ClientId,
        topic: Topic,
        channel: &Bytes,
        message: &Bytes,
    ) {
        if self.has_replicas() {
            self.replication_mut().unsent.messages.push((topic, channel.clone(), message.clone()));
            self.note_write_by(from);
        }
    }

    pub(super) fn replication_mut(&mut self) -> &mut Replication {
        Rc::make_mut(self.replication.get_or_insert_default())
    }
}

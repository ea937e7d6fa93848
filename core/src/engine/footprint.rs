//! The keys and channels that commands have used. Steps whose footprints do not clash commute.

use super::reveals::Reveals;
use super::{Context, Engine};
use crate::Bytes;

/// A key stands for its namesakes in every database, so MOVE and SELECT need no care.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    Key(Bytes),
    Channel(Bytes),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    pub resource: Resource,
    pub writes: bool,
}

impl Engine {
    /// Publishing counts as writing too, since listeners see the order of messages.
    pub(crate) fn note_channel(&mut self, channel: &Bytes) {
        if let Some(footprint) = &mut self.footprint {
            footprint.push(Access { resource: Resource::Channel(channel.clone()), writes: true });
        }
    }

    pub(crate) fn note_key(&mut self, key: &Bytes, writes: bool) {
        let Some(footprint) = &mut self.footprint else { return };
        let access = Access { resource: Resource::Key(key.clone()), writes };
        if footprint.last() != Some(&access) {
            footprint.push(access);
        }
    }
}

impl Context<'_> {
    /// Notes what the command that is about to run depends on.
    pub(super) fn note_dependencies(&mut self) {
        self.engine.reveals |= Reveals::of(self.command, self.argv);
        // Users' rules and tracked prefixes match names against patterns, and keys that expire together
        // are announced in the order of their names.
        if !self.engine.acl.is_open()
            || !self.engine.trackers.prefixes.is_empty()
            || self.settings().notify_keyspace_events != 0
        {
            self.engine.reveals |= Reveals::SPELLING;
        }
        if self.engine.footprint.is_none() {
            return;
        }
        // Under a memory limit, every write depends on the size of all other keys. A tracking client
        // sees the order of writes to different keys.
        if self.settings().maxmemory != 0 || !self.engine.trackers.clients.is_empty() {
            self.engine.reveals |= Reveals::SERVER;
        }
        for key in self.command.keys.of(self.argv).unwrap_or_default() {
            self.engine.note_key(key, self.command.writes());
        }
        if let Some(client) = self.engine.client(self.client).filter(|_| self.command.name == "exec") {
            for ((_, key), ()) in client.watching.keys.clone().iter() {
                self.engine.note_key(key, false);
            }
        }
    }
}

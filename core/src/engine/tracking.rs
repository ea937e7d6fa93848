//! Client-side caching: who may hold a copy of which key, and telling them when it changes.

use redstep_base::collections::SortedMap;

use super::pubsub::{Listeners, join, leave};
use super::table::Group;
use super::{ClientId, Context, Engine, Protocol, Reply};
use crate::Bytes;

/// One client's CLIENT TRACKING.
#[derive(Clone, Default, Hash)]
pub(crate) struct Tracking {
    pub mode: Mode,
    /// It is not told of its own writes.
    pub no_loop: bool,
    pub redirect: Option<ClientId>,
    /// A message has found `redirect` closed.
    pub redirect_is_broken: bool,
    /// CLIENT CACHING has made an exception of the next command.
    pub makes_exception: bool,
    pub prefixes: SortedMap<Bytes, ()>,
}

/// Which keys a client is told of.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    /// Those that it has read.
    #[default]
    Reads,
    OptIn,
    OptOut,
    /// All that start with one of its prefixes.
    Broadcast,
}

/// As in Redis, a key's name stands for that key in every database.
#[derive(Clone, Default)]
pub(crate) struct Trackers {
    pub clients: Listeners,
    /// Who has read each key since it last changed.
    pub readers: SortedMap<Bytes, Listeners>,
    pub prefixes: SortedMap<Bytes, Listeners>,
    /// For each prefix, the keys that are still to be broadcast and who wrote them last.
    changed: SortedMap<Bytes, SortedMap<Bytes, Option<ClientId>>>,
    /// What a writer is told of its own writes, once its command is over.
    postponed: Vec<(ClientId, Reply)>,
}

impl Engine {
    pub(crate) fn tracking(&self, id: ClientId) -> Option<&Tracking> {
        self.client(id)?.tracking.as_ref()
    }

    pub(crate) fn start_tracking(&mut self, id: ClientId, tracking: Tracking) {
        tracking.prefixes.iter().for_each(|(prefix, ())| join(&mut self.trackers.prefixes, prefix, id));
        if let Some(client) = self.client_mut(id) {
            client.tracking = Some(tracking);
            self.trackers.clients.insert(id, ());
        }
    }

    /// As in Redis, what the client has read is remembered, and counts again if it starts anew.
    pub(crate) fn stop_tracking(&mut self, id: ClientId) {
        let Some(tracking) = self.client_mut(id).and_then(|client| client.tracking.take()) else { return };
        tracking.prefixes.iter().for_each(|(prefix, ())| leave(&mut self.trackers.prefixes, prefix, id));
        self.trackers.clients.remove(&id);
    }

    pub(super) fn forget_reads(&mut self, id: ClientId) {
        let Some(client) = self.client_mut(id) else { return };
        for (key, ()) in std::mem::take(&mut client.tracked_keys).iter() {
            leave(&mut self.trackers.readers, key, id);
        }
    }

    /// Tells the key's readers at once. Broadcasts wait for `send_broadcasts`.
    pub(super) fn invalidate(&mut self, key: &Bytes) {
        if self.trackers.prefixes.is_empty() && self.trackers.readers.is_empty() {
            return;
        }
        for (prefix, _) in self.trackers.prefixes.iter().filter(|(prefix, _)| key.starts_with(prefix)) {
            let mut keys = self.trackers.changed.remove(prefix).unwrap_or_default();
            keys.insert(key.clone(), self.caller);
            self.trackers.changed.insert(prefix.clone(), keys);
        }
        self.tell_readers(key);
    }

    fn tell_readers(&mut self, key: &Bytes) {
        let Some(readers) = self.trackers.readers.remove(key) else { return };
        for &(id, ()) in readers.iter() {
            let is_writer = self.caller == Some(id);
            let Some(client) = self.client_mut(id) else { continue };
            client.tracked_keys.remove(key);
            if client
                .tracking
                .as_ref()
                .is_some_and(|own| own.mode != Mode::Broadcast && !(own.no_loop && is_writer))
            {
                self.announce(id, Reply::array([key]));
            }
        }
    }

    fn announce(&mut self, id: ClientId, keys: Reply) {
        if self.caller == Some(id) {
            self.trackers.postponed.push((id, keys));
        } else {
            self.send_invalidation(id, keys);
        }
    }

    pub(super) fn send_postponed_invalidations(&mut self) {
        for (id, keys) in std::mem::take(&mut self.trackers.postponed) {
            self.send_invalidation(id, keys);
        }
    }

    /// After a flush, every tracking client is told to drop all that it holds.
    pub(crate) fn invalidate_everything(&mut self) {
        for &(id, ()) in self.trackers.clients.clone().iter() {
            self.announce(id, Reply::Nil);
        }
        for (_, readers) in std::mem::take(&mut self.trackers.readers).iter() {
            readers.iter().for_each(|&(id, ())| self.forget_reads(id));
        }
    }

    /// Sends one message for each prefix, and keeps the table within `tracking-table-max-keys`.
    pub(super) fn send_broadcasts(&mut self) {
        if self.trackers.changed.is_empty() && self.trackers.readers.is_empty() {
            return;
        }
        for (prefix, changed) in std::mem::take(&mut self.trackers.changed).iter() {
            for &(id, ()) in self.trackers.prefixes.get(prefix).cloned().unwrap_or_default().iter() {
                let no_loop = self.tracking(id).is_some_and(|tracking| tracking.no_loop);
                let news = changed.iter().filter(|(_, writer)| !no_loop || *writer != Some(id));
                let keys: Vec<Reply> = news.map(|(key, _)| key.into()).collect();
                if !keys.is_empty() {
                    self.send_invalidation(id, Reply::Array(keys));
                }
            }
        }
        let most = self.config.settings().tracking_table_max_keys as u64;
        while most > 0 && self.trackers.readers.len() as u64 > most {
            let at = self.random.draw(self.trackers.readers.len());
            let Some((key, _)) = self.trackers.readers.at(at..at + 1).next().cloned() else { break };
            self.tell_readers(&key);
        }
    }

    fn send_invalidation(&mut self, id: ClientId, keys: Reply) {
        let redirect = self.tracking(id).and_then(|tracking| tracking.redirect);
        let to = redirect.unwrap_or(id);
        match self.client(to) {
            Some(client) if client.protocol == Protocol::Resp3 => {
                self.push(to, Reply::Push(vec![Reply::bulk("invalidate"), keys]));
            }
            // RESP2 has no pushes, so there it takes a second connection, which is subscribed.
            Some(client) if redirect.is_some() && !client.subscribed.is_empty() => {
                self.push(
                    to,
                    Reply::Push(vec![Reply::bulk("message"), Reply::bulk("__redis__:invalidate"), keys]),
                );
            }
            Some(_) => {}
            None => self.report_broken_redirect(id, to),
        }
    }

    fn report_broken_redirect(&mut self, id: ClientId, redirect: ClientId) {
        let Some(client) = self.client_mut(id) else { return };
        client.tracking.iter_mut().for_each(|tracking| tracking.redirect_is_broken = true);
        if client.protocol == Protocol::Resp3 {
            self.push(id, Reply::Push(vec![Reply::bulk("tracking-redir-broken"), redirect.number().into()]));
        }
    }
}

impl Context<'_> {
    /// Notes the keys of a command that only reads. A script counts by the commands that it calls.
    pub(super) fn track_reads(&mut self) {
        if self.engine.trackers.clients.is_empty() || self.command.group == Group::Scripting {
            return;
        }
        let is_tracked = self.engine.tracking(self.client).is_some_and(|tracking| match tracking.mode {
            Mode::Reads => true,
            Mode::OptIn => tracking.makes_exception,
            Mode::OptOut => !tracking.makes_exception,
            Mode::Broadcast => false,
        });
        if is_tracked {
            self.command.keys.each(self.argv, |key| {
                join(&mut self.engine.trackers.readers, key, self.client);
                if let Some(client) = self.engine.client_mut(self.client) {
                    client.tracked_keys.insert(key.clone(), ());
                }
            });
        }
    }
}

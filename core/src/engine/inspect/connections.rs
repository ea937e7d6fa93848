//! Who is connected, and what each connection waits for.

use redstep_base::collections::SortedMap;

use crate::engine::client::Client;
use crate::engine::pubsub::{Listeners, Topic};
use crate::{Bytes, ClientId, Engine, Event};

/// A look at one open connection.
#[derive(Clone, Copy)]
pub struct Connection<'a>(&'a Client);

impl<'a> Connection<'a> {
    pub fn db(self) -> usize {
        self.0.db
    }

    pub fn is_in_transaction(self) -> bool {
        self.0.transaction.is_some()
    }

    pub fn is_watching(self) -> bool {
        !self.0.watching.keys.is_empty() || self.0.watching.broken
    }

    pub fn is_subscribed(self) -> bool {
        !self.0.subscribed.is_empty()
    }

    pub fn subscriptions(self, topic: Topic) -> impl ExactSizeIterator<Item = &'a Bytes> {
        self.0.subscribed.to(topic)
    }

    /// How many keys it watches. A broken WATCH counts for none.
    pub fn watched_keys(self) -> usize {
        self.0.watching.keys.len()
    }

    /// The keys that it waits on, if it is blocked.
    pub fn blocked_on(self) -> Option<&'a [Bytes]> {
        Some(&self.0.blocked.as_ref()?.keys)
    }

    /// When its blocking command times out.
    pub fn deadline(self) -> Option<u64> {
        self.0.blocked.as_ref()?.deadline
    }
}

#[doc(hidden)]
impl ClientId {
    /// Stands for a connection that was refused. Whatever is sent on it finds it closed.
    pub fn refused(number: u32) -> Self {
        Self(u64::MAX - u64::from(number))
    }
}

#[doc(hidden)]
impl Engine {
    pub fn connection(&self, id: ClientId) -> Option<Connection<'_>> {
        self.client(id).map(Connection)
    }

    pub fn is_monitor(&self, id: ClientId) -> bool {
        self.monitors.contains(&id)
    }

    /// The key and database of each wait, so a key comes once for every waiter.
    pub fn awaited_keys(&self) -> impl Iterator<Item = (Bytes, usize)> {
        self.waiters.queues.iter().map(|(place, _)| (place.key.clone(), place.db))
    }

    /// In the order in which they will be served.
    pub fn waiters_on(&self, db: usize, key: &Bytes) -> impl Iterator<Item = ClientId> {
        self.waiters.on(db, key)
    }

    /// Each channel or pattern that has listeners.
    pub fn topics(&self, topic: Topic) -> &SortedMap<Bytes, Listeners> {
        self.listeners(topic)
    }

    /// Times out a blocked client without moving the clock.
    pub fn time_out(&mut self, id: ClientId) -> Vec<Event> {
        self.unblock(id, None);
        self.settle()
    }
}

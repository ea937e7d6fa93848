//! Who listens to what, and the delivery of messages.

use super::collections::SortedMap;
use super::{ClientId, Engine, Reply, glob};
use crate::Bytes;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    Channel,
    Pattern,
    Shard,
}

/// The listeners of each channel and pattern that has any.
pub(crate) type Subscriptions = [SortedMap<Bytes, Listeners>; 3];
pub type Listeners = SortedMap<ClientId, ()>;

/// One client's subscriptions.
#[derive(Clone, Default, Hash)]
pub(crate) struct Subscribed([SortedMap<Bytes, ()>; 3]);

impl Subscribed {
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(SortedMap::is_empty)
    }

    pub fn to(&self, topic: Topic) -> impl ExactSizeIterator<Item = &Bytes> {
        self.0[topic as usize].iter().map(|(name, ())| name)
    }

    /// The number in a confirmation. Shard channels are counted apart from the others.
    pub fn count(&self, topic: Topic) -> usize {
        match topic {
            Topic::Shard => self.to(Topic::Shard).len(),
            _ => self.to(Topic::Channel).len() + self.to(Topic::Pattern).len(),
        }
    }
}

/// Adds a client to the listeners of a name.
pub(super) fn join(groups: &mut SortedMap<Bytes, Listeners>, name: &Bytes, id: ClientId) {
    let mut members = groups.remove(name).unwrap_or_default();
    members.insert(id, ());
    groups.insert(name.clone(), members);
}

/// A name goes with its last listener.
pub(super) fn leave(groups: &mut SortedMap<Bytes, Listeners>, name: &Bytes, id: ClientId) {
    let Some(members) = groups.get_mut(name) else { return };
    members.remove(&id);
    if members.is_empty() {
        groups.remove(name);
    }
}

impl Engine {
    pub(crate) fn listeners(&self, topic: Topic) -> &SortedMap<Bytes, Listeners> {
        &self.subscriptions[topic as usize]
    }

    pub(crate) fn subscribe(&mut self, id: ClientId, topic: Topic, name: &Bytes) {
        self.note_channel(name);
        let Some(client) = self.client_mut(id) else { return };
        client.subscribed.0[topic as usize].insert(name.clone(), ());
        join(&mut self.subscriptions[topic as usize], name, id);
    }

    pub(crate) fn unsubscribe(&mut self, id: ClientId, topic: Topic, name: &Bytes) {
        self.note_channel(name);
        let Some(client) = self.client_mut(id) else { return };
        client.subscribed.0[topic as usize].remove(name);
        leave(&mut self.subscriptions[topic as usize], name, id);
    }

    pub(super) fn unsubscribe_from_everything(&mut self, id: ClientId) {
        let subscribed = self.client(id).map(|client| client.subscribed.clone()).unwrap_or_default();
        for topic in [Topic::Channel, Topic::Pattern, Topic::Shard] {
            subscribed.to(topic).for_each(|name| self.unsubscribe(id, topic, name));
        }
    }

    /// Delivers to a channel's listeners and then to matching patterns, and counts the deliveries.
    pub(crate) fn publish(&mut self, topic: Topic, channel: &Bytes, message: &Bytes) -> usize {
        self.note_channel(channel);
        let sharded = topic == Topic::Shard;
        let listeners = self.listeners(topic).get(channel).cloned().unwrap_or_default();
        let mut count =
            self.deliver(&listeners, if sharded { "smessage" } else { "message" }, &[channel, message]);
        if !sharded {
            for (pattern, listeners) in self.listeners(Topic::Pattern).clone().iter() {
                if glob::matches(pattern, channel) {
                    count += self.deliver(listeners, "pmessage", &[pattern, channel, message]);
                }
            }
        }
        count
    }

    fn deliver(&mut self, listeners: &Listeners, kind: &str, parts: &[&Bytes]) -> usize {
        for &(id, ()) in listeners.iter() {
            let frame = [Reply::bulk(kind)].into_iter().chain(parts.iter().map(|&part| part.into()));
            self.push(id, Reply::Push(frame.collect()));
        }
        listeners.len()
    }
}

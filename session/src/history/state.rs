//! A world, with what the page needs to know of it that the world itself does not keep.

use std::rc::Rc;

use redstep::inspect::{Observation, Value};
use redstep::{Bytes, ClientId, Engine, Reply};
use redstep_base::collections::{SortedMap, Tree};
use redstep_checker::{Action, Deed, Outcome, World};
use redstep_protocol::{Actor, Text};

use super::Entry;

/// A key's name and database, in the order in which keys are listed.
pub(crate) type Name = (Bytes, usize);

/// Clones cheaply, so any state can be a checkpoint.
#[derive(Clone)]
pub(crate) struct State {
    pub world: World,
    /// Every key, and those that the last step removed.
    pub names: SortedMap<Name, Option<Lifetime>>,
    /// The keys that have changed since the last step began.
    pub touched: SortedMap<Name, ()>,
    /// How many messages each listener has had from each channel or pattern.
    pub heard: SortedMap<(Actor, Bytes), u32>,
    /// About how many bytes of data have been overwritten or removed. Earlier states keep them alive.
    pub discarded: u64,
    unanswered: SortedMap<Actor, Tree<Rc<Asked>>>,
}

/// When a key's expiry was set, and to what.
#[derive(Clone, Copy)]
pub(crate) struct Lifetime {
    pub since: u64,
    pub at: u64,
}

/// A command that was sent.
pub(crate) struct Asked {
    pub connection: ClientId,
    pub argv: Vec<Bytes>,
}

/// An outcome, with the command that each of its deliveries answers, if any.
pub(crate) struct Happened {
    pub outcome: Outcome,
    pub answers: Vec<Option<Rc<Asked>>>,
}

impl State {
    pub fn new(mut world: World) -> Self {
        world.engine_mut().set_observed(true);
        let mut state = Self {
            world,
            names: SortedMap::default(),
            touched: SortedMap::default(),
            heard: SortedMap::default(),
            discarded: 0,
            unanswered: SortedMap::default(),
        };
        state.list_all_keys();
        state
    }

    /// The state after `entry`, and all that happened on the way; the action's own part comes last.
    pub fn after(&self, entry: &Entry) -> Result<(Self, Vec<Happened>), Text> {
        let mut next = self.clone();
        let mut happened = Vec::from_iter((entry.elapsed > 0).then(|| next.tick(entry.elapsed)));
        happened.push(next.apply(&entry.action)?);
        Ok((next, happened))
    }

    pub fn tick(&mut self, elapsed: u64) -> Happened {
        let before = self.world.engine().clone();
        let outcome = self.world.tick(elapsed);
        self.follow(&before, outcome)
    }

    /// Whether `actor` has sent a command that has yet to be answered.
    pub fn is_waiting(&self, actor: Actor) -> bool {
        self.unanswered.get(&actor).is_some()
    }

    fn apply(&mut self, action: &Action) -> Result<Happened, Text> {
        let before = self.world.engine().clone();
        let outcome = self.world.apply(action)?;
        for (name, ()) in std::mem::take(&mut self.touched).iter() {
            if before.databases()[name.1].get(&name.0).is_none() {
                self.names.remove(name);
            }
        }
        Ok(self.follow(&before, outcome))
    }

    fn follow(&mut self, before: &Engine, outcome: Outcome) -> Happened {
        self.follow_keys(before, &outcome);
        let answers = self.follow_connections(&outcome);
        Happened { outcome, answers }
    }

    fn follow_keys(&mut self, before: &Engine, outcome: &Outcome) {
        let mut replaced = outcome.restarted;
        let mut changed = Vec::new();
        for observation in &outcome.observations {
            match observation {
                Observation::Changed { db, key } => changed.push((key.clone(), *db)),
                Observation::Replaced => replaced = true,
                _ => {}
            }
        }
        if replaced {
            self.discarded += before.databases().iter().map(|database| database.bytes()).sum::<u64>();
            self.list_all_keys();
        }
        changed.sort_unstable();
        changed.dedup();
        for name in changed {
            let entry = self.world.engine().databases()[name.1].get(&name.0);
            if let Some(old) = before.databases()[name.1].get(&name.0) {
                // A collection shares what it keeps with its next version; a string shares nothing.
                let kept = entry.filter(|entry| !matches!(entry.value, Value::String(_)));
                self.discarded += old.bytes.saturating_sub(kept.map_or(0, |entry| entry.bytes));
            }
            let lifetime = self.lifetime(&name, entry.and_then(|entry| entry.expires_at));
            self.names.insert(name.clone(), lifetime);
            self.touched.insert(name, ());
        }
    }

    fn lifetime(&self, name: &Name, expires_at: Option<u64>) -> Option<Lifetime> {
        let at = expires_at?;
        let known = self.names.get(name).copied().flatten().filter(|lifetime| lifetime.at == at);
        known.or(Some(Lifetime { since: self.world.now().min(at), at }))
    }

    fn list_all_keys(&mut self) {
        let mut names = Vec::new();
        for (db, database) in self.world.engine().databases().iter().enumerate() {
            names.extend(database.entries().iter().map(|(key, _)| (key.clone(), db)));
        }
        names.sort_unstable();
        let mut listed = SortedMap::default();
        for name in names {
            let entry = self.world.engine().databases()[name.1].get(&name.0);
            let lifetime = self.lifetime(&name, entry.and_then(|entry| entry.expires_at));
            listed.insert(name, lifetime);
        }
        self.names = listed;
    }

    fn follow_connections(&mut self, outcome: &Outcome) -> Vec<Option<Rc<Asked>>> {
        match (outcome.actor, &outcome.deed) {
            (Some(actor), Deed::Command { connection, argv }) => {
                let mut queue = self.unanswered.remove(&actor).unwrap_or_default();
                queue.push(Rc::new(Asked { connection: *connection, argv: argv.clone() }));
                self.unanswered.insert(actor, queue);
            }
            (Some(actor), Deed::Crash | Deed::Hangup) => _ = self.unanswered.remove(&actor),
            _ => {}
        }
        let mut answers = Vec::new();
        for delivery in &outcome.deliveries {
            if delivery.push {
                self.count_message(delivery.to, &delivery.reply);
            }
            answers.push(if delivery.push { None } else { self.take_oldest(delivery.to) });
        }
        for actor in &outcome.closed {
            self.unanswered.remove(actor);
        }
        if outcome.restarted {
            (self.unanswered, self.heard) = Default::default();
        }
        answers
    }

    fn take_oldest(&mut self, actor: Actor) -> Option<Rc<Asked>> {
        let mut queue = self.unanswered.remove(&actor)?;
        let oldest = queue.remove(0);
        if !queue.is_empty() {
            self.unanswered.insert(actor, queue);
        }
        oldest
    }

    fn count_message(&mut self, listener: Actor, frame: &Reply) {
        if let Reply::Array(parts) | Reply::Push(parts) = frame
            && let Some(Reply::Bulk(topic)) = parts.get(1)
        {
            let key = (listener, topic.clone());
            let heard = self.heard.get(&key).map_or(1, |heard| heard.saturating_add(1));
            self.heard.insert(key, heard);
        }
    }
}

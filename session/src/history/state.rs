//! A world, with what the page needs to know of it that the world itself does not keep.

use std::rc::Rc;

use redstep::inspect::Observation;
use redstep::{Bytes, ClientId, Reply};
use redstep_base::collections::{SortedMap, Tree};
use redstep_checker::{Action, Deed, Outcome, World};
use redstep_protocol::{Actor, Text};

use super::{Entry, Keyspace};

/// Clones cheaply, so any state can be a checkpoint.
#[derive(Clone)]
pub(crate) struct State {
    pub world: World,
    /// By server, with the database last.
    pub keyspaces: Vec<Keyspace>,
    /// How many messages each listener has had from each channel or pattern.
    pub heard: SortedMap<(Actor, Bytes), u32>,
    /// About how many bytes of data have been overwritten or removed. Earlier states keep them alive.
    pub discarded: u64,
    /// By sender, and by thread within a client.
    unanswered: SortedMap<(Actor, u32), Tree<Rc<Asked>>>,
}

/// A command that was sent.
pub(crate) struct Asked {
    pub server: u32,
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
        world.engines_mut().for_each(|engine| engine.set_observed(true));
        let keyspaces = world.engines().map(Keyspace::of).collect();
        Self { world, keyspaces, heard: SortedMap::default(), discarded: 0, unanswered: SortedMap::default() }
    }

    /// The state after `entry`, and all that happened on the way; the action's own part comes last.
    pub fn after(&self, entry: &Entry) -> Result<(Self, Vec<Happened>), Text> {
        let mut next = self.clone();
        let mut happened = Vec::from_iter((entry.elapsed > 0).then(|| next.tick(entry.elapsed)));
        happened.push(next.apply(&entry.action)?);
        Ok((next, happened))
    }

    pub fn tick(&mut self, elapsed: u64) -> Happened {
        let before = self.world.clone();
        let outcome = self.world.tick(elapsed);
        self.follow(&before, outcome)
    }

    /// Whether `actor` has sent a command that has yet to be answered.
    pub fn is_waiting(&self, actor: Actor) -> bool {
        self.unanswered.get(&(actor, 0)).is_some()
    }

    fn apply(&mut self, action: &Action) -> Result<Happened, Text> {
        let before = self.world.clone();
        let outcome = self.world.apply(action)?;
        for (keyspace, engine) in self.keyspaces.iter_mut().zip(before.engines()) {
            keyspace.begin_step(engine);
        }
        Ok(self.follow(&before, outcome))
    }

    fn follow(&mut self, before: &World, outcome: Outcome) -> Happened {
        for (keyspace, server) in self.keyspaces.iter_mut().zip(0..) {
            let own = outcome.observations.iter().filter(|(other, _)| *other == server).map(|(_, seen)| seen);
            let observations = own.chain(outcome.restarted.then_some(&Observation::Replaced));
            self.discarded +=
                keyspace.follow(before.engine_of(server), self.world.engine_of(server), observations);
        }
        let answers = self.follow_connections(&outcome);
        Happened { outcome, answers }
    }

    fn follow_connections(&mut self, outcome: &Outcome) -> Vec<Option<Rc<Asked>>> {
        match (outcome.actor, &outcome.deed) {
            (Some(actor), Deed::Command { connection, argv }) => {
                let (sender, server) = ((actor, outcome.thread), outcome.server.unwrap_or(0));
                // A thread that sends again is done with its last command, though the reply never came.
                let earlier = self.unanswered.remove(&sender).filter(|_| matches!(actor, Actor::Console(_)));
                let mut queue = earlier.unwrap_or_default();
                queue.push(Rc::new(Asked { server, connection: *connection, argv: argv.clone() }));
                self.unanswered.insert(sender, queue);
            }
            (Some(actor), Deed::Crash | Deed::Hangup | Deed::Attach) => {
                _ = self.unanswered.remove(&(actor, 0))
            }
            _ => {}
        }
        let mut answers = Vec::new();
        for delivery in &outcome.deliveries {
            if delivery.push {
                self.count_message(delivery.to, &delivery.reply);
            }
            answers.push(if delivery.push { None } else { self.take_oldest((delivery.to, delivery.thread)) });
        }
        for console in outcome.closed.iter().filter(|actor| matches!(actor, Actor::Console(_))) {
            self.unanswered.remove(&(*console, 0));
        }
        if outcome.restarted {
            (self.unanswered, self.heard) = Default::default();
        }
        answers
    }

    fn take_oldest(&mut self, sender: (Actor, u32)) -> Option<Rc<Asked>> {
        let mut queue = self.unanswered.remove(&sender)?;
        let oldest = queue.remove(0);
        if !queue.is_empty() {
            self.unanswered.insert(sender, queue);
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

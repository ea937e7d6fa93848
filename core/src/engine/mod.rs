//! What a Redis server does, as a deterministic state machine: commands and elapsed time go in,
//! and events come out.

pub(crate) mod acl;
pub(crate) mod args;
pub(crate) mod blocking;
pub(crate) mod busy;
pub(crate) mod claimers;
pub(crate) mod client;
mod clock;
pub(crate) mod commands;
pub(crate) mod config;
pub(crate) mod context;
pub(crate) mod database;
pub(crate) mod dispatch;
pub(crate) mod error;
pub(crate) mod eviction;
mod expiration;
mod footprint;
#[cfg(feature = "inspect")]
pub mod inspect;
pub(crate) mod journal;
mod memory;
pub(crate) mod monitor;
pub(crate) mod notify;
mod pause;
mod payload;
pub(crate) mod pubsub;
pub(crate) mod replication;
pub(crate) mod reply;
mod resp;
pub(crate) mod reveals;
pub(crate) mod script_call;
pub(crate) mod scripting;
mod slowlog;
mod stats;
pub mod table;
mod tracking;
pub(crate) mod transaction;
pub(crate) mod values;

use std::collections::VecDeque;
use std::rc::Rc;

pub(crate) use redstep_base::{collections, glob, number, random};

pub(crate) use args::Args;
pub use client::ClientId;
pub(crate) use context::Context;
pub use error::LimitError;
pub(crate) use error::{CommandError, Result};
pub(crate) use reply::Protocol;
pub use reply::Reply;

use crate::{Bytes, Limits};
use collections::SortedMap;
use database::{DATABASES, Database};

/// The release whose answers the engine gives.
pub(crate) const REDIS_VERSION: &str = "8.8.0";

/// A Redis server without a network or a clock. Cloning one is cheap, and the clone is independent.
#[derive(Clone)]
pub struct Engine {
    pub(crate) limits: Limits,
    pub(crate) clock: clock::Clock,
    pub(crate) random: random::Random,
    pub(crate) databases: Rc<[Database; DATABASES]>,
    pub(crate) clients: SortedMap<ClientId, Rc<client::Client>>,
    last_client: ClientId,
    pub(crate) waiters: blocking::Waiters,
    pub(crate) subscriptions: pubsub::Subscriptions,
    pub(crate) watches: transaction::Watches,
    pub(crate) monitors: Vec<ClientId>,
    trackers: tracking::Trackers,
    acl: acl::Acl,
    pause: Option<pause::Pause>,
    slow_log: slowlog::SlowLog,
    /// The client whose command is running.
    caller: Option<ClientId>,
    pub(crate) scripts: scripting::Scripts,
    pub(crate) busy: Option<Box<busy::Busy>>,
    /// Clients with commands in their backlog that nothing of their own holds up, in turn.
    pub(crate) runnable: VecDeque<ClientId>,
    pub(crate) config: config::Config,
    eviction: eviction::Eviction,
    pub(crate) stats: stats::Stats,
    pub(crate) replication: Option<Rc<replication::Replication>>,
    pub(crate) reveals: reveals::Reveals,
    footprint: Option<Vec<footprint::Access>>,
    journal: Option<Vec<journal::Observation>>,
    events: Vec<Event>,
}

/// Something that the engine tells its host.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The answer to the client's oldest unanswered command. Every command gets exactly one,
    /// unless its connection closes first. CLIENT REPLY silences one into empty `Frames`.
    Reply { client: ClientId, reply: Reply },
    /// A pub/sub message, or a MONITOR line as a `Status`.
    Push { client: ClientId, frame: Reply },
    /// The server closed this connection: QUIT, CLIENT KILL or SHUTDOWN.
    Closed { client: ClientId },
    /// SHUTDOWN ran. Every connection is closed and the engine is as new, but for its clock.
    Shutdown,
}

impl Engine {
    /// An empty server. `seed` decides every random choice, such as SPOP's.
    pub fn new(seed: u64) -> Self {
        Self::with_limits(seed, Limits::default())
    }

    pub fn with_limits(seed: u64, limits: Limits) -> Self {
        Self {
            limits,
            clock: clock::Clock::default(),
            random: random::Random::new(seed),
            databases: Rc::default(),
            clients: SortedMap::default(),
            last_client: ClientId::FIRST,
            waiters: blocking::Waiters::default(),
            subscriptions: pubsub::Subscriptions::default(),
            watches: transaction::Watches::default(),
            monitors: Vec::new(),
            trackers: tracking::Trackers::default(),
            acl: acl::Acl::default(),
            pause: None,
            slow_log: slowlog::SlowLog::default(),
            caller: None,
            scripts: scripting::Scripts::default(),
            busy: None,
            runnable: VecDeque::new(),
            config: config::Config::default(),
            eviction: eviction::Eviction::new(seed),
            stats: stats::Stats::default(),
            replication: None,
            reveals: reveals::Reveals::empty(),
            footprint: None,
            journal: None,
            events: Vec::new(),
        }
    }

    /// Runs one command, then serves any clients it woke. While the client is blocked or a script
    /// is busy, the command waits its turn, and its reply comes from a later call.
    pub fn execute(&mut self, client: ClientId, argv: &[Bytes]) -> Vec<Event> {
        self.receive(client, argv);
        self.settle()
    }

    /// Finishes whatever has become possible, and hands over the events.
    fn settle(&mut self) -> Vec<Event> {
        self.run_pending();
        std::mem::take(&mut self.events)
    }

    /// Returns how many keys it had.
    pub(crate) fn empty_database(&mut self, db: usize) -> usize {
        let old = std::mem::take(self.database_mut(db));
        self.stats.changes += old.entries().len() as u64;
        self.announce_replacement(db, &old);
        old.entries().len()
    }

    pub(crate) fn database_mut(&mut self, db: usize) -> &mut Database {
        &mut Rc::make_mut(&mut self.databases)[db]
    }

    /// Tells everyone who cares that a key was written or removed.
    pub(crate) fn key_changed(&mut self, db: usize, key: &Bytes) {
        self.invalidate(key);
        self.note_key(key, true);
        self.break_watches(db, key);
        self.waiters.mark_ready(db, key);
        self.observe_change(db, key);
    }

    /// Treats each watched or awaited key as changed if it was in `old` or is there now.
    pub(crate) fn announce_replacement(&mut self, db: usize, old: &Database) {
        let (watches, queues) = (self.watches.clone(), self.waiters.queues.clone());
        let watched = watches.iter().map(|((db, key, _), ())| (*db, key));
        for (key_db, key) in watched.chain(queues.iter().map(|(place, _)| (place.db, &place.key))) {
            if key_db == db && (old.get(key).is_some() || self.databases[db].get(key).is_some()) {
                self.break_watches(db, key);
                self.waiters.mark_ready(db, key);
            }
        }
        self.replicate_change(None);
        self.observe(|| journal::Observation::Replaced);
    }

    pub(crate) fn shut_down(&mut self) {
        let mut events = std::mem::take(&mut self.events);
        events.extend(self.clients.iter().map(|&(client, _)| Event::Closed { client }));
        events.push(Event::Shutdown);
        let fresh = Self::with_limits(self.random.next_u64(), self.limits).starting_at(self.now());
        *self = Self {
            events,
            last_client: self.last_client,
            journal: self.journal.take(),
            footprint: self.footprint.take(),
            ..fresh
        };
        self.observe(|| journal::Observation::Replaced);
    }
}

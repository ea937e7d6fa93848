//! A world's Redis servers: the writes in flight between them, and how they fail.

use std::hash::Hash;
use std::rc::Rc;
use std::time::Duration;

use redstep::inspect::Write;
use redstep::{Bytes, Engine};
use redstep_base::collections::Tree;
use redstep_base::fingerprint::Fingerprinter;

use super::{Deed, Outcome, World};
use crate::Scenario;

/// A Redis server, or the engine that stands for the database.
#[derive(Clone)]
pub(super) struct Server {
    pub engine: Rc<Engine>,
    /// The server that it is a replica of.
    pub primary: Option<u32>,
    /// Once it has failed, the replica that its name leads to.
    pub successor: Option<u32>,
    /// The writes on their way to it, oldest first.
    pub in_flight: Tree<Rc<InFlight>>,
}

pub(super) struct InFlight {
    write: Write,
    pub cause: Cause,
}

/// Why a primary sent a write.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Command(Vec<Bytes>),
    /// The replica starts over from all of the primary's data.
    FullCopy,
    /// Such as a command that had to wait its turn.
    Other,
}

impl Server {
    pub fn new(engine: Engine) -> Self {
        Self { engine: Rc::new(engine), primary: None, successor: None, in_flight: Tree::default() }
    }

    /// What it has beyond its engine.
    pub fn hash_links(&self, state: &mut Fingerprinter) {
        (self.primary, self.successor, self.in_flight.len()).hash(state);
        self.in_flight.iter().for_each(|sent| sent.at(self.engine.now()).hash_effect(state));
    }
}

impl InFlight {
    /// The write as it would arrive now, without the keys that have expired on the way.
    fn at(&self, now: u64) -> Write {
        let mut write = self.write.clone();
        write.snapshot.advance(Duration::from_millis(now - write.snapshot.now()));
        write
    }
}

/// Only ROLE and INFO show these.
fn port(server: u32) -> u16 {
    6379 + server as u16
}

/// The scenario's servers, given the first after its setup. Replicas start level with their primary.
pub(super) fn start_servers(scenario: &Scenario, first: Engine) -> Vec<Server> {
    let mut blank = Engine::with_limits(scenario.seed.into(), first.limits()).starting_at(first.now());
    blank.set_observed(first.keeps_journal());
    let mut servers = vec![Server::new(first)];
    servers.extend(scenario.servers.iter().skip(1).map(|_| Server::new(blank.clone())));
    for (described, number) in scenario.servers.iter().zip(0..) {
        if let Some(primary) = described.replica_of.as_deref().and_then(|name| scenario.find_server(name)) {
            let engine =
                Rc::make_mut(&mut servers[primary].engine).start_replica(port(primary as u32), port(number));
            servers[number as usize] = Server { primary: Some(primary as u32), ..Server::new(engine) };
        }
    }
    servers.extend(scenario.database.as_deref().map(|rows| Server::new(super::database::fill(blank, rows))));
    servers
}

impl World {
    /// The engine of the server that `client` and the setup use.
    pub fn engine(&self) -> &Engine {
        self.engine_of(self.resolve(0))
    }

    /// Servers are numbered as in the scenario, and the database comes after them.
    pub fn engine_of(&self, server: u32) -> &Engine {
        &self.servers[server as usize].engine
    }

    pub fn engine_mut_of(&mut self, server: u32) -> &mut Engine {
        Rc::make_mut(&mut self.servers[server as usize].engine)
    }

    /// In the order of their numbers, so with the database's last.
    pub fn engines(&self) -> impl Iterator<Item = &Engine> {
        self.servers.iter().map(|server| &*server.engine)
    }

    pub fn engines_mut(&mut self) -> impl Iterator<Item = &mut Engine> {
        self.servers.iter_mut().map(|server| Rc::make_mut(&mut server.engine))
    }

    /// How many Redis servers there are, failed ones included.
    pub fn server_count(&self) -> u32 {
        self.scenario().servers.len().max(1) as u32
    }

    /// Empty for the database, and for an only server that has no name.
    pub fn server_name(&self, server: u32) -> &str {
        self.scenario().servers.get(server as usize).map_or("", |server| &server.name)
    }

    /// The server that this one's name leads to: itself, until it fails.
    pub fn resolve(&self, server: u32) -> u32 {
        self.servers[server as usize].successor.map_or(server, |successor| self.resolve(successor))
    }

    pub(super) fn running_servers(&self) -> impl Iterator<Item = u32> {
        (0..self.server_count()).filter(|&server| self.resolve(server) == server)
    }

    pub fn primary_of(&self, server: u32) -> Option<u32> {
        self.servers[server as usize].primary
    }

    pub fn replicas_of(&self, primary: u32) -> Vec<u32> {
        (0..self.server_count()).filter(|&server| self.primary_of(server) == Some(primary)).collect()
    }

    /// Why each of the writes on their way to a replica was sent, oldest first.
    pub fn in_flight(&self, replica: u32) -> impl ExactSizeIterator<Item = &Cause> {
        self.servers[replica as usize].in_flight.iter().map(|sent| &sent.cause)
    }

    /// The replicas that have a write to take.
    pub(crate) fn lagging_replicas(&self) -> impl Iterator<Item = u32> {
        (0..self.server_count()).filter(|&server| self.in_flight(server).len() > 0)
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.engines().any(|engine| engine.busy_client().is_some())
    }

    /// When a key next expires in a write that is still on its way.
    pub(super) fn next_expiry_in_flight(&self) -> Option<u64> {
        let writes = self.servers.iter().flat_map(|server| server.in_flight.iter());
        writes.filter_map(|sent| sent.at(self.now()).snapshot.next_deadline()).min()
    }

    /// Sends what a server has just written to its replicas.
    pub(super) fn send_writes(&mut self, primary: u32, deed: &Deed) {
        if self.servers.iter().all(|server| server.primary != Some(primary)) {
            return;
        }
        let Some(write) = self.engine_mut_of(primary).take_write() else { return };
        let cause = match deed {
            Deed::Command { argv, .. } => Cause::Command(argv.clone()),
            Deed::Evict(key) => Cause::Command(vec!["DEL".into(), key.clone()]),
            _ => Cause::Other,
        };
        let sent = Rc::new(InFlight { write, cause });
        for replica in self.servers.iter_mut().filter(|server| server.primary == Some(primary)) {
            replica.in_flight.push(sent.clone());
        }
    }

    /// A replica takes the oldest write on its way, and its primary learns of that.
    pub(super) fn replicate(&mut self, replica: u32) -> Outcome {
        let server = &mut self.servers[replica as usize];
        let (sent, primary) = server.in_flight.remove(0).zip(server.primary).expect("the replica is behind");
        let write = sent.at(self.now());
        let mut outcome = Outcome::at(replica, Deed::Replicate { primary, cause: sent.cause.clone() });
        let events = self.engine_mut_of(replica).apply_write(&write);
        self.deliver(replica, events, &mut outcome);
        let events = self.engine_mut_of(primary).acknowledge(port(replica), write.offset);
        self.deliver(primary, events, &mut outcome);
        outcome
    }

    pub(super) fn restart_server(&mut self, server: u32) -> Outcome {
        self.faults.restarts += 1;
        let mut outcome = Outcome::at(server, Deed::Restart);
        self.replace_server(server, &mut outcome, |world| world.wipe(server));
        if let Some(primary) = self.primary_of(server) {
            self.resynchronise(server, primary);
        }
        // This is how a primary that restarts without its data empties its replicas too.
        self.replicas_of(server).into_iter().for_each(|replica| self.resynchronise(replica, server));
        outcome
    }

    pub(super) fn fail_over(&mut self, replica: u32) -> Outcome {
        self.faults.failovers += 1;
        let primary = self.primary_of(replica).expect("it is a replica");
        let lost = self.in_flight(replica).len() as u32;
        let mut outcome = Outcome::at(replica, Deed::Failover { primary, lost });
        self.engine_mut_of(replica).promote();
        let promoted = &mut self.servers[replica as usize];
        (promoted.primary, promoted.in_flight) = (None, Tree::default());
        self.replace_server(primary, &mut outcome, |world| {
            world.wipe(primary);
            world.servers[primary as usize].successor = Some(replica);
        });
        self.replicas_of(primary).into_iter().for_each(|other| self.resynchronise(other, replica));
        outcome
    }

    fn wipe(&mut self, server: u32) {
        self.servers[server as usize].engine = Rc::new(self.engine_of(server).restarted());
    }

    /// Has a replica start over from a full copy. It serves what it has until that arrives.
    fn resynchronise(&mut self, replica: u32, primary: u32) {
        let write = self.engine_mut_of(primary).adopt_replica(port(replica));
        self.engine_mut_of(replica).follow(port(primary));
        let server = &mut self.servers[replica as usize];
        (server.primary, server.in_flight) = (Some(primary), Tree::default());
        server.in_flight.push(Rc::new(InFlight { write, cause: Cause::FullCopy }));
    }

    /// Whether a server may evict this key, were it short of memory. A replica leaves that to its primary.
    pub fn may_evict(&self, server: u32, db: usize, key: &[u8]) -> bool {
        let engine = self.engine_of(server);
        let entry = engine.databases().get(db).and_then(|database| database.get(key));
        server < self.server_count()
            && self.primary_of(server).is_none()
            && engine.busy_client().is_none()
            && entry.is_some_and(|entry| entry.expires_at.is_some() || !engine.evicts_only_volatile_keys())
    }

    pub(super) fn evict(&mut self, server: u32, db: usize, key: &Bytes) -> Outcome {
        self.faults.evictions += 1;
        let mut outcome = Outcome::at(server, Deed::Evict(key.clone()));
        let events = self.engine_mut_of(server).evict(db, key);
        self.deliver(server, events, &mut outcome);
        outcome
    }
}

//! The engine behind RESP, without sockets: bytes go in and come out for each connection.
//!
//! `redstep serve` and the npm package are its hosts. A host calls [`Server::receive`] with what it
//! has read, then [`Server::attend`] for that connection and for each of [`Server::take_active`].

mod backlog;
mod control;
mod host;
mod peer;
mod request;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::time::Duration;

pub use backlog::BACKLOG_BYTES;
pub use request::{ProtocolError, RequestParser};

use crate::{Bytes, ClientId, Engine, Event, LimitError};
use control::Faults;
use peer::Peer;

pub struct Server {
    engine: Engine,
    peers: BTreeMap<ClientId, Peer>,
    /// Connections that may have something to run or write.
    active: BTreeSet<ClientId>,
    for_host: Vec<Event>,
    /// The bytes that wait on all connections.
    backlog: usize,
    over_soft_limit: BTreeSet<ClientId>,
    faults: Faults,
}

/// How a connection stands after its turn. Unless it is open, the server has forgotten it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Open,
    Closed,
    /// Closed because too many bytes were waiting, in either direction.
    Overloaded,
}

impl Server {
    pub fn new(engine: Engine) -> Self {
        Self {
            engine,
            peers: BTreeMap::new(),
            active: BTreeSet::new(),
            for_host: Vec::new(),
            backlog: 0,
            over_soft_limit: BTreeSet::new(),
            faults: Faults::default(),
        }
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// For a host that has clients of its own. It must [`deliver`](Self::deliver) the events that they cause.
    pub fn engine_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }

    /// Opens a connection with the addresses that MONITOR and CLIENT LIST show.
    pub fn accept(&mut self, address: &str, local_address: &str) -> Result<ClientId, LimitError> {
        // The engine names its own limit, if that is no higher.
        let maxclients = self.engine.config.settings().maxclients as u64;
        if (maxclients..self.engine.limits.clients).contains(&(self.engine.clients.len() as u64)) {
            return Err(LimitError("ERR max number of clients reached".into()));
        }
        let client = self.engine.connect_from(address, local_address)?;
        self.peers.insert(client, Peer::new(&self.engine.limits));
        Ok(client)
    }

    /// Takes bytes from a connection, however they are cut up. Its next turn runs them.
    pub fn receive(&mut self, client: ClientId, bytes: &[u8]) {
        if let Some(peer) = self.peers.get_mut(&client).filter(|peer| !peer.closing) {
            peer.requests.feed(bytes);
            self.enforce_limits(client);
        }
    }

    /// The client has sent all that it ever will. What it sent is still run and answered.
    pub fn end_input(&mut self, client: ClientId) {
        if let Some(peer) = self.peers.get_mut(&client) {
            peer.input_ended = true;
        }
    }

    /// Forgets a connection at once, with whatever it had yet to run or read.
    pub fn abort(&mut self, client: ClientId) {
        self.disconnect(client);
        self.backlog -= self.peers.remove(&client).map_or(0, |peer| peer.counted);
        self.active.remove(&client);
    }

    /// Gives one connection its turn: runs its commands, writes what `out` takes, and closes it if
    /// that is due. Before each command, `elapsed` says how much time has passed since it was last asked.
    pub fn attend(
        &mut self,
        client: ClientId,
        out: &mut dyn Write,
        elapsed: &mut dyn FnMut() -> Duration,
    ) -> Status {
        while let Some(command) = self.next_command(client) {
            self.advance(elapsed());
            if let [name, word, ..] = &command[..]
                && name.is("client")
                && (word.is("list") || word.is("info"))
            {
                self.report_backlogs();
            }
            self.run(client, &command);
        }
        let Some(peer) = self.peers.get_mut(&client) else { return Status::Closed };
        if peer.overloaded {
            self.abort(client);
            return Status::Overloaded;
        }
        let was_held_back = peer.is_held_back();
        peer.flush(out);
        if was_held_back && !peer.is_held_back() {
            self.active.insert(client);
        } else {
            self.active.remove(&client);
        }
        let has_output = peer.unwritten() > 0;
        if peer.closing || peer.input_ended && !was_held_back {
            if !has_output {
                self.abort(client);
                return Status::Closed;
            }
            self.disconnect(client);
        }
        self.enforce_limits(client);
        Status::Open
    }

    pub fn advance(&mut self, elapsed: Duration) {
        if !elapsed.is_zero() {
            let events = self.engine.advance(elapsed);
            self.deliver(events);
            self.enforce_soft_limits();
        }
    }

    /// Turns events into output. Those of other clients, and `Shutdown`, are kept for the host.
    pub fn deliver(&mut self, events: Vec<Event>) {
        for event in events {
            let (client, output) = match &event {
                Event::Reply { client, reply } | Event::Push { client, frame: reply } => {
                    (Some(*client), Some(reply))
                }
                Event::Closed { client } => (Some(*client), None),
                _ => (None, None),
            };
            let Some((client, peer)) = client.and_then(|client| Some((client, self.peers.get_mut(&client)?)))
            else {
                self.for_host.push(event);
                continue;
            };
            match output {
                Some(reply) => peer.send(reply),
                None => peer.closing = true,
            }
            self.active.insert(client);
            self.enforce_limits(client);
        }
    }

    /// The events that belong to none of this server's connections.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.for_host)
    }

    /// The connections that need a turn although they have sent nothing new.
    pub fn take_active(&mut self) -> BTreeSet<ClientId> {
        std::mem::take(&mut self.active)
    }

    pub fn has_active(&self) -> bool {
        !self.active.is_empty()
    }

    /// The connection's next command, if it has a whole one and may run it now.
    fn next_command(&mut self, client: ClientId) -> Option<Vec<Bytes>> {
        let peer = self.peers.get_mut(&client)?;
        if peer.closing || peer.is_held_back() {
            return None;
        }
        peer.requests.most_bulk_bytes = self.engine.config.settings().proto_max_bulk_len;
        peer.requests.is_stranger = self.engine.is_stranger(client);
        match if self.engine.is_waiting(client) { Ok(None) } else { peer.requests.next_command() } {
            Ok(Some(command)) if is_http(&command[0]) => {}
            Ok(command) => {
                // Redis holds one argument at a time, with its line break, or else all that it cannot run yet.
                let longest = command.iter().flatten().map(|argument| argument.len() + 2).max();
                let held = longest.unwrap_or(peer.requests.unread());
                return self.admit_input(client, held).then_some(command)?;
            }
            Err(error) => peer.send(&error.reply),
        }
        self.disconnect(client);
        None
    }

    /// The engine lets go of the client. The connection stays until its output is written.
    fn disconnect(&mut self, client: ClientId) {
        if let Some(peer) = self.peers.get_mut(&client).filter(|peer| !peer.closing) {
            peer.closing = true;
            self.active.insert(client);
            let events = self.engine.disconnect(client);
            self.deliver(events);
        }
    }
}

/// Any web page can make a browser post to a loopback port. Like Redis, hang up before the body is run.
fn is_http(name: &[u8]) -> bool {
    name.eq_ignore_ascii_case(b"post") || name.eq_ignore_ascii_case(b"host:")
}

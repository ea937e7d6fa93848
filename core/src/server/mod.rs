//! The engine behind RESP, without sockets: bytes go in and come out for each connection.
//!
//! `redstep serve` and the npm package are its hosts. A host calls [`Server::receive`] with what it
//! has read, then [`Server::attend`] for that connection and for each of [`Server::take_active`].

mod peer;
mod request;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::time::Duration;

pub use peer::BACKLOG_BYTES;
pub use request::{ProtocolError, RequestParser};

use crate::{Bytes, ClientId, Engine, Event, LimitError};
use peer::Peer;

pub struct Server {
    engine: Engine,
    peers: BTreeMap<ClientId, Peer>,
    /// Connections that may have something to run or write.
    active: BTreeSet<ClientId>,
    for_host: Vec<Event>,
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
        Self { engine, peers: BTreeMap::new(), active: BTreeSet::new(), for_host: Vec::new() }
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
        let client = self.engine.connect_from(address, local_address)?;
        self.peers.insert(client, Peer::new(&self.engine.limits));
        Ok(client)
    }

    /// Takes bytes from a connection, however they are cut up. Its next turn runs them.
    pub fn receive(&mut self, client: ClientId, bytes: &[u8]) {
        if let Some(peer) = self.peers.get_mut(&client).filter(|peer| !peer.closing) {
            peer.requests.feed(bytes);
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
        self.peers.remove(&client);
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
            let events = self.engine.execute(client, &command);
            self.deliver(events);
        }
        let Some(peer) = self.peers.get_mut(&client) else { return Status::Closed };
        if peer.is_overloaded() {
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
        let has_output = peer.has_output();
        if peer.closing || peer.input_ended && !was_held_back {
            if !has_output {
                self.abort(client);
                return Status::Closed;
            }
            self.disconnect(client);
        }
        Status::Open
    }

    pub fn advance(&mut self, elapsed: Duration) {
        if !elapsed.is_zero() {
            let events = self.engine.advance(elapsed);
            self.deliver(events);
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
        if peer.closing || peer.is_held_back() || self.engine.is_waiting(client) {
            return None;
        }
        match peer.requests.next_command() {
            Ok(Some(command)) if is_http(&command[0]) => {}
            Ok(command) => return command,
            Err(error) => peer.send(&error.reply),
        }
        self.disconnect(client);
        None
    }

    /// The engine lets go of the client. The connection stays until its output is written.
    fn disconnect(&mut self, client: ClientId) {
        if let Some(peer) = self.peers.get_mut(&client).filter(|peer| !peer.closing) {
            peer.closing = true;
            let events = self.engine.disconnect(client);
            self.deliver(events);
        }
    }
}

/// Any web page can make a browser post to a loopback port. Like Redis, hang up before the body is run.
fn is_http(name: &[u8]) -> bool {
    name.eq_ignore_ascii_case(b"post") || name.eq_ignore_ascii_case(b"host:")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn connect(server: &mut Server) -> ClientId {
        server.accept("127.0.0.1:50001", "127.0.0.1:6379").unwrap()
    }

    fn exchange(server: &mut Server, client: ClientId, input: &str) -> (String, Status) {
        let mut output = Vec::new();
        server.receive(client, input.as_bytes());
        let status = server.attend(client, &mut output, &mut || Duration::ZERO);
        (String::from_utf8(output).unwrap(), status)
    }

    #[test]
    fn a_woken_connection_becomes_active_and_runs_what_it_had_sent() {
        let mut server = Server::new(Engine::new(1));
        let (waiter, pusher) = (connect(&mut server), connect(&mut server));
        assert_eq!(exchange(&mut server, waiter, "BLPOP q 0\r\nPING\r\n").0, "");
        assert_eq!(exchange(&mut server, pusher, "RPUSH q x\r\n").0, ":1\r\n");
        assert_eq!(server.take_active(), [waiter].into());
        assert_eq!(exchange(&mut server, waiter, "").0, "*2\r\n$1\r\nq\r\n$1\r\nx\r\n+PONG\r\n");
    }

    #[test]
    fn a_connection_is_answered_before_it_closes() {
        let mut server = Server::new(Engine::new(1));
        let (quitter, ended) = (connect(&mut server), connect(&mut server));
        assert_eq!(exchange(&mut server, quitter, "QUIT\r\nPING\r\n"), ("+OK\r\n".into(), Status::Closed));
        server.end_input(ended);
        assert_eq!(exchange(&mut server, ended, "PING\r\n"), ("+PONG\r\n".into(), Status::Closed));
        assert!(server.engine().address(ended).is_none());
    }

    #[test]
    fn the_events_of_other_clients_are_kept_for_the_host() {
        let mut server = Server::new(Engine::new(1));
        let (own, pusher) = (server.engine_mut().connect().unwrap(), connect(&mut server));
        server.engine_mut().execute(own, &["BLPOP".into(), "q".into(), "0".into()]);
        exchange(&mut server, pusher, "RPUSH q x\r\n");
        assert!(matches!(server.take_events()[..], [Event::Reply { client, .. }] if client == own));
    }
}

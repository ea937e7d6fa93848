//! Redstep's engine as a [`Server`].

use std::time::Duration;

use redstep::{Bytes, ClientId, Engine, Event, Limits};

use crate::runner::{Identity, Server};

/// A fresh engine, with what it has written to each connection.
pub struct Redstep {
    engine: Engine,
    connections: Vec<Connection>,
}

struct Connection {
    client: ClientId,
    output: Vec<u8>,
    open: bool,
}

impl Redstep {
    pub fn start(limits: Limits) -> Self {
        Self { engine: Engine::with_limits(1, limits), connections: Vec::new() }
    }

    /// The reply that `command` would get at once, on a connection or on a new one.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn preview(&self, connection: Option<usize>, command: &[Bytes]) -> Option<redstep::Reply> {
        let mut engine = self.engine.clone();
        let client =
            connection.map_or_else(|| engine.connect().ok(), |index| Some(self.connections[index].client))?;
        match engine.execute(client, command).into_iter().next()? {
            Event::Reply { reply, .. } => Some(reply),
            _ => None,
        }
    }

    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn inspect(&self) -> &Engine {
        &self.engine
    }

    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn is_in_transaction(&self, connection: usize) -> bool {
        self.engine
            .connection(self.connections[connection].client)
            .is_some_and(|open| open.is_in_transaction())
    }

    /// The messages that subscribers would get if this much time passed.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn preview_advance(&self, milliseconds: u64) -> Vec<redstep::Reply> {
        let events = self.engine.clone().advance(Duration::from_millis(milliseconds)).into_iter();
        events
            .filter_map(|event| if let Event::Push { frame, .. } = event { Some(frame) } else { None })
            .collect()
    }

    fn deliver(&mut self, events: Vec<Event>) {
        for event in events {
            match event {
                Event::Reply { client, reply } | Event::Push { client, frame: reply } => {
                    reply.encode(&mut self.connection(client).output);
                }
                Event::Closed { client } => self.connection(client).open = false,
                _ => {}
            }
        }
    }

    fn connection(&mut self, client: ClientId) -> &mut Connection {
        self.connections.iter_mut().rfind(|connection| connection.client == client).expect("a known client")
    }
}

impl Server for Redstep {
    fn is_redstep(&self) -> bool {
        true
    }

    fn connect(&mut self) -> Identity {
        let client = self.engine.connect().expect("room for a client");
        self.connections.push(Connection { client, output: Vec::new(), open: true });
        Identity { id: client.number(), address: self.engine.address(client).expect("an open connection") }
    }

    fn send(&mut self, connection: usize, command: &[Bytes]) {
        let events = self.engine.execute(self.connections[connection].client, command);
        self.deliver(events);
    }

    fn close(&mut self, connection: usize) {
        let events = self.engine.disconnect(self.connections[connection].client);
        self.deliver(events);
    }

    fn advance(&mut self, milliseconds: u64) {
        let events = self.engine.advance(Duration::from_millis(milliseconds));
        self.deliver(events);
    }

    fn receive(&mut self, connection: usize, into: &mut Vec<u8>) -> bool {
        into.append(&mut self.connections[connection].output);
        self.connections[connection].open
    }
}

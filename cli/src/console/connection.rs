//! The console's connection, which reconnects as redis-cli's does.

use redstep::{Bytes, ClientId, Engine, Event, Reply};

use crate::clock::{RealClock, until_next_deadline};

pub struct Connection {
    engine: Engine,
    clock: RealClock,
    client: ClientId,
    /// Replies and pushes that have arrived and are not yet taken.
    received: Vec<Received>,
    mode: Mode,
}

pub enum Received {
    Reply(Reply),
    Push(Reply),
}

/// What the replies so far say about the connection.
#[derive(Clone, Default)]
pub struct Mode {
    pub database: Option<Bytes>,
    pub in_transaction: bool,
    pub monitoring: bool,
}

impl Connection {
    pub fn open() -> Self {
        let (clock, mut engine) = RealClock::start();
        let client = connect(&mut engine);
        Self { engine, clock, client, received: Vec::new(), mode: Mode::default() }
    }

    pub fn mode(&self) -> &Mode {
        &self.mode
    }

    pub fn is_waiting(&self) -> bool {
        self.engine.is_waiting(self.client)
    }

    pub fn send(&mut self, command: &[Bytes]) {
        self.catch_up();
        let events = self.engine.execute(self.client, command);
        if let Some(Event::Reply { reply, .. }) = events.first() {
            self.mode.follow(command, reply);
        }
        self.receive(events);
        // No second client exists to send SCRIPT KILL.
        while self.engine.busy_client().is_some() {
            let events = self.engine.stop_script();
            self.receive(events);
        }
    }

    pub fn take_received(&mut self) -> Vec<Received> {
        std::mem::take(&mut self.received)
    }

    pub fn catch_up(&mut self) {
        let events = self.clock.catch_up(&mut self.engine);
        self.receive(events);
    }

    /// Ends a blocked command at once: by moving the clock to its timeout, or else with an error.
    pub fn skip_wait(&mut self) {
        let mut future = self.engine.clone();
        while let Some(wait) = until_next_deadline(&future).filter(|_| future.is_waiting(self.client)) {
            let events = future.advance(wait);
            if !future.is_waiting(self.client) {
                self.engine = future;
                return self.receive(events);
            }
        }
        if self.is_waiting() {
            ask(&mut self.engine, &["CLIENT", "UNBLOCK", &self.client.number().to_string()].map(Bytes::from));
            let error = "REDSTEP this command would wait for ever, as a piped console has no other client";
            self.received.push(Received::Reply(Reply::Error(error.into())));
        }
    }

    /// Leaves whatever the connection was doing. Only the database is chosen again.
    pub fn reconnect(&mut self) {
        self.engine.disconnect(self.client);
        self.client = connect(&mut self.engine);
        if let Some(database) = std::mem::take(&mut self.mode).database {
            self.engine.execute(self.client, &["SELECT".into(), database.clone()]);
            self.mode.database = Some(database);
        }
    }

    /// The keys that start with `prefix`, read from a copy of the engine so that nothing notices.
    pub fn keys(&self, prefix: &[u8]) -> Vec<Bytes> {
        let mut engine = self.engine.clone();
        let client = connect(&mut engine);
        engine.execute(client, &["SELECT".into(), self.mode.database.clone().unwrap_or("0".into())]);
        let pattern: Vec<u8> = prefix.iter().flat_map(|&byte| [b'\\', byte]).chain([b'*']).collect();
        let events = engine.execute(client, &["KEYS".into(), pattern.into()]);
        let Some(Event::Reply { reply: Reply::Array(keys), .. }) = events.first() else { return Vec::new() };
        keys.iter()
            .filter_map(|key| if let Reply::Bulk(key) = key { Some(key.clone()) } else { None })
            .collect()
    }

    fn receive(&mut self, events: Vec<Event>) {
        for event in events {
            match event {
                Event::Reply { reply, .. } => self.received.push(Received::Reply(reply)),
                Event::Push { frame, .. } => self.received.push(Received::Push(frame)),
                Event::Closed { .. } => self.reconnect(),
                _ => {}
            }
        }
    }
}

fn connect(engine: &mut Engine) -> ClientId {
    engine.connect().expect("the console opens two connections at most")
}

/// Sends one command on a connection of its own.
fn ask(engine: &mut Engine, command: &[Bytes]) {
    let client = connect(engine);
    engine.execute(client, command);
    engine.disconnect(client);
}

impl Mode {
    fn follow(&mut self, command: &[Bytes], reply: &Reply) {
        let is_ok = *reply == Reply::Status("OK".into());
        match &command[0].to_ascii_lowercase()[..] {
            b"select" if is_ok => {
                self.database = command.get(1).filter(|number| number[..] != *b"0").cloned()
            }
            b"multi" if is_ok => self.in_transaction = true,
            b"monitor" if is_ok => self.monitoring = true,
            b"exec" | b"discard" => self.in_transaction = false,
            b"reset" if command.len() == 1 => *self = Self::default(),
            _ => {}
        }
    }
}

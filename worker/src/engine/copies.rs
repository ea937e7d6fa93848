//! The engines of `findRace`, which keeps a cheap copy for each state that it may come back to.
//! `worker/package/src/race/server.ts` is the other end, and describes each answer.

use std::collections::BTreeMap;
use std::time::Duration;

use redstep::inspect::Reveals;
use redstep::server::RequestParser;
use redstep::{Bytes, ClientId, Engine, Event, Limits, Reply};
use redstep_base::fingerprint::Fingerprinter;

use super::wire::number;

#[derive(Clone, Copy)]
pub enum Request {
    Create,
    Copy,
    Forget,
    Split,
    Look,
    Connect,
    Execute,
    Disconnect,
    TimeOut,
    Advance,
}

impl Request {
    /// In the order of their numbers.
    #[rustfmt::skip]
    pub const ALL: [Self; 10] = [
        Self::Create, Self::Copy, Self::Forget, Self::Split, Self::Look,
        Self::Connect, Self::Execute, Self::Disconnect, Self::TimeOut, Self::Advance,
    ];
}

#[derive(Default)]
pub struct Copies(BTreeMap<u32, Copy>);

#[derive(Clone)]
struct Copy {
    engine: Engine,
    /// Requests name a connection by its place here.
    clients: Vec<ClientId>,
}

impl Copies {
    pub fn carry_out(&mut self, request: Request, name: u32, arguments: &[Bytes]) -> Reply {
        let first = || number(arguments, 0).unwrap_or_default();
        match request {
            Request::Create => {
                self.0.insert(name, Copy { engine: Engine::new(first()), clients: Vec::new() });
            }
            Request::Copy => _ = self.0.insert(name, self.0[&(first() as u32)].clone()),
            Request::Forget => _ = self.0.remove(&name),
            Request::Split => return split(&arguments[0]),
            Request::Look => return self.0[&name].look(arguments),
            _ => return self.0.get_mut(&name).map_or(Reply::Nil, |copy| copy.change(request, arguments)),
        }
        Reply::Nil
    }
}

/// The whole commands that `bytes` starts with, and how many bytes are left over.
fn split(bytes: &[u8]) -> Reply {
    let mut parser = RequestParser::new(&Limits::default());
    parser.feed(bytes);
    let (mut commands, mut left) = (Vec::new(), bytes.len());
    loop {
        match parser.next_command() {
            Ok(Some(command)) => commands.push(Reply::Array(command.into_iter().map(Reply::Bulk).collect())),
            Ok(None) => return Reply::Array(vec![Reply::Array(commands), left.into()]),
            Err(error) => return error.reply,
        }
        left = parser.unread();
    }
}

impl Copy {
    fn client(&self, arguments: &[Bytes], index: usize) -> ClientId {
        self.clients[number(arguments, index).unwrap_or_default() as usize]
    }

    fn change(&mut self, request: Request, arguments: &[Bytes]) -> Reply {
        let events = match request {
            Request::Execute => self.engine.execute(self.client(arguments, 0), &arguments[1..]),
            Request::Disconnect => self.engine.disconnect(self.client(arguments, 0)),
            Request::TimeOut => self.engine.time_out(self.client(arguments, 0)),
            Request::Advance => self.advance(number(arguments, 0).unwrap_or_default()),
            _ => {
                let refused = ClientId::refused(self.clients.len() as u32);
                self.clients.push(self.engine.connect().unwrap_or(refused));
                return (self.clients.len() - 1).into();
            }
        };
        let reveals = self.engine.take_reveals();
        Reply::Array(vec![
            Reply::Array(events.into_iter().filter_map(|event| self.describe(event)).collect()),
            Reply::Boolean(reveals.intersects(Reveals::CLOCK | Reveals::COUNTDOWN)),
            Reply::Boolean(
                reveals.intersects(Reveals::IDENTITY | Reveals::HISTORY)
                    || self.engine.has_stateful_library(),
            ),
            Reply::Boolean(reveals.contains(Reveals::SEED)),
            Reply::Boolean(self.engine.busy_client().is_some()),
        ])
    }

    /// Timeouts in the last millisecond are left to the caller, since a push may come first.
    fn advance(&mut self, milliseconds: u64) -> Vec<Event> {
        let time = self.engine.now().saturating_add(milliseconds);
        let ends_then = |&&client: &&ClientId| self.deadline(client) == Some(time);
        let held: Vec<ClientId> = self.clients.iter().filter(ends_then).copied().collect();
        held.iter().for_each(|&client| self.engine.move_timeout(client, time + 1));
        let events = self.engine.advance(Duration::from_millis(milliseconds));
        held.iter().for_each(|&client| self.engine.move_timeout(client, time));
        events
    }

    fn deadline(&self, client: ClientId) -> Option<u64> {
        self.engine.connection(client)?.deadline()
    }

    fn describe(&self, event: Event) -> Option<Reply> {
        let (client, kind, reply) = match event {
            Event::Reply { client, reply } => (client, 0, reply),
            Event::Push { client, frame } => (client, 1, frame),
            Event::Closed { client } => (client, 2, Reply::Frames(Vec::new())),
            _ => return None,
        };
        let mut bytes = Vec::new();
        reply.encode(&mut bytes);
        let place = self.clients.iter().position(|&other| other == client)?;
        Some(Reply::Array(vec![place.into(), Reply::Integer(kind), Reply::Bulk(bytes.into()), reply]))
    }

    /// The fingerprint covers the connections that `arguments` lists, in that order.
    fn look(&self, arguments: &[Bytes]) -> Reply {
        let mut state = Fingerprinter::default();
        self.engine.hash_data(&mut state);
        self.engine.hash_server(&mut state);
        let mut connections = Vec::new();
        for client in (0..arguments.len()).map(|index| self.client(arguments, index)) {
            self.engine.hash_connection(client, &mut state);
            self.engine.hash_turn(client, &mut state);
            let listens = self.engine.connection(client).is_some_and(|connection| connection.is_subscribed());
            connections.push(Reply::Array(vec![self.deadline(client).into(), Reply::Boolean(listens)]));
        }
        // Timeouts that are due already would hide the next deadline.
        let mut later = self.engine.clone();
        later.advance(Duration::ZERO);
        Reply::Array(vec![
            Reply::Bulk(state.fingerprint().to_le_bytes()[..].into()),
            later.next_deadline().into(),
            Reply::Array(connections),
        ])
    }
}

//! An engine with two kinds of connection: those that send commands, and streams, which speak RESP.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind, Write};
use std::time::Duration;

use redstep::server::{Server, Status};
use redstep::{Bytes, ClientId, Engine, Event, LimitError, Limits};

use super::wire::{Connection, Request, Response, number};

pub struct Host {
    server: Server,
    /// JavaScript numbers its own connections, since it cannot wait for a worker to do so.
    clients: BTreeMap<Connection, ClientId>,
    connections: BTreeMap<ClientId, Connection>,
    streams: BTreeSet<ClientId>,
    /// Streams whose sockets take no more for now.
    paused: BTreeSet<ClientId>,
    /// Only a clock that runs by itself needs to hear of deadlines.
    reports_deadlines: bool,
}

impl Host {
    /// The settings are whether the clock is real, the starting time, the seed and the limits.
    /// An empty one keeps its default.
    pub fn start(settings: &[Bytes]) -> Self {
        let mut limits = Limits::default();
        let Limits { data_bytes, value_bytes, reply_bytes, lua_bytes, script_budget, clients, .. } =
            &mut limits;
        for (limit, index) in
            [data_bytes, value_bytes, reply_bytes, lua_bytes, script_budget, clients].into_iter().zip(3..)
        {
            *limit = number(settings, index).unwrap_or(*limit);
        }
        let engine = Engine::with_limits(number(settings, 2).unwrap_or_default(), limits);
        let now = number(settings, 1).unwrap_or(engine.now());
        Self {
            server: Server::new(engine.starting_at(now)),
            clients: BTreeMap::new(),
            connections: BTreeMap::new(),
            streams: BTreeSet::new(),
            paused: BTreeSet::new(),
            reports_deadlines: number(settings, 0) == Some(1),
        }
    }

    pub fn carry_out(
        &mut self,
        request: Request,
        connection: Connection,
        arguments: &[Bytes],
        response: &mut Response,
    ) {
        let milliseconds = || number(arguments, 0).unwrap_or_default();
        let mut events = Vec::new();
        match (request, self.clients.get(&connection).copied()) {
            (Request::Execute, Some(client)) => {
                events = self.server.engine_mut().execute(client, arguments);
                if self.streams.is_empty() {
                    return self.report(&events, response);
                }
            }
            (Request::Advance, _) => self.server.advance(Duration::from_millis(milliseconds())),
            (Request::SetBack, _) => self.server.set_back(milliseconds()),
            (Request::StopScript, _) => events = self.server.engine_mut().stop_script(),
            (Request::Clear, _) => self.server.clear(),
            (Request::Connect, _) => {
                let client = self.server.engine_mut().connect();
                self.admit(connection, client, response);
            }
            (Request::Accept, _) => {
                let client = self.server.accept(&arguments[0].to_text(), &arguments[1].to_text());
                self.streams.extend(client.as_ref().ok());
                self.admit(connection, client, response);
            }
            (Request::Disconnect, Some(client)) => {
                if self.streams.contains(&client) {
                    self.server.abort(client);
                } else {
                    events = self.server.engine_mut().disconnect(client);
                }
                self.forget(client, response);
            }
            (Request::Receive, Some(client)) => {
                self.server.receive(client, &arguments[0]);
                self.attend(client, response);
            }
            (Request::EndInput, Some(client)) => {
                self.server.end_input(client);
                self.attend(client, response);
            }
            (Request::Pause, Some(client)) => _ = self.paused.insert(client),
            (Request::Resume, Some(client)) => {
                self.paused.remove(&client);
                self.attend(client, response);
            }
            // In a worker, a request can cross with the news that its connection has closed.
            (Request::Start, _) | (_, None) => {}
        }
        self.server.deliver(events);
        while self.server.has_active() {
            self.server.take_active().into_iter().for_each(|client| self.attend(client, response));
        }
        let events = self.server.take_events();
        self.report(&events, response);
    }

    pub fn finish<'a>(&self, response: &'a mut Response) -> &'a [u8] {
        let engine = self.server.engine();
        let deadline = if self.reports_deadlines { engine.next_deadline() } else { None };
        response.finish(engine.now(), deadline, deadline.is_some() && self.server.is_awaited())
    }

    fn admit(
        &mut self,
        connection: Connection,
        client: Result<ClientId, LimitError>,
        response: &mut Response,
    ) {
        match client {
            Ok(client) => {
                self.clients.insert(connection, client);
                self.connections.insert(client, connection);
            }
            Err(refusal) => response.closed(connection, &refusal.to_string()),
        }
    }

    fn forget(&mut self, client: ClientId, response: &mut Response) {
        if let Some(connection) = self.connections.remove(&client) {
            self.clients.remove(&connection);
            self.streams.remove(&client);
            self.paused.remove(&client);
            response.closed(connection, "");
        }
    }

    fn attend(&mut self, client: ClientId, response: &mut Response) {
        let Some(&connection) = self.connections.get(&client) else { return };
        let mut out = Output { connection, response, paused: self.paused.contains(&client) };
        if self.server.attend(client, &mut out, &mut || Duration::ZERO) != Status::Open {
            self.forget(client, response);
        }
    }

    /// Pushes go first, so that listeners have heard a message by the time its PUBLISH settles.
    fn report(&mut self, events: &[Event], response: &mut Response) {
        for event in events {
            if let Event::Push { client, frame } = event
                && let Some(&connection) = self.connections.get(client)
            {
                response.push(connection, frame);
            }
        }
        for event in events {
            match event {
                Event::Reply { client, reply } => {
                    if let Some(&connection) = self.connections.get(client) {
                        response.reply(connection, reply);
                    }
                }
                Event::Closed { client } => self.forget(*client, response),
                _ => {}
            }
        }
    }
}

struct Output<'a> {
    connection: Connection,
    response: &'a mut Response,
    paused: bool,
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.paused {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.response.output(self.connection, bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

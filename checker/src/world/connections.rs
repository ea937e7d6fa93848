//! A program's connections: what arrives on them, and how they break.

use redstep::{ClientId, Event, Reply, inspect};
use redstep_base::collections::Tree;
use redstep_protocol::{Actor, ThreadId};

use super::client::Wait;
use super::{Deed, Delivery, Outcome, World};
use crate::limits::PROGRAM_CONNECTIONS;
use crate::program::Act;

/// The error that a program gets from a broken connection.
pub(super) const CONNECTION_LOST: &str = "the connection to Redis was lost";

#[derive(Clone)]
pub(super) struct Connection {
    /// 0 for `client`, and from 1 for those from `connect`.
    pub number: u32,
    pub server: u32,
    pub id: ClientId,
    pub inbox: Tree<Reply>,
    /// The threads whose commands are unanswered, oldest first.
    pub awaiting: Vec<u32>,
    /// It broke and the program has yet to notice, so its next act fails. `id` is already the new one.
    pub is_broken: bool,
}

pub(super) fn connection_lost() -> Reply {
    Reply::Error(CONNECTION_LOST.into())
}

/// After QUIT or CLIENT KILL, from which nothing reconnects.
pub(super) fn connection_closed() -> Reply {
    Reply::Error("the connection is closed".into())
}

impl World {
    /// The connection that a thread's act is on, if it has been made.
    pub(super) fn connection_of(&self, id: ThreadId) -> Option<&Connection> {
        self.client(id.client).connection(self.act_of(id)?.connection()?)
    }

    /// The server's side of a connection, unless that has closed it.
    pub(super) fn view(&self, connection: &Connection) -> Option<inspect::Connection<'_>> {
        self.engine_of(connection.server).connection(connection.id)
    }

    /// The server, or the database, that a thread's act goes to.
    pub fn server_of(&self, id: ThreadId) -> Option<u32> {
        self.connection_of(id).map(|own| own.server).or_else(|| match self.act_of(id)? {
            Act::Send { server, .. } => Some(self.resolve(*server)),
            Act::Query(_) => self.database(),
            _ => None,
        })
    }

    /// Whose connection this is, on the server that `client` uses.
    pub fn owner(&self, connection: ClientId) -> Option<Actor> {
        self.owner_on(self.resolve(0), connection)
    }

    pub fn owner_on(&self, server: u32, id: ClientId) -> Option<Actor> {
        let console = self.consoles.iter().find(|console| (console.server, console.id) == (server, Some(id)));
        console
            .map(|console| Actor::Console(console.number))
            .or_else(|| Some(Actor::Client(self.holder(server, id)?.0)))
    }

    /// The client that has a connection, and its own number for it.
    fn holder(&self, server: u32, id: ClientId) -> Option<(u32, u32)> {
        self.clients.iter().zip(0..).find_map(|(client, number)| {
            let own = client.connections.iter().find(|own| (own.server, own.id) == (server, id))?;
            Some((number, own.number))
        })
    }

    /// Makes a client's connection, unless it has been made.
    pub(super) fn connect(&mut self, client: u32, number: u32, server: u32) {
        if self.client(client).connection(number).is_none() {
            let connection = self.open(client, number, server);
            let connections = &mut self.client_mut(client).connections;
            connections.push(connection);
        }
    }

    fn open(&mut self, client: u32, number: u32, server: u32) -> Connection {
        let server = self.resolve(server);
        // Past the engine's limit, a connection is closed from the start.
        let id = self.engine_mut_of(server).connect().unwrap_or(ClientId::refused(client));
        Connection { number, server, id, inbox: Tree::default(), awaiting: Vec::new(), is_broken: false }
    }

    pub(super) fn disconnect(&mut self, server: u32, id: ClientId, outcome: &mut Outcome) {
        let events = self.engine_mut_of(server).disconnect(id);
        self.deliver(server, events, outcome);
    }

    /// Closes a connection that the program can no longer reach. One that listens stays open under a
    /// number that no program uses, since others can count listeners.
    pub(super) fn release_connection(&mut self, client: u32, number: u32, outcome: &mut Outcome) {
        let Some(own) = self.client(client).connection(number) else { return };
        let (server, id, listens) = (own.server, own.id, self.listens(own));
        let client = self.client_mut(client);
        if listens {
            let spare = (PROGRAM_CONNECTIONS..).find(|&spare| client.connection(spare).is_none());
            client.connection_mut(number).into_iter().zip(spare).for_each(|(own, spare)| own.number = spare);
        } else {
            client.connections.retain(|own| own.number != number);
            self.disconnect(server, id, outcome);
        }
    }

    fn listens(&self, own: &Connection) -> bool {
        self.view(own).is_some_and(inspect::Connection::is_subscribed)
            || self.engine_of(own.server).is_monitor(own.id)
    }

    /// Hands a server's events to their clients, and its writes to its replicas.
    pub(super) fn deliver(&mut self, server: u32, events: Vec<Event>, outcome: &mut Outcome) {
        for event in events {
            let (id, reply, push) = match event {
                Event::Reply { client, reply } => (client, Some(reply), false),
                Event::Push { client, frame } => (client, Some(frame), true),
                Event::Closed { client } => (client, None, false),
                Event::Shutdown => {
                    outcome.restarted = true;
                    continue;
                }
                _ => continue,
            };
            let (to, thread) = match self.holder(server, id) {
                Some((client, number)) => {
                    (Actor::Client(client), self.hear(client, number, reply.as_ref(), push))
                }
                None => {
                    let Some(console) = self.owner_on(server, id) else { continue };
                    (console, 0)
                }
            };
            match reply {
                Some(reply) => {
                    outcome.deliveries.push(Delivery { to, thread, server, reply, push, lost: false })
                }
                None => {
                    self.close_consoles(|console| Actor::Console(console.number) == to);
                    outcome.closed.push(to);
                }
            }
        }
        self.send_writes(server, &outcome.deed);
    }

    /// Takes in a reply or a message, or with `None`, that the server has closed the connection. Gives
    /// the thread that a reply is for.
    fn hear(&mut self, client: u32, number: u32, reply: Option<&Reply>, push: bool) -> u32 {
        let client = self.client_mut(client);
        let own = client.connection_mut(number).expect("the client holds it");
        let answered = match reply {
            Some(message) if push => {
                own.inbox.push(message.clone());
                0
            }
            Some(_) => own.awaiting.len().min(1),
            None => own.awaiting.len(),
        };
        let threads: Vec<_> = own.awaiting.drain(..answered).collect();
        for &thread in &threads {
            client.threads[thread as usize].wait =
                Wait::Answered(reply.cloned().unwrap_or_else(connection_closed));
        }
        threads.first().copied().unwrap_or(0)
    }

    /// Whether a thread is about to send a command on a connection that could break.
    pub(super) fn may_lose(&self, id: ThreadId) -> bool {
        matches!(self.act_of(id), Some(Act::Send { .. }))
            && matches!(self.thread(id).wait, Wait::Nothing)
            && self.connection_of(id).is_none_or(|own| !own.is_broken && self.view(own).is_some())
    }

    /// The client's connections whose breaking would matter before it next sends on them.
    pub(super) fn cuttable(&self, client: u32) -> impl Iterator<Item = &Connection> {
        self.client(client).connections.iter().filter(move |own| {
            self.view(own).is_some()
                && (!own.awaiting.is_empty()
                    || self.listens(own)
                    || self.unread(client, own).next().is_some())
        })
    }

    /// The threads that have had a reply on this connection, and have yet to wake.
    fn unread(&self, client: u32, own: &Connection) -> impl Iterator<Item = ThreadId> {
        self.threads_of(client).filter(move |&id| {
            matches!(&self.thread(id).wait, Wait::Answered(reply) if *reply != connection_lost())
                && self.connection_of(id).is_some_and(|other| other.number == own.number)
        })
    }

    pub(super) fn cut(&mut self, client: u32, number: u32) -> Outcome {
        let server = self.client(client).connection(number).map(|own| own.server);
        let mut outcome = Outcome { server, ..Outcome::new(Some(Actor::Client(client)), Deed::Cut) };
        self.drop_connection(client, number, &mut outcome);
        outcome
    }

    /// Breaks a connection, and loses all that the program has yet to take from it.
    pub(super) fn drop_connection(&mut self, client: u32, number: u32, outcome: &mut Outcome) {
        self.faults.drops += 1;
        let own = self.client(client).connection(number).expect("the connection has been made");
        let (server, id, unread) = (own.server, own.id, self.unread(client, own).collect::<Vec<_>>());
        let db = self.view(own).map_or(0, inspect::Connection::db);
        for delivery in outcome.deliveries.iter_mut().filter(|delivery| delivery.to == Actor::Client(client))
        {
            delivery.lost = !delivery.push && unread.iter().any(|id| id.thread == delivery.thread);
        }
        let own = self.client_mut(client).connection_mut(number).expect("the connection has been made");
        own.awaiting.extend(unread.iter().map(|id| id.thread));
        self.reconnect(client, number, db, true);
        self.disconnect(server, id, outcome);
    }

    /// Lets `replace` put another engine in a server's place, and moves the server's connections over.
    pub(super) fn replace_server(
        &mut self,
        server: u32,
        outcome: &mut Outcome,
        replace: impl FnOnce(&mut Self),
    ) {
        let mut moving = Vec::new();
        for client in 0..self.client_count() {
            for own in self.client(client).connections.iter().filter(|own| own.server == server) {
                let Some(view) = self.view(own) else { continue };
                let breaks = !own.awaiting.is_empty()
                    || self.listens(own)
                    || view.is_watching()
                    || view.is_in_transaction();
                moving.push((client, own.number, view.db(), breaks));
            }
        }
        outcome.closed.extend(self.close_consoles(|console| console.server == server));
        replace(self);
        for (client, number, db, breaks) in moving {
            self.reconnect(client, number, db, breaks);
            outcome.closed.extend(breaks.then_some(Actor::Client(client)));
        }
    }

    /// Puts a new connection in place of an old one. Like a client library, it selects the same database.
    /// If the old one `breaks`, the acts that wait on it fail, or else the next one does.
    fn reconnect(&mut self, client: u32, number: u32, db: usize, breaks: bool) {
        let old = self.client(client).connection(number).expect("the connection has been made").clone();
        let mut new = self.open(client, number, old.server);
        if db != 0 {
            self.engine_mut_of(new.server).execute(new.id, &["SELECT".into(), db.to_string().into()]);
        }
        new.is_broken = old.is_broken || (breaks && old.awaiting.is_empty());
        if !breaks {
            new.inbox = old.inbox;
        }
        let client = self.client_mut(client);
        for thread in old.awaiting {
            client.threads[thread as usize].wait = Wait::Answered(connection_lost());
        }
        *client.connection_mut(number).expect("the connection has been made") = new;
    }
}

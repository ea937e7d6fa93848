//! Connections.

use std::collections::VecDeque;
use std::rc::Rc;

use redstep_base::collections::SortedMap;

use super::acl::DEFAULT_USER;
use super::blocking::Blocked;
use super::error::{CommandError, LimitError};
use super::pubsub::Subscribed;
use super::table::Command;
use super::tracking::Tracking;
use super::transaction::{Transaction, Watching};
use super::{Engine, Event, Protocol, Reply};
use crate::Bytes;

/// Names one connection. It is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub(crate) u64);

impl ClientId {
    /// Bounds for range queries; no connection has either.
    pub(crate) const FIRST: Self = Self(0);
    pub(crate) const LAST: Self = Self(u64::MAX);

    /// What CLIENT ID answers; the first connection has 1.
    pub fn number(self) -> u64 {
        self.0
    }
}

#[derive(Clone, Default)]
pub(crate) struct Client {
    pub db: usize,
    pub protocol: Protocol,
    pub replies: Replies,
    pub blocked: Option<Blocked>,
    /// Commands that arrived while it could not be served.
    pub backlog: VecDeque<Vec<Bytes>>,
    pub transaction: Option<Transaction>,
    pub watching: Watching,
    pub subscribed: Subscribed,
    pub tracking: Option<Tracking>,
    /// The keys that it has read while tracking, and that have not changed since.
    pub tracked_keys: SortedMap<Bytes, ()>,
    pub user: Bytes,
    pub signed_in: bool,
    /// Closes once its current command is answered.
    pub closing: bool,
    pub name: Bytes,
    pub library_name: Bytes,
    pub library_version: Bytes,
    pub no_evict: bool,
    pub no_touch: bool,
    pub address: Bytes,
    pub local_address: Bytes,
    pub connected_at: u64,
    pub active_at: u64,
    pub last_command: Option<&'static Command>,
    pub commands: u64,
    /// What waited on its RESP connection when a client last asked.
    pub unread_bytes: usize,
    pub unwritten_bytes: usize,
}

/// The CLIENT REPLY mode.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Replies {
    #[default]
    On,
    Off,
    /// Silent for CLIENT REPLY SKIP itself, and then `Skip`.
    SkipNext,
    Skip,
}

impl Engine {
    /// Opens a connection, with a made-up loopback address.
    pub fn connect(&mut self) -> Result<ClientId, LimitError> {
        let port = 50_001 + self.last_client.0 % 15_000;
        self.connect_from(&format!("127.0.0.1:{port}"), "127.0.0.1:6379")
    }

    /// Opens a connection with the addresses that MONITOR and CLIENT LIST show.
    pub fn connect_from(&mut self, address: &str, local_address: &str) -> Result<ClientId, LimitError> {
        if self.clients.len() as u64 >= self.limits.clients {
            return Err(LimitError(CommandError::limit(
                "another connection",
                self.limits.clients,
                "clients",
            )));
        }
        let client = Client {
            user: DEFAULT_USER.into(),
            signed_in: self.acl.admits_anyone(),
            address: address.into(),
            local_address: local_address.into(),
            connected_at: self.now(),
            active_at: self.now(),
            ..Client::default()
        };
        self.last_client.0 += 1;
        self.clients.insert(self.last_client, Rc::new(client));
        self.stats.connections += 1;
        Ok(self.last_client)
    }

    /// Drops a connection, with whatever it was waiting for. A busy script of its own runs on.
    pub fn disconnect(&mut self, client: ClientId) -> Vec<Event> {
        self.forget(client);
        self.settle()
    }

    /// The address that MONITOR and CLIENT LIST show for an open connection.
    pub fn address(&self, client: ClientId) -> Option<String> {
        self.client(client).map(|client| client.address.to_text())
    }

    pub(crate) fn client(&self, id: ClientId) -> Option<&Client> {
        self.clients.get(&id).map(Rc::as_ref)
    }

    pub(crate) fn client_mut(&mut self, id: ClientId) -> Option<&mut Client> {
        self.clients.get_mut(&id).map(Rc::make_mut)
    }

    /// Closes a connection from the server's side.
    pub(crate) fn close(&mut self, client: ClientId) {
        self.forget(client);
        self.events.push(Event::Closed { client });
    }

    /// Ends a connection's subscriptions, watches, tracking and monitoring.
    pub(crate) fn release(&mut self, id: ClientId) {
        self.unwatch(id);
        self.unsubscribe_from_everything(id);
        self.stop_tracking(id);
        self.monitors.retain(|&monitor| monitor != id);
    }

    fn forget(&mut self, id: ClientId) {
        self.stop_waiting(id);
        self.release(id);
        self.forget_reads(id);
        self.pause.iter_mut().for_each(|pause| pause.postponed.retain(|&other| other != id));
        self.clients.remove(&id);
    }

    /// Answers the client's current command. The reply goes before any events from `position`
    /// on, since Redis answers a command before it delivers the pushes that the command caused.
    pub(super) fn answer(&mut self, id: ClientId, mut reply: Reply, position: usize) {
        let Some(client) = self.client_mut(id) else { return };
        // Subscription confirmations count as pushes, which CLIENT REPLY does not silence.
        let confirms = |command: &Command| {
            command.name.ends_with("subscribe") && !matches!(reply, Reply::Error(_) | Reply::Status(_))
        };
        if client.replies != Replies::On && !client.last_command.is_some_and(confirms) {
            reply = Reply::Frames(Vec::new());
        }
        client.replies = match client.replies {
            Replies::SkipNext => Replies::Skip,
            Replies::Skip => Replies::On,
            lasting => lasting,
        };
        if let Some(tracking) = &mut client.tracking {
            // CLIENT CACHING holds for the next command that is no CLIENT, or for a whole transaction.
            let is_client = client.last_command.is_some_and(|command| command.name.starts_with("client|"));
            tracking.makes_exception &= is_client || client.transaction.is_some();
        }
        let closing = client.closing;
        self.events.insert(position, Event::Reply { client: id, reply });
        if closing {
            self.close(id);
        }
    }

    /// Answers a command that had to wait, and lets the client's backlog run.
    pub(super) fn answer_late(&mut self, id: ClientId, mut reply: Reply) {
        let Some(client) = self.client(id) else { return };
        reply.convert(client.protocol);
        if !client.backlog.is_empty() {
            self.runnable.push_back(id);
        }
        self.answer(id, reply, self.events.len());
    }

    pub(super) fn push(&mut self, id: ClientId, mut frame: Reply) {
        let Some(client) = self.client(id) else { return };
        frame.convert(client.protocol);
        self.events.push(Event::Push { client: id, frame });
    }
}

//! Clients that wait for a key. They are served in arrival order, and only after the whole
//! command, transaction or script that changed the key has ended.

use std::collections::VecDeque;

use super::claimers::ClaimWait;
use super::collections::SortedMap;
use super::context::Origin;
use super::dispatch::call_work;
use super::error::Result;
use super::number::{LongDouble, parse_double, parse_integer, read_double};
use super::table::Command;
use super::values::Value;
use super::{ClientId, Context, Engine, Reply};
use crate::Bytes;

/// What a blocked command needs one of its keys to hold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Awaited {
    List,
    SortedSet,
    Stream,
    /// A stream, or else the key's removal, which ends XREADGROUP with an error.
    Group,
}

#[derive(Clone)]
pub(crate) struct Blocked {
    pub command: &'static Command,
    /// What runs again when a key is ready.
    pub argv: Vec<Bytes>,
    pub keys: Vec<Bytes>,
    pub awaited: Awaited,
    pub deadline: Option<u64>,
    pub claim: Option<ClaimWait>,
    /// Rises with each client that blocks.
    pub arrival: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Waiters {
    /// Each key's queues, one for each type awaited.
    pub queues: SortedMap<Place, ClientId>,
    timeouts: SortedMap<(u64, u64), ClientId>,
    /// Keys with waiters that have changed since those were last tried.
    pub ready: VecDeque<(usize, Bytes)>,
    /// Those that idle entries can wake.
    pub claimers: SortedMap<ClientId, ()>,
    arrivals: u64,
    pub count: usize,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub db: usize,
    pub key: Bytes,
    awaited: Awaited,
    arrival: u64,
}

impl Place {
    fn new(db: usize, key: &Bytes, awaited: Awaited, arrival: u64) -> Self {
        // Plain and group readers of a stream share one queue.
        Self { db, key: key.clone(), awaited: awaited.min(Awaited::Stream), arrival }
    }
}

impl Waiters {
    /// The clients that wait for a key, in the order in which they would be served.
    pub fn on(&self, db: usize, key: &Bytes) -> impl ExactSizeIterator<Item = ClientId> {
        let (first, last) =
            (Place::new(db, key, Awaited::List, 0), Place::new(db, key, Awaited::Stream, u64::MAX));
        self.queues.between(&first, &last).map(|&(_, client)| client)
    }

    pub fn mark_ready(&mut self, db: usize, key: &Bytes) {
        let is_marked = |(other_db, other): &(usize, Bytes)| *other_db == db && other == key;
        if self.count > 0 && self.on(db, key).len() > 0 && !self.ready.iter().any(is_marked) {
            self.ready.push_back((db, key.clone()));
        }
    }

    pub fn next_timeout(&self) -> Option<u64> {
        self.timeouts.first().map(|&((deadline, _), _)| deadline)
    }

    /// The first waiter in a queue that arrived after `arrival`.
    fn next(&self, db: usize, key: &Bytes, awaited: Awaited, arrival: u64) -> Option<(u64, ClientId)> {
        let (first, last) =
            (Place::new(db, key, awaited, arrival + 1), Place::new(db, key, awaited, u64::MAX));
        self.queues.between(&first, &last).next().map(|(place, client)| (place.arrival, *client))
    }
}

impl Context<'_> {
    /// The deadline that a timeout in seconds gives; zero means none.
    pub fn deadline_in_seconds(&self, timeout: &[u8]) -> Result<Option<u64>> {
        let beyond_double =
            || LongDouble::parse(timeout).and(read_double(timeout)).map(|(seconds, _)| seconds);
        let seconds = parse_double(timeout)
            .or_else(beyond_double)
            .ok_or("ERR timeout is not a float or out of range")?;
        let is_positive = seconds > 0.0 || LongDouble::parse(timeout).is_some_and(LongDouble::is_positive);
        // Rounding to microseconds first keeps 0.007 from becoming 8 ms.
        let millis = ((seconds * 1e6).round() / 1e3).ceil().max(if is_positive { 1.0 } else { f64::MIN });
        self.deadline_after(millis as i64)
    }

    /// The deadline that a timeout in milliseconds gives; zero means none.
    pub fn deadline_in_millis(&self, timeout: &[u8]) -> Result<Option<u64>> {
        self.deadline_after(parse_integer(timeout).ok_or("ERR timeout is not an integer or out of range")?)
    }

    fn deadline_after(&self, millis: i64) -> Result<Option<u64>> {
        match millis {
            ..0 => Err("ERR timeout is negative".into()),
            0 => Ok(None),
            _ => Ok(Some(millis.checked_add(self.now() as i64).ok_or("ERR timeout is out of range")? as u64)),
        }
    }

    /// Nobody else can push during a script or transaction, so commands there never wait.
    pub fn may_block(&self) -> bool {
        matches!(self.origin, Origin::Client | Origin::Wake)
    }

    /// Waits until one of `keys` holds what is awaited, and then runs the command again.
    /// A timeout, like a command that may not wait, answers with a nil array.
    pub fn block(&mut self, keys: &[Bytes], awaited: Awaited, deadline: Option<u64>) -> Result<Reply> {
        self.block_as(self.argv.to_vec(), keys, awaited, deadline, None)
    }

    /// Like `block`, but runs `argv` on waking, since XREAD's `$` must keep its meaning.
    pub fn block_as(
        &mut self,
        argv: Vec<Bytes>,
        keys: &[Bytes],
        awaited: Awaited,
        deadline: Option<u64>,
        claim: Option<ClaimWait>,
    ) -> Result<Reply> {
        if self.may_block() {
            let blocked = Blocked {
                command: self.command,
                argv,
                keys: keys.to_vec(),
                awaited,
                deadline,
                claim,
                arrival: 0,
            };
            self.engine.waiters.arrivals += 1;
            self.engine
                .start_waiting(self.client, Blocked { arrival: self.engine.waiters.arrivals, ..blocked });
        }
        Ok(Reply::NilArray)
    }
}

impl Engine {
    pub(crate) fn is_blocked(&self, id: ClientId) -> bool {
        self.waiters.count > 0 && self.client(id).is_some_and(|client| client.blocked.is_some())
    }

    pub(super) fn start_waiting(&mut self, id: ClientId, blocked: Blocked) {
        let Some(client) = self.clients.get_mut(&id).map(std::rc::Rc::make_mut) else { return };
        for key in &blocked.keys {
            self.waiters.queues.insert(Place::new(client.db, key, blocked.awaited, blocked.arrival), id);
        }
        if let Some(deadline) = blocked.deadline {
            self.waiters.timeouts.insert((deadline, blocked.arrival), id);
        }
        if blocked.claim.is_some() {
            self.waiters.claimers.insert(id, ());
        }
        self.waiters.count += 1;
        client.blocked = Some(blocked);
    }

    pub(super) fn stop_waiting(&mut self, id: ClientId) -> Option<Blocked> {
        let client = self.client_mut(id)?;
        let (db, blocked) = (client.db, client.blocked.take()?);
        for key in &blocked.keys {
            self.waiters.queues.remove(&Place::new(db, key, blocked.awaited, blocked.arrival));
        }
        if let Some(deadline) = blocked.deadline {
            self.waiters.timeouts.remove(&(deadline, blocked.arrival));
        }
        self.waiters.claimers.remove(&id);
        self.waiters.count -= 1;
        Some(blocked)
    }

    /// Ends a wait with `reply`, or as a timeout does. Says whether the client was blocked.
    pub(crate) fn unblock(&mut self, id: ClientId, error: Option<Reply>) -> bool {
        let Some(blocked) = self.stop_waiting(id) else { return false };
        let reply = error.unwrap_or_else(|| match blocked.command.name {
            "wait" => Reply::Integer(self.replicas_with_writes_of(Some(id))),
            "debug|sleep" => Reply::ok(),
            _ => Reply::NilArray,
        });
        self.stats.count_call(blocked.command, &reply);
        if blocked.command.blocks() {
            self.log_if_slow(Some(id), blocked.command, &blocked.argv, call_work(&blocked.argv));
        }
        self.answer_late(id, reply);
        true
    }

    pub(super) fn time_out_waiters(&mut self) {
        while let Some(&(_, id)) = self.waiters.timeouts.first().filter(|((at, _), _)| *at <= self.now()) {
            self.unblock(id, None);
        }
    }

    pub(super) fn serve_waiters(&mut self) {
        while let Some((db, key)) = self.waiters.ready.pop_front().or_else(|| self.due_claim()) {
            for queue in [Awaited::List, Awaited::SortedSet, Awaited::Stream] {
                self.serve_queue(db, &key, queue);
            }
        }
    }

    fn serve_queue(&mut self, db: usize, key: &Bytes, queue: Awaited) {
        let mut served_up_to = 0;
        while let Some((arrival, id)) = self.waiters.next(db, key, queue, served_up_to) {
            served_up_to = arrival;
            let holds_awaited = matches!(
                (queue, self.databases[db].get(key).map(|entry| &entry.value)),
                (Awaited::List, Some(Value::List(_)))
                    | (Awaited::SortedSet, Some(Value::SortedSet(_)))
                    | (Awaited::Stream, Some(Value::Stream(_)))
            );
            let awaited =
                self.client(id).and_then(|client| client.blocked.as_ref()).map(|blocked| blocked.awaited);
            if holds_awaited || awaited == Some(Awaited::Group) {
                self.retry(id);
            } else if queue != Awaited::Stream {
                return;
            }
        }
    }

    fn retry(&mut self, id: ClientId) {
        let Some(blocked) = self.stop_waiting(id) else { return };
        let reply = self.call(id, Origin::Wake, blocked.command, &blocked.argv);
        if self.stop_waiting(id).is_some() {
            // Still nothing for it: it keeps its place and its deadline.
            self.start_waiting(id, blocked);
        } else {
            self.answer_late(id, reply);
        }
    }
}

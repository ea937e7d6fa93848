//! The part of the engine's state that decides what it does next, for the race finder.
//!
//! Statistics, absolute time and the numbers of connections are left out, so that more states are
//! equal. That is sound only while no command shows them, and [`Reveals`](super::Reveals) says when one has.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::rc::Rc;

use redstep_base::fingerprint::{Fingerprinter, fingerprint};

use crate::engine::blocking::Blocked;
use crate::engine::client::Client;
use crate::engine::values::Value;
use crate::engine::{ClientId, Engine, Reply};

fn are_alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::List(a), Value::List(b)) => a.is_like(b),
        (Value::Hash(a), Value::Hash(b)) if Rc::ptr_eq(a, b) => true,
        (Value::Set(a), Value::Set(b)) if Rc::ptr_eq(a, b) => true,
        (Value::SortedSet(a), Value::SortedSet(b)) if Rc::ptr_eq(a, b) => true,
        (Value::Stream(a), Value::Stream(b)) if Rc::ptr_eq(a, b) => true,
        _ => fingerprint(a) == fingerprint(b) && a.field_expiries().eq(b.field_expiries()),
    }
}

#[doc(hidden)]
impl Engine {
    /// Every key, with its value and the time that it has left.
    pub fn hash_data(&self, state: &mut Fingerprinter) {
        for (number, database) in self.databases.iter().enumerate().filter(|(_, db)| !db.entries().is_empty())
        {
            (number, database.entries().len()).hash(state);
            for (key, entry) in database.entries().iter() {
                (key, &entry.value, entry.expires_at.map(|at| at.wrapping_sub(self.now()))).hash(state);
                for (field, at) in entry.value.field_expiries() {
                    (field, at.wrapping_sub(self.now())).hash(state);
                }
            }
        }
        state.write_usize(usize::MAX);
    }

    /// Whether a copy has the same data. The cost follows what either has written since.
    pub fn has_data_of(&self, copy: &Self) -> bool {
        self.compare_data(copy, |ours, theirs| ours == theirs)
    }

    /// The same, but keys that expire may do so at other times.
    pub fn has_values_of(&self, copy: &Self) -> bool {
        self.compare_data(copy, |ours, theirs| ours.is_some() == theirs.is_some())
    }

    fn compare_data(&self, copy: &Self, expire_alike: fn(Option<u64>, Option<u64>) -> bool) -> bool {
        self.databases.iter().zip(copy.databases.iter()).all(|(ours, theirs)| {
            ours.entries().is_like(theirs.entries(), |a, b| {
                expire_alike(a.expires_at, b.expires_at)
                    && a.bytes == b.bytes
                    && are_alike(&a.value, &b.value)
            })
        })
    }

    /// What belongs to no key and no connection.
    pub fn hash_server(&self, state: &mut Fingerprinter) {
        (&self.random, &self.scripts, &self.config, self.busy.is_some()).hash(state);
        self.acl.hash(state);
        self.hash_pause(state);
        self.hash_eviction(state);
        self.hash_replication(state);
    }

    /// The number that the next connection gets.
    pub fn hash_identities(&self, state: &mut Fingerprinter) {
        self.last_client.hash(state);
    }

    /// One connection, without its place among other waiters.
    pub fn hash_connection(&self, id: ClientId, state: &mut Fingerprinter) {
        let Some(client) = self.client(id) else { return state.write_u8(0) };
        // Spelt out, so that a new field cannot be forgotten here.
        let Client {
            db,
            protocol,
            replies,
            blocked,
            backlog,
            transaction,
            watching,
            subscribed,
            tracking,
            tracked_keys,
            user,
            signed_in,
            closing,
            name,
            library_name: _,
            library_version: _,
            no_evict: _,
            no_touch,
            address: _,
            local_address: _,
            connected_at: _,
            active_at: _,
            last_command: _,
            commands: _,
            unread_bytes: _,
            unwritten_bytes: _,
        } = client;
        (1u8, db, protocol, replies, backlog, watching, subscribed, closing, name, no_touch).hash(state);
        (tracking, tracked_keys, signed_in, (!self.acl.is_open()).then_some(user)).hash(state);
        transaction.as_ref().map(|transaction| (transaction.doomed, transaction.queued.len())).hash(state);
        // Otherwise the queued commands decide the flags.
        transaction.iter().filter(|open| open.doomed).for_each(|doomed| doomed.flags.hash(state));
        transaction
            .iter()
            .flat_map(|transaction| transaction.queued.iter())
            .for_each(|(_, argv)| argv.hash(state));
        let wait = |Blocked { argv, deadline, .. }: &Blocked| {
            (argv.clone(), deadline.map(|at| at.wrapping_sub(self.now())))
        };
        blocked.as_ref().map(wait).hash(state);
        self.hash_last_write(id, state);
    }

    /// How many clients are ahead of this one for each key that it waits on.
    pub fn hash_turn(&self, id: ClientId, state: &mut Fingerprinter) {
        let Some(client) = self.client(id) else { return };
        self.place_in_pause(id).hash(state);
        for key in client.blocked.iter().flat_map(|blocked| &blocked.keys) {
            self.waiters.on(client.db, key).position(|waiter| waiter == id).hash(state);
        }
    }
}

pub fn hash_reply(reply: &Reply, state: &mut Fingerprinter) {
    let mut pending = vec![reply];
    while let Some(reply) = pending.pop() {
        discriminant(reply).hash(state);
        match reply {
            Reply::Status(text) | Reply::Error(text) | Reply::Bulk(text) | Reply::BigNumber(text) => {
                text.hash(state)
            }
            Reply::Verbatim { format, text } => (format, text).hash(state),
            Reply::Integer(number) => number.hash(state),
            Reply::Double(number) => number.to_bits().hash(state),
            Reply::Boolean(flag) => flag.hash(state),
            Reply::Nil | Reply::NilArray | Reply::Null => {}
            Reply::Array(items) | Reply::Set(items) | Reply::Push(items) | Reply::Frames(items) => {
                items.len().hash(state);
                pending.extend(items);
            }
            Reply::Map(pairs) => {
                pairs.len().hash(state);
                pending.extend(pairs.iter().flat_map(|(key, value)| [key, value]));
            }
        }
    }
}

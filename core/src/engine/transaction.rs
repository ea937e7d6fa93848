//! MULTI's queue, EXEC's run through it, and WATCH.

use std::collections::VecDeque;

use super::collections::{SortedMap, Tree};
use super::context::Origin;
use super::error::CommandError;
use super::memory::request_bytes;
use super::table::Command;
use super::{ClientId, Engine, Reply};
use crate::Bytes;

pub(crate) type Queued = (&'static Command, Vec<Bytes>);

#[derive(Clone, Default)]
pub(crate) struct Transaction {
    pub queued: Tree<Queued>,
    pub bytes: u64,
    /// A command was refused, so EXEC will abort.
    pub doomed: bool,
    /// The flags of all commands that were queued before any was refused.
    pub flags: u32,
}

/// How far an EXEC has come. A busy script can hold one half way.
#[derive(Clone)]
pub(crate) struct Progress {
    pub replies: Vec<Reply>,
    pub remaining: VecDeque<Queued>,
}

/// One client's WATCHes.
#[derive(Clone, Default, Hash)]
pub(crate) struct Watching {
    pub keys: SortedMap<(usize, Bytes), ()>,
    pub broken: bool,
}

/// Who watches each key.
pub(crate) type Watches = SortedMap<(usize, Bytes, ClientId), ()>;

impl Engine {
    pub(super) fn queue(&mut self, id: ClientId, command: &'static Command, argv: &[Bytes]) -> Reply {
        let limit = self.limits.data_bytes;
        if let Some(transaction) = self.client_mut(id).and_then(|client| client.transaction.as_mut()) {
            transaction.bytes += request_bytes(argv);
            if transaction.bytes > limit {
                return self.reject(
                    id,
                    Some(command),
                    CommandError::limit("the transaction", limit, "bytes"),
                );
            }
            if !transaction.doomed {
                transaction.flags |= command.flags;
            }
            transaction.queued.push((command, argv.to_vec()));
        }
        Reply::status("QUEUED")
    }

    /// Runs the remaining commands. If one leaves the server busy, the rest wait with it.
    pub(crate) fn run_transaction(&mut self, id: ClientId, mut progress: Progress) -> Reply {
        let mut reply_bytes = 0;
        while let Some((command, argv)) = progress.remaining.pop_front() {
            let mut reply = self.call(id, Origin::Transaction, command, &argv);
            if let Some(busy) = &mut self.busy {
                busy.transaction = Some(progress);
                return Reply::Nil;
            }
            match self.check_reply_size(reply_bytes + reply.weight()) {
                Err(error) if !command.writes() => reply = error.into(),
                _ => reply_bytes += reply.weight(),
            }
            progress.replies.push(reply);
        }
        Reply::Array(progress.replies)
    }

    /// Ends the client's transaction and watches, and gives the transaction.
    pub(crate) fn discard(&mut self, id: ClientId) -> Option<Transaction> {
        self.unwatch(id);
        self.client_mut(id)?.transaction.take()
    }

    pub(crate) fn watch(&mut self, id: ClientId, db: usize, key: &Bytes) {
        if let Some(client) = self.client_mut(id).filter(|client| !client.watching.broken) {
            client.watching.keys.insert((db, key.clone()), ());
            self.watches.insert((db, key.clone(), id), ());
        }
    }

    pub(crate) fn unwatch(&mut self, id: ClientId) {
        let Some(client) = self.client_mut(id) else { return };
        for ((db, key), ()) in std::mem::take(&mut client.watching).keys.iter() {
            self.watches.remove(&(*db, key.clone(), id));
        }
    }

    pub(super) fn break_watches(&mut self, db: usize, key: &Bytes) {
        if self.watches.is_empty() {
            return;
        }
        let (first, last) = ((db, key.clone(), ClientId::FIRST), (db, key.clone(), ClientId::LAST));
        while let Some(&((_, _, id), ())) = self.watches.between(&first, &last).next() {
            // One broken watch decides EXEC, so the client's others no longer matter.
            self.unwatch(id);
            if let Some(client) = self.client_mut(id) {
                client.watching.broken = true;
            }
        }
    }
}

//! ACL LOG: the commands and sign-ins that were refused, newest first.

use redstep_base::collections::Tree;

use crate::Bytes;
use crate::engine::{ClientId, Engine, Reply};

/// A refusal that repeats one of the last few, and soon enough, only adds to its count.
const GROUPED_ENTRIES: usize = 10;
const GROUPED_MS: u64 = 60_000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reason {
    Auth,
    Command,
    Key,
    Channel,
}

#[derive(Clone, PartialEq)]
pub(super) struct Refusal {
    pub reason: Reason,
    /// `toplevel`, `multi` or `lua`.
    pub context: &'static str,
    pub object: Bytes,
    pub user: Bytes,
}

#[derive(Clone)]
struct Entry {
    refusal: Refusal,
    count: u64,
    client: Bytes,
    id: u64,
    created_at: u64,
    updated_at: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Log {
    entries: Tree<Entry>,
    made: u64,
}

impl Log {
    pub fn clear(&mut self) {
        self.entries = Tree::default();
    }

    pub fn describe(&self, count: usize, now: u64) -> Reply {
        Reply::array(self.entries.range(0..count).map(|entry| {
            Reply::fields(vec![
                ("count", entry.count.into()),
                ("reason", Reply::bulk(["auth", "command", "key", "channel"][entry.refusal.reason as usize])),
                ("context", Reply::bulk(entry.refusal.context)),
                ("object", Reply::bulk(&entry.refusal.object)),
                ("username", Reply::bulk(&entry.refusal.user)),
                ("age-seconds", Reply::Double(now.saturating_sub(entry.updated_at) as f64 / 1000.0)),
                ("client-info", Reply::bulk(&entry.client)),
                ("entry-id", entry.id.into()),
                ("timestamp-created", entry.created_at.into()),
                ("timestamp-last-updated", entry.updated_at.into()),
            ])
        }))
    }
}

impl Engine {
    pub(super) fn log_refusal(&mut self, id: ClientId, refusal: Refusal) {
        self.stats.denials[refusal.reason as usize] += 1;
        let (now, client) = (self.now(), self.describe_client(id).unwrap_or_default().into());
        let log = &mut self.acl.log;
        let repeats = |old: &Entry| old.refusal == refusal && now.abs_diff(old.updated_at) <= GROUPED_MS;
        let earlier = log.entries.range(0..GROUPED_ENTRIES).position(repeats);
        let entry = match earlier.and_then(|at| log.entries.remove(at)) {
            Some(old) => Entry { count: old.count + 1, client, updated_at: now, ..old },
            None => {
                log.made += 1;
                Entry { refusal, count: 1, client, id: log.made - 1, created_at: now, updated_at: now }
            }
        };
        log.entries.insert(0, entry);
        while log.entries.len() as u64 > self.config.settings().acllog_max_len as u64 {
            log.entries.remove(log.entries.len() - 1);
        }
    }
}

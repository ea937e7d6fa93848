//! Hands what DUMP gave to a later RESTORE.

use redstep::Bytes;
use redstep::console::split_line;

use super::generate::{OTHERS_PAYLOAD, REDIS_PAYLOAD};
use super::leeway::{Leeway, command_name};
use crate::transcript::Action;

/// The first bytes of their payloads.
const HASH_TABLES: [u8; 3] = [2, 4, 24];

/// These go on with the soonest time at which a field expires.
const EXPIRING_HASHES: [u8; 2] = [24, 25];

#[derive(Default)]
pub struct Payloads {
    ours: Bytes,
    theirs: Bytes,
    has_dumped_hash_table: bool,
}

impl Payloads {
    pub fn note(&mut self, action: &Action, ours: &[String], theirs: &[String]) {
        let payload =
            |lines: &[String]| split_line(lines.first().filter(|line| line.starts_with('"'))?).ok()?.pop();
        if command_name(action) == "dump" {
            (self.ours, self.theirs) =
                (payload(ours).unwrap_or_default(), payload(theirs).unwrap_or_default());
            self.has_dumped_hash_table |= self.theirs.first().is_some_and(|kind| HASH_TABLES.contains(kind));
        }
    }

    /// Whether `action` would restore a field that has expired, which Redis removes only when it next looks.
    pub fn is_too_late(&self, action: &Action, now: u64) -> bool {
        let Some((kind, rest)) = self.theirs.split_first() else { return false };
        command_name(action) == "restore"
            && EXPIRING_HASHES.contains(kind)
            && rest.first_chunk().is_some_and(|soonest| u64::from_le_bytes(*soonest) <= now)
    }

    /// The action for the engine, and for Redis.
    pub fn fill_in(&self, action: &Action) -> (Action, Action) {
        let with = |others: &Bytes| {
            let mut action = action.clone();
            if let Action::Send { command, .. } = &mut action {
                for word in command {
                    if &word[..] == REDIS_PAYLOAD.as_bytes() {
                        *word = self.theirs.clone();
                    } else if &word[..] == OTHERS_PAYLOAD.as_bytes() {
                        *word = others.clone();
                    }
                }
            }
            action
        };
        (with(&self.theirs), with(&self.ours))
    }

    /// A hash table that has shrunk is restored as a small value, in the order of its payload.
    pub fn widen(&self, action: &Action, leeway: Leeway) -> Leeway {
        if self.has_dumped_hash_table && Leeway::of(action) == Leeway::Order { Leeway::Order } else { leeway }
    }
}

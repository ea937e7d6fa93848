//! The ACL categories, which follow from a command's group and flags.

use super::flag::*;
use super::{Command, Group};

/// In the order in which Redis gives them.
pub(crate) const CATEGORIES: [&str; 22] = [
    "keyspace",
    "read",
    "write",
    "set",
    "sortedset",
    "list",
    "hash",
    "string",
    "array",
    "bitmap",
    "hyperloglog",
    "geo",
    "stream",
    "pubsub",
    "admin",
    "fast",
    "slow",
    "blocking",
    "dangerous",
    "connection",
    "transaction",
    "scripting",
];

impl Command {
    /// Whether it is in one of `CATEGORIES`.
    pub(crate) fn is_in(&self, category: &str) -> bool {
        let within = |group| self.group == group && (self.subcommands.is_empty() || self.arity == -1);
        let starts = |names: &str| names.split(' ').any(|name| self.name.starts_with(name));
        match category {
            "keyspace" => (within(Group::Generic) && !starts("sort wait")) || starts("flush swapdb dbsize"),
            "read" => self.is(READONLY) && !within(Group::Scripting),
            "write" => self.is(WRITE),
            "set" => within(Group::Set) || starts("sort"),
            "sortedset" => within(Group::SortedSet) || starts("sort"),
            "list" => within(Group::List) || starts("sort"),
            "pubsub" => self.is(PUBSUB),
            "admin" => self.is(ADMIN) || starts("role"),
            "fast" => self.is(FAST),
            "slow" => !self.is(FAST),
            "blocking" => self.is(BLOCKING),
            "dangerous" => self.is(ADMIN | DANGEROUS),
            "connection" => within(Group::Connection) || starts("command wait"),
            "transaction" => within(Group::Transactions),
            _ => within(self.group) && self.group.name() == category,
        }
    }
}

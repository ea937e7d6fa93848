//! One description of each command drives dispatch, `redis.call`, COMMAND, hints and the reference.

mod categories;
mod key_use;
mod keys;
mod left_out;
mod lookup;

pub(crate) use categories::CATEGORIES;
pub(crate) use key_use::KeyUse;
pub(crate) use keys::Keys;
#[cfg(test)]
pub(crate) use left_out::{LEFT_OUT, MODULES};
pub(crate) use lookup::{Unresolved, all_with_subcommands, resolve};
pub use lookup::{all, find};

use super::commands::introspection::help;
use super::reveals::Sees;
use super::{Args, Context, Reply, Result};

pub(crate) type Handler = fn(&mut Context, Args) -> Result<Reply>;

/// A command or subcommand.
#[derive(Clone, Copy)]
pub struct Command {
    /// In lower case; a subcommand is written `client|list`.
    pub name: &'static str,
    /// The number of words, name included; `-n` means at least `n`.
    pub arity: i8,
    pub group: Group,
    /// What follows the name, such as `key [key ...] timeout`.
    pub syntax: &'static str,
    /// One line of help in English.
    pub summary: &'static str,
    /// The same in Chinese.
    pub summary_zh: &'static str,
    pub subcommands: &'static [Command],
    pub(crate) flags: Flags,
    pub(crate) keys: Keys,
    pub(crate) sees: Sees,
    pub(crate) handler: Handler,
}

/// A family of commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Group {
    String,
    Bitmap,
    Generic,
    List,
    Hash,
    Set,
    SortedSet,
    Stream,
    HyperLogLog,
    Geo,
    PubSub,
    Transactions,
    Scripting,
    Connection,
    Server,
}

pub(crate) type Flags = u32;

/// The flags that COMMAND reports, in its order, and then some that it does not.
pub(crate) mod flag {
    use super::Flags;

    pub const WRITE: Flags = 1 << 0;
    pub const READONLY: Flags = 1 << 1;
    pub const DENYOOM: Flags = 1 << 2;
    pub const ADMIN: Flags = 1 << 3;
    pub const PUBSUB: Flags = 1 << 4;
    pub const NOSCRIPT: Flags = 1 << 5;
    pub const BLOCKING: Flags = 1 << 6;
    pub const LOADING: Flags = 1 << 7;
    pub const STALE: Flags = 1 << 8;
    pub const SKIP_MONITOR: Flags = 1 << 9;
    pub const SKIP_SLOWLOG: Flags = 1 << 10;
    pub const FAST: Flags = 1 << 11;
    pub const NO_AUTH: Flags = 1 << 12;
    pub const NO_MANDATORY_KEYS: Flags = 1 << 13;
    pub const NO_MULTI: Flags = 1 << 14;
    pub const ALLOW_BUSY: Flags = 1 << 15;
    /// In the ACL category `@dangerous`, which ADMIN implies.
    pub const DANGEROUS: Flags = 1 << 16;
    /// Has an effect beyond its reply, so read-only scripts may not call it.
    pub const MAY_REPLICATE: Flags = 1 << 17;
    /// A RESP2 connection may send it while subscribed.
    pub const WHILE_SUBSCRIBED: Flags = 1 << 18;
    /// Runs at once inside MULTI.
    pub const NOT_QUEUED: Flags = 1 << 19;

    pub const ANY_TIME: Flags = LOADING | STALE;
}

impl Group {
    /// Starts a table entry, which the builder methods of [`Command`] complete.
    pub(crate) const fn command(
        self,
        name: &'static str,
        arity: i8,
        flags: Flags,
        sees: Sees,
        handler: Handler,
    ) -> Command {
        let (syntax, summary, summary_zh) = ("", "", "");
        Command {
            name,
            arity,
            group: self,
            syntax,
            summary,
            summary_zh,
            subcommands: &[],
            flags,
            keys: Keys::None,
            sees,
            handler,
        }
    }

    /// A command that does nothing without one of its subcommands.
    pub(crate) const fn container(self, name: &'static str, subcommands: &'static [Command]) -> Command {
        // Its arity demands a subcommand, so its own handler never runs.
        Command { subcommands, ..self.command(name, -2, 0, Sees::Keys, help) }
    }

    /// A container's HELP, named like `client|help`.
    pub(crate) const fn help(self, name: &'static str) -> Command {
        self.command(name, 2, flag::ANY_TIME, Sees::Keys, help).about("List the subcommands.", "列出子命令。")
    }

    /// The name that COMMAND DOCS and redis-cli's HELP use.
    pub fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Bitmap => "bitmap",
            Self::Generic => "generic",
            Self::List => "list",
            Self::Hash => "hash",
            Self::Set => "set",
            Self::SortedSet => "sorted-set",
            Self::Stream => "stream",
            Self::HyperLogLog => "hyperloglog",
            Self::Geo => "geo",
            Self::PubSub => "pubsub",
            Self::Transactions => "transactions",
            Self::Scripting => "scripting",
            Self::Connection => "connection",
            Self::Server => "server",
        }
    }
}

impl Command {
    pub(crate) const fn syntax(self, syntax: &'static str) -> Self {
        Self { syntax, ..self }
    }

    pub(crate) const fn about(self, summary: &'static str, summary_zh: &'static str) -> Self {
        Self { summary, summary_zh, ..self }
    }

    /// The first argument is the only key.
    pub(crate) const fn key(self) -> Self {
        self.keys(1, 1, 1)
    }

    /// Positions count from the command's name; a negative `last` counts from the end.
    pub(crate) const fn keys(self, first: u8, last: i8, step: u8) -> Self {
        self.movable_keys(Keys::Range { first, last, step })
    }

    pub(crate) const fn movable_keys(self, keys: Keys) -> Self {
        Self { keys, ..self }
    }

    pub(crate) const fn with_subcommands(self, subcommands: &'static [Command]) -> Self {
        Self { subcommands, ..self }
    }

    /// Whether it has any of these flags.
    pub(crate) fn is(&self, flags: Flags) -> bool {
        self.flags & flags != 0
    }

    /// Whether it may change the keyspace.
    pub fn writes(&self) -> bool {
        self.is(flag::WRITE)
    }

    /// To Redis, DEBUG is one command, and what follows is only its first argument.
    pub(crate) fn name_in_redis(&self) -> &'static str {
        if self.name.starts_with("debug|") { "debug" } else { self.name }
    }

    pub(crate) fn uses_keyspace(&self) -> bool {
        self.is(flag::WRITE | flag::READONLY | flag::MAY_REPLICATE | flag::NO_MANDATORY_KEYS)
    }

    /// Whether it may wait before it answers.
    pub fn blocks(&self) -> bool {
        self.is(flag::BLOCKING)
    }

    /// The name as people type it: `CLIENT LIST`.
    pub fn title(&self) -> String {
        self.name.to_ascii_uppercase().replace('|', " ")
    }

    pub fn subcommand(&self, word: &[u8]) -> Option<&'static Command> {
        self.subcommands
            .iter()
            .find(|sub| word.eq_ignore_ascii_case(&sub.name.as_bytes()[self.name.len() + 1..]))
    }

    pub(crate) fn accepts(&self, words: usize) -> bool {
        let least = usize::from(self.arity.unsigned_abs());
        words == least || (self.arity < 0 && words > least)
    }

    /// How many words its name takes.
    pub(crate) fn name_words(&self) -> usize {
        1 + usize::from(self.name.bytes().any(|byte| byte == b'|'))
    }
}

//! What a command shows of the state that fingerprints leave out.

use super::table::Command;
use crate::Bytes;

bitflags::bitflags! {
    /// What the commands that ran have depended on, beyond keys and values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Reveals: u8 {
        /// Absolute time.
        const CLOCK = 1;
        /// How long a key has left. Fingerprints hold that, but it changes while nothing else does.
        const COUNTDOWN = 2;
        /// Which connection is which.
        const IDENTITY = 4;
        /// Anything else that fingerprints leave out.
        const HISTORY = 8;
    }
}

impl Reveals {
    pub fn of(command: &Command, argv: &[Bytes]) -> Self {
        let has =
            |words: &[&str]| argv[1..].iter().any(|argument| words.iter().any(|word| argument.is(word)));
        match command.name {
            "time" | "lastsave" | "expireat" | "pexpireat" | "expiretime" | "pexpiretime" => Self::CLOCK,
            "xclaim" | "xautoclaim" => Self::CLOCK,
            "xpending" if argv.len() > 3 => Self::CLOCK,
            "xadd" if has(&["*"]) => Self::CLOCK,
            "xreadgroup" if has(&["claim"]) => Self::CLOCK,
            "hexpireat" | "hpexpireat" | "hexpiretime" | "hpexpiretime" => Self::CLOCK,
            "hexpire" | "hpexpire" if has(&["gt", "lt"]) => Self::COUNTDOWN,
            "httl" | "hpttl" => Self::COUNTDOWN,
            "set" | "getex" | "msetex" | "increx" | "hgetex" | "hsetex" | "restore"
                if has(&["exat", "pxat", "absttl"]) =>
            {
                Self::CLOCK
            }
            "expire" | "pexpire" if has(&["gt", "lt"]) => Self::COUNTDOWN,
            "ttl" | "pttl" => Self::COUNTDOWN,
            "hello" | "client|id" | "client|unblock" => Self::IDENTITY,
            "xinfo|stream" if has(&["full"]) => Self::HISTORY,
            "info" | "monitor" | "debug" | "client|list" | "client|info" | "client|kill"
            | "xinfo|consumers" => Self::HISTORY,
            "config|set" if has(&["maxmemory", "maxmemory-policy"]) => Self::HISTORY,
            name if ["object|", "memory|", "debug|", "slowlog|"]
                .iter()
                .any(|family| name.starts_with(family)) =>
            {
                Self::HISTORY
            }
            _ => Self::empty(),
        }
    }
}

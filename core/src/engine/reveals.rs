//! What a command depends on, which decides the shortcuts that the race finder may take.

use super::table::Command;
use crate::Bytes;

bitflags::bitflags! {
    /// What the commands that ran have depended on, beyond their own keys.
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
        /// Shared state that no footprint lists.
        const SERVER = 16;
        /// More of a name or a value than whether it equals another.
        const SPELLING = 32;
        /// A random draw that the seed decided.
        const SEED = 64;
    }
}

/// A column of the command table. A row that claims too little can make a proof false, while one
/// that claims too much only makes it slower.
#[derive(Clone, Copy)]
pub(crate) enum Sees {
    /// Its own connection, and the keys or channels that it names. It may set a relative expiry.
    Keys,
    /// Also the bytes inside a value, or the order of members or fields.
    Spelling,
    /// Also keys that it does not name, the configuration, the script cache or others' subscriptions.
    Server,
    /// Both of those.
    Keyspace,
    Clock,
    /// The time that a key has left.
    Countdown,
    /// The numbers of connections.
    Identity,
    /// Statistics, encodings, or anything else that earlier commands have left behind.
    History,
    /// The clock, the bytes inside a value, and history.
    Everything,
    /// It depends on the request's words.
    Depends(fn(&[Bytes]) -> Sees),
}

impl Sees {
    fn reveals(self, argv: &[Bytes]) -> Reveals {
        match self {
            Self::Keys => Reveals::empty(),
            Self::Spelling => Reveals::SPELLING,
            Self::Server => Reveals::SERVER,
            Self::Keyspace => Reveals::SERVER | Reveals::SPELLING,
            Self::Clock => Reveals::CLOCK,
            Self::Countdown => Reveals::COUNTDOWN,
            Self::Identity => Reveals::IDENTITY | Reveals::SERVER,
            Self::History => Reveals::HISTORY | Reveals::SERVER,
            Self::Everything => Reveals::CLOCK | Reveals::SPELLING | Reveals::HISTORY | Reveals::SERVER,
            Self::Depends(sees) => sees(argv).reveals(argv),
        }
    }
}

impl Reveals {
    pub fn of(command: &Command, argv: &[Bytes]) -> Self {
        command.sees.reveals(argv)
    }
}

fn has(argv: &[Bytes], words: &[&str]) -> bool {
    argv[1..].iter().any(|argument| words.iter().any(|word| argument.is(word)))
}

/// For a command that may be given an absolute expiry.
pub(crate) fn expiry(argv: &[Bytes]) -> Sees {
    if has(argv, &["exat", "pxat", "absttl"]) { Sees::Clock } else { Sees::Keys }
}

/// For SET and DELEX, which may also compare a digest.
pub(crate) fn condition(argv: &[Bytes]) -> Sees {
    match (expiry(argv), has(argv, &["ifdeq", "ifdne"])) {
        (sees, false) => sees,
        (Sees::Keys, true) => Sees::Spelling,
        (_, true) => Sees::Everything,
    }
}

/// For a command that may compare a new expiry with the old.
pub(crate) fn comparison(argv: &[Bytes]) -> Sees {
    if has(argv, &["gt", "lt"]) { Sees::Countdown } else { Sees::Keys }
}

pub(crate) fn config(argv: &[Bytes]) -> Sees {
    if has(argv, &["maxmemory", "maxmemory-policy"]) { Sees::History } else { Sees::Server }
}

pub(crate) fn tracking(argv: &[Bytes]) -> Sees {
    if has(argv, &["redirect"]) { Sees::Identity } else { Sees::Server }
}

/// Leaving every channel gives a reply for each, in the order of their names.
pub(crate) fn leaving(argv: &[Bytes]) -> Sees {
    if argv.len() == 1 { Sees::Spelling } else { Sees::Keys }
}

/// Stream commands read the clock for a new ID or an idle time.
pub(crate) fn stream(argv: &[Bytes]) -> Sees {
    match &argv[0] {
        name if name.is("xinfo") && has(argv, &["full"]) => Sees::History,
        name if name.is("xadd") && has(argv, &["idmpauto"]) => Sees::Everything,
        name if name.is("xadd") && has(argv, &["*"]) => Sees::Clock,
        name if name.is("xpending") && argv.len() > 3 => Sees::Clock,
        // The summary lists consumers in the order of their names.
        name if name.is("xpending") => Sees::Spelling,
        name if name.is("xreadgroup") && has(argv, &["claim"]) => Sees::Clock,
        _ => Sees::Keys,
    }
}

//! Keys and channels, as the page draws them.

use crate::Actor;

crate::data! {
    /// A key's or a channel's card. Keys come first, by name, with the missing ones that someone waits on
    /// or the lesson draws; then channels and patterns.
    pub struct Key {
        /// Tells cards apart, and stays the same from step to step.
        pub id: String,
        /// Readable: UTF-8 as it is, other bytes as `\xNN`. So are all the strings in `items`.
        pub name: String,
        pub db: u32,
        /// Whether `Request::Evict` can remove it.
        pub evictable: bool,
        pub kind: KeyKind,
        pub drawing: Drawing,
        /// Elements in all; bytes, for a string.
        pub length: u32,
        /// The index of `items[0]`.
        pub first: u32,
        /// At most [`KEY_ITEMS`] of them. A string has one.
        pub items: Vec<Item>,
        pub expiry: Option<Expiry>,
        /// Whether the last step created, changed or removed it. A key just removed is drawn once more, as
        /// `KeyKind::Missing`.
        pub changed: bool,
        /// A string's value before the last step changed it.
        pub before: Option<String>,
        /// Blocked clients in the order they will be served, or a channel's listeners.
        pub waiters: Vec<Waiter>,
        /// A stream's consumer groups.
        pub groups: Vec<Group>,
        /// Set where there is more of the name, or there are more groups.
        pub name_excerpt: Option<Excerpt>,
        pub groups_excerpt: Option<Excerpt>,
        /// Drawn in place of the items.
        pub picture: Option<Picture>,
        /// While memory has a limit, what the eviction policy goes by.
        pub usage: Option<Usage>,
    }

    /// The part on show of something long: bytes of a value, bits, groups or pending entries.
    pub struct Excerpt {
        /// For `Request::ScrollKey`, which reaches the rest.
        pub id: String,
        pub first: u32,
        pub count: u32,
        pub total: u32,
        /// False for text of which only the start is shown, until it is scrolled.
        pub is_open: bool,
    }

    pub enum Picture {
        /// `ones` counts the whole string's.
        Bits { bits: Vec<Bit>, columns: u32, ones: u32, excerpt: Excerpt },
        /// A HyperLogLog's count, and what that was if the last step changed it.
        Estimate { now: u32, before: Option<u32> },
        /// The longitude and latitude of each item.
        Points(Vec<(f64, f64)>),
    }

    #[derive(Copy)]
    pub struct Bit {
        pub is_set: bool,
        pub changed: bool,
    }

    #[derive(Copy)]
    pub enum Usage {
        /// OBJECT IDLETIME.
        IdleSeconds(u32),
        /// OBJECT FREQ.
        Frequency(u32),
    }

    /// The keys' memory against what `maxmemory` leaves for them, in bytes.
    pub struct Memory {
        pub used: f64,
        pub room: f64,
        pub policy: String,
        pub evicted_keys: u32,
    }

    #[derive(Copy, Eq)]
    pub enum KeyKind {
        Missing,
        String,
        List,
        Hash,
        Set,
        SortedSet,
        Stream,
        Channel,
        Pattern,
    }

    /// How the lesson would have the key drawn.
    #[derive(Copy)]
    pub enum Drawing {
        Plain,
        /// A list as slots, with this capacity; 0 when it has none.
        Queue(u32),
        /// A sorted set whose scores are Unix milliseconds, on a line with "now".
        Times,
        /// A string as a grid of bits, with this many columns; 0 leaves that to the page.
        Bits(u32),
        /// A sorted set of places, on a plane.
        Points,
    }

    /// | Kind | `name` | `value` |
    /// |---|---|---|
    /// | string, list, set | empty | the value or element |
    /// | hash | field | value |
    /// | sorted set | member | score, as Redis prints it |
    /// | stream | ID | `field value` pairs, joined by `, ` |
    #[derive(Default)]
    pub struct Item {
        pub name: String,
        pub value: String,
        /// Added or changed by the last step.
        pub changed: bool,
        /// When a hash's field expires.
        pub expires_at: Option<f64>,
        /// Set where the name, or the value, is longer than is shown.
        pub name_excerpt: Option<Excerpt>,
        pub value_excerpt: Option<Excerpt>,
    }

    /// The bar runs from `since` to `at`, so the card does not change as the clock moves.
    #[derive(Copy)]
    pub struct Expiry {
        pub since: f64,
        pub at: f64,
    }

    pub struct Waiter {
        pub actor: Actor,
        /// When its timeout ends.
        pub until: Option<f64>,
        /// Messages that a listener has had from this channel or pattern.
        pub heard: u32,
    }

    pub struct Group {
        pub name: String,
        pub last_delivered: String,
        pub pending_count: u32,
        /// At most [`KEY_ITEMS`] of the entries that are not yet acknowledged.
        pub pending: Vec<Pending>,
        pub pending_excerpt: Option<Excerpt>,
    }

    pub struct Pending {
        pub id: String,
        pub consumer: String,
        pub deliveries: u32,
    }
}

/// Items on one card at a time. `Request::ScrollKey` reaches the rest.
pub const KEY_ITEMS: u32 = 20;

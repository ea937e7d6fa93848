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
    pub struct Item {
        pub name: String,
        pub value: String,
        /// Added or changed by the last step.
        pub changed: bool,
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
        /// The first [`KEY_ITEMS`] entries that are not yet acknowledged.
        pub pending: Vec<Pending>,
    }

    pub struct Pending {
        pub id: String,
        pub consumer: String,
        pub deliveries: u32,
    }
}

/// Items on one card at a time. `Request::ScrollKey` reaches the rest.
pub const KEY_ITEMS: u32 = 20;

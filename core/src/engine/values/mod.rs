//! The data types. Each clones cheaply and knows its size without walking its contents.

pub(crate) mod deadlines;
pub(crate) mod hash;
pub(crate) mod hyperloglog;
pub(crate) mod list;
pub(crate) mod members;
pub(crate) mod position;
pub(crate) mod set;
pub(crate) mod sorted_set;
pub(crate) mod stream;
pub(crate) mod string;

use std::rc::Rc;

pub(crate) use hash::Hash;
pub(crate) use list::List;
pub(crate) use set::Set;
pub(crate) use sorted_set::SortedSet;
pub(crate) use stream::Stream;
pub(crate) use string::Str;

use crate::Bytes;

/// Collections sit behind a pointer so that a string key does not pay for their size.
#[derive(Clone, std::hash::Hash)]
pub enum Value {
    String(Str),
    List(Rc<List>),
    Hash(Rc<Hash>),
    Set(Rc<Set>),
    SortedSet(Rc<SortedSet>),
    Stream(Rc<Stream>),
}

/// What the keyspace asks of any value.
pub trait Stored {
    /// Its share of the data limit. The same on every platform, so that histories are too.
    fn bytes(&self) -> u64;
    /// What OBJECT ENCODING answers.
    fn encoding(&self) -> &'static str;
    /// Whether its key should go, as an emptied list's does.
    fn is_spent(&self) -> bool {
        false
    }
    /// The last millisecond at which it has all its parts, if one of them expires.
    fn part_expires_at(&self) -> Option<u64> {
        None
    }
}

/// A type that a command can demand of a key.
pub trait Typed: Default + Into<Value> {
    fn of(value: &Value) -> Option<&Self>;
    fn of_mut(value: &mut Value) -> Option<&mut Self>;
}

impl Value {
    /// What TYPE answers.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::String(_) => "string",
            Self::List(_) => "list",
            Self::Hash(_) => "hash",
            Self::Set(_) => "set",
            Self::SortedSet(_) => "zset",
            Self::Stream(_) => "stream",
        }
    }

    /// A hash's fields that expire, soonest first. The value's `Hash` leaves these times out, as
    /// only the time that is left matters.
    pub fn field_expiries(&self) -> impl Iterator<Item = (&Bytes, u64)> {
        Hash::of(self).into_iter().flat_map(Hash::expiries)
    }

    pub fn stored(&self) -> &dyn Stored {
        match self {
            Self::String(string) => string,
            Self::List(list) => &**list,
            Self::Hash(hash) => &**hash,
            Self::Set(set) => &**set,
            Self::SortedSet(set) => &**set,
            Self::Stream(stream) => &**stream,
        }
    }
}

macro_rules! typed {
    ($variant:ident, $type:ty, $unshare:expr) => {
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }

        impl Typed for $type {
            fn of(value: &Value) -> Option<&Self> {
                if let Value::$variant(typed) = value { Some(typed) } else { None }
            }

            fn of_mut(value: &mut Value) -> Option<&mut Self> {
                if let Value::$variant(typed) = value { Some($unshare(typed)) } else { None }
            }
        }
    };
}

typed!(String, Str, std::convert::identity);
typed!(List, List, Rc::make_mut);
typed!(Hash, Hash, Rc::make_mut);
typed!(Set, Set, Rc::make_mut);
typed!(SortedSet, SortedSet, Rc::make_mut);
typed!(Stream, Stream, Rc::make_mut);

//! Persistent collections: a clone is one reference count, and a change copies one path.
//! History and the race finder clone the engine at every step, so all its state lives in these.

mod dict;
mod sorted_map;
mod tree;

pub use dict::{Dict, hash as hash_bytes};
pub use sorted_map::SortedMap;
pub use tree::Tree;

//! What the engine, Lua and the race finder all build on. It knows nothing of any of them.

mod bytes;
pub mod chance;
pub mod collections;
pub mod fingerprint;
pub mod glob;
pub mod number;
mod order;
pub mod own_errors;
pub mod random;
pub mod token;

pub use bytes::{Bytes, quoted};
pub use order::Order;

//! What a Redis server does, as a deterministic state machine.

pub(crate) mod number;
pub(crate) mod reply;
mod resp;

pub use reply::Reply;

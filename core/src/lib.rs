//! A deterministic, Redis-compatible engine.

mod bytes;
mod engine;
mod limits;

pub use bytes::Bytes;
pub use engine::Reply;
pub use limits::Limits;

//! A deterministic, Redis-compatible engine.

mod bytes;
#[cfg(feature = "console")]
pub mod console;
mod engine;
mod limits;

pub use bytes::Bytes;
pub use engine::Reply;
pub use limits::Limits;

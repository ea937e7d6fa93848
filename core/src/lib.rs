//! A deterministic, Redis-compatible engine.

// The journal and some of the engine's accessors serve only the simulation.
#![cfg_attr(not(feature = "simulation"), allow(dead_code))]

mod bytes;
#[cfg(feature = "console")]
pub mod console;
mod engine;
mod limits;
mod lua;
mod words;

pub use bytes::Bytes;
pub use engine::{ClientId, Engine, Event, LimitError, Reply, table};
pub use limits::Limits;

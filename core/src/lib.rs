//! A deterministic, Redis-compatible engine.

// The journal and some of the engine's accessors serve only the simulation.
#![cfg_attr(not(feature = "simulation"), allow(dead_code))]

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

mod bytes;
#[cfg(feature = "console")]
pub mod console;
mod engine;
#[cfg(feature = "simulation")]
mod fingerprint;
mod limits;
mod lua;
// Public only so that the page's worker and the command-line program can reach it.
#[cfg(feature = "simulation")]
#[doc(hidden)]
pub mod simulation;
mod words;

pub use bytes::Bytes;
pub use engine::{ClientId, Engine, Event, LimitError, Reply, table};
pub use limits::Limits;
pub use lua::{Stopwatch, watch_scripts};

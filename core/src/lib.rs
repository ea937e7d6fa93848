//! A deterministic, Redis-compatible engine.

// The journal, recordings and some accessors are reached only through `inspect`.
#![cfg_attr(not(feature = "simulation"), allow(dead_code))]

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(feature = "console")]
pub mod console;
mod engine;
mod limits;
// Public only so that the command-line program and the npm package can reach it.
#[doc(hidden)]
pub mod server;
mod words;

// Public only so that Redstep's other crates can reach it.
#[cfg(feature = "inspect")]
#[doc(hidden)]
pub use engine::inspect;
pub use engine::{ClientId, Engine, Event, LimitError, Reply, table};
pub use limits::Limits;
pub use redstep_base::Bytes;
pub use redstep_lua::{Stopwatch, watch_scripts};

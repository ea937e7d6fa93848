//! Runs multi-client transcripts on Redstep's engine and on real Redis. See `docs/testing.md`.

mod engine;
mod frame;
#[cfg(not(target_family = "wasm"))]
mod redis;
mod runner;
mod transcript;

pub use engine::Redstep;
#[cfg(not(target_family = "wasm"))]
pub use redis::{RealRedis, RedisProcess};
pub use runner::{Server, check, record};
pub use transcript::Transcript;

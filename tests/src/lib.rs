//! Runs multi-client transcripts on Redstep's engine and on real Redis. See `docs/testing.md`.

#[cfg(not(target_family = "wasm"))]
mod differential;
mod engine;
mod frame;
#[cfg(not(target_family = "wasm"))]
mod redis;
mod runner;
#[cfg(not(target_family = "wasm"))]
mod shipped;
mod transcript;

#[cfg(not(target_family = "wasm"))]
pub use differential::{compare_table_with_redis, compare_with_redis};
pub use engine::Redstep;
#[cfg(not(target_family = "wasm"))]
pub use redis::{RealRedis, RedisProcess};
pub use runner::{Server, check, record};
#[cfg(not(target_family = "wasm"))]
pub use shipped::{Shipped, as_lesson};
pub use transcript::Transcript;

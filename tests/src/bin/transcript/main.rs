//! Records and checks single transcripts, and makes long differential runs.

#[cfg(not(target_family = "wasm"))]
mod native;

#[cfg(not(target_family = "wasm"))]
use native::main;

#[cfg(target_family = "wasm")]
fn main() {}

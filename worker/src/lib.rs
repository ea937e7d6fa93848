//! `redstep` as WebAssembly: the page's worker, and the npm package's engine.

#[cfg(feature = "session")]
mod classroom;
#[cfg(feature = "engine")]
mod engine;
#[cfg(feature = "session")]
mod session;

//! Files, output, time and the exit status. The commands that the npm package shares use only these, since
//! in WebAssembly the standard library's own do nothing.

#[cfg(target_arch = "wasm32")]
mod node;

use std::fmt::Display;
use std::io::Write;
#[cfg(not(target_arch = "wasm32"))]
pub use std::{
    env::args_os as arguments,
    fs::{File, write as write_file},
    io::{stderr, stdout},
    process::ExitCode,
    time::Instant,
};

#[cfg(target_arch = "wasm32")]
pub use {node::*, web_time::Instant};

/// Writes a line to the standard error.
pub fn complain(message: impl Display) {
    _ = writeln!(stderr(), "{message}");
}

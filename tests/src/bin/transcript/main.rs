//! Records and checks single transcripts, and makes long differential runs.

#[cfg(not(target_family = "wasm"))]
mod native;

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    native::run()
}

#[cfg(target_family = "wasm")]
fn main() {}

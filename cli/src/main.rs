//! The `redstep` program.

mod clock;
mod console;
mod grade;
mod lesson;
mod serve;
mod timeline;

use std::io::{self, ErrorKind};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::Instant;

use clap::{Parser, Subcommand};

/// A Redis-compatible engine for learning and testing.
///
/// Without a subcommand, a console like redis-cli's on an engine of its own.
#[derive(Parser)]
#[command(name = "redstep", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Speak RESP on 127.0.0.1, on the real clock
    Serve(serve::Arguments),
    /// Play a lesson and print its timeline
    Run(lesson::RunArguments),
    /// Search every schedule of a lesson for races
    Check(lesson::CheckArguments),
    /// Check handed-in work against a lesson, and print CSV
    Grade(grade::Arguments),
}

fn main() -> ExitCode {
    static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
    redstep::watch_scripts(|| STARTED.elapsed().as_secs_f64() * 1000.0);
    match Arguments::parse().command {
        None => exit_code(console::run()),
        Some(Command::Serve(arguments)) => exit_code(serve::run(&arguments)),
        Some(Command::Run(arguments)) => lesson::run(&arguments),
        Some(Command::Check(arguments)) => lesson::check(&arguments),
        Some(Command::Grade(arguments)) => grade::run(&arguments),
    }
}

fn exit_code(result: io::Result<()>) -> ExitCode {
    match result {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            eprintln!("redstep: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

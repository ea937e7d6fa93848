//! The `redstep` program. Built as WebAssembly it is the npm package's command, without terminal or sockets.

mod check;
#[cfg(not(target_arch = "wasm32"))]
mod clock;
#[cfg(not(target_arch = "wasm32"))]
mod console;
mod grade;
mod lesson;
#[cfg(not(target_arch = "wasm32"))]
mod serve;
#[cfg(target_arch = "wasm32")]
mod site;
mod system;
mod test;
mod timeline;

use std::io::{self, ErrorKind, Write};
use std::sync::LazyLock;

use clap::{Parser, Subcommand};

use system::{ExitCode, Instant, complain, stdout};

const BAD_USAGE: u8 = 2;

/// A Redis-compatible engine for learning and testing.
#[derive(Parser)]
#[command(name = "redstep", version)]
#[cfg_attr(
    not(target_arch = "wasm32"),
    command(after_help = "Without a command, a console like redis-cli's on an engine of its own.")
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Speak RESP on 127.0.0.1, on the real clock
    #[cfg(not(target_arch = "wasm32"))]
    Serve(serve::Arguments),
    /// Play a lesson and print its timeline
    Run(lesson::RunArguments),
    /// Search every schedule of a lesson for races
    Check(check::Arguments),
    /// Check handed-in work against a lesson, and print CSV
    Grade(grade::Arguments),
    /// Run the `redis` examples in Markdown files, and compare the replies that they show
    Test(test::Arguments),
    /// Copy or serve the playground and the embedding script
    #[cfg(target_arch = "wasm32")]
    #[command(subcommand)]
    Site(site::Command),
}

fn main() -> ExitCode {
    static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
    redstep::watch_scripts(|| STARTED.elapsed().as_secs_f64() * 1000.0);
    let arguments = match Arguments::try_parse_from(system::arguments()) {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() => return refuse(&error.to_string()),
        Err(help) => return exit_code(write!(stdout(), "{help}")),
    };
    match arguments.command {
        #[cfg(target_arch = "wasm32")]
        None => refuse(&<Arguments as clap::CommandFactory>::command().render_help().to_string()),
        #[cfg(not(target_arch = "wasm32"))]
        None => exit_code(console::run()),
        #[cfg(not(target_arch = "wasm32"))]
        Some(Command::Serve(arguments)) => exit_code(serve::run(&arguments)),
        Some(Command::Run(arguments)) => lesson::run(&arguments),
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Grade(arguments)) => grade::run(&arguments),
        Some(Command::Test(arguments)) => test::run(&arguments),
        #[cfg(target_arch = "wasm32")]
        Some(Command::Site(command)) => site::run(&command),
    }
}

fn refuse(usage: &str) -> ExitCode {
    complain(usage.trim_end());
    ExitCode::from(BAD_USAGE)
}

fn exit_code(result: io::Result<()>) -> ExitCode {
    match result {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            complain(format!("redstep: {error}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

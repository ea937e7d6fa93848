use std::error::Error;
use std::fs;
use std::process::ExitCode;

use clap::Parser;
use redstep_tests::{RealRedis, Redstep, Shipped, Transcript, as_lesson, check, compare_with_redis, record};

#[derive(Parser)]
enum Command {
    /// Fill transcripts with real Redis's output
    Record { files: Vec<String> },
    /// Run transcripts on the engine, and show every step that differs
    Check {
        files: Vec<String>,
        /// Run them on this build of the npm package's redstep.wasm
        #[arg(long)]
        module: Option<String>,
    },
    /// Print a transcript as a lesson that claims the native engine's replies
    Lesson { file: String },
    /// Compare the engine with real Redis on generated commands
    Differ {
        #[arg(long, default_value_t = 20_000)]
        commands: usize,
        /// The first sequence's seed
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// Dwell on one group of commands, such as sorted-set
        #[arg(long)]
        group: Option<String>,
    },
}

pub fn run() -> ExitCode {
    let failures = match Command::parse() {
        Command::Record { files } => count_failures(&files, |path, mut transcript| {
            record(&mut transcript, &mut RealRedis::start());
            Ok(fs::write(path, transcript.to_string())?)
        }),
        Command::Check { files, module } => count_failures(&files, |_, transcript| match &module {
            Some(module) => Ok(check(&transcript, &mut Shipped::start(module, transcript.limits))?),
            None => Ok(check(&transcript, &mut Redstep::start(transcript.limits))?),
        }),
        Command::Lesson { file } => count_failures(&[file], |_, transcript| {
            print!("{}", as_lesson(&transcript));
            Ok(())
        }),
        Command::Differ { commands, seed, group } => {
            let mut kinds = 0;
            let compared = compare_with_redis(commands, seed, group.as_deref(), |transcript| {
                kinds += 1;
                println!("{transcript}");
            });
            println!("# {compared} commands compared, {kinds} kinds of difference");
            kinds
        }
    };
    u8::from(failures > 0).into()
}

type Outcome = Result<(), Box<dyn Error>>;

fn count_failures(files: &[String], run: impl Fn(&str, Transcript) -> Outcome) -> usize {
    let open = |path: &str| run(path, fs::read_to_string(path)?.parse()?);
    files.iter().filter(|path| open(path).inspect_err(|error| println!("{path}\n{error}")).is_err()).count()
}

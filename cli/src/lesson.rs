//! `redstep run`, and the choice of variants that it shares with `redstep check`.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use redstep_checker::limits::PLAY_STEPS;
use redstep_checker::{Parameter, Scenario, World};
use redstep_course::limits::LESSON_BYTES;
use redstep_course::{Lesson, Variant};
use redstep_protocol::{ClientState, Mistake, Problem};

use crate::system::{ExitCode, File, complain, stdout};
use crate::timeline;

pub const BAD_INPUT: u8 = 2;

#[derive(clap::Args)]
pub struct Selection {
    /// A lesson file
    pub file: PathBuf,
    /// The variant's name [default: the first for `run`, all for `check`]
    #[arg(long, value_name = "V")]
    variant: Option<String>,
    /// Give a parameter another value
    #[arg(long = "param", value_name = "NAME=N", value_parser = parameter)]
    values: Vec<(String, i64)>,
    /// Seeds automatic play and random commands [default: the lesson's]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(clap::Args)]
pub struct RunArguments {
    #[command(flatten)]
    selection: Selection,
}

fn parameter(text: &str) -> Result<(String, i64), String> {
    let parsed = text.split_once('=').and_then(|(name, value)| Some((name.into(), value.parse().ok()?)));
    parsed.ok_or_else(|| "write it as NAME=N, with a whole number".into())
}

pub fn run(arguments: &RunArguments) -> ExitCode {
    conclude(play(&arguments.selection))
}

pub fn conclude(status: Result<u8, String>) -> ExitCode {
    ExitCode::from(status.unwrap_or_else(|complaint| {
        complain(complaint);
        BAD_INPUT
    }))
}

/// Reads a lesson, or says what is wrong with the file.
pub fn open(path: &Path) -> Result<Lesson, String> {
    let mut bytes = Vec::new();
    // One byte over the limit is enough for the parser to refuse it.
    let read = File::open(path).and_then(|file| file.take(LESSON_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| format!("{}: {error}", path.display()))?;
    Lesson::parse_bytes(&bytes).map_err(|problems| list(path, &problems))
}

pub fn list(path: &Path, problems: &[Problem]) -> String {
    let line = |Problem { message, line, column }: &Problem| match line {
        0 => format!("{}: {}", path.display(), message.en),
        _ => format!("{}:{line}:{column}: {}", path.display(), message.en),
    };
    problems.iter().map(line).collect::<Vec<_>>().join("\n")
}

impl Selection {
    /// The chosen variants that have clients; at least one.
    pub fn variants(&self) -> Result<Vec<Variant>, String> {
        let (mut variants, file) = (open(&self.file)?.variants, self.file.display());
        if let Some(name) = &self.variant {
            let names = variants.iter().map(|variant| variant.name.as_str()).collect::<Vec<_>>().join(", ");
            variants.retain(|variant| variant.name == *name);
            if variants.is_empty() {
                return Err(format!("{file}: There is no variant `{name}`. Choose from: {names}."));
            }
        }
        variants.retain(|variant| !variant.scenario.roles.is_empty());
        let first = variants
            .first()
            .ok_or_else(|| format!("{file}: There are no clients to run. Add a [[variant.client]]."))?;
        for (name, value) in &self.values {
            let parameter = first.scenario.parameters.iter().find(|parameter| parameter.name == *name);
            let Parameter { min, max, .. } =
                parameter.ok_or_else(|| format!("{file}: There is no parameter `{name}`."))?;
            if !(min..=max).contains(&value) {
                return Err(format!(
                    "{file}: The parameter `{name}` goes from {min} to {max}, so it cannot be {value}."
                ));
            }
        }
        for Variant { scenario, .. } in &mut variants {
            let seed = self.seed.map_or(scenario.seed, |seed| (seed ^ seed >> 32) as u32);
            *scenario = Scenario { seed, ..scenario.clone().with_values(&self.values) };
        }
        Ok(variants)
    }

    pub fn complain(&self, mistakes: Vec<Mistake>) -> String {
        let problems: Vec<_> = mistakes.into_iter().map(|mistake| mistake.problem.message.into()).collect();
        list(&self.file, &problems)
    }
}

fn play(selection: &Selection) -> Result<u8, String> {
    let variant = selection.variants()?.swap_remove(0);
    let world = World::new(&variant.scenario).map_err(|mistakes| selection.complain(mistakes))?;
    match print_run(&mut stdout(), &variant, world) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.to_string()),
        _ => Ok(0),
    }
}

fn print_run(out: &mut impl Write, variant: &Variant, mut world: World) -> io::Result<()> {
    let seed = variant.scenario.seed;
    writeln!(out, "Variant {}, seed {seed}", variant.name)?;
    for card in (0..world.client_count()).map(|client| world.card(client)) {
        card.printed.iter().try_for_each(|line| writeln!(out, "{} prints: {line}", card.name))?;
    }
    while let Some(action) = world.auto(seed) {
        if world.steps() == PLAY_STEPS {
            writeln!(out, "Stopped at Redstep's limit of {PLAY_STEPS} steps.")?;
            break;
        }
        timeline::step(out, &mut world, &action)?;
    }
    writeln!(out)?;
    for card in (0..world.client_count()).map(|client| world.card(client)) {
        let state = match card.state {
            ClientState::Failed => format!("failed on line {}: {}", card.line, card.detail.en),
            ClientState::Blocked => format!("blocked on {}", card.detail.en),
            ClientState::Subscribed => format!("subscribed to {}", card.detail.en),
            ClientState::Ready if world.finished() => "polling".into(),
            state => format!("{state:?}").to_lowercase(),
        };
        writeln!(out, "{}: {state}", card.name)?;
    }
    for (property, state) in variant.scenario.properties.iter().zip(world.properties()) {
        let standing = match (state.broken_at, state.holds) {
            (Some(step), _) => format!("broken at step {step}"),
            (None, Some(true)) => "holds".into(),
            (None, _) => "not checked".into(),
        };
        let error = state.error.map(|error| format!(" ({})", error.en)).unwrap_or_default();
        writeln!(out, "{}: {standing}{error}", property.name.en)?;
    }
    world.limit_reached().iter().try_for_each(|limit| writeln!(out, "{}", limit.en))
}

//! Lesson files. `docs/writing-lessons.md` describes the format.

mod claims;
mod exercise;
mod fields;
mod moves;
mod read;
mod read_course;
mod read_display;
mod read_exercise;
mod spoiled;
mod version;
mod write;

use redstep_checker::{Amount, Scenario};
use redstep_protocol::{self as protocol, Companion, Drawing, Outline, Page, Script, Text};

pub(crate) use exercise::Case;
pub use exercise::{Answer, Exercise};
pub use moves::Move;
pub use write::{lesson_file, without_solution};

/// The newest version of the lesson format that this build reads.
const FORMAT: i64 = 1;

/// Values for some of a lesson's parameters.
pub type Values = Vec<(String, i64)>;

/// A lesson file, read and checked.
#[derive(Clone, Debug, Default)]
pub struct Lesson {
    pub title: Text,
    pub topic: Text,
    pub summary: Text,
    pub intro: Text,
    pub order: Option<u32>,
    /// Never empty: a file without variants gets one that has no clients.
    pub variants: Vec<Variant>,
    pub guide: Vec<GuidePage>,
    pub exercise: Option<Exercise>,
    claims: Vec<Claim>,
    /// Each `${name}` in a setup that names no parameter, after the setup's line.
    unknown_parameters: Vec<(u32, String)>,
    drawings: Vec<DrawingHint>,
    names: Vec<Text>,
    companions: Vec<Companion>,
}

#[derive(Clone, Debug, Default)]
pub struct Variant {
    pub name: String,
    pub title: Text,
    /// With the lesson's default parameter values.
    pub scenario: Scenario,
}

/// Where a run begins.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Start {
    /// An index into [`Lesson::variants`].
    pub variant: usize,
    pub values: Values,
}

#[derive(Clone, Debug)]
pub struct GuidePage {
    pub prose: Page,
    /// `None` continues the run of the page before. The first page always has one.
    pub start: Option<Start>,
    /// Made before the text is shown.
    pub moves: Vec<Move>,
    expected: Expected,
}

/// What the author says that some moves lead to.
#[derive(Clone, Debug, Default)]
struct Expected {
    line: u32,
    replies: Vec<String>,
    broken: Option<Vec<String>>,
    holds: Option<String>,
}

#[derive(Clone, Debug)]
struct Claim {
    start: Start,
    moves: Vec<Move>,
    expected: Expected,
    safe: Option<bool>,
    steps: Option<u32>,
}

#[derive(Clone, Debug)]
struct DrawingHint {
    pattern: String,
    /// Takes `size`.
    drawing: fn(u32) -> Drawing,
    /// The capacity of a queue, or the columns of a grid of bits.
    size: Amount,
}

impl Lesson {
    /// The scenario that a run from `start` plays.
    pub fn scenario(&self, start: &Start) -> Scenario {
        self.variants[start.variant].scenario.clone().with_values(&start.values)
    }

    /// Where the run shown on a page of the guide starts, and all its moves up to and including that page's.
    pub fn run_to_page(&self, page: usize) -> (Start, Vec<Move>) {
        let pages = &self.guide[..self.guide.len().min(page.saturating_add(1))];
        let run = &pages[pages.iter().rposition(|page| page.start.is_some()).unwrap_or(0)..];
        let start = run.first().and_then(|page| page.start.clone()).unwrap_or_default();
        (start, run.iter().flat_map(|page| page.moves.iter().cloned()).collect())
    }

    /// How the lesson would have `key` drawn, given the parameters of `scenario`.
    pub fn drawing(&self, key: &[u8], scenario: &Scenario) -> Drawing {
        let matches = |hint: &&DrawingHint| redstep_base::glob::matches(hint.pattern.as_bytes(), key);
        let hint = self.drawings.iter().find(matches);
        hint.map_or(Drawing::Plain, |hint| (hint.drawing)(scenario.amount(&hint.size)))
    }

    /// The keys, or patterns, whose drawings mean something even while they are empty.
    pub fn drawn_keys(&self) -> impl Iterator<Item = &str> {
        let shows_empty =
            |hint: &&DrawingHint| matches!((hint.drawing)(0), Drawing::Queue(_) | Drawing::Times);
        self.drawings.iter().filter(shows_empty).map(|hint| hint.pattern.as_str())
    }

    /// The prose, as the page takes it.
    pub fn outline(&self) -> Outline {
        Outline {
            title: self.title.clone(),
            topic: self.topic.clone(),
            intro: self.intro.clone(),
            names: self.names.clone(),
            companions: self.companions.clone(),
            guide: self.guide.iter().map(|page| page.prose.clone()).collect(),
            exercise: self.exercise.as_ref().map(|exercise| protocol::Exercise {
                kind: exercise.kind,
                task: exercise.task.clone(),
                hints: exercise.hints.clone(),
                has_solution: exercise.solution.is_some(),
            }),
        }
    }
}

/// Adds `more` to `scripts`, replacing those of the same name.
pub(crate) fn put_scripts(scripts: &mut Vec<Script>, more: impl IntoIterator<Item = Script>) {
    for script in more {
        match scripts.iter_mut().find(|old| old.name == script.name) {
            Some(old) => *old = script,
            None => scripts.push(script),
        }
    }
}

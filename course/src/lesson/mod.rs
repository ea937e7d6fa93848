//! Lesson files. `docs/writing-lessons.md` describes the format.

mod claims;
mod fields;
mod moves;
mod read;
mod read_course;
mod version;
mod write;

use redstep_checker::{Amount, Scenario};
use redstep_protocol::{self as protocol, Drawing, ExerciseKind, Outline, Page, Property, Script, Text};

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
    drawings: Vec<DrawingHint>,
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

#[derive(Clone, Debug)]
pub struct Exercise {
    pub kind: ExerciseKind,
    pub task: Text,
    pub hints: Vec<Text>,
    pub start: Start,
    pub solution: Option<Solution>,
    /// Checked after the variant's own.
    pub(crate) properties: Vec<Property>,
    /// The English name of the property to break.
    pub(crate) property: Option<String>,
    /// Lua that must come to hold, in place of a broken property.
    pub(crate) goal: Option<String>,
    /// Whether a schedule may use the consoles.
    pub(crate) console: bool,
    /// The clients, and scripts as `scripts.NAME`, that a fix may change; `None` for all.
    pub(crate) edit: Option<Vec<String>>,
    /// The variant's scripts that `edit` leaves out.
    fixed_scripts: Vec<String>,
    /// More parameter values under which a fix must be proved.
    pub(crate) also: Vec<Values>,
    line: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Solution {
    pub moves: Vec<Move>,
    /// Programs by their client's name.
    programs: Vec<Script>,
    scripts: Vec<Script>,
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
    /// The capacity of a queue; `None` for a line of times.
    queue: Option<Amount>,
}

impl Exercise {
    /// Whether a fix may change the program of this client.
    pub fn may_edit_client(&self, name: &str) -> bool {
        self.kind == ExerciseKind::Fix
            && self.edit.as_ref().is_none_or(|parts| parts.iter().any(|part| part == name))
    }

    /// Whether a fix may change or add this script.
    pub fn may_edit_script(&self, name: &str) -> bool {
        self.kind == ExerciseKind::Fix && !self.fixed_scripts.iter().any(|fixed| fixed == name)
    }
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

    /// What the learner is given: the exercise's variant, with the exercise's own properties added.
    pub fn starter(&self) -> Option<Scenario> {
        let exercise = self.exercise.as_ref()?;
        let mut scenario = self.scenario(&exercise.start);
        scenario.properties.extend(exercise.properties.iter().cloned());
        Some(scenario)
    }

    /// The starter with the solution's code in it.
    pub fn solved(&self) -> Option<Scenario> {
        let solution = self.exercise.as_ref()?.solution.as_ref()?;
        let mut scenario = self.starter()?;
        for role in &mut scenario.roles {
            if let Some(program) = solution.programs.iter().find(|program| program.name == role.name) {
                role.program.clone_from(&program.source);
            }
        }
        put_scripts(&mut scenario.scripts, solution.scripts.iter().cloned());
        Some(scenario)
    }

    /// How the lesson would have `key` drawn, given the parameters of `scenario`.
    pub fn drawing(&self, key: &[u8], scenario: &Scenario) -> Drawing {
        let matches = |hint: &&DrawingHint| redstep_base::glob::matches(hint.pattern.as_bytes(), key);
        match self.drawings.iter().find(matches).map(|hint| &hint.queue) {
            Some(Some(capacity)) => Drawing::Queue(scenario.amount(capacity)),
            Some(None) => Drawing::Times,
            None => Drawing::Plain,
        }
    }

    /// The keys, or patterns, that have drawing hints.
    pub fn drawn_keys(&self) -> impl Iterator<Item = &str> {
        self.drawings.iter().map(|hint| hint.pattern.as_str())
    }

    /// The prose, as the page takes it.
    pub fn outline(&self) -> Outline {
        Outline {
            title: self.title.clone(),
            topic: self.topic.clone(),
            intro: self.intro.clone(),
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

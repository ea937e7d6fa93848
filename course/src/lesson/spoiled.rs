//! Tells a mistake in a lesson's own code, which would decide its exercise, from a learner's doing.
//!
//! An error is not always one: a race may leave a key missing, and a program may then trip over it.

use redstep_checker::{Action, Verdict, World};
use redstep_protocol::{ExerciseKind, Text, Verdict as Kind};

use super::{Exercise, Lesson};

/// How far a run without a race is followed.
const ORDERLY_STEPS: u32 = 300;

impl Lesson {
    /// Whether a mistake in the lesson, rather than the learner's work, may have brought `verdict` about.
    pub fn has_spoiled(&self, verdict: &Verdict) -> bool {
        let Some(exercise) = &self.exercise else { return false };
        let fails_by_error = |solved: Verdict| solved.is_error_in_given_code && solved.kind != Kind::Safe;
        let fails_its_solution = || {
            exercise.solution.iter().any(|solution| self.judge(exercise, solution).is_ok_and(fails_by_error))
        };
        exercise.broken_by_setup().is_some()
            || verdict.is_error_in_given_code
                && (is_typo(&verdict.message)
                    || exercise.error_without_a_race().is_some()
                    || fails_its_solution())
    }
}

impl Exercise {
    /// What is wrong with a break exercise whatever the learner does, for its author.
    pub(super) fn mistake(&self) -> Option<String> {
        let too_early = |finding: Text| format!("The exercise is passed before any step: {}", finding.en);
        let error =
            |error: Text| format!("This error needs no race, and would decide the exercise: {}", error.en);
        self.broken_by_setup().map(too_early).or_else(|| self.error_without_a_race().map(error))
    }

    fn start_of_break(&self) -> Option<World> {
        (self.kind == ExerciseKind::Break).then(|| World::interactive(&self.starter()).ok())?
    }

    fn broken_by_setup(&self) -> Option<Text> {
        let world = self.start_of_break().filter(|_| self.goal.is_none())?;
        Some(self.achievement(&world)?.describe(&world))
    }

    /// An error that comes whether the first client or the last goes first, or a typo that comes in either order.
    fn error_without_a_race(&self) -> Option<Text> {
        let start = self.start_of_break()?;
        let [first, last] =
            [false, true].map(|backwards| self.error_in_orderly_run(start.clone(), backwards));
        let is_unavoidable = first.is_some() && last.is_some();
        first.into_iter().chain(last).find(|error| is_unavoidable || is_typo(error))
    }

    fn error_in_orderly_run(&self, mut world: World, backwards: bool) -> Option<Text> {
        for _ in 0..ORDERLY_STEPS {
            let has_work = |step: &Action| step.as_step().is_some_and(|(id, _)| !world.is_thread_polling(id));
            let mut steps = world.enabled_steps().into_iter().filter(has_work);
            let step = if backwards { steps.next_back() } else { steps.next() };
            let Some(action) = step.or_else(|| world.auto(world.scenario().seed)) else { break };
            if world.apply(&action).is_err() || world.error().is_some() {
                break;
            }
        }
        // A sound goal may trip over a key that only the race would have made.
        world.error().or_else(|| world.holds(self.goal.as_ref()?).err().filter(is_typo))
    }
}

/// Whether Lua was to call a function that does not exist, which no schedule can be the cause of.
pub(super) fn is_typo(error: &Text) -> bool {
    ["attempt to call global", "attempt to call field"].iter().any(|words| error.en.contains(words))
}

//! Judges work on an exercise. Only actions and editable code come from the learner.

mod proof;

use std::collections::VecDeque;

use redstep_checker::limits::SEARCH_WORK;
use redstep_checker::{Action, Scenario, Verdict, World};
use redstep_lua::work_done;
use redstep_protocol::{ExerciseKind, Mistake, Text, Verdict as Kind, text};

use crate::{Exercise, Lesson};
use proof::Proof;

/// A replayed action counts as one unit of work, and so do this many Lua instructions.
const INSTRUCTIONS_PER_WORK: u64 = 2_000;

/// A judgement, carried on in slices. Its verdict is `Safe` when the work passes.
pub struct Judge {
    task: Task,
    /// Set once more actions can make no difference.
    verdict: Option<Verdict>,
}

enum Task {
    Nothing,
    Break(Box<Replay>),
    Fix(Box<Proof>),
}

struct Replay {
    exercise: Exercise,
    world: World,
    actions: VecDeque<Action>,
    work: u64,
    /// What the goal raised after the latest action. Early in a run, a sound goal may trip over a missing key.
    goal_error: Option<Text>,
}

impl Judge {
    /// `edited` has the learner's code, for a fix; `actions` are their schedule, for a break.
    pub fn new(lesson: &Lesson, edited: &Scenario, actions: &[Action]) -> Self {
        match Self::task(lesson, edited, actions) {
            Ok(task) => Self { task, verdict: None },
            Err(reason) => Self { task: Task::Nothing, verdict: Some(failed(reason)) },
        }
    }

    fn task(lesson: &Lesson, edited: &Scenario, actions: &[Action]) -> Result<Task, Text> {
        let (Some(exercise), Some(scenario)) = (&lesson.exercise, lesson.starter()) else {
            return Err(Text::new("This lesson has no exercise.", "这一课没有练习。"));
        };
        if exercise.kind == ExerciseKind::Break {
            // The schedule was found under the learner's seed, and any seed is as good as another.
            let world = World::interactive(&Scenario { seed: edited.seed, ..scenario }).map_err(explain)?;
            let actions = actions.iter().cloned().collect();
            let replay = Replay { exercise: exercise.clone(), world, actions, work: 0, goal_error: None };
            return Ok(Task::Break(Box::new(replay)));
        }
        Ok(Task::Fix(Box::new(Proof::new(exercise, edited)?)))
    }

    /// Adds an action to the schedule of a break exercise.
    pub fn push(&mut self, action: &Action) {
        if let Task::Break(replay) = &mut self.task {
            replay.actions.push_back(action.clone());
        }
    }

    pub fn states(&self) -> u32 {
        match &self.task {
            Task::Fix(proof) => proof.states(),
            _ => 0,
        }
    }

    /// The scenario in which a fix was last searched, which a counterexample belongs to, and its name
    /// unless it is the starter.
    pub fn latest_case(&self) -> Option<(Option<&Text>, &Scenario)> {
        let Task::Fix(proof) = &self.task else { return None };
        Some((proof.case.name.as_ref(), &proof.case.scenario))
    }

    /// Judges on for about `work` steps, and gives the verdict once there is one.
    pub fn run(&mut self, work: u32) -> Option<Verdict> {
        match &mut self.task {
            _ if self.verdict.is_some() => {}
            Task::Fix(proof) => self.verdict = proof.run(work),
            Task::Break(replay) => {
                self.verdict = replay.run(work);
                if self.verdict.is_none() && replay.actions.is_empty() {
                    return Some(replay.shortfall());
                }
            }
            Task::Nothing => {}
        }
        self.verdict.clone()
    }

    /// Gives up, with whatever is known so far.
    pub fn stop(&mut self) -> Verdict {
        match (&self.verdict, &mut self.task) {
            (Some(verdict), _) => verdict.clone(),
            (None, Task::Fix(proof)) => proof.stop(),
            (None, _) => too_long(),
        }
    }
}

impl Replay {
    fn run(&mut self, work: u32) -> Option<Verdict> {
        let end = self.work + u64::from(work);
        while self.work < end {
            let (action, before) = (self.actions.pop_front()?, work_done());
            match self.take(&action) {
                Ok(Some(passed)) => return Some(passed),
                Ok(None) => self.work += 1 + (work_done() - before) / INSTRUCTIONS_PER_WORK,
                Err(reason) => {
                    let advice =
                        text!("No further step can make up for that.", "之后再怎么走，都无法弥补这一点。");
                    return Some(Verdict { advice: Some(advice), ..failed(reason) });
                }
            }
            if self.work > SEARCH_WORK {
                return Some(too_long());
            }
        }
        None
    }

    /// Takes an action if the exercise allows it, and gives the verdict if that passes the exercise.
    fn take(&mut self, action: &Action) -> Result<Option<Verdict>, Text> {
        let world = &mut self.world;
        world.permits(action)?;
        let changes = world.changes();
        let outcome = world.apply(action)?;
        if let Action::Send { console, .. } = *action
            && !self.exercise.console
        {
            let waits = world.console(console).is_some_and(|connection| {
                world.engine_of(world.console_server(console)).is_waiting(connection)
            });
            if waits || outcome.reaches_others() || world.changes() != changes {
                return Err(Text::new(
                    "This run uses a console for more than looking, which the exercise does not allow.",
                    "这次运行用控制台做了查看以外的事，而本练习不允许这样做。",
                ));
            }
        }
        if let Some(goal) = &self.exercise.goal {
            let holds = world.holds(goal);
            self.goal_error = holds.clone().err();
            return Ok((holds == Ok(true)).then(|| passed(Text::new("The goal is reached.", "目标达成。"))));
        }
        Ok(self.exercise.achievement(world).map(|finding| Verdict {
            is_error_in_given_code: finding.is_error(world),
            ..passed(finding.describe(world))
        }))
    }

    fn shortfall(&self) -> Verdict {
        let mut verdict = failed(self.what_is_missing());
        let in_goal = self.goal_error.as_ref().map(|Text { en, zh }| {
            text!("Testing for it raised an error: {en}", "检查目标时抛出了错误：{zh}")
        });
        for error in in_goal.into_iter().chain(self.world.error()) {
            verdict.add(&error);
            verdict.is_error_in_given_code = true;
        }
        verdict
    }

    fn what_is_missing(&self) -> Text {
        let target = self.exercise.property.as_ref().filter(|_| self.exercise.goal.is_none());
        let properties = &self.world.scenario().properties;
        match properties.iter().find(|property| Some(&property.name.en) == target) {
            Some(property) => {
                let Text { en, zh } = &property.name;
                text!("“{en}” has not broken yet.", "“{zh}”还没有被破坏。")
            }
            None if self.exercise.goal.is_some() => {
                Text::new("The goal is not reached yet.", "目标尚未达成。")
            }
            None => Text::new("Nothing has broken yet.", "还没有任何性质被破坏。"),
        }
    }
}

fn passed(achievement: Text) -> Verdict {
    Verdict::new(Kind::Safe, 0, achievement)
}

fn failed(reason: Text) -> Verdict {
    Verdict::new(Kind::Broken, 0, reason)
}

fn too_long() -> Verdict {
    Verdict::new(Kind::Unknown, 0, Text::new("The run takes too long to replay.", "这次运行的重放耗时过长。"))
}

fn explain(mistakes: Vec<Mistake>) -> Text {
    let problem = mistakes.into_iter().next().map(|mistake| mistake.problem).unwrap_or_default();
    let (line, Text { en, zh }) = (problem.line, problem.message);
    text!("The code cannot run. Line {line}: {en}", "代码无法运行。第 {line} 行：{zh}")
}

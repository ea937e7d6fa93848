//! Judges work on an exercise. Only actions and editable code come from the learner.

use std::collections::VecDeque;

use redstep_checker::limits::SEARCH_WORK;
use redstep_checker::{Action, Scenario, Search, Verdict, World};
use redstep_lua::work_done;
use redstep_protocol::{ExerciseKind, Mistake, Text, Verdict as Kind, text};

use crate::Lesson;
use crate::lesson::{Exercise, Values, put_scripts};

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
}

struct Proof {
    scenario: Scenario,
    search: Search,
    /// The values that `search` has beyond the exercise's own, and those still to come, last first.
    values: Values,
    remaining: Vec<Values>,
    earlier_states: u32,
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
        let (Some(exercise), Some(mut scenario)) = (&lesson.exercise, lesson.starter()) else {
            return Err(Text::new("This lesson has no exercise.", "这一课没有练习。"));
        };
        if exercise.kind == ExerciseKind::Break {
            // The schedule was found under the learner's seed, and any seed is as good as another.
            let world = World::interactive(&Scenario { seed: edited.seed, ..scenario }).map_err(explain)?;
            let actions = actions.iter().cloned().collect();
            return Ok(Task::Break(Box::new(Replay { exercise: exercise.clone(), world, actions, work: 0 })));
        }
        let is_editable = |part: &String| exercise.edit.as_ref().is_none_or(|parts| parts.contains(part));
        for role in scenario.roles.iter_mut().filter(|role| is_editable(&role.name)) {
            if let Some(theirs) = edited.roles.iter().find(|theirs| theirs.name == role.name) {
                role.program.clone_from(&theirs.program);
            }
        }
        let is_new = |name: &String| scenario.scripts.iter().all(|script| script.name != *name);
        let scripts = edited
            .scripts
            .iter()
            .filter(|script| is_new(&script.name) || is_editable(&format!("scripts.{}", script.name)));
        let scripts: Vec<_> = scripts.cloned().collect();
        put_scripts(&mut scenario.scripts, scripts);
        let search = Search::new(&scenario).map_err(explain)?;
        let remaining = exercise.also.iter().rev().cloned().collect();
        Ok(Task::Fix(Box::new(Proof {
            scenario,
            search,
            values: Values::new(),
            remaining,
            earlier_states: 0,
        })))
    }

    /// Adds an action to the schedule of a break exercise.
    pub fn push(&mut self, action: &Action) {
        if let Task::Break(replay) = &mut self.task {
            replay.actions.push_back(action.clone());
        }
    }

    pub fn states(&self) -> u32 {
        match &self.task {
            Task::Fix(proof) => proof.earlier_states + proof.search.states(),
            _ => 0,
        }
    }

    /// Judges on for about `work` steps, and gives the verdict once there is one.
    pub fn run(&mut self, work: u32) -> Option<Verdict> {
        match &mut self.task {
            _ if self.verdict.is_some() => {}
            Task::Fix(proof) => self.verdict = proof.run(work),
            Task::Break(replay) => {
                self.verdict = replay.run(work);
                if self.verdict.is_none() && replay.actions.is_empty() {
                    return Some(failed(replay.shortfall()));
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
            (None, Task::Fix(proof)) => proof.search.stop(),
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
                Ok(Some(message)) => return Some(Verdict::new(Kind::Safe, 0, message)),
                Ok(None) => self.work += 1 + (work_done() - before) / INSTRUCTIONS_PER_WORK,
                Err(reason) => return Some(failed(reason)),
            }
            if self.work > SEARCH_WORK {
                return Some(too_long());
            }
        }
        None
    }

    /// Takes an action if the exercise allows it, and says what it has achieved if that is the goal.
    fn take(&mut self, action: &Action) -> Result<Option<Text>, Text> {
        let (explore, world) = (self.world.scenario().explore, &mut self.world);
        let most = explore.crashes;
        match action {
            Action::Crash(_) if world.crashes() >= most => {
                return Err(text!(
                    "This run crashes more clients than the {most} that the exercise allows.",
                    "这次运行中崩溃的客户端超过了练习允许的 {most} 个。"
                ));
            }
            Action::Advance(1..) if !explore.pauses && world.has_work_waiting() => {
                return Err(Text::new(
                    "This run moves the clock while a client is ready, which the exercise does not allow.",
                    "这次运行在仍有客户端就绪时推进了时钟，而本练习不允许这样做。",
                ));
            }
            _ => {}
        }
        let changes = world.engine().change_count();
        let outcome = world.apply(action)?;
        if let Action::Send { console, .. } = *action
            && !self.exercise.console
        {
            let waits =
                world.console(console).is_some_and(|connection| world.engine().is_waiting(connection));
            if waits || outcome.reaches_others() || world.engine().change_count() != changes {
                return Err(Text::new(
                    "This run uses a console for more than looking, which the exercise does not allow.",
                    "这次运行用控制台做了查看以外的事，而本练习不允许这样做。",
                ));
            }
        }
        if let Some(goal) = &self.exercise.goal {
            return Ok(
                (world.holds(goal) == Ok(true)).then(|| Text::new("The goal is reached.", "目标达成。"))
            );
        }
        let finding = match &self.exercise.property {
            Some(name) => world.broken_property(name),
            None => world.finding(),
        };
        Ok(finding.map(|finding| finding.describe(world)))
    }

    fn shortfall(&self) -> Text {
        let target = self.exercise.property.as_ref().filter(|_| self.exercise.goal.is_none());
        match self.world.scenario().properties.iter().find(|property| Some(&property.name.en) == target) {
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

impl Proof {
    fn run(&mut self, work: u32) -> Option<Verdict> {
        let mut verdict = self.search.run(work)?;
        if verdict.kind == Kind::Safe && self.search.missed_endings() {
            verdict = failed(Text::new(
                "Some runs had not ended when the clock reached the horizon. The clients must finish their work.",
                "时钟到达时间上限时，有些运行还没有结束。客户端必须完成它们的工作。",
            ));
        }
        if verdict.kind == Kind::Safe {
            let Some(values) = self.remaining.pop() else {
                let states = self.earlier_states + verdict.states;
                let message = text!(
                    "Proved: every schedule is safe ({states} states).",
                    "已证明：所有执行顺序都是安全的（{states} 个状态）。"
                );
                return Some(Verdict::new(Kind::Safe, states, message));
            };
            self.earlier_states += verdict.states;
            self.values = values;
            verdict = match Search::new(&self.scenario.clone().with_values(&self.values)) {
                Ok(search) => {
                    self.search = search;
                    return None;
                }
                Err(mistakes) => failed(explain(mistakes)),
            };
        }
        if !self.values.is_empty() {
            let values: Vec<_> =
                self.values.iter().map(|(name, value)| format!("{name} = {value}")).collect();
            let values = values.join(", ");
            verdict.add(&text!(
                "That is with {values}; set those to see it.",
                "这是在 {values} 时的结果；设置这些参数即可看到。"
            ));
            // It belongs to a scenario that the learner does not have open.
            verdict.schedule = None;
        }
        Some(verdict)
    }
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

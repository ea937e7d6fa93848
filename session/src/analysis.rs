//! The race finder and the exercise's judge, run a little at a time.

use std::rc::Rc;

use redstep_checker::{Action, FAULTS, Search, Verdict};
use redstep_course::Judge;
use redstep_protocol::{self as protocol, Change, ExerciseKind, Text, text};

use super::history::{Steps, actions, begins_with};
use super::variants::{Kind, model};
use super::{Answer, Session, Stopwatch};

/// Work between two looks at the stopwatch.
const WORK: u32 = 50;

#[derive(Default)]
pub(super) struct Analysis {
    race: Option<Job<Search>>,
    exercise: Option<Job<Judge>>,
    /// For a break-it exercise: the history's revision, and how many of its steps the judge has been given.
    judged: (u32, usize),
    /// Whether the exercise's job was started after the race finder's.
    exercise_is_latest: bool,
}

enum Job<T> {
    Running(T),
    /// A break-it exercise's judge stays, to be given further steps.
    Done(Verdict, Option<T>),
}

trait Resumable {
    fn run(&mut self, work: u32) -> Option<Verdict>;
    fn stop(&mut self) -> Verdict;
    fn states(&self) -> u32;
}

macro_rules! resumable {
    ($($type:ty),*) => {$(
        impl Resumable for $type {
            fn run(&mut self, work: u32) -> Option<Verdict> {
                <$type>::run(self, work)
            }

            fn stop(&mut self) -> Verdict {
                <$type>::stop(self)
            }

            fn states(&self) -> u32 {
                <$type>::states(self)
            }
        }
    )*};
}
resumable!(Search, Judge);

impl<T: Resumable> Job<T> {
    fn run_until(self, deadline: f64, stopwatch: Stopwatch, keep: bool) -> Self {
        let Self::Running(mut job) = self else { return self };
        loop {
            if let Some(verdict) = job.run(WORK) {
                return Self::Done(verdict, keep.then_some(job));
            }
            if stopwatch() >= deadline {
                return Self::Running(job);
            }
        }
    }

    fn cancel(&mut self) {
        if let Self::Running(job) = self {
            *self = Self::Done(job.stop(), None);
        }
    }

    fn schedule(&self) -> Option<&[Action]> {
        if let Self::Done(verdict, _) = self { verdict.schedule.as_deref() } else { None }
    }

    fn view(&self) -> protocol::Search {
        match self {
            Self::Done(verdict, _) => verdict.view(),
            Self::Running(job) => protocol::Search { states: job.states(), ..Default::default() },
        }
    }
}

impl Analysis {
    pub fn is_running(&self) -> bool {
        matches!(self.race, Some(Job::Running(_))) || matches!(self.exercise, Some(Job::Running(_)))
    }

    pub fn search_until(&mut self, deadline: f64, stopwatch: Stopwatch) {
        self.exercise = self.exercise.take().map(|job| job.run_until(deadline, stopwatch, false));
        self.race = self.race.take().map(|job| job.run_until(deadline, stopwatch, false));
    }

    pub fn cancel(&mut self) {
        self.race.iter_mut().for_each(Job::cancel);
        self.exercise.iter_mut().for_each(Job::cancel);
    }

    pub fn race(&self) -> Option<protocol::Search> {
        self.race.as_ref().map(Job::view)
    }

    pub fn exercise(&self) -> Option<protocol::Search> {
        self.exercise.as_ref().map(Job::view)
    }
}

impl Session {
    pub(super) fn find_race(&mut self) -> Answer {
        self.check_code()?;
        self.leave_break_exercise();
        self.analysis.race = None;
        self.analysis.race = Some(Job::Running(Search::new(self.variants.scenario())?));
        self.analysis.exercise_is_latest = false;
        // In a lesson the setup is a given; in the sandbox, people type their data first.
        let has_typed = self.history.log.consoles.values().any(|console| console.first_step.is_some());
        Ok((has_typed && self.variants.lesson.is_none()).then(|| {
            Change::Notice(text!(
                "The race finder starts from the setup. To give it data that you typed in a console, put those commands in the setup.",
                "竞态查找从初始命令开始。如果它需要你在控制台里输入的数据，请把那些命令写进初始命令。",
            ))
        }))
    }

    pub(super) fn try_fault(&mut self, name: &str) -> Answer {
        let fault = FAULTS.iter().find(|fault| fault.name == name);
        let mut edited = model(self.variants.scenario());
        (fault.ok_or_else(|| text!("There is no such fault.", "没有这种故障。"))?.turn_on)(
            &mut edited.explore,
        );
        self.edit(edited)?;
        self.find_race()
    }

    pub(super) fn check_exercise(&mut self) -> Result<(), Text> {
        self.check_code()?;
        if let (Some(lesson), Some(ExerciseKind::Fix)) = (&self.variants.lesson, self.variants.exercise()) {
            self.analysis.exercise = Some(Job::Running(Judge::new(lesson, self.variants.scenario(), &[])));
            self.analysis.exercise_is_latest = true;
        }
        Ok(())
    }

    pub(super) fn load_counterexample(&mut self) {
        let Analysis { race, exercise, exercise_is_latest, .. } = &self.analysis;
        let (race, exercise) =
            (race.as_ref().and_then(Job::schedule), exercise.as_ref().and_then(Job::schedule));
        if let Some(schedule) = if *exercise_is_latest { exercise.or(race) } else { race.or(exercise) } {
            let steps: Steps = schedule.iter().map(|action| Rc::new(action.clone().into())).collect();
            self.travel().load(&steps);
        }
    }

    /// Judges a break-it exercise on the steps up to the one on show.
    pub(super) fn follow_exercise(&mut self, deadline: f64) {
        let (Some(lesson), Some(ExerciseKind::Break)) = (&self.variants.lesson, self.variants.exercise())
        else {
            return;
        };
        let (history, analysis) = (&self.history, &mut self.analysis);
        let (position, steps) = (history.position(), &history.run().steps);
        let (revision, judged) = std::mem::replace(&mut analysis.judged, (history.revision(), position));
        let job = match analysis.exercise.take() {
            _ if position == 0 => return,
            Some(job) if (revision, judged) == analysis.judged => job,
            Some(Job::Running(mut judge) | Job::Done(_, Some(mut judge)))
                if revision == history.revision() && judged < position =>
            {
                actions(steps.range(judged..position)).for_each(|action| judge.push(&action));
                Job::Running(judge)
            }
            _ => {
                let actions: Vec<_> = actions(steps.range(0..position)).collect();
                Job::Running(Judge::new(lesson, self.variants.scenario(), &actions))
            }
        };
        let job = analysis.exercise.insert(job.run_until(deadline, self.stopwatch, true));
        let has_passed = matches!(job, Job::Done(verdict, _) if verdict.kind == protocol::Verdict::Safe);
        // One that passed earlier may have done so under another version of the lesson.
        let is_known = || self.variants.passed.as_ref().is_some_and(|passed| begins_with(steps, passed));
        if has_passed && self.variants.tab().kind == Kind::Exercise && !is_known() {
            self.variants.passed = Some(steps.range(0..position).cloned().collect());
            self.view.note_choice();
        }
    }
}

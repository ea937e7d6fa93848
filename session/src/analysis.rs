//! The race finder and the exercise's judge, run a little at a time.

use std::rc::Rc;

use redstep_checker::{Action, Search, Verdict};
use redstep_course::Judge;
use redstep_protocol::{self as protocol, Change, ExerciseKind, Text, text};

use super::history::{Steps, actions, begins_with};
use super::race::Race;
use super::variants::Kind;
use super::{Session, Stopwatch};

/// Work between two looks at the stopwatch.
pub(super) const WORK: u32 = 50;

#[derive(Default)]
pub(super) struct Analysis {
    pub race: Option<Race>,
    exercise: Option<Job<Judge>>,
    /// For a break-it exercise: the history's revision, and how many of its steps the judge has been given.
    judged: (u32, usize),
    /// Whether the exercise's job was started after the race finder's.
    pub exercise_is_latest: bool,
}

pub(super) enum Job<T> {
    Running(T),
    /// A judge stays: to be given further steps of a break, or to tell which case a fix failed.
    Done(Box<Verdict>, Option<T>),
}

pub(super) trait Resumable {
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
    pub fn run_until(self, deadline: f64, stopwatch: Stopwatch, keep: bool) -> Self {
        let Self::Running(mut job) = self else { return self };
        loop {
            if let Some(verdict) = job.run(WORK) {
                return Self::Done(verdict.into(), keep.then_some(job));
            }
            if stopwatch() >= deadline {
                return Self::Running(job);
            }
        }
    }

    pub fn cancel(&mut self) {
        if let Self::Running(job) = self {
            *self = Self::Done(job.stop().into(), None);
        }
    }

    pub fn schedule(&self) -> Option<&[Action]> {
        if let Self::Done(verdict, _) = self { verdict.schedule.as_deref() } else { None }
    }

    pub fn view(&self) -> protocol::Search {
        match self {
            Self::Done(verdict, _) => verdict.view(),
            Self::Running(job) => protocol::Search { states: job.states(), ..Default::default() },
        }
    }
}

impl Analysis {
    pub fn is_running(&self) -> bool {
        self.race.as_ref().is_some_and(Race::is_running) || matches!(self.exercise, Some(Job::Running(_)))
    }

    pub fn search_until(&mut self, deadline: f64, stopwatch: Stopwatch) {
        self.exercise = self.exercise.take().map(|job| job.run_until(deadline, stopwatch, true));
        self.race = self.race.take().map(|race| race.run_until(deadline, stopwatch));
    }

    pub fn cancel(&mut self) {
        self.race.iter_mut().for_each(Race::cancel);
        self.exercise.iter_mut().for_each(Job::cancel);
    }

    pub fn race(&self) -> Option<protocol::Search> {
        self.race.as_ref().map(Race::view)
    }

    pub fn exercise(&self) -> Option<protocol::Search> {
        // An exercise has headings of its own.
        self.exercise.as_ref().map(|job| protocol::Search { title: Text::default(), ..job.view() })
    }
}

impl Session {
    pub(super) fn check_exercise(&mut self) -> Result<(), Text> {
        self.check_code()?;
        if let (Some(lesson), Some(ExerciseKind::Fix)) = (&self.variants.lesson, self.variants.exercise()) {
            self.analysis.exercise = Some(Job::Running(Judge::new(lesson, self.variants.scenario(), &[])));
            self.analysis.exercise_is_latest = true;
        }
        Ok(())
    }

    pub(super) fn load_counterexample(&mut self) -> Option<Change> {
        let Analysis { race, exercise, exercise_is_latest, .. } = &self.analysis;
        let (of_race, of_exercise) =
            (race.as_ref().and_then(Race::schedule), exercise.as_ref().and_then(Job::schedule));
        let is_the_races = of_race.is_some() && !(*exercise_is_latest && of_exercise.is_some());
        let schedule = if is_the_races { of_race } else { of_exercise }?;
        let steps: Steps = schedule.iter().map(|action| Rc::new(action.clone().into())).collect();
        let notice = if is_the_races { None } else { self.open_failed_case() };
        self.travel().load(&steps);
        if let Some(race) = self.analysis.race.as_mut().filter(|_| is_the_races) {
            race.note_loaded(steps, self.history.revision());
        }
        notice
    }

    /// The judge's schedule makes sense only in the scenario that it searched, which may have other
    /// data, clients or parameters than the learner's tab.
    fn open_failed_case(&mut self) -> Option<Change> {
        let Some(Job::Done(verdict, Some(judge))) = &self.analysis.exercise else { return None };
        let (name, scenario) = judge.latest_case().filter(|(_, case)| *case != self.variants.scenario())?;
        let Text { en, zh } =
            name.cloned().unwrap_or_else(|| text!("the exercise's own settings", "练习本身的设置"));
        let Text { en: reason, zh: reason_zh } = &verdict.message;
        let notice = text!(
            "This tab runs your code with {en}. {reason}",
            "这个标签页在“{zh}”的情况下运行你的代码。{reason_zh}"
        );
        self.open_case(scenario.clone());
        Some(Change::Notice(notice))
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

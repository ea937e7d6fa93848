//! The race finder's verdict, the faults that are tried after it, and how long it stays on show.

use redstep::table;
use redstep_checker::limits::SEARCH_WORK;
use redstep_checker::{Action, FAULTS, Search, Verdict, WhatIfs};
use redstep_protocol::{self as protocol, Text, Verdict as Kind, text};

use super::analysis::{Job, WORK};
use super::history::{Steps, begins_with};
use super::variants::{self, model};
use super::{Answer, Session, Stopwatch};

/// The bound on the search under each fault that was off.
const WHAT_IF_WORK: u64 = SEARCH_WORK / 10;

pub(super) struct Race {
    job: Job<Search>,
    /// Started once there is a proof.
    what_ifs: WhatIfs,
    /// Whether the run had data from a console, and a finding, when the search began.
    had_typed_data: bool,
    had_finding: bool,
    /// How many of the run's steps have been looked through for typed data.
    scanned: usize,
    /// The counterexample once it is in the timeline, and the history's revision when it was last seen there.
    loaded: Option<(Steps, u32)>,
}

impl Race {
    fn verdict(&self) -> Option<&Verdict> {
        if let Job::Done(verdict, _) = &self.job { Some(verdict) } else { None }
    }

    fn is_proved(&self) -> bool {
        self.verdict().is_some_and(|verdict| verdict.kind == Kind::Safe)
    }

    pub fn is_running(&self) -> bool {
        self.verdict().is_none() || (self.is_proved() && self.what_ifs.is_running())
    }

    /// A slice that reaches the verdict ends there, so that the other faults never delay it.
    pub fn run_until(mut self, deadline: f64, stopwatch: Stopwatch) -> Self {
        while self.is_proved() && self.what_ifs.is_running() {
            self.what_ifs.run(WORK);
            if stopwatch() >= deadline {
                break;
            }
        }
        Self { job: self.job.run_until(deadline, stopwatch, false), ..self }
    }

    pub fn cancel(&mut self) {
        self.job.cancel();
        self.what_ifs.stop();
    }

    pub fn schedule(&self) -> Option<&[Action]> {
        self.job.schedule()
    }

    pub fn note_loaded(&mut self, steps: Steps, revision: u32) {
        self.loaded = Some((steps, revision));
    }

    pub fn view(&self) -> protocol::Search {
        let mut view = self.job.view();
        if self.is_proved() {
            view.what_if = self.what_ifs.rows();
        }
        view.warnings.extend((self.had_typed_data && self.verdict().is_some()).then(|| {
            Text::new(
                "The search started from the setup, without the data that you typed in a console. To include it, put those commands in the setup.",
                "搜索是从初始命令开始的，不包含你在控制台里输入的数据。如果需要这些数据，请把那些命令写进初始命令。",
            )
        }));
        view
    }
}

impl Session {
    pub(super) fn find_race(&mut self) -> Answer {
        self.check_code()?;
        self.leave_break_exercise();
        self.analysis.race = None;
        self.begin_race(Job::Running(Search::new(self.variants.scenario())?));
        Ok(None)
    }

    fn begin_race(&mut self, job: Job<Search>) {
        let steps = &self.history.run().steps;
        self.analysis.race = Some(Race {
            job,
            what_ifs: WhatIfs::new(self.variants.scenario(), WHAT_IF_WORK),
            had_typed_data: has_typed_data(steps, 0),
            had_finding: self.history.now().world.finding().is_some(),
            scanned: steps.len(),
            loaded: None,
        });
        self.analysis.exercise_is_latest = false;
    }

    pub(super) fn try_fault(&mut self, name: &str) -> Answer {
        let fault = FAULTS.iter().find(|fault| fault.name == name);
        let fault = fault.ok_or_else(|| text!("There is no such fault.", "没有这种故障。"))?;
        let known = self.analysis.race.as_ref().and_then(|race| race.what_ifs.verdict(name));
        let broken = known.filter(|verdict| verdict.kind == Kind::Broken).cloned();
        let mut scenario = self.variants.scenario().clone();
        (fault.turn_on)(&mut scenario.explore);
        // An exercise keeps its own rules.
        if self.variants.exercise().is_some() || self.variants.tab().kind == variants::Kind::Case {
            self.open_case(scenario);
        } else {
            self.edit(model(&scenario))?;
        }
        let Some(verdict) = broken else { return self.find_race() };
        self.begin_race(Job::Done(verdict.into(), None));
        self.load_counterexample();
        Ok(None)
    }

    /// Withdraws a verdict that the run has left behind. A change of code withdraws it in `restart`.
    pub(super) fn review_race(&mut self) {
        let Some(race) = &mut self.analysis.race else { return };
        let (steps, revision) = (&self.history.run().steps, self.history.revision());
        let has_new_data = has_typed_data(steps, race.scanned.min(steps.len()));
        race.scanned = steps.len();
        let is_outdated = if race.is_proved() {
            // The learner has done what the proof assumed away.
            has_new_data || (!race.had_finding && self.history.now().world.finding().is_some())
        } else {
            race.had_typed_data |= has_new_data;
            race.loaded.as_mut().is_some_and(|(schedule, seen_at)| {
                std::mem::replace(seen_at, revision) != revision && !begins_with(steps, schedule)
            })
        };
        self.analysis.race.take_if(|_| is_outdated);
    }
}

/// Whether a console may have changed the data in the steps from `first` on.
fn has_typed_data(steps: &Steps, first: usize) -> bool {
    let may_write = |command: &table::Command| command.writes() || command.group == table::Group::Scripting;
    steps.range(first..steps.len()).any(|entry| match &entry.action {
        Action::Send { argv, .. } => argv.first().and_then(|name| table::find(name)).is_some_and(may_write),
        _ => false,
    })
}

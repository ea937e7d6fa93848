//! The race finder. `docs/race-finder.md` describes what it explores and why its shortcuts are sound.
//!
//! A search is a series of [passes](pass). This module chooses each, and keeps them within bounds.

mod assumptions;
mod clock;
mod counterexample;
mod graph;
mod knowledge;
mod pass;
mod reduction;
mod stalls;
mod traps;
mod verdict;
mod warnings;
mod what_if;
mod zone;

use redstep::inspect::Reveals;
use redstep_lua::work_done;
use redstep_protocol::{Mistake, Verdict as Kind};

use crate::limits::{BREADTH_FIRST_STATES, SEARCH_BYTES, SEARCH_STATES, SEARCH_WORK};
use crate::{Scenario, World};
use clock::Grid;
use pass::{End, Found, Learnt, Pass, Plan, Report};
pub use verdict::{Bound, Verdict};
pub use what_if::WhatIfs;

/// Work is counted in steps of a small lesson. This many Lua instructions take about as long as one.
const INSTRUCTIONS_PER_WORK: u64 = 2_000;
/// Once no proof is possible, the search looks this much further for a counterexample.
const WORK_WITHOUT_PROOF: u64 = SEARCH_WORK / 8;
/// What is spent on bettering a verdict, with a finer grid or a shorter schedule.
const WORK_TO_IMPROVE: u64 = SEARCH_WORK / 12;
/// A finer grid is tried if the last pass took under this part of the work that is left for it.
const REFINEMENT_GROWTH: u64 = 4;

/// The shortcuts that can be switched off. None changes a verdict, only how soon it comes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reductions {
    /// States that differ only in which client, token or server is which are one.
    pub symmetry: bool,
    /// Of steps that commute, one order is tried.
    pub partial_order: bool,
    /// How many states are searched before that begins. Small searches do without it, since it makes
    /// schedules longer.
    pub partial_order_after: u32,
}

impl Default for Reductions {
    fn default() -> Self {
        Self { symmetry: true, partial_order: true, partial_order_after: 500 }
    }
}

/// A search of every schedule of a scenario, carried on in slices.
pub struct Search {
    reductions: Reductions,
    learnt: Learnt,
    pass: Pass,
    /// The work that had been done when the pass began.
    work_before_pass: u64,
    most_work: u64,
    is_hurried: bool,
    /// What stands unless the current pass betters it, with the report of its own pass.
    earlier: Option<(Verdict, Report)>,
    verdict: Option<Verdict>,
}

impl Search {
    pub fn new(scenario: &Scenario) -> Result<Self, Vec<Mistake>> {
        Self::with_reductions(scenario, Reductions::default())
    }

    pub fn with_reductions(scenario: &Scenario, reductions: Reductions) -> Result<Self, Vec<Mistake>> {
        let mut start = World::searching(scenario)?;
        let mut learnt = Learnt::default();
        // The start is the same in every schedule, so what it has read of the clock makes no difference.
        learnt.knowledge.learn(start.take_reveals() & Reveals::SEED, None);
        learnt.knowledge.has_tokens = start.uses_tokens();
        learnt.knowledge.learn_from_properties(&start);
        let has_zones = scenario.explore.pauses && start.max_pause().is_none() && !start.has_replicas();
        let plan = Plan {
            grid: (!has_zones || !learnt.knowledge.is_blind_to_time()).then_some(Grid::COARSEST),
            symmetry: reductions.symmetry,
            partial_order: reductions.partial_order && reductions.partial_order_after == 0,
        };
        let (pass, most_work) = (Pass::new(&start, plan), SEARCH_WORK);
        Ok(Self {
            reductions,
            learnt,
            pass,
            work_before_pass: 0,
            most_work,
            is_hurried: false,
            earlier: None,
            verdict: None,
        })
    }

    /// Lowers the bound on its work.
    pub fn within(self, work: u64) -> Self {
        Self { most_work: work.min(self.most_work), ..self }
    }

    /// How many different states it has met.
    pub fn states(&self) -> u32 {
        let earlier = self.earlier.as_ref().map_or(0, |(verdict, _)| verdict.states);
        self.verdict.as_ref().map_or(self.pass.graph.len().max(earlier), |verdict| verdict.states)
    }

    /// The work done so far, in steps of a small lesson.
    pub fn work(&self) -> u64 {
        self.learnt.work
    }

    /// Searches on for about `work` steps, and gives the verdict once there is one.
    pub fn run(&mut self, work: u32) -> Option<Verdict> {
        let end = self.learnt.work + u64::from(work);
        while self.verdict.is_none() && self.learnt.work < end {
            let before = work_done();
            let progress = self.pass.advance(&mut self.learnt);
            self.learnt.work += 1 + (work_done() - before) / INSTRUCTIONS_PER_WORK;
            match progress {
                Ok(()) => self.keep_within_bounds(),
                Err(end) => self.end_pass(end),
            }
        }
        self.verdict.clone()
    }

    /// Goes on depth-first, as it would at its own bound. For a caller whose time is running out.
    pub fn hurry(&mut self) {
        self.is_hurried = true;
    }

    /// Gives up, with whatever the states so far show.
    pub fn stop(&mut self) -> Verdict {
        self.stop_at(Bound::Cancelled)
    }

    /// The same, for a caller that has a bound of its own.
    pub fn stop_at(&mut self, bound: Bound) -> Verdict {
        if let Some(verdict) = &self.verdict {
            return verdict.clone();
        }
        let found = match self.pass.examine_traps(&mut self.learnt) {
            Err(End::Found(found)) => self.counterexample(&found),
            _ => None,
        };
        let verdict = match (found, self.earlier.take()) {
            (Some(verdict), _) => verdict,
            (None, Some((verdict, report))) => {
                self.pass.report = report;
                verdict
            }
            (None, None) => self.no_verdict(Some(bound)),
        };
        self.conclude(verdict.clone());
        verdict
    }

    /// Whether the horizon kept a complete search from seeing how runs end. With pauses any run can be
    /// dragged out, so then it is enough that some end.
    pub fn missed_endings(&self) -> bool {
        let report = &self.pass.report;
        report.is_complete && report.has_cut_run && !(self.scenario().explore.pauses && report.has_ended_run)
    }

    fn scenario(&self) -> &Scenario {
        self.pass.start.scenario()
    }

    fn keep_within_bounds(&mut self) {
        let (work, states) = (self.learnt.work, self.pass.graph.len());
        let bytes = self.pass.bytes + self.pass.start.remembered_bytes();
        if self.pass.report.obstacle.is_some() {
            self.most_work = self.most_work.min(work + WORK_WITHOUT_PROOF);
        }
        let reached = [
            (work > self.most_work, Bound::Work(self.most_work)),
            (states >= SEARCH_STATES, Bound::States),
            (bytes > SEARCH_BYTES, Bound::Memory),
        ];
        if let Some((_, bound)) = reached.into_iter().find(|(is_reached, _)| *is_reached) {
            self.stop_at(bound);
        } else if states == self.reductions.partial_order_after.max(1) && self.could_reduce() {
            self.begin_pass(Plan { partial_order: true, ..self.pass.plan });
        } else if self.earlier.is_none() {
            self.pass.is_depth_first |= self.is_hurried
                || states > BREADTH_FIRST_STATES
                || bytes > SEARCH_BYTES / 2
                || work > self.most_work / 2;
        }
    }

    fn could_reduce(&self) -> bool {
        self.reductions.partial_order
            && !self.pass.plan.partial_order
            && self.learnt.sharing.is_possible(&self.pass.start, &self.learnt.knowledge)
    }

    fn begin_pass(&mut self, plan: Plan) {
        self.pass = Pass::new(&self.pass.start, plan);
        self.work_before_pass = self.learnt.work;
    }

    fn end_pass(&mut self, end: End) {
        let plan = self.pass.plan;
        let on_grid = Plan { grid: plan.grid.or(Some(Grid::COARSEST)), ..plan };
        match end {
            End::Restart => {
                // Each key that turns out to be shared costs a pass, and there may be no end of them.
                self.reductions.partial_order &= !plan.partial_order || self.learnt.work < self.most_work / 4;
                let plan = if self.learnt.knowledge.is_blind_to_time() { plan } else { on_grid };
                self.begin_pass(Plan {
                    partial_order: plan.partial_order && self.reductions.partial_order,
                    ..plan
                });
            }
            End::NeedsGrid => self.begin_pass(on_grid),
            End::Found(found) => self.take_finding(&found, on_grid),
            End::Exhausted => self.take_proof(),
        }
    }

    fn take_finding(&mut self, found: &Found, on_grid: Plan) {
        match self.counterexample(found) {
            None => self.begin_pass(on_grid),
            Some(verdict) if self.learnt.sharing.has_reduced() && !found.is_cycle => {
                self.reductions.partial_order = false;
                self.improve(verdict, Plan { partial_order: false, ..self.pass.plan });
            }
            Some(verdict) => self.conclude(verdict),
        }
    }

    fn take_proof(&mut self) {
        if let Some((verdict, _)) = self.earlier.take_if(|(verdict, _)| verdict.kind == Kind::Broken) {
            return self.conclude(verdict);
        }
        self.pass.report.is_complete = self.pass.report.obstacle.is_none();
        let report = &self.pass.report;
        if report.obstacle.is_some() || (report.has_cut_open_run && !report.has_ended_run) {
            return self.conclude(self.no_verdict(None));
        }
        let (verdict, plan) = (self.proof(), self.pass.plan);
        let work_left = self.most_work.saturating_sub(self.learnt.work).min(WORK_TO_IMPROVE);
        let is_affordable = (self.learnt.work - self.work_before_pass) * REFINEMENT_GROWTH < work_left;
        match plan.grid.and_then(|grid| grid.refined(report.sampling)).filter(|_| is_affordable) {
            Some(finer) => self.improve(verdict, Plan { grid: Some(finer), ..plan }),
            None => self.conclude(verdict),
        }
    }

    /// Keeps a verdict, and spends a little more on a better one.
    fn improve(&mut self, verdict: Verdict, plan: Plan) {
        self.most_work = self.most_work.min(self.learnt.work + WORK_TO_IMPROVE);
        self.earlier = Some((verdict, self.pass.report.clone()));
        self.begin_pass(plan);
    }

    fn conclude(&mut self, verdict: Verdict) {
        self.verdict = Some(verdict);
        self.pass.finish();
    }
}

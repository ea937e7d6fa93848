//! Searches a fix in each of its exercise's cases, until one fails.

use redstep_checker::{Fault, Scenario, Search, Verdict};
use redstep_protocol::{Text, Verdict as Kind, text};

use super::{explain, failed};
use crate::Exercise;
use crate::lesson::Case;

/// Work between two looks at a case's `enough_states`.
const SLICE: u32 = 200;

pub(super) struct Proof {
    /// What `search` explores.
    pub case: Case,
    search: Search,
    /// Last first.
    remaining: Vec<Case>,
    earlier_states: u32,
    /// Sentences on what the cases so far have left unproved.
    reservations: Vec<Text>,
    /// Some case has left out moments in time.
    is_sampled: bool,
    /// The faults that no case allows.
    untried: Vec<&'static Fault>,
}

impl Proof {
    pub fn new(exercise: &Exercise, edited: &Scenario) -> Result<Self, Text> {
        let mut remaining = exercise.cases();
        remaining.iter_mut().for_each(|case| exercise.put_code(case, edited));
        let is_untried =
            |fault: &&Fault| remaining.iter().all(|case| (fault.allowed)(&case.scenario.explore) == 0);
        let untried = Fault::switched_off(&remaining[0].scenario).filter(is_untried).collect();
        let case = remaining.remove(0);
        remaining.reverse();
        let search = Search::new(&case.scenario).map_err(explain)?;
        Ok(Self {
            case,
            search,
            remaining,
            earlier_states: 0,
            reservations: Vec::new(),
            is_sampled: false,
            untried,
        })
    }

    pub fn states(&self) -> u32 {
        self.earlier_states + self.search.states()
    }

    pub fn stop(&mut self) -> Verdict {
        let verdict = self.search.stop();
        // One safe case is no proof while others remain.
        let kind = if verdict.kind == Kind::Safe { Kind::Unknown } else { verdict.kind };
        self.in_case(Verdict { kind, ..verdict })
    }

    pub fn run(&mut self, work: u32) -> Option<Verdict> {
        let Some(enough) = self.case.enough_states else {
            let verdict = self.search.run(work)?;
            return self.search_on(verdict);
        };
        match self.search.run(work.min(SLICE)) {
            Some(verdict) => self.search_on(verdict),
            None if self.search.states() < enough => None,
            None => {
                // A verdict that is only being bettered counts.
                let verdict = self.search.stop();
                if verdict.kind != Kind::Unknown {
                    return self.search_on(verdict);
                }
                let Text { en, zh } = self.case.name.clone().unwrap_or_default();
                self.reservations.push(text!(
                    "With {en}, there are too many to try them all; the first {enough} states show no failure.",
                    "在“{zh}”的情况下，执行顺序多到无法穷尽；前 {enough} 个状态中没有发现问题。"
                ));
                self.next_case()
            }
        }
    }

    /// Takes the verdict on the current case, and gives the one on the fix if that settles it.
    fn search_on(&mut self, verdict: Verdict) -> Option<Verdict> {
        if verdict.kind != Kind::Broken && self.search.missed_endings() {
            return Some(self.in_case(failed(Text::new(
                "Some runs had not ended when the clock reached the horizon. The clients must finish their work.",
                "时钟到达时间上限时，有些运行还没有结束。客户端必须完成它们的工作。",
            ))));
        }
        if verdict.kind != Kind::Safe {
            return Some(self.in_case(verdict));
        }
        self.is_sampled |= verdict.is_sampled;
        let seed = self.case.scenario.seed;
        let chance = text!(
            "Some random draws fell as seed {seed} has it, and their other outcomes were not tried.",
            "部分随机抽取由种子 {seed} 决定，它们的其他结果没有尝试。"
        );
        if verdict.rests_on_seed && !self.reservations.contains(&chance) {
            self.reservations.push(chance);
        }
        self.next_case()
    }

    fn next_case(&mut self) -> Option<Verdict> {
        let states = self.states();
        let Some(case) = self.remaining.pop() else { return Some(self.proved(states)) };
        self.case = case;
        match Search::new(&self.case.scenario) {
            Ok(search) => (self.search, self.earlier_states) = (search, states),
            Err(mistakes) => return Some(self.in_case(failed(explain(mistakes)))),
        }
        None
    }

    fn proved(&self, states: u32) -> Verdict {
        let plural = if states == 1 { "" } else { "s" };
        let message = if self.reservations.is_empty() {
            text!(
                "Proved: every schedule that the exercise allows is safe ({states} state{plural}).",
                "已证明：本练习允许的所有执行顺序都是安全的（{states} 个状态）。"
            )
        } else {
            text!(
                "Passed: every schedule that was tried is safe ({states} state{plural}).",
                "已通过：尝试过的所有执行顺序都是安全的（{states} 个状态）。"
            )
        };
        let mut verdict = Verdict::new(Kind::Safe, states, message);
        verdict.assumptions = self.untried.iter().map(|fault| fault.assumption()).collect();
        self.reservations.iter().for_each(|sentence| verdict.add(sentence));
        if self.is_sampled {
            verdict.add(&Text::new(
                "Time was tried at each deadline and at some moments between them, not at every millisecond.",
                "时间只尝试了各个定时器到期的时刻和它们之间的部分时刻，而不是每一毫秒。",
            ));
        }
        verdict
    }

    fn in_case(&self, mut verdict: Verdict) -> Verdict {
        if let Some(Text { en, zh }) = &self.case.name {
            verdict.add(&text!("That is with {en}.", "这是在“{zh}”的情况下。"));
        }
        verdict
    }
}

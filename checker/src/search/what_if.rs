//! After a proof, tries each fault that was off, one at a time.

use redstep_protocol::{Text, Verdict as Kind, WhatIf, text};

use super::{Search, Verdict};
use crate::{Fault, Scenario};

pub struct WhatIfs {
    scenario: Scenario,
    /// The bound on each search.
    work: u64,
    /// Those that have a verdict come first.
    faults: Vec<(&'static Fault, Option<Verdict>)>,
    search: Option<Search>,
}

impl WhatIfs {
    /// Each fault gets `work` steps.
    pub fn new(scenario: &Scenario, work: u64) -> Self {
        let faults = Fault::switched_off(scenario).map(|fault| (fault, None)).collect();
        Self { scenario: scenario.clone(), work, faults, search: None }
    }

    pub fn is_running(&self) -> bool {
        self.faults.iter().any(|(_, verdict)| verdict.is_none())
    }

    /// Searches on for about `work` steps.
    pub fn run(&mut self, work: u32) {
        let Some((fault, verdict)) = self.faults.iter_mut().find(|(_, verdict)| verdict.is_none()) else {
            return;
        };
        if self.search.is_none() {
            let mut scenario = self.scenario.clone();
            (fault.turn_on)(&mut scenario.explore);
            self.search = Search::new(&scenario).ok().map(|search| search.within(self.work));
        }
        *verdict = self.search.as_mut().map_or_else(|| Some(untried()), |search| search.run(work));
        self.search.take_if(|_| verdict.is_some());
    }

    /// Gives up on the faults that are left.
    pub fn stop(&mut self) {
        for (_, verdict) in self.faults.iter_mut().filter(|(_, verdict)| verdict.is_none()) {
            *verdict = Some(self.search.take().map_or_else(untried, |mut search| search.stop()));
        }
    }

    /// The verdict under the fault of this name, once there is one.
    pub fn verdict(&self, name: &str) -> Option<&Verdict> {
        self.faults.iter().find(|(fault, _)| fault.name == name)?.1.as_ref()
    }

    pub fn rows(&self) -> Vec<WhatIf> {
        let row = |(fault, verdict): &(&Fault, Option<Verdict>)| {
            let Text { en, zh } = fault.may();
            WhatIf {
                fault: fault.name.into(),
                label: text!("If {en}", "如果{zh}"),
                verdict: verdict.as_ref().map_or(Kind::Running, |verdict| verdict.kind),
                summary: verdict.as_ref().map(summary).unwrap_or_default(),
            }
        };
        self.faults.iter().map(row).collect()
    }
}

fn untried() -> Verdict {
    Verdict::new(Kind::Unknown, 0, Text::default())
}

fn summary(verdict: &Verdict) -> Text {
    match (verdict.kind, &verdict.schedule) {
        (Kind::Safe, _) if verdict.is_sampled => {
            Text::new("safe at the moments tried", "在尝试过的时刻是安全的")
        }
        (Kind::Safe, _) => Text::new("safe", "安全"),
        (_, Some(schedule)) => {
            let (Text { en, zh }, steps) = (&verdict.subject, schedule.len());
            let plural = if steps == 1 { "" } else { "s" };
            text!("broken: {en}, in {steps} step{plural}", "出错：{zh}，共 {steps} 步")
        }
        _ if verdict.states == 0 => Text::new("not tried", "未尝试"),
        _ => {
            let Text { en, zh } = super::verdict::count_states(verdict.states);
            text!("unknown: nothing broke in the first {en}", "未知：前 {zh}中未发现问题")
        }
    }
}

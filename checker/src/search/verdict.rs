//! What a search concludes, in data and in words.

use redstep_protocol::{self as protocol, Text, Verdict as Kind, text};

use crate::limits::PLAY_STEPS;
use crate::{Action, Finding, Scenario, World};

/// The conclusion of a search, or of judging an exercise, where `Safe` means passed.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub kind: Kind,
    pub states: u32,
    pub message: Text,
    pub finding: Option<Finding>,
    /// The counterexample, for a [`World::interactive`].
    pub schedule: Option<Vec<Action>>,
}

impl Verdict {
    pub fn new(kind: Kind, states: u32, message: Text) -> Self {
        Self { kind, states, message, finding: None, schedule: None }
    }

    pub(super) fn safe(states: u32, horizon: Option<f64>, is_cut_short: bool) -> Self {
        let mut verdict = Self::new(
            Kind::Safe,
            states,
            text!(
                "Safe: every schedule was tried ({states} states).",
                "安全：已尝试所有执行顺序（{states} 个状态）。"
            ),
        );
        if let Some(horizon) = horizon {
            verdict.add(&text!(
                "The clock ran up to the horizon of {horizon} seconds.",
                "时钟最多走到 {horizon} 秒（时间上限）。"
            ));
        }
        if is_cut_short {
            verdict.add(&Text::new(
                "Some runs had not ended by then, so nothing is known of how they end.",
                "有些运行到那时还没有结束，因此无法得知它们的结局。",
            ));
        }
        verdict
    }

    pub(super) fn unknown(states: u32, reason: &Text) -> Self {
        let mut verdict = Self::new(
            Kind::Unknown,
            states,
            text!(
                "No verdict: nothing broke in {states} states, but that is no proof.",
                "没有结论：{states} 个状态中未发现问题，但这不是证明。"
            ),
        );
        verdict.add(reason);
        verdict
    }

    pub(super) fn broken(
        states: u32,
        finding: Finding,
        world: &World,
        path: Vec<Action>,
        is_shortest: bool,
    ) -> Self {
        let schedule = with_answers(world.scenario(), path);
        let (steps, plural) = (schedule.len(), if schedule.len() == 1 { "" } else { "s" });
        let mut verdict = Self::new(Kind::Broken, states, finding.describe(world));
        verdict.add(&match is_shortest {
            true => text!(
                "The shortest schedule that shows it has {steps} step{plural}.",
                "能重现它的最短执行顺序有 {steps} 步。"
            ),
            false => text!(
                "The schedule that shows it has {steps} step{plural}, and may not be the shortest.",
                "能重现它的这个执行顺序有 {steps} 步，但不一定是最短的。"
            ),
        });
        Self { finding: Some(finding), schedule: Some(schedule), ..verdict }
    }

    /// Appends a sentence.
    pub fn add(&mut self, sentence: &Text) {
        let Text { en, zh } = &mut self.message;
        // An error's own text may not end its sentence.
        en.extend([if en.ends_with(['.', ':', '!', '?']) { " " } else { ". " }, &sentence.en]);
        zh.extend([if zh.ends_with(['。', '：']) { "" } else { "。" }, &sentence.zh]);
    }

    /// The verdict as the page takes it.
    pub fn view(&self) -> protocol::Search {
        let schedule = self.schedule.as_ref().map(|schedule| schedule.len() as u32);
        protocol::Search {
            states: self.states,
            verdict: self.kind,
            message: self.message.clone(),
            schedule,
            ..Default::default()
        }
    }
}

/// Where a search's `io.read` gives nil unasked, the page needs an action that says so.
fn with_answers(scenario: &Scenario, path: Vec<Action>) -> Vec<Action> {
    let may_read = scenario.roles.iter().any(|role| role.program.contains("read"));
    let Some(Ok(mut world)) = may_read.then(|| World::interactive(scenario)) else { return path };
    let (mut schedule, mut path) = (Vec::new(), path.into_iter());
    let mut answers = 0..PLAY_STEPS;
    loop {
        let asker =
            world.live_clients().find(|&client| world.is_asking(client)).filter(|_| answers.next().is_some());
        let Some(action) = asker.map(|client| Action::Input(client, None)).or_else(|| path.next()) else {
            return schedule;
        };
        _ = world.act(&action);
        schedule.push(action);
    }
}

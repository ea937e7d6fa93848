//! What a search concludes, in data and in words.

use redstep::inspect::Reveals;
use redstep_protocol::{self as protocol, Text, Verdict as Kind, text};

use super::Search;
use crate::limits::{SEARCH_BYTES, SEARCH_STATES};
use crate::{Action, Finding};

/// The conclusion of a search, or of judging an exercise, where `Safe` means passed.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub kind: Kind,
    pub states: u32,
    /// A heading that `message` does not repeat. A judge gives none.
    pub title: Text,
    pub message: Text,
    pub finding: Option<Finding>,
    /// Whether it rests on an error in code that no learner edits: a property, or any in a break exercise.
    pub is_error_in_given_code: bool,
    /// The finding in a few words.
    pub subject: Text,
    /// The counterexample, for a [`World::interactive`](crate::World::interactive).
    pub schedule: Option<Vec<Action>>,
    /// What a proof takes for granted, besides that the faults which `message` names are off.
    pub assumptions: Vec<Text>,
    /// Whether a proof has left out some moments in time, as one of its assumptions then says.
    pub is_sampled: bool,
    /// Whether a proof has left some draws to the seed, which one of its assumptions then names.
    pub rests_on_seed: bool,
    pub warnings: Vec<Text>,
    /// Without a verdict, what to try.
    pub advice: Option<Text>,
}

/// What stopped a search before it was complete.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Cancelled,
    Seconds(f64),
    Work(u64),
    States,
    Memory,
}

impl Verdict {
    pub fn new(kind: Kind, states: u32, message: Text) -> Self {
        let (title, subject, assumptions, warnings) = Default::default();
        Self {
            kind,
            states,
            title,
            message,
            finding: None,
            is_error_in_given_code: false,
            subject,
            schedule: None,
            assumptions,
            is_sampled: false,
            rests_on_seed: false,
            warnings,
            advice: None,
        }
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
        let Self { kind, states, title, message, schedule, assumptions, warnings, advice, .. } = self.clone();
        let (schedule, what_if) = (schedule.map(|schedule| schedule.len() as u32), Vec::new());
        protocol::Search {
            states,
            verdict: kind,
            title,
            message,
            schedule,
            assumptions,
            warnings,
            advice,
            what_if,
        }
    }
}

/// Such as "31 states".
pub(super) fn count_states(states: u32) -> Text {
    let plural = if states == 1 { "" } else { "s" };
    text!("{states} state{plural}", "{states} 个状态")
}

impl Search {
    /// Without a `bound`, the search was complete and its report says what is wrong.
    pub(super) fn no_verdict(&self, bound: Option<Bound>) -> Verdict {
        let states = self.pass.graph.len();
        let Text { en, zh } = count_states(states);
        let message =
            text!("Nothing broke in {en}, but that is no proof.", "{zh}中未发现问题，但这不是证明。");
        let mut verdict = Verdict::new(Kind::Unknown, states, message);
        let (reason, advice) = match (&self.pass.report.obstacle, bound) {
            (Some(obstacle), _) => (
                obstacle.clone(),
                Text::new("Change that code, and search again.", "请修改这部分代码，然后重新搜索。"),
            ),
            (None, Some(bound)) => (bound.describe(), self.advice(bound)),
            (None, None) => {
                let horizon = self.scenario().explore.horizon.unwrap_or_default();
                let reason = text!(
                    "No run ends before the horizon of {horizon} seconds, so nothing is known of how runs end.",
                    "没有任何一次运行能在 {horizon} 秒的时间上限之前结束，因此无法得知运行的结局。"
                );
                let advice = Text::new(
                    "Look for a client that waits for ever, or raise the horizon.",
                    "请检查是否有客户端在永远等待，或者调高时间上限（horizon）。",
                );
                (reason, advice)
            }
        };
        verdict.add(&reason);
        Verdict { title: Text::new("No verdict.", "没有结论。"), advice: Some(advice), ..verdict }
    }

    fn advice(&self, bound: Bound) -> Text {
        let reveals = self.learnt.knowledge.anywhere();
        if reveals.contains(Reveals::HISTORY) {
            Text::new(
                "Something reads the server's statistics, as INFO and OBJECT do, so no two states are alike: leave that command out.",
                "有代码在读取服务器的统计信息（如 INFO、OBJECT），因此每个状态都不相同：请去掉这条命令。",
            )
        } else if reveals.contains(Reveals::CLOCK) && self.scenario().explore.horizon.is_none() {
            Text::new(
                "Something reads the clock, so no two moments are alike: set a horizon.",
                "有代码在读取时钟，因此每个时刻都是不同的状态：请设置时间上限（horizon）。",
            )
        } else if bound == Bound::Cancelled {
            Text::new(
                "Search again and let it finish, or use fewer clients.",
                "请重新搜索并等它完成，或者减少客户端。",
            )
        } else {
            Text::new(
                "Use fewer clients or faults, and give any counter that grows in a loop a limit.",
                "请减少客户端或故障的数量，并给循环中不断增长的计数器设一个上限。",
            )
        }
    }
}

impl Bound {
    fn describe(self) -> Text {
        let megabytes = SEARCH_BYTES >> 20;
        match self {
            Self::Cancelled => Text::new("The search was cancelled.", "搜索已取消。"),
            Self::Seconds(seconds) => {
                text!(
                    "The search reached its bound of {seconds:.1} seconds.",
                    "搜索达到了 {seconds:.1} 秒的上限。"
                )
            }
            Self::Work(steps) => text!(
                "The search reached its bound of {steps} steps of work.",
                "搜索达到了 {steps} 步的工作量上限。"
            ),
            Self::States => {
                text!(
                    "The search reached its bound of {SEARCH_STATES} states.",
                    "搜索达到了 {SEARCH_STATES} 个状态的上限。"
                )
            }
            Self::Memory => {
                text!(
                    "The search reached its bound of {megabytes} MB of memory.",
                    "搜索达到了 {megabytes} MB 的内存上限。"
                )
            }
        }
    }
}

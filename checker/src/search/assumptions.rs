//! A proof, with the model in which it holds.

use redstep::inspect::Reveals;
use redstep_base::chance::MOST_OUTCOMES;
use redstep_protocol::{Text, Verdict as Kind, text};

use super::verdict::count_states;
use super::{Search, Verdict};
use crate::{FAULTS, Fault};

impl Search {
    pub(super) fn proof(&self) -> Verdict {
        let (states, sampling) = (self.pass.graph.len(), self.pass.report.sampling);
        let (Text { en: count, zh: count_zh }, all) =
            (count_states(states), if states == 1 { "its" } else { "all" });
        let absent: Vec<_> = Fault::switched_off(self.scenario()).map(Fault::never).collect();
        let message = if absent.is_empty() {
            text!("Safe in {all} {count}.", "全部 {count_zh}都是安全的。")
        } else {
            let Text { en, zh } = list(&absent);
            let en =
                en.replace("stalls and no client ", "stalls or ").replace("stalls, no client ", "stalls or ");
            text!("Safe in {all} {count}, if {en}.", "只要{zh}，全部 {count_zh}就都是安全的。")
        };
        Verdict {
            title: Text::new("No race.", "没有竞态。"),
            assumptions: [self.fault_assumptions(), self.time_assumptions(), self.chance_assumptions()]
                .concat(),
            is_sampled: sampling.spacing > 1
                || sampling.probed
                || sampling.skipped_surprises
                || self.samples_countdowns(),
            rests_on_seed: self.learnt.knowledge.anywhere().contains(Reveals::SEED),
            warnings: self.warnings(),
            ..Verdict::new(Kind::Safe, states, message)
        }
    }

    fn samples_countdowns(&self) -> bool {
        self.pass.plan.grid.is_none() && self.learnt.knowledge.properties.contains(Reveals::COUNTDOWN)
    }

    fn fault_assumptions(&self) -> Vec<Text> {
        let explore = &self.scenario().explore;
        let counted = FAULTS.iter().filter(|fault| fault.name != "pauses" && (fault.allowed)(explore) > 0);
        let sentence = |fault: &Fault| {
            let (Text { en, zh }, most) = (fault.may(), (fault.allowed)(explore));
            let times = if most == 1 { "once".into() } else { format!("{most} times") };
            let en = capitalised(&en);
            text!("{en} at most {times} in a run.", "{zh}，每次运行最多 {most} 次。")
        };
        counted.map(sentence).collect()
    }

    fn time_assumptions(&self) -> Vec<Text> {
        let (explore, sampling) = (self.scenario().explore, self.pass.report.sampling);
        let mut sentences = Vec::new();
        let spacing = seconds(sampling.spacing);
        if let Some(longest) = self.pass.start.max_pause().map(seconds) {
            sentences.push(text!(
                "A ready client stalls for at most {longest} seconds before each step.",
                "就绪的客户端在每一步之前最多卡顿 {longest} 秒。"
            ));
        }
        let landmarks = match self.pass.plan.grid.is_some_and(|grid| grid.has_landmarks()) {
            true => Text::new(", at the lengths of time that the code names,", "、代码中写明的各个时长处"),
            false => Text::default(),
        };
        let Text { en, zh } = landmarks;
        match (explore.pauses, sampling.spacing > 1) {
            (true, false) => sentences.push(Text::new("A stall may end at any millisecond.", "卡顿可以在任意一毫秒结束。")),
            (true, true) => sentences.push(text!(
                "A stall ends at a deadline, in the millisecond before an expiry{en} or on a grid of {spacing} seconds. Other moments were not tried.",
                "卡顿只在定时器到期时、键过期前的一毫秒{zh}或间隔 {spacing} 秒的网格点上结束，其他时刻没有尝试。"
            )),
            (false, true) => sentences.push(text!(
                "The clock stopped at each deadline{en} and on a grid of {spacing} seconds. Other moments were not tried.",
                "时钟只停在各个定时器到期时{zh}和间隔 {spacing} 秒的网格点上，其他时刻没有尝试。"
            )),
            (false, false) => {}
        }
        if sampling.skipped_surprises {
            sentences.push(Text::new(
                "A fault, or a write reaching a replica, was tried at each deadline but not between two.",
                "故障以及写入到达副本，只在各个定时器到期的时刻做了尝试，没有尝试它们之间的时刻。",
            ));
        }
        if explore.pauses && self.scenario().roles.iter().any(|role| role.program.contains("now(")) {
            sentences.push(Text::new(
                "now() gives the time of the client's last step: a stall can follow the reading, but not come just before it.",
                "now() 给出的是该客户端上一步的时刻：卡顿可以发生在读取之后，但不会紧挨在读取之前。",
            ));
        }
        if let Some(reach) = sampling.reach.map(seconds) {
            sentences.push(text!(
                "Without a horizon, the moments between deadlines were tried for the first {reach} seconds, and once a year later.",
                "由于没有设置时间上限，定时器之间的时刻只尝试了前 {reach} 秒，以及一年之后的一个时刻。"
            ));
        }
        if self.samples_countdowns() {
            sentences.push(Text::new(
                "A property that reads a time to live was checked at its longest, at its shortest, at some between and at the lengths of time that the code names.",
                "读取剩余时间（TTL）的性质，只在剩余时间最长、最短、其间的几个值以及等于代码中写明的各个时长时做了检查。",
            ));
        }
        if sampling.probed {
            sentences.push(Text::new(
                "A client that polls the time without sleeping was probed at some moments only, so it may act on a very brief condition unseen.",
                "对不休眠而轮询时间的客户端只抽查了部分时刻；如果某个条件只在极短时间内成立，可能会被漏掉。",
            ));
        }
        sentences.extend(explore.horizon.map(|horizon| {
            text!(
                "Nothing was tried past the horizon of {horizon} seconds.",
                "超过 {horizon} 秒（时间上限）之后的情况没有尝试。"
            )
        }));
        sentences
    }

    fn chance_assumptions(&self) -> Vec<Text> {
        let seed = self.scenario().seed;
        let sentence = text!(
            "A random draw with more than {MOST_OUTCOMES} outcomes, one of very many in a step, or one in the setup or a property, fell as seed {seed} has it.",
            "结果多于 {MOST_OUTCOMES} 种的随机抽取（以及同一步中过多的抽取、初始命令或性质中的抽取）由种子 {seed} 决定。"
        );
        let knowledge = &self.learnt.knowledge;
        let may_inspect_tokens = knowledge.has_tokens && !knowledge.renames_tokens(&self.pass.start);
        let tokens = may_inspect_tokens.then(|| {
            text!(
                "The code may look inside tokens or order them, and they were spelt as seed {seed} has it.",
                "代码可能会查看令牌的内容或比较其大小，而令牌的内容由种子 {seed} 决定。"
            )
        });
        knowledge.anywhere().contains(Reveals::SEED).then_some(sentence).into_iter().chain(tokens).collect()
    }
}

impl Fault {
    /// The sentence that says that it does not happen.
    pub fn assumption(&self) -> Text {
        let Text { en, zh } = self.never();
        Text::new(capitalised(&en) + ".", zh + "。")
    }
}

/// Such as "a, b and c".
pub(super) fn list(items: &[Text]) -> Text {
    let mut en: Vec<_> = items.iter().map(|item| item.en.as_str()).collect();
    let last = en.pop().unwrap_or_default();
    let en = if en.is_empty() { last.into() } else { format!("{} and {last}", en.join(", ")) };
    Text::new(en, items.iter().map(|item| item.zh.as_str()).collect::<Vec<_>>().join("、"))
}

fn capitalised(clause: &str) -> String {
    clause[..1].to_ascii_uppercase() + &clause[1..]
}

fn seconds(millis: u64) -> f64 {
    millis as f64 / 1000.0
}

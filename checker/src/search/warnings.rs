//! Signs that a proof says less than its author may think.

use redstep_protocol::{Text, text};

use super::Search;
use super::assumptions::list;
use crate::FAULTS;

/// More lines than this are counted rather than listed.
const LISTED_LINES: usize = 8;

impl Search {
    pub(super) fn warnings(&self) -> Vec<Text> {
        let (world, scenario) = (&self.pass.start, self.scenario());
        let mut warnings = Vec::new();
        if scenario.properties.is_empty() {
            warnings.push(Text::new(
                "There is no property, so only errors and stuck clients were looked for.",
                "没有定义任何性质，因此只查找了错误和卡住的客户端。",
            ));
        }
        let has_faults = FAULTS.iter().any(|fault| (fault.allowed)(&scenario.explore) > 0);
        if world.client_count() < 2 && !has_faults && !world.may_have_threads() && !world.has_replicas() {
            warnings.push(Text::new(
                "With fewer than two clients and no fault, there is nothing to race against.",
                "客户端少于两个，又没有开启任何故障，因此不存在可以竞争的对象。",
            ));
        }
        let usage = world.property_usage();
        for &property in &usage.numeric {
            let Text { en, zh } = &scenario.properties[property].name;
            warnings.push(text!(
                "“{en}” returns a number, and in Lua even 0 is true. Compare it, as in `== 1`.",
                "“{zh}”返回的是数字，而在 Lua 里 0 也为真。请写成比较，例如 `== 1`。"
            ));
        }
        for kind in
            usage.kinds.iter().filter(|kind| !usage.recorded_kinds.contains(*kind)).map(|kind| kind.to_text())
        {
            // A kind that the code names but never records may be just what the property forbids.
            let spellings = [format!("\"{kind}\""), format!("'{kind}'")];
            let is_named = |program: &str| {
                program.contains("record") && spellings.iter().any(|word| program.contains(word))
            };
            if !scenario.roles.iter().any(|role| is_named(&role.program)) {
                warnings.push(text!(
                    "A property asks for facts of the kind “{kind}”, which no code records.",
                    "有性质在查询“{kind}”类的事实，但没有任何代码会记录它。"
                ));
            }
        }
        for (role, lines) in world.lines_never_run() {
            warnings.push(never_ran(&scenario.roles[role.index()].name, &lines));
        }
        if scenario.explore.pauses {
            let readers = world.early_clock_readers();
            warnings.extend(readers.iter().map(|role| never_starts_late(&scenario.roles[role.index()].name)));
        }
        if self.pass.report.has_cut_open_run {
            warnings.push(Text::new(
                "Some runs had not ended at the horizon, so nothing is known of how they end.",
                "有些运行到达时间上限时还没有结束，因此无法得知它们的结局。",
            ));
        }
        warnings
    }
}

fn never_starts_late(name: &str) -> Text {
    text!(
        "{name} reads now() before its first step, so it gets the starting time in every schedule. To try later starts, put a command such as client:ping() before that.",
        "{name} 在第一步之前就读取了 now()，因此在每种执行顺序中得到的都是起始时刻。要尝试更晚的开始时间，请在它前面加一条命令，例如 client:ping()。"
    )
}

fn never_ran(name: &str, lines: &[u32]) -> Text {
    let mut listed: Vec<_> =
        lines.iter().take(LISTED_LINES).map(|line| Text::same(&line.to_string())).collect();
    let more = lines.len() - listed.len();
    listed.extend((more > 0).then(|| text!("{more} more", "以及另外 {more}")));
    let (Text { en, zh }, plural) = (list(&listed), if lines.len() == 1 { "" } else { "s" });
    text!(
        "Line{plural} {en} of {name} never ran in any schedule.",
        "{name} 的第 {zh} 行在任何执行顺序中都没有运行过。"
    )
}

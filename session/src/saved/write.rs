//! Writes a saved run's lines. Each is a list of words, quoted as in a console.

use redstep::Bytes;
use redstep::console::{format_command, split_line};
use redstep_checker::{Action, Amount, Explore, Parameter};

use super::{SIGNATURE, Saved, VERSION};
use crate::history::Entry;
use crate::variants::{Kind, Tab};

pub(super) const KINDS: [(Kind, &str); 4] = [
    (Kind::Original, "variant"),
    (Kind::Copy, "copy"),
    (Kind::Exercise, "exercise"),
    (Kind::Solution, "solution"),
];

macro_rules! line {
    ($($word:expr),*) => { line(&[$(&$word),*]) };
}

fn line(words: &[&dyn ToString]) -> String {
    format_command(&words.iter().map(|word| Bytes::from(word.to_string())).collect::<Vec<_>>())
}

/// Everything before the run's steps.
pub(super) fn head(saved: &Saved) -> Vec<String> {
    let mut lines = vec![line!(SIGNATURE, VERSION), line!("lesson", saved.name, saved.page)];
    saved.tabs.iter().for_each(|tab| write_tab(&mut lines, tab));
    if let Some(passed) = &saved.passed {
        lines.extend(passed.iter().map(|entry| step(entry)));
        lines.push(line!("passed"));
    }
    lines
}

fn write_tab(lines: &mut Vec<String>, Tab { kind, name, title, scenario }: &Tab) {
    let kind = KINDS.iter().find(|(other, _)| other == kind).map_or("", |(_, word)| word);
    lines.push(line!("tab", kind, name, title.en, title.zh));
    lines.push(line!("seed", scenario.seed));
    lines.extend(scenario.budget.map(|budget| line!("budget", budget)));
    let Explore { crashes, pauses, horizon } = scenario.explore;
    lines.push(line!("explore", crashes, u8::from(pauses)));
    lines.extend(horizon.map(|seconds| line!("horizon", seconds)));
    for Parameter { name, label, value, min, max } in &scenario.parameters {
        lines.push(line!("param", name, value, min, max, label.en, label.zh));
    }
    lines.push(line!("setup", scenario.setup));
    lines.extend(scenario.scripts.iter().map(|script| line!("script", script.name, script.source)));
    for role in &scenario.roles {
        let count = match &role.count {
            Amount::Fixed(count) => count.to_string(),
            Amount::Parameter(name) => format!("${name}"),
        };
        lines.push(line!(if role.daemon { "daemon" } else { "client" }, role.name, count, role.program));
        lines.extend(role.input.iter().map(|text| line!("reads", text)));
    }
    for property in &scenario.properties {
        let when = if property.finally { "finally" } else { "always" };
        lines.push(line!(when, property.name.en, property.name.zh, property.source));
    }
}

pub(super) fn step(Entry { elapsed, action, typed }: &Entry) -> String {
    let words = |argv: &[Bytes]| format_command(argv);
    let action = match (action, typed) {
        (Action::Step(client), _) => line!("step", client),
        (Action::Crash(client), _) => line!("crash", client),
        (Action::Input(client, Some(text)), _) => line!("input", client, text),
        (Action::Input(client, None), _) => line!("input", client),
        (Action::Advance(ms), _) => line!("wait", ms),
        (Action::Hangup(console), Some(typed)) => line!("hangup", console, typed),
        (Action::Hangup(console), None) => line!("hangup", console),
        (Action::Send { console, argv }, None) => format!("send {console} {}", words(argv)),
        (Action::Send { console, argv }, Some(typed)) if split_line(typed).as_ref() == Ok(argv) => {
            line!("type", console, typed)
        }
        (Action::Send { console, argv }, Some(typed)) => line!("type", console, typed) + " " + &words(argv),
    };
    if *elapsed == 0 { action } else { format!("+{elapsed} {action}") }
}

pub(super) fn fork(length: usize) -> String {
    line!("fork", length)
}

pub(super) fn end(position: usize, idle: u64) -> String {
    line!("end", position, idle)
}

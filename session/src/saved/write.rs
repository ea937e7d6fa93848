//! Writes a saved run's lines. Each is a list of words, quoted as in a console.

use redstep::Bytes;
use redstep::console::{format_command, split_line};
use redstep_checker::Action;

use super::{SIGNATURE, Saved, VERSION};
use crate::history::{Entry, Run, shared};
use crate::variants::{Kind, Tab};

pub(super) const KINDS: [(Kind, &str); 5] = [
    (Kind::Original, "variant"),
    (Kind::Copy, "copy"),
    (Kind::Exercise, "exercise"),
    (Kind::Solution, "solution"),
    (Kind::Case, "case"),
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
    lines.extend((saved.run.narrated > 0).then(|| line!("narrated", saved.run.narrated)));
    if let Some(passed) = &saved.passed {
        lines.extend(passed.iter().map(|entry| step(entry)));
        lines.push(line!("passed"));
    }
    lines
}

fn write_tab(lines: &mut Vec<String>, tab: &Tab) {
    let Tab { kind, name, title, scenario, left, position, solved, given } = tab;
    let kind = KINDS.iter().find(|(other, _)| other == kind).map_or("", |(_, word)| word);
    lines.push(line!("tab", kind, name, title.en, title.zh));
    for words in scenario.lines() {
        lines.push(format_command(&words.into_iter().map(Bytes::from).collect::<Vec<_>>()));
    }
    lines.extend((!given.is_empty()).then(|| format!("given {}", given.join(" "))));
    lines.extend(solved.then(|| line!("solved")));
    if left.is_work() {
        lines.extend(run(left));
        lines.push(line!("left", position, left.idle));
    }
}

/// Each branch is written as it differs from the one before, so a new branch only adds lines.
pub(super) fn run(run: &Run) -> Vec<String> {
    let mut lines = Vec::new();
    let mut previous = None;
    for steps in run.abandoned.iter().chain([&run.steps]) {
        let from =
            previous.map_or(0, |previous| shared(previous, steps).min(previous.len().saturating_sub(1)));
        lines.extend(previous.map(|_| line!("fork", from)));
        lines.extend(steps.range(from..steps.len()).map(|entry| step(entry)));
        previous = Some(steps);
    }
    lines
}

pub(super) fn step(Entry { elapsed, action, typed }: &Entry) -> String {
    let words = |argv: &[Bytes]| format_command(argv);
    let picked = |picks: &[u32]| picks.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
    let action = match (action, typed) {
        (Action::Step(client), _) => line!("step", client),
        (Action::Crash(client), _) => line!("crash", client),
        (Action::Input(client, Some(text)), _) => line!("input", client, text),
        (Action::Input(client, None), _) => line!("input", client),
        (Action::Advance(ms), _) => line!("wait", ms),
        (Action::AdvanceToTie(ms), _) => line!("tie", ms),
        (Action::Redraw { client, picks }, _) => line!("redraw", client, picked(picks)),
        (Action::Hangup(console), Some(typed)) => line!("hangup", console, typed),
        (Action::Hangup(console), None) => line!("hangup", console),
        (Action::Send { console, argv }, None) => format!("send {console} {}", words(argv)),
        (Action::Send { console, argv }, Some(typed)) if split_line(typed).as_ref() == Ok(argv) => {
            line!("type", console, typed)
        }
        (Action::Send { console, argv }, Some(typed)) => line!("type", console, typed) + " " + &words(argv),
        (other, _) => words(&super::failures::write(other).expect("every other action has its words there")),
    };
    if *elapsed == 0 { action } else { format!("+{elapsed} {action}") }
}

pub(super) fn end(position: usize, idle: u64) -> String {
    line!("end", position, idle)
}

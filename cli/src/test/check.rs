//! What is wrong with the examples of one file.

use redstep::console::example::{Command, Example};
use redstep_protocol::limits::CONSOLES;

use super::markdown::{Fence, fences};
use super::run::{Output, run};
use super::update::Correction;

/// Lines of the file count from 0.
pub struct Finding {
    pub line: usize,
    pub kind: Kind,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Warning,
    Difference,
    BadInput,
}

#[derive(Default)]
pub struct Report {
    pub examples: usize,
    pub commands: usize,
    pub replies: usize,
    pub findings: Vec<Finding>,
    pub corrections: Vec<Correction>,
}

impl Report {
    pub fn of(file: &str) -> Self {
        let mut report = Self::default();
        let fences = fences(file);
        for line in fences.missed {
            let advice = "CommonMark sees no fence here, so this was not run. Put a blank line before it, or indent it less.";
            report.add(line, Kind::Warning, advice.into());
        }
        let mut examples = Vec::new();
        for fence in &fences.found {
            match Example::parse(&fence.text) {
                Ok(example) if is_full(&examples, example.group.as_ref()) => {
                    let limit = format!("A page can run at most {CONSOLES} fences in one group.");
                    report.add(fence.first_line, Kind::BadInput, limit);
                }
                Ok(example) => examples.push(example),
                Err(mistake) => report.add(fence.first_line + mistake.line, Kind::BadInput, mistake.note.en),
            }
        }
        // Without one of them, the rest of its group would only give false differences.
        if examples.len() == fences.found.len() {
            for ((fence, example), outputs) in fences.found.iter().zip(&examples).zip(run(&examples)) {
                report.examine(fence, example, &outputs);
            }
        }
        report.findings.sort_by_key(|finding| finding.line);
        report
    }

    pub fn worst(&self) -> Option<Kind> {
        self.findings.iter().map(|finding| finding.kind).max()
    }

    fn add(&mut self, line: usize, kind: Kind, message: String) {
        self.findings.push(Finding { line, kind, message });
    }

    fn examine(&mut self, fence: &Fence, example: &Example, outputs: &[Output]) {
        self.examples += 1;
        self.commands += outputs.len();
        for line in &example.skipped {
            self.add(
                fence.first_line + line,
                Kind::Warning,
                "This is no command or reply, so it was skipped.".into(),
            );
        }
        let is_transcript = example.shows_replies();
        let unanswered = example.commands().find(|command| command.shown.is_some());
        if let Some(command) = unanswered.filter(|_| !is_transcript && !example.hidden) {
            let message = "This example has prompts but shows no reply, so nothing was compared.";
            self.add(fence.first_line + command.lines.start, Kind::Warning, message.into());
        }
        for (command, output) in example.commands().zip(outputs).filter(|(_, output)| !output.is_own) {
            let (line, reply) = (fence.first_line + command.lines.start, output.lines());
            let is_shown = command.shown.as_ref().is_some_and(|shown| shown.matches(&reply));
            if let Some(reason) = output.invalid.as_ref().filter(|_| !is_shown || reply.is_empty()) {
                self.add(line, Kind::BadInput, reason.en.clone());
                continue;
            }
            let correction = (!is_shown).then(|| Correction::new(fence, command, &reply)).flatten();
            if is_transcript && command.shown.is_some() {
                self.replies += 1;
                if let Some(correction) = &correction {
                    let message = format!("{} {}\n{correction}", name(command), complaint(output));
                    self.add(correction.first_changed_line(), Kind::Difference, message);
                }
            } else if output.is_error {
                // A reader may be meant to meet an error, but nobody sees a hidden one.
                let kind = if example.hidden { Kind::Difference } else { Kind::Warning };
                self.add(line, kind, format!("{} fails: {}", name(command), reply.join(" ")));
            } else if !output.is_answered {
                self.add(line, Kind::Warning, format!("{} never gets a reply.", name(command)));
            }
            self.corrections.extend(correction);
        }
    }
}

fn is_full(examples: &[Example], group: Option<&String>) -> bool {
    group.is_some()
        && examples.iter().filter(|other| other.group.as_ref() == group).count() == CONSOLES as usize
}

fn complaint(output: &Output) -> &'static str {
    if output.is_answered { "gets another reply (- shown, + real):" } else { "never gets a reply:" }
}

fn name(command: &Command) -> String {
    const LONGEST: usize = 60;
    let whole = &command.entry.line;
    let start: String = whole.chars().take_while(|&character| character != '\n').take(LONGEST).collect();
    format!("`{start}{}`", if start == *whole { "" } else { "…" })
}

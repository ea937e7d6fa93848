//! The transcript format, as `docs/testing.md` describes it.

use std::fmt;
use std::str::FromStr;

use redstep::console::{format_command, is_unfinished, split_line};
use redstep::{Bytes, Limits};

/// What several clients send, and all that each of them receives.
#[derive(Clone, Default)]
pub struct Transcript {
    /// The engine's limits for this transcript.
    pub limits: Limits,
    pub(crate) steps: Vec<Step>,
    /// Comments after the last step.
    ending: String,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub line: usize,
    /// The step as written, with the comments and directives before it.
    pub source: String,
    pub action: Action,
    /// Sort the output, this many items at a time.
    pub unordered: Option<usize>,
    pub redstep_only: bool,
    pub expected: Vec<String>,
}

#[derive(Clone)]
pub(crate) enum Action {
    Send { client: String, command: Vec<Bytes> },
    Advance { milliseconds: u64 },
    Close { client: String },
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Send { client, command } => write!(f, "{client}> {}", format_command(command)),
            Self::Advance { milliseconds } => write!(f, "@advance {milliseconds}ms"),
            Self::Close { client } => write!(f, "@close {client}"),
        }
    }
}

impl FromStr for Transcript {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parser = Parser::default();
        let mut lines = text.lines().zip(1..);
        while let Some((line, number)) = lines.next() {
            let mut line = line.to_owned();
            while prompt(&line).is_some() && is_unfinished(&line) {
                line += "\n";
                line += lines.next().ok_or(format!("line {number}: a quote is never closed"))?.0;
            }
            parser.read(&line, number).map_err(|problem| format!("line {number}: {problem}"))?;
        }
        Ok(parser.transcript)
    }
}

impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for step in &self.steps {
            f.write_str(&step.source)?;
            step.expected.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        }
        f.write_str(&self.ending)
    }
}

#[derive(Default)]
struct Parser {
    transcript: Transcript,
    unordered: Option<usize>,
    redstep_only: bool,
}

impl Parser {
    fn read(&mut self, line: &str, number: usize) -> Result<(), String> {
        let action = if let Some((client, command)) = prompt(line) {
            let command = split_line(command).map_err(|_| "a closing quote needs a space after it")?;
            if command.is_empty() {
                return Err("a prompt needs a command".into());
            }
            Some(Action::Send { client: client.into(), command })
        } else if line.starts_with('@') {
            self.read_directive(line)?
        } else if line.trim().is_empty() || line.starts_with('#') {
            None
        } else {
            let step = self.transcript.steps.last_mut().filter(|_| self.transcript.ending.is_empty());
            step.ok_or("output must directly follow its step")?.expected.push(line.into());
            return Ok(());
        };
        self.transcript.ending += line;
        self.transcript.ending += "\n";
        self.transcript.steps.extend(action.map(|action| Step {
            line: number,
            source: std::mem::take(&mut self.transcript.ending),
            action,
            unordered: self.unordered.take(),
            redstep_only: self.redstep_only,
            expected: Vec::new(),
        }));
        Ok(())
    }

    fn read_directive(&mut self, line: &str) -> Result<Option<Action>, String> {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["@advance", time] => return Ok(Some(Action::Advance { milliseconds: milliseconds(time)? })),
            ["@close", client] => return Ok(Some(Action::Close { client: client.into() })),
            ["@unordered"] => self.unordered = Some(1),
            ["@unordered", "pairs"] => self.unordered = Some(2),
            ["@redstep-only"] => self.redstep_only = true,
            ["@limit", name, value] => *limit(&mut self.transcript.limits, name)? = number(value)?,
            _ => return Err(format!("unknown directive {line}")),
        }
        Ok(None)
    }
}

/// The client and the command of a line such as `A> GET k`.
fn prompt(line: &str) -> Option<(&str, &str)> {
    line.split_once("> ").filter(|(client, _)| client.chars().all(|c| c.is_ascii_alphanumeric()))
}

fn number(text: &str) -> Result<u64, String> {
    text.replace('_', "").parse().map_err(|_| format!("{text} is not a whole number"))
}

fn milliseconds(time: &str) -> Result<u64, String> {
    let units = [("ms", 1), ("s", 1000), ("m", 60_000), ("h", 3_600_000)];
    let split = units.iter().find_map(|(unit, scale)| Some((time.strip_suffix(unit)?, scale)));
    let (count, scale) = split.ok_or("a time ends in ms, s, m or h")?;
    Ok(number(count)? * scale)
}

fn limit<'a>(limits: &'a mut Limits, name: &str) -> Result<&'a mut u64, String> {
    Ok(match name {
        "data_bytes" => &mut limits.data_bytes,
        "value_bytes" => &mut limits.value_bytes,
        "reply_bytes" => &mut limits.reply_bytes,
        "lua_bytes" => &mut limits.lua_bytes,
        "script_budget" => &mut limits.script_budget,
        "clients" => &mut limits.clients,
        _ => return Err(format!("unknown limit {name}")),
    })
}

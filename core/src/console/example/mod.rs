//! A fence marked `redis` in someone's documentation. The page and `redstep test` both read it here.

mod shown;

use std::ops::Range;
use std::time::Duration;

pub use shown::{Shown, ShownLine};

use redstep_base::Order;

use super::paste::has_prompt;
use super::{Entry, Note, PastedKind, PastedLine, note, read_paste};
use crate::{ClientId, Engine};

const UNITS: [(&str, f64); 5] = [("ms", 1.0), ("s", 1e3), ("m", 6e4), ("h", 3.6e6), ("d", 8.64e7)];
/// Ten years.
const LONGEST_WAIT_MS: f64 = 3650.0 * 8.64e7;

/// Lines count from 0 throughout.
#[derive(Default)]
pub struct Example {
    pub group: Option<String>,
    pub hidden: bool,
    pub steps: Vec<Step>,
    /// Lines that are no command, reply or comment.
    pub skipped: Vec<usize>,
}

pub enum Step {
    /// Milliseconds pass.
    Wait(u64),
    /// `^C`: the connection is dropped.
    Interrupt,
    Command(Command),
}

#[derive(Clone)]
pub struct Command {
    pub entry: Entry,
    pub lines: Range<usize>,
    /// What stands under it. `None` for a command with neither a prompt nor a reply.
    pub shown: Option<Shown>,
}

#[derive(Debug)]
pub struct Mistake {
    pub line: usize,
    pub note: Note,
}

impl Example {
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let mut example = Self::default();
        let mut lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
        let first = lines.iter().position(|line| !line.trim().is_empty());
        let mut steps = Vec::new();
        for (number, line) in lines.iter_mut().enumerate() {
            let Some(words) = option_words(line) else { continue };
            for word in words.split_whitespace() {
                let wait = example.take_option(word, first == Some(number));
                steps.extend(
                    wait.map_err(|note| Mistake { line: number, note })?.map(|ms| (number, Step::Wait(ms))),
                );
            }
            *line = "";
        }
        // With a line break at its end, even one line is read as a paste, which may have a comment.
        let paste = read_paste(&(lines.join("\n") + "\n")).map_err(|note| Mistake { line: 0, note })?;
        if paste.is_lua {
            let note = note!(
                "This is Lua, not commands. Put it inside EVAL, or in a redstep-script element.",
                "这是 Lua 代码，不是命令。请把它写进 EVAL，或者放进 redstep-script 元素。",
            );
            return Err(Mistake { line: first.unwrap_or(0), note });
        }
        let is_log = paste.lines.iter().any(|pasted| pasted.entry.client.is_some());
        let starts: Vec<usize> =
            paste.lines.iter().skip(1).map(|next| next.source.start).chain([lines.len()]).collect();
        let mut is_read = vec![is_log; lines.len()];
        for (PastedLine { entry, kind, source, output, .. }, next) in paste.lines.into_iter().zip(starts) {
            let is_prompted = lines.get(source.start).is_some_and(|line| has_prompt(line));
            // A paste skips what does not look like a reply. Here all up to the next prompt must be one.
            let end = (source.end..next).find(|&number| has_prompt(lines[number])).unwrap_or(next);
            let output = if is_prompted { source.end..end } else { output };
            is_read
                .iter_mut()
                .take(output.end.max(source.end))
                .skip(source.start)
                .for_each(|flag| *flag = true);
            let has_reply = kind == PastedKind::Command && !is_log && (is_prompted || !output.is_empty());
            let shown = has_reply.then(|| Shown::new(&lines, source.start, output));
            steps.push(match kind {
                PastedKind::Interrupt => (source.start, Step::Interrupt),
                _ => (source.start, Step::Command(Command { entry, lines: source, shown })),
            });
        }
        steps.order_by_key(|(line, _)| *line);
        example.steps = steps.into_iter().map(|(_, step)| step).collect();
        example.skipped =
            (0..lines.len()).filter(|&number| !is_read[number] && has_words(lines[number])).collect();
        Ok(example)
    }

    /// Whether it is a MONITOR log, with the commands of any number of clients.
    pub fn is_log(&self) -> bool {
        self.commands().any(|command| command.entry.client.is_some())
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.steps
            .iter()
            .filter_map(|step| if let Step::Command(command) = step { Some(command) } else { None })
    }

    /// Whether it is a transcript. One that shows any reply must show them all.
    pub fn shows_replies(&self) -> bool {
        self.commands().any(|command| command.shown.as_ref().is_some_and(|shown| !shown.is_empty()))
    }

    /// Gives the milliseconds of a `wait`.
    fn take_option(&mut self, word: &str, is_first_line: bool) -> Result<Option<u64>, Note> {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        match (name.to_ascii_lowercase().as_str(), value) {
            ("wait", _) => {
                return milliseconds(value).map(Some).ok_or_else(|| {
                    note!(
                        "`{word}` is not a length of time. Write wait=10s, with the unit ms, s, m, h or d, and at most ten years.",
                        "`{word}` 不是有效的时长。请写成 wait=10s，单位可以是 ms、s、m、h 或 d，最长十年。",
                    )
                });
            }
            ("group" | "hidden", _) if !is_first_line => {
                return Err(note!(
                    "`{word}` belongs on the example's first line.",
                    "`{word}` 必须写在示例的第一行。"
                ));
            }
            ("group", name) if !name.is_empty() => self.group = Some(name.into()),
            ("hidden", "") => self.hidden = true,
            _ => {
                return Err(note!(
                    "`{word}` is not an option. The options are group=NAME, hidden and wait=10s.",
                    "`{word}` 不是有效的选项。可用的选项有 group=名称、hidden 和 wait=10s。",
                ));
            }
        }
        Ok(None)
    }
}

impl Command {
    /// A blocking command that is shown to get `(nil)` times out at once: this is how far the clock jumps.
    /// Any other stays blocked, so that a later example can answer it.
    pub fn time_to_skip(&self, engine: &Engine, client: ClientId) -> Option<u64> {
        self.shown.as_ref().filter(|shown| shown.is_nil())?;
        time_until_answered(engine, client)
    }
}

/// The milliseconds after which time alone ends the wait of `client`, if it is waiting and that ever happens.
pub fn time_until_answered(engine: &Engine, client: ClientId) -> Option<u64> {
    let mut future = engine.is_waiting(client).then(|| engine.clone())?;
    while future.is_waiting(client) {
        future.advance(Duration::from_millis(future.next_deadline()?.saturating_sub(future.now())));
    }
    Some(future.now() - engine.now())
}

/// What follows `# redstep:`. `web/embed/example-text.ts` finds these lines too, before the engine has loaded.
fn option_words(line: &str) -> Option<&str> {
    let (name, words) = line.trim_start().strip_prefix('#')?.split_once([':', '：'])?;
    name.trim().eq_ignore_ascii_case("redstep").then_some(words)
}

/// Whether a line is more than a comment or an empty prompt.
fn has_words(line: &str) -> bool {
    let line = line.trim();
    !(line.is_empty() || shown::is_comment(line) || has_prompt(line) && line.ends_with(['>', '$']))
}

fn milliseconds(text: &str) -> Option<u64> {
    let text = text.to_ascii_lowercase();
    let (number, size) = UNITS.iter().find_map(|(unit, size)| Some((text.strip_suffix(unit)?, size)))?;
    let milliseconds = number.parse::<f64>().ok()? * size;
    (0.0..=LONGEST_WAIT_MS).contains(&milliseconds).then_some(milliseconds.round() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_fall_between_the_commands_around_them() {
        let text = "\n# Redstep: group=Shop HIDDEN wait=1.5m\n> GET a\n#redstep: wait=20ms\n(nil)\n> GET b\n";
        let example = Example::parse(text).unwrap();
        let describe = |step: &Step| match step {
            Step::Wait(ms) => ms.to_string(),
            Step::Command(command) => command.entry.line.clone(),
            Step::Interrupt => "^C".into(),
        };
        assert_eq!(example.steps.iter().map(describe).collect::<Vec<_>>(), ["90000", "GET a", "20", "GET b"]);
        assert_eq!((example.group.as_deref(), example.hidden), (Some("Shop"), true));
        assert!(example.commands().next().unwrap().shown.as_ref().unwrap().is_nil());
    }

    #[test]
    fn a_wrong_option_is_named_with_its_line() {
        for (text, line, cause) in [
            ("# redstep: hiden", 0, "`hiden` is not an option"),
            ("# redstep: group=", 0, "`group=` is not an option"),
            ("PING\n# redstep: group=a", 1, "first line"),
            ("PING\n\n# redstep: wait=10", 2, "not a length of time"),
            ("# redstep: wait=-1s", 0, "not a length of time"),
            ("# redstep: wait=NaNs", 0, "not a length of time"),
        ] {
            let mistake = Example::parse(text).err().unwrap();
            assert!(mistake.line == line && mistake.note.en.contains(cause), "{mistake:?}");
        }
    }
}

//! Examples from someone's documentation. Their steps wait here, and are typed one at a time.

use std::collections::VecDeque;

use redstep::Bytes;
use redstep::console::example::{Command, Example, Step};
use redstep::console::{format_command, split_line};
use redstep_checker::Action;
use redstep_protocol::{Actor, ConsoleLine, ConsoleState, LineKind, ScriptId, Text, text};

use crate::history::{History, Transcript};
use crate::trace::OpenTrace;
use crate::typing::{add_lines, check_console};
use crate::{Session, view};

/// The console of a script that is run only to be stepped through.
const SCRIPT_CONSOLE: u32 = 0;

/// Each task with its console.
pub(super) type Tasks = VecDeque<(u32, Task)>;

pub(super) enum Task {
    Type(String),
    Wait(u64),
    Interrupt,
    Note(Text),
    /// Lets the command that was just typed time out, if the example shows that.
    SkipWait(Box<Command>),
    /// Says so if that command got another reply than the example shows.
    Compare(Box<Command>),
    /// Keeps the error, if any, that this line of a hidden example has just got.
    KeepError(String),
    /// Tells of that error, which would otherwise only show as strange replies further on.
    TellError,
    /// Opens the script of the last step, if it ran.
    Trace,
}

impl Session {
    pub(super) fn queue_example(&mut self, console: u32, text: &str, once: bool) -> Result<(), Text> {
        check_console(console)?;
        let has_run =
            self.tasks.iter().any(|(other, _)| *other == console) || is_used(&self.history, console);
        if once && has_run {
            return Ok(());
        }
        let example = Example::parse(text).map_err(|mistake| Text::from(mistake.note))?;
        self.prepare_to_act()?;
        if example.is_log() {
            // Typed whole, it gets a console for each address.
            self.tasks.push_back((console, Task::Type(text.into())));
            return Ok(());
        }
        // A second run starts from other data, so its replies may well differ.
        let compares = example.shows_replies() && !has_run;
        let mut tasks = Vec::from_iter((!example.hidden).then_some(Task::TellError));
        for step in example.steps {
            match step {
                Step::Wait(ms) => tasks.push(Task::Wait(ms)),
                Step::Interrupt => tasks.push(Task::Interrupt),
                Step::Command(command) => {
                    tasks.extend([
                        Task::Type(command.entry.line.clone()),
                        Task::SkipWait(command.clone().into()),
                    ]);
                    tasks.extend(example.hidden.then(|| Task::KeepError(command.entry.line.clone())));
                    tasks.extend(compares.then(|| Task::Compare(command.into())));
                }
            }
        }
        for line in example.skipped.iter().filter_map(|&number| text.lines().nth(number)) {
            tasks.push(Task::Note(text!(
                "Skipped, as it is no command: {line}",
                "这一行不是命令，已跳过：{line}"
            )));
        }
        self.tasks.extend(tasks.into_iter().map(|task| (console, task)));
        Ok(())
    }

    pub(super) fn queue_script(&mut self, source: &str, keys: &str, args: &str) -> Result<(), Text> {
        let words = |name: &str, line: &str| {
            split_line(line).map_err(|_| {
                text!(
                    "A quote in {name} is not closed, or has no space after it.",
                    "{name} 中的引号没有闭合，或者后面缺少空格。"
                )
            })
        };
        let (keys, args) = (words("KEYS", keys)?, words("ARGV", args)?);
        let start: Vec<Bytes> = vec!["EVAL".into(), source.into(), keys.len().to_string().into()];
        self.prepare_to_act()?;
        let tasks = [Task::Type(format_command(&[start, keys, args].concat())), Task::Trace];
        self.tasks.extend(tasks.map(|task| (SCRIPT_CONSOLE, task)));
        Ok(())
    }

    /// A refusal drops the tasks after it.
    pub(super) fn run_task(&mut self) -> Result<(), Text> {
        let Some((console, task)) = self.tasks.pop_front() else { return Ok(()) };
        self.perform(console, task).inspect_err(|_| self.tasks.clear())
    }

    fn perform(&mut self, console: u32, task: Task) -> Result<(), Text> {
        let history = &mut self.history;
        match task {
            Task::Type(text) => _ = self.typing.submit(history, console, &text)?,
            Task::Wait(ms) => {
                history.act(Action::Advance(ms).into())?;
                let seconds = ms as f64 / 1000.0;
                add_lines(history, console, Transcript::note(text!("{seconds} s later", "{seconds} 秒之后")));
            }
            Task::Interrupt => self.typing.hang_up(history, console, false)?,
            Task::Note(note) => add_lines(history, console, Transcript::note(note)),
            Task::SkipWait(command) => {
                let world = &history.now().world;
                let engine = world.engine_of(world.console_server(console));
                if let Some(ms) =
                    world.console(console).and_then(|client| command.time_to_skip(engine, client))
                {
                    history.act(Action::Advance(ms).into())?;
                }
            }
            Task::Compare(command) => {
                if let Some(note) = difference(history, console, &command) {
                    add_lines(history, console, Transcript::note(note));
                }
            }
            Task::KeepError(line) if self.hidden_error.is_none() => {
                let error = latest_output(history, console).find(|shown| shown.kind == LineKind::Error);
                self.hidden_error = error.map(|ConsoleLine { text: error, .. }| {
                    text!(
                        "This page's hidden setup failed at `{line}`: {error}",
                        "本页隐藏的准备命令在 `{line}` 处出错：{error}"
                    )
                });
            }
            Task::KeepError(_) => {}
            Task::TellError => {
                if let Some(error) = self.hidden_error.take() {
                    add_lines(history, console, Transcript::note(error));
                }
            }
            Task::Trace => {
                let id = ScriptId { step: history.position() as u32, nth: 0 };
                let trace = OpenTrace::record(history, id).ok();
                self.trace = trace.filter(|trace| trace.summary.actor == Some(Actor::Console(console)));
            }
        }
        Ok(())
    }
}

fn is_used(history: &History, console: u32) -> bool {
    history.log.consoles.get(&console).is_some_and(|lines| lines.shown(history.shown_step()).is_some())
}

/// What a console has printed since its latest input.
fn latest_output(history: &History, console: u32) -> impl Iterator<Item = &ConsoleLine> {
    let lines = history.log.consoles.get(&console).and_then(|lines| lines.shown(history.shown_step()));
    let after_input = lines.and_then(|lines| lines.rsplit(|(_, line)| line.kind == LineKind::Input).next());
    after_input.into_iter().flatten().map(|(_, line)| line)
}

/// A console that waits or listens has more to print, so nothing is said of it.
fn difference(history: &History, console: u32, command: &Command) -> Option<Text> {
    let shown = command
        .shown
        .as_ref()
        .filter(|_| view::console_state(history.now(), console) == ConsoleState::Ready)?;
    let reply: Vec<&str> = latest_output(history, console)
        .map(|line| line.text.trim_end())
        .filter(|text| !text.is_empty())
        .collect();
    let text = shown.lines(&reply).iter().map(|line| line.split_comment().0).collect::<Vec<_>>().join(" ");
    (!text.is_empty() && !shown.matches(&reply))
        .then(|| text!("This page showed another reply: {text}", "本页原先显示的回复与此不同：{text}"))
}

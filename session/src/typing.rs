//! What is typed or pasted into consoles. It waits in a queue, so that a long paste runs in slices.

use std::collections::VecDeque;

use redstep::Bytes;
use redstep::console::{Input, complete, hint, interpret, split_paste};
use redstep_checker::{Action, as_shell_line, script_source};
use redstep_protocol::limits::CONSOLES;
use redstep_protocol::{Assist, ConsoleLine, LineKind, Text, text};

use super::history::{Entry, History, Transcript};

const COMPLETIONS: usize = 50;
/// Keys that a completion looks through.
const COMPLETION_KEYS: usize = 1000;

#[derive(Default)]
pub(super) struct Typing {
    queue: VecDeque<Line>,
}

struct Line {
    console: u32,
    text: String,
    /// Milliseconds to let pass first.
    wait: u64,
    /// How often a repeated command has been sent so far.
    sent: u32,
}

impl Typing {
    pub fn pending(&self) -> usize {
        self.queue.len()
    }

    pub fn cancel(&mut self) {
        self.queue.clear();
    }

    pub fn submit(&mut self, history: &mut History, console: u32, text: &str) -> Result<(), Text> {
        check_console(console)?;
        let entries = match split_paste(text) {
            Ok(entries) => entries,
            Err(note) => {
                add_lines(history, console, Transcript::note(note.into()));
                return Ok(());
            }
        };
        // In a MONITOR log, the first address speaks through this console and each other through a new one.
        let unused = history.log.consoles.keys().next_back().map_or(console, |last| console.max(*last));
        let mut addresses = Vec::new();
        let mut lines = Vec::new();
        for entry in entries {
            let index =
                addresses.iter().position(|address| *address == entry.client).unwrap_or(addresses.len());
            if index == addresses.len() {
                addresses.push(entry.client);
            }
            let console = if index == 0 { console } else { unused + index as u32 };
            check_console(console)?;
            lines.push(Line { console, text: entry.line, wait: entry.after_ms, sent: 0 });
        }
        if addresses.len() > 1 {
            let (count, first) = (addresses.len(), unused + 2);
            let note = text!(
                "Replaying a MONITOR log of {count} clients: the first here, the others from console {first} on.",
                "正在重放 {count} 个客户端的 MONITOR 日志：第一个在这里，其余的从控制台 {first} 开始。",
            );
            add_lines(history, console, Transcript::note(note));
        }
        self.queue.extend(lines);
        Ok(())
    }

    /// Runs the next line. A refusal drops the lines after it.
    pub fn run_line(&mut self, history: &mut History) -> Result<(), Text> {
        let Some(line) = self.queue.pop_front() else { return Ok(()) };
        let (console, typed) = (line.console, Some(line.text.clone()));
        let mut lines = Transcript::input(history.now(), console, &line.text);
        match interpret(&as_shell_line(&line.text), &|file| {
            script_source(&history.now().world.scenario().scripts, file)
        }) {
            Input::Blank => {}
            Input::Command { command, repeat } => {
                let action = Action::Send { console, argv: command };
                let entry = Entry { elapsed: line.wait, action, typed: typed.filter(|_| line.sent == 0) };
                if line.sent + 1 < repeat {
                    self.queue.push_front(Line { wait: 0, sent: line.sent + 1, ..line });
                }
                return history.act(entry).inspect_err(|_| self.cancel());
            }
            Input::Quit if is_connected(history, console) => {
                let typed = lines.pop().map(|line| line.text);
                return history.act(Entry { elapsed: line.wait, action: Action::Hangup(console), typed });
            }
            Input::Quit => {}
            Input::Clear => {
                clear(history, console, false);
                return Ok(());
            }
            Input::Help(help) => lines.extend(Transcript::note(help.into())),
            Input::Invalid { message, note } => {
                lines.extend(message.lines().map(|line| Transcript::line(LineKind::Error, line)));
                lines.extend(Transcript::note(note.into()));
            }
        }
        add_lines(history, console, lines);
        Ok(())
    }

    /// Drops a console's connection, along with whatever of its paste has yet to run.
    pub fn hang_up(&mut self, history: &mut History, console: u32, closes_tab: bool) -> Result<(), Text> {
        check_console(console)?;
        self.queue.retain(|line| line.console != console);
        if is_connected(history, console) {
            let typed = (!closes_tab).then(|| "^C".into());
            return history.act(Entry { elapsed: 0, action: Action::Hangup(console), typed });
        }
        if closes_tab {
            clear(history, console, true);
        }
        Ok(())
    }
}

pub(super) fn assist(history: &History, console: u32, line: String) -> Assist {
    let state = history.now();
    let engine = state.world.engine();
    let db =
        state.world.console(console).and_then(|id| engine.connection(id)).map_or(0, |client| client.db());
    let keys = |prefix: &[u8]| -> Vec<Bytes> {
        let (Ok(first) | Err(first)) = state.names.position(&(prefix.into(), 0));
        let names = state.names.at(first..state.names.len()).take(COMPLETION_KEYS).map(|(name, _)| name);
        let matching = names.take_while(|(key, _)| key.starts_with(prefix));
        let existing =
            matching.filter(|(key, its_db)| *its_db == db && engine.databases()[db].get(key).is_some());
        existing.take(COMPLETIONS).map(|(key, _)| key.clone()).collect()
    };
    let mut completions = complete(&line, &keys);
    completions.truncate(COMPLETIONS);
    Assist { hint: hint(&line), completions, line }
}

fn is_connected(history: &History, console: u32) -> bool {
    history.now().world.console(console).is_some()
}

fn add_lines(history: &mut History, console: u32, lines: Vec<ConsoleLine>) {
    let (position, shown) = (history.position() as u32, history.shown_step());
    history.log.consoles.entry(console).or_default().add_aside(position, shown, lines);
}

fn clear(history: &mut History, console: u32, closes_tab: bool) {
    let (position, shown) = (history.position() as u32, history.shown_step());
    history.log.consoles.entry(console).or_default().clear(position, shown, closes_tab);
}

fn check_console(console: u32) -> Result<(), Text> {
    if console >= CONSOLES {
        return Err(text!(
            "Nothing was run: Redstep has at most {CONSOLES} consoles in a run, and a MONITOR log needs one for each address.",
            "未执行任何命令：Redstep 的一次运行最多有 {CONSOLES} 个控制台，而 MONITOR 日志中的每个地址都需要一个。",
        ));
    }
    Ok(())
}

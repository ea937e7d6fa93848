//! What is typed or pasted into consoles. It waits in a queue, so that a long paste runs in slices.

use std::collections::VecDeque;

use redstep::Bytes;
use redstep::console::{Input, Note, PastedKind, PastedLine, complete, hint, interpret, read_paste};
use redstep_checker::{Action, as_shell_line, script_source};
use redstep_protocol::limits::CONSOLES;
use redstep_protocol::{Assist, Change, ConsoleLine, LineKind, Text, text};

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
    /// A transcript's Ctrl-C.
    interrupts: bool,
    /// On a paste's last line: what the paste had besides commands.
    notes: Vec<Note>,
}

impl Typing {
    pub fn pending(&self) -> usize {
        self.queue.len()
    }

    pub fn cancel(&mut self) {
        self.queue.clear();
    }

    /// Gives an offer to make a script of `text`, if it is Lua.
    pub fn submit(
        &mut self,
        history: &mut History,
        console: u32,
        text: &str,
    ) -> Result<Option<Change>, Text> {
        check_console(console)?;
        let paste = match read_paste(text) {
            Ok(paste) if paste.is_lua => {
                let note = text!(
                    "Nothing was run: this is Lua, not Redis commands. Send it with EVAL, or as a script with redis-cli --eval.",
                    "未执行：这是 Lua 代码，不是 Redis 命令。请用 EVAL 发送，或存为脚本后用 redis-cli --eval 运行。",
                );
                add_lines(history, console, Transcript::note(note));
                let code =
                    text.trim_start_matches('\u{feff}').lines().filter(|line| !line.starts_with("```"));
                return Ok(Some(Change::LuaPasted(code.flat_map(|line| [line, "\n"]).collect())));
            }
            Ok(paste) => paste,
            Err(note) => {
                add_lines(history, console, Transcript::note(note.into()));
                return Ok(None);
            }
        };
        // Typed commands, or else a MONITOR log's first address, speak through this console, and each other
        // address through a new one.
        let unused = history.log.consoles.keys().next_back().map_or(console, |last| console.max(*last));
        let mut addresses =
            Vec::from_iter(paste.lines.iter().any(|line| line.entry.client.is_none()).then_some(None));
        let mut lines = Vec::new();
        for PastedLine { entry, kind, .. } in paste.lines {
            let index =
                addresses.iter().position(|address| *address == entry.client).unwrap_or(addresses.len());
            if index == addresses.len() {
                addresses.push(entry.client);
            }
            let console = if index == 0 { console } else { unused + index as u32 };
            check_console(console)?;
            let (interrupts, notes) = (kind == PastedKind::Interrupt, Vec::new());
            lines.push(Line { console, text: entry.line, wait: entry.after_ms, sent: 0, interrupts, notes });
        }
        if addresses.len() > 1 {
            let (count, first) = (addresses.len(), unused + 2);
            let note = text!(
                "Replaying a MONITOR log of {count} clients: the first here, the others from console {first} on.",
                "正在重放 {count} 个客户端的 MONITOR 日志：第一个在这里，其余的从控制台 {first} 开始。",
            );
            add_lines(history, console, Transcript::note(note));
        }
        // The notes come last, where a long paste does not scroll them away.
        match lines.last_mut() {
            Some(last) if last.console == console => last.notes = paste.notes,
            _ => add_notes(history, console, paste.notes),
        }
        self.queue.extend(lines);
        Ok(None)
    }

    /// Runs the next line. A refusal drops the lines after it.
    pub fn run_line(&mut self, history: &mut History) -> Result<(), Text> {
        let Some(mut line) = self.queue.pop_front() else { return Ok(()) };
        let (console, notes) = (line.console, std::mem::take(&mut line.notes));
        let result = self.run(history, line);
        add_notes(history, console, notes);
        if result.is_err() {
            self.abandon(history, |_| true);
        }
        result
    }

    /// Drops the waiting lines of the consoles that `is_dropped` picks, and says so there.
    pub fn abandon(&mut self, history: &mut History, is_dropped: impl Fn(u32) -> bool) {
        let dropped = self.queue.iter().filter(|line| is_dropped(line.console) && line.sent == 0);
        if let (Some(first), count) = (dropped.clone().next(), dropped.count()) {
            let note = text!(
                "The rest of the paste was not run (commands left: {count}).",
                "粘贴内容里剩下的 {count} 条命令没有执行。"
            );
            add_lines(history, first.console, Transcript::note(note));
        }
        self.queue.retain(|line| !is_dropped(line.console));
    }

    fn run(&mut self, history: &mut History, line: Line) -> Result<(), Text> {
        if line.interrupts {
            return disconnect(history, line.console, false);
        }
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
                return history.act(entry);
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
        self.abandon(history, |other| other == console);
        disconnect(history, console, closes_tab)
    }
}

fn disconnect(history: &mut History, console: u32, closes_tab: bool) -> Result<(), Text> {
    if is_connected(history, console) {
        let typed = (!closes_tab).then(|| "^C".into());
        return history.act(Entry { elapsed: 0, action: Action::Hangup(console), typed });
    }
    if closes_tab {
        clear(history, console, true);
    }
    Ok(())
}

fn add_notes(history: &mut History, console: u32, notes: Vec<Note>) {
    notes.into_iter().for_each(|note| add_lines(history, console, Transcript::note(note.into())));
}

pub(super) fn assist(history: &History, console: u32, line: String) -> Assist {
    let state = history.now();
    let server = state.world.console_server(console);
    let (engine, names) = (state.world.engine_of(server), &state.keyspaces[server as usize].names);
    let db =
        state.world.console(console).and_then(|id| engine.connection(id)).map_or(0, |client| client.db());
    let keys = |prefix: &[u8]| -> Vec<Bytes> {
        let (Ok(first) | Err(first)) = names.position(&(prefix.into(), 0));
        let names = names.at(first..names.len()).take(COMPLETION_KEYS).map(|(name, _)| name);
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

pub(super) fn add_lines(history: &mut History, console: u32, lines: Vec<ConsoleLine>) {
    let (position, shown) = (history.position() as u32, history.shown_step());
    history.log.consoles.entry(console).or_default().add_aside(position, shown, lines);
}

fn clear(history: &mut History, console: u32, closes_tab: bool) {
    let (position, shown) = (history.position() as u32, history.shown_step());
    history.log.consoles.entry(console).or_default().clear(position, shown, closes_tab);
}

pub(super) fn check_console(console: u32) -> Result<(), Text> {
    if console >= CONSOLES {
        return Err(text!(
            "Nothing was run: Redstep has at most {CONSOLES} consoles in a run, and a MONITOR log needs one for each address.",
            "未执行任何命令：Redstep 的一次运行最多有 {CONSOLES} 个控制台，而 MONITOR 日志中的每个地址都需要一个。",
        ));
    }
    Ok(())
}

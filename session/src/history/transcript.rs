//! The lines of one console.

use redstep::console::{explain, format_answer, readable};
use redstep::{Bytes, Reply};
use redstep_checker::Action;
use redstep_protocol::limits::REPLY_LINES;
use redstep_protocol::{ConsoleLine, LineKind, ScriptId, Text, text};

use super::log::{ByStep, LINE_OVERHEAD};
use super::{Entry, State};
use crate::brief;
use crate::limits::REPLY_DRAWN_BYTES;

#[derive(Default)]
pub(crate) struct Transcript {
    lines: ByStep<ConsoleLine>,
    cuts: ByStep<Cut>,
    /// The step in which it first sent something.
    pub first_step: Option<u32>,
}

/// Hides the lines so far.
#[derive(Clone, Copy)]
struct Cut {
    lines: usize,
    closes_tab: bool,
}

impl Transcript {
    /// The lines on show after `step`, or `None` if the console's tab is not open then.
    pub fn shown(&self, step: u32) -> Option<&[(u32, ConsoleLine)]> {
        let lines = self.lines.through(step);
        let cut = self.cuts.through(step).last().map_or(Cut { lines: 0, closes_tab: true }, |(_, cut)| *cut);
        lines.get(cut.lines..).filter(|lines| !(lines.is_empty() && cut.closes_tab))
    }

    /// Adds lines that are no step's doing, such as help, after those on show at `shown_step`.
    pub fn add_aside(&mut self, position: u32, shown_step: u32, lines: Vec<ConsoleLine>) {
        let (at, step) = self.end(position, shown_step);
        for (_, cut) in self.cuts.0.iter_mut().filter(|(cut_step, _)| *cut_step > shown_step) {
            cut.lines += lines.len();
        }
        self.lines.0.splice(at..at, lines.into_iter().map(|line| (step, line)));
    }

    pub fn clear(&mut self, position: u32, shown_step: u32, closes_tab: bool) {
        let (lines, step) = self.end(position, shown_step);
        self.cuts.0.insert(self.cuts.through(shown_step).len(), (step, Cut { lines, closes_tab }));
    }

    /// How many lines are on show, and the step that a line after them would belong to.
    fn end(&self, position: u32, shown_step: u32) -> (usize, u32) {
        let lines = self.lines.through(shown_step);
        (lines.len(), lines.last().map_or(position, |(step, _)| position.max(*step)))
    }

    pub(super) fn forget_after(&mut self, step: u32) {
        self.lines.forget_after(step);
        self.cuts.forget_after(step);
        self.first_step = self.first_step.filter(|first| *first <= step);
    }

    /// Like the other methods that add lines, gives their size.
    pub(super) fn add_input(
        &mut self,
        step: u32,
        entry: &Entry,
        before: &State,
        script: Option<ScriptId>,
    ) -> usize {
        self.first_step.get_or_insert(step);
        let lines = match (&entry.action, &entry.typed) {
            (Action::Send { console, .. }, Some(typed)) => Self::input(before, *console, typed),
            (Action::Send { console, argv }, None) => Self::input(before, *console, &brief::typed(argv)),
            (_, Some(typed)) => vec![Self::line(LineKind::Input, typed)],
            (_, None) => {
                self.cuts.0.push((step, Cut { lines: self.lines.0.len(), closes_tab: true }));
                Vec::new()
            }
        };
        let first = self.lines.0.len();
        let bytes = self.extend(step, lines);
        if let Some((_, line)) = self.lines.0.get_mut(first) {
            line.script = script;
        }
        bytes
    }

    /// `command` is `None` for a push.
    pub(super) fn add_reply(&mut self, step: u32, command: Option<&[Bytes]>, reply: &Reply) -> usize {
        let (shown, mut is_cut) = brief::abridge(reply, REPLY_DRAWN_BYTES);
        let text = format_answer(command.unwrap_or_default(), &shown);
        let kind = if matches!(reply, Reply::Error(_)) { LineKind::Error } else { LineKind::Reply };
        let mut rest = text.lines();
        let mut lines: Vec<_> = rest.by_ref().take(REPLY_LINES).map(|line| Self::line(kind, line)).collect();
        is_cut |= rest.next().is_some();
        for line in &mut lines {
            line.aside = readable(&line.text).map(|text| Text::same(&text));
        }
        if is_cut {
            lines.extend(Self::note(text!(
                "Redstep shows only the start of a reply this long. The data is whole.",
                "回复太长，Redstep 只显示开头部分。数据本身是完整的。",
            )));
        }
        if let Some(note) = command.and_then(|command| explain(command, &shown)) {
            lines.extend(Self::note(note.into()));
        }
        self.extend(step, lines)
    }

    pub(super) fn add_flood_note(&mut self, step: u32) {
        let note = text!(
            "More messages arrived in this step than Redstep shows.",
            "这一步收到的消息太多，Redstep 没有全部显示。",
        );
        self.extend(step, Self::note(note));
    }

    pub(super) fn add_move(&mut self, step: u32, server: &str) {
        self.first_step.get_or_insert(step);
        self.extend(step, Self::note(text!("Commands now go to {server}.", "命令现在会发往 {server}。")));
    }

    pub(super) fn add_closing(&mut self, step: u32, restarted: bool) {
        let note = if restarted {
            text!(
                "The server shut down and lost its data. Redstep has started it again from the setup.",
                "服务器已关闭，数据随之丢失。Redstep 已按初始设置重新启动它。",
            )
        } else {
            text!(
                "The server closed this connection. The next command opens a new one.",
                "服务器关闭了这个连接。下一条命令会建立新连接。",
            )
        };
        self.extend(step, Self::note(note));
    }

    fn extend(&mut self, step: u32, lines: Vec<ConsoleLine>) -> usize {
        let bytes = lines.iter().map(|line| line.text.len() + LINE_OVERHEAD).sum();
        self.lines.0.extend(lines.into_iter().map(|line| (step, line)));
        bytes
    }

    pub fn prompt(state: &State, console: u32) -> String {
        let (world, server) = (&state.world, state.world.console_server(console));
        let client = world.console(console).and_then(|id| world.engine_of(server).connection(id));
        let mut prompt =
            String::from(if world.server_count() > 1 { world.server_name(server) } else { "redstep" });
        if let Some(client) = client {
            if client.db() != 0 {
                prompt += &format!("[{}]", client.db());
            }
            if client.is_in_transaction() {
                prompt += "(TX)";
            }
            if client.is_subscribed() {
                prompt += "(subscribed mode)";
            }
        }
        prompt + "> "
    }

    pub fn input(state: &State, console: u32, typed: &str) -> Vec<ConsoleLine> {
        let typed = Self::prompt(state, console) + typed;
        typed.lines().take(REPLY_LINES).map(|line| Self::line(LineKind::Input, line)).collect()
    }

    pub fn line(kind: LineKind, text: &str) -> ConsoleLine {
        ConsoleLine { kind, text: brief::line(text), aside: None, script: None }
    }

    pub fn note(note: Text) -> Vec<ConsoleLine> {
        vec![ConsoleLine { aside: Some(note), ..Self::line(LineKind::Note, "") }]
    }
}

//! The lines of a MONITOR log, alone or among typed commands.

use std::collections::BTreeMap;

use redstep_base::Order;

use super::{Entry, Paste, PastedKind, PastedLine, words};
use crate::Bytes;
use crate::console::{format_command, note, split_line};

/// `1798214634.390240 [0 127.0.0.1:60944] "BLPOP" "orders" "0"`
pub(super) struct LogLine<'a> {
    milliseconds: u64,
    database: &'a str,
    client: &'a str,
    command: &'a str,
}

impl<'a> LogLine<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (time, rest) = line.trim().trim_start_matches('+').split_once(" [")?;
        let (seconds, fraction) = time.split_once('.')?;
        let thousandths: u64 = fraction.get(..3)?.parse().ok()?;
        let (origin, command) = rest.split_once("] ")?;
        let (database, client) = origin.split_once(' ')?;
        let milliseconds = seconds.parse::<u64>().ok()?.checked_mul(1000)?.checked_add(thousandths)?;
        Some(Self { milliseconds, database, client, command })
    }
}

/// Adds the commands of `log`, which has each line's number, among the typed ones. What a script or a typed
/// command did is left out, since running that does it again.
pub(super) fn add_log(paste: &mut Paste, log: &[(usize, LogLine)]) {
    drop_monitor_session(paste);
    let mut typed = BTreeMap::new();
    for command in paste.lines.iter().filter_map(|line| words(&line.entry.line)) {
        *typed.entry(comparable(command)).or_insert(0) += 1;
    }
    let (mut databases, mut clock) = (BTreeMap::new(), None);
    let (mut scripted, mut echoes) = (0, 0);
    for (number, logged) in log {
        let command = split_line(logged.command).unwrap_or_default();
        if logged.client == "lua" {
            scripted += 1;
            continue;
        }
        if let Some(count @ 1..) = typed.get_mut(&comparable(command.clone())) {
            *count -= 1;
            echoes += 1;
            continue;
        }
        let before = clock.unwrap_or(logged.milliseconds);
        clock = Some(before.max(logged.milliseconds));
        let mut after_ms = logged.milliseconds.saturating_sub(before);
        let mut add = |kind, line| {
            let entry =
                Entry { line, client: Some(logged.client.into()), after_ms: std::mem::take(&mut after_ms) };
            paste.lines.push(PastedLine {
                entry,
                kind,
                source: *number..number + 1,
                output: number + 1..number + 1,
            });
        };
        // The log may start after a client chose its database. SELECT is logged under the new one.
        let database = databases.insert(logged.client, logged.database).unwrap_or("0");
        if database != logged.database && !command.first().is_some_and(|name| name.is("select")) {
            add(PastedKind::Implied, format!("SELECT {}", logged.database));
        }
        add(
            PastedKind::Command,
            if command.is_empty() { logged.command.into() } else { format_command(&command) },
        );
    }
    paste.lines.order_by_key(|line| line.source.start);
    paste.notes.extend((scripted > 0).then(|| {
        note!(
            "Log lines marked [0 lua] were skipped ({scripted}): their script does that again.",
            "已跳过 {scripted} 行带 [0 lua] 的日志：脚本运行时会再次执行它们。",
        )
    }));
    paste.notes.extend((echoes > 0).then(|| {
        note!(
            "Log lines that repeat a command typed in the paste were skipped ({echoes}).",
            "已跳过 {echoes} 行日志：它们与粘贴内容里输入的命令重复。",
        )
    }));
}

/// Drops the MONITOR that made the log, with its redis-cli and its Ctrl-C. It would hold up the console.
fn drop_monitor_session(paste: &mut Paste) {
    let (mut was_monitor, mut had_monitor) = (false, false);
    paste.lines.retain(|line| {
        let command = words(&line.entry.line);
        let is_monitor =
            command.as_ref().is_some_and(|command| command.first().is_some_and(|name| name.is("monitor")));
        had_monitor |= is_monitor;
        let ends_monitor =
            std::mem::replace(&mut was_monitor, is_monitor) && line.kind == PastedKind::Interrupt;
        !is_monitor && !ends_monitor && command.is_none_or(|command| !command.is_empty())
    });
    paste.notes.extend(had_monitor.then(|| {
        note!(
            "MONITOR itself was skipped, and the commands in its log were run.",
            "已跳过 MONITOR 命令本身，执行的是它日志里的命令。",
        )
    }));
}

fn comparable(mut command: Vec<Bytes>) -> Vec<Bytes> {
    if let Some(name) = command.first_mut() {
        *name = name.to_ascii_lowercase().into();
    }
    command
}

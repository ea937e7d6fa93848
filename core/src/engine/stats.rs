//! The counters that INFO reports.

use super::Reply;
use super::collections::SortedMap;
use super::table::Command;
use crate::Bytes;

/// Scripts can invent error codes, so Redis too stops counting new ones here.
const MAX_ERROR_CODES: usize = 128;

#[derive(Clone, Default)]
pub(crate) struct Stats {
    pub connections: u64,
    pub calls: u64,
    /// Redis's `rdb_changes_since_last_save`, which CONFIG RESETSTAT keeps.
    pub changes: u64,
    pub expired_keys: u64,
    pub evicted_keys: u64,
    /// Keys that commands which only read have found, and have not.
    pub hits: u64,
    pub misses: u64,
    pub expired_fields: u64,
    pub evicted_scripts: u64,
    pub input_limit_disconnections: u64,
    pub output_limit_disconnections: u64,
    pub errors: u64,
    /// What ACL rules have refused, by `acl::Reason`.
    pub denials: [u64; 4],
    /// The running script is about to pass on the error of a command, which counts only once.
    pub next_error_is_counted: bool,
    pub errors_by_code: SortedMap<Bytes, u64>,
    /// By the command's address, the cheapest key; `commands` sorts them by name.
    commands: SortedMap<usize, CommandStats>,
}

#[derive(Clone, Copy)]
pub(crate) struct CommandStats {
    pub name: &'static str,
    pub calls: u64,
    pub rejected: u64,
    pub failed: u64,
}

impl Stats {
    pub fn reset(&mut self) {
        *self = Self { changes: self.changes, ..Self::default() };
    }

    pub fn commands(&self) -> Vec<CommandStats> {
        let mut by_name = Vec::<CommandStats>::new();
        for &(_, stats) in self.commands.iter() {
            by_name.insert(by_name.partition_point(|other| other.name < stats.name), stats);
        }
        by_name
    }

    pub fn count_call(&mut self, command: &'static Command, reply: &Reply) {
        self.calls += 1;
        self.update(command, |stats| stats.calls += 1);
        let is_counted = std::mem::take(&mut self.next_error_is_counted);
        if let Reply::Error(text) = reply {
            self.update(command, |stats| stats.failed += 1);
            if !is_counted {
                self.count_error(text);
            }
        }
    }

    pub fn count_rejection(&mut self, command: Option<&'static Command>, error: &[u8]) {
        if let Some(command) = command {
            self.update(command, |stats| stats.rejected += 1);
        }
        self.count_error(error);
    }

    pub fn count_error(&mut self, text: &[u8]) {
        self.errors += 1;
        let code = text
            .iter()
            .take(31)
            .position(|&byte| byte == b' ')
            .map_or(&b"ERR"[..], |end| &text[..end])
            .into();
        if let Some(count) = self.errors_by_code.get_mut(&code) {
            *count += 1;
        } else if self.errors_by_code.len() < MAX_ERROR_CODES {
            self.errors_by_code.insert(code, 1);
        }
    }

    fn update(&mut self, command: &'static Command, change: fn(&mut CommandStats)) {
        let address = std::ptr::from_ref(command).addr();
        if let Some(stats) = self.commands.get_mut(&address) {
            return change(stats);
        }
        let mut stats = CommandStats { name: command.name, calls: 0, rejected: 0, failed: 0 };
        change(&mut stats);
        self.commands.insert(address, stats);
    }
}

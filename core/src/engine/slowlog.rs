//! The slow log. Commands take no time here, so it goes by the work that they are charged for.

use redstep_base::collections::Tree;

use super::monitor::without_secrets;
use super::table::{Command, flag};
use super::{ClientId, Engine, Reply};
use crate::Bytes;

/// A unit of work counts as 20 ns, as it does for Lua's `os.clock`.
pub(crate) const WORK_PER_MICROSECOND: u64 = 50;

#[derive(Clone, Default)]
pub(crate) struct SlowLog {
    /// As SLOWLOG GET gives them, newest first.
    pub entries: Tree<Reply>,
    made: u64,
}

impl Engine {
    /// `client` is `None` for a command of a script.
    pub(super) fn log_if_slow(
        &mut self,
        client: Option<ClientId>,
        command: &Command,
        argv: &[Bytes],
        work: u64,
    ) {
        let (micros, settings) = (work / WORK_PER_MICROSECOND, self.config.settings());
        let is_slow =
            u64::try_from(settings.slowlog_log_slower_than).is_ok_and(|threshold| micros >= threshold);
        if !is_slow || command.is(flag::SKIP_SLOWLOG) {
            return;
        }
        let client = client.and_then(|id| self.client(id));
        let entry = Reply::Array(vec![
            self.slow_log.made.into(),
            (self.now() / 1000).into(),
            micros.into(),
            Reply::array(self.shorten(without_secrets(command, argv))),
            client.map(|client| client.address.clone()).unwrap_or_default().into(),
            client.map(|client| client.name.clone()).unwrap_or_default().into(),
        ]);
        let log = &mut self.slow_log;
        log.made += 1;
        log.entries.insert(0, entry);
        while log.entries.len() as u64 > settings.slowlog_max_len as u64 {
            log.entries.remove(log.entries.len() - 1);
        }
    }

    fn shorten(&self, mut argv: Vec<Bytes>) -> Vec<Bytes> {
        let settings = self.config.settings();
        let (most_words, most_bytes) = (
            settings.slowlog_entry_max_argc as usize,
            super::args::to_size(settings.slowlog_entry_max_string_len),
        );
        let more_words = (argv.len() > most_words).then(|| argv.split_off(most_words - 1).len());
        for word in argv.iter_mut().filter(|word| word.len() > most_bytes) {
            let notice = format!("... ({} more bytes)", word.len() - most_bytes);
            *word = [&word[..most_bytes], notice.as_bytes()].concat().into();
        }
        argv.extend(more_words.map(|count| format!("... ({count} more arguments)").into()));
        argv
    }
}

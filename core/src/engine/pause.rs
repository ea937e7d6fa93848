//! CLIENT PAUSE: commands wait, in the order of their arrival, until the pause is over.

use std::hash::{Hash, Hasher};

use super::reveals::Reveals;
use super::table::{Command, flag};
use super::{ClientId, Engine};
use crate::Bytes;

#[derive(Clone)]
pub(crate) struct Pause {
    pub until: u64,
    /// Only commands that may write wait.
    lets_reads_through: bool,
    /// Each has the command that was put off at the front of its backlog.
    pub postponed: Vec<ClientId>,
}

impl Engine {
    /// A second pause can make the first longer or stricter, and nothing else.
    pub(crate) fn pause(&mut self, until: u64, lets_reads_through: bool) {
        let pause = self.pause.get_or_insert(Pause { until, lets_reads_through, postponed: Vec::new() });
        pause.until = pause.until.max(until);
        pause.lets_reads_through &= lets_reads_through;
        self.end_pause_if_due();
    }

    pub(crate) fn unpause(&mut self) {
        self.runnable.extend(self.pause.take().into_iter().flat_map(|pause| pause.postponed));
    }

    pub(super) fn end_pause_if_due(&mut self) {
        if self.pause.as_ref().is_some_and(|pause| pause.until <= self.now()) {
            self.unpause();
        }
    }

    /// The client's place among those that wait for the pause to end.
    pub(crate) fn place_in_pause(&self, id: ClientId) -> Option<usize> {
        self.pause.as_ref()?.postponed.iter().position(|&other| other == id)
    }

    /// Puts the command off if the pause covers it, and says whether it does.
    pub(super) fn postpone(&mut self, id: ClientId, command: &Command, argv: &[Bytes]) -> bool {
        let Some(pause) = &self.pause else { return false };
        let queued =
            self.client(id).and_then(|client| client.transaction.as_ref()).filter(|_| command.name == "exec");
        let writes = self.may_write(command, argv)
            || queued
                .is_some_and(|all| all.queued.iter().any(|(command, argv)| self.may_write(command, argv)));
        if pause.lets_reads_through && !writes {
            return false;
        }
        self.reveals |= Reveals::SERVER;
        if let Some(client) = self.client_mut(id) {
            client.backlog.push_front(argv.to_vec());
        }
        self.pause.iter_mut().for_each(|pause| pause.postponed.push(id));
        true
    }

    fn may_write(&self, command: &Command, argv: &[Bytes]) -> bool {
        if command.is(flag::NO_MANDATORY_KEYS) {
            return self.scripts.declares_writes(command, &argv[1]).unwrap_or(!command.is(flag::READONLY));
        }
        command.is(flag::WRITE | flag::MAY_REPLICATE)
    }

    pub(super) fn hash_pause(&self, state: &mut impl Hasher) {
        self.pause
            .as_ref()
            .map(|pause| (pause.until.saturating_sub(self.now()), pause.lets_reads_through))
            .hash(state);
    }
}

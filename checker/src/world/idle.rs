//! Recognises clients that only wait, although they have steps to take.
//!
//! The test is a *lap*: the client runs alone in a copy of the world, with the clock held and its own
//! timers firing at once. It is idle if it comes back to a state that it was in, or to a wait that
//! only someone else can end, having changed nothing on the way.

use redstep::Engine;
use redstep::inspect::{Reveals, Topic};
use redstep_base::fingerprint::{Fingerprint, Fingerprinter};

use super::client::Readiness;
use super::{Mode, World};

/// A longer lap counts as work.
const LONGEST_LAP: usize = 64;
/// So does one with more writes, even if each leaves the value as it was.
const MOST_WRITES: usize = 4;
/// And one with more Lua instructions.
const MOST_WORK: u64 = 1_000_000;
/// Looking ahead uses up a coroutine, and rebuilding one costs as many steps as the client has taken.
/// Past this many, it is worth it only for a client that seems to be going round.
const CHEAP_REPLAY: u32 = 64;
/// A client that is still idle this much later is taken to be idle for ever: about 35 years.
pub(super) const FAR_MS: u64 = 1 << 40;

/// How an idle client idles.
pub(super) struct Lap {
    /// It is on its loop already, down to the last variable.
    pub exact: bool,
    /// It is somewhere in its loop's code, or at its wait.
    pub arrived: bool,
    /// How long it sleeps or blocks in one lap; `None` if it ends up waiting for someone else.
    pub period: Option<u64>,
    pub reveals: Reveals,
}

impl Lap {
    /// Whether the client polls as fast as it can.
    pub fn spins(&self) -> bool {
        self.exact && self.period == Some(0)
    }
}

/// A point on a lap.
struct Mark {
    state: Fingerprint,
    site: u64,
    waited: u64,
}

impl World {
    /// `None` if the client has work to do.
    pub(super) fn lap(&self, client: u32) -> Option<Lap> {
        let habit = self.client(client).habit;
        match self.readiness(client) {
            Readiness::Gone | Readiness::Asking => None,
            Readiness::Waiting(None) => {
                Some(Lap { exact: true, arrived: true, period: None, reveals: Reveals::empty() })
            }
            _ if self.mode != Mode::Searching && habit.steps > CHEAP_REPLAY && !habit.looped => None,
            _ => self.probe().run_lap(client),
        }
    }

    fn run_lap(mut self, client: u32) -> Option<Lap> {
        let (before, subscriptions) = (self.engine.clone(), self.subscriptions(client));
        let most_work = self.client(client).habit.work + MOST_WORK;
        let (mut marks, mut written, mut waited) = (Vec::<Mark>::new(), Vec::new(), 0);
        let (exact, arrived, period) = loop {
            let mark = Mark {
                state: self.hash_client(client).fingerprint(),
                site: self.client(client).node.site,
                waited,
            };
            if let Some(first) = marks.iter().position(|other| other.state == mark.state) {
                let arrived = marks[first..].iter().any(|other| other.site == marks[0].site);
                break (first == 0, arrived, Some(waited - marks[first].waited));
            }
            match self.readiness(client) {
                Readiness::Ready => {}
                Readiness::Waiting(Some(until)) => {
                    waited += until.saturating_sub(self.now());
                    self.cut_wait_short(client);
                }
                Readiness::Waiting(None) => break (false, false, None),
                Readiness::Asking | Readiness::Gone => return None,
            }
            marks.push(mark);
            let changes = self.engine.change_count();
            if marks.len() > LONGEST_LAP
                || !self.can_step(client)
                || self.step(client).reaches_others()
                || self.engine.busy_client().is_some()
                || self.client(client).habit.work > most_work
                || self.subscriptions(client) != subscriptions
            {
                return None;
            }
            if self.engine.change_count() != changes {
                written.push(self.engine.clone());
            }
            if written.len() > MOST_WRITES {
                return None;
            }
        };
        // A proof does not rest on every command counting its changes.
        written.extend((self.mode == Mode::Searching).then(|| self.engine.clone()));
        let reveals = self.engine.reveals();
        let server = |engine: &Engine| {
            let mut state = Fingerprinter::default();
            engine.hash_server(&mut state);
            state.fingerprint()
        };
        let is_idle = !reveals.contains(Reveals::HISTORY)
            && server(&before) == server(&self.engine)
            && written.iter().all(|engine| before.has_data_of(engine));
        is_idle.then_some(Lap { exact, arrived, period, reveals })
    }

    /// Others can notice how many channels a client listens to.
    fn subscriptions(&self, client: u32) -> usize {
        let connections =
            self.client(client).connections.iter().filter_map(|own| self.engine.connection(own.id));
        connections
            .map(|own| own.subscriptions(Topic::Channel).len() + own.subscriptions(Topic::Shard).len())
            .sum()
    }

    /// Whether some client has a step to take that is no idle poll. Until none has, time stands still.
    pub(crate) fn is_hurried(&self) -> bool {
        (0..self.client_count())
            .any(|client| self.can_step(client) && !self.lap(client).is_some_and(|lap| lap.spins()))
    }

    /// Whether some client has a step to take that leads anywhere.
    pub fn has_work_waiting(&self) -> bool {
        (0..self.client_count()).any(|client| self.can_step(client) && self.lap(client).is_none())
    }

    /// The next deadline, or the earlier moment at which a client that spins on the clock has work.
    pub fn next_event(&self) -> Option<u64> {
        let spins_on_clock = |lap: Lap| lap.spins() && lap.reveals.contains(Reveals::CLOCK);
        (0..self.client_count())
            .filter(|&client| self.can_step(client) && self.lap(client).is_some_and(spins_on_clock))
            .fold(self.next_deadline(), |limit, client| self.idle_until(client, limit).or(limit))
    }

    /// When the clock alone gives an idle client work, if that is by `limit`. It is found by doubling
    /// and then halving, so a condition that comes true and then false again can be missed.
    pub(super) fn idle_until(&self, client: u32, limit: Option<u64>) -> Option<u64> {
        let span = limit.map_or(FAR_MS, |limit| limit.saturating_sub(self.now()));
        let is_idle_after = |millis| {
            let mut later = self.probe();
            later.advance(millis);
            later.run_lap(client).is_some()
        };
        let (mut idle, mut busy) = (0, span.min(1));
        while is_idle_after(busy) {
            if busy == span {
                return None;
            }
            (idle, busy) = (busy, span.min(busy * 2));
        }
        while busy - idle > 1 {
            let middle = idle.midpoint(busy);
            *(if is_idle_after(middle) { &mut idle } else { &mut busy }) = middle;
        }
        Some(self.now() + busy)
    }

    /// Whether every live client idles, and would still do so with every key expired and the clock far on.
    pub(super) fn has_settled(&self) -> bool {
        if !self.live_clients().all(|client| self.lap(client).is_some_and(|lap| lap.arrived)) {
            return false;
        }
        self.live_clients().next().is_none() || {
            let mut later = self.probe();
            later.advance(FAR_MS);
            self.live_clients().all(|client| later.clone().run_lap(client).is_some())
        }
    }

    /// Whether time can change nothing at all: no key will expire, and every client idles without
    /// reading the clock.
    pub(crate) fn is_inert(&self) -> bool {
        self.engine.databases().iter().all(|database| !database.has_expiries())
            && self
                .live_clients()
                .all(|client| self.lap(client).is_some_and(|lap| !lap.reveals.contains(Reveals::CLOCK)))
    }

    /// Lets a settled world poll on for a while, in case a client waits for a moment that `has_settled`
    /// has jumped over.
    pub(super) fn stays_idle(&self) -> bool {
        const ROUNDS: usize = 1000;
        if self.is_inert() {
            return true;
        }
        let mut later = self.probe();
        for _ in 0..ROUNDS {
            let mut has_stepped = false;
            for client in self.live_clients() {
                let Some(lap) = later.clone().run_lap(client) else { return false };
                if later.can_step(client) && !lap.spins() {
                    later.step(client);
                    has_stepped = true;
                }
            }
            if !has_stepped {
                let Some(time) = later.next_event() else { break };
                later.advance(time - later.now());
            }
        }
        true
    }
}

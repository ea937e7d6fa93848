//! Everything in a world that falls due as time passes.

use redstep::{Bytes, Engine};

use super::client::Wait;
use super::{Deed, Outcome, World};

#[derive(Clone, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Timer {
    Expiry {
        server: usize,
        db: usize,
        key: Bytes,
    },
    /// Redis ends this client's blocking command.
    Timeout(u32),
    /// This client's sleep ends, or its wait for a message. Nobody else can tell until it steps.
    Sleep(u32),
}

impl Timer {
    pub fn client(&self) -> Option<u32> {
        match *self {
            Self::Timeout(client) | Self::Sleep(client) => Some(client),
            Self::Expiry { .. } => None,
        }
    }
}

impl World {
    pub(crate) fn engines(&self) -> impl Iterator<Item = &Engine> {
        std::iter::once(&self.engine)
    }

    /// Each key with an expiry, and the first millisecond without it.
    pub(crate) fn expiries(&self) -> impl Iterator<Item = (Timer, u64)> {
        self.engines().enumerate().flat_map(|(server, engine)| {
            engine
                .expiring_keys()
                .map(move |(db, key, at)| (Timer::Expiry { server, db, key: key.clone() }, at))
        })
    }

    /// A client's timer and its deadline, which has passed if the client has yet to notice.
    pub(crate) fn timer_of(&self, client: u32) -> Option<(Timer, u64)> {
        match self.client(client).wait {
            Wait::Until(time) => Some((Timer::Sleep(client), time)),
            Wait::Reply(id) => Some((Timer::Timeout(client), self.engine.connection(id)?.deadline()?)),
            Wait::Nothing | Wait::Answered(_) => None,
        }
    }

    pub(crate) fn timers(&self) -> impl Iterator<Item = (Timer, u64)> {
        self.expiries().chain(self.live_clients().filter_map(|client| self.timer_of(client)))
    }

    /// Whether anything can fall due that `timers` does not list.
    pub(crate) fn has_unlisted_timers(&self) -> bool {
        self.engines().any(|engine| {
            engine.has_expiring_parts() || engine.has_claimers() || engine.busy_client().is_some()
        })
    }

    /// Gives a timer another deadline. It fires when time next passes, if only by 0 ms.
    pub(crate) fn move_timer(&mut self, timer: &Timer, deadline: u64) {
        match *timer {
            Timer::Expiry { db, ref key, .. } => self.engine.move_expiry(db, key, deadline),
            Timer::Sleep(client) => self.client_mut(client).wait = Wait::Until(deadline),
            Timer::Timeout(client) => {
                if let Wait::Reply(id) = self.client(client).wait {
                    self.engine.move_timeout(id, deadline);
                }
            }
        }
    }

    /// When the next sleep, timeout or expiry falls due.
    pub fn next_deadline(&self) -> Option<u64> {
        let own = self.live_clients().filter_map(|client| Some(self.timer_of(client)?.1));
        let engines = self.engines().filter_map(Engine::next_deadline);
        let deadlines = own.chain(engines);
        if self.timeouts_at(self.now()).is_empty() {
            return deadlines.filter(|&time| time > self.now()).min();
        }
        // A timeout that is held back hides the engine's later deadlines.
        let mut later = self.clone();
        later.advance(0);
        later.next_deadline()
    }

    /// The blocking commands that time out at exactly this time.
    pub(crate) fn timeouts_at(&self, time: u64) -> Vec<Timer> {
        self.live_clients().filter(|&client| self.times_out_at(client, time)).map(Timer::Timeout).collect()
    }

    /// Whether the client's blocking command is due, and has been held back by a tie.
    pub(super) fn is_timing_out(&self, client: u32) -> bool {
        self.times_out_at(client, self.now())
    }

    fn times_out_at(&self, client: u32, time: u64) -> bool {
        self.timer_of(client) == Some((Timer::Timeout(client), time))
            && self.engines().all(|engine| engine.busy_client().is_none())
    }

    pub(super) fn advance_to_tie(&mut self, millis: u64) -> Outcome {
        let time = self.now().saturating_add(millis);
        let held = self.timeouts_at(time);
        held.iter().for_each(|timer| self.move_timer(timer, time + 1));
        let outcome = self.advance(millis);
        held.iter().for_each(|timer| self.move_timer(timer, time));
        outcome
    }

    /// Ends a client's sleep or timeout without moving the clock.
    pub(super) fn cut_wait_short(&mut self, client: u32) {
        if let Wait::Reply(connection) = self.client(client).wait {
            let events = self.engine.time_out(connection);
            self.deliver(events, &mut Outcome::new(None, Deed::Time(0)));
        } else {
            self.client_mut(client).wait = Wait::Until(self.now());
        }
    }
}

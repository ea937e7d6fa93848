//! Everything in a world that falls due as time passes.

use redstep::inspect::Resource;
use redstep::{Bytes, ClientId, Engine};
use redstep_protocol::{ThreadId, Way};

use super::client::Wait;
use super::{Action, Mode, Outcome, World};

#[derive(Clone, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Timer {
    Expiry {
        server: usize,
        db: usize,
        key: Bytes,
    },
    /// Redis ends this thread's blocking command.
    Timeout(ThreadId),
    /// This thread's sleep ends, or its wait for a message. Nobody else can tell until it steps.
    Sleep(ThreadId),
}

impl Timer {
    pub fn is_sleep(&self) -> bool {
        matches!(self, Self::Sleep(_))
    }

    /// The step that its thread can take once it is due, unless the thread has one already.
    pub fn wake(&self, world: &World) -> Option<Action> {
        match *self {
            Self::Timeout(id) | Self::Sleep(id) if !world.is_ready(id) => {
                Some(Action::step(id, Way::Plainly))
            }
            _ => None,
        }
    }

    pub fn expires(&self, server: usize, resource: &Resource) -> bool {
        matches!((self, resource), (Self::Expiry { server: ours, key, .. }, Resource::Key(other)) if *ours == server && key == other)
    }

    pub fn client(&self) -> Option<u32> {
        match *self {
            Self::Timeout(id) | Self::Sleep(id) => Some(id.client),
            Self::Expiry { .. } => None,
        }
    }
}

impl World {
    /// Each key with an expiry, and the first millisecond without it.
    pub(crate) fn expiries(&self) -> impl Iterator<Item = (Timer, u64)> {
        self.engines().enumerate().flat_map(|(server, engine)| {
            engine
                .expiring_keys()
                .map(move |(db, key, at)| (Timer::Expiry { server, db, key: key.clone() }, at))
        })
    }

    /// A thread's timer and its deadline, which has passed if the thread has yet to notice.
    pub(crate) fn timer_of(&self, id: ThreadId) -> Option<(Timer, u64)> {
        if let Some(time) = self.wakes_at(id) {
            return Some((Timer::Sleep(id), time));
        }
        let (server, connection) = self.served_connection(id)?;
        Some((Timer::Timeout(id), self.engine_of(server).connection(connection)?.deadline()?))
    }

    /// The server and connection of a thread's unanswered command, unless it is behind another thread's.
    fn served_connection(&self, id: ThreadId) -> Option<(u32, ClientId)> {
        let own = self.connection_of(id).filter(|own| own.awaiting.first() == Some(&id.thread))?;
        Some((own.server, own.id))
    }

    pub(crate) fn timers(&self) -> impl Iterator<Item = (Timer, u64)> {
        self.expiries().chain(self.live_threads().filter_map(|id| self.timer_of(id)))
    }

    /// Whether anything can fall due that `timers` does not list.
    pub(crate) fn has_unlisted_timers(&self) -> bool {
        self.engines().any(|engine| engine.has_expiring_parts() || engine.has_claimers())
            || self.is_busy()
            || self.next_expiry_in_flight().is_some()
    }

    /// Gives a timer another deadline. It fires when time next passes, if only by 0 ms.
    pub(crate) fn move_timer(&mut self, timer: &Timer, deadline: u64) {
        match *timer {
            Timer::Expiry { server, db, ref key } => {
                self.engine_mut_of(server as u32).move_expiry(db, key, deadline)
            }
            Timer::Sleep(id) => self.thread_mut(id).wait = Wait::Until(deadline),
            Timer::Timeout(id) => {
                if let Some((server, connection)) = self.served_connection(id) {
                    self.engine_mut_of(server).move_timeout(connection, deadline);
                }
            }
        }
    }

    /// When the next sleep, timeout or expiry falls due.
    pub fn next_deadline(&self) -> Option<u64> {
        let own = self.live_threads().filter_map(|id| Some(self.timer_of(id)?.1));
        let engines = self.engines().filter_map(Engine::next_deadline);
        // Nobody sees a key expire on its way to a replica, but a search must try delivering it after that.
        let in_flight = (self.mode == Mode::Searching).then(|| self.next_expiry_in_flight()).flatten();
        let deadlines = own.chain(engines).chain(in_flight);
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
        self.live_threads().filter(|&id| self.times_out_at(id, time)).map(Timer::Timeout).collect()
    }

    /// Whether the thread's blocking command is due, and has been held back by a tie.
    pub(super) fn is_timing_out(&self, id: ThreadId) -> bool {
        self.times_out_at(id, self.now())
    }

    fn times_out_at(&self, id: ThreadId, time: u64) -> bool {
        self.timer_of(id) == Some((Timer::Timeout(id), time)) && !self.is_busy()
    }

    pub(super) fn advance_to_tie(&mut self, millis: u64) -> Outcome {
        let time = self.now().saturating_add(millis);
        let held = self.timeouts_at(time);
        held.iter().for_each(|timer| self.move_timer(timer, time + 1));
        let outcome = self.advance(millis);
        held.iter().for_each(|timer| self.move_timer(timer, time));
        outcome
    }

    /// Ends a thread's sleep or timeout without moving the clock.
    pub(super) fn cut_wait_short(&mut self, id: ThreadId) {
        if let Some((server, connection)) = self.served_connection(id) {
            let events = self.engine_mut_of(server).time_out(connection);
            self.deliver(server, events, &mut Outcome::unseen());
        } else {
            self.thread_mut(id).wait = Wait::Until(self.now());
        }
    }
}

//! Automatic play: a seeded choice among ready clients, which skips idle polls.

use redstep::Engine;
use redstep::inspect::Reveals;
use redstep_base::random::Random;
use redstep_protocol::ThreadId;

use super::idle::Lap;
use super::{Action, World};
use crate::program::Act;

/// After this many steps in one instant, clients that only go round in circles no longer hold the clock.
const LONGEST_INSTANT: u32 = 500;

/// A client that sleeps between idle polls.
struct SleepingPoller {
    wakes_at: u64,
    period: u64,
}

impl SleepingPoller {
    /// The last time up to `time` at which it would poll, had no poll been skipped.
    fn last_poll(&self, time: u64) -> Option<u64> {
        Some(time - time.checked_sub(self.wakes_at)? % self.period)
    }
}

impl World {
    /// The next action of automatic play, or `None` if there is nothing to do. It depends only on
    /// `seed` and the run so far.
    pub fn auto(&self, seed: u32) -> Option<Action> {
        if self.finished() {
            return None;
        }
        let mut ready: Vec<_> = self.enabled_steps();
        let is_circling = self.steps - self.time_moved_at > LONGEST_INSTANT
            && ready.iter().filter_map(Action::client).all(|client| self.client(client).recent.looped);
        if let Some(deadline) = self.next_deadline().filter(|_| is_circling) {
            return Some(Action::Advance(deadline - self.now()));
        }
        let mut random = Random::new(u64::from(seed) << 32 | u64::from(self.steps));
        let idler = ready.first().and_then(Action::as_step);
        while !ready.is_empty() {
            let action = ready.swap_remove(random.below(ready.len()));
            if !action.as_step().is_some_and(|(id, _)| self.may_skip(id)) {
                return Some(action);
            }
        }
        if let Some(time) = self.next_work() {
            return Some(Action::Advance(time - self.now()));
        }
        if self.live_clients().any(|client| self.is_asking(client)) || self.limit_reached().is_some() {
            return None;
        }
        // The run has not ended, so a poll will come to something, though there is no telling when.
        let sleeper =
            idler.filter(|&(id, _)| !self.is_thread_polling(id)).map(|(id, way)| Action::step(id, way));
        sleeper.or_else(|| Some(Action::Advance(self.next_deadline()? - self.now())))
    }

    /// The lap of a client that has been seen to go round it, and whose polls can be left out.
    fn idle_lap(&self, id: ThreadId) -> Option<Lap> {
        let lap = self.client(id.client).recent.looped.then(|| self.lap(id)).flatten()?;
        // A watchdog acts only while its key is about to expire, which skipping would jump over.
        (lap.spins() || !lap.reveals.contains(Reveals::COUNTDOWN)).then_some(lap)
    }

    fn sleeping_poller(&self, id: ThreadId, lap: &Lap) -> Option<SleepingPoller> {
        Some(SleepingPoller {
            wakes_at: self.wakes_at(id).filter(|_| matches!(self.act_of(id), Some(Act::Sleep(_))))?,
            period: lap.period.filter(|&period| period > 0 && lap.arrived)?,
        })
    }

    fn may_skip(&self, id: ThreadId) -> bool {
        let is_between_polls =
            |sleeping_poller: SleepingPoller| sleeping_poller.last_poll(self.now()) != Some(self.now());
        self.idle_lap(id)
            .is_some_and(|lap| lap.spins() || self.sleeping_poller(id, &lap).is_some_and(is_between_polls))
    }

    /// When something other than an idle poll happens next, or the last poll before that. Making that
    /// one keeps a poller on its beat.
    fn next_work(&self) -> Option<u64> {
        let (mut limit, mut pollers, mut clock_watchers) = (
            self.engines().filter_map(Engine::next_deadline).filter(|&time| time > self.now()).min(),
            Vec::new(),
            Vec::new(),
        );
        for id in self.live_threads() {
            let lap = self.idle_lap(id);
            let sleeping_poller = lap.as_ref().and_then(|lap| self.sleeping_poller(id, lap));
            if lap.is_some_and(|lap| sleeping_poller.is_some() && lap.reveals.contains(Reveals::CLOCK)) {
                clock_watchers.push(id);
            }
            let timer = self.wakes_at(id).filter(|&time| time > self.now() && sleeping_poller.is_none());
            limit = limit.into_iter().chain(timer).min();
            pollers.extend(sleeping_poller);
        }
        let limit = clock_watchers.into_iter().fold(limit, |limit, id| self.idle_until(id, limit).or(limit));
        let time = self.next_stop(limit).time?;
        let polls = pollers.iter().filter_map(|sleeping_poller| sleeping_poller.last_poll(time));
        polls.chain([time]).filter(|&time| time > self.now()).min()
    }
}

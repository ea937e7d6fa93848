//! How far the clock can jump past clients that poll, without one of them missing anything.

use redstep_base::Order;
use redstep_protocol::{START_MS, ThreadId};

use super::World;
use super::idle::Lap;

/// A client that is still idle this much later is taken to be idle for ever: about 35 years.
pub(super) const FAR_MS: u64 = 1 << 40;
/// A wait up to this long is probed at every millisecond, and a longer one at as many even moments.
const EVEN_PROBES: u64 = 64;

/// Where the clock has to stop next.
#[derive(Default)]
pub(crate) struct Stop {
    pub time: Option<u64>,
    /// A poller reads the time.
    pub is_watched: bool,
    /// So it does, and not every millisecond on the way was tried.
    pub is_sampled: bool,
    /// A poller renews a key all the way there.
    pub renews: bool,
    /// So it does, or its last lap changes something else, such as a hash field's expiry.
    pub writes: bool,
}

impl World {
    /// The next deadline, or the earlier moment at which a client that polls without sleeping needs a turn.
    pub fn next_event(&self) -> Option<u64> {
        self.next_stop(self.next_deadline()).time
    }

    /// The same, with `limit` for the deadline.
    ///
    /// A poller takes a lap in every millisecond, but laps that are idle leave nothing behind except
    /// the last one's readings and expiries. So it is enough to give it the last millisecond of a jump.
    pub(crate) fn next_stop(&self, limit: Option<u64>) -> Stop {
        let spinning = |id| Some((id, self.lap(id).filter(Lap::spins)?));
        let pollers = self.live_threads().filter(|&id| self.is_ready(id)).filter_map(spinning);
        let pollers: Vec<_> = pollers.filter(|(_, lap)| lap.reads_time() || lap.writes).collect();
        let mut stop = Stop { time: limit, ..Stop::default() };
        for (id, _) in pollers.iter().filter(|(_, lap)| lap.reads_time()) {
            stop.is_watched = true;
            stop.is_sampled |= stop.time.is_none_or(|time| time - self.now() > EVEN_PROBES);
            stop.time = self.idle_until(*id, stop.time).or(stop.time);
        }
        let Some(time) = stop.time.filter(|&time| time > self.now() + 1) else { return stop };
        for (id, _) in pollers {
            let last = self.lap_at(id, time - 1);
            stop.renews |= last.as_ref().is_some_and(|lap| lap.renews);
            if !last.is_some_and(|lap| lap.spins()) {
                (stop.time, stop.writes) = (Some(time - 1), true);
            }
        }
        stop
    }

    fn lap_at(&self, id: ThreadId, time: u64) -> Option<Lap> {
        let mut later = self.probe();
        later.advance(time - self.now());
        later.run_lap(id, &mut |_| ())
    }

    /// When the clock alone gives an idle client work, if that is by `limit`. Over a long wait only
    /// some moments are probed, so a condition that is true very briefly can be missed.
    pub(super) fn idle_until(&self, id: ThreadId, limit: Option<u64>) -> Option<u64> {
        let is_idle_at = |time| self.lap_at(id, time).is_some_and(|lap| !lap.renews);
        let mut idle = self.now();
        for mut busy in self.probed_moments(limit) {
            if is_idle_at(busy) {
                idle = busy;
                continue;
            }
            while busy - idle > 1 {
                let middle = idle.midpoint(busy);
                if is_idle_at(middle) {
                    idle = middle;
                } else {
                    busy = middle;
                }
            }
            return Some(busy);
        }
        None
    }

    /// In rising order, after now and up to `limit`.
    fn probed_moments(&self, limit: Option<u64>) -> Vec<u64> {
        let (now, span) = (self.now(), limit.map_or(FAR_MS, |limit| limit.saturating_sub(self.now())));
        let growing = std::iter::successors(Some(1u64), |wait| Some(wait + wait.div_ceil(4)));
        let even = (1..=EVEN_PROBES).map(|part| span * part / EVEN_PROBES);
        let waits =
            growing.take_while(|&wait| wait < span).chain(even).chain(self.durations().iter().copied());
        let mut moments: Vec<_> = waits.map(|wait| now + wait).chain(self.landmarks(true, true)).collect();
        moments.retain(|&time| time > now && time <= now + span);
        moments.order();
        moments.dedup();
        moments
    }

    pub(crate) fn durations(&self) -> &[u64] {
        &self.compiled.durations
    }

    /// The moments at which the clock, or the time that a key has left, passes one of the scenario's
    /// own numbers. Code that compares the time with a number changes its mind at one of these.
    pub(crate) fn landmarks(&self, of_clock: bool, of_expiries: bool) -> Vec<u64> {
        const MOST_KEYS: usize = 4;
        let expiries: Vec<_> = self.expiries().filter(|_| of_expiries).take(MOST_KEYS).collect();
        let mut moments = Vec::new();
        for &duration in self.durations() {
            let since_start = of_clock.then_some(START_MS as u64 + duration);
            let before_expiry = expiries.iter().map(|(_, gone_at)| (gone_at - 1).saturating_sub(duration));
            moments.extend(since_start.into_iter().chain(before_expiry).flat_map(|time| [time, time + 1]));
        }
        moments
    }
}

//! Decides whether a run has ended: whether every live client is idle, and will stay so.

use redstep::inspect::Reveals;
use redstep_base::fingerprint::fingerprint;
use redstep_protocol::{ThreadId, Way};

use super::World;
use super::idle::{Lap, may_collide};
use super::skip::FAR_MS;
use super::timers::Timer;
use super::usage::Footprint;

/// With more ways for keys to expire under a poller, the run goes on until some have.
const MOST_EXPIRY_CASES: usize = 200;
/// How long a client that reads the clock is watched before it is taken to wait for ever.
const ROUNDS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    /// No step, and no passing of time, can give any client work.
    Certain,
    /// A poller reads the clock, and was idle at each moment that was probed.
    Likely,
}

impl World {
    pub(super) fn find_ending(&self) -> Option<Ending> {
        if self.lagging_replicas().next().is_some() {
            return None;
        }
        let mut laps = Vec::new();
        for id in self.live_threads() {
            laps.push((id, self.lap(id).filter(|lap| lap.arrived)?));
        }
        if laps.is_empty() {
            return Some(Ending::Certain);
        }
        let polls = laps.iter().any(|(_, lap)| !lap.footprint.is_empty() || !lap.reveals.is_empty());
        if polls && self.has_unlisted_timers() {
            return None;
        }
        let mut later = self.probe();
        if later.advance(FAR_MS).deliveries.iter().any(|delivery| delivery.push) {
            return None;
        }
        let mut futures = Vec::new();
        for (id, lap) in laps {
            futures.push((id, later.clone().run_lap(id, &mut |_| ()).filter(|lap| !lap.renews)?));
            let is_polled = self.expiries().any(|(timer, _)| depends_on(&lap, &timer));
            if is_polled || id.thread > 0 {
                futures.extend(self.future_laps(id.client)?);
            }
            futures.push((id, lap));
        }
        if may_collide(&futures) {
            return None;
        }
        let reads_clock = futures.iter().any(|(_, lap)| lap.reveals.contains(Reveals::CLOCK));
        Some(if reads_clock { Ending::Likely } else { Ending::Certain })
    }

    /// Every lap that a client's threads could take as the keys that they poll expire, and as they change
    /// the variables that they share. `None` if one is work.
    ///
    /// While all clients idle, only expiries change the data. Trying them in every order, at every
    /// position of the lap, therefore covers any length of time.
    fn future_laps(&self, client: u32) -> Option<Vec<(ThreadId, Lap)>> {
        let (mut pending, mut seen, mut laps) = (vec![self.probe()], Vec::new(), Vec::new());
        while let Some(world) = pending.pop() {
            let keys: Vec<_> = world.expiries().map(|(timer, _)| timer).collect();
            let case = fingerprint((world.hash_client(client).fingerprint(), &keys));
            if seen.contains(&case) {
                continue;
            }
            seen.push(case);
            let has_siblings = world.threads_of(client).count() > 1;
            for id in world.threads_of(client) {
                let mut positions = Vec::new();
                let lap = world.clone().run_lap(id, &mut |position| positions.push(position.clone()))?;
                let polled: Vec<_> = keys.iter().filter(|timer| depends_on(&lap, timer)).collect();
                let counts_down = !polled.is_empty() && lap.reveals.contains(Reveals::COUNTDOWN);
                if lap.renews || counts_down || seen.len() + polled.len() > MOST_EXPIRY_CASES {
                    return None;
                }
                for timer in polled {
                    for mut position in positions.iter().cloned() {
                        position.move_timer(timer, position.now());
                        position.advance(0);
                        pending.push(position);
                    }
                }
                pending.extend(positions.into_iter().filter(|_| has_siblings));
                laps.push((id, lap));
            }
        }
        Some(laps)
    }

    /// Looks harder at a likely ending, before something is reported on the strength of it.
    pub(super) fn stays_idle(&self) -> bool {
        let reads_clock = |id| self.lap(id).is_some_and(|lap| lap.reveals.contains(Reveals::CLOCK));
        if self.live_threads().any(|id| reads_clock(id) && self.idle_until(id, None).is_some()) {
            return false;
        }
        let mut later = self.probe();
        for _ in 0..ROUNDS {
            let mut has_stepped = false;
            for id in self.live_threads() {
                let Some(lap) = later.clone().run_lap(id, &mut |_| ()) else { return false };
                if later.is_ready(id) && !lap.spins() {
                    later.step(id, Way::Plainly);
                    has_stepped = true;
                }
            }
            if !has_stepped {
                let Some(time) = later.next_deadline() else { break };
                later.advance(time - later.now());
            }
        }
        true
    }

    /// What each client reads and uses as it idles, in a run that has ended.
    pub(crate) fn polls(&self) -> Vec<(u32, Reveals, Footprint)> {
        let laps = self.live_clients().flat_map(|client| self.future_laps(client).unwrap_or_default());
        laps.map(|(id, lap)| (id.client, lap.reveals, lap.footprint)).collect()
    }

    pub(crate) fn ending(&self) -> Option<Ending> {
        self.ending
    }
}

fn depends_on(lap: &Lap, timer: &Timer) -> bool {
    lap.reveals.contains(Reveals::SERVER)
        || lap.footprint.iter().any(|(server, access)| timer.expires(*server, &access.resource))
}

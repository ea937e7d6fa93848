//! Recognises clients that only wait, although they have steps to take.
//!
//! The test is a *lap*: one thread runs alone in a copy of the world, with the clock held and its own
//! timers firing at once. It is idle if it comes back to a state that it was in, or to a wait that
//! only someone else can end, having changed nothing on the way. A lap that runs into one of the
//! bounds below counts as work, which costs the search states and never a schedule.

use redstep::Engine;
use redstep::inspect::{Resource, Reveals, Topic};
use redstep_base::chance;
use redstep_base::fingerprint::{Fingerprint, Fingerprinter};
use redstep_protocol::{ThreadId, Way};

use super::client::Readiness;
use super::usage::Footprint;
use super::{Mode, World};

const MOST_STEPS: usize = 64;
/// Writes, even if each leaves the value as it was.
const MOST_WRITES: usize = 4;
/// Lua instructions.
const MOST_WORK: u64 = 1_000_000;
/// Looking ahead uses up a coroutine, and rebuilding one costs as many steps as the client has taken.
/// Past this many, it is worth it only for a client that seems to be going round.
const CHEAP_REPLAY: u32 = 64;

/// How an idle client idles.
#[derive(Default)]
pub(super) struct Lap {
    /// It is on its loop already, down to the last variable.
    pub exact: bool,
    /// It is somewhere in its loop's code, or at its wait.
    pub arrived: bool,
    /// How long it sleeps or blocks in one lap; `None` if it ends up waiting for someone else.
    pub period: Option<u64>,
    pub reveals: Reveals,
    pub footprint: Footprint,
    /// It writes values that were already there.
    pub writes: bool,
    /// It moves an expiry, and so is idle in all but that.
    pub renews: bool,
    pub watches: bool,
}

impl Lap {
    /// Whether the client polls as fast as it can.
    pub fn spins(&self) -> bool {
        self.exact && self.period == Some(0) && !self.renews
    }

    pub fn reads_time(&self) -> bool {
        self.reveals.intersects(Reveals::CLOCK | Reveals::COUNTDOWN)
    }
}

/// Whether one lap writes a key that another thread's lap may be watching. Each is then idle only by itself.
pub(super) fn may_collide(laps: &[(ThreadId, Lap)]) -> bool {
    let may_abort = |(writer, ours): &(ThreadId, Lap), (watcher, theirs): &(ThreadId, Lap)| {
        let is_watched = |server, resource: &Resource| {
            theirs.footprint.iter().any(|(other, access)| *other == server && access.resource == *resource)
        };
        writer != watcher
            && ours.writes
            && ours
                .footprint
                .iter()
                .any(|(server, access)| access.writes && is_watched(*server, &access.resource))
    };
    let mut watchers = laps.iter().filter(|(_, lap)| lap.watches);
    watchers.any(|watcher| laps.iter().any(|writer| may_abort(writer, watcher)))
}

/// A point on a lap.
struct Position {
    state: Fingerprint,
    site: u64,
    waited: u64,
}

impl World {
    /// `None` if the thread has work to do.
    pub(super) fn lap(&self, id: ThreadId) -> Option<Lap> {
        let recent = self.client(id.client).recent;
        match self.readiness(id) {
            Readiness::Gone | Readiness::Asking => None,
            Readiness::Waiting(None) => Some(Lap { exact: true, arrived: true, ..Lap::default() }),
            _ if self.mode != Mode::Searching && recent.steps > CHEAP_REPLAY && !recent.looped => None,
            _ => self.probe().run_lap(id, &mut |_| ()).filter(|lap| !lap.renews),
        }
    }

    /// Takes a probe round a lap, and shows `visit` each position on it.
    pub(super) fn run_lap(mut self, id: ThreadId, visit: &mut dyn FnMut(&Self)) -> Option<Lap> {
        let (client, before) = (id.client, self.clone());
        let most_work = self.client(client).recent.work + MOST_WORK;
        let (mut positions, mut written, mut waited) = (Vec::<Position>::new(), Vec::new(), 0);
        let mut lap = Lap::default();
        self.start_footprint();
        loop {
            let state = self.hash_client(client).fingerprint();
            if let Some(first) = positions.iter().position(|other| other.state == state) {
                lap.exact = first == 0;
                lap.arrived = positions[first..].iter().any(|other| other.site == positions[0].site);
                lap.period = Some(waited - positions[first].waited);
                break;
            }
            visit(&self);
            positions.push(Position { state, site: self.client(client).node.site, waited });
            match self.readiness(id) {
                Readiness::Ready => {}
                Readiness::Waiting(Some(until)) => {
                    waited += until.saturating_sub(self.now());
                    self.cut_wait_short(id);
                }
                Readiness::Waiting(None) => break,
                Readiness::Asking | Readiness::Gone => return None,
            }
            let changes = self.changes();
            if positions.len() > MOST_STEPS
                || !self.step_unnoticed(id)
                || self.client(client).recent.work > most_work
            {
                return None;
            }
            lap.watches |= self.watch_count() != before.watch_count();
            if self.changes() != changes {
                written.push(self.clone());
            }
            if written.len() > MOST_WRITES {
                return None;
            }
        }
        lap.writes = !written.is_empty();
        lap.footprint = self.take_footprint();
        lap.reveals = self.take_reveals();
        let is_unnoticed = !lap.reveals.contains(Reveals::HISTORY)
            && self.hash_surroundings(client) == before.hash_surroundings(client);
        // A proof does not rest on every command counting its changes.
        written.push(self);
        let all_have = |same: fn(&Engine, &Engine) -> bool| {
            written
                .iter()
                .all(|world| world.engines().zip(before.engines()).all(|(ours, old)| same(ours, old)))
        };
        lap.renews = !all_have(Engine::has_data_of);
        (is_unnoticed && (!lap.renews || all_have(Engine::has_values_of))).then_some(lap)
    }

    /// Steps a thread, and says whether that left nothing to chance and reached nobody else.
    fn step_unnoticed(&mut self, id: ThreadId) -> bool {
        if !self.is_ready(id) || !self.options_of(id).is_empty() {
            return false;
        }
        let subscriptions = self.subscriptions(id.client);
        let (outcome, draws) = chance::scope(None, || self.step(id, Way::Plainly));
        draws.is_empty()
            && !outcome.reaches_others()
            && self.subscriptions(id.client) == subscriptions
            && !self.is_busy()
    }

    /// What a lap could change besides data. Even a write of the same value breaks another's WATCH.
    fn hash_surroundings(&self, client: u32) -> Fingerprint {
        let mut state = Fingerprinter::default();
        self.engines().for_each(|engine| engine.hash_server(&mut state));
        let others = self.live_clients().filter(|&other| other != client);
        let watchers: usize = others.map(|other| self.watched_keys(other)).sum();
        std::hash::Hash::hash(&(watchers, self.visible_load()), &mut state);
        state.fingerprint()
    }

    /// How many writes the servers and the database have counted.
    pub fn changes(&self) -> u64 {
        self.engines().map(Engine::change_count).sum()
    }

    fn watch_count(&self) -> usize {
        self.engines().map(Engine::watch_count).sum()
    }

    fn open_connections(&self, client: u32) -> impl Iterator<Item = redstep::inspect::Connection<'_>> {
        self.client(client).connections.iter().filter_map(|own| self.view(own))
    }

    fn watched_keys(&self, client: u32) -> usize {
        self.open_connections(client).map(|own| own.watched_keys()).sum()
    }

    /// Others can notice how many channels a client listens to.
    pub(crate) fn subscriptions(&self, client: u32) -> usize {
        let topics = [Topic::Channel, Topic::Pattern, Topic::Shard];
        self.open_connections(client).flat_map(|own| topics.map(|topic| own.subscriptions(topic).len())).sum()
    }

    /// Whether some thread has a step to take that is no idle poll. Without pauses, time waits for it.
    /// It never waits for a replica, which may lag by any amount.
    pub(crate) fn holds_clock(&self) -> bool {
        !self.ready_threads_idle(Lap::spins)
    }

    /// Whether some thread has a step to take that leads anywhere.
    pub(super) fn has_work_waiting(&self) -> bool {
        !self.ready_threads_idle(|_| true)
    }

    /// Whether every ready thread is on a lap that `counts`, and none can disturb another.
    fn ready_threads_idle(&self, counts: fn(&Lap) -> bool) -> bool {
        let ready = self.live_threads().filter(|&id| self.is_ready(id));
        let laps: Option<Vec<_>> = ready.map(|id| Some((id, self.lap(id).filter(counts)?))).collect();
        laps.is_some_and(|laps| !may_collide(&laps))
    }
}

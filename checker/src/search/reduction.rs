//! Partial-order reduction: where one client's step commutes with all that the others can ever do,
//! and no property sees it, that step alone is tried.
//!
//! What the others can ever do is learnt from the footprints met so far. That is sound because the
//! first clash on any path comes after independent steps only, so the reduced search meets it too,
//! and then starts again.

use redstep::Bytes;
use redstep::inspect::{Access, Resource, Reveals};
use redstep_base::token;
use redstep_protocol::ThreadId;
use rustc_hash::FxHashMap;

use super::knowledge::Knowledge;
use crate::world::{Footprint, Timer};
use crate::{Deed, FAULTS, Outcome, World};

#[derive(Default)]
pub(super) struct Sharing {
    uses: FxHashMap<(usize, Resource), Use>,
    /// Some key has had an expiry.
    has_expiries: bool,
    /// Time has passed while a client was ready.
    time_overtakes: bool,
    trusted: Trusted,
}

/// What the current pass has taken for granted, besides each [`Use`].
#[derive(Default)]
struct Trusted {
    anything: bool,
    timed_steps: bool,
    unwatched_kinds: Vec<Bytes>,
    /// How many keys `always` properties had read when that was last compared.
    watched_keys: usize,
}

struct Use {
    /// The one client that uses it, if there is only one.
    owner: Option<u32>,
    is_written: bool,
    /// A step was tried alone because of how it is used, and one that wrote to it.
    is_trusted: bool,
    is_trusted_unwatched: bool,
}

impl Use {
    fn is_unshared(&self) -> bool {
        self.owner.is_some() || !self.is_written
    }
}

/// A step that has been taken, and might stand for all others in its state.
pub(super) struct Candidate<'a> {
    pub before: &'a World,
    pub after: &'a World,
    pub client: u32,
    pub outcome: &'a Outcome,
    pub footprint: &'a Footprint,
    pub reveals: Reveals,
}

impl Sharing {
    pub fn begin_pass(&mut self) {
        self.trusted = Trusted::default();
        self.uses.values_mut().for_each(|used| (used.is_trusted, used.is_trusted_unwatched) = (false, false));
    }

    /// Takes in a client's footprint, and says whether it shows an earlier reduction wrong.
    pub fn learn(&mut self, world: &World, client: u32, footprint: &Footprint) -> bool {
        // Merging swaps clients that are alike, so such a client owns nothing.
        let owner = Some(client).filter(|&client| world.is_unique(client));
        let mut is_wrong = false;
        for (server, access) in footprint {
            let fresh = Use { owner, is_written: false, is_trusted: false, is_trusted_unwatched: false };
            let used = self.uses.entry((*server, access.resource.clone())).or_insert(fresh);
            used.owner = used.owner.filter(|_| used.owner == owner);
            used.is_written |= access.writes;
            is_wrong |= used.is_trusted && !used.is_unshared();
        }
        is_wrong
    }

    /// The same for the passing of time while a client is ready.
    pub fn learn_that_time_overtakes(&mut self) -> bool {
        self.time_overtakes = true;
        self.trusted.timed_steps
    }

    /// The same for a new state, whose properties have been checked.
    pub fn learn_from_state(&mut self, world: &World, knowledge: &Knowledge) -> bool {
        self.has_expiries =
            self.has_expiries || world.expiries().next().is_some() || world.has_unlisted_timers();
        let usage = world.property_usage();
        let has_new_keys =
            std::mem::replace(&mut self.trusted.watched_keys, usage.keys.len()) != usage.keys.len();
        let is_watched = |((_, resource), used): (&(usize, Resource), &Use)| {
            used.is_trusted_unwatched && usage.keys.contains(resource)
        };
        (self.trusted.anything && !self.is_possible(world, knowledge))
            || (has_new_keys && self.uses.iter().any(is_watched))
            || self.trusted.unwatched_kinds.iter().any(|kind| usage.watched_kinds.contains(kind))
    }

    /// Whether footprints tell all the ways in which transitions can clash.
    pub fn is_possible(&self, world: &World, knowledge: &Knowledge) -> bool {
        let scenario = world.scenario();
        let explore = &scenario.explore;
        // A stall can put off the end of a run until keys have expired, which an early step would prevent.
        let sees_when_runs_end = explore.pauses
            && scenario.properties.iter().any(|property| property.finally)
            && (self.has_expiries || knowledge.anywhere().contains(Reveals::CLOCK));
        let sees_crashes = explore.crashes > 0 && world.property_usage().watches_crashes;
        let is_local = |name| matches!(name, "pauses" | "crashes");
        FAULTS.iter().all(|fault| is_local(fault.name) || (fault.allowed)(explore) == 0)
            && !(knowledge.steps | knowledge.always).contains(Reveals::SERVER)
            && !sees_crashes
            && !sees_when_runs_end
            && world.max_pause().is_none()
            && !world.has_replicas()
    }

    /// Whether a step may be the only one that is tried, along with the crash of its client.
    pub fn is_independent(&self, step: &Candidate) -> bool {
        let Candidate { before, after, client, outcome, footprint, reveals } = *step;
        let usage = after.property_usage();
        let is_unseen = match &outcome.deed {
            Deed::Command { .. } | Deed::Query { .. } | Deed::Wake(_) | Deed::Slept(_) => {
                !outcome.reaches_others()
            }
            Deed::Record(fact) => !usage.watched_kinds.contains(&fact.kind) && !after.sees_order_of_facts(),
            _ => false,
        };
        let is_private = |(server, access): &(usize, Access)| {
            let (Resource::Key(name) | Resource::Channel(name)) = &access.resource;
            // Merging renames tokens, so a name with one may be another's elsewhere.
            token::split(name).is_none()
                && self.uses.get(&(*server, access.resource.clone())).is_some_and(Use::is_unshared)
                && !(access.writes && usage.keys.contains(&access.resource))
        };
        let time_waits = !before.scenario().explore.pauses && !self.time_overtakes;
        is_unseen
            && outcome.draws.is_empty()
            && !reveals.contains(Reveals::SERVER)
            && before.acts_alone(client)
            && after.acts_alone(client)
            && !matches!(before.timer_of(ThreadId::main(client)), Some((Timer::Timeout(_), _)))
            && footprint.iter().all(is_private)
            && (time_waits || !is_timed(step))
    }

    /// Notes that an independent step is tried alone.
    pub fn trust(&mut self, step: &Candidate) {
        self.trusted.anything = true;
        self.trusted.timed_steps |= is_timed(step);
        for (server, access) in step.footprint {
            if let Some(used) = self.uses.get_mut(&(*server, access.resource.clone())) {
                used.is_trusted = true;
                used.is_trusted_unwatched |= access.writes;
            }
        }
        if let Deed::Record(fact) = &step.outcome.deed
            && !self.trusted.unwatched_kinds.contains(&fact.kind)
        {
            self.trusted.unwatched_kinds.push(fact.kind.clone());
        }
    }

    /// Whether the current pass has left any transition out.
    pub fn has_reduced(&self) -> bool {
        self.trusted.anything
    }
}

/// Whether it would make a difference if time passed before the step instead of after it.
fn is_timed(&Candidate { before, after, client, footprint, reveals, .. }: &Candidate) -> bool {
    let is_used =
        |timer: Timer| footprint.iter().any(|(server, access)| timer.expires(*server, &access.resource));
    reveals.intersects(Reveals::CLOCK | Reveals::COUNTDOWN)
        || [before, after].iter().any(|world| {
            world.has_unlisted_timers()
                || world.timer_of(ThreadId::main(client)).is_some_and(|(_, at)| at > world.now())
                || world.expiries().any(|(timer, _)| is_used(timer))
        })
}

//! What a search has learnt of the code, and so which shortcuts it may take.
//!
//! A search begins by assuming that nothing reads the clock, the numbers of connections or the
//! server's statistics. Up to the first step that does, the assumption has changed nothing, so that
//! step is certain to be met. The search then starts again without the shortcut.

use redstep::inspect::Reveals;

use crate::World;
use crate::scenario::RoleIndex;
use crate::world::Detail;

#[derive(Default)]
pub(super) struct Knowledge {
    /// What any step has read, what `always` properties have, and what any property has.
    pub steps: Reveals,
    pub always: Reveals,
    pub properties: Reveals,
    /// Roles that read the clock. Time matters only while one of their clients lives.
    clock_readers: Vec<RoleIndex>,
    /// The clock has been read by something that is no client's step.
    clock_is_shared: bool,
    /// The longest wait for an expiry, a timeout or a stall's end, which a grid has to span.
    pub longest_timer: u64,
    pub longest_sleep: u64,
    pub has_tokens: bool,
}

/// What a state's identity or the passing of time depends on.
const DECISIVE: Reveals =
    Reveals::CLOCK.union(Reveals::COUNTDOWN).union(Reveals::IDENTITY).union(Reveals::HISTORY);

impl Knowledge {
    /// Takes in what a transition has read, and says whether the search has to start again.
    pub fn learn(&mut self, reveals: Reveals, role: Option<RoleIndex>) -> bool {
        let mut is_news = !self.steps.contains(reveals & self.decisive());
        self.steps |= reveals;
        if reveals.contains(Reveals::CLOCK) {
            match role {
                Some(role) if self.clock_readers.contains(&role) => {}
                Some(role) => {
                    self.clock_readers.push(role);
                    is_news = true;
                }
                None => is_news |= !std::mem::replace(&mut self.clock_is_shared, true),
            }
        }
        is_news
    }

    /// The same for what properties have read so far.
    pub fn learn_from_properties(&mut self, world: &World) -> bool {
        let usage = world.property_usage();
        let any = usage.always | usage.finally;
        let is_news = !self.always.contains(usage.always & self.decisive())
            || !self.properties.contains(any & self.decisive());
        (self.always, self.properties) = (usage.always, any);
        is_news
    }

    /// Takes in a world's timers. A grid that only widens as it goes is still named by its widest spacing.
    pub fn note_timers(&mut self, world: &World) {
        let ends = |of_sleeps| {
            world.timers().filter(move |(timer, _)| timer.is_sleep() == of_sleeps).map(|(_, at)| at)
        };
        let wait = |latest: Option<u64>| {
            latest.unwrap_or(0).min(world.horizon().unwrap_or(u64::MAX)).saturating_sub(world.now())
        };
        let unlisted = world.has_unlisted_timers().then(|| world.next_deadline()).flatten();
        let latest = ends(false).chain(unlisted).chain(world.stall_limit()).max();
        self.longest_timer = self.longest_timer.max(wait(latest));
        self.longest_sleep = self.longest_sleep.max(wait(ends(true).max()));
    }

    pub fn anywhere(&self) -> Reveals {
        self.steps | self.properties
    }

    pub fn allows_merging(&self) -> bool {
        !self.anywhere().contains(Reveals::HISTORY)
    }

    /// Whether the code can tell nothing of time but which timers have fired. Properties may also see
    /// how long keys have left, as that changes no state.
    pub fn is_blind_to_time(&self) -> bool {
        !self.anywhere().intersects(Reveals::CLOCK | Reveals::HISTORY)
            && !self.steps.contains(Reveals::COUNTDOWN)
    }

    /// Whether anything can still read the clock in this world.
    pub fn reads_clock(&self, world: &World) -> bool {
        self.clock_is_shared
            || self.properties.contains(Reveals::CLOCK)
            || !self.allows_merging()
            || world.live_clients().any(|client| self.clock_readers.contains(&world.role_index(client)))
    }

    /// Whether nothing so far has depended on how a token is spelt.
    pub fn renames_tokens(&self, world: &World) -> bool {
        self.has_tokens && world.has_opaque_tokens() && !self.anywhere().contains(Reveals::SPELLING)
    }

    fn decisive(&self) -> Reveals {
        if self.has_tokens { DECISIVE | Reveals::SPELLING } else { DECISIVE }
    }

    pub fn detail(&self, world: &World) -> Detail {
        Detail {
            clock: self.reads_clock(world),
            identities: self.anywhere().intersects(Reveals::IDENTITY | Reveals::HISTORY),
            ..Detail::default()
        }
    }
}

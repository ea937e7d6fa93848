//! What a search has learnt that it may not leave out of a state.
//!
//! A search begins by assuming that nothing reads the clock, the numbers of connections or the
//! server's statistics. When something does, the states merged so far may differ, so it starts again.

use redstep::inspect::Reveals;

use crate::World;
use crate::world::Detail;

#[derive(Default)]
pub(super) struct Knowledge {
    /// What matters in every state.
    everywhere: Reveals,
    /// Roles that read the clock. Time matters only while one of their clients lives.
    clock_readers: Vec<u32>,
}

impl Knowledge {
    /// Takes in what a role, or else a property, has read, and says whether that is news.
    pub fn learn(&mut self, mut reveals: Reveals, role: Option<u32>) -> bool {
        let mut is_news = false;
        if let Some(role) = role {
            is_news = reveals.contains(Reveals::CLOCK) && !self.clock_readers.contains(&role);
            self.clock_readers.extend(is_news.then_some(role));
            reveals.remove(Reveals::CLOCK);
        }
        reveals &= Reveals::CLOCK | Reveals::IDENTITY | Reveals::HISTORY;
        is_news |= !self.everywhere.contains(reveals);
        self.everywhere |= reveals;
        is_news
    }

    pub fn learn_from_properties(&mut self, world: &World) -> bool {
        let usage = world.property_usage();
        self.learn(usage.always | usage.finally, None)
    }

    pub fn allows_merging(&self) -> bool {
        !self.everywhere.contains(Reveals::HISTORY)
    }

    /// Whether a property can change when only time does.
    pub fn watches_time(&self) -> bool {
        self.everywhere.intersects(Reveals::CLOCK | Reveals::HISTORY)
    }

    pub fn has_clock_readers(&self) -> bool {
        self.everywhere.contains(Reveals::CLOCK) || !self.clock_readers.is_empty()
    }

    pub fn detail(&self, world: &World) -> Detail {
        let reads_clock = |client| self.clock_readers.contains(&world.role_of(client));
        Detail {
            clock: self.watches_time() || world.live_clients().any(reads_clock),
            identities: self.everywhere.intersects(Reveals::IDENTITY | Reveals::HISTORY),
        }
    }
}

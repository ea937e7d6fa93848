//! How the clock may move in a state whose time is one number.
//!
//! Without pauses, nothing happens between two deadlines, so the clock jumps from one to the next.
//! Where a stall can end in between, or something watches the time, it also stops on a [`Grid`].
//! So it does where a *surprise* can wake a client in between: a fault, or a write reaching a replica.

use redstep::inspect::Reveals;
use redstep_protocol::START_MS;

use super::knowledge::Knowledge;
use crate::world::Timer;
use crate::{Action, World};

/// The spacings of a grid. Each divides the one before, so a finer grid loses no moment.
const SPACINGS_MS: [u64; 13] =
    [86_400_000, 3_600_000, 600_000, 60_000, 10_000, 5_000, 1_000, 500, 100, 50, 10, 5, 1];
/// A grid is not refined to more moments than this.
const MOST_MOMENTS: u64 = 256;
/// Without a horizon, one last stall goes on for this long.
const LONG_STALL_MS: u64 = 400 * 86_400_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grid {
    /// How many times it has been refined.
    level: usize,
}

/// What a pass has had to leave out of time.
#[derive(Clone, Copy, Default)]
pub(super) struct Sampling {
    /// The widest spacing of a grid that was used, and the most moments that one had.
    pub spacing: u64,
    moments: u64,
    /// How long after the start the grid ended, for want of a horizon.
    pub reach: Option<u64>,
    /// A client that polls the time without sleeping was probed at some moments only.
    pub probed: bool,
    /// A surprise could have come between two deadlines, which the coarsest grid does not try.
    pub skipped_surprises: bool,
}

/// The ways in which time can pass in a state.
#[derive(Default)]
pub(super) struct Waits {
    pub actions: Vec<Action>,
    /// It would pass, but for a ready client.
    pub is_held: bool,
    /// It would pass, but for the horizon.
    pub is_cut: bool,
}

impl Grid {
    pub const COARSEST: Self = Self { level: 0 };

    /// The next grid, if the one that was used left moments out and has room for more.
    pub fn refined(self, used: Sampling) -> Option<Self> {
        let is_rough = used.spacing > 1 || used.skipped_surprises;
        (is_rough && (self.level == 0 || used.moments * 2 <= MOST_MOMENTS))
            .then_some(Self { level: self.level + 1 })
    }

    pub fn has_landmarks(self) -> bool {
        self.level > 0
    }

    /// The spacing across a length of time.
    fn spacing(self, span: u64) -> u64 {
        let coarsest =
            SPACINGS_MS.iter().position(|&spacing| spacing * 2 <= span).unwrap_or(SPACINGS_MS.len());
        SPACINGS_MS.get(coarsest + self.level).copied().unwrap_or(1)
    }

    /// The grid's first moment after now. It counts up from the start if the clock is read, and down
    /// to each of `deadlines`, so that states which differ only in absolute time get the same moments.
    fn next(
        self,
        world: &World,
        reads_clock: bool,
        deadlines: &[u64],
        span: u64,
        used: &mut Sampling,
    ) -> Option<u64> {
        let (now, start) = (world.now(), START_MS as u64);
        let mut spacing = |span: u64| {
            let spacing = self.spacing(span);
            (used.spacing, used.moments) = (used.spacing.max(spacing), used.moments.max(span / spacing));
            spacing
        };
        let mut moments = Vec::new();
        for &deadline in deadlines.iter().filter(|&&deadline| deadline > now) {
            let spacing = spacing(span);
            moments.push(deadline - (deadline - now - 1) / spacing * spacing);
        }
        if reads_clock {
            let longest = world.durations().last().copied().unwrap_or(0).max(1000);
            let reach = world.horizon().map_or(2 * longest, |horizon| horizon - start);
            let spacing = spacing(reach);
            let moment = now + spacing - (now - start) % spacing;
            moments.push(if moment <= start + reach { moment } else { start + reach + LONG_STALL_MS });
            used.reach = world.horizon().is_none().then_some(reach);
        }
        moments.into_iter().filter(|&moment| moment > now).min()
    }

    /// Sleeps that end within one spacing of each other count as the same. A stall can make up the
    /// difference, and otherwise each expiry would shift them by a millisecond into new states.
    pub fn sleep_grain(self, world: &World, knowledge: &Knowledge) -> u64 {
        let stalls_freely = world.scenario().explore.pauses && world.max_pause().is_none();
        if stalls_freely && knowledge.longest_timer > 0 { self.spacing(knowledge.longest_timer) } else { 1 }
    }

    /// In a `livelocked` state the ready clients can only go round in circles, so they hold no clock.
    pub fn waits(self, world: &World, knowledge: &Knowledge, livelocked: bool, used: &mut Sampling) -> Waits {
        let (now, pauses) = (world.now(), world.scenario().explore.pauses);
        let (deadline, reads_clock) = (world.next_deadline(), knowledge.reads_clock(world));
        if deadline.is_none() && !reads_clock {
            return Waits::default();
        }
        if !pauses && !livelocked && world.holds_clock() {
            return Waits { is_held: true, ..Waits::default() };
        }
        let beyond = world.horizon().map(|horizon| horizon + 1);
        let mut stops = vec![deadline];
        // What a property reads, it reads at every moment. What a client reads counts only if it can step.
        let mut watched = knowledge.always;
        let last_moments = |with_timeouts: bool| -> Vec<u64> {
            let last = |(timer, at)| match timer {
                Timer::Expiry { .. } => Some(at - 1),
                Timer::Timeout(_) if with_timeouts => Some(at),
                _ => None,
            };
            let unlisted = deadline.filter(|_| world.has_unlisted_timers()).map(|at| at - 1);
            world.timers().filter_map(last).chain(unlisted).collect()
        };
        let (mut anchors, mut is_writing) = (Vec::new(), livelocked);
        if pauses {
            watched.set(Reveals::CLOCK, reads_clock);
            anchors = last_moments(true);
            anchors.extend(world.stall_limit());
            stops.push(world.stall_limit());
        } else if livelocked {
            watched |= knowledge.steps & Reveals::COUNTDOWN;
            watched.set(Reveals::CLOCK, reads_clock);
            // The clients may be renewing a key or answering each other, and get their turn before it is too late.
            let moments = world.timers().map(|(_, at)| at.saturating_sub(1)).chain(last_moments(false));
            stops.extend(moments.filter(|&moment| moment > now).map(Some));
            // A longer jump would show a property less time to live than they ever let it have.
            stops.push(knowledge.always.contains(Reveals::COUNTDOWN).then_some(now + 1));
        } else {
            let stop = world.next_stop(deadline.into_iter().chain(beyond.filter(|_| reads_clock)).min());
            used.probed |= stop.is_sampled;
            is_writing = stop.writes;
            stops.push(stop.time);
            // A probe cannot show what a poller does when the clock ticks in the middle of a later lap.
            stops.push((stop.is_watched && !stop.is_sampled).then_some(now + 1));
            stops.push((stop.renews && watched.contains(Reveals::COUNTDOWN)).then_some(now + 1));
        }
        if !pauses && watched.contains(Reveals::COUNTDOWN) {
            anchors = last_moments(false);
        }
        let mut span = knowledge.longest_timer;
        if !pauses && world.may_be_surprised(is_writing) {
            if self == Self::COARSEST {
                used.skipped_surprises = true;
            } else {
                watched.set(Reveals::CLOCK, reads_clock);
                anchors = last_moments(true);
                anchors.extend(world.timers().filter(|(timer, _)| timer.is_sleep()).map(|(_, at)| at));
                span = span.max(knowledge.longest_sleep);
            }
        }
        let watches_clock = watched.intersects(Reveals::CLOCK | Reveals::HISTORY);
        if watches_clock || !anchors.is_empty() {
            stops.push(self.next(world, watches_clock, &anchors, span, used));
            if self.has_landmarks() {
                // A renewal would put a landmark a millisecond ahead again and again.
                let is_renewed = is_writing && !pauses && !watched.contains(Reveals::COUNTDOWN);
                let landmarks = world.landmarks(watches_clock, !anchors.is_empty() && !is_renewed);
                stops.push(landmarks.into_iter().filter(|&moment| moment > now).min());
            }
            stops.push(world.horizon().filter(|&horizon| horizon > now));
        }
        match stops.into_iter().flatten().min() {
            None => Waits::default(),
            Some(time) if time <= now => Waits { is_held: true, ..Waits::default() },
            Some(time) if beyond.is_some_and(|beyond| time >= beyond) => {
                let is_held = pauses && !livelocked && world.holds_clock();
                Waits { is_held, is_cut: !is_held, ..Waits::default() }
            }
            Some(time) => {
                let mut actions = vec![Action::Advance(time - now)];
                // With one client there is nobody to win the tie.
                if world.live_clients().nth(1).is_some() && !world.timeouts_at(time).is_empty() {
                    actions.push(Action::AdvanceToTie(time - now));
                }
                Waits { actions, ..Waits::default() }
            }
        }
    }
}

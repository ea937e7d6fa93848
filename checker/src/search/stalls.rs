//! Stalls of every length at once, for code that never reads the time.
//!
//! Such code can only tell which timers have fired, and not when. So the world's clock stands still,
//! a state holds every timing that its path allows as a [`Zone`], and firing timers is a transition.
//! That is how timed automata are checked, and it leaves no millisecond out.

use redstep_base::Order;

use super::graph::Transition;
use super::zone::Zone;
use crate::world::{Detail, Timer};
use crate::{Action, Outcome, World};

/// With more timers than this, the search falls back on a grid of moments.
const MOST_TIMERS: usize = 12;
/// How far off a stored world keeps all its timers, so that worlds that differ only in them are equal.
/// During a transition each is off by its own number more, which shows afterwards which are new.
const PARKED_MS: u64 = 549_755_813_911;

/// The moments of a zone. The timers' deadlines follow.
const NOW: usize = 0;
const HORIZON: usize = 1;
const FIRST_TIMER: usize = 2;

#[derive(Clone)]
pub(super) struct Timing {
    timers: Vec<Timer>,
    pub zone: Zone,
}

/// What a transition needs of a timer.
#[derive(Clone, Copy, PartialEq)]
enum Due {
    Now,
    Later,
    NowOrLater,
}

#[derive(Clone, Copy)]
enum Origin {
    /// It was the timer with this index before the transition.
    Kept(usize),
    /// The transition set it, to this many milliseconds.
    Set(u64),
}

/// A world that a transition has led to, whose timers have yet to be put in order.
pub(super) struct Arrival {
    timers: Vec<(Timer, Origin)>,
    /// The timings in which the transition could be taken.
    before: Zone,
}

impl Arrival {
    /// Parks the timers of a world at its start.
    pub fn at_start(world: &mut World) -> Self {
        let mut before = Zone::new(FIRST_TIMER);
        // Only how much time is left matters, so the horizon may be anywhere up to there.
        if let Some(horizon) = world.horizon() {
            before.limit(HORIZON, NOW, horizon.saturating_sub(world.now()) as i64);
        }
        Self::park(world, 0, before)
    }

    fn park(world: &mut World, earlier_timers: usize, before: Zone) -> Self {
        let origin = |wait: u64| match wait.checked_sub(PARKED_MS + 1) {
            Some(index) if index < earlier_timers as u64 => Origin::Kept(index as usize),
            _ => Origin::Set(wait),
        };
        let pending = world.timers().filter(|&(_, at)| at > world.now());
        let timers: Vec<_> = pending.map(|(timer, at)| (timer, origin(at - world.now()))).collect();
        timers.iter().for_each(|(timer, _)| world.move_timer(timer, world.now() + PARKED_MS));
        Self { timers, before }
    }

    /// Whether a zone can hold all that may fall due in the world.
    pub fn fits(&self, world: &World) -> bool {
        let are_all_parked = world.next_deadline().is_none_or(|deadline| deadline >= world.now() + PARKED_MS);
        self.timers.len() <= MOST_TIMERS && are_all_parked && !world.has_unlisted_timers()
    }

    /// Lets any time pass. `clients` is their order in the world's fingerprint, so that equal worlds
    /// list their timers alike.
    pub fn settle(mut self, clients: &[u32]) -> Timing {
        self.timers.order_by_key(|(timer, _)| {
            (timer.client().map(|client| clients.iter().position(|&other| other == client)), timer.clone())
        });
        let sources = self.timers.iter().map(|(_, origin)| match *origin {
            Origin::Kept(index) => Some(FIRST_TIMER + index),
            Origin::Set(_) => None,
        });
        let mut zone =
            self.before.select(&[Some(NOW), Some(HORIZON)].into_iter().chain(sources).collect::<Vec<_>>());
        for ((timer, origin), moment) in self.timers.iter().zip(FIRST_TIMER..) {
            if let Origin::Set(wait) = *origin {
                zone.limit(NOW, moment, -(wait as i64));
                // A longer sleep is a sleep and a stall, so a sleep needs no upper bound.
                if !timer.is_sleep() {
                    zone.limit(moment, NOW, wait as i64);
                }
            }
        }
        zone.postpone(NOW);
        for moment in HORIZON..FIRST_TIMER + self.timers.len() {
            zone.limit(NOW, moment, 0);
        }
        Timing { timers: self.timers.into_iter().map(|(timer, _)| timer).collect(), zone }
    }
}

impl Timing {
    /// The transitions that need time to pass: waking each waiting client, and firing timers.
    pub fn transitions(&self, world: &World) -> Vec<Transition> {
        let wakes = self.timers.iter().filter_map(|timer| timer.wake(world)).map(Transition::Act);
        let mut transitions: Vec<_> = wakes.collect();
        let kinds: [fn(&Timer) -> bool; 2] =
            [|timer| matches!(timer, Timer::Expiry { .. }), |timer| matches!(timer, Timer::Timeout(_))];
        for is_of_kind in kinds {
            // Timers that fall due together fire together, and no property sees a state in between.
            let mut sets = vec![(Vec::new(), self.zone.clone())];
            for (timer, moment) in
                self.timers.iter().zip(FIRST_TIMER..).filter(|(timer, _)| is_of_kind(timer))
            {
                for (set, zone) in std::mem::take(&mut sets) {
                    let with_it = [&set[..], std::slice::from_ref(timer)].concat();
                    for (set, due, mut zone) in [(with_it, Due::Now, zone.clone()), (set, Due::Later, zone)] {
                        sets.extend(require(&mut zone, moment, due).map(|()| (set, zone)));
                    }
                }
            }
            transitions.extend(
                sets.into_iter().filter(|(set, _)| !set.is_empty()).map(|(set, _)| Transition::Fire(set)),
            );
        }
        transitions
    }

    fn needs(&self, world: &World, transition: &Transition) -> Vec<Due> {
        let due = |timer: &Timer| match (transition, timer) {
            (Transition::Fire(set), _) if set.contains(timer) => Due::Now,
            (Transition::Fire(set), Timer::Timeout(_)) if matches!(set[0], Timer::Timeout(_)) => Due::Later,
            (Transition::Act(action), _) if timer.wake(world) == Some(action.without_picks()) => Due::Now,
            (_, Timer::Expiry { .. }) => Due::Later,
            _ => Due::NowOrLater,
        };
        self.timers.iter().map(due).collect()
    }

    /// Takes a transition in `world`, unless no timing allows it.
    pub fn take(&self, world: &mut World, transition: &Transition) -> Option<(Outcome, Arrival)> {
        let (needs, mut zone) = (self.needs(world, transition), self.zone.clone());
        for (index, (timer, due)) in self.timers.iter().zip(needs).enumerate() {
            require(&mut zone, FIRST_TIMER + index, due)?;
            let wait = if due == Due::Now { 0 } else { PARKED_MS + 1 + index as u64 };
            world.move_timer(timer, world.now() + wait);
        }
        let outcome = match transition {
            Transition::Act(action) => world.act(action),
            Transition::Fire(_) => world.act(&Action::Advance(0)),
        };
        Some((outcome.ok()?, Arrival::park(world, self.timers.len(), zone)))
    }

    /// Whether the two differ in nothing but how near the horizon is.
    pub fn is_like(&self, zone: &Zone) -> bool {
        self.zone.equals_apart_from(zone, HORIZON)
    }

    pub fn outlasts_horizon(&self) -> bool {
        (0..self.timers.len()).any(|index| self.zone.most(HORIZON, FIRST_TIMER + index) < 0)
    }

    /// Each key's timer, and the least and the most milliseconds until it fires.
    pub fn countdowns(&self) -> impl Iterator<Item = (&Timer, u64, u64)> {
        let keys = self.timers.iter().zip(FIRST_TIMER..).filter(|(timer, _)| timer.client().is_none());
        keys.map(|(timer, moment)| {
            (timer, (-self.zone.most(NOW, moment)).max(1) as u64, self.zone.most(moment, NOW).max(1) as u64)
        })
    }

    /// Whether a client has a timer. Then the zone may tell it from a client that is otherwise its twin.
    pub fn times(&self, client: u32) -> bool {
        self.timers.iter().any(|timer| timer.client() == Some(client))
    }

    pub fn park(&self, world: &mut World) {
        self.timers.iter().for_each(|timer| world.move_timer(timer, world.now() + PARKED_MS));
    }
}

fn require(zone: &mut Zone, moment: usize, due: Due) -> Option<()> {
    match due {
        Due::Now => zone.limit(moment, NOW, 0),
        Due::Later => zone.limit(NOW, moment, -1),
        Due::NowOrLater => Some(()),
    }
}

/// The real actions of a path, with each transition as early as it can be.
pub(super) fn schedule(start: &World, path: &[Transition]) -> Option<Vec<Action>> {
    let times = earliest_times(start, path)?;
    let (mut world, mut actions) = (start.clone(), Vec::new());
    for (transition, time) in path.iter().zip(&times[1..]) {
        let time = start.now() + *time as u64;
        let (millis, first) = (time - world.now(), actions.len());
        let fires_timeouts =
            matches!(transition, Transition::Fire(set) if matches!(set[0], Timer::Timeout(_)));
        if fires_timeouts || (millis > 0 && world.timeouts_at(time).is_empty()) {
            actions.push(Action::Advance(millis));
        } else if millis > 0 {
            actions.push(Action::AdvanceToTie(millis));
        }
        if let Transition::Act(action) = transition {
            actions.push(action.clone());
        }
        for action in &actions[first..] {
            world.act(action).ok()?;
        }
    }
    Some(actions)
}

/// Milliseconds since the start: 0, and then one for each transition.
fn earliest_times(start: &World, path: &[Transition]) -> Option<Vec<i64>> {
    // Each says that the first time is at least the second and this much more.
    let mut rules: Vec<(usize, usize, i64)> = Vec::new();
    let mut world = start.clone();
    let mut arrival = Arrival::at_start(&mut world);
    // For each timer, the transition that set it and its length.
    let mut settings: Vec<(usize, i64)> = Vec::new();
    for (transition, position) in path.iter().zip(1..) {
        let origins = arrival.timers.clone();
        let timing = arrival.settle(&world.identify(Detail::default()).clients);
        let setting = |timer: &Timer| match origins.iter().find(|(other, _)| other == timer)?.1 {
            Origin::Kept(index) => Some(settings[index]),
            Origin::Set(wait) => Some((position - 1, wait as i64)),
        };
        settings = timing.timers.iter().map(setting).collect::<Option<_>>()?;
        rules.push((position, position - 1, 0));
        for ((timer, due), &(set_at, wait)) in
            timing.timers.iter().zip(timing.needs(&world, transition)).zip(&settings)
        {
            if due == Due::Now {
                rules.push((position, set_at, wait));
            }
            if !timer.is_sleep() {
                rules.push((set_at, position, i64::from(due == Due::Later) - wait));
            }
        }
        arrival = timing.take(&mut world, transition)?.1;
    }
    // Longest paths, by Bellman and Ford.
    let mut times = vec![0; path.len() + 1];
    for _ in 0..=times.len() {
        let before = times.clone();
        rules.iter().for_each(|&(later, earlier, gap)| times[later] = times[later].max(times[earlier] + gap));
        if times == before {
            return Some(times).filter(|times| times[0] == 0);
        }
    }
    None
}

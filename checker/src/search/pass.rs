//! One traversal of the states, under fixed knowledge of what a state must hold.

use std::collections::VecDeque;

use redstep::inspect::Reveals;
use redstep_base::fingerprint::Fingerprint;
use redstep_protocol::Text;
use rustc_hash::FxHashMap;

use super::clock::{Grid, Sampling, Waits};
use super::graph::{Graph, Marks, StateId, Transition};
use super::knowledge::Knowledge;
use super::reduction::{Candidate, Sharing};
use super::stalls::{Arrival, Timing};
use super::zone::Zone;
use crate::world::{Detail, Ending, Identity, Twin};
use crate::{Action, Finding, World};

/// Hashing this much takes about as long as a step of a small lesson, which is one unit of work.
const HASHED_BYTES_PER_WORK: u64 = 4_000;
/// After this many steps in a row that were tried alone, the other clients get a turn.
const LONGEST_SOLO: u32 = 5_000;

/// At how many times to live, evenly spread, a property that reads one is checked in a zone.
const COUNTDOWN_SAMPLES: u64 = 8;

/// How a pass goes about it.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// `None` to search zones.
    pub grid: Option<Grid>,
    pub symmetry: bool,
    pub partial_order: bool,
}

/// What outlives a pass.
#[derive(Default)]
pub(super) struct Learnt {
    pub knowledge: Knowledge,
    pub sharing: Sharing,
    pub work: u64,
}

/// Why a pass has stopped.
pub(super) enum End {
    /// A shortcut has turned out not to hold.
    Restart,
    /// Zones cannot describe this scenario.
    NeedsGrid,
    Found(Found),
    Exhausted,
}

pub(super) struct Found {
    pub finding: Finding,
    pub path: Vec<Transition>,
    /// The path leads into a cycle that cannot be left, and shows nothing by itself.
    pub is_cycle: bool,
}

pub(super) struct Pass {
    pub plan: Plan,
    pub start: World,
    pub graph: Graph,
    seen: FxHashMap<Fingerprint, Seen>,
    frontier: VecDeque<(StateId, State)>,
    pub bytes: u64,
    current: Option<Expansion>,
    /// States that go round in circles unless time moves under them, or unless what was subsumed is followed.
    pub to_revisit: Vec<StateId>,
    pub is_depth_first: bool,
    pub report: Report,
}

/// What a pass has seen that bears on its verdict.
#[derive(Clone, Default)]
pub(super) struct Report {
    /// Why there can be no proof.
    pub obstacle: Option<Text>,
    /// Every state has been tried.
    pub is_complete: bool,
    pub sampling: Sampling,
    /// Some run ends without the help of a fault.
    pub has_ended_run: bool,
    /// The horizon cut a run short, and one in which a client or a `finally` property was still open.
    pub has_cut_run: bool,
    pub has_cut_open_run: bool,
}

enum Seen {
    /// With the earliest time at which it was reached.
    At(StateId, u64),
    Within(Vec<(StateId, Zone)>),
}

#[derive(Clone)]
pub(super) struct State {
    pub world: World,
    timing: Option<Timing>,
    twins: Vec<Twin>,
    had_fault: bool,
    solo_steps: u32,
}

/// A state whose transitions are being tried.
struct Expansion {
    id: StateId,
    state: State,
    /// The next is last.
    transitions: Vec<Transition>,
    /// They wait until it is known whether one of them stands for all.
    successors: VecDeque<Successor>,
    marks: Marks,
    may_reduce: bool,
    is_revisit: bool,
}

struct Successor {
    transition: Option<Transition>,
    state: State,
    fingerprint: Option<Fingerprint>,
}

type Progress = Result<(), End>;

fn restart_if(is_news: bool) -> Progress {
    if is_news { Err(End::Restart) } else { Ok(()) }
}

impl Pass {
    pub fn new(start: &World, plan: Plan) -> Self {
        let (graph, seen, frontier, to_revisit, report) = Default::default();
        let start = start.clone();
        Self {
            plan,
            start,
            graph,
            seen,
            frontier,
            bytes: 0,
            current: None,
            to_revisit,
            is_depth_first: false,
            report,
        }
    }

    /// Frees all but the count of states.
    pub fn finish(&mut self) {
        (self.seen, self.frontier, self.current) = Default::default();
    }

    /// Does the next small piece of the search.
    pub fn advance(&mut self, learnt: &mut Learnt) -> Progress {
        if self.graph.len() == 0 {
            learnt.sharing.begin_pass();
            let first = self.first_state(learnt)?;
            return self.meet(first, None, learnt);
        }
        if let Some(mut current) = self.current.take() {
            if let Some(transition) = current.transitions.pop() {
                self.follow(&mut current, transition, learnt)?;
            }
            if (current.transitions.is_empty() || !current.may_reduce)
                && let Some(successor) = current.successors.pop_front()
            {
                self.meet(successor, Some(&mut current), learnt)?;
            }
            if current.transitions.is_empty() && current.successors.is_empty() {
                *self.graph.marks_mut(current.id) = current.marks;
            } else {
                self.current = Some(current);
            }
            return Ok(());
        }
        let next = if self.is_depth_first { self.frontier.pop_back() } else { self.frontier.pop_front() };
        if let Some((id, state)) = next {
            self.bytes -= weight(&state.world);
            self.expand(id, state, false, learnt)
        } else if let Some(id) = self.to_revisit.pop() {
            let state = self.state_at(id, learnt)?;
            self.expand(id, state, true, learnt)
        } else {
            self.examine_traps(learnt)?;
            if self.to_revisit.is_empty() { Err(End::Exhausted) } else { Ok(()) }
        }
    }

    fn detail(&self, world: &World, knowledge: &Knowledge) -> Detail {
        Detail {
            symmetry: self.plan.symmetry,
            renames_tokens: self.plan.symmetry && knowledge.renames_tokens(world),
            expiry_order: self.plan.grid.is_none() && knowledge.has_tokens,
            pins_unique_clients: self.plan.partial_order,
            sleep_grain: self.plan.grid.map_or(1, |grid| grid.sleep_grain(world, knowledge)),
            ..knowledge.detail(world)
        }
    }

    fn first_state(&self, learnt: &mut Learnt) -> Result<Successor, End> {
        let mut world = self.start.clone();
        let arrival = self.plan.grid.is_none().then(|| Arrival::at_start(&mut world));
        self.identify(
            State { world, timing: None, twins: Vec::new(), had_fault: false, solo_steps: 0 },
            arrival,
            learnt,
        )
    }

    /// Gives a world that has just been reached its fingerprint and its timing.
    fn identify(
        &self,
        mut state: State,
        arrival: Option<Arrival>,
        learnt: &mut Learnt,
    ) -> Result<Successor, End> {
        let world = &state.world;
        learnt.work += (data_bytes(world) + 200 * u64::from(world.client_count())) / HASHED_BYTES_PER_WORK;
        if !learnt.knowledge.allows_merging() {
            return Ok(Successor { transition: None, state, fingerprint: None });
        }
        let Identity { fingerprint, clients, mut twins } =
            world.identify(self.detail(world, &learnt.knowledge));
        if let Some(arrival) = arrival {
            if !arrival.fits(world) {
                return Err(End::NeedsGrid);
            }
            let timing = arrival.settle(&clients);
            twins.retain(|twin| !matches!(*twin, Twin::Client(client) if timing.times(client)));
            state.timing = Some(timing);
        }
        state.twins = twins;
        Ok(Successor { transition: None, state, fingerprint: Some(fingerprint) })
    }

    /// Lists a state's transitions.
    fn expand(&mut self, id: StateId, state: State, is_revisit: bool, learnt: &mut Learnt) -> Progress {
        let world = &state.world;
        let mut marks = Marks::EXPANDED;
        marks.set(Marks::REVISITED, is_revisit);
        *self.graph.marks_mut(id) |= marks;
        marks.set(Marks::MIDWAY, !world.finished() && world.limit_reached().is_none());
        if world.unfinished_client().is_some() {
            marks |= Marks::UNFINISHED;
        } else if !world.finished() && world.doubtful_finally().is_some() {
            marks |= Marks::DOUBTFUL;
        }
        restart_if(learnt.knowledge.learn_from_properties(world))?;

        let redraw = (0..world.client_count()).find(|&client| world.may_redraw(client));
        let mut transitions = Vec::new();
        if let Some(client) = redraw {
            transitions.push(Transition::Act(Action::Redraw { client, picks: Vec::new() }));
        } else {
            transitions.extend(world.enabled_apart_from(&state.twins).into_iter().map(Transition::Act));
            let waits = self.waits(&state, is_revisit, learnt)?;
            marks.set(Marks::HELD, waits.is_held);
            if waits.is_cut {
                marks.remove(Marks::MIDWAY);
                let has_finally = world.scenario().properties.iter().any(|property| property.finally);
                self.report.has_cut_run |= !world.finished();
                self.report.has_cut_open_run |=
                    !world.finished() && (has_finally || marks.contains(Marks::UNFINISHED));
            }
            transitions.extend(waits.actions.into_iter().map(Transition::Act));
            transitions.extend(state.timing.iter().flat_map(|timing| timing.transitions(world)));
        }
        transitions.reverse();
        let may_reduce = self.plan.partial_order
            && !is_revisit
            && transitions.len() > 1
            && state.solo_steps < LONGEST_SOLO
            && learnt.sharing.is_possible(world, &learnt.knowledge);
        self.current = Some(Expansion {
            id,
            state,
            transitions,
            successors: VecDeque::new(),
            marks,
            may_reduce,
            is_revisit,
        });
        Ok(())
    }

    fn waits(&mut self, state: &State, is_revisit: bool, learnt: &mut Learnt) -> Result<Waits, End> {
        let world = &state.world;
        let Some(grid) = self.plan.grid else {
            let is_cut = state.timing.as_ref().is_some_and(Timing::outlasts_horizon)
                && (is_revisit || !world.holds_clock());
            let is_held = !is_cut && state.timing.as_ref().is_some_and(Timing::outlasts_horizon);
            return Ok(Waits { is_cut, is_held, ..Waits::default() });
        };
        learnt.knowledge.note_timers(world);
        let waits = grid.waits(world, &learnt.knowledge, is_revisit, &mut self.report.sampling);
        let overtakes = !waits.actions.is_empty() && !world.enabled_steps().is_empty();
        restart_if(overtakes && learnt.sharing.learn_that_time_overtakes())?;
        Ok(waits)
    }

    /// Takes one transition of the state that is being expanded.
    fn follow(&mut self, current: &mut Expansion, transition: Transition, learnt: &mut Learnt) -> Progress {
        let before = &current.state;
        let mut world = before.world.clone();
        if self.plan.partial_order {
            world.start_footprint();
        }
        let transition = match transition {
            Transition::Act(action) if action == action.without_picks() && action.as_step().is_some() => {
                Transition::Act(action.with_picks(Vec::new()))
            }
            other => other,
        };
        let Some((outcome, arrival)) = take(&mut world, before.timing.as_ref(), &transition) else {
            return Ok(());
        };
        let (footprint, reveals) = (world.take_footprint(), world.take_reveals());
        let client = transition.action().and_then(Action::client);
        restart_if(learnt.knowledge.learn(reveals, client.map(|client| world.role_index(client))))?;
        restart_if(client.is_some_and(|client| learnt.sharing.learn(&world, client, &footprint)))?;

        let transition = match transition {
            Transition::Act(action) => {
                let other_outcome = outcome.draws.next_picks().map(|picks| action.with_picks(picks));
                current.transitions.extend(other_outcome.map(Transition::Act));
                let chose = !outcome.draws.chosen.is_empty();
                Transition::Act(if chose {
                    action.with_picks(outcome.draws.picks())
                } else {
                    action.without_picks()
                })
            }
            fire => fire,
        };
        let is_fault = transition.action().is_some_and(Action::is_fault);
        let state = State {
            world,
            timing: None,
            twins: Vec::new(),
            had_fault: before.had_fault || is_fault,
            solo_steps: 0,
        };
        let mut successor =
            Successor { transition: Some(transition), ..self.identify(state, arrival, learnt)? };

        if let Some(client) = client.filter(|_| current.may_reduce && !is_fault) {
            let after = &successor.state.world;
            let step = Candidate {
                before: &before.world,
                after,
                client,
                outcome: &outcome,
                footprint: &footprint,
                reveals,
            };
            // A step into a state that has had its turn could close a cycle in which the others never move.
            let is_open = |known: StateId| !self.graph.marks(known).contains(Marks::EXPANDED);
            if learnt.sharing.is_independent(&step)
                && self.find(&successor, false).is_none_or(|(known, _)| is_open(known))
            {
                learnt.sharing.trust(&step);
                successor.state.solo_steps = before.solo_steps + 1;
                let own_faults =
                    before.world.enabled_faults().into_iter().filter(|fault| fault.client() == Some(client));
                current.transitions = own_faults.map(Transition::Act).collect();
                current.successors.clear();
                current.may_reduce = false;
            }
        }
        current.successors.push_back(successor);
        Ok(())
    }

    /// A known state that can do all that this one can, and whether it can do no more.
    fn find(&self, successor: &Successor, only_exact: bool) -> Option<(StateId, bool)> {
        let State { world, timing, .. } = &successor.state;
        match (self.seen.get(&successor.fingerprint?)?, timing) {
            // Reached earlier, the same state has more time left before the horizon.
            (&Seen::At(id, time), _) => {
                (world.horizon().is_none() || time <= world.now()).then_some((id, true))
            }
            (Seen::Within(zones), Some(timing)) => {
                let wider = zones.iter().filter(|(_, zone)| zone.includes(&timing.zone));
                let known =
                    wider.map(|(id, zone)| (*id, timing.is_like(zone))).max_by_key(|&(_, is_exact)| is_exact);
                known.filter(|&(_, is_exact)| is_exact || !only_exact)
            }
            (Seen::Within(_), None) => None,
        }
    }

    /// Takes in a successor, and checks it if it is a new state.
    fn meet(
        &mut self,
        successor: Successor,
        mut from: Option<&mut Expansion>,
        learnt: &mut Learnt,
    ) -> Progress {
        let known = self.find(&successor, from.as_ref().is_some_and(|from| from.is_revisit));
        let Successor { transition, mut state, fingerprint } = successor;
        let action = transition.as_ref().and_then(Transition::action);
        let (is_fault, is_wait) =
            (action.is_some_and(Action::is_fault), action.is_some_and(|action| action.elapsed().is_some()));
        let is_delivery = matches!(action, Some(Action::Replicate(_)));
        let (id, is_exact) = known
            .unwrap_or_else(|| (self.graph.add(from.as_ref().map(|from| from.id).zip(transition)), true));
        match &mut from {
            Some(from) if !is_fault && is_exact => self.graph.link(from.id, id, is_delivery),
            Some(from) if !is_fault => from.marks |= Marks::SUBSUMED,
            _ => {}
        }
        if known.is_some() {
            return Ok(());
        }
        if let Some(fingerprint) = fingerprint {
            self.remember(fingerprint, id, &state);
        }
        let finding = self.review(&mut state, learnt)?;
        if let Some(finding) = finding {
            return Err(End::Found(Found { finding, path: self.graph.path_to(id), is_cycle: false }));
        }
        let world = &state.world;
        restart_if(self.plan.partial_order && learnt.sharing.learn_from_state(world, &learnt.knowledge))?;
        let has_stateful_library = world.engines().any(|engine| engine.has_stateful_library());
        if let Some(obstacle) = world.limit_reached().or_else(|| has_stateful_library.then(stateful_library))
        {
            self.report.obstacle.get_or_insert(obstacle);
        }
        self.report.has_ended_run |= world.finished() && !state.had_fault;
        if is_over(world, &learnt.knowledge) {
            self.learn_from_polls(world, learnt)?;
        } else if world.engines().all(|engine| engine.busy_client().is_none()) {
            self.bytes += weight(world);
            // One stall is one step however many moments it passes, so the next moment is no deeper.
            if is_wait
                && self.report.sampling.spacing > 0
                && !self.is_depth_first
                && !world.enabled_steps().is_empty()
            {
                self.frontier.push_front((id, state));
            } else {
                self.frontier.push_back((id, state));
            }
        }
        Ok(())
    }

    /// The polls of a run that is over are never taken as steps, yet they can show a shortcut wrong.
    fn learn_from_polls(&self, world: &World, learnt: &mut Learnt) -> Progress {
        for (client, reveals, footprint) in world.polls() {
            restart_if(learnt.knowledge.learn(reveals, Some(world.role_index(client))))?;
            restart_if(self.plan.partial_order && learnt.sharing.learn(world, client, &footprint))?;
        }
        Ok(())
    }

    fn remember(&mut self, fingerprint: Fingerprint, id: StateId, state: &State) {
        let Some(timing) = &state.timing else {
            self.seen.insert(fingerprint, Seen::At(id, state.world.now()));
            return;
        };
        self.bytes += timing.zone.bytes();
        if let Seen::Within(zones) = self.seen.entry(fingerprint).or_insert(Seen::Within(Vec::new())) {
            zones.push((id, timing.zone.clone()));
        }
    }

    /// Checks the properties.
    fn review(&self, state: &mut State, learnt: &mut Learnt) -> Result<Option<Finding>, End> {
        let world = &mut state.world;
        let countdowns =
            state.timing.as_ref().filter(|_| learnt.knowledge.properties.contains(Reveals::COUNTDOWN));
        for (timer, _, most) in countdowns.iter().flat_map(|timing| timing.countdowns()) {
            world.move_timer(timer, world.now() + most);
        }
        world.review(true);
        restart_if(learnt.knowledge.learn_from_properties(world))?;
        let finding = world.finding();
        if let Some(timing) = countdowns.filter(|_| finding.is_none()) {
            for (timer, least, most) in timing.countdowns() {
                let landmarks =
                    world.durations().iter().flat_map(|&duration| [duration, duration + 1, duration + 2]);
                let spacing = most.saturating_sub(least).div_ceil(COUNTDOWN_SAMPLES).max(1);
                let evenly = (0..COUNTDOWN_SAMPLES).map(|index| least + index * spacing);
                for wait in landmarks.chain(evenly).filter(|wait| (least..most).contains(wait)) {
                    let mut sample = world.clone();
                    sample.move_timer(timer, world.now() + wait);
                    // The zone may not allow this beside the other keys' times, so a grid has to tell.
                    if !sample.properties_hold() {
                        return Err(End::NeedsGrid);
                    }
                }
            }
            timing.park(world);
        }
        Ok(finding)
    }

    pub fn state_at(&self, id: StateId, learnt: &mut Learnt) -> Result<State, End> {
        let mut state = self.first_state(learnt)?.state;
        for transition in self.graph.path_to(id) {
            learnt.work += 1;
            let arrival =
                take(&mut state.world, state.timing.as_ref(), &transition).and_then(|(_, arrival)| arrival);
            state.had_fault |= transition.action().is_some_and(Action::is_fault);
            state = self.identify(state, arrival, learnt)?.state;
            self.review(&mut state, learnt)?;
        }
        state.world.take_reveals();
        Ok(state)
    }
}

fn take(
    world: &mut World,
    timing: Option<&Timing>,
    transition: &Transition,
) -> Option<(crate::Outcome, Option<Arrival>)> {
    match timing {
        Some(timing) => timing.take(world, transition).map(|(outcome, arrival)| (outcome, Some(arrival))),
        None => Some((world.act(transition.action()?).ok()?, None)),
    }
}

/// Whether nothing that a property could notice can follow. The clients are idle for certain, so only
/// a fault, an expiry or the clock itself could still change anything.
fn is_over(world: &World, knowledge: &Knowledge) -> bool {
    world.ending() == Some(Ending::Certain)
        && !knowledge.always.intersects(Reveals::CLOCK | Reveals::HISTORY)
        && world.expiries().next().is_none()
        && !world.has_unlisted_timers()
        && world.enabled_faults().is_empty()
        && (0..world.client_count()).all(|client| !world.may_redraw(client))
}

fn data_bytes(world: &World) -> u64 {
    world.engines().flat_map(|engine| engine.databases()).map(|database| database.bytes()).sum()
}

/// About what keeping a world costs, if it shares no data with others.
fn weight(world: &World) -> u64 {
    3_000 + 8 * u64::from(world.client_count()) + data_bytes(world)
}

fn stateful_library() -> Text {
    Text::new(
        "A function library changes its own variables, which the search cannot compare.",
        "有函数库会修改自己的变量，而搜索无法比较这些变量。",
    )
}

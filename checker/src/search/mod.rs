//! The race finder. `docs/race-finder.md` describes what it explores and why merging is sound.

mod graph;
mod knowledge;
mod verdict;

use std::collections::VecDeque;

use redstep_base::fingerprint::Fingerprint;
use redstep_lua::work_done;
use redstep_protocol::{Mistake, Text};

use crate::limits::{BREADTH_FIRST_STATES, SEARCH_BYTES, SEARCH_STATES, SEARCH_WORK};
use crate::{Action, Finding, Scenario, World};
use graph::{Graph, Marks, StateId};
use knowledge::Knowledge;
use rustc_hash::FxHashMap;
pub use verdict::Verdict;

/// Work is counted in steps of a small lesson. Each of these takes about as long as one.
const INSTRUCTIONS_PER_WORK: u64 = 2_000;
const HASHED_BYTES_PER_WORK: u64 = 4_000;
/// Once no proof is possible, the search looks this much further for a counterexample.
const WORK_WITHOUT_PROOF: u64 = SEARCH_WORK / 8;

/// A search of every schedule of a scenario, carried on in slices.
pub struct Search {
    start: World,
    knowledge: Knowledge,
    pass: Pass,
    work: u64,
    most_work: u64,
    verdict: Option<Verdict>,
}

/// One attempt, under fixed knowledge of what a state must hold.
#[derive(Default)]
struct Pass {
    graph: Graph,
    /// Each state, and the earliest time at which it was reached.
    seen: FxHashMap<Fingerprint, (StateId, u64)>,
    frontier: VecDeque<(StateId, World)>,
    frontier_bytes: u64,
    current: Option<Expansion>,
    /// States in which clients go round in circles for ever unless time moves under them.
    to_thaw: Vec<StateId>,
    is_depth_first: bool,
    /// Why there can be no proof.
    obstacle: Option<Text>,
    has_ended_run: bool,
    has_cut_run: bool,
}

/// A state whose ways on are being tried.
struct Expansion {
    state: StateId,
    world: World,
    /// The next is last.
    choices: Vec<Action>,
    marks: Marks,
}

impl Search {
    pub fn new(scenario: &Scenario) -> Result<Self, Vec<Mistake>> {
        let mut start = World::searching(scenario)?;
        start.take_reveals();
        let (knowledge, pass) = Default::default();
        let mut search = Self { start, knowledge, pass, work: 0, most_work: SEARCH_WORK, verdict: None };
        search.begin_pass();
        Ok(search)
    }

    /// How many different states it has met.
    pub fn states(&self) -> u32 {
        self.pass.graph.len()
    }

    /// Searches on for about `work` steps, and gives the verdict once there is one.
    pub fn run(&mut self, work: u32) -> Option<Verdict> {
        let end = self.work + u64::from(work);
        while self.verdict.is_none() && self.work < end {
            let before = work_done();
            self.advance();
            self.work += 1 + (work_done() - before) / INSTRUCTIONS_PER_WORK;
            let bytes = self.pass.frontier_bytes + self.start.remembered_bytes();
            if self.work > self.most_work || self.states() >= SEARCH_STATES || bytes > SEARCH_BYTES {
                return Some(self.stop());
            }
            self.pass.is_depth_first |= self.states() > BREADTH_FIRST_STATES
                || bytes > SEARCH_BYTES / 2
                || self.work > SEARCH_WORK / 2;
        }
        self.verdict.clone()
    }

    /// Goes on depth-first, as it would at its own bound. For a caller whose time is running out.
    pub fn hurry(&mut self) {
        self.pass.is_depth_first = true;
    }

    /// Gives up, with whatever the states so far show.
    pub fn stop(&mut self) -> Verdict {
        if self.verdict.is_none() {
            self.examine_traps();
        }
        let mut unknown =
            Verdict::unknown(self.states(), &self.pass.obstacle.clone().unwrap_or_else(bound_reached));
        if self.knowledge.has_clock_readers() && self.start.scenario().explore.horizon.is_none() {
            unknown.add(&Text::new(
                "Something reads the clock, so no two moments are alike: set a horizon.",
                "有代码在读取时钟，因此每个时刻都是不同的状态：请设置时间上限（horizon）。",
            ));
        }
        let verdict = self.verdict.take().unwrap_or(unknown);
        self.conclude(verdict.clone());
        verdict
    }

    /// Whether the horizon kept the search from seeing how runs end. With pauses any run can be
    /// dragged out, so then it is enough that some end.
    pub fn missed_endings(&self) -> bool {
        self.pass.has_cut_run && !(self.start.scenario().explore.pauses && self.pass.has_ended_run)
    }

    fn conclude(&mut self, verdict: Verdict) {
        self.verdict = Some(verdict);
        (self.pass.seen, self.pass.frontier, self.pass.current) = Default::default();
    }

    fn begin_pass(&mut self) {
        self.pass = Pass::default();
        self.meet(self.start.clone(), None);
    }

    /// Does the next small piece of the search.
    fn advance(&mut self) {
        if let Some(current) = &mut self.pass.current {
            match current.choices.pop() {
                Some(choice) => {
                    let (state, world) = (current.state, current.world.clone());
                    self.follow(state, world, choice);
                }
                None => {
                    self.pass.graph.marks[current.state as usize] = current.marks;
                    self.pass.current = None;
                }
            }
            return;
        }
        let frontier = &mut self.pass.frontier;
        if let Some((state, world)) =
            if self.pass.is_depth_first { frontier.pop_back() } else { frontier.pop_front() }
        {
            self.pass.frontier_bytes -= weight(&world);
            self.expand(state, world, false);
        } else if let Some(state) = self.pass.to_thaw.pop() {
            let world = self.world_at(state);
            self.expand(state, world, true);
        } else {
            self.examine_traps();
            if self.verdict.is_none() && self.pass.to_thaw.is_empty() {
                self.conclude(match &self.pass.obstacle {
                    Some(obstacle) => Verdict::unknown(self.states(), obstacle),
                    None => Verdict::safe(
                        self.states(),
                        self.start.scenario().explore.horizon,
                        self.pass.has_cut_run,
                    ),
                });
            }
        }
    }

    /// Lists a state's ways on. A `thawed` state has had them all but the passing of time.
    fn expand(&mut self, state: StateId, mut world: World, thawed: bool) {
        let explore = world.scenario().explore;
        let mut marks =
            if world.finished() || world.limit_reached().is_some() { Marks::empty() } else { Marks::MIDWAY };
        if world.unfinished_client().is_some() {
            marks |= Marks::UNFINISHED;
        } else if !world.finished() && world.doubtful_finally().is_some() {
            marks |= Marks::DOUBTFUL;
        }
        if self.knowledge.learn_from_properties(&world) {
            return self.begin_pass();
        }

        let mut choices = if thawed { Vec::new() } else { self.client_choices(&world) };
        let limit = world.stall_limit();
        let event =
            world.next_event().map(|time| time.min(limit.unwrap_or(time))).filter(|&time| time > world.now());
        if let Some(time) = event {
            let is_past_horizon = explore
                .horizon
                .is_some_and(|horizon| (time - self.start.now()) as f64 > (horizon * 1e3).round());
            // With pauses, a ready client matters only to whether the horizon cuts the run short.
            let is_hurried = !thawed && (is_past_horizon || !explore.pauses) && world.holds_clock();
            if is_hurried {
                marks |= Marks::FROZEN;
            } else if is_past_horizon {
                self.pass.has_cut_run |= !world.finished();
                marks.remove(Marks::MIDWAY);
            } else {
                choices.push(Action::Advance(time - world.now()));
            }
        }
        choices.reverse();
        self.pass.current = Some(Expansion { state, world, choices, marks });
    }

    /// Steps and faults. Of clients that could swap places, one stands for all.
    fn client_choices(&self, world: &World) -> Vec<Action> {
        let (detail, mut choices) = (self.knowledge.detail(world), world.enabled());
        let mut firsts = Vec::new();
        choices.retain(|action| {
            let Some(client) = action.client() else { return true };
            let fingerprint = world.client_fingerprint(client, detail);
            let first = firsts.iter().find(|(other, _)| *other == fingerprint).map(|&(_, first)| first);
            firsts.extend(first.is_none().then_some((fingerprint, client)));
            first.is_none_or(|first| first == client)
        });
        choices
    }

    fn follow(&mut self, from: StateId, mut world: World, choice: Action) {
        if world.act(&choice).is_err() {
            return;
        }
        self.work += (data_bytes(&world) + 200 * u64::from(world.client_count())) / HASHED_BYTES_PER_WORK;
        let role = choice.client().map(|client| world.role_of(client));
        if self.knowledge.learn(world.take_reveals(), role) {
            return self.begin_pass();
        }
        self.meet(world, Some((from, choice)));
    }

    /// Takes in a world, and checks it if it is a new state.
    fn meet(&mut self, mut world: World, origin: Option<(StateId, Action)>) {
        let fingerprint =
            self.knowledge.allows_merging().then(|| world.fingerprint(self.knowledge.detail(&world)));
        // Reached earlier, the same state has more time left before the horizon.
        let has_horizon = world.scenario().explore.horizon.is_some();
        let known = fingerprint.and_then(|fingerprint| self.pass.seen.get(&fingerprint));
        let known = known.filter(|&&(_, time)| !has_horizon || time <= world.now()).map(|&(state, _)| state);
        let state = known.unwrap_or_else(|| self.pass.graph.add(origin.clone()));
        if let Some((from, choice)) = &origin {
            self.pass.graph.link(*from, choice, state);
        }
        if known.is_some() {
            return;
        }
        self.pass.seen.extend(fingerprint.map(|fingerprint| (fingerprint, (state, world.now()))));
        world.review(true);
        if let Some(finding) = world.finding() {
            return self.report(finding, state, &world, !self.pass.is_depth_first);
        }
        if self.knowledge.learn_from_properties(&world) {
            return self.begin_pass();
        }
        if let Some(obstacle) =
            world.limit_reached().or_else(|| world.engine().has_stateful_library().then(stateful_library))
        {
            self.pass.obstacle.get_or_insert(obstacle);
            self.most_work = self.most_work.min(self.work + WORK_WITHOUT_PROOF);
        }
        self.pass.has_ended_run |= world.finished();
        let is_over = world.finished()
            && !self.knowledge.watches_time()
            && world.ending() == Some(crate::world::Ending::Certain)
            && world.expiries().next().is_none()
            && !world.has_unlisted_timers()
            && world.enabled_faults().is_empty();
        if !is_over && world.engine().busy_client().is_none() {
            self.pass.frontier_bytes += weight(&world);
            self.pass.frontier.push_back((state, world));
        }
    }

    /// Decides on runs that can neither end nor leave a set of states, as their clients keep changing things.
    fn examine_traps(&mut self) {
        let mut earliest: Option<StateId> = None;
        for trap in self.pass.graph.traps() {
            let marks = &self.pass.graph.marks;
            let marked =
                |mark| trap.iter().copied().filter(move |&state| marks[state as usize].contains(mark));
            if marked(Marks::FROZEN).next().is_some() && marked(Marks::FROZEN).count() == trap.len() {
                self.pass.to_thaw.extend(&trap);
                self.pass.is_depth_first = true;
            } else if marked(Marks::UNFINISHED).next().is_some()
                || marked(Marks::DOUBTFUL).count() == trap.len()
            {
                earliest = earliest.into_iter().chain([trap[0]]).min();
            } else if marked(Marks::DOUBTFUL).next().is_some() {
                self.pass.obstacle.get_or_insert_with(restless_daemons);
            }
        }
        let Some(state) = earliest else { return };
        let mut world = self.world_at(state);
        let finding = world
            .unfinished_client()
            .map(Finding::Stuck)
            .or_else(|| world.doubtful_finally().map(Finding::Broken));
        if let Some(finding) = finding {
            self.report(finding, state, &world, false);
            let Some(verdict) = &mut self.verdict else { return };
            verdict.add(&Text::new(
                "From its end on, the clients only go round in circles.",
                "从这个执行顺序的末尾开始，客户端只会不停地兜圈子。",
            ));
        }
    }

    fn report(&mut self, finding: Finding, state: StateId, world: &World, is_shortest: bool) {
        self.conclude(Verdict::broken(
            self.states(),
            finding,
            world,
            self.pass.graph.path_to(state),
            is_shortest,
        ));
    }

    fn world_at(&mut self, state: StateId) -> World {
        let path: Vec<Action> = self.pass.graph.path_to(state);
        self.work += path.len() as u64;
        let mut world = self.start.clone();
        path.iter().for_each(|action| drop(world.apply(action)));
        world.take_reveals();
        world
    }
}

fn data_bytes(world: &World) -> u64 {
    world.engine().databases().iter().map(|database| database.bytes()).sum()
}

/// About what keeping a world costs, if it shares no data with others.
fn weight(world: &World) -> u64 {
    3_000 + 8 * u64::from(world.client_count()) + data_bytes(world)
}

fn bound_reached() -> Text {
    Text::new("The search reached its bound before it was complete.", "搜索在完成之前达到了上限。")
}

fn stateful_library() -> Text {
    Text::new(
        "A function library changes its own variables, which the search cannot compare.",
        "有函数库会修改自己的变量，而搜索无法比较这些变量。",
    )
}

fn restless_daemons() -> Text {
    Text::new(
        "The daemons never come to rest, and a “finally” property holds only at some moments.",
        "常驻客户端永远不会停下来，而某个“最终”性质只在部分时刻成立。",
    )
}

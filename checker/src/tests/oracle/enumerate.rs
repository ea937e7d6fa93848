//! Every state of a scenario, a millisecond at a time. It knows nothing of laps, deadlines, endings,
//! zones, symmetry or footprints: two worlds are one state only if they are equal in every part.

use std::collections::HashMap;

use redstep::inspect::Reader;
use redstep::{Bytes, Reply};

use crate::world::Detail;
use crate::{Action, Scenario, World};

pub struct Node {
    world: World,
    /// The replies to the case's queries.
    pub view: Vec<String>,
    /// Where steps of clients lead, and where all that is no fault does.
    steps: Vec<usize>,
    fair: Vec<usize>,
    /// Every client had left before the transition that led here, so `finally` has been checked.
    pub is_after_end: bool,
}

pub struct Space {
    pub nodes: Vec<Node>,
    known: HashMap<(u128, bool), usize>,
    queries: Vec<Vec<Bytes>>,
}

impl Node {
    pub fn has_unfinished_client(&self) -> bool {
        self.world.unfinished_client().is_some()
    }

    pub fn is_end(&self) -> bool {
        self.world.live_clients().next().is_none() && self.world.enabled_steps().is_empty()
    }
}

impl Space {
    /// `None` if there are more than `most` states, or a program fails.
    pub fn of(scenario: &Scenario, queries: &[&str], most: usize) -> Option<Self> {
        let queries = queries.iter().map(|query| query.split(' ').map(Bytes::from).collect()).collect();
        let mut space = Self { nodes: Vec::new(), known: HashMap::new(), queries };
        let mut starts = vec![World::new(scenario).unwrap()];
        for client in 0..starts[0].client_count() {
            if starts[0].may_redraw(client) {
                let redraw = |picks| Action::Redraw { client, picks };
                starts = starts.iter().flat_map(|world| outcomes(world, &redraw)).collect();
            }
        }
        starts.into_iter().for_each(|world| _ = space.add(world, false));
        let (mut stepped, mut timed) = (0, 0);
        while timed < space.nodes.len() {
            while stepped < space.nodes.len() {
                if stepped > most || space.has_failed(stepped) {
                    return None;
                }
                space.take_steps(stepped);
                stepped += 1;
            }
            (timed..stepped).for_each(|node| space.pass_time(node));
            timed = stepped;
        }
        Some(space)
    }

    fn has_failed(&self, node: usize) -> bool {
        matches!(self.nodes[node].world.finding(), Some(crate::Finding::Failed(_)))
    }

    fn add(&mut self, world: World, is_after_end: bool) -> usize {
        let detail = Detail { clock: world.horizon().is_some(), ..Detail::default() };
        let key = (world.identify(detail).fingerprint, is_after_end);
        *self.known.entry(key).or_insert_with(|| {
            let mut reader = Reader::new(world.engine());
            let text = |reply| match reply {
                Reply::Bulk(text) => text.to_text(),
                Reply::Integer(number) => number.to_string(),
                Reply::Array(parts) => format!("{}", parts.len()),
                _ => "false".into(),
            };
            let view = self.queries.iter().map(|query| match query[0].is("now") {
                true => (world.now() % 1000).to_string(),
                false => text(reader.call(query).0),
            });
            self.nodes.push(Node {
                view: view.collect(),
                world,
                steps: Vec::new(),
                fair: Vec::new(),
                is_after_end,
            });
            self.nodes.len() - 1
        })
    }

    fn follow(&mut self, from: usize, action: &Action) {
        let is_after_end = self.nodes[from].is_after_end || self.nodes[from].is_end();
        for world in outcomes(&self.nodes[from].world, &|picks| action.with_picks(picks)) {
            let to = self.add(world, is_after_end);
            let from = &mut self.nodes[from];
            from.fair.extend((!action.is_fault()).then_some(to));
            from.steps.extend((!action.is_fault() && action.client().is_some()).then_some(to));
        }
    }

    fn take_steps(&mut self, node: usize) {
        self.nodes[node].world.enabled().iter().for_each(|action| self.follow(node, action));
    }

    /// Without pauses, a millisecond passes once the clients can do nothing that they could not undo.
    fn pass_time(&mut self, node: usize) {
        let world = &self.nodes[node].world;
        let has_room =
            world.horizon().into_iter().chain(world.stall_limit()).all(|limit| world.now() < limit);
        let is_at_rest = || self.reach(node).iter().rev().all(|&other| self.reach(other).contains(&node));
        if has_room && (world.scenario().explore.pauses || is_at_rest()) {
            self.follow(node, &Action::Advance(1));
            self.follow(node, &Action::AdvanceToTie(1));
        }
    }

    /// All that steps can lead to within one millisecond.
    fn reach(&self, node: usize) -> Vec<usize> {
        let (mut reached, mut next) = (vec![node], 0);
        while let Some(&node) = reached.get(next) {
            for &other in &self.nodes[node].steps {
                if !reached.contains(&other) {
                    reached.push(other);
                }
            }
            next += 1;
        }
        reached
    }

    /// Whether there is a state from which no run without faults comes to one that is `good`.
    pub fn has_state_beyond(&self, good: impl Fn(&Node) -> bool) -> bool {
        let mut can_reach: Vec<_> = self.nodes.iter().map(good).collect();
        loop {
            let mut has_grown = false;
            for (number, node) in self.nodes.iter().enumerate().rev() {
                if !can_reach[number] && node.fair.iter().any(|&next| can_reach[next]) {
                    (can_reach[number], has_grown) = (true, true);
                }
            }
            if !has_grown {
                return can_reach.contains(&false);
            }
        }
    }
}

/// The worlds that an action leads to, however its draws fall.
fn outcomes(world: &World, action: &dyn Fn(Vec<u32>) -> Action) -> Vec<World> {
    let (mut worlds, mut next) = (Vec::new(), Some(Vec::new()));
    while let Some(picks) = next {
        let mut world = world.clone();
        next = world.act(&action(picks)).unwrap().draws.next_picks();
        worlds.push(world);
    }
    worlds
}

//! The states that a search has met, and the ways between them.

use crate::Action;
use crate::world::Timer;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct StateId(u32);

impl StateId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum Transition {
    Act(Action),
    /// Time passes until these timers fire. Only a search of zones has this.
    Fire(Vec<Timer>),
}

impl Transition {
    pub fn action(&self) -> Option<&Action> {
        if let Self::Act(action) = self { Some(action) } else { None }
    }
}

bitflags::bitflags! {
    /// What decides the fate of a run that can only go round through a state.
    #[derive(Clone, Copy, Default)]
    pub(super) struct Marks: u8 {
        /// All its ways on are known, and the run neither ends nor is cut short here.
        const MIDWAY = 1;
        /// A deadline is pending, but ready clients hold the clock.
        const HELD = 2;
        /// A client that is no daemon has yet to end.
        const UNFINISHED = 4;
        /// Only daemons are left, and a `finally` property would not hold.
        const DOUBTFUL = 8;
        /// A transition from it was left to a state that allows more timings, and has no edge.
        const SUBSUMED = 16;
        const EXPANDED = 32;
        const REVISITED = 64;
    }
}

#[derive(Default)]
pub(super) struct Graph {
    /// The first way in which each state was reached.
    origins: Vec<Option<(StateId, Transition)>>,
    marks: Vec<Marks>,
    /// Faults are left out: nobody can count on one to end a wait.
    edges: Vec<(u32, u32)>,
    /// Writes that reach a replica. They come in the end, but not by any given time.
    deliveries: Vec<(u32, u32)>,
}

impl Graph {
    pub fn len(&self) -> u32 {
        self.origins.len() as u32
    }

    pub fn add(&mut self, origin: Option<(StateId, Transition)>) -> StateId {
        self.origins.push(origin);
        self.marks.push(Marks::empty());
        StateId(self.len() - 1)
    }

    pub fn link(&mut self, from: StateId, to: StateId, is_delivery: bool) {
        if is_delivery { &mut self.deliveries } else { &mut self.edges }.push((from.0, to.0));
    }

    pub fn marks(&self, state: StateId) -> Marks {
        self.marks[state.index()]
    }

    pub fn marks_mut(&mut self, state: StateId) -> &mut Marks {
        &mut self.marks[state.index()]
    }

    pub fn path_to(&self, state: StateId) -> Vec<Transition> {
        let origin = |state: StateId| self.origins[state.index()].as_ref();
        let origins = std::iter::successors(origin(state), |(parent, _)| origin(*parent));
        let mut path: Vec<_> = origins.map(|(_, transition)| transition.clone()).collect();
        path.reverse();
        path
    }

    /// The sets of midway states that a run can go round in but never leave, each with its earliest
    /// state first.
    pub fn traps(&self) -> Vec<Vec<StateId>> {
        self.traps_along(&self.deliveries)
    }

    /// The same for as long as the replicas lag, if any can.
    pub fn traps_while_lagging(&self) -> Vec<Vec<StateId>> {
        if self.deliveries.is_empty() { Vec::new() } else { self.traps_along(&[]) }
    }

    /// The bottom strongly connected components, by Kosaraju's algorithm.
    fn traps_along(&self, more_edges: &[(u32, u32)]) -> Vec<Vec<StateId>> {
        const NONE: u32 = u32::MAX;
        let edges = || self.edges.iter().chain(more_edges);
        let forward = Neighbours::new(self.len(), &mut edges().copied());
        let backward = Neighbours::new(self.len(), &mut edges().map(|&(from, to)| (to, from)));
        let mut components = vec![NONE; self.origins.len()];
        let mut traps = Vec::new();
        for root in backward.finishing_order().into_iter().rev() {
            if components[root as usize] != NONE {
                continue;
            }
            components[root as usize] = root;
            let (mut members, mut visited, mut is_trap) = (vec![root], 0, true);
            while let Some(&state) = members.get(visited) {
                visited += 1;
                is_trap &= self.marks[state as usize].contains(Marks::MIDWAY);
                for next in forward.of(state) {
                    if components[next as usize] == NONE {
                        components[next as usize] = root;
                        members.push(next);
                    }
                    is_trap &= components[next as usize] == root;
                }
            }
            if is_trap {
                let earliest = (0..members.len()).min_by_key(|&position| members[position]).unwrap_or(0);
                members.swap(0, earliest);
                traps.push(members.into_iter().map(StateId).collect());
            }
        }
        traps
    }
}

/// Edges by their first state, as linked lists in one array.
struct Neighbours {
    first: Vec<usize>,
    /// A state, and where its list goes on. Position 0 ends every list.
    links: Vec<(u32, usize)>,
}

impl Neighbours {
    fn new(states: u32, edges: &mut dyn Iterator<Item = (u32, u32)>) -> Self {
        let (mut first, mut links) = (vec![0; states as usize], vec![(0, 0)]);
        for (from, to) in edges {
            links.push((to, first[from as usize]));
            first[from as usize] = links.len() - 1;
        }
        Self { first, links }
    }

    fn of(&self, state: u32) -> impl Iterator<Item = u32> {
        let positions =
            std::iter::successors(Some(self.first[state as usize]), |&position| Some(self.links[position].1));
        positions.take_while(|&position| position != 0).map(|position| self.links[position].0)
    }

    /// Every state, in the order in which a depth-first walk leaves them.
    fn finishing_order(&self) -> Vec<u32> {
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.first.len()]);
        let mut path = Vec::new();
        let mut roots = 0..self.first.len() as u32;
        loop {
            let next = match path.last_mut() {
                Some((_, rest)) => Iterator::next(rest),
                None => roots.next(),
            };
            match next {
                Some(state) if std::mem::replace(&mut is_seen[state as usize], true) => {}
                Some(state) => path.push((state, self.of(state))),
                None => match path.pop() {
                    Some((state, _)) => order.push(state),
                    None => return order,
                },
            }
        }
    }
}

//! The states that a search has met, and the ways between them.

use crate::Action;

pub(super) type StateId = u32;

bitflags::bitflags! {
    /// What decides the fate of a run that can only go round through a state.
    #[derive(Clone, Copy, Default)]
    pub(super) struct Marks: u8 {
        /// All its ways on are known, and the run neither ends nor is cut short here.
        const MIDWAY = 1;
        /// A deadline is pending, but ready clients hold the clock.
        const FROZEN = 2;
        /// A client that is no daemon has yet to end.
        const UNFINISHED = 4;
        /// Only daemons are left, and a `finally` property would not hold.
        const DOUBTFUL = 8;
    }
}

#[derive(Default)]
pub(super) struct Graph {
    /// The first way in which each state was reached.
    origins: Vec<Option<(StateId, Action)>>,
    pub marks: Vec<Marks>,
    /// Crashes are left out: nobody can count on one to end a wait.
    edges: Vec<(StateId, StateId)>,
}

impl Graph {
    pub fn len(&self) -> u32 {
        self.origins.len() as u32
    }

    pub fn add(&mut self, origin: Option<(StateId, Action)>) -> StateId {
        self.origins.push(origin);
        self.marks.push(Marks::empty());
        self.len() - 1
    }

    pub fn link(&mut self, from: StateId, choice: &Action, to: StateId) {
        if !choice.is_fault() {
            self.edges.push((from, to));
        }
    }

    pub fn path_to(&self, state: StateId) -> Vec<Action> {
        let origin = |state: StateId| self.origins[state as usize].as_ref();
        let origins = std::iter::successors(origin(state), |(parent, _)| origin(*parent));
        let mut path: Vec<Action> = origins.map(|(_, choice)| choice.clone()).collect();
        path.reverse();
        path
    }

    /// The sets of midway states that a run can go round in but never leave, each with its earliest
    /// state first. They are the bottom strongly connected components, by Kosaraju's algorithm.
    pub fn traps(&self) -> Vec<Vec<StateId>> {
        const NONE: u32 = u32::MAX;
        let forward = Neighbours::new(self.len(), &mut self.edges.iter().copied());
        let backward = Neighbours::new(self.len(), &mut self.edges.iter().map(|&(from, to)| (to, from)));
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
                traps.push(members);
            }
        }
        traps
    }
}

/// Edges by their first state, as linked lists in one array.
struct Neighbours {
    first: Vec<usize>,
    /// A state, and where its list goes on. Position 0 ends every list.
    links: Vec<(StateId, usize)>,
}

impl Neighbours {
    fn new(states: u32, edges: &mut dyn Iterator<Item = (StateId, StateId)>) -> Self {
        let (mut first, mut links) = (vec![0; states as usize], vec![(0, 0)]);
        for (from, to) in edges {
            links.push((to, first[from as usize]));
            first[from as usize] = links.len() - 1;
        }
        Self { first, links }
    }

    fn of(&self, state: StateId) -> impl Iterator<Item = StateId> {
        let positions =
            std::iter::successors(Some(self.first[state as usize]), |&position| Some(self.links[position].1));
        positions.take_while(|&position| position != 0).map(|position| self.links[position].0)
    }

    /// Every state, in the order in which a depth-first walk leaves them.
    fn finishing_order(&self) -> Vec<StateId> {
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.first.len()]);
        let mut path = Vec::new();
        let mut roots = 0..self.first.len() as StateId;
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

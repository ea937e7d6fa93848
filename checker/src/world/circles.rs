//! Recognises ready clients that change things and change them back for ever.
//!
//! The search finds these as traps in its graph. The judge of a schedule has no graph, and asks here.

use super::{Detail, World};

/// Circles of more states than this count as work.
const MOST_STATES: usize = 256;

impl World {
    /// Whether, with the clock held, every order of the clients' steps can lead back to this state.
    pub(super) fn only_goes_in_circles(&self) -> bool {
        let fingerprint = |world: &Self| world.identify(Detail::default()).fingerprint;
        let mut states = vec![(fingerprint(self), self.probe())];
        let mut edges = Vec::new();
        for from in 0..MOST_STATES {
            let Some((_, world)) = states.get(from).cloned() else { return all_lead_to_first(from, &edges) };
            for step in world.enabled_steps().iter().filter(|step| step.client().is_some()) {
                let mut next = world.clone();
                _ = next.act(step);
                let reached = fingerprint(&next);
                let known = states.iter().position(|(other, _)| *other == reached);
                edges.push((from, known.unwrap_or(states.len())));
                states.extend(known.is_none().then_some((reached, next)));
            }
        }
        false
    }
}

fn all_lead_to_first(count: usize, edges: &[(usize, usize)]) -> bool {
    let (mut leads_back, mut open) = (vec![false; count], vec![0]);
    while let Some(state) = open.pop() {
        for &(from, _) in edges.iter().filter(|(_, to)| *to == state) {
            open.extend((!std::mem::replace(&mut leads_back[from], true)).then_some(from));
        }
    }
    leads_back.into_iter().all(|leads| leads)
}

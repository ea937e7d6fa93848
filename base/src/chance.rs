//! Lets a caller choose the outcomes of random draws, wherever in the engine or in Lua they are made.
//!
//! A draw can lie under a command, under a script and under a transaction, so the choices wait in a
//! thread-local scope rather than being handed down through each of those.

use std::cell::RefCell;

/// A draw with more outcomes than this is left to the seed.
pub const MOST_OUTCOMES: usize = 16;
/// So are further draws, once those of one scope could fall in this many ways.
const MOST_COMBINATIONS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Draw {
    pub picked: u32,
    pub outcomes: u32,
}

/// The draws that were made in a scope.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draws {
    pub chosen: Vec<Draw>,
    /// Whether the seed decided any.
    pub used_seed: bool,
}

struct Scope {
    picks: Option<Vec<u32>>,
    draws: Draws,
}

thread_local!(static SCOPE: RefCell<Option<Scope>> = const { RefCell::new(None) });

/// Does `work`, in which draws take the outcomes `picks` and then their first. With `None`, the seed
/// decides them all. An enclosing scope sees none of this.
pub fn scope<T>(picks: Option<&[u32]>, work: impl FnOnce() -> T) -> (T, Draws) {
    let outer = SCOPE.replace(Some(Scope { picks: picks.map(Vec::from), draws: Draws::default() }));
    let result = work();
    (result, SCOPE.replace(outer).map(|scope| scope.draws).unwrap_or_default())
}

/// The chosen outcome of a draw, from 0, or `None` if the seed is to decide it.
pub fn pick(outcomes: usize) -> Option<usize> {
    SCOPE.with_borrow_mut(|scope| {
        let Scope { picks, draws } = scope.as_mut()?;
        let combinations: usize = draws.chosen.iter().map(|draw| draw.outcomes.max(2) as usize).product();
        let is_open = (1..=MOST_OUTCOMES).contains(&outcomes) && combinations * outcomes <= MOST_COMBINATIONS;
        let Some(picks) = picks.as_ref().filter(|_| is_open) else {
            draws.used_seed = true;
            return None;
        };
        let picked = picks.get(draws.chosen.len()).map_or(0, |pick| pick % outcomes as u32);
        draws.chosen.push(Draw { picked, outcomes: outcomes as u32 });
        Some(picked as usize)
    })
}

/// The picks that this scope has yet to use, or `None` if the seed decides.
pub fn remaining() -> Option<Vec<u32>> {
    SCOPE.with_borrow(|scope| {
        let Scope { picks, draws } = scope.as_ref()?;
        Some(picks.as_ref()?.get(draws.chosen.len()..).unwrap_or_default().to_vec())
    })
}

/// Counts draws that were made elsewhere, or remembered, as this scope's.
pub fn adopt(draws: &Draws) {
    SCOPE.with_borrow_mut(|scope| {
        if let Some(scope) = scope {
            scope.draws.chosen.extend(&draws.chosen);
            scope.draws.used_seed |= draws.used_seed;
        }
    });
}

impl Draw {
    /// Such as `2/6, 1/2`: the second of six outcomes, then the first of two.
    pub fn list(draws: &[Self]) -> String {
        let written = draws.iter().map(|draw| format!("{}/{}", draw.picked + 1, draw.outcomes));
        written.collect::<Vec<_>>().join(", ")
    }
}

impl Draws {
    pub fn is_empty(&self) -> bool {
        self.chosen.is_empty() && !self.used_seed
    }

    pub fn picks(&self) -> Vec<u32> {
        self.chosen.iter().map(|draw| draw.picked).collect()
    }

    /// The picks that come after these, as on an odometer. From no picks on, that visits every outcome.
    pub fn next_picks(&self) -> Option<Vec<u32>> {
        let last = self.chosen.iter().rposition(|draw| draw.picked + 1 < draw.outcomes)?;
        let mut picks = self.picks();
        picks.truncate(last + 1);
        picks[last] += 1;
        Some(picks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_outcome_comes_once_though_later_draws_depend_on_earlier_ones() {
        let (mut outcomes, mut next) = (Vec::new(), Some(Vec::new()));
        while let Some(picks) = next {
            let (outcome, draws) =
                scope(Some(&picks), || pick(3).and_then(|first| Some((first, pick(first + 1)?))));
            outcomes.extend(outcome);
            next = draws.next_picks();
        }
        assert_eq!(outcomes, [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2)]);
    }

    #[test]
    fn wide_and_many_draws_are_left_to_the_seed() {
        let (picked, draws) = scope(Some(&[]), || [pick(17), pick(16), pick(16), pick(2)]);
        assert_eq!((picked, draws.used_seed), ([None, Some(0), Some(0), None], true));
        assert_eq!(pick(2), None);
    }
}

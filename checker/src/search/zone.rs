//! Sets of timings, as bounds on the differences between moments.

const UNBOUNDED: i64 = i64::MAX / 4;

/// For each two moments, the most milliseconds by which the first can be later than the second.
/// The bounds are kept as tight as they can be, so comparing them compares the sets.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Zone {
    moments: usize,
    bounds: Vec<i64>,
}

impl Zone {
    /// The moments are unrelated.
    pub fn new(moments: usize) -> Self {
        let mut zone = Self { moments, bounds: vec![UNBOUNDED; moments * moments] };
        (0..moments).for_each(|moment| zone.bounds[moment * moments + moment] = 0);
        zone
    }

    pub fn most(&self, later: usize, earlier: usize) -> i64 {
        self.bounds[later * self.moments + earlier]
    }

    /// Keeps the timings in which `later - earlier <= most`. Gives `None` if there are none.
    pub fn limit(&mut self, later: usize, earlier: usize, most: i64) -> Option<()> {
        if self.most(earlier, later) + most < 0 {
            return None;
        }
        if most >= self.most(later, earlier) {
            return Some(());
        }
        for from in 0..self.moments {
            for to in 0..self.moments {
                let (first, last) = (self.most(from, later), self.most(earlier, to));
                if first != UNBOUNDED && last != UNBOUNDED {
                    let bound = &mut self.bounds[from * self.moments + to];
                    *bound = (*bound).min(first + most + last);
                }
            }
        }
        Some(())
    }

    /// Lets a moment be any amount later.
    pub fn postpone(&mut self, moment: usize) {
        for other in (0..self.moments).filter(|&other| other != moment) {
            self.bounds[moment * self.moments + other] = UNBOUNDED;
        }
    }

    /// A zone of other moments, each of which is one of these or else unrelated.
    pub fn select(&self, sources: &[Option<usize>]) -> Self {
        let mut zone = Self::new(sources.len());
        let kept = || sources.iter().enumerate().filter_map(|(moment, source)| Some((moment, (*source)?)));
        for (later, old_later) in kept() {
            for (earlier, old_earlier) in kept() {
                zone.bounds[later * sources.len() + earlier] = self.most(old_later, old_earlier);
            }
        }
        zone
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.bounds.iter().zip(&other.bounds).all(|(ours, theirs)| ours >= theirs)
    }

    /// Whether the two agree on every moment but one.
    pub fn equals_apart_from(&self, other: &Self, moment: usize) -> bool {
        let others = || (0..self.moments).filter(|&other| other != moment);
        others().all(|later| others().all(|earlier| self.most(later, earlier) == other.most(later, earlier)))
    }

    pub fn bytes(&self) -> u64 {
        8 * self.bounds.len() as u64
    }
}

//! Decides on runs that can neither end nor leave a set of states, as their clients keep changing things.

use redstep_protocol::Text;

use super::graph::{Marks, StateId};
use super::pass::{End, Found, Learnt, Pass};
use crate::Finding;

impl Pass {
    pub fn examine_traps(&mut self, learnt: &mut Learnt) -> Result<(), End> {
        let mut earliest: Option<StateId> = None;
        learnt.work += u64::from(self.graph.len()) / 100;
        for trap in self.graph.traps() {
            let graph = &self.graph;
            let marked = |mark| trap.iter().copied().filter(move |&state| graph.marks(state).contains(mark));
            if marked(Marks::SUBSUMED).next().is_some() {
                // A wider zone may have ways out that this one lacks, so it shows nothing here.
                self.to_revisit.extend(marked(Marks::SUBSUMED));
            } else if marked(Marks::HELD).count() == trap.len() {
                // Steps take no time, but endlessly many do.
                self.to_revisit.extend(&trap);
                self.is_depth_first = true;
            } else if marked(Marks::UNFINISHED).next().is_some()
                || marked(Marks::DOUBTFUL).count() == trap.len()
            {
                earliest = earliest.into_iter().chain([trap[0]]).min();
            } else if marked(Marks::DOUBTFUL).next().is_some() {
                self.report.obstacle.get_or_insert_with(restless_daemons);
            } else {
                self.report.has_ended_run = true;
            }
        }
        if self.to_revisit.is_empty() {
            // The clock does not wait for a replica, so a delivery is no way out in good time.
            for trap in self.graph.traps_while_lagging() {
                let all = |mark| trap.iter().all(|&state| self.graph.marks(state).contains(mark));
                if all(Marks::HELD) && !all(Marks::REVISITED) {
                    self.to_revisit.extend(&trap);
                }
            }
        }
        let Some(state) = earliest else { return Ok(()) };
        let world = self.state_at(state, learnt)?.world;
        let stuck = world.unfinished_client().map(Finding::Stuck);
        match stuck.or_else(|| world.doubtful_finally().map(Finding::Broken)) {
            Some(finding) => {
                Err(End::Found(Found { finding, path: self.graph.path_to(state), is_cycle: true }))
            }
            None => Ok(()),
        }
    }
}

fn restless_daemons() -> Text {
    Text::new(
        "The daemons never come to rest, and a “finally” property holds only at some moments.",
        "常驻客户端永远不会停下来，而某个“最终”性质只在部分时刻成立。",
    )
}

//! A run as data: its steps, and the futures that were abandoned for it.

use std::rc::Rc;

use redstep_base::collections::Tree;
use redstep_checker::Action;
use redstep_protocol::Branch;
use redstep_protocol::limits::BRANCHES;

/// One step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    /// Milliseconds that passed before it.
    pub elapsed: u64,
    pub action: Action,
    /// What the console showed being typed. A hang-up without it closed the console's tab.
    pub typed: Option<String>,
}

pub(crate) type Steps = Tree<Rc<Entry>>;

#[derive(Clone, Default)]
pub(crate) struct Run {
    pub steps: Steps,
    /// Milliseconds that have passed since the last step.
    pub idle: u64,
    /// Each from its first step on, oldest first.
    pub abandoned: Vec<Steps>,
}

impl From<Action> for Entry {
    fn from(action: Action) -> Self {
        Self { elapsed: 0, action, typed: None }
    }
}

impl Run {
    /// Keeps the first `length` steps, and sets the run so far aside if it had more.
    pub fn fork(&mut self, length: usize) {
        if length < self.steps.len() {
            self.abandoned.push(self.steps.clone());
            if self.abandoned.len() > BRANCHES {
                self.abandoned.remove(0);
            }
            self.cut(length);
        }
    }

    pub fn cut(&mut self, length: usize) {
        while self.steps.len() > length {
            self.steps.remove(self.steps.len() - 1);
            self.idle = 0;
        }
    }

    pub fn branches(&self) -> Vec<Branch> {
        let branch = |steps| Branch { fork: shared(steps, &self.steps) as u32, length: steps.len() as u32 };
        self.abandoned.iter().map(branch).collect()
    }
}

/// How many steps two runs begin with in common.
pub(crate) fn shared(one: &Steps, other: &Steps) -> usize {
    one.iter().zip(other.iter()).take_while(|(one, other)| one == other).count()
}

/// The actions that `entries` come to, with elapsed time as actions too.
pub(crate) fn actions<'a>(entries: impl Iterator<Item = &'a Rc<Entry>>) -> impl Iterator<Item = Action> {
    entries.flat_map(|entry| {
        let wait = (entry.elapsed > 0).then_some(Action::Advance(entry.elapsed));
        wait.into_iter().chain([entry.action.clone()])
    })
}

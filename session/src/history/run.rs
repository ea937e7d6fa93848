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
    /// How many of the first steps the lesson played, rather than the learner.
    pub narrated: usize,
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
            self.add_branch(self.steps.clone());
            self.cut(length);
        }
    }

    /// Branches are few, so one that another begins with takes no place of its own.
    pub fn add_branch(&mut self, steps: Steps) {
        if steps.is_empty() || self.abandoned.iter().any(|branch| begins_with(branch, &steps)) {
            return;
        }
        self.abandoned.retain(|branch| !begins_with(&steps, branch));
        self.abandoned.push(steps);
        if self.abandoned.len() > BRANCHES {
            self.abandoned.remove(0);
        }
    }

    /// Whether the lesson can play all of the steps again, so that dropping them loses nothing.
    pub fn is_narrated(&self) -> bool {
        self.narrated == self.steps.len()
    }

    /// Whether any of it is the learner's doing.
    pub fn is_work(&self) -> bool {
        !self.is_narrated() || !self.abandoned.is_empty()
    }

    /// Goes back to no steps. Those that were the learner's become a branch.
    pub fn set_aside(&mut self) {
        if self.is_narrated() {
            self.cut(0)
        } else {
            self.fork(0)
        }
        self.idle = 0;
    }

    pub fn cut(&mut self, length: usize) {
        self.narrated = self.narrated.min(length);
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

pub(crate) fn begins_with(steps: &Steps, start: &Steps) -> bool {
    start.len() <= steps.len() && shared(steps, start) == start.len()
}

/// The actions that `entries` come to, with elapsed time as actions too.
pub(crate) fn actions<'a>(entries: impl Iterator<Item = &'a Rc<Entry>>) -> impl Iterator<Item = Action> {
    entries.flat_map(|entry| {
        let wait = (entry.elapsed > 0).then_some(Action::Advance(entry.elapsed));
        wait.into_iter().chain([entry.action.clone()])
    })
}

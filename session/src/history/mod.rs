//! Time travel: a run, the place in it that is on show, and checkpoints to get to any other.

mod keyspace;
mod log;
mod row;
mod run;
mod state;
mod transcript;

use std::rc::Rc;

use redstep_checker::World;
use redstep_protocol::limits::HISTORY_STEPS;
use redstep_protocol::{Branch, Text, text};

use super::Stopwatch;
use crate::limits::{CHECKPOINT_BYTES, HISTORY_BYTES};
pub(crate) use keyspace::{Keyspace, Lifetime, Name};
pub(crate) use log::{Answered, Log};
pub(crate) use row::{step_row, unplayed_row, write_label};
pub(crate) use run::{Entry, Run, Steps, actions, begins_with, shared};
pub(crate) use state::State;
pub(crate) use transcript::Transcript;

/// A checkpoint follows this many steps, or fewer that took `CHECKPOINT_MS` between them. Going back
/// therefore never reruns a slow script. Where checkpoints fall changes nothing but speed.
const CHECKPOINT_STEPS: usize = 64;
const CHECKPOINT_MS: f64 = 4.0;

pub(crate) struct History {
    run: Run,
    branches: Vec<Branch>,
    /// What the steps did. A run that was loaded has steps beyond these, which have yet to be replayed.
    pub log: Log,
    /// By position, in order. The first is the start.
    checkpoints: Vec<(usize, State)>,
    ms_since_checkpoint: f64,
    stopwatch: Stopwatch,
    position: usize,
    /// Where a replay is heading; `position` when there is none.
    target: usize,
    now: State,
    /// The state before the last step.
    before: State,
    /// Rises whenever the run changes in any way but by growing.
    revision: u32,
}

impl History {
    pub fn new(world: World, run: Run, stopwatch: Stopwatch) -> Self {
        let start = State::new(world);
        let mut history = Self {
            branches: run.branches(),
            run,
            log: Log::default(),
            checkpoints: vec![(0, start.clone())],
            ms_since_checkpoint: 0.0,
            stopwatch,
            position: 0,
            target: 0,
            now: start.clone(),
            before: start,
            revision: 0,
        };
        history.resume_idling();
        history
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn branches(&self) -> &[Branch] {
        &self.branches
    }

    pub fn revision(&self) -> u32 {
        self.revision
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn target(&self) -> usize {
        self.target
    }

    pub fn length(&self) -> usize {
        self.run.steps.len()
    }

    pub fn in_past(&self) -> bool {
        self.position < self.length()
    }

    /// The last step whose lines are on show. What time alone brings belongs to the step to come.
    pub fn shown_step(&self) -> u32 {
        self.position as u32 + u32::from(!self.in_past())
    }

    pub fn now(&self) -> &State {
        &self.now
    }

    pub fn before(&self) -> &State {
        &self.before
    }

    /// Takes a step from here. If it is refused, nothing changes.
    pub fn act(&mut self, mut entry: Entry) -> Result<(), Text> {
        let is_next = |next: &Rc<Entry>| next.action == entry.action && entry.elapsed == 0;
        if self.run.steps.get(self.position).is_some_and(is_next) {
            self.seek(self.position + 1);
            return Ok(());
        }
        self.check_room()?;
        let started = (self.stopwatch)();
        let (next, happened) = self.now.after(&entry)?;
        self.fork();
        entry.elapsed = entry.elapsed.saturating_add(std::mem::take(&mut self.run.idle));
        self.log.add_step(&entry, &happened, &self.now, &next);
        self.run.steps.push(Rc::new(entry));
        self.arrive(next, started);
        self.target = self.position;
        Ok(())
    }

    /// Lets time pass without a step. The past stands still.
    pub fn tick(&mut self, elapsed: u64) {
        if !self.in_past() && elapsed > 0 {
            self.run.idle = self.run.idle.saturating_add(elapsed);
            self.pass_time(elapsed);
        }
    }

    /// Goes to `target`: at once if the steps up to it have been run, and otherwise through `replay_step`.
    pub fn seek(&mut self, target: usize) {
        self.target = target.min(self.length());
        let position = self.target.min(self.log.steps());
        if position != self.position {
            let before = self.state_at(position.saturating_sub(1));
            let from = (position.saturating_sub(1), &before);
            self.now = self.replay(position, Some(from));
            (self.position, self.before) = (position, before);
            self.resume_idling();
        }
    }

    pub fn seek_by(&mut self, steps: isize) {
        self.seek(self.position.saturating_add_signed(steps));
    }

    /// Runs the next step of a loaded run for the first time. One that is refused ends the run there.
    pub fn replay_step(&mut self) -> Result<(), Text> {
        let Some(entry) = self.run.steps.get(self.position).cloned() else { return Ok(()) };
        let started = (self.stopwatch)();
        match self.check_room().and_then(|()| self.now.after(&entry)) {
            Ok((next, happened)) => {
                self.log.add_step(&entry, &happened, &self.now, &next);
                self.arrive(next, started);
                self.resume_idling();
                Ok(())
            }
            Err(Text { en, zh }) => {
                self.fork();
                self.target = self.position;
                let step = self.position + 1;
                Err(text!("The replay stopped before step {step}. {en}", "重放在第 {step} 步之前停止。{zh}"))
            }
        }
    }

    /// Makes `steps` the run, and heads for its end. A run that begins with them is kept.
    pub fn load(&mut self, steps: &Steps) {
        let shared = shared(&self.run.steps, steps);
        if shared < steps.len() {
            self.seek(shared);
            self.fork_at(shared);
            self.log.forget_after(shared);
            self.run.steps = steps.clone();
            self.run.abandoned.retain(|branch| !begins_with(steps, branch));
            self.run.idle = 0;
            self.now = self.replay(self.position, None);
            self.note_revision();
        }
        self.seek(steps.len());
    }

    /// Loads steps that the lesson plays. Others that it played before do not become a branch.
    pub fn narrate(&mut self, steps: &Steps) {
        let branches = self.run.is_narrated().then(|| self.run.abandoned.clone());
        self.load(steps);
        if let Some(branches) = branches {
            self.run.abandoned = branches;
        }
        self.run.narrated = self.run.narrated.max(steps.len());
        self.note_revision();
    }

    pub fn restore(&mut self, branch: usize) {
        if branch < self.run.abandoned.len() {
            let steps = self.run.abandoned.remove(branch);
            self.load(&steps);
            self.note_revision();
        }
    }

    pub fn reset(&mut self) {
        self.fork_at(0);
        self.run.idle = 0;
        self.log = Log::default();
        (self.position, self.target) = (0, 0);
        self.now = self.checkpoints[0].1.clone();
        self.before = self.now.clone();
        self.note_revision();
    }

    /// The state after a step that has been run, without the time that has passed since.
    pub fn state_at(&self, position: usize) -> State {
        let here = (self.position, &self.now);
        self.replay(position, Some(here).filter(|_| self.in_past() || self.run.idle == 0))
    }

    /// Replays from the nearest checkpoint, or from `known` if that is nearer.
    fn replay(&self, position: usize, known: Option<(usize, &State)>) -> State {
        let (at, state) = &self.checkpoints[self.checkpoints.partition_point(|(at, _)| *at <= position) - 1];
        let (at, state) = known.filter(|(known, _)| (*at..=position).contains(known)).unwrap_or((*at, state));
        let redo = |state: State, entry: &Rc<Entry>| state.after(entry).map_or(state, |(next, _)| next);
        self.run.steps.range(at..position).fold(state.clone(), redo)
    }

    fn arrive(&mut self, next: State, started: f64) {
        self.before = std::mem::replace(&mut self.now, next);
        self.position += 1;
        self.ms_since_checkpoint += (self.stopwatch)() - started;
        let last = self.checkpoints.last().map_or(0, |(at, _)| *at);
        if self.position - last >= CHECKPOINT_STEPS || self.ms_since_checkpoint >= CHECKPOINT_MS {
            self.ms_since_checkpoint = 0.0;
            self.checkpoints.push((self.position, self.now.clone()));
            let oldest_kept = self.now.discarded.saturating_sub(CHECKPOINT_BYTES);
            let stale = self.checkpoints.partition_point(|(_, state)| state.discarded < oldest_kept);
            self.checkpoints.drain(1..stale.max(1));
        }
    }

    /// On reaching the end of the run, lets the time that had passed there pass again.
    fn resume_idling(&mut self) {
        if !self.in_past() && self.run.idle > 0 {
            self.log.forget_after(self.position);
            self.pass_time(self.run.idle);
        }
    }

    fn pass_time(&mut self, elapsed: u64) {
        let happened = self.now.tick(elapsed);
        self.log.add_effects(&happened, &self.now);
    }

    fn fork(&mut self) {
        self.fork_at(self.position);
    }

    fn fork_at(&mut self, position: usize) {
        if position < self.length() {
            self.run.fork(position);
            self.log.forget_after(position);
            self.checkpoints.retain(|(at, _)| *at <= position);
            // How long the steps since the last checkpoint took is no longer known.
            self.ms_since_checkpoint = CHECKPOINT_MS;
            self.note_revision();
        }
    }

    fn note_revision(&mut self) {
        self.branches = self.run.branches();
        self.revision = self.revision.wrapping_add(1);
    }

    fn check_room(&self) -> Result<(), Text> {
        let megabytes = HISTORY_BYTES >> 20;
        if self.position >= HISTORY_STEPS {
            Err(text!(
                "Redstep keeps at most {HISTORY_STEPS} steps in a run. Go back or reset to continue.",
                "Redstep 的一次运行最多保留 {HISTORY_STEPS} 步。请后退或重置后继续。",
            ))
        } else if self.log.bytes_through(self.position) > HISTORY_BYTES {
            Err(text!(
                "Redstep keeps at most {megabytes} MB of commands and replies in a run. Go back or reset to continue.",
                "Redstep 的一次运行最多保留 {megabytes} MB 的命令和回复。请后退或重置后继续。",
            ))
        } else {
            Ok(())
        }
    }
}

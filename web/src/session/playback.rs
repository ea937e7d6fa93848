//! Automatic play, and a clock that follows real time.

use std::cell::{Cell, RefCell};

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use redstep_protocol::{Actor, ConsoleState, Request};

use super::{Answer, Phase, Session};

pub(super) const NORMAL_PACE_MS: u32 = 600;

#[derive(Default)]
pub(super) struct Playback {
    next_step: RefCell<Option<Timeout>>,
    /// The wall clock's reading at the last tick, while the virtual clock follows it.
    last_tick: Cell<Option<f64>>,
}

impl Session {
    pub(crate) fn play(self) {
        self.playing.set(true);
        self.play_step();
    }

    /// Takes over from automatic play with a request of the user's own.
    pub(crate) fn act(self, request: Request) {
        self.playing.set(false);
        self.dismiss(super::Topic::Refusal);
        self.send(request);
    }

    /// The next step waits for this one's answer, so a slow step never builds a backlog.
    fn play_step(self) {
        if !self.playing.get_untracked() {
            return;
        }
        self.ask(Request::Step, move |answer| match answer {
            Answer::Done(_) if self.status.read_untracked().can_step => {
                let timeout = Timeout::new(self.pace.get_untracked(), move || self.play_step());
                self.inner().playback.next_step.replace(Some(timeout));
            }
            answer => {
                self.playing.set(false);
                if let Answer::Refused(problems) = answer {
                    self.report(problems);
                }
            }
        });
    }

    pub(super) fn follow_real_time(self) {
        if !self.awaits_answer() {
            self.catch_up_with_real_time();
        }
    }

    pub(super) fn catch_up_with_real_time(self) {
        let now = self.clock_runs().then(js_sys::Date::now);
        if let (Some(before), Some(now)) = (self.inner().playback.last_tick.replace(now), now)
            && now > before
        {
            self.send(Request::Tick(now - before));
        }
    }

    fn clock_runs(self) -> bool {
        let status = self.status.read_untracked();
        // Someone typing at a server that another console has made busy expects BUSY to come by itself.
        let consoles = self.consoles.read_untracked();
        let waits_for_busy = matches!(status.busy, Some(Actor::Console(busy))
            if consoles.iter().any(|console| console.id != busy && console.state == ConsoleState::Waiting));
        (self.real_time.get_untracked() || waits_for_busy)
            && *self.phase.read_untracked() == Phase::Open
            && status.position == status.length
            && status.pending == 0
            && self.trace.read_untracked().is_none()
    }
}

//! The transitions that a world allows. The search, the judge and Play all take them from here.

use redstep_protocol::{START_MS, Text, text};

use super::{Action, World};

impl Action {
    /// Nobody can count on a fault to happen, so one never shows that a wait can end.
    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Crash(_))
    }

    /// The client that takes it or suffers it.
    pub fn client(&self) -> Option<u32> {
        match *self {
            Self::Step(client)
            | Self::Crash(client)
            | Self::Input(client, _)
            | Self::Choose { client, .. }
            | Self::Redraw { client, .. } => Some(client),
            Self::Advance(_) | Self::AdvanceToTie(_) | Self::Send { .. } | Self::Hangup(_) => None,
        }
    }

    /// The milliseconds that it lets pass.
    pub fn elapsed(&self) -> Option<u64> {
        if let Self::Advance(millis) | Self::AdvanceToTie(millis) = *self { Some(millis) } else { None }
    }
}

impl World {
    /// Everything that may happen next without time passing.
    pub fn enabled(&self) -> Vec<Action> {
        [self.enabled_steps(), self.enabled_faults()].concat()
    }

    /// What happens in a run without faults.
    pub fn enabled_steps(&self) -> Vec<Action> {
        self.live_clients().filter(|&client| self.can_step(client)).map(Action::Step).collect()
    }

    /// The faults that the scenario still allows.
    pub fn enabled_faults(&self) -> Vec<Action> {
        let may_crash = self.crashes() < self.scenario().explore.crashes;
        self.live_clients().filter(|_| may_crash).map(Action::Crash).collect()
    }

    /// The time at which the search's clock ends.
    pub fn horizon(&self) -> Option<u64> {
        self.scenario().explore.horizon.map(|seconds| (START_MS + (seconds * 1e3).round()) as u64)
    }

    /// The latest time to which the clock may run before a ready client has to step.
    pub fn stall_limit(&self) -> Option<u64> {
        None
    }

    /// Refuses an action that the scenario's `[explore]` does not allow here.
    pub fn permits(&self, action: &Action) -> Result<(), Text> {
        let explore = self.scenario().explore;
        let most = explore.crashes;
        match action {
            Action::Crash(_) if self.crashes() >= most => Err(text!(
                "This run crashes more clients than the {most} that the exercise allows.",
                "这次运行中崩溃的客户端超过了练习允许的 {most} 个。"
            )),
            Action::Advance(1..) | Action::AdvanceToTie(1..)
                if !explore.pauses && self.has_work_waiting() =>
            {
                Err(Text::new(
                    "This run moves the clock while a client is ready, which the exercise does not allow.",
                    "这次运行在仍有客户端就绪时推进了时钟，而本练习不允许这样做。",
                ))
            }
            _ => Ok(()),
        }
    }
}

//! The faults that `[explore]` can allow. A proof names those that were off, and each is then tried.

use redstep_protocol::{Explore, Text};

use crate::Scenario;

pub struct Fault {
    /// Its name in `[explore]`.
    pub name: &'static str,
    /// In English and Chinese: that it may happen, and that it does not.
    may: [&'static str; 2],
    never: [&'static str; 2],
    /// Whether the scenario has anything that it could happen to.
    pub applies: fn(&Scenario) -> bool,
    /// How often it may happen.
    pub allowed: fn(&Explore) -> u32,
    pub turn_on: fn(&mut Explore),
}

pub static FAULTS: &[Fault] = &[
    Fault {
        name: "pauses",
        may: ["a client may stall", "客户端可能卡顿"],
        never: ["no client stalls", "没有客户端卡顿"],
        applies: |_| true,
        allowed: |explore| explore.pauses.into(),
        turn_on: |explore| explore.pauses = true,
    },
    Fault {
        name: "crashes",
        may: ["a client may crash", "客户端可能崩溃"],
        never: ["no client crashes", "没有客户端崩溃"],
        applies: |_| true,
        allowed: |explore| explore.crashes,
        turn_on: |explore| explore.crashes = 1,
    },
];

impl Fault {
    /// Those that could happen in a scenario, but are not allowed to.
    pub fn switched_off(scenario: &Scenario) -> impl Iterator<Item = &'static Self> {
        FAULTS.iter().filter(|fault| (fault.applies)(scenario) && (fault.allowed)(&scenario.explore) == 0)
    }

    /// A clause such as "a client may stall".
    pub(crate) fn may(&self) -> Text {
        Text::new(self.may[0], self.may[1])
    }

    /// A clause such as "no client stalls".
    pub(crate) fn never(&self) -> Text {
        Text::new(self.never[0], self.never[1])
    }
}

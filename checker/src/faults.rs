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
    Fault {
        name: "drops",
        may: ["a reply may be lost", "回复可能丢失"],
        never: ["no reply is lost", "没有回复丢失"],
        applies: |_| true,
        allowed: |explore| explore.drops,
        turn_on: |explore| explore.drops = 1,
    },
    Fault {
        name: "restarts",
        may: ["a server may restart", "服务器可能重启"],
        never: ["no server restarts", "没有服务器重启"],
        applies: |_| true,
        allowed: |explore| explore.restarts,
        turn_on: |explore| explore.restarts = 1,
    },
    Fault {
        name: "failovers",
        may: ["a replica may be promoted", "副本可能被提升为主节点"],
        never: ["no replica is promoted", "没有副本被提升为主节点"],
        applies: |scenario| scenario.servers.iter().any(|server| server.replica_of.is_some()),
        allowed: |explore| explore.failovers,
        turn_on: |explore| explore.failovers = 1,
    },
    Fault {
        name: "evictions",
        may: ["a key may be evicted", "键可能被淘汰"],
        never: ["no key is evicted", "没有键被淘汰"],
        applies: |_| true,
        allowed: |explore| explore.evictions,
        turn_on: |explore| explore.evictions = 1,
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

//! What can be done to a world, and what comes of it.

use redstep::inspect::Observation;
use redstep::{Bytes, ClientId, Reply};
use redstep_base::chance::{Draw, Draws};
use redstep_protocol::Actor;

use super::Fact;

/// One entry of a run. Clients and consoles count from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Step(u32),
    Crash(u32),
    /// Answers a client's `io.read`; `None` is the end of its input.
    Input(u32, Option<String>),
    /// Lets this many milliseconds pass.
    Advance(u64),
    /// The same, but blocking commands that time out in the last millisecond have not done so yet.
    /// Each does when its client steps or more time passes, unless it is served first.
    AdvanceToTie(u64),
    /// A step in which random draws have these outcomes, counted from 0, and after them their first.
    Choose {
        client: u32,
        picks: Vec<u32>,
    },
    /// Chooses the draws that a client made before its first step, which it has yet to take.
    Redraw {
        client: u32,
        picks: Vec<u32>,
    },
    /// A console connects with its first command.
    Send {
        console: u32,
        argv: Vec<Bytes>,
    },
    /// Drops a console's connection.
    Hangup(u32),
}

/// What an action did.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// `None` when time passed.
    pub actor: Option<Actor>,
    pub deed: Deed,
    /// Everything that Redis sent, in order.
    pub deliveries: Vec<Delivery>,
    /// Whose connections Redis closed.
    pub closed: Vec<Actor>,
    pub printed: Vec<String>,
    /// SHUTDOWN ran, so the setup has run again and every program is back at its start.
    pub restarted: bool,
    /// A property broke for the first time, or a program failed.
    pub broke: bool,
    /// The random draws that it made.
    pub(crate) draws: Draws,
    /// The engine's journal, if it keeps one.
    pub observations: Vec<Observation>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Deed {
    Command {
        connection: ClientId,
        argv: Vec<Bytes>,
    },
    /// Took the reply to a command that had to wait.
    Wake(Reply),
    /// Woke from a sleep of this many milliseconds.
    Slept(u64),
    /// Took a message, or timed out.
    Receive(Option<Reply>),
    Record(Fact),
    Input(Option<String>),
    /// Started again, with these outcomes for its first draws.
    Redraw(Vec<Draw>),
    Crash,
    Hangup,
    /// This many milliseconds passed.
    Time(u64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Delivery {
    pub to: Actor,
    pub reply: Reply,
    /// A message rather than the reply to a command.
    pub push: bool,
}

impl Outcome {
    pub(super) fn new(actor: Option<Actor>, deed: Deed) -> Self {
        let (deliveries, closed, printed, draws, observations) = Default::default();
        Self { actor, deed, deliveries, closed, printed, restarted: false, broke: false, draws, observations }
    }

    /// Whether anyone but the actor could notice it, apart from changes to keys.
    pub fn reaches_others(&self) -> bool {
        let mut touched = self.deliveries.iter().map(|delivery| &delivery.to).chain(&self.closed);
        self.restarted || matches!(self.deed, Deed::Record(_)) || touched.any(|&to| Some(to) != self.actor)
    }
}

//! What can be done to a world, and what comes of it.

use redstep::inspect::Observation;
use redstep::{Bytes, ClientId, Reply};
use redstep_base::chance::{Draw, Draws};
use redstep_protocol::{Actor, Lost, ThreadId, Way};

use super::{Cause, Fact};
use crate::Query;

/// One entry of a run. Clients, consoles and servers count from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// A plain step of a client's main thread.
    Step(u32),
    Crash(u32),
    /// Answers a client's `io.read`; `None` is the end of its input.
    Input(u32, Option<String>),
    /// Lets this many milliseconds pass.
    Advance(u64),
    /// The same, but blocking commands that time out in the last millisecond have not done so yet.
    /// Each does when its client steps or more time passes, unless it is served first.
    AdvanceToTie(u64),
    /// Any other step of a thread. [`Action::step`] makes whichever of the two fits.
    Turn {
        thread: ThreadId,
        way: Way,
        /// The outcomes of its random draws, counted from 0, and after them their first. With `None`,
        /// the seed decides.
        picks: Option<Vec<u32>>,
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
    /// Drops a console's connection, and has its next command go to this server.
    Attach {
        console: u32,
        server: u32,
    },
    /// Breaks a program's connection while it is blocked or subscribed, or before its reply is taken.
    Cut {
        client: u32,
        connection: u32,
    },
    /// A replica takes the next write of its primary.
    Replicate(u32),
    /// A server restarts, empty.
    Restart(u32),
    /// This replica is promoted, and its primary is gone.
    Failover(u32),
    Evict {
        server: u32,
        db: usize,
        key: Bytes,
    },
}

/// What an action did.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// `None` when time passed, or something happened to a server.
    pub actor: Option<Actor>,
    /// Which of a client's threads acted.
    pub thread: u32,
    /// The server, or the database, that the deed went to or happened to.
    pub server: Option<u32>,
    pub deed: Deed,
    /// The connection broke, so that this never arrived.
    pub lost: Option<Lost>,
    /// The client did not catch the loss of its connection, and has ended as if it had crashed.
    pub crashed: bool,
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
    /// The journals of the engines that keep one, by server.
    pub observations: Vec<(u32, Observation)>,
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
    Query {
        query: Query,
        reply: Reply,
    },
    /// `choose` gave this, as Lua would write it.
    Choice(String),
    Record(Fact),
    Input(Option<String>),
    /// Started again, with these outcomes for its first draws.
    Redraw(Vec<Draw>),
    Crash,
    Hangup,
    Attach,
    Cut,
    Replicate {
        primary: u32,
        cause: Cause,
    },
    Restart,
    /// `lost` counts the writes that never reached the promoted replica.
    Failover {
        primary: u32,
        lost: u32,
    },
    Evict(Bytes),
    /// This many milliseconds passed.
    Time(u64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Delivery {
    pub to: Actor,
    /// Which of a client's threads a reply is for.
    pub thread: u32,
    /// The server that sent it.
    pub server: u32,
    /// The connection broke, so it never arrived.
    pub lost: bool,
    pub reply: Reply,
    /// A message rather than the reply to a command.
    pub push: bool,
}

impl Outcome {
    pub(super) fn new(actor: Option<Actor>, deed: Deed) -> Self {
        let (deliveries, closed, printed, draws, observations) = Default::default();
        let (thread, server, lost, crashed, restarted, broke) = Default::default();
        Self {
            actor,
            thread,
            server,
            deed,
            lost,
            crashed,
            deliveries,
            closed,
            printed,
            restarted,
            broke,
            draws,
            observations,
        }
    }

    pub(super) fn by(id: ThreadId, deed: Deed) -> Self {
        Self { thread: id.thread, ..Self::new(Some(id.actor()), deed) }
    }

    pub(super) fn at(server: u32, deed: Deed) -> Self {
        Self { server: Some(server), ..Self::new(None, deed) }
    }

    /// For what happens outside any step.
    pub(super) fn unseen() -> Self {
        Self::new(None, Deed::Time(0))
    }

    /// The reply to the actor's own command, if that came in this step.
    pub fn own_reply(&self) -> Option<&Delivery> {
        let is_own =
            |sent: &&Delivery| !sent.push && Some(sent.to) == self.actor && sent.thread == self.thread;
        self.deliveries.iter().find(is_own)
    }

    /// Whether anyone but the actor could notice it, apart from changes to keys.
    pub fn reaches_others(&self) -> bool {
        let mut touched = self.deliveries.iter().map(|delivery| &delivery.to).chain(&self.closed);
        self.restarted || matches!(self.deed, Deed::Record(_)) || touched.any(|&to| Some(to) != self.actor)
    }
}

//! The state of a run: its clock, clients, timeline and properties.

use crate::{Lost, OpenConnection, ScriptId, Text, Thread};

crate::data! {
    #[derive(Default)]
    pub struct Status {
        pub position: u32,
        /// Steps in the run; more than `position` while in the past.
        pub length: u32,
        pub now: f64,
        /// When the next sleep, timeout or expiry falls due. With none, `Tick` changes only `now`.
        pub next_timer: Option<f64>,
        /// Whether `Request::Step` would do anything. Play stops when it would not.
        pub can_step: bool,
        /// Every client is done, crashed, stuck or an idle daemon.
        pub finished: bool,
        /// Who is running an endless script.
        pub busy: Option<Actor>,
        /// Abandoned futures, oldest first.
        pub branches: Vec<Branch>,
        /// Steps of a replay or a paste that are still to run in the background.
        pub pending: u32,
        /// Who took the step on show.
        pub actor: Option<Actor>,
        /// The last client to have taken a step.
        pub latest_client: Option<u32>,
        /// The last script to have run.
        pub latest_script: Option<ScriptId>,
        /// The row in the keys pane of the first key that the step changed.
        pub changed_key: Option<u32>,
        /// The first server's, while it has a limit.
        pub memory: Option<crate::Memory>,
    }

    pub struct Branch {
        /// The last step that it shares with the current run.
        pub fork: u32,
        pub length: u32,
    }

    /// Someone with a connection to Redis. Colours can follow the index.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum Actor {
        Client(u32),
        Console(u32),
    }

    pub struct Lane {
        pub actor: Actor,
        pub name: Text,
    }

    /// A client's card. Row `n` of the clients pane is `Actor::Client(n)`.
    pub struct Client {
        pub name: String,
        /// An index into [`Model::programs`](crate::Model::programs), which has the source.
        pub program: u32,
        /// The line of the next act, or of the error; 0 when there is none.
        pub line: u32,
        pub state: ClientState,
        /// What `state` is about: the keys, the channels or the error.
        pub detail: Text,
        /// When the sleep or the timeout ends.
        pub until: Option<f64>,
        pub can_step: bool,
        pub can_crash: bool,
        pub locals: Vec<Variable>,
        /// The last lines that it printed.
        pub printed: Vec<String>,
        /// Its threads, the main one first; none once it has ended.
        pub threads: Vec<Thread>,
        /// The connections that `Request::Cut` can break.
        pub cuttable: Vec<OpenConnection>,
    }

    #[derive(Copy, Eq)]
    pub enum ClientState {
        Ready,
        /// In a blocking command, or behind a busy script.
        Blocked,
        /// Waiting for a message.
        Subscribed,
        Sleeping,
        /// Going round a loop that changes nothing.
        Polling,
        /// In `io.read`: answer with `Request::Input`.
        Asking,
        /// In `choose`: answer with `Way::Choosing`.
        Choosing,
        Done,
        Crashed,
        /// Ended by an uncaught error.
        Failed,
    }

    pub struct Variable {
        pub name: String,
        /// As Lua would write it.
        pub value: String,
    }

    /// A row of the timeline. Row `n` is step `n + 1`; rows from `position` on are the future.
    #[derive(Default)]
    pub struct Step {
        /// The clock after the step.
        pub time: f64,
        /// `None` when time passed, or something happened to a server.
        pub actor: Option<Actor>,
        /// Which of a client's threads it was.
        pub thread: u32,
        /// The server, or the database, that it went to or happened to.
        pub server: u32,
        pub kind: StepKind,
        /// The command, message, fact or input, on one line.
        pub label: String,
        /// Milliseconds, for `StepKind::Time` and `StepKind::Sleep`.
        pub elapsed: f64,
        /// The connection broke, so that this never arrived.
        pub lost: Option<Lost>,
        /// The client did not catch the loss of its connection, and ended.
        pub crashed: bool,
        /// What Redis sent, to the actor and to others, in order.
        pub arrows: Vec<Arrow>,
        pub script: Option<ScriptId>,
        /// A property broke here, or a program failed.
        pub broke: bool,
    }

    #[derive(Copy, Eq, Default)]
    pub enum StepKind {
        /// With no arrow back to the actor, the command blocked.
        #[default]
        Command,
        /// Took the reply to a blocking command, or woke from a sleep.
        Wake,
        Sleep,
        Receive,
        Record,
        Input,
        Crash,
        /// A console dropped its connection.
        Hangup,
        /// A console moved to the server.
        Attach,
        /// `choose` gave the label.
        Choice,
        /// A connection broke while it was blocked or subscribed.
        Cut,
        /// The server took a write of its primary.
        Replicate { from: u32 },
        /// The server took all of its primary's data in place of its own.
        FullCopy { from: u32 },
        Restart,
        /// The server was promoted, without the last `lost` writes of its primary.
        Failover { from: u32, lost: u32 },
        Evict,
        Time,
    }

    /// Something that Redis sent.
    pub struct Arrow {
        pub to: Actor,
        pub server: u32,
        /// It never arrived. Without a label, it stands for the broken connection itself.
        pub lost: bool,
        /// On one line.
        pub label: String,
        pub error: bool,
        /// A pub/sub message rather than a reply.
        pub push: bool,
    }

    /// How the property at the same index of [`Model::properties`](crate::Model::properties) stands.
    pub struct PropertyState {
        /// `None` for a `finally` property until the run ends.
        pub holds: Option<bool>,
        /// The step at which it first broke. It may have come to hold again since.
        pub broken_at: Option<u32>,
        /// The error that its code raised.
        pub error: Option<Text>,
    }

    pub struct Fact {
        pub by: Actor,
        pub kind: String,
        /// Its kind, then its value if it has one.
        pub text: String,
    }
}

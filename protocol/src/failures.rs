//! Threads, servers and what can go wrong between them.

use crate::{Actor, ClientState, Text, Variable};

crate::data! {
    /// One thread of one client. Thread 0 is the program itself, and `spawn` starts the others.
    #[derive(Copy, Eq, Hash, PartialOrd, Ord)]
    pub struct ThreadId {
        pub client: u32,
        pub thread: u32,
    }

    /// How a thread takes a step.
    #[derive(Copy, Eq, Hash)]
    pub enum Way {
        Plainly,
        /// `choose` gives the argument at this index.
        Choosing(u32),
        /// Its connection breaks just before the command arrives.
        LosingCommand,
        /// Its connection breaks just after the command has taken effect.
        LosingReply,
    }

    /// What a break of a connection kept from arriving.
    #[derive(Copy, Eq)]
    pub enum Lost {
        Command,
        Reply,
    }

    /// How one thread stands. The fields mean what they do in [`Client`](crate::Client).
    pub struct Thread {
        pub number: u32,
        pub line: u32,
        pub state: ClientState,
        pub detail: Text,
        pub until: Option<f64>,
        pub can_step: bool,
        /// Its next step sends a command, which could be lost, as could the reply.
        pub sends: bool,
        /// The arguments of `choose`, as Lua would write them.
        pub options: Vec<String>,
        pub locals: Vec<Variable>,
    }

    /// A connection that is blocked or subscribed, or whose reply has yet to be taken.
    pub struct OpenConnection {
        pub number: u32,
        pub server: u32,
    }

    /// A Redis server or the database. They are numbered as in the scenario, with the database last.
    pub struct ServerState {
        /// Empty for the database, and for an only server that has no name.
        pub name: String,
        pub role: ServerRole,
        pub keys: u32,
        /// How many writes are on their way to this replica, and the first few of them.
        pub behind: u32,
        pub in_flight: Vec<Text>,
    }

    #[derive(Copy, Eq)]
    pub enum ServerRole {
        /// It has no replicas.
        Alone,
        Primary,
        ReplicaOf(u32),
        /// It has failed, and its name leads to this server.
        ReplacedBy(u32),
        /// With the number of queries so far.
        Database { reads: u32, writes: u32 },
    }
}

impl ThreadId {
    pub fn main(client: u32) -> Self {
        Self { client, thread: 0 }
    }

    pub fn actor(self) -> Actor {
        Actor::Client(self.client)
    }
}

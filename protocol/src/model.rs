//! The code that the learner can edit.

use crate::{Explore, Problem, Text};

crate::data! {
    #[derive(Default)]
    pub struct Model {
        /// Console lines that run before the first step.
        pub setup: String,
        pub scripts: Vec<Script>,
        pub programs: Vec<Program>,
        pub properties: Vec<Property>,
        /// Empty for one server without a name.
        pub servers: Vec<Server>,
        /// The database's first rows, if there is a database.
        pub database: Option<Vec<(String, String)>>,
        pub explore: Explore,
    }

    /// One of several Redis servers.
    #[derive(Default)]
    pub struct Server {
        pub name: String,
        /// The name of its primary.
        pub replica_of: Option<String>,
    }

    /// Server-side Lua: `scripts.NAME` in programs, `NAME.lua` after `--eval`.
    #[derive(Default)]
    pub struct Script {
        pub name: String,
        pub source: String,
    }

    /// A client program, run by `count` clients.
    #[derive(Default)]
    pub struct Program {
        pub name: String,
        pub source: String,
        pub count: u32,
        /// May end blocked, subscribed or polling.
        pub daemon: bool,
    }

    #[derive(Default)]
    pub struct Property {
        pub name: Text,
        pub source: String,
        /// Checked once everything has ended, rather than after every step.
        pub finally: bool,
    }

    /// A piece of the model's code.
    #[derive(Copy, Eq)]
    pub enum Part {
        Setup,
        Script(u32),
        Program(u32),
        Property(u32),
    }

    pub struct Mistake {
        pub part: Part,
        pub problem: Problem,
    }
}

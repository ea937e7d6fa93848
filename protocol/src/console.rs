//! Consoles and MONITOR.

use crate::{Actor, ScriptId, Text};

crate::data! {
    /// A console that has been used. The page may show further, empty tabs.
    pub struct Console {
        pub id: u32,
        /// The server that its commands go to.
        pub server: u32,
        /// Such as `redstep> ` or `redstep[1](TX)> `.
        pub prompt: String,
        pub state: ConsoleState,
    }

    #[derive(Copy, Eq)]
    pub enum ConsoleState {
        Ready,
        /// A reply is outstanding: blocked, or behind a busy script. Further lines wait their turn.
        Waiting,
        Subscribed,
        Monitoring,
    }

    /// One line of a console. Going back in time takes lines away again.
    pub struct ConsoleLine {
        pub kind: LineKind,
        /// Exactly what redis-cli shows; an `Input` line starts with its prompt. Empty for a `Note`.
        pub text: String,
        /// Beside a reply, its `\xNN` escapes as readable text; for a `Note`, the note.
        pub aside: Option<Text>,
        pub script: Option<ScriptId>,
    }

    #[derive(Copy, Eq)]
    pub enum LineKind {
        Input,
        Reply,
        Error,
        /// Redstep speaking: an explanation of the error above, or help.
        Note,
    }

    pub struct MonitorLine {
        /// The whole line, as Redis sends it.
        pub text: String,
        /// Its `\xNN` escapes as readable text.
        pub readable: Option<String>,
        pub server: u32,
        /// Whose command it is, or whose script's.
        pub actor: Option<Actor>,
        pub script: Option<ScriptId>,
    }

    #[derive(Default)]
    pub struct Assist {
        /// The line that this is for.
        pub line: String,
        /// The arguments still to come, to show in grey after the line.
        pub hint: String,
        /// Whole lines that Tab can turn `line` into.
        pub completions: Vec<String>,
    }

    pub struct CommandHelp {
        pub name: String,
        pub syntax: String,
        pub summary: Text,
    }
}

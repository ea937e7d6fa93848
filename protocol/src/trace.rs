//! Stepping through a script's recording.

use crate::{Actor, Text, Variable};

crate::data! {
    /// One run of a script. A step can hold several, as EXEC's does.
    #[derive(Copy, Eq)]
    pub struct ScriptId {
        pub step: u32,
        /// From 0.
        pub nth: u32,
    }

    pub struct Trace {
        pub id: ScriptId,
        /// Everyone else is frozen while it runs.
        pub actor: Option<Actor>,
        /// The script as it is shown. A *line* below is a row of this text.
        pub source: String,
        /// If crowded lines were broken into rows, the script's own line for each row. Otherwise empty.
        pub own_lines: Vec<u32>,
        /// KEYS and ARGV, each as Lua would write it.
        pub keys: Vec<String>,
        pub argv: Vec<String>,
        /// How many moments there are. The last is the script's end.
        pub length: u32,
        /// The recording stops before the script did.
        pub cut: bool,
    }

    /// A script as it is about to run `line`, or at its end.
    #[derive(Default)]
    pub struct Moment {
        pub index: u32,
        /// At the end, the last line that ran, or the error's.
        pub line: u32,
        pub locals: Vec<Variable>,
        /// The latest calls so far, oldest first.
        pub calls: Vec<Call>,
        /// Earlier calls that `calls` leaves out.
        pub calls_omitted: u32,
        /// Only at the end.
        pub end: Option<ScriptEnd>,
    }

    /// One `redis.call` or `redis.pcall`.
    pub struct Call {
        pub line: u32,
        pub command: String,
        /// As redis-cli would print it, on one line.
        pub reply: String,
        /// The Lua value that the reply became.
        pub lua: String,
        pub error: bool,
    }

    pub struct ScriptEnd {
        /// The Lua value that it returned; empty if it did not return.
        pub lua: String,
        /// The reply that this became, as redis-cli prints it; empty if it never ended.
        pub reply: String,
        pub error: bool,
        /// A plain explanation of the error.
        pub note: Option<Text>,
    }
}

impl Trace {
    /// The number to show for a row of `source`: `2`, or `2.3` for the third row of a broken line.
    pub fn line_label(&self, row: u32) -> String {
        let Some(&line) = self.own_lines.get((row as usize).wrapping_sub(1)) else { return row.to_string() };
        let before = self.own_lines.partition_point(|&other| other < line);
        let is_broken = self.own_lines.get(before + 1) == Some(&line);
        if is_broken { format!("{line}.{}", row as usize - before) } else { line.to_string() }
    }
}

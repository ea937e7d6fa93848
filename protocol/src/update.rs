//! What the worker sends.

use crate::*;

crate::data! {
    pub enum Message {
        Update(Box<Update>),
        /// The worker could not start, panicked or trapped, and will send nothing more.
        Failed(String),
    }

    /// What has changed. An empty list of changes means that nothing has.
    #[derive(Default)]
    pub struct Update {
        /// Whether this answers the oldest unanswered request, rather than reporting on background work.
        pub answer: bool,
        pub changes: Vec<Change>,
    }

    pub enum Change {
        // State: each replaces or patches the one before.
        /// `Open` succeeded: forget all state and rows, which follow afresh. Windows stay as they were set.
        /// `None` is the sandbox.
        Opened(Option<Outline>),
        Choices(Choices),
        Model(Model),
        /// Mistakes in the model's code. While there are any outside its scripts, nothing runs.
        Mistakes(Vec<Mistake>),
        Status(Status),
        /// The timeline's columns: every client, then every console that has sent something.
        Lanes(Vec<Lane>),
        Clients(Patch<Client>),
        Timeline(Patch<Step>),
        Keys(Patch<Key>),
        /// Never empty.
        Servers(Vec<ServerState>),
        ServerKeys(u32, Patch<Key>),
        Properties(Vec<PropertyState>),
        /// The latest facts that programs have recorded, oldest first.
        Facts(Vec<Fact>),
        Monitor(Patch<MonitorLine>),
        Consoles(Vec<Console>),
        ConsoleLines(u32, Patch<ConsoleLine>),
        Trace(Option<Trace>),
        Moment(Moment),
        Race(Option<Search>),
        Exercise(Option<Judgement>),
        Journal(Journal),

        // Results of one request.
        /// The request was not carried out, for these reasons. Nothing was lost.
        Refused(Vec<Problem>),
        /// Worth telling the user, though nothing went wrong.
        Notice(Text),
        /// What was typed is this Lua script rather than commands, so nothing ran.
        LuaPasted(String),
        Assist(Assist),
        Commands(Vec<CommandHelp>),
        Comparison(Comparison),
        Exported(Format, String),
    }

    /// A change to the saved form of the session: a list of lines, of which a step adds one or two.
    ///
    /// Join the lines with `\n` and pass them as [`Open::run`] to resume after a reload, or in a new worker
    /// after this one has died. The request that killed it never got here, so it is not replayed.
    #[derive(Default)]
    pub struct Journal {
        /// How many of the lines so far stay.
        pub keep: u32,
        pub append: Vec<String>,
    }
}

impl Journal {
    pub fn apply(self, lines: &mut Vec<String>) {
        lines.truncate(self.keep as usize);
        lines.extend(self.append);
    }
}

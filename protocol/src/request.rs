//! What the page asks for.

use crate::{Model, Pane, ScriptId, ThreadId, Way, Window};

crate::data! {
    pub enum Request {
        /// Starts over. On failure the update has `refused` and whatever was open stays open.
        Open(Open),

        // Actions. Taken in the past, one that differs from the next step starts a new branch.
        /// The Step button and Play: redoes the next step if there is one, else the seeded scheduler picks.
        Step,
        StepClient(u32),
        /// Any step of any thread.
        Turn(ThreadId, Way),
        Crash(u32),
        /// Breaks one of [`Client::cuttable`](crate::Client::cuttable).
        Cut { client: u32, connection: u32 },
        /// This replica takes the next write on its way.
        Replicate(u32),
        Restart(u32),
        /// Promotes this replica.
        Failover(u32),
        /// Evicts the key with this [`Key::id`](crate::Key::id), whose card is on show.
        Evict(String),
        /// Moves a console to another server.
        Attach { console: u32, server: u32 },
        /// Answers a client's `io.read`; `None` is the end of input.
        Input { client: u32, text: Option<String> },
        /// Moves the clock by this many milliseconds.
        Advance(f64),
        NextTimer,
        /// Real time has passed, in milliseconds. Not a step, and ignored while in the past.
        Tick(f64),
        /// A line, a multi-line script or a whole paste. Consoles count from 0 and open on first use.
        Type { console: u32, text: String },
        /// A fence or an element of someone's documentation. With `once`, it is left out if that console has been used.
        Example { console: u32, text: String, once: bool },
        /// Sends a script from the first console, after any examples, and opens its recording. Its keys and
        /// arguments are written as in a console.
        TraceScript { source: String, keys: String, args: String },
        /// Ctrl-C: drops the console's connection, which ends a block, a subscription or MONITOR.
        Interrupt(u32),
        /// Drops the console's connection and its tab.
        CloseConsole(u32),

        // Time travel.
        Back,
        Seek(u32),
        /// Returns to the start. What had been run becomes a branch.
        Reset,
        /// Swaps the run for one of [`Status::branches`](crate::Status::branches).
        RestoreBranch(u32),

        // What is being run. These start a new run.
        /// An index into [`Choices::variants`](crate::Choices::variants).
        Variant(u32),
        Parameter { index: u32, value: f64 },
        /// Seeds automatic play and Redis's randomness.
        Seed(u32),
        /// Goes to a page of the guide and plays the steps that it narrates.
        Guide(u32),
        /// Switches to the exercise's starting point, or to the learner's work on it.
        StartExercise,
        /// Loads the exercise's solution, if the lesson has one.
        ShowSolution,
        /// Replaces the code. The steps from the first client's on become a branch. Editing one of the
        /// lesson's own variants adds an edited copy beside it. Code with mistakes is kept and saved too.
        Edit(Model),
        /// Discards the edits to the current variant.
        Revert,

        // Work that goes on in the background.
        FindRace,
        /// Puts the race finder's schedule in the timeline, at its last step.
        LoadCounterexample,
        /// Turns on the [`WhatIf::fault`](crate::WhatIf::fault) of this name, as an edit would, and gives
        /// its verdict and schedule.
        TryFault(String),
        CheckExercise,
        /// Stops a search, a check, a replay or a paste where it is.
        Cancel,
        /// Runs the steps so far against another variant too.
        Compare(u32),

        // Looking.
        Watch { pane: Pane, window: Window },
        /// Shows only the keys and channels whose names start with this.
        FilterKeys(String),
        /// Scrolls the items of the key with this [`Key::id`](crate::Key::id), or an [`Excerpt`](crate::Excerpt).
        ScrollKey { id: String, first: u32 },
        /// Opens a script's recording. Until `CloseTrace` or an action, the keys pane shows the keys as they
        /// stood at the moment on show.
        OpenTrace(ScriptId),
        SeekTrace(u32),
        CloseTrace,
        /// The hint and completions for a console line that ends at the caret.
        Assist { console: u32, line: String },
        /// Every command's name and syntax, for the editor.
        ListCommands,
        Export(Format),
    }

    #[derive(Default)]
    pub struct Open {
        /// The lesson's name in addresses; empty for the sandbox. Links and saved runs remember it.
        pub name: String,
        /// A lesson file. Without one, this is the sandbox.
        pub lesson: Option<String>,
        /// The name of the variant to start in.
        pub variant: Option<String>,
        /// A run to resume: a link's data, or the [`Journal`](crate::Journal)'s lines joined by `\n`. It needs
        /// no lesson. If [`Choices::name`](crate::Choices::name) then names one, open it again with that file
        /// to get the prose.
        pub run: Option<String>,
        /// Loads `run` but stays at its start, for a run that has killed the worker before.
        pub hold: bool,
    }

    #[derive(Copy, Eq)]
    pub enum Format {
        /// The data of a link to this run; safe in a URL's fragment as it is.
        Link,
        /// The steps so far as input for real redis-cli.
        RedisCli,
        /// The current code as a lesson file.
        LessonFile,
        /// The learner's work on the exercise, as a file to hand in. The page adds `student NAME`.
        Work,
    }
}

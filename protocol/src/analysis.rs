//! The race finder, exercises and comparisons.

use crate::{Step, Text};

crate::data! {
    pub struct Search {
        pub states: u32,
        pub verdict: Verdict,
        /// The verdict in full sentences: what broke, how short the schedule is, which bound was reached.
        pub message: Text,
        /// Steps in the schedule that `LoadCounterexample` would load, if there is one.
        pub schedule: Option<u32>,
    }

    #[derive(Copy, Eq)]
    pub enum Verdict {
        Running,
        /// Every schedule was tried. For an exercise: passed.
        Safe,
        /// A schedule breaks it. For an exercise: not passed.
        Broken,
        /// A bound was reached first, or the search was cancelled.
        Unknown,
    }
}

/// How the learner's work on the exercise stands.
pub type Judgement = Search;

crate::data! {
    /// The same schedule in two variants.
    pub struct Comparison {
        /// The current variant, then the other.
        pub sides: Vec<Side>,
        /// The first row at which they differ.
        pub differs_at: Option<u32>,
    }

    pub struct Side {
        pub variant: Text,
        /// Rows line up across the sides; `None` where this side had no such step to take. After the
        /// schedule, each side is played to its end.
        pub steps: Vec<Option<Step>>,
        /// The names of the properties that broke.
        pub broken: Vec<Text>,
        /// Each key and its value at the end, on one line.
        pub keys: Vec<String>,
    }
}

//! The race finder, exercises and comparisons.

use crate::{Step, Text};

crate::data! {
    #[derive(Default)]
    pub struct Search {
        pub states: u32,
        pub verdict: Verdict,
        /// The verdict's heading: "Safe.", "Race found.", "Error found.", "No verdict." and so on.
        pub title: Text,
        /// The rest in full sentences: what broke, how short the schedule is, which bound was reached.
        pub message: Text,
        /// Steps in the schedule that `LoadCounterexample` would load, if there is one.
        pub schedule: Option<u32>,
        /// For a proof, one sentence for each thing that it takes for granted.
        pub assumptions: Vec<Text>,
        /// Signs that a proof says less than its author may think.
        pub warnings: Vec<Text>,
        /// Without a verdict, what to try.
        pub advice: Option<Text>,
        /// After a proof, one for each fault that was off. They are searched in turn.
        pub what_if: Vec<WhatIf>,
    }

    /// What happens once one more fault is allowed.
    pub struct WhatIf {
        /// The fault's name in `[explore]`, for [`Request::TryFault`](crate::Request::TryFault).
        pub fault: String,
        /// Such as "If a client may stall".
        pub label: Text,
        pub verdict: Verdict,
        /// Such as "safe" or "broken: “One at a time”, in 5 steps".
        pub summary: Text,
    }

    #[derive(Copy, Default, Eq)]
    pub enum Verdict {
        #[default]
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

//! A lesson's prose, and the choices that it offers.

use crate::{Part, Text};

crate::data! {
    /// The parts of a lesson that never change while it is open.
    #[derive(Default)]
    pub struct Outline {
        pub title: Text,
        pub topic: Text,
        /// Markdown.
        pub intro: Text,
        pub guide: Vec<Page>,
        pub exercise: Option<Exercise>,
        /// Names of clients and kinds of fact as the code has them, each with its translation.
        pub names: Vec<Text>,
        pub companions: Vec<Companion>,
    }

    /// A client's program in another language, to read rather than to run.
    pub struct Companion {
        /// The Lua that it stands for.
        pub program: String,
        /// Such as `Java`.
        pub language: String,
        pub source: String,
        /// Pairs of a line of the Lua and the line of `source` that does the same, each from 1.
        pub lines: Vec<(u32, u32)>,
    }

    /// One page of the guide.
    #[derive(Default)]
    pub struct Page {
        /// May be empty. The button that leads here can say "Next: title".
        pub title: Text,
        /// Markdown.
        pub text: Text,
        /// Asked under the text, about what the next page will show.
        pub question: Option<Question>,
        /// The index in [`Choices::variants`] of the variant that it narrates.
        pub variant: u32,
        /// The console that it describes or types in.
        pub console: Option<u32>,
        /// Whether it describes MONITOR.
        pub monitor: bool,
    }

    /// Predict, then reveal.
    #[derive(Default)]
    pub struct Question {
        pub prompt: Text,
        pub choices: Vec<Text>,
        /// An index into `choices`.
        pub answer: u32,
        /// Markdown, shown once the learner has chosen.
        pub explanation: Text,
    }

    pub struct Exercise {
        pub kind: ExerciseKind,
        /// Markdown.
        pub task: Text,
        pub hints: Vec<Text>,
        pub has_solution: bool,
    }

    #[derive(Copy, Eq)]
    pub enum ExerciseKind {
        /// Find a schedule by hand. Judged after every step.
        Break,
        /// Edit the code until the race finder proves it. Judged on request.
        Fix,
    }

    /// What the learner has chosen to run.
    #[derive(Default)]
    pub struct Choices {
        /// [`Open::name`](crate::Open::name), or the name that the opened run remembers.
        pub name: String,
        /// The lesson's variants, then the learner's edited copies.
        pub variants: Vec<Text>,
        pub variant: u32,
        /// Whether the current variant has edits for `Revert` to discard.
        pub edited: bool,
        /// Whether the current variant is the one that the exercise is done in.
        pub in_exercise: bool,
        /// Whether it is a copy of the exercise: a case in which a fix failed, or the race finder's own.
        pub beside_exercise: bool,
        pub parameters: Vec<Parameter>,
        pub seed: u32,
        /// The guide's current page.
        pub page: u32,
        /// Whether the code and the parameters are those that the page narrates.
        pub on_page: bool,
        /// Whether it is the learner's own go at the exercise, rather than the lesson's solution.
        pub is_own_answer: bool,
        /// In an exercise, the parts that the judge takes from the lesson, whatever the learner makes of them.
        pub locked: Vec<Part>,
        /// In an exercise, the parts that the judge knows by name, and which so cannot be renamed or removed.
        pub given: Vec<Part>,
    }

    #[derive(Default)]
    pub struct Parameter {
        pub label: Text,
        pub value: f64,
        pub min: f64,
        pub max: f64,
    }
}

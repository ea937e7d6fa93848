//! A lesson's prose, and the choices that it offers.

use crate::Text;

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
        pub parameters: Vec<Parameter>,
        pub seed: u32,
        /// The guide's current page.
        pub page: u32,
    }

    #[derive(Default)]
    pub struct Parameter {
        pub label: Text,
        pub value: f64,
        pub min: f64,
        pub max: f64,
    }
}

//! Lessons, client programs, the schedule and the race finder, on top of the engine.

mod grading;
mod judge;
mod lesson;
mod program;
mod scenario;
mod search;
mod session;
#[cfg(test)]
mod tests;
mod world;

pub use crate::limits::{LESSON_BYTES, PLAY_STEPS};
pub use grading::Grade;
pub use judge::Judge;
pub use lesson::{
    Exercise, GuidePage, Lesson, Move, Solution, Start, Values, Variant, lesson_file, without_solution,
};
pub use scenario::{Amount, Explore, Parameter, Role, Scenario};
pub use search::{Search, Verdict};
pub use session::{Session, Work};
pub use world::{Action, Deed, Delivery, Fact, Finding, Outcome, World};

/// A [`Text`](redstep_protocol::Text) from two format strings.
macro_rules! text {
    ($en:literal, $zh:literal $(,)?) => {
        redstep_protocol::Text {
            en: std::fmt::format(format_args!($en)),
            zh: std::fmt::format(format_args!($zh)),
        }
    };
}
use text;

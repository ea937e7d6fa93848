//! Lesson files, the test of their claims, and the judge of their exercises.

mod judge;
mod lesson;
pub mod limits;
#[cfg(test)]
mod tests;

pub use judge::Judge;
pub use lesson::{
    Answer, Exercise, GuidePage, Lesson, Move, Start, Values, Variant, lesson_file, without_solution,
};

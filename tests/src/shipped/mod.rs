//! Transcripts for the WebAssembly that is shipped, which is built and optimised unlike any test.

mod engine;
mod lesson;

pub use engine::Shipped;
pub use lesson::as_lesson;

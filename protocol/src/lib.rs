//! Plain data that crosses the worker boundary.
//!
//! The page posts a [`Request`]; the worker posts [`Message`]s. Every request is answered by exactly one
//! [`Update`] with `answer` set, in order. Long work (a search, a replay) answers at once and goes on in
//! further updates. An update holds only what changed, and of long lists only the rows in a [`Window`].
//!
//! Conventions:
//! - A *step* is one action of the run. Steps count from 1; position `n` is the state after step `n`.
//! - Times are Unix milliseconds on the virtual clock, which starts at [`START_MS`].
//! - Strings are ready to draw as plain text. Only lesson prose is Markdown.

mod analysis;
mod console;
mod explore;
mod failures;
mod keys;
mod lesson;
pub mod limits;
mod model;
mod request;
mod run;
mod text;
mod trace;
mod update;
mod window;

pub use analysis::*;
pub use console::*;
pub use explore::*;
pub use failures::*;
pub use keys::*;
pub use lesson::*;
pub use model::*;
pub use request::*;
pub use run::*;
pub use text::*;
pub use trace::*;
pub use update::*;
pub use window::*;

/// What the virtual clock reads when a run starts.
pub const START_MS: f64 = 1_700_000_000_000.0;

/// Gives each item the derives that all messages share. Serde's code is generic, so each side's binary
/// holds only the direction it uses.
macro_rules! data {
    ($($item:item)*) => {
        $(#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)] $item)*
    };
}
pub(crate) use data;

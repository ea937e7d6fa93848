//! What redis-cli does: split a line, print a reply, hints and help.

mod assist;
#[doc(hidden)]
pub mod example;
mod explain;
mod help;
mod input;
mod paste;
mod print;
mod punctuation;
mod readable;
#[cfg(test)]
mod reference;
mod shell;
pub mod syntax;

pub use crate::server::{ProtocolError, RequestParser};
pub use crate::words::{SplitError, is_unfinished, split_line};
pub use assist::{complete, hint};
pub use explain::explain;
pub use input::{Input, interpret};
pub use paste::{Entry, Paste, PastedKind, PastedLine, read_paste, split_paste};
pub use print::{format_answer, format_command, format_reply, print_answer};
pub use readable::readable;

/// Something that Redstep itself says, in English and Simplified Chinese.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub en: String,
    pub zh: String,
}

#[cfg(feature = "simulation")]
impl From<Note> for redstep_protocol::Text {
    fn from(Note { en, zh }: Note) -> Self {
        Self { en, zh }
    }
}

/// A [`Note`] from two format strings.
macro_rules! note {
    ($en:literal, $zh:literal $(,)?) => {
        $crate::console::Note {
            en: std::fmt::format(format_args!($en)),
            zh: std::fmt::format(format_args!($zh)),
        }
    };
}
use note;

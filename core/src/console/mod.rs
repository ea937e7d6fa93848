//! What redis-cli does: split a line, print a reply, hints and help.

mod print;
mod split;

pub use print::{format_answer, format_command, format_reply, print_answer};
pub use split::{SplitError, split_line};

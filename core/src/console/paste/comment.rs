//! The comments that blogs put after commands, and redis-cli would send as arguments.

use super::is_well_formed;
use crate::console::shell::unquoted_words;

/// Marks that are looked at in one command. Each costs a reading of it.
const MOST_MARKS: usize = 8;

/// Where the comment at the end of `command` starts. A mark may be data too, as in `SET colour #fff`.
pub(super) fn comment_start(command: &str) -> Option<usize> {
    let marks = unquoted_words(command).filter_map(|(at, word)| {
        let mark = ["#", "//", "--"].into_iter().find(|mark| word.starts_with(mark))?;
        // Options start with two dashes.
        (at > 0 && (mark != "--" || word == mark)).then_some((at, word.trim_start_matches(['#', '/', '-'])))
    });
    let mut has_marked_data = false;
    for (at, attached) in marks.take(MOST_MARKS) {
        let (before, comment) = command.split_at(at);
        let is_comment = match (is_well_formed(before), is_well_formed(command)) {
            _ if comment.trim_end().len() == 1 || is_sort_pattern(before) => false,
            (true, false) => true,
            (false, true) => false,
            _ if attached.is_empty() => true,
            _ => {
                !has_marked_data && (before.ends_with("  ") || before.ends_with('\t') || !attached.is_ascii())
            }
        };
        if is_comment {
            return Some(at);
        }
        has_marked_data = true;
    }
    None
}

/// In `SORT list GET # GET name:*`, the mark stands for the element.
fn is_sort_pattern(before: &str) -> bool {
    let is = |word: &str, name: &str| word.eq_ignore_ascii_case(name);
    let mut words = before.split_whitespace();
    words.next_back().is_some_and(|last| is(last, "get"))
        && words.any(|word| is(word, "sort") || is(word, "sort_ro"))
}

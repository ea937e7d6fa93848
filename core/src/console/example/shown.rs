//! The reply that an example shows, and whether a real one is the same.

use std::ops::Range;

use crate::console::readable;

const WILDCARD: &str = "...";

/// The lines under a command, without blank ones.
#[derive(Clone)]
pub struct Shown(Vec<ShownLine>);

#[derive(Clone)]
pub struct ShownLine {
    pub number: usize,
    /// Without the indentation of its command.
    pub text: String,
}

impl Shown {
    pub(super) fn new(lines: &[&str], command: usize, output: Range<usize>) -> Self {
        let indentation = &lines[command][..lines[command].len() - lines[command].trim_start().len()];
        let line = |number: usize| {
            let text = lines.get(number)?.trim_end();
            let text = text.strip_prefix(indentation).unwrap_or(text.trim_start());
            (!text.is_empty()).then(|| ShownLine { number, text: text.into() })
        };
        Self(output.filter_map(line).collect())
    }

    /// The lines that stand for `reply`: all but comments and redis-cli's own remarks. INFO has headings
    /// that look like comments, so a line that the reply has too is none.
    pub fn lines(&self, reply: &[&str]) -> Vec<&ShownLine> {
        self.0.iter().filter(|line| !is_remark(&line.text) || reply.contains(&line.text.as_str())).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.lines(&[]).is_empty()
    }

    pub(super) fn is_nil(&self) -> bool {
        matches!(self.lines(&[])[..], [line] if line.split_comment().0 == "(nil)")
    }

    /// `reply` holds what redis-cli prints, without blank lines. `...` alone stands for any number of lines.
    pub fn matches(&self, reply: &[&str]) -> bool {
        let shown = self.lines(reply);
        let (mut at, mut next, mut retry) = (0, 0, None);
        while next < reply.len() {
            match shown.get(at) {
                Some(line) if line.is_wildcard() => {
                    at += 1;
                    retry = Some((at, next));
                }
                Some(line) if line.matches(reply[next]) => (at, next) = (at + 1, next + 1),
                // The last wildcard takes one more line.
                _ => {
                    let Some((after_wildcard, taken)) = &mut retry else { return false };
                    *taken += 1;
                    (at, next) = (*after_wildcard, *taken);
                }
            }
        }
        shown[at..].iter().all(|line| line.is_wildcard())
    }
}

impl ShownLine {
    /// `...` stands for any text, and escaped UTF-8 may be shown as the text that it spells.
    pub fn matches(&self, line: &str) -> bool {
        let readable = readable(line);
        let fits_either =
            |pattern| fits(pattern, line) || readable.as_ref().is_some_and(|text| fits(pattern, text));
        self.text == line || fits_either(self.split_comment().0)
    }

    /// The reply, and the comment after it with the spaces before that.
    pub fn split_comment(&self) -> (&str, &str) {
        let (mut is_quoted, mut is_escaped) = (false, false);
        for (at, character) in self.text.char_indices() {
            if !is_quoted && character.is_whitespace() && is_comment(&self.text[at..]) {
                return self.text.split_at(at);
            }
            is_quoted ^= character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
        }
        (&self.text, "")
    }

    pub fn is_wildcard(&self) -> bool {
        [WILDCARD, "…"].contains(&self.split_comment().0.trim_start())
    }
}

fn fits(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.replace('…', WILDCARD), text.replace('…', WILDCARD));
    let mut pieces = pattern.split(WILDCARD).collect::<Vec<_>>().into_iter();
    let Some(rest) = text.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    pieces
        .try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))
        .is_some_and(|rest| rest.ends_with(last))
}

pub(super) fn is_comment(text: &str) -> bool {
    ["#", "//", "-- ", "≈"].iter().any(|mark| text.trim_start().starts_with(mark))
}

/// A comment, or what redis-cli adds in a terminal, such as `(1.06s)`.
fn is_remark(line: &str) -> bool {
    let seconds = line.strip_prefix('(').and_then(|rest| rest.strip_suffix("s)"));
    is_comment(line)
        || line.starts_with("Reading messages")
        || seconds.is_some_and(|time| time.parse::<f64>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(shown: &str, reply: &str) -> bool {
        let lines: Vec<_> = ["> COMMAND"].into_iter().chain(shown.lines()).collect();
        Shown::new(&lines, 0, 1..lines.len()).matches(&reply.lines().collect::<Vec<_>>())
    }

    #[test]
    fn wildcards_comments_and_remarks_are_allowed_for() {
        for (shown, reply) in [
            ("\"...-0\"", "\"1700000000000-0\""),
            ("(integer) …  # the time to live", "(integer) 10"),
            ("1) a\n...\n4) d\n...", "1) a\n2) d\n3) c\n4) d"),
            ("...", ""),
            ("(nil)\n(5.02s)\n\n// next\n", "(nil)"),
            ("# Keyspace\ndb0:...", "# Keyspace\ndb0:keys=1"),
            ("\"北京\"", r#""\xe5\x8c\x97\xe4\xba\xac""#),
        ] {
            assert!(matches(shown, reply), "{shown}");
        }
    }

    #[test]
    fn every_other_difference_counts() {
        for (shown, reply) in [
            ("(integer) 1", "(integer) 10"),
            ("\"...-0\"", "\"1-1\""),
            ("ab...ba", "aba"),
            ("\"a # b\"", "\"a"),
            ("\"...\"", "\"a\"\n\"b\""),
            ("1) a\n...\n3) c", "1) a\n2) b"),
            ("1) 1) a\n2) b", "1) 1) a\n   2) b"),
            ("OK", ""),
            ("", "OK"),
        ] {
            assert!(!matches(shown, reply), "{shown}");
        }
    }
}

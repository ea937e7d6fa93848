//! The command table's syntax lines, such as `key LEFT|RIGHT [EX seconds|KEEPTTL] [item ...]`, as trees.

/// One part of a syntax line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// Typed as it stands: `WITHSCORES`, `*`.
    Keyword(&'static str),
    /// Replaced by a value: `key`, `timeout`.
    Value(&'static str),
    /// `[…]` if optional, otherwise `<…>` or words joined by `|`.
    Group {
        text: &'static str,
        optional: bool,
        /// It ends in `...`.
        repeats: bool,
        choices: Vec<Vec<Part>>,
    },
}

impl Part {
    /// The part as it is written.
    pub fn text(&self) -> &'static str {
        let (Self::Keyword(text) | Self::Value(text) | Self::Group { text, .. }) = self;
        text
    }

    pub(super) fn is_optional(&self) -> bool {
        matches!(self, Self::Group { optional: true, .. })
    }
}

/// The parts of a [`Command::syntax`](crate::table::Command::syntax).
pub fn parse(syntax: &'static str) -> Vec<Part> {
    let (mut choices, repeats) = read_choices(&mut { syntax });
    match choices.len() {
        1 => choices.remove(0),
        _ => vec![Part::Group { text: syntax, optional: false, repeats, choices }],
    }
}

/// Reads up to and including a closing bracket. Also says whether there was a `...`.
fn read_choices(rest: &mut &'static str) -> (Vec<Vec<Part>>, bool) {
    let (mut choices, mut parts, mut repeats) = (Vec::new(), Vec::new(), false);
    loop {
        let start = rest.trim_start();
        let (token, after) = start.split_at(token_length(start));
        *rest = after;
        match token {
            "" | "]" | ">" => break,
            "|" => choices.push(std::mem::take(&mut parts)),
            "..." => repeats = true,
            "[" | "<" => {
                let (choices, repeats) = read_choices(rest);
                let text = &start[..start.len() - rest.len()];
                parts.push(Part::Group { text, optional: token == "[", repeats, choices });
            }
            _ if token.contains('|') => {
                let choices = token.split('|').map(|text| vec![word(text)]).collect();
                parts.push(Part::Group { text: token, optional: false, repeats: false, choices });
            }
            _ => parts.push(word(token)),
        }
    }
    choices.push(parts);
    (choices, repeats)
}

/// A `|` joins single words, as in `MIN|MAX` and `id|$`, except between a value and the keyword that starts
/// another option, as in `EX seconds|PX milliseconds`.
fn token_length(text: &str) -> usize {
    let ends_token = |&(at, character): &(usize, char)| match character {
        '|' => {
            let starts_option =
                text[at + 1..].starts_with(|c: char| c.is_ascii_uppercase() || "[<".contains(c));
            at == 0 || starts_option && !text[..at].ends_with(|c: char| c.is_ascii_uppercase())
        }
        _ => " []<>".contains(character),
    };
    text.char_indices().find(ends_token).map_or(text.len(), |(at, _)| at.max(1))
}

fn word(text: &'static str) -> Part {
    if text.bytes().any(|byte| byte.is_ascii_lowercase()) { Part::Value(text) } else { Part::Keyword(text) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table;

    fn fewest_words(parts: &[Part]) -> usize {
        let words = |part: &Part| match part {
            Part::Group { optional: true, .. } => 0,
            Part::Group { choices, .. } => choices.iter().map(|parts| fewest_words(parts)).min().unwrap(),
            _ => 1,
        };
        parts.iter().map(words).sum()
    }

    #[test]
    fn every_syntax_line_parses_whole_and_meets_its_arity() {
        for command in table::all().flat_map(|command| command.subcommands.iter().chain([command])) {
            let parts = parse(command.syntax);
            assert_eq!(parts.iter().map(Part::text).collect::<Vec<_>>().join(" "), command.syntax);
            // CLIENT KILL needs a filter, though none in particular.
            let words = command.name_words() + fewest_words(&parts);
            assert!(
                command.accepts(words) || !command.subcommands.is_empty() || command.name == "client|kill",
                "{}",
                command.name
            );
        }
    }
}

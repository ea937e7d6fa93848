//! Colours for code that is shown but not edited, so that reading a lesson needs no editor download.

use leptos::prelude::*;

use super::html::{div, span};

const KEYWORDS: [&str; 21] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in", "local", "nil",
    "not", "or", "repeat", "return", "then", "true", "until", "while",
];

/// Those that a companion is likely to use, whether it is in Java, JavaScript, Go or Python.
const OTHER_KEYWORDS: &str = "None async await boolean break catch class const continue def do double else except \
    false final finally for func function if import in int let long new nil null private public return static \
    throw throws true try var void while";

/// The CSS class and the length of the token that some text starts with.
type Scanner = fn(&str) -> (&'static str, usize);

/// The source as coloured spans.
pub(crate) fn highlight(source: &str) -> Vec<AnyView> {
    tokens(source, next_token).into_iter().map(|(class, text)| token_view(class, text)).collect()
}

/// The source as coloured spans, line by line. A long string or comment keeps its colour across lines.
pub(crate) fn highlight_lines(source: &str) -> Vec<Vec<AnyView>> {
    by_line(source, next_token)
}

/// The source as a listing with line numbers.
pub(crate) fn numbered(source: &str) -> AnyView {
    let line = |(number, spans): (u32, _)| {
        div("code-line", vec![span("line-number", &number.to_string()), div("line-text", spans)])
    };
    div("code", (1..).zip(highlight_lines(source)).map(line).collect())
}

/// As [`highlight_lines`], for a companion in another language.
pub(crate) fn highlight_other_lines(source: &str) -> Vec<Vec<AnyView>> {
    by_line(source, next_other_token)
}

fn by_line(source: &str, scan: Scanner) -> Vec<Vec<AnyView>> {
    let mut lines = Vec::new();
    let mut line = Vec::new();
    for (class, text) in tokens(source.trim_end(), scan) {
        for (index, piece) in text.split('\n').enumerate() {
            if index > 0 {
                lines.push(std::mem::take(&mut line));
            }
            line.push(token_view(class, piece));
        }
    }
    lines.push(line);
    lines
}

fn token_view(class: &'static str, text: &str) -> AnyView {
    let text = text.to_owned();
    if class.is_empty() { text.into_any() } else { view! { <span class=class>{text}</span> }.into_any() }
}

/// Splits the source into runs, each with its CSS class (empty for plain text).
fn tokens(source: &str, scan: Scanner) -> Vec<(&'static str, &str)> {
    let mut runs = Vec::new();
    let (mut plain_start, mut at) = (0, 0);
    while at < source.len() {
        let (class, length) = scan(&source[at..]);
        if !class.is_empty() {
            runs.push(("", &source[plain_start..at]));
            runs.push((class, &source[at..at + length]));
            plain_start = at + length;
        }
        at += length;
    }
    runs.push(("", &source[plain_start..]));
    runs
}

fn next_token(text: &str) -> (&'static str, usize) {
    let through = |close: &str| text.find(close).map_or(text.len(), |at| at + close.len());
    let word = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    match text.as_bytes() {
        [b'-', b'-', b'[', b'[', ..] => ("lua-comment", through("]]")),
        [b'-', b'-', ..] => ("lua-comment", through("\n")),
        [b'[', b'[', ..] => ("lua-string", through("]]")),
        [quote @ (b'"' | b'\''), rest @ ..] => {
            let mut escaped = false;
            let closes = |byte: &u8| {
                let closes = !escaped && (byte == quote || *byte == b'\n');
                escaped = !escaped && *byte == b'\\';
                closes
            };
            ("lua-string", rest.iter().position(closes).map_or(text.len(), |at| at + 2))
        }
        [b'0'..=b'9', ..] => ("lua-number", word),
        _ if KEYWORDS.contains(&&text[..word]) => ("lua-keyword", word),
        _ => ("", text.ceil_char_boundary(word.max(1))),
    }
}

fn next_other_token(text: &str) -> (&'static str, usize) {
    match text.as_bytes() {
        [b'/', b'/', ..] | [b'#', ..] => ("lua-comment", text.find('\n').unwrap_or(text.len())),
        [b'"', b'"', b'"', ..] => ("lua-string", text[3..].find("\"\"\"").map_or(text.len(), |at| at + 6)),
        [b'-' | b'[', ..] => ("", 1),
        [b'"' | b'\'' | b'0'..=b'9', ..] => next_token(text),
        _ => {
            let (_, length) = next_token(text);
            let is_keyword = OTHER_KEYWORDS.split(' ').any(|keyword| keyword == &text[..length]);
            (if is_keyword { "lua-keyword" } else { "" }, length)
        }
    }
}

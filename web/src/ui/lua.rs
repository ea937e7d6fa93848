//! Colours for Lua that is shown but not edited, so that reading a lesson needs no editor download.

use leptos::prelude::*;

const KEYWORDS: [&str; 21] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in", "local", "nil",
    "not", "or", "repeat", "return", "then", "true", "until", "while",
];

/// The source as coloured spans.
pub(crate) fn highlight(source: &str) -> Vec<AnyView> {
    tokens(source).into_iter().map(|(class, text)| token_view(class, text)).collect()
}

/// The source as coloured spans, line by line. A long string or comment keeps its colour across lines.
pub(crate) fn highlight_lines(source: &str) -> Vec<Vec<AnyView>> {
    let mut lines = Vec::new();
    let mut line = Vec::new();
    for (class, text) in tokens(source.trim_end()) {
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
fn tokens(source: &str) -> Vec<(&'static str, &str)> {
    let mut runs = Vec::new();
    let (mut plain_start, mut at) = (0, 0);
    while at < source.len() {
        let (class, length) = next_token(&source[at..]);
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

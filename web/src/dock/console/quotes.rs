//! Whether Enter sends what has been typed. A key press cannot wait for the worker to say.

const SCRIPT_WORDS: [&str; 4] = ["eval", "eval_ro", "script", "function"];

/// Whether `text` is a command that takes a script.
pub(super) fn takes_script(text: &str) -> bool {
    let mut words = text.split_ascii_whitespace().skip_while(|word| *word == "redis-cli");
    words.next().is_some_and(|word| SCRIPT_WORDS.iter().any(|name| word.eq_ignore_ascii_case(name)))
}

/// Whether `text` stops inside a script's quotes. Any other quote left open, or one that a curly quote was
/// meant to close, is a mistake: sending the line gets it explained. Two empty lines give up.
pub(super) fn is_in_script(text: &str) -> bool {
    let mut open = None;
    let mut bytes = text.bytes().peekable();
    while let Some(byte) = bytes.next() {
        match (open, byte) {
            (None, b'"' | b'\'') => open = Some(byte),
            (Some(b'"'), b'\\') => _ = bytes.next(),
            (Some(b'\''), b'\\') => _ = bytes.next_if_eq(&b'\''),
            (Some(quote), _) if byte == quote => open = None,
            _ => {}
        }
    }
    let has_curly_quote =
        !text.contains('\n') && text.chars().any(|c| matches!(c, '‘' | '’' | '“' | '”' | '＂' | '＇'));
    open.is_some() && takes_script(text) && !has_curly_quote && !text.ends_with("\n\n")
}

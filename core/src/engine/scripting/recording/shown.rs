//! A Lua value as a short literal. Looking at a value runs no Lua code and costs no budget.

use std::fmt::Write;

use redstep_lua::{Kind, Stack, number_argument};

/// A table gets no more entries once its text is this long.
const TEXT_BYTES: usize = 400;
const STRING_BYTES: usize = 200;
const NESTING: u32 = 3;
/// Looking for the fields of a table with more slots would take too long for each line.
const SLOTS: u64 = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Shown {
    /// What `type` gives.
    pub kind: &'static str,
    pub text: String,
}

impl Shown {
    /// The value at an absolute index.
    pub(super) fn of(stack: Stack, value: i32) -> Self {
        let mut text = String::new();
        write_value(stack, value, 0, &mut text);
        Self { kind: stack.type_name(value), text }
    }
}

fn write_value(stack: Stack, value: i32, depth: u32, text: &mut String) {
    match stack.kind(value) {
        Kind::Boolean => text.push_str(if stack.is_true(value) { "true" } else { "false" }),
        Kind::Number => text.push_str(&number_argument(stack.number(value)).to_text()),
        Kind::String => write_string(stack.check_bytes(value), text),
        Kind::Table if depth < NESTING && stack.reserve(4) => write_table(stack, value, depth + 1, text),
        Kind::Table => text.push_str("{…}"),
        Kind::Pointer => text.push_str("cjson.null"),
        _ => text.push_str(stack.type_name(value)),
    }
}

/// Readable UTF-8 stays as it is; other bytes get Lua's escapes.
fn write_string(bytes: &[u8], text: &mut String) {
    let is_boundary = |&end: &usize| bytes.get(end).is_none_or(|byte| byte & 0xc0 != 0x80);
    let end = (STRING_BYTES..STRING_BYTES + 4).find(is_boundary).unwrap_or(STRING_BYTES).min(bytes.len());
    text.push('"');
    for chunk in bytes[..end].utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\\' | '\n' | '\r' | '\t' => text.extend(character.escape_default()),
                _ if character.is_ascii_control() => _ = write!(text, "\\{:03}", character as u32),
                _ => text.push(character),
            }
        }
        chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\{byte}"));
    }
    text.push_str(if end < bytes.len() { "…\"" } else { "\"" });
}

fn write_table(stack: Stack, table: i32, depth: u32, text: &mut String) {
    let top = stack.top();
    text.push('{');
    let opened_at = text.len();
    // Starts an entry, and says whether there is room for it.
    let start_entry = |text: &mut String, is_wanted: bool| {
        text.push_str(if text.len() > opened_at { ", " } else { "" });
        let has_room = is_wanted && text.len() < TEXT_BYTES;
        text.push_str(if has_room { "" } else { "…" });
        has_room
    };
    'entries: {
        let mut listed = 0;
        loop {
            stack.get_item(table, listed + 1);
            if stack.kind(-1) == Kind::Nil {
                break;
            }
            if !start_entry(text, true) {
                break 'entries;
            }
            write_value(stack, top + 1, depth, text);
            stack.pop(1);
            listed += 1;
        }
        if stack.capacity(table) > SLOTS && !start_entry(text, false) {
            break 'entries;
        }
        // The nil that ended the list is the first key.
        while stack.next(table) {
            let position = if stack.kind(top + 1) == Kind::Number { stack.number(top + 1) } else { 0.0 };
            if !(1.0..=listed.into()).contains(&position) || position.fract() != 0.0 {
                if !start_entry(text, true) {
                    break 'entries;
                }
                write_key(stack, top + 1, depth, text);
                write_value(stack, top + 2, depth, text);
            }
            stack.pop(1);
        }
    }
    stack.set_top(top);
    text.push('}');
}

fn write_key(stack: Stack, key: i32, depth: u32, text: &mut String) {
    let name = if stack.kind(key) == Kind::String { stack.check_bytes(key) } else { b"" };
    let is_name = (1..=STRING_BYTES).contains(&name.len())
        && !name[0].is_ascii_digit()
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_name {
        text.push_str(&String::from_utf8_lossy(name));
    } else {
        text.push('[');
        write_value(stack, key, depth, text);
        text.push(']');
    }
    text.push_str(" = ");
}

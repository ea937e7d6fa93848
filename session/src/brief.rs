//! Commands, replies and values, cut to a size that can be drawn before any work is spent on them.

use redstep::console::{format_command, format_reply, readable};
use redstep::{Bytes, Reply};
use redstep_protocol::limits::DRAWN_BYTES;

/// Bytes in a label of the timeline or an item of a key.
pub(super) const LABEL_BYTES: usize = 240;
/// What one element costs an abridged reply or command beyond its bytes.
const ELEMENT_BYTES: usize = 8;

pub(super) fn line(text: &str) -> String {
    clip(text, DRAWN_BYTES)
}

pub(super) fn label(text: &str) -> String {
    clip(text, LABEL_BYTES).replace(['\r', '\n'], " ")
}

fn clip(text: &str, bytes: usize) -> String {
    if text.len() <= bytes { text.into() } else { format!("{}…", &text[..text.floor_char_boundary(bytes)]) }
}

/// A name or an element: UTF-8 as it is, other bytes as `\xNN`.
pub(super) fn value(bytes: &[u8]) -> String {
    escaped(bytes, LABEL_BYTES)
}

pub(super) fn escaped(bytes: &[u8], limit: usize) -> String {
    let mut text = String::new();
    // The few extra bytes keep the last character whole, and make a cut value too long for `clip`.
    for chunk in bytes[..bytes.len().min(limit + 4)].utf8_chunks() {
        for character in chunk.valid().chars() {
            match u8::try_from(character) {
                Ok(byte) if byte.is_ascii_control() => text.extend(byte.escape_ascii().map(char::from)),
                _ => text.push(character),
            }
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    clip(&text, limit)
}

/// A command for the timeline. A script's source gives way to its arguments.
pub(super) fn command(argv: &[Bytes]) -> String {
    const WORD_BYTES: usize = 60;
    let shorten = |(index, word): (usize, &Bytes)| match str::from_utf8(&word[..]) {
        _ if index == 0 => word[..word.len().min(WORD_BYTES)].to_ascii_uppercase().into(),
        Ok(source) if index == 1 && (argv[0].is("eval") || argv[0].is("eval_ro")) => {
            let words: Vec<_> = source.split_whitespace().take(WORD_BYTES).collect();
            clip(&words.join(" "), WORD_BYTES / 3).into()
        }
        Ok(text) => clip(text, WORD_BYTES).into(),
        Err(_) => word[..word.len().min(WORD_BYTES)].into(),
    };
    label(&format_command(&argv.iter().take(LABEL_BYTES).enumerate().map(shorten).collect::<Vec<_>>()))
}

/// A query of the database, whose name keeps the spelling that programs use.
pub(super) fn query(words: &[Bytes]) -> String {
    let mut text = command(words);
    text[..words[0].len()].make_ascii_lowercase();
    text
}

/// A command as it would be typed.
pub(super) fn typed(argv: &[Bytes]) -> String {
    format_command(&arguments(argv, DRAWN_BYTES))
}

/// As much of a command as fits in `room` bytes.
pub(super) fn arguments(argv: &[Bytes], mut room: usize) -> Vec<Bytes> {
    let mut shown = Vec::new();
    for word in argv {
        if word.len() > room {
            shown.push([&word[..room], b"..."].concat().into());
            break;
        }
        room = room.saturating_sub(word.len() + 1);
        shown.push(word.clone());
    }
    shown
}

/// A reply on one line.
pub(super) fn reply(reply: &Reply) -> String {
    let (reply, is_cut) = abridge(reply, LABEL_BYTES);
    let text = flatten(&reply) + if is_cut { "…" } else { "" };
    label(&readable(&text).unwrap_or(text))
}

/// As [`reply`], but with redis-cli's `(integer)`, for where the type is the point.
pub(super) fn reply_as_printed(shown: &Reply) -> String {
    if let Reply::Integer(_) = shown { format_reply(shown) } else { reply(shown) }
}

fn flatten(reply: &Reply) -> String {
    let list = |items: &[Reply]| items.iter().map(flatten).collect::<Vec<_>>().join(", ");
    match reply {
        Reply::Integer(number) => number.to_string(),
        Reply::Error(text) => text.to_text(),
        Reply::Frames(frames) => list(frames),
        Reply::Array(items) | Reply::Set(items) | Reply::Push(items) => format!("[{}]", list(items)),
        Reply::Map(entries) => {
            let pairs = entries.iter().map(|(key, value)| format!("{} => {}", flatten(key), flatten(value)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        _ => format_reply(reply),
    }
}

/// The start of `reply`, in about `bytes`, and whether anything was left out.
pub(super) fn abridge(reply: &Reply, bytes: usize) -> (Reply, bool) {
    let mut abridger = Abridger { room: bytes, is_cut: false };
    (abridger.reply(reply, 0), abridger.is_cut)
}

struct Abridger {
    room: usize,
    is_cut: bool,
}

impl Abridger {
    fn reply(&mut self, reply: &Reply, depth: usize) -> Reply {
        // Each level indents every line beneath it.
        self.room = self.room.saturating_sub(ELEMENT_BYTES + depth * 3);
        match reply {
            Reply::Bulk(text) => Reply::Bulk(self.text(text)),
            Reply::Status(text) => Reply::Status(self.text(text)),
            Reply::Error(text) => Reply::Error(self.text(text)),
            Reply::BigNumber(text) => Reply::BigNumber(self.text(text)),
            Reply::Verbatim { format, text } => Reply::Verbatim { format: *format, text: self.text(text) },
            Reply::Array(items) => Reply::Array(self.items(items, depth + 1)),
            Reply::Set(items) => Reply::Set(self.items(items, depth + 1)),
            Reply::Push(items) => Reply::Push(self.items(items, depth + 1)),
            Reply::Frames(items) => Reply::Frames(self.items(items, depth)),
            Reply::Map(entries) => {
                let entry = |(key, value): &(Reply, Reply)| {
                    self.has_room().then(|| (self.reply(key, depth + 1), self.reply(value, depth + 1)))
                };
                Reply::Map(entries.iter().map_while(entry).collect())
            }
            small => small.clone(),
        }
    }

    fn items(&mut self, items: &[Reply], depth: usize) -> Vec<Reply> {
        items.iter().map_while(|item| self.has_room().then(|| self.reply(item, depth))).collect()
    }

    fn text(&mut self, text: &Bytes) -> Bytes {
        let length = text.len().min(self.room).min(DRAWN_BYTES);
        self.room -= length;
        self.is_cut |= length < text.len();
        if length < text.len() { text[..length].into() } else { text.clone() }
    }

    fn has_room(&mut self) -> bool {
        self.is_cut |= self.room == 0;
        self.room > 0
    }
}

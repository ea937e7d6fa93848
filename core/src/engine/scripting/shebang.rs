//! The `#!lua` line of scripts and libraries, and the flags that it or a function declares.

use crate::engine::commands::prelude::*;
use crate::words::split_line;

/// In the order in which FUNCTION LIST gives them. The last three mean nothing on a lone server.
const FLAG_NAMES: [&str; 5] =
    ["no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys"];

/// One bit for each of `FLAG_NAMES`.
#[derive(Clone, Copy, Default)]
pub(super) struct Flags(u8);

impl Flags {
    /// These flags and the first whose name `is_named` accepts.
    pub fn with(self, is_named: impl Fn(&[u8]) -> bool) -> Option<Self> {
        FLAG_NAMES.iter().position(|name| is_named(name.as_bytes())).map(|bit| Self(self.0 | 1 << bit))
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        (0..).zip(FLAG_NAMES).filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, name)| name)
    }

    pub fn forbids_writes(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn allows_out_of_memory(self) -> bool {
        self.0 & 0b11 != 0
    }
}

/// The first line, and the rest from its line break on, so that lines keep their numbers.
fn split_first_line(text: &[u8]) -> Option<(&[u8], &[u8])> {
    text.iter().position(|&byte| byte == b'\n').map(|end| text.split_at(end))
}

/// The flags of a script, if it has a shebang, and its code.
pub(super) fn of_script(body: &[u8]) -> Result<(Option<Flags>, &[u8])> {
    if !body.starts_with(b"#!") {
        return Ok((None, body));
    }
    let (line, code) = split_first_line(body).ok_or("ERR Invalid script shebang")?;
    let words = split_line(line).map_err(|_| "ERR Invalid engine in script shebang")?;
    if *words[0] != *b"#!lua" {
        return Err(CommandError::quoting("ERR Unexpected engine in script shebang: {}", &[&words[0]]));
    }
    let mut flags = Flags::default();
    for word in &words[1..] {
        let unknown = || CommandError::quoting("ERR Unknown lua shebang option: {}", &[word]);
        let list = word.strip_prefix(b"flags=").ok_or_else(unknown)?;
        for wanted in list.split(|&byte| byte == b',').filter(|_| !list.is_empty()) {
            let unexpected = || CommandError::quoting("ERR Unexpected flag in script shebang: {}", &[wanted]);
            flags = flags.with(|name| name == wanted).ok_or_else(unexpected)?;
        }
    }
    Ok((Some(flags), code))
}

/// The name of a library, and its code.
pub(super) fn of_library(text: &[u8]) -> Result<(Bytes, &[u8])> {
    const INVALID: &str = "ERR Invalid library metadata";
    if !text.starts_with(b"#!") {
        return Err("ERR Missing library metadata".into());
    }
    let (line, code) = split_first_line(text).ok_or(INVALID)?;
    let words = split_line(line).map_err(|_| INVALID)?;
    let mut name = None;
    for word in &words[1..] {
        let Some((_, value)) = word.split_at_checked(5).filter(|(key, _)| key.eq_ignore_ascii_case(b"name="))
        else {
            return Err(CommandError::quoting("ERR Invalid metadata value given: {}", &[word]));
        };
        if name.replace(value).is_some() {
            return Err("ERR Invalid metadata value, name argument was given multiple times".into());
        }
    }
    let name = name.ok_or("ERR Library name was not given")?;
    check_name(name)?;
    if !words[0].is("#!lua") {
        return Err(CommandError::quoting("ERR Engine '{}' not found", &[&words[0][2..]]));
    }
    Ok((name.into(), code))
}

/// Redis says "library" of a function's name too.
pub(super) fn check_name(name: &[u8]) -> Result<(), &'static str> {
    if !name.is_empty() && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Ok(());
    }
    Err("ERR Library names can only contain letters, numbers, or underscores(_) and must be at least one \
         character long")
}

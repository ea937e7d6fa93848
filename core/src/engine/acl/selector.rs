//! One set of permissions: commands, keys and channels. A user has one, and may have more in brackets.

use super::Denial;
use crate::Bytes;
use crate::engine::glob;
use crate::engine::table::{self, CATEGORIES, Command, Group, Unresolved, flag};

/// Why a rule is refused, in Redis's words.
pub(super) type Problem = &'static str;

pub(super) const SYNTAX: Problem = "Syntax error";
const UNKNOWN: Problem = "Unknown command or category name in ACL";

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Selector {
    /// What holds for a command that no rule names.
    all_commands: bool,
    /// Of those that name a command, the last one decides.
    rules: Vec<Rule>,
    all_keys: bool,
    keys: Vec<KeyPattern>,
    all_channels: bool,
    channels: Vec<Bytes>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Rule {
    allows: bool,
    /// In lower case: `get`, `client|id`, `select|0` or `@read`.
    name: Bytes,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct KeyPattern {
    pattern: Bytes,
    read: bool,
    write: bool,
}

impl Selector {
    pub(super) fn new(all_channels: bool) -> Self {
        Self { all_channels, ..Self::default() }
    }

    pub(super) fn everything() -> Self {
        Self { all_commands: true, all_keys: true, ..Self::new(true) }
    }

    pub(super) fn apply(&mut self, rule: &[u8]) -> Result<(), Problem> {
        match (&rule.to_ascii_lowercase()[..], rule) {
            (b"allkeys" | b"~*", _) => (self.all_keys, self.keys) = (true, Vec::new()),
            (b"resetkeys", _) => (self.all_keys, self.keys) = (false, Vec::new()),
            (b"allchannels" | b"&*", _) => (self.all_channels, self.channels) = (true, Vec::new()),
            (b"resetchannels", _) => (self.all_channels, self.channels) = (false, Vec::new()),
            (b"allcommands" | b"+@all", _) => (self.all_commands, self.rules) = (true, Vec::new()),
            (b"nocommands" | b"-@all", _) => (self.all_commands, self.rules) = (false, Vec::new()),
            ([b'+', name @ ..], _) => self.add_rule(true, name)?,
            ([b'-', name @ ..], _) => self.add_rule(false, name)?,
            (_, [b'~' | b'%', ..]) => self.add_keys(rule)?,
            (_, [b'&', pattern @ ..]) => self.add_channels(pattern)?,
            _ => return Err(SYNTAX),
        }
        Ok(())
    }

    fn add_rule(&mut self, allows: bool, name: &[u8]) -> Result<(), Problem> {
        let words: Vec<Bytes> = name.split(|&byte| byte == b'|').map(Bytes::from).collect();
        let is_debug = words[0].is("debug");
        let takes_any_word =
            || is_debug || table::find(&words[0]).is_none_or(|command| command.subcommands.is_empty());
        match (name, &words[..]) {
            ([b'@', category @ ..], _) if CATEGORIES.iter().any(|known| known.as_bytes() == category) => {}
            (_, [_]) if is_known(&words) => {}
            (_, [_, word]) if allows && word.is_empty() && is_known(&words[..1]) => return Err(SYNTAX),
            (_, [_, _]) if (is_debug || is_known(&words)) && (allows || !takes_any_word()) => {}
            (_, [_, _, _]) if allows && !takes_any_word() && is_known(&words[..2]) => {
                return Err("Allowing first-arg of a subcommand is not supported");
            }
            _ => return Err(UNKNOWN),
        }
        self.rules.retain(|old| !matches!(old.name.strip_prefix(name), Some([] | [b'|', ..])));
        self.rules.push(Rule { allows, name: name.into() });
        Ok(())
    }

    /// Takes `~pattern`, or `%R~pattern` with R, W or both.
    fn add_keys(&mut self, rule: &[u8]) -> Result<(), Problem> {
        if self.all_keys {
            return Err(
                "Adding a pattern after the * pattern (or the 'allkeys' flag) is not valid and does not \
                        have any effect. Try 'resetkeys' to start with an empty list of patterns",
            );
        }
        let mut parts = rule.splitn(2, |&byte| byte == b'~');
        let (letters, pattern) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let letters = letters.strip_prefix(b"%").unwrap_or(b"RW").to_ascii_uppercase();
        if letters.is_empty() || !letters.iter().all(|letter| b"RW".contains(letter)) || has_space(pattern) {
            return Err(SYNTAX);
        }
        let (read, write) = (letters.contains(&b'R'), letters.contains(&b'W'));
        match self.keys.iter_mut().find(|old| *old.pattern == *pattern) {
            Some(old) => (old.read, old.write) = (old.read || read, old.write || write),
            None => self.keys.push(KeyPattern { pattern: pattern.into(), read, write }),
        }
        Ok(())
    }

    fn add_channels(&mut self, pattern: &[u8]) -> Result<(), Problem> {
        if self.all_channels {
            return Err(
                "Adding a pattern after the * pattern (or the 'allchannels' flag) is not valid and does \
                        not have any effect. Try 'resetchannels' to start with an empty list of channels",
            );
        }
        if has_space(pattern) {
            return Err(SYNTAX);
        }
        if !self.channels.iter().any(|old| **old == *pattern) {
            self.channels.push(pattern.into());
        }
        Ok(())
    }

    /// How many rules and patterns it holds.
    pub(super) fn size(&self) -> usize {
        self.rules.len() + self.keys.len() + self.channels.len()
    }

    pub(super) fn check(&self, command: &Command, argv: &[Bytes]) -> Result<(), Denial> {
        if !self.allows_command(command, argv) {
            return Err(Denial::Command);
        }
        if command.group == Group::PubSub {
            let channels = match command.name {
                "publish" | "spublish" => &argv[1..2],
                "subscribe" | "ssubscribe" | "psubscribe" => &argv[1..],
                _ => &[],
            };
            let is_denied = |channel: &Bytes| !self.allows_channel(channel, command.name == "psubscribe");
            let denied = channels.iter().position(is_denied);
            return denied.map_or(Ok(()), |at| Err(Denial::Channel(at, channels[at].clone())));
        }
        if self.all_keys {
            return Ok(());
        }
        let keys = command.keys.of(argv).unwrap_or_default();
        for (at, (key, used)) in keys.into_iter().zip(command.key_uses(argv)).enumerate() {
            let suffices =
                |rule: &&KeyPattern| (rule.read || !used.reads()) && (rule.write || !used.writes());
            if !self.keys.iter().filter(suffices).any(|rule| glob::matches(&rule.pattern, key)) {
                return Err(Denial::Key(at, key.clone()));
            }
        }
        Ok(())
    }

    fn allows_command(&self, command: &Command, argv: &[Bytes]) -> bool {
        // Whatever is said of a container holds for its subcommands.
        let container = table::find(&argv[0]).unwrap_or(command);
        let names_it =
            |rule: &&Rule| match (&rule.name[..], rule.name.strip_prefix(container.name.as_bytes())) {
                ([b'@', category @ ..], _) => {
                    str::from_utf8(category).is_ok_and(|name| command.is_in(name) || container.is_in(name))
                }
                (_, Some([])) => true,
                (_, Some([b'|', word @ ..])) => {
                    argv.get(1).is_some_and(|first| first.eq_ignore_ascii_case(word))
                }
                _ => false,
            };
        command.is(flag::NO_AUTH)
            || self.rules.iter().rfind(names_it).map_or(self.all_commands, |rule| rule.allows)
    }

    /// A pattern has to be one of the allowed ones, letter for letter.
    pub(super) fn allows_channel(&self, name: &Bytes, is_pattern: bool) -> bool {
        let allows =
            |allowed: &Bytes| if is_pattern { allowed == name } else { glob::matches(allowed, name) };
        self.all_channels || self.channels.iter().any(allows)
    }

    pub(super) fn reads_every_key(&self) -> bool {
        self.all_keys || self.keys.iter().any(|rule| rule.read && rule.pattern.is("*"))
    }

    pub fn describe_commands(&self) -> Vec<u8> {
        let sign = |allows| if allows { &b"+"[..] } else { b"-" };
        let rules = self.rules.iter().map(|rule| [sign(rule.allows), &rule.name].concat());
        joined([[sign(self.all_commands), b"@all"].concat()].into_iter().chain(rules))
    }

    pub fn describe_keys(&self) -> Vec<u8> {
        let describe = |rule: &KeyPattern| match (rule.read, rule.write) {
            (true, false) => [b"%R~", &rule.pattern[..]].concat(),
            (false, true) => [b"%W~", &rule.pattern[..]].concat(),
            _ => [b"~", &rule.pattern[..]].concat(),
        };
        if self.all_keys { b"~*".into() } else { joined(self.keys.iter().map(describe)) }
    }

    pub fn describe_channels(&self) -> Vec<u8> {
        let describe = |pattern: &Bytes| [b"&", &pattern[..]].concat();
        if self.all_channels { b"&*".into() } else { joined(self.channels.iter().map(describe)) }
    }

    /// The rules that make this selector, as ACL LIST gives them.
    pub(super) fn describe(&self) -> Vec<u8> {
        let reset = if self.all_channels { Vec::new() } else { b"resetchannels".into() };
        joined([self.describe_keys(), reset, self.describe_channels(), self.describe_commands()])
    }
}

/// Rules written for Redis may name commands that Redstep leaves out.
fn is_known(words: &[Bytes]) -> bool {
    !matches!(table::resolve(words), Err(Unresolved::Unknown(_)))
}

pub(crate) fn has_space(text: &[u8]) -> bool {
    text.iter().any(|byte| b"\0 \t\n\x0b\x0c\r".contains(byte))
}

/// The parts that are not empty, with spaces between them.
pub(super) fn joined(parts: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(&b' ')
}

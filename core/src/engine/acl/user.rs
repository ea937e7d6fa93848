//! A user: its flags, passwords and selectors, and the rules of ACL SETUSER that change them.

use std::fmt::Write;

use sha2::{Digest, Sha256};

use super::Denial;
use super::selector::{Problem, Selector, joined};
use crate::Bytes;
use crate::engine::error::{CommandError, Result};
use crate::engine::table::Command;
use crate::limits::ACL_RULES;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct User {
    enabled: bool,
    /// Any password will do.
    pub no_password: bool,
    skips_sanitizing: bool,
    /// SHA-256 in lower-case hexadecimal.
    pub passwords: Vec<Bytes>,
    pub root: Selector,
    pub selectors: Vec<Selector>,
}

impl User {
    /// One that may do nothing. `all_channels` is the setting `acl-pubsub-default`.
    pub fn new(all_channels: bool) -> Self {
        Self { root: Selector::new(all_channels), ..Self::default() }
    }

    /// The user `default` of a new server.
    pub(super) fn unrestricted() -> Self {
        Self { enabled: true, no_password: true, root: Selector::everything(), ..Self::default() }
    }

    /// After an error the user is half changed, so apply them to a copy.
    pub fn apply_rules(&mut self, words: &[Bytes], all_channels: bool) -> Result<()> {
        for rule in join_brackets(words)? {
            self.apply(&rule, all_channels).map_err(|problem| {
                CommandError::quoting(
                    "ERR Error in ACL SETUSER modifier '{}': {}",
                    &[&rule, problem.as_bytes()],
                )
            })?;
            if self.size() > ACL_RULES {
                return Err(too_many_rules());
            }
        }
        Ok(())
    }

    /// Its passwords, selectors, rules and patterns. One check may go through them all.
    pub(super) fn size(&self) -> usize {
        self.passwords.len() + self.all_selectors().map(|selector| 1 + selector.size()).sum::<usize>()
    }

    fn apply(&mut self, rule: &[u8], all_channels: bool) -> Result<(), Problem> {
        match (&rule.to_ascii_lowercase()[..], rule) {
            (b"", _) => {}
            (b"on", _) => self.enabled = true,
            (b"off", _) => self.enabled = false,
            (b"sanitize-payload", _) => self.skips_sanitizing = false,
            (b"skip-sanitize-payload", _) => self.skips_sanitizing = true,
            (b"nopass", _) => (self.no_password, self.passwords) = (true, Vec::new()),
            (b"resetpass", _) => (self.no_password, self.passwords) = (false, Vec::new()),
            (b"clearselectors", _) => self.selectors.clear(),
            (b"reset", _) => *self = Self::new(all_channels),
            (_, [b'>', password @ ..]) => self.add_password(digest(password)),
            (_, [b'#', hash @ ..]) => self.add_password(check_digest(hash)?),
            (_, [b'<', password @ ..]) => self.remove_password(&digest(password))?,
            (_, [b'!', hash @ ..]) => self.remove_password(&check_digest(hash)?)?,
            (_, [b'(', rules @ .., b')']) => {
                let mut selector = Selector::new(all_channels);
                // One rule more than a user may have is enough to refuse it.
                for rule in rules.split(u8::is_ascii_whitespace).filter(|rule| !rule.is_empty()) {
                    if selector.size() <= ACL_RULES {
                        selector.apply(rule)?;
                    }
                }
                self.selectors.push(selector);
            }
            _ => self.root.apply(rule)?,
        }
        Ok(())
    }

    /// What the setting `requirepass` does. An empty password means none.
    pub(super) fn require_password(&mut self, password: &[u8]) {
        self.no_password = password.is_empty();
        self.passwords = Vec::from_iter((!self.no_password).then(|| digest(password)));
    }

    fn add_password(&mut self, digest: Bytes) {
        self.no_password = false;
        if !self.passwords.contains(&digest) {
            self.passwords.push(digest);
        }
    }

    fn remove_password(&mut self, digest: &Bytes) -> Result<(), Problem> {
        let at = self.passwords.iter().position(|known| known == digest);
        self.passwords
            .remove(at.ok_or("The password you are trying to remove from the user does not exist")?);
        Ok(())
    }

    pub(super) fn accepts(&self, password: &[u8]) -> bool {
        self.enabled && (self.no_password || self.passwords.contains(&digest(password)))
    }

    pub(super) fn needs_no_sign_in(&self) -> bool {
        self.enabled && self.no_password
    }

    pub(super) fn all_selectors(&self) -> impl Iterator<Item = &Selector> {
        [&self.root].into_iter().chain(&self.selectors)
    }

    /// One selector has to allow all of the command. Otherwise the one that came furthest says why not.
    pub fn check(&self, command: &Command, argv: &[Bytes]) -> Result<(), Denial> {
        let mut furthest = Denial::Command;
        for selector in self.all_selectors() {
            match selector.check(command, argv) {
                Ok(()) => return Ok(()),
                Err(denial) => furthest = furthest.max(denial),
            }
        }
        Err(furthest)
    }

    pub fn flags(&self) -> impl Iterator<Item = &'static str> + use<> {
        let sanitizing = if self.skips_sanitizing { "skip-sanitize-payload" } else { "sanitize-payload" };
        [if self.enabled { "on" } else { "off" }]
            .into_iter()
            .chain(self.no_password.then_some("nopass"))
            .chain([sanitizing])
    }

    /// The rules that make this user, as ACL LIST gives them.
    pub fn describe(&self) -> Vec<u8> {
        let mut parts: Vec<Vec<u8>> = self.flags().map(Vec::from).collect();
        parts.extend(self.passwords.iter().map(|digest| [b"#", &digest[..]].concat()));
        parts.push(self.root.describe());
        parts.extend(self.selectors.iter().map(|selector| [b"(", &selector.describe()[..], b")"].concat()));
        joined(parts)
    }
}

fn too_many_rules() -> CommandError {
    CommandError::limit("one user", ACL_RULES as u64, "rules")
}

/// A selector may come as several words, from `(+get` to `~key)`.
fn join_brackets(words: &[Bytes]) -> Result<Vec<Vec<u8>>> {
    let (mut rules, mut words) = (Vec::new(), words.iter());
    while let Some(first) = words.next() {
        let mut rule = first.to_vec();
        while first.starts_with(b"(") && !rule.ends_with(b")") {
            let unmatched = || {
                CommandError::quoting("ERR Unmatched parenthesis in acl selector starting at '{}'.", &[first])
            };
            rule.push(b' ');
            rule.extend_from_slice(words.next().ok_or_else(unmatched)?);
        }
        rules.push(rule);
    }
    Ok(rules)
}

fn digest(password: &[u8]) -> Bytes {
    let mut text = String::new();
    Sha256::digest(password).iter().for_each(|byte| _ = write!(text, "{byte:02x}"));
    text.into()
}

fn check_digest(text: &[u8]) -> Result<Bytes, Problem> {
    if text.len() == 64 && text.iter().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f')) {
        return Ok(text.into());
    }
    Err("The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters")
}

//! Error replies.

use std::borrow::Cow;
use std::fmt;

use super::Reply;

pub(crate) type Result<T, E = CommandError> = std::result::Result<T, E>;

/// The whole text of an error reply, code included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandError(Cow<'static, [u8]>);

pub(crate) const SYNTAX: CommandError = CommandError::new("ERR syntax error");
pub(crate) const WRONG_TYPE: CommandError =
    CommandError::new("WRONGTYPE Operation against a key holding the wrong kind of value");
pub(crate) const NOT_INTEGER: CommandError = CommandError::new("ERR value is not an integer or out of range");
pub(crate) const NOT_FLOAT: CommandError = CommandError::new("ERR value is not a valid float");
pub(crate) const NOT_POSITIVE: CommandError =
    CommandError::new("ERR value is out of range, must be positive");
pub(crate) const NO_SUCH_KEY: CommandError = CommandError::new("ERR no such key");
pub(crate) const NOT_FROM_SCRIPT: CommandError =
    CommandError::new("ERR This Redis command is not allowed from script");
pub(crate) const OUT_OF_MEMORY: CommandError =
    CommandError::new("OOM command not allowed when used memory > 'maxmemory'.");

impl CommandError {
    pub const fn new(text: &'static str) -> Self {
        Self(Cow::Borrowed(text.as_bytes()))
    }

    /// `template` with each `{}` replaced by one of `words`, which need not be UTF-8.
    /// As in Redis's messages, a word ends at its first zero byte.
    pub fn quoting(template: &str, words: &[&[u8]]) -> Self {
        let mut words = words.iter();
        let mut text = Vec::new();
        for piece in template.split("{}") {
            text.extend_from_slice(piece.as_bytes());
            text.extend(words.next().into_iter().flat_map(|word| word.iter().take_while(|&&byte| byte != 0)));
        }
        Self(Cow::Owned(text))
    }

    pub fn arity(command: &str) -> Self {
        Self::quoting("ERR wrong number of arguments for '{}' command", &[command.as_bytes()])
    }

    /// One of Redstep's own limits, which has a code that no Redis error has.
    pub fn limit(what: &str, bound: u64, unit: &str) -> Self {
        format!("REDSTEP {what} would exceed Redstep's limit of {bound} {unit}").into()
    }

    pub fn text(&self) -> &[u8] {
        &self.0
    }
}

impl From<&'static str> for CommandError {
    fn from(text: &'static str) -> Self {
        Self::new(text)
    }
}

impl From<String> for CommandError {
    fn from(text: String) -> Self {
        Self(Cow::Owned(text.into_bytes()))
    }
}

impl From<CommandError> for Reply {
    fn from(error: CommandError) -> Self {
        let one_line = error.0.iter().map(|&byte| if matches!(byte, b'\r' | b'\n') { b' ' } else { byte });
        Self::Error(one_line.collect::<Vec<_>>().into())
    }
}

/// Says which of Redstep's [`Limits`](crate::Limits) refused a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LimitError(pub(crate) CommandError);

impl fmt::Display for LimitError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(self.0.text()))
    }
}

impl std::error::Error for LimitError {}

//! A cursor over a command's arguments.

use super::error::{CommandError, NOT_FLOAT, NOT_INTEGER, Result, SYNTAX};
use super::number::{parse_double, parse_integer};
use crate::Bytes;

/// The words after the command's name (and subcommand) that are still unread.
/// Reading past the end is a syntax error.
#[derive(Clone, Copy)]
pub(crate) struct Args<'a>(pub &'a [Bytes]);

impl<'a> Args<'a> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn next(&mut self) -> Result<&'a Bytes> {
        self.optional().ok_or(SYNTAX)
    }

    pub fn optional(&mut self) -> Option<&'a Bytes> {
        self.0.split_off_first()
    }

    pub fn take_last(&mut self) -> Result<&'a Bytes> {
        self.0.split_off_last().ok_or(SYNTAX)
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [Bytes]> {
        self.0.split_off(..count).ok_or(SYNTAX)
    }

    pub fn rest(self) -> &'a [Bytes] {
        self.0
    }

    /// Takes the next word if it is `option`, in any letter case.
    pub fn eat(&mut self, option: &str) -> bool {
        self.eat_with(option, 0)
    }

    /// Like `eat`, but only if at least `values` more words follow.
    pub fn eat_with(&mut self, option: &str, values: usize) -> bool {
        self.len() > values && self.0[0].is(option) && self.optional().is_some()
    }

    /// Takes the next word if it is one of `options`, and gives what it stands for.
    pub fn choose<T: Copy>(&mut self, options: &[(&str, T)]) -> Option<T> {
        options.iter().find(|(option, _)| self.eat(option)).map(|&(_, meaning)| meaning)
    }

    pub fn integer(&mut self) -> Result<i64> {
        self.next()?.integer()
    }

    /// An integer of at least `least`; anything else is `error`.
    pub fn at_least(&mut self, least: i64, error: impl Into<CommandError>) -> Result<i64> {
        parse_integer(self.next()?).filter(|&number| number >= least).ok_or_else(|| error.into())
    }

    pub fn integer_between(&mut self, least: i64, most: i64) -> Result<i64> {
        match self.integer()? {
            number if (least..=most).contains(&number) => Ok(number),
            _ => Err(format!("ERR value is out of range, value must between {least} and {most}").into()),
        }
    }

    pub fn finish(self) -> Result<()> {
        if self.is_empty() { Ok(()) } else { Err(SYNTAX) }
    }
}

/// An argument as a number, with Redis's errors.
pub(crate) trait Numeric {
    fn integer(&self) -> Result<i64>;
    fn double(&self) -> Result<f64>;
}

impl Numeric for Bytes {
    fn integer(&self) -> Result<i64> {
        parse_integer(self).ok_or(NOT_INTEGER)
    }

    fn double(&self) -> Result<f64> {
        parse_double(self).ok_or(NOT_FLOAT)
    }
}

/// A count as a size, the same with 32-bit and 64-bit pointers. No collection is larger.
pub(crate) fn to_size(count: i64) -> usize {
    count.clamp(0, u32::MAX.into()) as usize
}

/// The positions from `start` to `stop`, both included, where negative ones count from the end.
pub(crate) fn index_range(start: i64, stop: i64, len: usize) -> std::ops::Range<usize> {
    let from_front = |index: i64| if index < 0 { index + len as i64 } else { index };
    let end = to_size(from_front(stop).saturating_add(1)).min(len);
    to_size(from_front(start)).min(end)..end
}

//! Where a command's keys are among its words.

use crate::Bytes;
use crate::engine::args::to_size;
use crate::engine::number::parse_integer;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keys {
    None,
    Range {
        first: u8,
        last: i8,
        step: u8,
    },
    /// The word at this position says how many keys follow it.
    Counted(u8),
    /// The first argument says how many keys follow it, each with a value.
    CountedPairs,
    /// A destination, a count, and that many sources.
    DestinationAndCounted,
    /// The first half of what follows STREAMS.
    Streams,
    /// The first argument, and what follows STORE.
    Sort,
    /// The first argument, and what follows STORE or STOREDIST after a circle.
    Radius,
}

impl Keys {
    /// Visits the keys that `of` gives. Every command passes here, so the usual case builds no list.
    pub fn each<'a>(self, argv: &'a [Bytes], visit: impl FnMut(&'a Bytes)) {
        match self {
            Self::None => {}
            Self::Range { first: 1, last: 1, .. } => argv.get(1).into_iter().for_each(visit),
            _ => self.of(argv).into_iter().flatten().for_each(visit),
        }
    }

    /// The keys among `argv`, or `None` if it is too malformed to tell.
    pub fn of(self, argv: &[Bytes]) -> Option<Vec<&Bytes>> {
        let counted = |at: usize| {
            let count = leading_count(argv.get(at)?)?;
            argv[at + 1..].get(..to_size(count))
        };
        let after = |word: &str| argv.iter().skip(1).position(|arg| arg.is(word)).map(|at| &argv[at + 2..]);
        Some(match self {
            Self::None => Vec::new(),
            Self::Range { first, last, step } => {
                let last = if last < 0 { argv.len().checked_add_signed(last.into())? } else { last as usize };
                argv.get(first.into()..=last)?.iter().step_by(step.into()).collect()
            }
            Self::Counted(at) => counted(at.into())?.iter().collect(),
            Self::CountedPairs => {
                let words = to_size(parse_integer(argv.get(1)?)?.checked_mul(2)?);
                argv[2..].get(..words)?.iter().step_by(2).collect()
            }
            Self::Radius => {
                let store =
                    argv.get(5..)?.windows(2).rfind(|pair| pair[0].is("store") || pair[0].is("storedist"));
                argv.get(1).into_iter().chain(store.map(|pair| &pair[1])).collect()
            }
            Self::DestinationAndCounted => argv.get(1).into_iter().chain(counted(2)?).collect(),
            Self::Streams => {
                let keys_and_ids = after("streams").filter(|words| !words.is_empty())?;
                keys_and_ids[..keys_and_ids.len() / 2].iter().collect()
            }
            Self::Sort => {
                let store = argv.get(2..)?.windows(2).rfind(|pair| pair[0].is("store"));
                argv.get(1).into_iter().chain(store.map(|pair| &pair[1])).collect()
            }
        })
    }
}

/// Redis looks for keys before it checks their count, and reads only the digits that it starts with.
fn leading_count(word: &[u8]) -> Option<i64> {
    let word = word.strip_prefix(b"+").unwrap_or(word);
    let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
    str::from_utf8(&word[..digits]).ok()?.parse().ok()
}

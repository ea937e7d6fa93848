//! Acting on a string only if it still holds what the caller expects.

use xxhash_rust::xxh3::xxh3_64;

use super::prelude::*;
use crate::engine::values::Str;

const DIGEST_DIGITS: usize = 16;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    Group::String.command("delex", -2, WRITE | FAST, Sees::Depends(reveals::condition), delex).key().syntax("key [IFEQ value|IFNE value|IFDEQ digest|IFDNE digest]")
        .about("Delete a key if its string passes a comparison.", "仅在字符串满足比较条件时删除键。"),
    Group::String.command("digest", 2, READONLY | FAST, Sees::Spelling, digest).key().syntax("key")
        .about("Give a string's hash, for IFDEQ and IFDNE.", "返回字符串的摘要，供 IFDEQ 和 IFDNE 使用。"),
];

/// IFEQ or one of its siblings.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Comparison {
    pub wants_equal: bool,
    by_digest: bool,
}

impl Comparison {
    /// Takes the next word if it names a comparison.
    pub fn parse(args: &mut Args) -> Option<Self> {
        let names = [
            ("ifeq", (true, false)),
            ("ifne", (false, false)),
            ("ifdeq", (true, true)),
            ("ifdne", (false, true)),
        ];
        args.choose(&names).map(|(wants_equal, by_digest)| Self { wants_equal, by_digest })
    }

    /// A missing key equals nothing.
    pub fn holds(self, ctx: &mut Context, key: &Bytes, expected: &Bytes) -> Result<bool> {
        let Some(string) = ctx.get::<Str>(key)? else { return Ok(!self.wants_equal) };
        if !self.by_digest {
            return Ok((**string == **expected) == self.wants_equal);
        }
        if expected.len() != DIGEST_DIGITS {
            return Err(format!("ERR must be exactly {DIGEST_DIGITS} hexadecimal characters").into());
        }
        Ok(digest_of(ctx, key)?.is_some_and(|digest| expected.is(&digest)) == self.wants_equal)
    }
}

fn digest_of(ctx: &mut Context, key: &Bytes) -> Result<Option<String>> {
    let Some(string) = ctx.get::<Str>(key)? else { return Ok(None) };
    let (hash, len) = (xxh3_64(string), string.len());
    ctx.charge(len / 32);
    Ok(Some(format!("{hash:0DIGEST_DIGITS$x}")))
}

fn digest(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    Ok(digest_of(ctx, args.next()?)?.map(Reply::bulk).into())
}

fn delex(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    if !matches!(args.len(), 0 | 2) {
        return Err(CommandError::arity("delex"));
    }
    if !args.is_empty() && ctx.entry(key).is_some() {
        ctx.get::<Str>(key).map_err(|_| "ERR Key should be of string type if conditions are specified")?;
        let comparison =
            Comparison::parse(&mut args).ok_or("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE")?;
        if !comparison.holds(ctx, key, args.next()?)? {
            return Ok(false.into());
        }
    }
    Ok(ctx.delete(key).into())
}

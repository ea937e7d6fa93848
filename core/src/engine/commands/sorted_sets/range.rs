//! Reading, counting, storing and removing a range of members.

use std::ops::Range;

use super::super::prelude::*;
use super::members_reply;
use crate::engine::number::read_double;
use crate::engine::values::SortedSet;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum By {
    Rank,
    Score,
    Lex,
}

/// One end of a range of scores or names.
#[derive(Clone, Copy)]
enum Bound<'a> {
    Score { score: f64, open: bool },
    Name { name: &'a [u8], open: bool },
    BeforeAll,
    AfterAll,
}

impl<'a> Bound<'a> {
    fn parse(word: &'a [u8], by: By) -> Result<Self> {
        let (open, rest) = word.strip_prefix(b"(").map_or((false, word), |rest| (true, rest));
        match (by, word) {
            (By::Lex, b"-") => Ok(Self::BeforeAll),
            (By::Lex, b"+") => Ok(Self::AfterAll),
            (By::Lex, [b'[' | b'(', name @ ..]) => Ok(Self::Name { name, open }),
            (By::Lex, _) => Err("ERR min or max not valid string range item".into()),
            _ => Ok(Self::Score {
                score: parse_bound_score(rest).ok_or("ERR min or max is not a float")?,
                open,
            }),
        }
    }

    /// The rank at which a range starts, or with `is_upper`, the rank just past its end.
    fn rank(self, set: &SortedSet, is_upper: bool) -> usize {
        match self {
            Self::Score { score, open } => {
                set.count_before(&|_, other| other < score || (other == score && open != is_upper))
            }
            Self::Name { name, open } => {
                set.count_before(&|other, _| **other < *name || (**other == *name && open != is_upper))
            }
            Self::BeforeAll => 0,
            Self::AfterAll => set.len(),
        }
    }
}

/// Bounds are read more loosely than scores: spaces may lead, nothing at all is zero, and overflow is infinity.
fn parse_bound_score(text: &[u8]) -> Option<f64> {
    let spaces = text.len() - text.trim_ascii_start().len();
    let (score, length) =
        read_double(&text[spaces..]).map_or((0.0, 0), |(score, length)| (score, spaces + length));
    (length == text.len() && !score.is_nan()).then_some(score)
}

enum Span<'a> {
    Ranks(i64, i64),
    Between(Bound<'a>, Bound<'a>),
}

impl<'a> Span<'a> {
    fn parse(low: &'a Bytes, high: &'a Bytes, by: By) -> Result<Self> {
        Ok(match by {
            By::Rank => Self::Ranks(low.integer()?, high.integer()?),
            _ => Self::Between(Bound::parse(low, by)?, Bound::parse(high, by)?),
        })
    }

    fn ranks(&self, set: &SortedSet) -> Range<usize> {
        match *self {
            Self::Ranks(start, stop) => index_range(start, stop, set.len()),
            Self::Between(low, high) => {
                let start = low.rank(set, false);
                start..high.rank(set, true).max(start)
            }
        }
    }
}

/// What ZRANGE and its older forms ask for.
struct Query<'a> {
    key: &'a Bytes,
    span: Span<'a>,
    reverse: bool,
    offset: i64,
    limit: i64,
    with_scores: bool,
}

impl<'a> Query<'a> {
    /// `fixed` is the kind of range and the direction, where the command's name gives them.
    fn parse(mut args: Args<'a>, fixed: Option<(By, bool)>, storing: bool) -> Result<Self> {
        let (key, first, second) = (args.next()?, args.next()?, args.next()?);
        let (mut by, mut reverse) = fixed.unzip();
        let (mut offset, mut limit, mut with_scores) = (0, -1, false);
        while !args.is_empty() {
            if !storing && args.eat("withscores") {
                with_scores = true;
            } else if args.eat_with("limit", 2) {
                (offset, limit) = (args.integer()?, args.integer()?);
            } else if reverse.is_none() && args.eat("rev") {
                reverse = Some(true);
            } else if by.is_none() {
                by = Some(args.choose(&[("byscore", By::Score), ("bylex", By::Lex)]).ok_or(SYNTAX)?);
            } else {
                return Err(SYNTAX);
            }
        }
        let (by, reverse) = (by.unwrap_or(By::Rank), reverse.unwrap_or(false));
        if by == By::Rank && limit != -1 {
            return Err(
                "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX"
                    .into(),
            );
        }
        if by == By::Lex && with_scores {
            return Err("ERR syntax error, WITHSCORES not supported in combination with BYLEX".into());
        }
        let (low, high) = if reverse && by != By::Rank { (second, first) } else { (first, second) };
        Ok(Self { key, span: Span::parse(low, high, by)?, reverse, offset, limit, with_scores })
    }

    fn ranks(&self, set: &SortedSet) -> Range<usize> {
        let ranks = self.span.ranks(set);
        let skipped = if self.offset < 0 { ranks.len() } else { to_size(self.offset).min(ranks.len()) };
        let taken =
            (ranks.len() - skipped).min(if self.limit < 0 { usize::MAX } else { to_size(self.limit) });
        match (&self.span, self.reverse) {
            (Span::Ranks(..), false) => ranks,
            (Span::Ranks(..), true) => set.len() - ranks.end..set.len() - ranks.start,
            (Span::Between(..), false) => ranks.start + skipped..ranks.start + skipped + taken,
            (Span::Between(..), true) => ranks.end - skipped - taken..ranks.end - skipped,
        }
    }
}

pub(super) fn read(ctx: &mut Context, args: Args, fixed: Option<(By, bool)>) -> Result<Reply> {
    let query = Query::parse(args, fixed, false)?;
    let Some(set) = ctx.get::<SortedSet>(query.key)? else { return Ok(Reply::Array(Vec::new())) };
    let mut members = set.at(query.ranks(set));
    let members: &mut dyn Iterator<Item = _> = if query.reverse { &mut members.rev() } else { &mut members };
    Ok(members_reply(members, query.with_scores, ctx.resp3()))
}

pub(super) fn zrangestore(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let destination = args.next()?;
    let query = Query::parse(args, None, true)?;
    let source = ctx.get::<SortedSet>(query.key)?.cloned().unwrap_or_default();
    let mut members = source.at(query.ranks(&source)).map(|(member, score)| (member.clone(), score));
    super::combine::store_members(ctx, destination, &mut members)
}

pub(super) fn count(ctx: &mut Context, mut args: Args, by: By) -> Result<Reply> {
    let (key, span) = (args.next()?, Span::parse(args.next()?, args.next()?, by)?);
    Ok(ctx.get::<SortedSet>(key)?.map_or(0, |set| span.ranks(set).len()).into())
}

pub(super) fn remove(ctx: &mut Context, mut args: Args, by: By) -> Result<Reply> {
    let (key, span) = (args.next()?, Span::parse(args.next()?, args.next()?, by)?);
    let removed = ctx
        .get_mut::<SortedSet>(key)?
        .map_or(0, |set| span.ranks(set).rev().filter_map(|rank| set.remove_at(rank)).count());
    ctx.charge(removed * 32);
    Ok(ctx.changed_if_any(Class::SortedSet, ctx.command.name, key, removed))
}

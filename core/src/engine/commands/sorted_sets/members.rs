//! Commands on single members.

use super::super::prelude::*;
use super::super::sample::Sample;
use crate::engine::values::SortedSet;

#[derive(Default)]
struct AddOptions {
    only_new: bool,
    only_existing: bool,
    only_greater: bool,
    only_less: bool,
    count_changed: bool,
    increment: bool,
}

impl AddOptions {
    fn parse(args: &mut Args, increment: bool) -> Result<Self> {
        let mut options = Self { increment, ..Self::default() };
        loop {
            *match () {
                () if args.eat("nx") => &mut options.only_new,
                () if args.eat("xx") => &mut options.only_existing,
                () if args.eat("gt") => &mut options.only_greater,
                () if args.eat("lt") => &mut options.only_less,
                () if args.eat("ch") => &mut options.count_changed,
                () if args.eat("incr") => &mut options.increment,
                () => break,
            } = true;
        }
        if args.is_empty() || args.len() % 2 == 1 {
            Err(SYNTAX)
        } else if options.only_new && options.only_existing {
            Err("ERR XX and NX options at the same time are not compatible".into())
        } else if u8::from(options.only_new) + u8::from(options.only_greater) + u8::from(options.only_less)
            > 1
        {
            Err("ERR GT, LT, and/or NX options at the same time are not compatible".into())
        } else if options.increment && args.len() > 2 {
            Err("ERR INCR option supports a single increment-element pair".into())
        } else {
            Ok(options)
        }
    }

    /// The score that a member ends up with, or `None` if the options leave it alone.
    fn resolve(&self, old: Option<f64>, given: f64) -> Result<Option<f64>> {
        let Some(old) = old else { return Ok((!self.only_existing).then_some(given)) };
        let new = if self.increment { old + given } else { given };
        if new.is_nan() && !self.only_new {
            return Err("ERR resulting score is not a number (NaN)".into());
        }
        let refused = self.only_new || (self.only_greater && new <= old) || (self.only_less && new >= old);
        Ok((!refused).then_some(new))
    }
}

pub(crate) fn add(ctx: &mut Context, mut args: Args, increment: bool) -> Result<Reply> {
    let key = args.next()?;
    let options = AddOptions::parse(&mut args, increment)?;
    let pairs = args.rest().as_chunks().0.iter().map(|[score, member]| Ok((score.double()?, member)));
    let pairs: Vec<(f64, &Bytes)> = pairs.collect::<Result<_>>()?;
    let (mut added, mut updated, mut last_score) = (0, 0, None);
    if !options.only_existing || ctx.entry(key).is_some() {
        let settings = ctx.settings();
        let set = ctx.get_or_create::<SortedSet>(key)?;
        set.expect(pairs.len(), &settings);
        for &(given, member) in &pairs {
            let old = set.score(member);
            last_score = options.resolve(old, given)?;
            if let Some(score) = last_score.filter(|&score| old != Some(score)) {
                set.insert(member, score, &settings);
                *if old.is_some() { &mut updated } else { &mut added } += 1;
            }
        }
    }
    ctx.charge(pairs.len() * 64);
    ctx.changed_if_any(
        Class::SortedSet,
        if options.increment { "zincr" } else { "zadd" },
        key,
        added + updated,
    );
    Ok(match options {
        AddOptions { increment: true, .. } => last_score.map(Reply::Double).into(),
        AddOptions { count_changed: true, .. } => (added + updated).into(),
        _ => added.into(),
    })
}

pub(super) fn zrem(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let removed = ctx
        .get_mut::<SortedSet>(key)?
        .map_or(0, |set| args.rest().iter().filter(|member| set.remove(member)).count());
    Ok(ctx.changed_if_any(Class::SortedSet, "zrem", key, removed))
}

pub(super) fn zcard(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    Ok(ctx.get::<SortedSet>(args.next()?)?.map_or(0, SortedSet::len).into())
}

fn score_reply(set: Option<&SortedSet>, member: &[u8]) -> Reply {
    set.and_then(|set| set.score(member)).map(Reply::Double).into()
}

pub(super) fn zscore(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    Ok(score_reply(ctx.get(args.next()?)?, args.next()?))
}

pub(super) fn zmscore(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let set = ctx.get(args.next()?)?;
    Ok(Reply::array(args.rest().iter().map(|member| score_reply(set, member))))
}

pub(super) fn rank(ctx: &mut Context, mut args: Args, reverse: bool) -> Result<Reply> {
    if args.len() > 3 {
        return Err(CommandError::arity(ctx.command.name));
    }
    let (key, member, with_score) = (args.next()?, args.next()?, args.eat("withscore"));
    args.finish()?;
    let set = ctx.get::<SortedSet>(key)?;
    let rank =
        set.and_then(|set| set.rank(member).map(|rank| if reverse { set.len() - 1 - rank } else { rank }));
    Ok(match rank {
        Some(rank) if with_score => Reply::pair(rank, score_reply(set, member)),
        None if with_score => Reply::NilArray,
        _ => rank.into(),
    })
}

pub(super) fn zrandmember(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let sample = Sample::parse(args, Some("withscores"))?;
    let set = ctx.get::<SortedSet>(key)?.cloned().unwrap_or_default();
    // Asked for all of a set, Redis gives the highest score first.
    sample.reply(ctx, set.len(), &|at| {
        let (member, score) = set.at(0..set.len().checked_sub(at)?).next_back()?;
        Some((member.clone(), Reply::Double(score)))
    })
}

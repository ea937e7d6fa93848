//! Unions, intersections and differences. A plain set takes part with every score at 1.

use redstep_base::Order;

use super::super::prelude::*;
use super::members_reply;
use crate::engine::collections::Dict;
use crate::engine::config::Settings;
use crate::engine::number::parse_double;
use crate::engine::values::{SortedSet, Value};

/// Visiting a member means a lookup in one tree and often an insertion into two.
const WORK_PER_MEMBER: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Union,
    Intersection,
    Difference,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Aggregate {
    Sum,
    Min,
    Max,
    Count,
}

struct Source {
    value: Option<Value>,
    weight: f64,
}

impl Source {
    fn len(&self) -> usize {
        match &self.value {
            Some(Value::SortedSet(set)) => set.len(),
            Some(Value::Set(set)) => set.len(),
            _ => 0,
        }
    }

    fn score(&self, member: &Bytes) -> Option<f64> {
        match &self.value {
            Some(Value::SortedSet(set)) => set.score(member),
            Some(Value::Set(set)) => set.contains(member).then_some(1.0),
            _ => None,
        }
    }

    fn members(&self) -> Box<dyn Iterator<Item = (Bytes, f64)> + '_> {
        match &self.value {
            Some(Value::SortedSet(set)) => {
                Box::new(set.iter().map(|(member, score)| (member.clone(), score)))
            }
            Some(Value::Set(set)) => Box::new(set.iter().map(|member| (member.clone(), 1.0))),
            _ => Box::new(std::iter::empty()),
        }
    }
}

struct Request {
    operation: Operation,
    sources: Vec<Source>,
    aggregate: Aggregate,
    with_scores: bool,
}

impl Request {
    /// Reads `numkeys` and the keys, which is all that ZINTERCARD shares with the others.
    fn parse_sources(ctx: &Context, args: &mut Args, operation: Operation) -> Result<Self> {
        let count = args.integer()?;
        if count < 1 {
            return Err(
                format!("ERR at least 1 input key is needed for '{}' command", ctx.command.name).into()
            );
        }
        let source = |key: &Bytes| match ctx.entry(key).map(|entry| entry.value.clone()) {
            value @ (None | Some(Value::Set(_) | Value::SortedSet(_))) => Ok(Source { value, weight: 1.0 }),
            Some(_) => Err(WRONG_TYPE),
        };
        let sources = args.take(to_size(count))?.iter().map(source).collect::<Result<_>>()?;
        Ok(Self { operation, sources, aggregate: Aggregate::Sum, with_scores: false })
    }

    fn parse(ctx: &Context, mut args: Args, operation: Operation) -> Result<Self> {
        let mut request = Self::parse_sources(ctx, &mut args, operation)?;
        let weighs = operation != Operation::Difference;
        while !args.is_empty() {
            if weighs && args.eat_with("weights", request.sources.len()) {
                for source in &mut request.sources {
                    source.weight = parse_double(args.next()?).ok_or("ERR weight value is not a float")?;
                }
            } else if weighs && args.eat_with("aggregate", 1) {
                use Aggregate::*;
                request.aggregate = args
                    .choose(&[("sum", Sum), ("min", Min), ("max", Max), ("count", Count)])
                    .ok_or(SYNTAX)?;
            } else if !ctx.command.writes() && args.eat("withscores") {
                request.with_scores = true;
            } else {
                return Err(SYNTAX);
            }
        }
        Ok(request)
    }

    /// Folds one more source's score into a member's total.
    fn add(&self, total: Option<f64>, source: &Source, score: f64) -> f64 {
        let or_zero = |score: f64| if score.is_nan() { 0.0 } else { score };
        let weighted = source.weight * if self.aggregate == Aggregate::Count { 1.0 } else { score };
        let weighted = if self.operation == Operation::Union { or_zero(weighted) } else { weighted };
        or_zero(match (total, self.aggregate) {
            (None, _) => weighted,
            (Some(total), Aggregate::Sum | Aggregate::Count) => total + weighted,
            (Some(total), Aggregate::Min) if weighted < total => weighted,
            (Some(total), Aggregate::Max) if weighted > total => weighted,
            (Some(total), _) => total,
        })
    }

    fn compute(&mut self, ctx: &mut Context) -> Result<Dict<f64>> {
        if self.operation != Operation::Difference {
            // Redis adds up from the smallest set, and the order shows in a sum's last digit.
            self.sources.order_by_key(Source::len);
        }
        let visits = match self.operation {
            Operation::Union => self.sources.iter().map(|source| source.len() as u64).sum(),
            _ => self.sources[0].len() as u64 * self.sources.len() as u64,
        };
        ctx.charge_ahead(visits * WORK_PER_MEMBER as u64 / 4)?;
        let (first, others) = (&self.sources[0], &self.sources[1..]);
        let mut totals = Dict::default();
        for source in if self.operation == Operation::Union { &self.sources[..] } else { &self.sources[..1] }
        {
            for (member, score) in source.members() {
                let total = match self.operation {
                    Operation::Union => Some(self.add(totals.get(&member).copied(), source, score)),
                    Operation::Difference => {
                        others.iter().all(|other| other.score(&member).is_none()).then_some(score)
                    }
                    Operation::Intersection => {
                        others.iter().try_fold(self.add(None, first, score), |total, other| {
                            Some(self.add(Some(total), other, other.score(&member)?))
                        })
                    }
                };
                total.map(|total| totals.insert(&member, total));
            }
        }
        Ok(totals)
    }
}

fn owned(totals: &Dict<f64>) -> impl Iterator<Item = (Bytes, f64)> {
    totals.iter().map(|(member, &score)| (member.clone(), score))
}

pub(super) fn read(ctx: &mut Context, args: Args, operation: Operation) -> Result<Reply> {
    let mut request = Request::parse(ctx, args, operation)?;
    // With no room in a listpack, the result keeps a negative zero as Redis's does.
    let set = SortedSet::collect(&mut owned(&request.compute(ctx)?), &Settings::default());
    Ok(members_reply(&mut set.iter(), request.with_scores, ctx.resp3()))
}

pub(super) fn store(ctx: &mut Context, mut args: Args, operation: Operation) -> Result<Reply> {
    let destination = args.next()?;
    let totals = Request::parse(ctx, args, operation)?.compute(ctx)?;
    store_members(ctx, destination, &mut owned(&totals))
}

pub(super) fn store_members(
    ctx: &mut Context,
    key: &Bytes,
    members: &mut dyn Iterator<Item = (Bytes, f64)>,
) -> Result<Reply> {
    let set = SortedSet::collect(members, &ctx.settings());
    let len = set.len();
    ctx.charge(len * WORK_PER_MEMBER);
    ctx.store(Class::SortedSet, ctx.command.name, key, set.into())?;
    Ok(len.into())
}

pub(super) fn zintercard(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let mut request = Request::parse_sources(ctx, &mut args, Operation::Intersection)?;
    let mut limit = 0;
    while args.eat_with("limit", 1) {
        limit = to_size(args.at_least(0, "ERR LIMIT can't be negative")?);
    }
    args.finish()?;
    let count = request.compute(ctx)?.len();
    Ok(if limit == 0 { count } else { count.min(limit) }.into())
}

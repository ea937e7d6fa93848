//! Sorted sets.

mod combine;
mod members;
mod pop;
mod range;

use super::prelude::*;
use combine::Operation::{Difference, Intersection, Union};
pub(super) use members::add;
use pop::End::{Max, Min};
use range::By::{Lex, Rank, Score};

const GROUP: Group = Group::SortedSet;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("zadd", -4, WRITE | DENYOOM | FAST, Sees::Keys, |ctx, args| members::add(ctx, args, false)).key()
        .syntax("key [NX|XX] [GT|LT] [CH] [INCR] score member [score member ...]")
        .about("Add members, or change their scores.", "添加成员，或更新它们的分数。"),
    GROUP.command("zincrby", 4, WRITE | DENYOOM | FAST, Sees::Keys, |ctx, args| members::add(ctx, args, true)).key().syntax("key increment member")
        .about("Add to a member's score.", "增加成员的分数。"),
    GROUP.command("zrem", -3, WRITE | FAST, Sees::Keys, members::zrem).key().syntax("key member [member ...]")
        .about("Remove members, and count those that were there.", "移除成员，返回实际移除的数量。"),
    GROUP.command("zcard", 2, READONLY | FAST, Sees::Keys, members::zcard).key().syntax("key")
        .about("Count the members.", "统计成员的数量。"),
    GROUP.command("zscore", 3, READONLY | FAST, Sees::Keys, members::zscore).key().syntax("key member")
        .about("Give a member's score.", "返回成员的分数。"),
    GROUP.command("zmscore", -3, READONLY | FAST, Sees::Keys, members::zmscore).key().syntax("key member [member ...]")
        .about("Give several members' scores.", "返回多个成员的分数。"),
    GROUP.command("zrank", -3, READONLY | FAST, Sees::Spelling, |ctx, args| members::rank(ctx, args, false)).key().syntax("key member [WITHSCORE]")
        .about("Give a member's position, lowest score first.", "返回成员的名次，分数从低到高。"),
    GROUP.command("zrevrank", -3, READONLY | FAST, Sees::Spelling, |ctx, args| members::rank(ctx, args, true)).key().syntax("key member [WITHSCORE]")
        .about("Give a member's position, highest score first.", "返回成员的名次，分数从高到低。"),
    GROUP.command("zrandmember", -2, READONLY, Sees::Spelling, members::zrandmember).key().syntax("key [count [WITHSCORES]]")
        .about("Pick members at random.", "随机选取成员。"),

    GROUP.command("zrange", -4, READONLY, Sees::Spelling, |ctx, args| range::read(ctx, args, None)).key()
        .syntax("key start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count] [WITHSCORES]")
        .about("Read members by position, score or name.", "按名次、分数或字典序读取成员。"),
    GROUP.command("zrevrange", -4, READONLY, Sees::Spelling, |ctx, args| range::read(ctx, args, Some((Rank, true)))).key()
        .syntax("key start stop [WITHSCORES]")
        .about("Read members by position, highest score first.", "按名次读取成员，分数从高到低。"),
    GROUP.command("zrangebyscore", -4, READONLY, Sees::Spelling, |ctx, args| range::read(ctx, args, Some((Score, false)))).key()
        .syntax("key min max [WITHSCORES] [LIMIT offset count]")
        .about("Read the members between two scores.", "读取分数区间内的成员。"),
    GROUP.command("zrevrangebyscore", -4, READONLY, Sees::Spelling, |ctx, args| range::read(ctx, args, Some((Score, true)))).key()
        .syntax("key max min [WITHSCORES] [LIMIT offset count]")
        .about("Read the members between two scores, highest first.", "从高到低读取分数区间内的成员。"),
    GROUP.command("zrangebylex", -4, READONLY, Sees::Spelling, |ctx, args| range::read(ctx, args, Some((Lex, false)))).key()
        .syntax("key min max [LIMIT offset count]")
        .about("Read the members between two names, if all scores tie.", "在分数全部相同时，读取字典序区间内的成员。"),
    GROUP.command("zrevrangebylex", -4, READONLY, Sees::Spelling, |ctx, args| range::read(ctx, args, Some((Lex, true)))).key()
        .syntax("key max min [LIMIT offset count]")
        .about("Read the members between two names, backwards.", "倒序读取字典序区间内的成员。"),
    GROUP.command("zrangestore", -5, WRITE | DENYOOM, Sees::Spelling, range::zrangestore).keys(1, 2, 1)
        .syntax("destination source start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count]")
        .about("Store a range of members in another key.", "把区间内的成员存入另一个键。"),
    GROUP.command("zcount", 4, READONLY | FAST, Sees::Keys, |ctx, args| range::count(ctx, args, Score)).key().syntax("key min max")
        .about("Count the members between two scores.", "统计分数区间内的成员。"),
    GROUP.command("zlexcount", 4, READONLY | FAST, Sees::Spelling, |ctx, args| range::count(ctx, args, Lex)).key().syntax("key min max")
        .about("Count the members between two names.", "统计字典序区间内的成员。"),
    GROUP.command("zremrangebyrank", 4, WRITE, Sees::Spelling, |ctx, args| range::remove(ctx, args, Rank)).key().syntax("key start stop")
        .about("Remove the members between two positions.", "移除名次区间内的成员。"),
    GROUP.command("zremrangebyscore", 4, WRITE, Sees::Keys, |ctx, args| range::remove(ctx, args, Score)).key().syntax("key min max")
        .about("Remove the members between two scores.", "移除分数区间内的成员。"),
    GROUP.command("zremrangebylex", 4, WRITE, Sees::Spelling, |ctx, args| range::remove(ctx, args, Lex)).key().syntax("key min max")
        .about("Remove the members between two names.", "移除字典序区间内的成员。"),

    GROUP.command("zpopmin", -2, WRITE | FAST, Sees::Spelling, |ctx, args| pop::now(ctx, args, Min)).key().syntax("key [count]")
        .about("Take the members with the lowest scores.", "取出分数最低的成员。"),
    GROUP.command("zpopmax", -2, WRITE | FAST, Sees::Spelling, |ctx, args| pop::now(ctx, args, Max)).key().syntax("key [count]")
        .about("Take the members with the highest scores.", "取出分数最高的成员。"),
    GROUP.command("bzpopmin", -3, WRITE | BLOCKING | FAST, Sees::Spelling, |ctx, args| pop::or_wait(ctx, args, Min)).keys(1, -2, 1)
        .syntax("key [key ...] timeout")
        .about("Take the lowest member, or wait for one.", "取出分数最低的成员；没有则等待。"),
    GROUP.command("bzpopmax", -3, WRITE | BLOCKING | FAST, Sees::Spelling, |ctx, args| pop::or_wait(ctx, args, Max)).keys(1, -2, 1)
        .syntax("key [key ...] timeout")
        .about("Take the highest member, or wait for one.", "取出分数最高的成员；没有则等待。"),
    GROUP.command("zmpop", -4, WRITE, Sees::Spelling, pop::from_first).movable_keys(Keys::Counted(1))
        .syntax("numkeys key [key ...] MIN|MAX [COUNT count]")
        .about("Take members from the first set that has any.", "从第一个非空的有序集合中取出成员。"),
    GROUP.command("bzmpop", -5, WRITE | BLOCKING, Sees::Spelling, pop::from_first).movable_keys(Keys::Counted(2))
        .syntax("timeout numkeys key [key ...] MIN|MAX [COUNT count]")
        .about("Take members from the first set that has any, or wait.", "从第一个非空的有序集合中取出成员；没有则等待。"),

    GROUP.command("zunion", -3, READONLY, Sees::Spelling, |ctx, args| combine::read(ctx, args, Union)).movable_keys(Keys::Counted(1))
        .syntax("numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE SUM|MIN|MAX|COUNT] [WITHSCORES]")
        .about("Give the members that are in any of the sets.", "返回并集。"),
    GROUP.command("zinter", -3, READONLY, Sees::Spelling, |ctx, args| combine::read(ctx, args, Intersection)).movable_keys(Keys::Counted(1))
        .syntax("numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE SUM|MIN|MAX|COUNT] [WITHSCORES]")
        .about("Give the members that are in all the sets.", "返回交集。"),
    GROUP.command("zdiff", -3, READONLY, Sees::Spelling, |ctx, args| combine::read(ctx, args, Difference)).movable_keys(Keys::Counted(1))
        .syntax("numkeys key [key ...] [WITHSCORES]")
        .about("Give the members that are only in the first set.", "返回差集：只在第一个集合里的成员。"),
    GROUP.command("zunionstore", -4, WRITE | DENYOOM, Sees::Keys, |ctx, args| combine::store(ctx, args, Union)).movable_keys(Keys::DestinationAndCounted)
        .syntax("destination numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE SUM|MIN|MAX|COUNT]")
        .about("Store the members that are in any of the sets.", "保存并集。"),
    GROUP.command("zinterstore", -4, WRITE | DENYOOM, Sees::Keys, |ctx, args| combine::store(ctx, args, Intersection)).movable_keys(Keys::DestinationAndCounted)
        .syntax("destination numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE SUM|MIN|MAX|COUNT]")
        .about("Store the members that are in all the sets.", "保存交集。"),
    GROUP.command("zdiffstore", -4, WRITE | DENYOOM, Sees::Keys, |ctx, args| combine::store(ctx, args, Difference)).movable_keys(Keys::DestinationAndCounted)
        .syntax("destination numkeys key [key ...]")
        .about("Store the members that are only in the first set.", "保存差集。"),
    GROUP.command("zintercard", -3, READONLY, Sees::Keys, combine::zintercard).movable_keys(Keys::Counted(1))
        .syntax("numkeys key [key ...] [LIMIT limit]")
        .about("Count the members that are in all the sets.", "统计交集的大小。"),
];

/// Members, perhaps with scores: in pairs for RESP3, and in one flat list for RESP2.
fn members_reply(
    members: &mut dyn Iterator<Item = (&Bytes, f64)>,
    with_scores: bool,
    in_pairs: bool,
) -> Reply {
    let mut items = Vec::with_capacity(members.size_hint().0);
    for (member, score) in members {
        match (with_scores, in_pairs) {
            (false, _) => items.push(member.into()),
            (true, false) => items.extend([member.into(), Reply::Double(score)]),
            (true, true) => items.push(Reply::pair(member, Reply::Double(score))),
        }
    }
    Reply::Array(items)
}

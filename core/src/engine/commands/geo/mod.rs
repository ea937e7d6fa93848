//! Members of a sorted set as places on a map.

mod area;
mod search;

use super::prelude::*;
use super::sorted_sets;
use crate::engine::values::SortedSet;
use crate::engine::values::position::Position;
use search::Form;

const GROUP: Group = Group::Geo;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("geoadd", -5, WRITE | DENYOOM, Sees::Keys, geoadd).key()
        .syntax("key [NX|XX] [CH] longitude latitude member [longitude latitude member ...]")
        .about("Put members on the map, or move them.", "添加成员的位置，或更新它们的位置。"),
    GROUP.command("geopos", -2, READONLY, Sees::Keys, geopos).key().syntax("key [member [member ...]]")
        .about("Give members' longitudes and latitudes.", "返回成员的经度和纬度。"),
    GROUP.command("geohash", -2, READONLY, Sees::Keys, geohash).key().syntax("key [member [member ...]]")
        .about("Give members' positions as geohashes.", "以 geohash 字符串返回成员的位置。"),
    GROUP.command("geodist", -4, READONLY, Sees::Keys, geodist).key().syntax("key member1 member2 [M|KM|FT|MI]")
        .about("Give the distance between two members.", "返回两个成员之间的距离。"),
    GROUP.command("geosearch", -7, READONLY, Sees::Spelling, |ctx, args| search::search(ctx, args, Form::Search)).key()
        .syntax("key <FROMMEMBER member|FROMLONLAT longitude latitude> <BYRADIUS radius <M|KM|FT|MI>|BYBOX width height <M|KM|FT|MI>> \
                 [ASC|DESC] [COUNT count [ANY]] [WITHCOORD] [WITHDIST] [WITHHASH]")
        .about("Find the members in a circle or a box.", "查找圆形或矩形范围内的成员。"),
    GROUP.command("geosearchstore", -8, WRITE | DENYOOM, Sees::Spelling, |ctx, args| search::search(ctx, args, Form::Search)).keys(1, 2, 1)
        .syntax("destination source <FROMMEMBER member|FROMLONLAT longitude latitude> \
                 <BYRADIUS radius <M|KM|FT|MI>|BYBOX width height <M|KM|FT|MI>> [ASC|DESC] [COUNT count [ANY]] [STOREDIST]")
        .about("Store the members in a circle or a box.", "保存圆形或矩形范围内的成员。"),
    GROUP.command("georadius", -6, WRITE | DENYOOM, Sees::Spelling, |ctx, args| search::search(ctx, args, Form::AroundPosition)).movable_keys(Keys::Radius)
        .syntax("key longitude latitude radius M|KM|FT|MI [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC|DESC] \
                 [STORE key|STOREDIST key]")
        .about("Find the members near a position. An older form of GEOSEARCH.", "查找某个位置附近的成员，是 GEOSEARCH 的旧写法。"),
    GROUP.command("georadius_ro", -6, READONLY, Sees::Spelling, |ctx, args| search::search(ctx, args, Form::AroundPosition)).key()
        .syntax("key longitude latitude radius M|KM|FT|MI [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC|DESC]")
        .about("GEORADIUS without STORE.", "不带 STORE 的 GEORADIUS。"),
    GROUP.command("georadiusbymember", -5, WRITE | DENYOOM, Sees::Spelling, |ctx, args| search::search(ctx, args, Form::AroundMember)).movable_keys(Keys::Radius)
        .syntax("key member radius M|KM|FT|MI [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC|DESC] \
                 [STORE key|STOREDIST key]")
        .about("Find the members near a member. An older form of GEOSEARCH.", "查找某个成员附近的成员，是 GEOSEARCH 的旧写法。"),
    GROUP.command("georadiusbymember_ro", -5, READONLY, Sees::Spelling, |ctx, args| search::search(ctx, args, Form::AroundMember)).key()
        .syntax("key member radius M|KM|FT|MI [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC|DESC]")
        .about("GEORADIUSBYMEMBER without STORE.", "不带 STORE 的 GEORADIUSBYMEMBER。"),
];

fn parse_position(args: &mut Args) -> Result<Position> {
    let (longitude, latitude) = (args.next()?.double()?, args.next()?.double()?);
    Some(Position { longitude, latitude })
        .filter(|position| position.is_on_map())
        .ok_or_else(|| format!("ERR invalid longitude,latitude pair {longitude:.6},{latitude:.6}").into())
}

/// The metres in a unit.
fn parse_unit(args: &mut Args) -> Result<f64> {
    let units = [("m", 1.0), ("km", 1000.0), ("ft", 0.3048), ("mi", 1609.34)];
    Ok(args.choose(&units).ok_or("ERR unsupported unit provided. please use M, KM, FT, MI")?)
}

fn position_of(set: Option<&SortedSet>, member: &[u8]) -> Option<Position> {
    set?.score(member).map(Position::from_score)
}

fn position_reply(position: Position) -> Reply {
    Reply::pair(Reply::Double(position.longitude), Reply::Double(position.latitude))
}

/// With four decimals.
fn distance_reply(distance: f64) -> Reply {
    let scaled = (distance * 10_000.0).round_ties_even() as u64;
    Reply::bulk(format!("{}.{:04}", scaled / 10_000, scaled % 10_000))
}

/// It is a ZADD whose scores are geohashes.
fn geoadd(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let is_option = |word: &&Bytes| ["nx", "xx", "ch"].iter().any(|option| word.is(option));
    let mut words = args.take(1 + args.rest()[1..].iter().take_while(is_option).count())?.to_vec();
    let has = |option| words[1..].iter().any(|word| word.is(option));
    if !args.len().is_multiple_of(3) || (has("nx") && has("xx")) {
        return Err(SYNTAX);
    }
    while !args.is_empty() {
        words.extend([parse_position(&mut args)?.score().to_string().into(), args.next()?.clone()]);
    }
    sorted_sets::add(ctx, Args(&words), false)
}

fn geopos(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let set = ctx.get(args.next()?)?;
    Ok(Reply::array(
        args.rest().iter().map(|member| position_of(set, member).map_or(Reply::NilArray, position_reply)),
    ))
}

fn geohash(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let set = ctx.get(args.next()?)?;
    Ok(Reply::array(args.rest().iter().map(|member| Some(Reply::bulk(position_of(set, member)?.geohash())))))
}

fn geodist(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, from, to) = (args.next()?, args.next()?, args.next()?);
    let unit = if args.len() == 1 { parse_unit(&mut args)? } else { 1.0 };
    args.finish()?;
    let set = ctx.get(key)?;
    let ends = position_of(set, from).zip(position_of(set, to));
    Ok(ends.map(|(from, to)| distance_reply(from.distance_to(to) / unit)).into())
}

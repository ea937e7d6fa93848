//! Arguments for generated commands. Pools are small, so that commands meet on the same data.

use fastrand::Rng;
use redstep::table::{Command, Group};

/// Two keys are meant for each type, as their first letter says.
pub const KEYS: &[&str] =
    &["v1", "v2", "l1", "l2", "h1", "h2", "s1", "s2", "z1", "z2", "x1", "x2", "p1", "p2", "g1", "g2"];

/// Put in place of any argument, to find the edges of parsing.
pub const ODD: &[&str] = &[
    "",
    " ",
    "x",
    "0",
    "-0",
    "1",
    "-1",
    "+1",
    "01",
    " 1",
    "1 ",
    "1.0",
    "1.5",
    "-1.5",
    "1e2",
    "0x10",
    "inf",
    "-inf",
    "nan",
    "1e400",
    "1e-400",
    "2147483648",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775807",
    "-9223372036854775808",
    "9223372036854775808",
    "18446744073709551615",
    "18446744073709551616",
    "(1",
    "[a",
    "(",
    "-",
    "+",
    "*",
    "$",
    ">",
    "~",
    "=",
    "#1",
    "1-",
    "0-0",
    "1-*",
    "1--0",
    "-01",
    "a\r\nb",
    "中",
];

#[rustfmt::skip]
const RULES: &[&str] = &[
    "on", "off", "nopass", "resetpass", ">a", ">b", "<a", "reset", "+@all", "-@all", "+@read", "-@write", "+@fast",
    "-@slow", "-@dangerous", "+@keyspace", "-@list", "+get", "-GET", "+select|1", "-select", "+xinfo", "-xinfo|stream",
    "+xgroup|create", "allkeys", "resetkeys", "~v*", "%R~?1", "%W~?1", "%W~[hz]*", "allchannels", "resetchannels",
    "&c*", "&news", "(+@write ~*2)", "(+@all", "%R~*)", "clearselectors",
];

const LONG: &str = "longer-than-the-sixty-four-bytes-that-an-element-of-a-listpack-may-have";
const TEXTS: &[&str] = &["a", "b", "c", "d", "ab", "1", "2", "10", "-5", "1.5", ""];
const INDEXES: &[&str] = &["0", "0", "1", "2", "3", "10", "-1", "-1", "-2", "-10"];
const COUNTS: &[&str] = &["0", "1", "1", "2", "2", "3", "10", "-1", "-3"];
const FLOATS: &[&str] = &["0", "1", "2", "3", "-1", "0.1", "0.2", "1.5", "1e17", "3e-7", "inf", "-inf"];
const SCORE_BOUNDS: &[&str] = &["-inf", "+inf", "0", "1", "2", "(1", "(3", "1.5"];
const LEX_BOUNDS: &[&str] = &["-", "+", "[a", "(a", "[c", "(d", "[1"];
const IDS: &[&str] = &["0", "0-1", "1-1", "1-2", "2", "2-1", "3-0", "5-5", "9", "1700000000000-0"];
const ID_BOUNDS: &[&str] = &["-", "+", "-", "+", "1", "2-1", "(1-1", "(5", "9"];
const LONGITUDES: &[&str] = &["116.4", "116.41", "116.397", "121.47", "0", "-0.1", "179.99", "-180", "180"];
const LATITUDES: &[&str] = &["39.9", "39.91", "39.908", "31.23", "0", "-33.9", "70", "85.05112878", "-85"];
const LENGTHS: &[&str] = &["0", "1", "2", "5", "1100", "3000", "9000", "20000", "1e7"];
/// The digests of `10`, `hello` and `a`.
const DIGESTS: &[&str] = &["d0698444ed39c832", "9555e8555c62dcfd", "E6C632B61E964E1F"];
const SCRIPTS: &[&str] = &[
    "return 1",
    "return {KEYS, ARGV, #KEYS, tonumber(ARGV[1])}",
    "return redis.call('get', KEYS[1])",
    "return redis.call('incrbyfloat', KEYS[1], ARGV[1] / 3)",
    "redis.call('rpush', KEYS[1], unpack(ARGV)) return redis.call('lpop', KEYS[1])",
    "redis.setresp(3) return redis.call('zrange', KEYS[1], 0, -1, 'withscores')",
    "return redis.error_reply(ARGV[1])",
    "return {redis.status_reply(ARGV[1]), true, false, 3.99}",
    "return cjson.encode({cjson.decode(ARGV[1])})",
    "return {cmsgpack.unpack(cmsgpack.pack(ARGV, tonumber(ARGV[1])))}",
    "#!lua flags=no-writes\nreturn redis.call('del', KEYS[1])",
    "return (",
];
/// The hash of `return 1`.
const SHA: &str = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db";
const LIBRARIES: &[&str] = &[
    "#!lua name=lib\nredis.register_function('f', function(keys, args) return {keys, args} end)",
    "#!lua name=lib\nredis.register_function('f', function(keys) return redis.call('incr', keys[1]) end)",
    "#!lua name=lib\nreturn",
];

/// A plausible value for the placeholder `name` in `command`'s syntax.
pub fn value(rng: &mut Rng, command: &Command, name: &str) -> String {
    let is_stream = command.group == Group::Stream;
    let pool: &[&str] = match name.trim_end_matches(['1', '2']) {
        "key" | "source" | "destination" | "destkey" | "newkey" | "src" | "dst" => keys(rng, command.group),
        "channel" | "shardchannel" => &["c1", "c2", "news"],
        // Redis delivers by pattern in the order of a hash table, so no channel matches two.
        "pattern" if command.group == Group::PubSub => &["c*", "n?ws", "__key*__:*"],
        "pattern" if command.name.starts_with("sort") => &["#", "v*", "h*->a", "nosort"],
        "pattern" => &["*", "?", "[a-l]*", "[^a]", "*1", "a\\b"],
        "timeout" => &["0", "0.1", "1", "10"],
        "seconds" => &["1", "2", "100", "0", "-1"],
        "milliseconds" | "ms" | "min-idle-time" => &["0", "100", "1000", "2500"],
        "unix-time-seconds" => &["1700000001", "1700000005", "1800000000", "1"],
        "unix-time-milliseconds" => &["1700000000500", "1700000005000", "1800000000000", "1"],
        "id" if command.name == "xreadgroup" => &[">", ">", ">", "0", "1-1"],
        "id" if command.name == "xread" => &["$", "$", "+", "0", "1-1"],
        "id" if command.name == "xadd" => &["1-1", "1-2", "1-*", "2-1", "3", "5-5", "5-*", "9-*", "0-1", "*"],
        "id" | "last-id" | "lastid" | "max-deleted-id" => IDS,
        "start" | "end" if is_stream => ID_BOUNDS,
        "min" | "max" if command.name.contains("lex") => LEX_BOUNDS,
        "min" | "max" | "start" | "stop" if matches!(command.name, "zrange" | "zrangestore") => {
            [INDEXES, INDEXES, SCORE_BOUNDS, LEX_BOUNDS][rng.usize(..4)]
        }
        "min" | "max" => SCORE_BOUNDS,
        "score" | "weight" => FLOATS,
        "increment" if command.name.ends_with("float") || command.group == Group::SortedSet => FLOATS,
        "index" if command.group != Group::List => &["0", "0", "1"],
        "db" | "destination-db" => &["0", "1"],
        "start" | "stop" | "end" | "index" | "rank" | "increment" | "decrement" => INDEXES,
        "offset" if command.group == Group::Bitmap => &["0", "1", "7", "8", "13", "100", "#1"],
        "bit" => &["0", "1"],
        "value" if command.name == "setbit" => &["0", "1"],
        "value" if command.group == Group::Bitmap => &["0", "1", "-1", "127", "200", "-200", "70000"],
        "encoding" => &["u1", "u4", "i5", "u8", "i8", "i16", "u63", "i64"],
        "digest" => DIGESTS,
        "float" => FLOATS,
        "lowerbound" | "upperbound" => &["0", "1", "5", "10", "11", "-3", "1.5"],
        "longitude" => LONGITUDES,
        "latitude" => LATITUDES,
        "radius" | "width" | "height" => LENGTHS,
        "value" if matches!(command.name, "set" | "delex") && rng.bool() => &["10", "hello"],
        "element" if command.group == Group::HyperLogLog => return rng.u16(..).to_string(),
        "serialized-value" => &[super::generate::REDIS_PAYLOAD],
        "ttl" => &["0", "0", "1000", "1700000005000"],
        "producer" | "request" => &["a", "b", "c"],
        "duration" => &["100", "200"],
        "cursor" => &["0"],
        "type" => &["string", "list", "zset", "stream"],
        "group" => &["g1", "g1", "g2"],
        "consumer" => &["alice", "bob"],
        "threshold" => &["0", "1", "2", "3", "2-1"],
        "username" if command.name.starts_with("acl|") => &["u1", "u1", "u2"],
        "rule" => RULES,
        "prefix" => &["v", "l1", "h", "z", ""],
        // No connection has this number on either server.
        "client-id" => &["0"],
        "protover" => &["2", "3"],
        "script" => SCRIPTS,
        "sha" => &[SHA, SHA, "ffffffffffffffffffffffffffffffffffffffff"],
        "function" => &["f", "f", "g"],
        "library-name" | "library" => &["lib"],
        "function-code" | "code" => LIBRARIES,
        "value" | "element" | "member" | "field" if rng.u8(..40) == 0 => &[LONG],
        "value" | "element" | "member" | "field" | "pivot" | "message" | "arg" | "connection-name" => TEXTS,
        _ => COUNTS,
    };
    pool[rng.usize(..pool.len())].into()
}

/// Usually the keys that are meant for `group`.
fn keys(rng: &mut Rng, group: Group) -> &'static [&'static str] {
    let first = match group {
        _ if rng.u8(..12) == 0 => return KEYS,
        Group::String | Group::Bitmap => 0,
        Group::List => 2,
        Group::Hash => 4,
        Group::Set => 6,
        Group::SortedSet => 8,
        Group::Stream => 10,
        Group::HyperLogLog => 12,
        Group::Geo => 14,
        _ => return KEYS,
    };
    &KEYS[first..first + 2]
}

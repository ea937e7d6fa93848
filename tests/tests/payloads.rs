//! Large values, carried from Redis to the engine and back. The differential test has only small ones.
#![cfg(not(target_family = "wasm"))]

use redstep::console::format_reply;
use redstep::{Bytes, Engine, Event, Reply};
use redstep_tests::RealRedis;

/// `word(n)` goes through every width of integer, and lengths at which a listpack's layout changes.
const WORDS: &str = "local lengths = {0, 63, 64, 125, 126, 4095, 4096, 16377, 16378, 16379, 70000} \
                     local function word(n) return lengths[n] and string.rep('x', lengths[n]) \
                     or string.format('%.0f', (-2) ^ (n % 64) + n) end";
/// Each runs for `n` from 1 to its count.
const VALUES: &[(u32, &str)] = &[
    (400, "redis.call('append', 'k', word(n))"),
    (400, "redis.call('pfadd', 'k', n)"),
    (3000, "redis.call('rpush', 'k', word(n))"),
    (400, "redis.call('sadd', 'k', word(n))"),
    (400, "redis.call('sadd', 'k', n * 2 ^ 35)"),
    (400, "redis.call('zadd', 'k', n / 7, word(n))"),
    (100, "redis.call('zadd', 'k', (-3) ^ n, n)"),
    (400, "redis.call('hset', 'k', word(n), word(n + 1))"),
    (900, "redis.call('hset', 'k', n, n) redis.call('hexpire', 'k', 1 + n % 7, 'fields', 1, n - n % 3)"),
    (
        400,
        "redis.call('xadd', 'k', 'idmp', n % 3, n, '*', word(n % 5 + 20), word(n)) \
         redis.pcall('xgroup', 'create', 'k', n % 2, 0) \
         redis.call('xreadgroup', 'group', n % 2, n % 5, 'count', 1, 'streams', 'k', '>') \
         redis.call('xnack', 'k', n % 2, 'fail', 'ids', 1, '1700000000000-' .. n % 50) \
         redis.call('xdel', 'k', '1700000000000-' .. n - n % 11)",
    ),
];

/// Sends commands to a new engine, and gives each reply as redis-cli prints it.
fn fresh_engine() -> impl FnMut(&[Bytes]) -> String {
    let mut engine = Engine::new(1);
    let client = engine.connect().unwrap();
    move |argv| match engine.execute(client, argv).remove(0) {
        Event::Reply { reply, .. } => format_reply(&reply),
        other => panic!("{other:?}"),
    }
}

/// What Redis knows of the key. Its digest leaves out a stream's groups and a field's time.
fn describe(redis: &mut RealRedis) -> Vec<Option<Reply>> {
    let views = [
        "DEBUG DIGEST-VALUE k",
        "OBJECT ENCODING k",
        "XINFO STREAM k FULL COUNT 0",
        "HPTTL k FIELDS 3 3 4 6",
    ];
    views.map(|line| redis.ask(line)).into()
}

#[test]
fn large_values_come_back_from_the_engine_as_they_were() {
    let mut redis = RealRedis::start();
    redis.ask("CONFIG SET sanitize-dump-payload yes");
    for (count, step) in VALUES {
        redis.ask("DEL k");
        let script = format!("EVAL \"{WORDS} for n = 1, {count} do {step} end\" 0");
        assert_eq!(redis.ask(&script), Some(Reply::Nil), "{step}");
        let before = describe(&mut redis);
        let Some(Reply::Bulk(theirs)) = redis.ask("DUMP k") else { panic!("{step} stored nothing") };

        let mut ask = fresh_engine();
        assert_eq!(ask(&["RESTORE".into(), "k".into(), "0".into(), theirs]), "OK", "{step}");
        let ours = ask(&["DUMP".into(), "k".into()]);

        let restored = redis.ask(&format!("RESTORE k 0 {ours} REPLACE"));
        assert_eq!(restored, Some(Reply::Status("OK".into())), "{step}");
        assert!(describe(&mut redis) == before, "{step}");
    }
}

#[test]
fn redis_restores_a_stream_that_trimming_has_left_with_an_empty_block() {
    let mut engine = fresh_engine();
    let mut ask = |line: &str| engine(&line.split(' ').map(Bytes::from).collect::<Vec<_>>());
    for line in ["XADD k 1-1 a 1", "XADD k 2-1 b 2", "XDEL k 2-1", "XTRIM k MINID 2"] {
        ask(line);
    }
    let restored = RealRedis::start().ask(&format!("RESTORE k 0 {}", ask("DUMP k")));
    assert_eq!(restored, Some(Reply::Status("OK".into())));
}

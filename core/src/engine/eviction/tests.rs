use std::hash::{DefaultHasher, Hasher};

use crate::{Bytes, Engine, Event, Reply};

fn run(engine: &mut Engine, line: &str) -> Reply {
    let client = engine.connect().unwrap();
    let argv: Vec<Bytes> = line.split(' ').map(Bytes::from).collect();
    let Event::Reply { reply, .. } = engine.execute(client, &argv).remove(0) else { panic!("no reply") };
    engine.disconnect(client);
    reply
}

/// Fills a cache of about 900 keys with 3,000, reading 100 of them all along, and gives the hot keys
/// that are left, and all that are.
fn churn(seed: u64, policy: &str) -> (usize, Reply) {
    let mut engine = Engine::new(seed);
    run(&mut engine, &format!("CONFIG SET maxmemory 1100000 maxmemory-policy {policy}"));
    for n in 0..3000 {
        assert_eq!(run(&mut engine, &format!("SET key:{n} value EX 100")), Reply::ok());
        run(&mut engine, &format!("GET key:{}", n % 100));
        assert!(!engine.is_over_maxmemory());
    }
    let hot = (0..100).filter(|n| engine.databases[0].get(format!("key:{n}").as_bytes()).is_some()).count();
    (hot, run(&mut engine, "KEYS *"))
}

#[test]
fn sampling_keeps_the_keys_in_use() {
    for policy in ["allkeys-lru", "allkeys-lfu", "volatile-lru", "volatile-lfu"] {
        assert_eq!(churn(1, policy).0, 100, "{policy}");
    }
    for policy in ["allkeys-random", "volatile-random", "allkeys-lrm"] {
        assert!(churn(1, policy).0 < 30, "{policy}");
    }
}

#[test]
fn the_seed_decides_which_keys_go() {
    assert_eq!(churn(1, "allkeys-random"), churn(1, "allkeys-random"));
    assert_ne!(churn(1, "allkeys-random"), churn(2, "allkeys-random"));
}

#[test]
fn uses_tell_states_apart_only_where_the_policy_goes_by_them() {
    let state = |settings: &str, reads: &str| {
        let mut engine = Engine::new(1);
        run(&mut engine, &format!("CONFIG SET {settings}"));
        run(&mut engine, "MSET a 1 b 2");
        run(&mut engine, &format!("MGET {reads}"));
        let mut state = DefaultHasher::new();
        engine.hash_eviction(&mut state);
        state.finish()
    };
    for unused in
        ["maxmemory-policy allkeys-lfu", "maxmemory 2mb", "maxmemory 2mb maxmemory-policy allkeys-lrm"]
    {
        assert_eq!(state(unused, "a b"), state(unused, "b a a"), "{unused}");
    }
    let lru = "maxmemory 2mb maxmemory-policy allkeys-lru";
    assert_ne!(state(lru, "a b"), state(lru, "b a"));
    assert_eq!(state(lru, "a b"), state(lru, "b a a b"));
    let lfu = "maxmemory 2mb maxmemory-policy allkeys-lfu lfu-log-factor 0";
    assert_ne!(state(lfu, "a b"), state(lfu, "a a b"));
}

#[test]
fn a_host_can_evict_a_named_key() {
    let mut engine = Engine::new(1);
    run(&mut engine, "MSET a 1 b 2");
    for (db, key) in [(0, "a"), (0, "missing"), (99, "b")] {
        engine.evict(db, &key.into());
    }
    assert_eq!(run(&mut engine, "KEYS *"), Reply::array([Bytes::from("b")]));
    assert_eq!(engine.stats.evicted_keys, 1);
}

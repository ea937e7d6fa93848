//! Stalls, ties, long polls and chance.

use redstep_protocol::Server;

use super::given;
use crate::{Finding, Scenario, World};

const BROKEN: Finding = Finding::Broken(0);

impl Scenario {
    /// It breaks, and so does a replay in the page's kind of world.
    #[track_caller]
    fn breaks(&self) {
        let mut world = World::interactive(self).unwrap();
        self.finds(BROKEN).schedule.unwrap().iter().for_each(|action| drop(world.apply(action).unwrap()));
        assert_eq!(world.finding(), Some(BROKEN));
    }
}

#[test]
fn a_stall_can_end_in_a_window_of_one_millisecond() {
    // Only a key that is set at 40.001 s outlives the first and not the second.
    let between = |second: u32| {
        given(&format!("SET first 1 PX 70000\nSET second 1 PX {second}"))
            .one("client:set('own', 1, 'EX', 30)")
            .one("if client:exists('first') == 0 and client:exists('own') == 1 then \
                  if client:exists('own') == 0 and client:exists('second') == 1 then client:set('bad', 1) end end")
            .always("n('bad') == 0")
            .pauses()
    };
    between(70_002).breaks();
    assert!(between(70_001).is_safe().assumes("any millisecond"));
}

#[test]
fn keys_that_expire_together_are_never_seen_apart() {
    let both =
        "client:eval('redis.call(\"SET\", \"a\", 1, \"EX\", 5) redis.call(\"SET\", \"b\", 1, \"EX\", 5)', 0)";
    given("").many(2, both).always("n('a') == n('b')").pauses().is_safe();
}

#[test]
fn a_retrying_lock_is_proved_under_stalls_in_few_states() {
    let worker = "local mine = token() repeat \
                  while not client:set('lock', mine, 'NX', 'EX', 30) do sleep(0.1) end \
                  until client:eval(scripts.add, 0, mine, (client:get('n') or 0) + 1) == 1";
    let add = "if redis.call('GET', 'lock') ~= ARGV[1] then return 0 end \
               redis.call('SET', 'n', ARGV[2]) return redis.call('DEL', 'lock')";
    let lock = given("").many(3, worker).script("add", add).always("redis.call('TTL', 'lock') ~= -1");
    assert!(lock.finally("n('n') >= 3 - crashes()").pauses().crashes(1).is_safe().states < 5_000);
}

#[test]
fn a_lease_by_timestamp_breaks_under_a_stall_with_or_without_a_horizon() {
    let worker = "if client:eval(scripts.take, 0, now()) == 1 then client:incr('in') client:decr('in') end";
    let take = "if tonumber(redis.call('GET', 'until') or 0) > ARGV[1] + 0 then return 0 end \
                redis.call('SET', 'until', ARGV[1] + 15 * 60000) return 1";
    let lease = |worker: &str| given("").many(2, worker).script("take", take).always("n('in') <= 1");
    // Both read the starting time, however late they are then.
    let early = lease(worker).pauses().is_safe();
    assert!(early.assumes("not come just before it"));
    assert!(early.warnings.iter().any(|warning| warning.en.contains("reads now() before its first step")));

    let lease = lease(&format!("client:ping() {worker}"));
    lease.is_safe();
    lease.clone().pauses().breaks();
    lease.clone().pauses().horizon(3600.0).breaks();
    assert!(lease.pauses().horizon(60.0).is_safe().assumes("on a grid of"));
}

#[test]
fn a_property_that_reads_the_time_is_checked_between_deadlines() {
    given("SET k 1 EX 100").one("sleep(200)").always("redis.call('TTL', 'k') ~= 37").breaks();
    given("SET k 1 EX 100").one("sleep(200)").always("redis.call('PTTL', 'k') ~= 1234").pauses().breaks();
    given("").one("client:ping()").always("now() ~= 1700000012345").horizon(60.0).breaks();
}

#[test]
fn a_poll_may_take_any_number_of_laps() {
    given("SET k 1 EX 900").one("repeat sleep(0.5) until client:ttl('k') == 3").is_safe();
    given("").one("repeat sleep(0.5) until now() >= 1700000600000 and now() < 1700000601000").is_safe();
    given("SET k 1 EX 900").one("repeat until client:pttl('k') == 1500").is_safe();
}

#[test]
fn a_poller_can_see_a_key_on_both_sides_of_its_expiry() {
    let watcher = "while true do local had = client:get('k') sleep(1) if had and not client:get('k') then client:set('seen', 1) end end";
    given("SET k 1 PX 5500").daemons(1, watcher).finally("n('seen') == 1").is_safe();
}

#[test]
fn a_poller_that_never_sleeps_does_not_stall_either() {
    let monitor = "local last = now() repeat client:ping() assert(now() - last < 500) last = now() until client:get('stop')";
    given("").one(monitor).one("sleep(2) client:set('stop', 1)").is_safe();
}

#[test]
fn a_push_can_win_a_tie_under_stalls_too() {
    let caller = "client:lpush('go', 1) if client:blpop('reply', 1) then client:set('answered', 1) end";
    let server = "client:blpop('go', 0) sleep(1) client:rpush('reply', 1)";
    let call = given("").one(caller).one(server).always("n('answered') == 0");
    call.breaks();
    call.pauses().breaks();
}

#[test]
fn every_outcome_of_a_small_draw_is_tried() {
    let draws = [
        "math.random(16)",
        "client:ping() and math.random(5, 9) + 7",
        "client:eval('return math.random(4) * math.random(4)', 0)",
        "client:spop('s')",
        "client:srandmember('s', 2)[2]",
        "client:hrandfield('h')",
        "client:zrandmember('z', -1)[1]",
    ];
    for draw in draws {
        let setup = "SADD s 1 2 3 16\nHSET h 1 a 16 b 3 c\nZADD z 1 1 2 16 3 3";
        let scenario = given(setup).one(&format!("client:set('k', {draw})"));
        scenario.clone().always("n('k') ~= 16").breaks();
        assert!(!scenario.always("n('k') ~= 17").is_safe().assumes("seed"), "{draw}");
    }
}

#[test]
fn a_wide_draw_names_the_seed() {
    for program in ["client:set('k', math.random(17))", "client:ping() sleep(math.random())"] {
        assert!(given("").one(program).is_safe().assumes("as seed 0 has it"), "{program}");
    }
}

#[test]
fn a_retry_with_random_backoff_comes_to_an_end() {
    let worker =
        "while not client:set('lock', 1, 'NX') do sleep(math.random(3)) end sleep(2) client:del('lock')";
    given("").many(2, worker).is_safe();
}

#[test]
fn a_replica_or_a_fault_may_wake_a_client_between_two_deadlines() {
    // The key is there at 1 s only if it was set between 0.3 and 0.9 s, when nothing falls due.
    let looker = "sleep(1) client:set('seen', client:get('k') or 0)";
    let mark = "client:set('k', 1, 'PX', 700)";
    let timed = |wait: &str| {
        let waiter = format!("local start = now() {wait} if now() < start + 900 then {mark} end");
        given("").daemons(1, &waiter).one(looker).always("n('seen') == 0").horizon(2.0)
    };
    let mut lagging = timed("client:set('a', 1) client:wait(1, 0)");
    lagging.servers = vec![
        Server { name: "main".into(), replica_of: None },
        Server { name: "copy".into(), replica_of: Some("main".into()) },
    ];
    lagging.finds(Finding::Broken(0));

    let blocked = timed("pcall(function() client:blpop('q', 0) end)");
    blocked.is_safe();
    for faults in [(1, 0), (0, 1)] {
        let mut blocked = blocked.clone();
        (blocked.explore.drops, blocked.explore.restarts) = faults;
        blocked.finds(Finding::Broken(0));
    }
}

#[test]
fn the_clock_may_tick_in_the_middle_of_a_later_lap() {
    let poller = "while true do local before = now() client:ping() \
                  if now() % 1000 == 7 and now() - before == 1 then client:set('bad', 1) end end";
    given("").daemons(1, poller).always("n('bad') == 0").horizon(0.02).finds(Finding::Broken(0));
}

//! Deadlines inside values must count as a key's do.

use redstep_protocol::Verdict as Kind;

use super::given;
use crate::Scenario;

fn verdict(scenario: Scenario) -> Kind {
    scenario.search(300_000).kind
}

#[test]
fn a_lock_in_a_field_expires_under_a_stalled_holder() {
    let worker = "if client:hsetex('locks', 'FNX', 'EX', 5, 'FIELDS', 1, 'job', 'me') == 1 then \
                  client:incr('in') client:decr('in') client:hdel('locks', 'job') end";
    let scenario = || given("").many(2, worker).always("n('in') < 2");
    assert_eq!(verdict(scenario()), Kind::Safe);
    assert_eq!(verdict(scenario().pauses()), Kind::Broken);
}

#[test]
fn states_that_differ_only_in_a_fields_deadline_are_not_merged() {
    let expire = |seconds| format!("client:hexpire('h', {seconds}, 'FIELDS', 1, 'f')");
    let reader = "sleep(5) if not client:hget('h', 'f') then client:incr('missed') end";
    for (first, second, expected) in [(1, 9, Kind::Broken), (9, 1, Kind::Broken), (8, 9, Kind::Safe)] {
        let scenario = given("HSET h f 1").one(&expire(first)).one(&expire(second)).one(reader);
        assert_eq!(verdict(scenario.always("n('missed') == 0")), expected, "{first}, {second}");
    }
}

#[test]
fn a_poller_is_not_idle_while_a_field_has_yet_to_expire() {
    let poller = "while client:hget('h', 'f') do sleep(1) end client:incr('noticed')";
    let scenario = given("HSETEX h EX 30 FIELDS 1 f 1").daemons(1, poller);
    assert_eq!(verdict(scenario.always("n('noticed') == 0")), Kind::Broken);
}

#[test]
fn a_blocked_claimer_wakes_when_an_entry_has_lain_idle() {
    let setup = "XADD s 1 a 1\nXGROUP CREATE s g 0\nXREADGROUP GROUP g gone STREAMS s >";
    let claimer = "client:xreadgroup('GROUP', 'g', 'c', 'CLAIM', 5000, 'BLOCK', 0, 'STREAMS', 's', '>') \
                   client:incr('claimed')";
    assert_eq!(verdict(given(setup).daemons(1, claimer).always("n('claimed') == 0")), Kind::Broken);
    assert_eq!(verdict(given(setup).one(claimer).finally("n('claimed') == 1")), Kind::Safe);
}

#[test]
fn properties_may_count_a_hyperloglog() {
    let scenario = given("").one("client:pfadd('p', 'a')").one("client:pfadd('p', 'a', 'b')");
    assert_eq!(verdict(scenario.finally("redis.call('PFCOUNT', 'p') == 2")), Kind::Safe);
}

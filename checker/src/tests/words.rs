//! What verdicts say.

use super::given;
use crate::{Finding, Scenario, Search, WhatIfs};

fn warnings(scenario: Scenario) -> String {
    scenario.is_safe().warnings.iter().map(|warning| warning.en.as_str()).collect::<Vec<_>>().join("\n")
}

#[test]
fn an_empty_proof_has_a_warning_and_a_full_one_has_none() {
    let buyers = || given("SET stock 1").many(2, "if client:decr('stock') >= 0 then\nrecord('sale')\nend");
    assert_eq!(warnings(buyers().always("count('sale') <= 1")), "");
    assert!(warnings(buyers()).starts_with("There is no property"));
    assert!(warnings(buyers().always("count('sales') <= 1")).contains("“sales”, which no code records"));
    assert!(warnings(buyers().always("redis.call('EXISTS', 'k')")).contains("returns a number"));
    let alone = || given("").one("client:ping()").always("true");
    assert!(warnings(alone()).contains("fewer than two clients"));
    assert_eq!(warnings(alone().crashes(1)), "");
}

#[test]
fn lines_that_never_ran_are_listed() {
    let program = "local function unused()\n  client:del('k')\nend\n\nif client:get('k') then\n  record('hit')\nelse\n  client:ping()\nend";
    let scenario = given("").many(2, program).always("count('hit') == 0");
    assert_eq!(warnings(scenario), "Lines 2 and 6 of Client1 never ran in any schedule.");
}

#[test]
fn a_stuck_client_says_what_it_waits_for() {
    let waits = [
        ("client:blpop('jobs', 0)", "on line 1, where it waits for jobs,"),
        ("client:subscribe('news')\nclient:receive()", "on line 2, where it waits for a message on news,"),
        ("repeat sleep(1) until client:get('flag')", "where it polls flag,"),
    ];
    for (program, words) in waits {
        let verdict = given("").one(program).finds(Finding::Stuck(0));
        assert!(verdict.message.en.contains(words), "{verdict:?}");
    }
}

#[test]
fn a_typo_is_an_error_and_no_race() {
    assert_eq!(given("").many(2, "clinet:ping()").finds(Finding::Failed(0)).title.en, "Error found.");
    let racers = given("").many(2, "client:set('n', (client:get('n') or 0) + 1)");
    assert_eq!(racers.clone().finally("cuont('x') == 0").finds(Finding::Broken(0)).title.en, "Error found.");
    assert_eq!(racers.finally("n('n') == 2").finds(Finding::Broken(0)).title.en, "Race found.");
}

#[test]
fn no_verdict_says_why_and_what_to_try() {
    let mut search = Search::new(&given("").daemons(1, "while true do client:incr('n') end")).unwrap();
    search.run(1);
    let verdict = search.stop();
    assert_eq!(
        verdict.message.en,
        "Nothing broke in 1 state, but that is no proof. The search was cancelled."
    );
    assert!(verdict.title.en == "No verdict." && verdict.advice.is_some());
}

#[test]
fn each_fault_that_was_off_is_named_and_then_tried() {
    let worker = "repeat until client:set('lock', 1, 'NX', 'EX', 5) client:incr('in') client:decr('in') client:del('lock')";
    let lock = given("").many(2, worker).always("n('in') <= 1 + crashes()").crashes(1);
    let message = lock.is_safe().message.en;
    assert!(
        message.ends_with("if no client stalls, no reply is lost, no server restarts and no key is evicted."),
        "{message}"
    );
    let mut what_ifs = WhatIfs::new(&lock, 50_000);
    while what_ifs.is_running() {
        what_ifs.run(1_000);
    }
    let rows = what_ifs.rows();
    assert_eq!(
        rows.iter().map(|row| row.fault.as_str()).collect::<Vec<_>>(),
        ["pauses", "drops", "restarts", "evictions"]
    );
    assert_eq!(rows[0].summary.en, "broken: “n('in') <= 1 + crashes()”, in 5 steps");
    assert_eq!(rows[1].summary.en, "safe at the moments tried");
}

#[test]
fn a_draw_in_the_setup_or_a_property_names_the_seed() {
    let set = |more: &str| given(&format!("SADD s a b\n{more}")).many(2, "client:ping()");
    assert!(set("SPOP s").is_safe().assumes("as seed"));
    assert!(set("").always("redis.call('SRANDMEMBER', 's') ~= 'c'").is_safe().assumes("as seed"));
    assert!(!set("").is_safe().assumes("as seed"));
}

#[test]
fn a_costly_command_counts_as_work() {
    let work = |command: &str| {
        let mut search = Search::new(&given("SETRANGE a 999 x\nSETRANGE b 999 y").one(command)).unwrap();
        search.run(u32::MAX);
        search.work()
    };
    assert!(work("client:lcs('a', 'b', 'LEN')") > 10 * work("client:get('a')"));
}

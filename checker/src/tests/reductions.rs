//! Symmetry and partial-order reduction: that they save states, and where they must not.

use redstep_protocol::{Server, Verdict as Kind};

use super::given;
use crate::{Finding, Reductions, Scenario, Search, Verdict};

const EAGER: Reductions = Reductions { symmetry: true, partial_order: true, partial_order_after: 0 };

fn search(scenario: &Scenario, reductions: Reductions) -> Verdict {
    Search::with_reductions(scenario, reductions).unwrap().run(u32::MAX).unwrap()
}

/// The states of a proof.
fn states(scenario: &Scenario, reductions: Reductions) -> u32 {
    let verdict = search(scenario, reductions);
    assert_eq!(verdict.kind, Kind::Safe, "{verdict:?}");
    verdict.states
}

#[test]
fn clients_with_tokens_cost_no_more_than_clients_without() {
    let lock = |value| {
        let worker = format!(
            "local mine = {value} if client:set('lock', mine, 'NX') then record('holds', mine) client:del('lock') end"
        );
        given("").many(5, &worker)
    };
    assert_eq!(lock("token()").is_safe().states, lock("'mine'").is_safe().states);
    let alone = |symmetry| states(&lock("token()"), Reductions { symmetry, partial_order: false, ..EAGER });
    let (with, without) = (alone(true), alone(false));
    assert!(without > 10 * with, "{without} and {with}");
}

#[test]
fn tokens_that_code_looks_into_are_not_renamed() {
    let verdicts = [
        "mine < other",
        "mine:sub(5) < other:sub(5)",
        "client:eval('return ARGV[1] < ARGV[2]', 0, mine, other)",
        "client:eval('return {set = {[ARGV[1]] = true, [ARGV[2]] = true}}', 0, mine, other)[1] == mine",
        "cjson.encode({[mine] = 1, [other] = 2}) == '{\"' .. mine .. '\":1,\"' .. other .. '\":2}'",
        "client:xgroup('create', mine, mine, '0', 'MKSTREAM') and client:xgroup('create', mine, other, '0') \
         and client:xinfo('groups', mine)[1][2] == mine",
        "client:zadd('z', 0, mine, 0, other) and client:zrank('z', mine) == 0",
    ];
    for is_first in verdicts {
        for sense in ["", "not"] {
            let program = format!(
                "local mine = token() local other = client:set('k', mine, 'GET') \
                 if other and {sense} ({is_first}) then client:set('bad', 1) end"
            );
            given("").many(2, &program).always("n('bad') == 0").finds(Finding::Broken(0));
        }
    }
    assert!(given("").many(2, "client:set('k', token():sub(1, 8))").is_safe().assumes("spelt as seed"));
}

#[test]
fn a_token_in_a_fact_is_renamed_with_the_same_token_elsewhere() {
    let program = "local mine = token() if client:incr('turn') == 1 then record('first', mine) end client:set('last', mine)";
    for count in [0, 1] {
        let condition = format!("count('first', redis.call('GET', 'last')) == {count}");
        given("").many(2, program).finally(&condition).finds(Finding::Broken(0));
    }
}

#[test]
fn replicas_swap_places_unless_code_names_them() {
    let with_replicas = |program| {
        let mut scenario = given("").one(program);
        let server =
            |name: &str| Server { name: name.into(), replica_of: (name != "main").then(|| "main".into()) };
        scenario.servers = ["main", "r1", "r2", "r3"].map(server).into();
        scenario
    };
    let writer = with_replicas("client:incr('n') client:incr('n') client:incr('n')");
    assert!(states(&writer, Reductions { symmetry: false, ..EAGER }) > 2 * states(&writer, EAGER));
    for name in ["'r1'", "'r3'", "'r' .. 1", "'r' .. 3"] {
        let reader = format!("client:set('k', 1) client:wait(2, 0) assert(connect({name}):get('k'))");
        let mut scenario = with_replicas("");
        scenario.roles[0].program = reader;
        scenario.finds(Finding::Failed(0));
    }
}

const VISITS: &str = "for _ = 1, 4 do client:incr('visits:' .. name) end client:incr('users')";

#[test]
fn steps_on_private_keys_are_tried_in_one_order() {
    let visits = given("").many(3, VISITS).finally("n('users') == 3");
    assert_eq!(states(&visits, Reductions { partial_order: false, ..EAGER }), 6 * 6 * 6);
    assert_eq!(states(&visits, EAGER), 3 * 4 + 2 * 2 * 2);
    assert_eq!(states(&visits.clone().pauses(), EAGER), 3 * 4 + 2 * 2 * 2);
}

#[test]
fn a_key_is_not_private_if_anything_else_comes_to_it() {
    let visits = || given("").many(2, VISITS);
    let late = "client:ping() client:ping() client:ping()";
    let onlookers = [
        visits().always("n('visits:Client1 B') <= n('visits:Client1 A')"),
        visits().one(&format!("{late} assert(client:get('visits:Client1 A') ~= '2')")),
        visits().one(&format!("{late} assert(client:dbsize() ~= 1)")),
    ];
    for scenario in onlookers {
        assert_eq!(search(&scenario, EAGER).kind, Kind::Broken, "{scenario:?}");
    }
}

#[test]
fn a_counterexample_is_shortened_after_a_reduced_search() {
    let racer = "client:set('n', (client:get('n') or 0) + 1) record('done')";
    let scenario = given("").many(2, VISITS).many(2, racer).always("count('done') <= n('n')");
    let verdict = search(&scenario, EAGER);
    assert!(verdict.message.en.contains("The shortest schedule that shows it has 6 steps"), "{verdict:?}");
}

#[test]
fn a_key_that_a_daemon_only_ever_polls_is_shared() {
    let late = "client:get('own') while not client:set('lock', 1, 'NX') do sleep(1) end client:set('won', 1)";
    let scenario = given("").one("client:set('lock', 1)").daemons(1, late).always("n('won') == 0");
    assert_eq!(search(&scenario, EAGER).finding, Some(Finding::Broken(0)));
}

#[test]
fn clients_do_not_swap_places_if_one_polls_its_own_number() {
    for rest in [0, 1] {
        let program = format!(
            "if client:incr('turn') == 2 then repeat sleep(1) until client:client('id') % 2 == {rest} \
             client:set('bad', 1) end"
        );
        given("").daemons(2, &program).always("n('bad') == 0").finds(Finding::Broken(0));
    }
}

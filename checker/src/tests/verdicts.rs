//! What the race finder says of scenarios that are easy to get wrong.

use redstep_protocol::Verdict as Kind;

use super::given;
use crate::{Finding, Scenario, Search, Verdict, World};

const ENOUGH: u32 = 300_000;
const BROKEN: Finding = Finding::Broken(0);

const NAIVE: &str = "if tonumber(client:get('stock')) > 0 then client:decr('stock') record('sale') end";
const WATCH: &str = "repeat client:watch('stock') if tonumber(client:get('stock')) < 1 then return end \
                     client:multi() client:decr('stock') until client:exec() record('sale')";
const CRITICAL: &str = "client:incr('in') client:decr('in') client:del('lock')";

impl Verdict {
    pub(super) fn assumes(&self, words: &str) -> bool {
        self.assumptions.iter().any(|sentence| sentence.en.contains(words))
    }
}

impl Scenario {
    #[track_caller]
    pub(super) fn is_safe(&self) -> Verdict {
        let verdict = self.search(ENOUGH);
        assert_eq!(verdict.kind, Kind::Safe, "{verdict:?}");
        verdict
    }

    #[track_caller]
    pub(super) fn has_no_verdict(&self, reason: &str) {
        let verdict = Search::new(self).unwrap().within(5_000).run(u32::MAX).unwrap();
        let words = format!("{} {:?}", verdict.message.en, verdict.advice);
        assert!(verdict.kind == Kind::Unknown && words.contains(reason), "{verdict:?}");
    }

    /// The counterexample has `steps`, and a replay of it shows the same finding.
    #[track_caller]
    pub(super) fn shows(&self, finding: Finding, steps: usize) {
        let verdict = self.search(ENOUGH);
        let schedule = verdict.schedule.clone().unwrap_or_default();
        assert_eq!((verdict.finding, schedule.len()), (Some(finding), steps), "{verdict:?}");
        let mut world = World::interactive(self).unwrap();
        schedule.iter().for_each(|action| drop(world.apply(action).unwrap()));
        assert_eq!(world.finding(), Some(finding));
    }

    #[track_caller]
    pub(super) fn finds(&self, finding: Finding) -> Verdict {
        let verdict = self.search(ENOUGH);
        assert_eq!(verdict.finding, Some(finding), "{verdict:?}");
        verdict
    }
}

#[test]
fn overselling_is_refuted_and_its_fixes_proved_in_few_states() {
    let shop = |buyers, program| given("SET stock 5").many(buyers, program).always("n('stock') >= 0");
    shop(10, NAIVE).shows(BROKEN, 12);
    let buy = "if redis.call('GET', KEYS[1]) + 0 > 0 then return redis.call('DECR', KEYS[1]) end";
    let scripted =
        shop(10, "if client:eval(scripts.buy, 1, 'stock') then record('sale') end").script("buy", buy);
    assert!(scripted.finally("count('sale') == 5").is_safe().states < 100);
    assert!(shop(4, WATCH).finally("count('sale') == 4").is_safe().states < 2_000);
}

#[test]
fn a_crash_that_a_poller_makes_visible_is_tried_between_deadlines() {
    // The key goes between the two looks only if the heartbeat stops between 0.2 s and 0.3 s.
    let watcher = "sleep(1.2) if client:exists('alive') == 1 then sleep(0.1) \
                   if client:exists('alive') == 0 then record('bad') end end";
    for lap in [
        "client:set('alive', 1, 'PX', 1000)",
        "client:set('alive', 1, 'PX', 1000) client:set('busy', 1) client:del('busy')",
        "client:hsetex('alive', 'PX', 1000, 'FIELDS', 1, 'f', 1)",
    ] {
        let heart = format!("while true do {lap} end");
        let scenario = given("").daemons(1, &heart).one(watcher).always("count('bad') == 0");
        scenario.is_safe();
        scenario.crashes(1).finds(BROKEN);
    }
    let heir = "repeat until client:pubsub('numsub', 'c')[2] == 1 repeat until client:pubsub('numsub', 'c')[2] == 0 \
                client:set('alive', 1, 'PX', 1000)";
    let listener = "client:subscribe('c') client:receive()";
    given("")
        .daemons(1, listener)
        .daemons(1, heir)
        .one(watcher)
        .always("count('bad') == 0")
        .crashes(1)
        .finds(BROKEN);
}

#[test]
fn a_schedule_may_move_the_clock_under_clients_that_only_go_in_circles() {
    let toggler = given("").daemons(1, "while true do client:set('k', 1) client:del('k') end");
    let scenario =
        toggler.clone().one("sleep(1) if client:get('k') then record('bad') end").always("count('bad') == 0");
    let mut world = World::interactive(&scenario).unwrap();
    for action in scenario.finds(BROKEN).schedule.unwrap() {
        assert_eq!(world.permits(&action), Ok(()));
        world.apply(&action).unwrap();
    }
    for work in
        ["client:set('once', 1)", "repeat until client:get('k')", "while true do client:incr('n') end"]
    {
        let world = World::interactive(&toggler.clone().one(work)).unwrap();
        assert!(world.permits(&crate::Action::Advance(1)).is_err(), "{work}");
    }
}

#[test]
fn pollers_that_can_abort_each_other_hold_the_clock_until_they_have() {
    let watcher =
        "repeat client:watch('x') client:multi() client:ping() until not client:exec() record('aborted')";
    let scenario = given("SET x 1").daemons(1, "while true do client:set('x', 1) end").one(watcher);
    let scenario = scenario.one("sleep(1) record('woke')").always("count('woke') <= count('aborted')");
    scenario.is_safe();
    assert!(World::interactive(&scenario).unwrap().permits(&crate::Action::Advance(1)).is_err());
}

#[test]
fn clients_in_a_circle_get_their_turn_before_their_own_timers_fall_due() {
    let ping =
        "while true do client:rpush('ping', 1) if not client:blpop('pong', 10) then record('late') end end";
    let pong = "while true do client:blpop('ping', 0) client:rpush('pong', 1) end";
    let scenario = given("").daemons(1, ping).daemons(1, pong).one("sleep(25)").always("count('late') == 0");
    scenario.is_safe();
    let publisher =
        "client:blpop('ready', 0) while true do client:publish('c', 1) client:blpop('ack', 0) end";
    let listener = "local c = connect() c:subscribe('c') client:rpush('ready', 1) \
                    while c:receive(10) do client:rpush('ack', 1) end record('late')";
    given("")
        .daemons(1, publisher)
        .daemons(1, listener)
        .one("sleep(25)")
        .always("count('late') == 0")
        .is_safe();
    let renewer = given("").daemons(1, "while true do client:set('lock', 1, 'PX', 10000) end");
    for scenario in [scenario, renewer] {
        let mut world = World::interactive(&scenario).unwrap();
        while world.permits(&crate::Action::Advance(1)).is_err()
            || world.next_deadline().is_none_or(|at| at > world.now() + 10_001)
        {
            world.apply(&world.enabled_steps()[0]).unwrap();
        }
        assert_eq!(world.permits(&crate::Action::Advance(9_999)), Ok(()));
        assert!(world.permits(&crate::Action::Advance(11_000)).is_err());
    }
}

#[test]
fn a_client_that_can_learn_who_it_is_is_not_its_sibling() {
    for me in [
        "index == 2",
        "name:sub(-1) == 'B'",
        "_G['in' .. 'dex'] == 2",
        "rawget(_G, 'index') == 2",
        "loadstring('return index')() == 2",
        "getfenv().index == 2",
    ] {
        let program = format!("if client:incr('turn') == 1 and {me} then client:set('bad', 1) end");
        given("").many(2, &program).always("n('bad') == 0").shows(BROKEN, 2);
    }
    let by_connection = "if client:incr('turn') == 1 then client:set('first', client:client('id')) end";
    given("").many(2, by_connection).always("n('first') ~= 2").shows(BROKEN, 3);
}

#[test]
fn properties_see_as_much_of_the_facts_as_they_ask_for() {
    let racers = || given("").many(2, "record('won', client:incr('turn'))");
    racers().always("(facts('won')[1] or {}).client ~= 'Client1 B'").shows(BROKEN, 2);
    racers().finally("values('won')[1] == '1'").shows(BROKEN, 4);
    racers().finally("count('won', 1) == 1 and count('won') == 2").is_safe();
    let grabber = "for _ = 1, 2 do if client:incr('taken') <= 2 then record('got') end end";
    given("").many(2, grabber).always("(per_client('got')[1] or 0) <= 1").shows(BROKEN, 4);
    let late = given("")
        .one("sleep(1) record('hit')")
        .one("sleep(2)")
        .always("(times('hit')[1] or 0) < 1700000002000");
    late.is_safe();
    late.pauses().shows(BROKEN, 3);
}

#[test]
fn what_a_client_has_read_counts_wherever_it_keeps_it() {
    // The reader's two histories meet in the same data and the same line, and only one goes wrong.
    let keeps = [
        "local v = client:get('k') wait() check(v)",
        "v = client:get('k') wait() check(v)",
        "check(client:get('k'), wait())",
        "local t = { { client:get('k') } } wait() check(t[1][1])",
        "local f = (function(v) return function() return v end end)(client:get('k')) wait() check(f())",
        "local t = setmetatable({}, { __index = { v = client:get('k') } }) wait() check(t.v)",
        "(function(...) wait() check(...) end)(client:get('k'))",
        "if client:get('k') == '0' then wait() check('0') else wait() check('1') end",
        "local f = client:get('k') == '0' and function() return '0' end or function() return '1' end wait() check(f())",
        "local a = {} local b = client:get('k') == '0' and a or {} wait() check(a == b and '0' or '1')",
        "pcall(function() local v = client:get('k') wait() check(v) end)",
        "local c = coroutine.wrap(function(v) coroutine.yield() return v end) c((client:get('k'))) wait() check(c())",
        "local next = ('01'):gmatch('.') if client:get('k') == '1' then next() end wait() check(next())",
        "local v, set = 0 do local v = 0 set = function() v = 1 end end \
         do local own = function() v = 1 end if client:get('k') == '1' then set = own end end wait() set() check('' .. v)",
        "local v = client:get('k') for i = 1, 2 do if i == 2 then check(v) else wait() end end",
        "local v = client:get('k') wait() for _, w in ipairs({ v }) do check(w) end",
        "local v = client:get('k') wait() local function later() check(v) end later()",
        "local v = client:get('k') local function early() check(v) end wait() early()",
        "local v = client:get('k') wait() v = bad and 1 or v check('' .. v .. '')",
        "local v = client:get('k') wait() local t = {} t[v] = true check(t['0'] and '0' or '1')",
        "local v = client:get('k') == '1' wait() local w = v or nil check(w and '1' or '0')",
        "local v = client:get('k') wait() check(select(2, 0, v, unpack({})))",
        "string.v = client:get('k') wait() check(string.v)",
        "math.randomseed(client:get('k') + 5) wait() local r = math.random() math.randomseed(5) check(r == math.random() and '0' or '1')",
    ];
    for program in keeps {
        for bad in ["0", "1"] {
            let reader = format!(
                "local function wait() client:blpop('go', 0) end \
                 local function check(v) if v == '{bad}' then client:set('bad', 1) end end; {program}"
            );
            let scenario = given("SET k 0").one(&reader).one("client:set('k', 1) client:rpush('go', 1)");
            assert_eq!(
                scenario.always("n('bad') == 0").search(ENOUGH).finding,
                Some(BROKEN),
                "{bad}: {program}"
            );
        }
    }
}

#[test]
fn a_variable_that_is_not_read_again_makes_no_new_states() {
    let states = |program| given("").many(4, program).is_safe().states;
    assert_eq!(
        states("local turn = client:incr('n') client:ping()"),
        states("client:incr('n') client:ping()")
    );
}

#[test]
fn waiter_order_watches_and_inboxes_are_part_of_a_state() {
    let waiter = |key| format!("client:blpop('q', 0) client:set('{key}', 1)");
    for key in ["a", "b"] {
        let queue =
            given("").daemons(1, &waiter("a")).daemons(1, &waiter("b")).one("sleep(1) client:rpush('q', 1)");
        queue.always(&format!("n('{key}') == 0")).finds(BROKEN);
    }
    for outcome in ["", "not "] {
        let watcher =
            format!("client:watch('k') sleep(1) client:multi() client:ping() assert({outcome}client:exec())");
        given("SET k 1").one(&watcher).one("client:set('k', 1)").finds(Finding::Failed(0));
        let listener = format!("client:subscribe('c') sleep(1) assert({outcome}client:receive(1))");
        given("").one(&listener).one("client:publish('c', 1)").finds(Finding::Failed(0));
    }
}

#[test]
fn polling_and_retrying_converge() {
    let waits = [
        "",
        "sleep(0)",
        "sleep(0.1)",
        "client:blpop('never', 0.1)",
        "print('again')",
        "client:set('seen', 1)",
    ];
    for wait in waits {
        let poller = format!("while not client:get('flag') do {wait} end client:incr('done')");
        let scenario = given("").many(2, &poller).one("sleep(1) client:set('flag', 1)");
        scenario.clone().finally("n('done') == 2").is_safe();
        scenario.clone().finally("n('done') == 2").pauses().is_safe();
        scenario.always("n('done') < 2").finds(BROKEN);
    }
    let recursive = "local function try() if not client:set('lock', 1, 'NX') then return try() end end try()";
    given("").many(3, &format!("{recursive} {CRITICAL}")).always("n('in') <= 1").is_safe();
}

#[test]
fn a_client_that_can_never_finish_is_stuck_unless_it_is_a_daemon() {
    let waits = [
        ("client:blpop('q', 0)", 1),
        ("client:subscribe('c') client:receive()", 1),
        ("repeat until client:get('flag')", 0),
        ("repeat sleep(1) until client:get('flag')", 0),
        ("repeat until client:blpop('q', 1)", 0),
        ("repeat until client:zrangebyscore('z', 0, now())[1]", 0),
    ];
    for (wait, steps) in waits {
        given("").one(wait).shows(Finding::Stuck(0), steps);
        given("").daemons(1, wait).is_safe();
        given("").daemons(1, wait).finally("false").shows(BROKEN, steps);
    }
    let restless = "while true do client:incr('n') client:decr('n') end";
    assert!(given("").one(restless).finds(Finding::Stuck(0)).message.en.contains("may not be the shortest"));
    given("").daemons(1, restless).finally("n('n') <= 1").is_safe();
    given("").daemons(1, restless).finally("n('n') == 7").finds(BROKEN);
    given("").daemons(1, restless).finally("n('n') == 0").has_no_verdict("never come to rest");
}

#[test]
fn a_wait_that_can_still_end_is_not_stuck() {
    given("SET lock 1 PX 5000").one("repeat until client:set('lock', 1, 'NX')").is_safe();
    given("").one("local t = now() repeat client:ping() until now() >= t + 900000").is_safe();
    given("").one("local t = now() repeat sleep(1) until now() == t + 5000").is_safe();
    given("SET k 1 EX 10").one("repeat sleep(1) until client:ttl('k') == 3").is_safe();
    given("CONFIG SET notify-keyspace-events Ex\nSET k 1 EX 9")
        .one("client:psubscribe('*') client:receive()")
        .is_safe();
    // Each backs off for the other, so they could go on for ever, but need not.
    let polite = "while client:incr('n') > 1 do client:decr('n') end sleep(1) client:decr('n')";
    given("").many(2, polite).finally("n('n') == 0").is_safe();
    let listener =
        "repeat sleep(1) client:subscribe('c') local m = client:receive(1) client:unsubscribe() until m";
    given("").one(listener).one("repeat sleep(0.7) until client:publish('c', 1) > 0").is_safe();
}

#[test]
fn time_moves_under_a_ready_client_only_with_pauses() {
    let locker = format!("repeat until client:set('lock', 1, 'NX', 'PX', 100) {CRITICAL}");
    let scenario = given("").many(2, &locker).always("n('in') <= 1");
    scenario.is_safe();
    scenario.pauses().shows(BROKEN, 5);
    let expiring =
        |seconds| given("SET k 1 PX 1000").one(&format!("sleep({seconds}) assert(client:get('k'))"));
    expiring(1.0).is_safe();
    expiring(1.001).shows(Finding::Failed(0), 3);
}

#[test]
fn time_is_part_of_a_state_once_anything_reads_it() {
    let readers = [
        "now()",
        "client:time()[1] * 1000",
        "client:eval('return redis.call(\"TIME\")[1]', 0) * 1000",
        "tonumber(client:xadd('s', '*', 'f', 1):match('%d+'))",
    ];
    for time in readers {
        for seconds in [1, 2] {
            let program =
                format!("sleep(client:get('k') + 0) client:ping() assert({time} ~= 170000000{seconds}000)");
            given("SET k 1").one(&program).one("client:set('k', 2)").finds(Finding::Failed(0));
        }
    }
    let dawdler = given("SET k 1").one("sleep(client:get('k') + 0) client:ping()").one("client:set('k', 2)");
    dawdler.finally("now() ~= 1700000002000").finds(BROKEN);
}

#[test]
fn statistics_are_part_of_a_state_once_anything_reads_them() {
    let counter = "if client:get('k') then client:ping() end sleep(1) assert(not client:info('commandstats'):find('ping'))";
    given("").one(counter).one("client:set('k', 1)").finds(Finding::Failed(0));
}

#[test]
fn finally_is_checked_once_timers_have_run_and_before_keys_expire() {
    given("").one("client:set('k', 1, 'EX', 5)").finally("n('k') == 1").is_safe();
    given("").daemons(1, "sleep(5) client:set('k', 1) client:blpop('q', 0)").finally("n('k') == 1").is_safe();
    given("SET k 1 EX 5")
        .daemons(2, "while true do client:blpop('q', 1) end")
        .finally("n('k') == 1")
        .is_safe();
    given("SET k 1 EX 5").one("client:ping()").always("n('k') == 1").shows(BROKEN, 2);
    given("SET k 1 EX 5").one("client:ping()").always("redis.call('GET', 'k') + 0 == 1").is_safe();
}

#[test]
fn crashes_fall_between_steps_and_are_counted() {
    let consumer = "while true do client:blpop('q', 0) record('done') end";
    let scenario =
        given("RPUSH q 1").daemons(1, consumer).finally("count('done') + redis.call('LLEN', 'q') == 1");
    scenario.is_safe();
    scenario.crashes(1).shows(BROKEN, 2);
    let workers = |crashes| given("").many(3, "client:incr('n')").finally("n('n') >= 2").crashes(crashes);
    workers(1).is_safe();
    workers(2).shows(BROKEN, 3);
    given("").one("client:blpop('q', 0)").one("client:rpush('q', 1)").crashes(1).shows(Finding::Stuck(0), 2);
}

#[test]
fn delayed_orders_need_a_horizon_which_the_verdict_names() {
    let orders = |wait: &str, claim: &str| {
        let consumer = format!(
            "while true do local id = client:zrangebyscore('z', 0, now())[1] \
             if not id then {wait} elseif client:zrem('z', id) {claim} then record('closed') end end"
        );
        given("ZADD z 1700000030000 a").daemons(2, &consumer).finally("count('closed') == 1")
    };
    for wait in ["sleep(1)", ""] {
        orders(wait, "").finds(BROKEN);
        assert!(orders(wait, "== 1").horizon(40.0).is_safe().assumes("horizon of 40 seconds."));
        orders(wait, "").horizon(20.0).has_no_verdict("No run ends");
        orders(wait, "== 1").horizon(40.0).crashes(1).finds(BROKEN);
    }
    orders("sleep(1)", "== 1").has_no_verdict("set a horizon");
}

#[test]
fn a_state_reached_sooner_gets_the_time_that_is_left() {
    let program = "if not client:get('k') then sleep(9) else client:ping() client:ping() client:ping() client:ping() end \
                   client:blpop('go', 0) sleep(5) error('late')";
    given("")
        .one(program)
        .one("client:set('k', 1) client:rpush('go', 1)")
        .horizon(10.0)
        .finds(Finding::Failed(0));
}

#[test]
fn a_bound_or_a_limit_is_no_proof() {
    given("").daemons(1, "while true do client:incr('n') end").has_no_verdict("bound");
    let endless = Scenario { budget: Some(10_000), ..given("").one("client:eval('while true do end', 0)") };
    endless.has_no_verdict("budget");
    endless.one("client:set('bad', 1)").always("n('bad') == 0").shows(BROKEN, 1);
    given("")
        .one("client:ping() while true do pcall(function() while true do end end) end")
        .has_no_verdict("budget");
    given("").one("client:ping()").always("(function() while true do end end)()").has_no_verdict("budget");
    given("").one("for _ in function() return client:lpop('q') end do end").has_no_verdict("for iterator");
    given("").one("while true do io.read() end").has_no_verdict("reading");
    let library = r##"FUNCTION LOAD "#!lua name=l\nlocal n = 0 redis.register_function('f', function() n = n + 1 return n end)""##;
    given(library).one("client:fcall('f', 0)").has_no_verdict("library");
}

#[test]
fn errors_are_findings_and_say_where() {
    let verdict = given("SET k text").one("client:ping()\nclient:incr('k')").finds(Finding::Failed(0));
    assert!(
        verdict.message.en.starts_with("Client1 raised an error on line 2: ERR value is not"),
        "{verdict:?}"
    );
    given("").one("error({})").shows(Finding::Failed(0), 0);
    given("").one("client:ping() assert(io.read())").shows(Finding::Failed(0), 2);
    let meddling = given("").one("client:ping()").always("redis.call('SET', 'k', 1)").finds(BROKEN);
    assert!(meddling.message.en.contains("Write commands are not allowed"));
}

#[test]
fn depth_first_search_reaches_deep_races_and_still_proves() {
    let hurried = |scenario: Scenario| {
        let mut search = Search::new(&scenario).unwrap();
        search.run(50);
        search.hurry();
        search.run(10_000).unwrap()
    };
    let late_race =
        "for _ = 1, 20 do client:rpush('log', name) end client:set('n', (client:get('n') or 0) + 1)";
    let verdict = hurried(given("").many(3, late_race).finally("n('n') == 3"));
    assert!(verdict.finding == Some(BROKEN) && verdict.message.en.contains("may not be"), "{verdict:?}");
    let watched = given("SET stock 2").many(3, WATCH).always("n('stock') >= 0");
    assert_eq!(hurried(watched.clone()).states, watched.is_safe().states);
}

#[test]
fn slices_of_any_size_come_to_the_same_verdict() {
    let scenario = given("SET stock 2").many(3, WATCH).always("n('stock') >= 0");
    let mut search = Search::new(&scenario).unwrap();
    let mut slices = 0;
    let verdict = loop {
        slices += 1;
        if let Some(verdict) = search.run(1) {
            break verdict;
        }
    };
    assert_eq!((verdict.kind, verdict.states), (Kind::Safe, scenario.is_safe().states));
    assert!(slices > verdict.states);
}

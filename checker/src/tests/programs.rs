//! Client programs, stepped by hand and played.

use redstep::{Bytes, Reply};
use redstep_protocol::{Actor, ClientState, START_MS};

use super::given;
use crate::{Action, Deed, Scenario, World};

fn typed(console: u32, line: &str) -> Action {
    Action::Send { console, argv: line.split(' ').map(Bytes::from).collect() }
}

/// What the first client prints, and then its error if it fails.
fn output(scenario: &Scenario) -> String {
    let card = scenario.played(1).0.card(0);
    let error =
        (card.state == ClientState::Failed).then(|| format!("line {}: {}", card.line, card.detail.en));
    card.printed.into_iter().chain(error).collect::<Vec<_>>().join("\n")
}

#[test]
fn programs_see_replies_and_errors_as_lua_values() {
    let cases = [
        (
            "print(client:get('none'), client:set('k', 1.5), client:get('k'), client:incr('n'))",
            "nil\tOK\t1.5\t1",
        ),
        ("client:mset({'a', 1}) local r = client:mget('none', 'a') print(r[1], r[2])", "nil\t1"),
        ("client:set('t', now()) print(client:get('t'))", "1700000000000"),
        (
            "print(pcall(client.lpush, client, 'k'))",
            "false\tERR wrong number of arguments for 'lpush' command",
        ),
        ("print(pcall(function() return pcall(client.echo, client, 'a') end))", "true\ttrue\ta"),
        (
            "print(xpcall(function() client:ping() error('x', 0) end, function(e) return e .. '!' end))",
            "false\tx!",
        ),
        ("local f = coroutine.wrap(function() coroutine.yield(client:ping()) end) print(f())", "PONG"),
        ("require 'redis' local c = Redis.connect('127.0.0.1', 6379) print(c:ping())", "PONG"),
        ("local redis = require 'redis' client = redis.connect() io.write(client:ping(), '!\\n')", "PONG!"),
        (
            "local c = connect() c:psubscribe('a*') client:publish('ab', 'x') local m = c:receive(1) \
          print(m[1], m.pattern, m.channel, m.payload, c:receive(1))",
            "pmessage\ta*\tab\tx\tnil",
        ),
        ("\nclient.get('k')", "line 2: write client:get(...) with a colon, not a dot"),
        ("\nclient:set('k', nil)", "line 2: argument 2 of SET is nil; commands take strings and numbers"),
        ("sleep(-1)", "line 1: sleep needs a number of seconds, not negative"),
        ("client:quit()\nclient:ping()", "line 2: the connection is closed"),
        ("require 'socket'", "line 1: module 'socket' not found"),
        ("coroutine.yield()", "line 1: attempt to yield from outside a coroutine"),
    ];
    for (program, expected) in cases {
        assert_eq!(output(&given("").one(program)), expected, "{program}");
    }
}

#[test]
fn each_client_has_its_own_globals_and_random_numbers() {
    let program = "total = (total or 0) + 1 math.mine = (math.mine or 0) + 1 client:zadd('tokens', 0, math.random(1e9)) \
                   assert(total == 1 and math.mine == 1)";
    let (mut world, _) = given("").many(3, program).played(1);
    assert_eq!((world.finding(), world.holds("return redis.call('ZCARD', 'tokens') == 3")), (None, Ok(true)));
}

#[test]
fn input_comes_from_the_list_and_then_from_the_learner() {
    let mut scenario = given("").one("print(io.read('*number') + 1, io.read(), io.read('*n'))");
    scenario.roles[0].input = vec!["41".into(), "two".into()];
    assert_eq!(output(&scenario), "42\ttwo\tnil");
    let mut world = World::interactive(&scenario).unwrap();
    assert_eq!((world.card(0).state, world.auto(1)), (ClientState::Asking, None));
    assert_eq!(world.apply(&Action::Input(0, Some("7".into()))).unwrap().printed, ["42\ttwo\t7"]);
}

#[test]
fn a_card_shows_the_next_line_its_locals_and_the_wait() {
    let program = "local left = client:get('k')\npcall(function()\n  local t = {1, a = 'b'}\n  client:blpop('q', 5)\nend)\nsleep(2)";
    let mut world = World::new(&given("SET k 1").one(program)).unwrap();
    let mut next = |action: Action| {
        world.apply(&action).unwrap();
        let card = world.card(0);
        let locals: Vec<_> =
            card.locals.iter().map(|local| format!("{} = {}", local.name, local.value)).collect();
        let until = card.until.map(|time| time - START_MS);
        format!("{} {:?} {} {until:?} {}", card.line, card.state, card.detail.en, locals.join(", "))
    };
    assert_eq!(next(Action::Step(0)), "4 Ready  None t = {1, a = \"b\"}");
    assert_eq!(next(Action::Step(0)), "4 Blocked q Some(5000.0) t = {1, a = \"b\"}");
    assert_eq!(next(typed(0, "RPUSH q x")), "4 Ready  None t = {1, a = \"b\"}");
    assert_eq!(next(Action::Step(0)), "6 Sleeping  Some(2000.0) left = \"1\"");
    assert!(world.apply(&Action::Step(0)).is_err() && world.apply(&Action::Crash(1)).is_err());
    assert_eq!(world.steps(), 4);
}

#[test]
fn a_clone_goes_its_own_way_after_the_original_has_moved_on() {
    let scenario =
        given("").one("local sum = 0 for _ = 1, 300 do sum = sum + client:incr('n') end print(sum)");
    let mut world = World::new(&scenario).unwrap();
    let mut checkpoints = Vec::new();
    for _ in 0..300 {
        checkpoints.push(world.clone());
        world.apply(&Action::Step(0)).unwrap();
    }
    let mut branch = checkpoints.swap_remove(299);
    branch.apply(&typed(0, "SET n 0")).unwrap();
    branch.apply(&Action::Step(0)).unwrap();
    assert_eq!([world.card(0).printed, branch.card(0).printed], [["45150"], ["44851"]]);
}

#[test]
fn play_depends_only_on_the_seed() {
    let scenario = given("").many(3, "client:incr('a') client:incr('b')");
    assert_eq!(scenario.played(1).1, scenario.played(1).1);
    assert_ne!(scenario.played(1).1, scenario.played(2).1);
}

#[test]
fn play_skips_idle_polls_and_keeps_their_beat() {
    for (wait, closed_at) in [("", "900100"), ("sleep(0.5)", "900500")] {
        let consumer = format!(
            "while true do local t = now() local id = client:zrangebyscore('z', 0, t)[1] \
             if id then client:zrem('z', id) print(t - 1700000000000) else {wait} end end"
        );
        let scenario = given("ZADD z 1700000900100 a").daemons(1, &consumer);
        let (world, actions) = scenario.played(1);
        assert_eq!((output(&scenario).as_str(), world.finished()), (closed_at, true));
        assert!(actions.len() < 20, "{actions:?}");
    }
}

#[test]
fn play_skips_no_poll_that_matters() {
    let watchdog = "while not client:get('stop') do if client:pttl('lock') < 500 then client:pexpire('lock', 1000) end sleep(0.2) end";
    let scenario = given("SET lock 1 PX 1000")
        .one("sleep(5) print(client:get('lock')) client:set('stop', 1)")
        .one(watchdog);
    assert_eq!(output(&scenario), "1");
    assert_eq!(
        output(&given("").one("for _ = 1, 100 do sleep(1) end print(now() - 1700000000000)")),
        "100000"
    );
    let polite = "while client:incr('n') > 1 do client:decr('n') end sleep(1) client:decr('n') print('in')";
    assert_eq!(output(&given("").many(2, polite)), "in");
}

#[test]
fn a_busy_script_holds_clients_until_it_is_killed() {
    let scenario = Scenario { budget: Some(10_000), ..given("").one("print(pcall(client.ping, client))") };
    let mut world = World::new(&scenario).unwrap();
    world
        .apply(&Action::Send { console: 0, argv: ["EVAL", "while true do end", "0"].map(Bytes::from).into() })
        .unwrap();
    world.apply(&Action::Step(0)).unwrap();
    assert_eq!((world.card(0).state, world.auto(1)), (ClientState::Blocked, Some(Action::Advance(5000))));
    world.apply(&Action::Advance(5000)).unwrap();
    assert!(
        matches!(world.apply(&Action::Step(0)).unwrap().deed, Deed::Wake(Reply::Error(text)) if text.starts_with(b"BUSY"))
    );
    let receivers: Vec<_> =
        world.apply(&typed(1, "SCRIPT KILL")).unwrap().deliveries.iter().map(|sent| sent.to).collect();
    assert_eq!(receivers, [Actor::Console(1), Actor::Console(0)]);
}

#[test]
fn shutdown_restarts_from_the_setup() {
    let (mut world, _) = given("SET n 5").one("client:incr('n') record('done')").played(1);
    assert!(world.finished() && world.apply(&typed(0, "SHUTDOWN NOSAVE")).unwrap().restarted);
    assert_eq!((world.finished(), world.can_step(0), world.fact_count()), (false, true, 0));
    assert_eq!(world.apply(&typed(0, "GET n")).unwrap().deliveries[0].reply, Reply::Bulk("5".into()));
}

#[test]
fn meddling_after_the_end_reopens_the_run() {
    let scenario = given("")
        .daemons(1, "while true do client:blpop('q', 0) record('done') end")
        .finally("count('done') == 0");
    let (mut world, _) = scenario.played(1);
    assert_eq!(world.properties()[0].holds, Some(true));
    world.apply(&typed(0, "RPUSH q 1")).unwrap();
    assert_eq!((world.finished(), world.properties()[0].holds), (false, None));
    while let Some(action) = world.auto(1) {
        world.apply(&action).unwrap();
    }
    assert_eq!(world.properties()[0].broken_at, Some(5));
}

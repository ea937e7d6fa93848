//! Small random scenarios whose durations are a few milliseconds.
//!
//! `a` and `b` hold small numbers, `e`, `f` and `l` may expire, and `v` is a number from 0 to 2. In a
//! statement, `$` becomes a number of milliseconds, and `@` the same as seconds.

use redstep_base::random::Random;
use redstep_protocol::Server;

use crate::Scenario;
use crate::tests::given;

/// These can be repeated for ever in few states.
const REPEATABLE: &[&str] = &[
    "v = tonumber(client:get('a') or 0)",
    "client:set('a', (v + 1) % 3)",
    "client:set('b', v)",
    "client:set('b', 1)",
    "client:del('a')",
    "v = client:exists('e')",
    "v = client:exists('e', 'f')",
    "client:set('e', 1, 'PX', $)",
    "client:set('f', 1, 'PX', $)",
    "client:pexpire('e', $)",
    "if client:set('f', 1, 'NX', 'PX', $) then v = 2 end",
    "client:eval([[if redis.call('EXISTS', 'e') == 1 then redis.call('SET', 'f', 1, 'PX', $) end]], 0)",
    "if client:exists('e') == 1 and client:exists('f') == 0 then client:set('a', 2) end",
    "if v == 1 then client:set('a', 1) end",
    "sleep(@)",
    "sleep(@)",
    "v = client:blpop('q', @) and 1 or 2",
    "client:watch('b') client:multi() client:ping() if not client:exec() then client:set('a', 2) end",
    "v = client:publish('c', 1) % 3",
    "client:set('own' .. name, v) v = client:exists('own' .. name)",
    "client:set('own' .. name, 1, 'PX', $) sleep(@) v = client:exists('own' .. name)",
    "client:set('l', 1) client:del('l')",
    "v = math.random(2)",
    "sleep(math.random(2) / 1000)",
    "v = tonumber(client:srandmember('s') or 0)",
    "v = choose(0, 2)",
];
const ONCE: &[&str] = &[
    "client:rpush('q', 1)",
    "sleep(@) client:rpush('q', 1)",
    "client:blpop('q', 0)",
    "v = client:incr('b') % 3",
    "record('fact')",
    "v = tonumber(client:spop('s') or 0)",
    "repeat until client:exists('e') == 0",
    "repeat sleep(@) until client:get('a')",
    "repeat sleep(@) until client:exists('e') == 0 and client:exists('f') == 1",
    "repeat until client:set('l', 1, 'NX', 'PX', $)",
    "repeat client:set('e', 1, 'PX', $) until client:get('a')",
    "local c = connect() c:subscribe('c') v = c:receive(@) and 1 or 2",
    "spawn(function() while true do sleep(@) client:pexpire('e', $) end end)",
    "local t = token() if client:set('l', t, 'NX', 'PX', $) and client:get('l') ~= t then v = 1 end",
    "local t = token() while not client:set('l', t, 'NX', 'PX', $) do sleep(@) end v = client:get('l') == t and 1 or 2",
    "local t = token() client:set('l', t) local o = client:get('l') if o and o < t then v = 2 end",
    "local t = token() client:sadd('t', t) client:set(t, 1, 'PX', $) v = client:exists(t)",
];
const COUNTDOWN: &[&str] = &[
    "v = client:pttl('e') == $ and 1 or 0",
    "if client:pttl('e') < $ then client:set('f', 1, 'PX', $) end",
    "local left = client:pttl('e') if left > 0 and left < $ then client:set('a', 1) end",
];
const CLOCK: &[&str] = &[
    "v = now() % 3",
    "local t = now() client:ping() if now() - t == $ then client:set('a', 2) end",
    "repeat client:ping() until now() % 1000 >= $",
    "client:set('lease', now() + $) if tonumber(client:get('lease') or 0) < now() then v = 1 end",
    "client:pexpireat('e', now() + $)",
];
const REPLICATED: &[&str] = &["v = tonumber(connect('copy'):get('a') or 0)", "v = client:wait(1, $)"];

pub struct Case {
    pub scenario: Scenario,
    /// What `always` properties look at. `finally` ones take only the first, which time cannot change.
    pub queries: Vec<&'static str>,
}

fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    choices[random.below(choices.len())]
}

fn fill(random: &mut Random, template: &str) -> String {
    let letter = |letter| match (letter, 1 + random.below(6)) {
        ('$', millis) => millis.to_string(),
        ('@', millis) => format!("0.00{}", millis.div_ceil(2)),
        _ => letter.to_string(),
    };
    template.chars().map(letter).collect()
}

pub fn case(seed: u64) -> Case {
    let random = &mut Random::new(seed);
    let setup = ["SET a 1", "SET e 1 PX $", "SET e 1 PX $", "SET f 1 PX 1$", "RPUSH q 1", "SADD s 1 2"];
    let setup: Vec<_> = setup.into_iter().filter(|_| random.below(3) == 0).collect();
    let mut scenario = given(&fill(random, &setup.join("\n")));
    let (reads_clock, reads_countdown, has_replica) =
        (random.below(5) == 0, random.below(5) == 0, random.below(12) == 0);
    let extras = [(reads_clock, CLOCK), (reads_countdown, COUNTDOWN), (has_replica, REPLICATED)];

    let shapes: [&[(u32, usize)]; 5] =
        [&[(2, 2)], &[(1, 3)], &[(1, 2), (1, 2)], &[(1, 1), (1, 3)], &[(2, 1), (1, 1)]];
    for &(count, length) in pick(random, &shapes) {
        let loops = random.below(4) == 0;
        let mut pools = vec![REPEATABLE, if loops { REPEATABLE } else { ONCE }];
        pools.extend(extras.iter().filter(|(is_used, _)| *is_used).map(|(_, pool)| *pool));
        let mut statement = || {
            let pool = pick(random, &pools);
            let template = pick(random, pool);
            format!("do {} end", fill(random, template))
        };
        let body = (0..length).map(|_| statement()).collect::<Vec<_>>().join("\n");
        let program = match (loops, random.below(2)) {
            (true, 0) => format!("local v = 0 while true do {body} client:ping() end"),
            (true, _) => format!("local v = 0 while true do {body} {} end", fill(random, "sleep(@)")),
            (false, 0) => format!("local v = 0 {body} client:set('a', v)"),
            (false, _) => format!("local v = 0 {body} client:set('b', v)"),
        };
        scenario = if loops || random.below(4) == 0 {
            scenario.daemons(count, &program)
        } else {
            scenario.many(count, &program)
        };
    }

    let explore = &mut scenario.explore;
    explore.pauses = random.below(5) < 2;
    explore.max_pause = (explore.pauses && random.below(4) == 0).then(|| pick(random, &[0.001, 0.003]));
    explore.horizon = (reads_clock || random.below(8) == 0).then(|| pick(random, &[0.005, 0.009]));
    match random.below(12) {
        0 | 1 => explore.crashes = 1,
        2 => explore.drops = 1,
        3 => explore.restarts = 1,
        4 => explore.evictions = 1,
        _ => explore.failovers = u32::from(has_replica && random.below(2) == 0),
    }
    if has_replica {
        let server = |name: &str, primary: Option<&str>| Server {
            name: name.into(),
            replica_of: primary.map(Into::into),
        };
        scenario.servers = vec![server("main", None), server("copy", Some("main"))];
        for name in ["spare", "other"].into_iter().filter(|_| seed.is_multiple_of(3)) {
            scenario.servers.push(server(name, Some("main")));
        }
    }
    let mut queries = vec![pick(random, &["GET a", "GET b"])];
    let others = ["GET a", "GET b", "EXISTS e", "EXISTS e", "EXISTS f", "EXISTS f", "LLEN q"];
    queries.extend(others.into_iter().filter(|_| random.below(3) == 0));
    queries.extend((random.below(8) == 0).then_some("PTTL e"));
    queries.extend((scenario.explore.horizon.is_some() && random.below(4) == 0).then_some("NOW"));
    Case { scenario, queries }
}

//! The race finder against plain enumeration of every schedule, on small random programs. It merges
//! no states, so it tests the fingerprints that the oracle relies on. Stalls are left to the oracle.

use redstep_base::random::Random;
use redstep_protocol::Verdict as Kind;

use super::{BY_HISTORY, given};
use crate::{Action, Reductions, Scenario, Search, World};

/// `v` is a number.
const STATEMENTS: &[&str] = &[
    "v = tonumber(client:get('a') or 0)",
    "v = client:incr('a')",
    "client:set('a', v + 1)",
    "client:set('b', v)",
    "client:incrby('b', v + 1)",
    "if v > 0 then client:decr('a') else client:incr('b') end",
    "if client:set('b', 1, 'NX', 'PX', 1500) then v = 2 end",
    "if client:exists('a') == 0 then v = index end",
    "client:pexpire('a', 1000)",
    "client:rpush('q', v)",
    "v = tonumber((client:blpop('q', 1) or {0, 2})[2])",
    "client:blpop('q', 0)",
    "sleep(1)",
    "sleep(v)",
    "v = (now() - 1700000000000) / 1000 client:ping()",
    "record('f', v)",
    "for i = 1, v do v = v - 1 client:ping() end",
    "local w = v v = client:incr('a') if v > 1 then v = w end",
    "local function bump() v = v + 1 end if client:get('a') then bump() end",
    "pcall(function() v = client:get('a') + 1 end)",
    "v = client:publish('c', 1)",
    "local c = connect() c:subscribe('c') if c:receive(1) then v = 1 end",
    "v = client:eval('return redis.call(\"INCR\", \"b\")', 0)",
];
const MEASURES: &[&str] = &[
    "n('a')",
    "n('b')",
    "n('a') - n('b')",
    "redis.call('LLEN', 'q')",
    "tonumber(redis.call('LINDEX', 'q', 0) or -1)",
    "count('f', 1)",
    "tonumber(values('f')[1] or -1)",
    "#per_client('f') + n('a')",
];

fn pick<'a>(random: &mut Random, choices: &[&'a str]) -> &'a str {
    choices[random.below(choices.len())]
}

fn scenario(random: &mut Random) -> Scenario {
    let mut scenario = given(pick(random, &["", "SET a 1", "SET a 1 PX 500\nRPUSH q 1"]));
    let shapes: [&[(u32, usize)]; 4] = [&[(2, 3)], &[(3, 2)], &[(1, 3), (1, 3)], &[(2, 2), (1, 1)]];
    for &(count, length) in shapes[random.below(shapes.len())] {
        let statements: Vec<_> = (0..length).map(|_| pick(random, STATEMENTS)).collect();
        let program = format!("local v = 0 {} client:incrby('b', v)", statements[1..].join(" "));
        let program =
            program.replacen("local v = 0", &format!("local v = 0 {}", statements[0]), random.below(2));
        scenario = if random.below(2) == 0 {
            scenario.many(count, &program)
        } else {
            scenario.daemons(count, &program)
        };
    }
    let condition = format!("{} ~= {}", pick(random, MEASURES), 1 + random.below(3));
    scenario = if random.below(2) == 0 { scenario.always(&condition) } else { scenario.finally(&condition) };
    scenario.explore.crashes = u32::from(random.below(4) == 0);
    scenario.explore.horizon = (random.below(4) == 0).then_some(1.5);
    scenario
}

/// Lowers `shortest` to the length of any shorter schedule with a finding. Gives up when `allowance` is spent.
fn enumerate(world: &World, shortest: &mut Option<u32>, allowance: &mut u32) -> Option<()> {
    *allowance = allowance.checked_sub(1)?;
    if shortest.is_some_and(|steps| steps <= world.steps()) {
        return Some(());
    }
    if world.finding().is_some() {
        *shortest = Some(world.steps());
        return Some(());
    }
    let explore = world.scenario().explore;
    let mut actions: Vec<_> =
        world.live_clients().filter(|&client| world.can_step(client)).map(Action::Step).collect();
    let end = explore.horizon.map_or(f64::INFINITY, |seconds| redstep_protocol::START_MS + seconds * 1000.0);
    let deadline = world.next_deadline().filter(|&time| actions.is_empty() && time as f64 <= end);
    actions.extend(deadline.map(|time| Action::Advance(time - world.now())));
    let tie = deadline.filter(|&time| !world.timeouts_at(time).is_empty());
    actions.extend(tie.map(|time| Action::AdvanceToTie(time - world.now())));
    actions.extend(world.live_clients().filter(|_| world.crashes() < explore.crashes).map(Action::Crash));
    actions.iter().try_for_each(|action| {
        let mut next = world.clone();
        next.apply(action).unwrap();
        enumerate(&next, shortest, allowance)
    })
}

#[test]
fn the_race_finder_agrees_with_plain_enumeration() {
    let cases = std::env::var("REDSTEP_SEARCH_CASES").map_or(120, |cases| cases.parse().unwrap());
    let (mut safe, mut broken) = (0, 0);
    for seed in 0..cases {
        let scenario = scenario(&mut Random::new(seed));
        BY_HISTORY.set(true);
        let mut shortest = None;
        let is_complete = enumerate(&World::new(&scenario).unwrap(), &mut shortest, &mut 2_000).is_some();
        BY_HISTORY.set(false);
        let reductions = Reductions { partial_order: false, ..Reductions::default() };
        let verdict = Search::with_reductions(&scenario, reductions).unwrap().run(u32::MAX).unwrap();
        let found = verdict.schedule.as_ref().map(|schedule| schedule.len() as u32);
        if is_complete {
            let kind = if shortest.is_some() { Kind::Broken } else { Kind::Safe };
            assert_eq!((verdict.kind, found), (kind, shortest), "seed {seed}: {scenario:#?}");
            super::note_enumerated(&scenario, kind);
            *(if kind == Kind::Safe { &mut safe } else { &mut broken }) += 1;
        } else if shortest.is_some() {
            assert!(found.is_some() && found <= shortest, "seed {seed}: {scenario:#?}");
        }
    }
    println!("{safe} safe and {broken} broken scenarios were enumerated in full");
    assert!(safe > cases / 8 && broken > cases / 8);
}

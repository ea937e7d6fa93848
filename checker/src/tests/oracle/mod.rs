//! The race finder against an oracle that shares none of its shortcuts.
//!
//! The oracle lists all that can be seen of a random scenario. The finder must then reach the values
//! that are hardest to reach, reach no others, and agree on how runs can end.

mod enumerate;
mod generate;

use std::collections::BTreeMap;

use redstep_protocol::Verdict as Kind;

use crate::{Reductions, Scenario, Search};
use enumerate::Space;
use generate::Case;

const MOST_STATES: usize = 1_500;
const MOST_WORK: u64 = 400_000;
/// Each of these shows a kind of wrong verdict that few seeds show.
const TELLING_SEEDS: [u64; 8] = [653, 2393, 7080, 8900, 31_013, 34_584, 36_038, 37_904];
const ALL: Reductions = Reductions { symmetry: true, partial_order: true, partial_order_after: 0 };
const NONE: Reductions = Reductions { symmetry: false, partial_order: false, partial_order_after: 0 };

/// A scenario with one property, and whether it is broken; `None` where the oracle cannot tell.
struct Question {
    name: &'static str,
    scenario: Scenario,
    is_broken: Option<bool>,
}

/// Lua for the replies to `queries`, as one string.
fn view(queries: &[&str]) -> String {
    let reply = |query: &&str| match *query {
        "NOW" => "(now() % 1000)".into(),
        _ => format!("tostring(redis.call('{}'))", query.replace(' ', "', '")),
    };
    queries.iter().map(reply).collect::<Vec<_>>().join(" .. '_' .. ")
}

fn questions(Case { scenario, queries }: &Case, space: &Space, seed: u64) -> Vec<Question> {
    let mut daemons = scenario.clone();
    daemons.roles.iter_mut().for_each(|role| role.daemon = true);
    let mut values: Vec<String> = Vec::new();
    for value in space.nodes.iter().map(|node| format!("'_{}'", node.view.join("_"))) {
        if !values.contains(&value) {
            values.push(value);
        }
    }
    let seen = format!("'_' .. {}", view(queries));
    let avoids = |value: &String| daemons.clone().always(&format!("{seen} ~= {value}"));
    let keeps_to = daemons.clone().always(&format!("({{[{}] = true}})[{seen}]", values.join("] = true, [")));
    let question = |name, scenario, is_broken| Question { name, scenario, is_broken };

    // Under a horizon every state comes to the end of time, so only runs whose clients all leave are judged.
    let is_endless = scenario.explore.horizon.is_none();
    let last = &space.nodes[seed as usize % space.nodes.len()].view[0];
    let ends_so = space.nodes.iter().any(|node| node.is_end() && !node.is_after_end && node.view[0] == *last);
    let rests_so = || space.has_state_beyond(|node| node.is_after_end || node.view[0] != *last);
    let stuck = is_endless.then(|| space.has_state_beyond(|node| !node.has_unfinished_client()));
    vec![
        question("the last value", avoids(&values[values.len() - 1]), Some(true)),
        question("some value", avoids(&values[seed as usize % values.len()]), Some(true)),
        question("no other value", keeps_to, Some(false)),
        question(
            "an ending",
            daemons.clone().finally(&format!("{} ~= '{last}'", view(&queries[..1]))),
            if ends_so { Some(true) } else { is_endless.then(rests_so) },
        ),
        question("a stuck client", scenario.clone(), stuck),
    ]
}

/// `REDSTEP_ORACLE_SEEDS=0..100000` tries other seeds.
#[test]
fn the_race_finder_agrees_with_the_oracle() {
    let seeds = std::env::var("REDSTEP_ORACLE_SEEDS").unwrap_or("0..120".into());
    let (first, end) =
        seeds.split_once("..").map(|(first, end)| (first.parse().unwrap(), end.parse().unwrap())).unwrap();
    let (mut tally, mut wrong) = (BTreeMap::<String, u64>::new(), 0);
    for seed in (first..end).chain(TELLING_SEEDS) {
        let case = generate::case(seed);
        let Some(space) = Space::of(&case.scenario, &case.queries, MOST_STATES) else { continue };
        *tally.entry("programs".into()).or_default() += 1;
        for Question { name, scenario, is_broken } in questions(&case, &space, seed) {
            let Some(is_broken) = is_broken else { continue };
            let reductions = if seed.is_multiple_of(5) { NONE } else { ALL };
            let verdict = Search::with_reductions(&scenario, reductions)
                .unwrap()
                .within(MOST_WORK)
                .run(u32::MAX)
                .unwrap();
            *tally.entry(format!("{:?}", verdict.kind)).or_default() += 1;
            // Daemons that never rest leave some endings undecided, and nothing else is too big to decide.
            let may_not_know = name == "an ending";
            let expected = if is_broken { Kind::Broken } else { Kind::Safe };
            if !may_not_know {
                super::note_enumerated(&scenario, expected);
            }
            if verdict.kind != expected && !(verdict.kind == Kind::Unknown && may_not_know) {
                wrong += 1;
                println!(
                    "Seed {seed}, {name}: expected {expected:?}\n{}\n{verdict:?}\n",
                    describe(&scenario)
                );
            }
        }
    }
    println!("{tally:?}");
    assert_eq!(wrong, 0);
    assert!(tally["programs"] > (end - first) / 2, "most programs should be small enough to enumerate");
}

fn describe(scenario: &Scenario) -> String {
    let roles = scenario
        .roles
        .iter()
        .map(|role| format!("{:?}, daemon {}: {}\n", role.count, role.daemon, role.program));
    let properties = scenario.properties.iter().map(|property| format!("{}\n", property.name.en));
    let (explore, servers) = (scenario.explore.written(), scenario.servers.len());
    format!(
        "{:?} {explore:?}, {servers} servers\n{}",
        scenario.setup,
        roles.chain(properties).collect::<String>()
    )
}

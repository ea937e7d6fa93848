//! Judging exercises, and checking a lesson's claims.

use redstep_checker::{Action, Scenario, Verdict};
use redstep_protocol::Verdict as Kind;

use crate::{Judge, Lesson};

pub(super) const SHOP: &str = r#"format = 1
title = { en = "Shop", zh = "商店" }
setup = "SET stock ${stock}"
explore.horizon = 60.5

[params]
stock = 1
buyers = { value = 2, min = 1, max = 5, label = "Buyers" }

[[variant]]
name = "naive"
[[variant.client]]
name = "Buyer"
count = "buyers"
program = '''
if tonumber(client:get("stock")) > 0 then
  client:decr("stock")
  record("sale")
end
'''

[[always]]
name = "No overselling"
holds = 'return count("sale") <= params.stock'

[[page]]
text = "Both read."
do = ["step Buyer A", "step Buyer B"]
replies = ['"1"', '"1"']
broken = []
question = { prompt = "Sales?", choices = ["1", "2"], answer = 2 }

[[page]]
text = "Both buy."
do = ["run Buyer A", "play", "> GET stock"]
broken = ["No overselling"]
expect = 'return count("sale") == 2'

[[claim]]
verdict = "broken"
steps = 6

[exercise]
kind = "fix"
task = "Fix it."
also = [{ stock = 2, buyers = 3 }]

[[exercise.finally]]
name = "Everything sells"
holds = 'return count("sale") == params.stock'

# Hint: decrement first.
[exercise.solution]
programs.Buyer = 'if client:decr("stock") >= 0 then record("sale") else client:incr("stock") end'
"#;

pub(super) fn judge(lesson: &Lesson, edited: &Scenario, actions: &[Action]) -> Verdict {
    let mut judge = Judge::new(lesson, edited, actions);
    std::iter::repeat_with(|| judge.run(50)).flatten().next().unwrap()
}

#[test]
fn a_fix_passes_only_if_it_is_safe_and_does_the_work() {
    let lesson = Lesson::parse(SHOP).unwrap();
    assert_eq!(judge(&lesson, &lesson.solved().unwrap(), &[]).kind, Kind::Safe);
    let attempts = [
        ("", "“Everything sells” is broken"),
        ("record('sale')", "“No overselling” is broken"),
        ("if index == 1 then record('sale') end", "That is with stock = 2, Buyers = 3"),
        ("sleep(100)", "had not ended"),
        ("if index == 1 then record('sale') end client:blpop('q', 0)", "stuck"),
        ("if then", "The code cannot run. Line 1"),
    ];
    for (program, reason) in attempts {
        // Whatever else the learner changes counts for nothing.
        let mut edited = Scenario { properties: Vec::new(), ..lesson.starter().unwrap() }
            .with_values(&[("buyers".into(), 1)]);
        edited.roles[0].program = program.into();
        edited.roles[0].daemon = true;
        let verdict = judge(&lesson, &edited, &[]);
        assert!(
            verdict.kind == Kind::Broken && verdict.message.en.contains(reason),
            "{program}: {verdict:?}"
        );
    }
}

#[test]
fn a_pass_that_rests_on_the_seed_is_not_called_a_proof() {
    let lesson = Lesson::parse(SHOP).unwrap();
    let mut edited = lesson.solved().unwrap();
    assert!(judge(&lesson, &edited, &[]).message.en.starts_with("Proved"));
    edited.roles[0].program.insert_str(0, "sleep(math.random()) ");
    let message = judge(&lesson, &edited, &[]).message.en;
    assert!(message.starts_with("Passed") && message.matches("as seed").count() == 1, "{message}");
}

#[test]
fn a_break_passes_only_by_the_moves_that_the_lesson_allows() {
    let file =
        format!("{}[exercise]\nkind = 'break'\ntask = 'Break it.'", SHOP.split("[exercise]").next().unwrap());
    let lesson = Lesson::parse(&file).unwrap();
    let starter = lesson.starter().unwrap();
    let race = [0, 1, 0, 1, 0, 1].map(Action::Step);
    let typed =
        |words: &[&str]| Action::Send { console: 0, argv: words.iter().map(|&word| word.into()).collect() };
    let openings = [
        (typed(&["GET", "stock"]), "is broken"),
        (typed(&["SET", "stock", "9"]), "more than looking"),
        (Action::Advance(1), "moves the clock"),
        (Action::Crash(0), "crashes more clients"),
        (Action::Step(7), "no such client"),
    ];
    for (opening, reason) in openings {
        let verdict = judge(&lesson, &starter, &[&[opening], &race[..]].concat());
        assert!(
            (verdict.kind == Kind::Safe) == (reason == "is broken") && verdict.message.en.contains(reason),
            "{verdict:?}"
        );
    }
    let mut judge = Judge::new(&lesson, &starter, &[]);
    let passes = race.map(|action| {
        judge.push(&action);
        judge.run(10).unwrap().kind == Kind::Safe
    });
    assert_eq!(passes, [false, false, false, false, false, true]);
}

/// The shop with `truth` replaced, as a break exercise that has no solution, and the verdict on these steps.
fn break_exercise(truth: &str, replacement: &str, more: &str, steps: &[u32]) -> (Lesson, Verdict) {
    let start = SHOP.split("[[page]]").next().unwrap().replace(truth, replacement);
    let lesson =
        Lesson::parse(&format!("{start}[exercise]\nkind = 'break'\ntask = 'Break it.'\n{more}")).unwrap();
    let actions: Vec<_> = steps.iter().copied().map(Action::Step).collect();
    let verdict = judge(&lesson, &lesson.starter().unwrap(), &actions);
    (lesson, verdict)
}

#[test]
fn a_mistake_that_would_decide_a_break_exercise_is_reported_and_spoils_the_verdict() {
    let last = "[[finally]]\nname = 'Last'\nholds = 'return 1 < params.stok'\n[[always]]";
    let if_second = "if index == 2 and client:get('stock') == '1' then recrod() end\nif tonumber";
    for (truth, typo, more, steps, cause) in [
        ("count(", "cuont(", "", &[0][..], "cuont"),
        (
            "return count(\"sale\") <= params.stock",
            "assert(count(\"sale\") < 2)",
            "",
            &[0],
            "before any step",
        ),
        ("[[always]]", last, "property = 'Last'", &[0, 0, 0, 1], "compare"),
        ("client:decr", "clinet:decr", "", &[0], "clinet"),
        ("client:decr", "clinet:decr", "property = 'No overselling'", &[0], "clinet"),
        ("if tonumber", if_second, "", &[1], "recrod"),
        ("", "", "goal = 'return redis.cal(\"GET\", \"stock\") == \"-1\"'", &[0, 1, 0, 1], "'cal'"),
    ] {
        let (lesson, verdict) = break_exercise(truth, typo, more, steps);
        let problems = lesson.check_claims();
        assert!(problems.iter().any(|problem| problem.message.en.contains(cause)), "{cause}: {problems:?}");
        assert!(lesson.has_spoiled(&verdict), "{cause}: {verdict:?}");
    }
}

#[test]
fn an_error_that_needs_a_race_is_no_mistake_of_the_lesson() {
    let gap = "if index == 1 then client:del('stock') sleep(1) client:set('stock', 0) end\nif tonumber";
    for (truth, replacement, more, steps) in [
        (
            "return count(\"sale\") <= params.stock",
            "return assert(count(\"sale\") < 2)",
            "",
            &[0, 1, 0, 1, 0, 1][..],
        ),
        ("if tonumber", gap, "", &[0, 1]),
        ("", "", "goal = 'return assert(count(\"sale\") == 2)'", &[0, 1, 0, 1, 0, 1]),
    ] {
        let (lesson, verdict) = break_exercise(truth, replacement, more, steps);
        assert_eq!(lesson.check_claims(), []);
        assert!(verdict.kind == Kind::Safe && !lesson.has_spoiled(&verdict), "{verdict:?}");
    }
}

#[test]
fn a_typo_spoils_a_fix_exercise_that_has_no_solution() {
    let right = Lesson::parse(SHOP).unwrap().solved().unwrap();
    let file = SHOP
        .split("[exercise.solution]")
        .next()
        .unwrap()
        .replace("count(\"sale\") == params", "cuont() == params");
    let lesson = Lesson::parse(&file).unwrap();
    assert!(lesson.has_spoiled(&judge(&lesson, &right, &[])));
    assert!(lesson.check_claims().iter().any(|problem| problem.message.en.contains("A typo decides")));
}

#[test]
fn a_false_claim_is_reported_on_its_line() {
    assert_eq!(Lesson::parse(SHOP).unwrap().check_claims(), []);
    let falsehoods = [
        (r#"['"1"', '"1"']"#, r#"['"1"', '"0"']"#, 26, "does not come"),
        ("broken = []", "broken = ['No overselling']", 26, "that have broken"),
        (r#""run Buyer A""#, r#""step Buyer A x3""#, 33, "Move 1 cannot be made"),
        (r#"count("sale") == 2"#, r#"count("sale") == 1"#, 33, "does not hold"),
        ("steps = 6", "steps = 5", 39, "says otherwise"),
        (">= 0 then record", ">= -1 then record", 43, "solution should pass"),
        ("kind = \"fix\"", "kind = \"fix\"\nparams.buyers = 1\nedit = []", 43, "solution should pass"),
    ];
    for (truth, falsehood, line, complaint) in falsehoods {
        let problems = Lesson::parse(&SHOP.replace(truth, falsehood)).unwrap().check_claims();
        assert!(
            problems.len() == 1 && problems[0].line == line && problems[0].message.en.contains(complaint),
            "{problems:?}"
        );
    }
}

//! The cases that judge a fix, the answers that test them, and an exercise's version.

use redstep_protocol::Verdict as Kind;

use super::exercises::{SHOP, judge};
use crate::{Lesson, without_solution};

const RIGHT: &str = "if client:decr('stock') >= 0 then record('sale') end";

fn shop_with(more: &str) -> Lesson {
    Lesson::parse(&format!("{SHOP}\n{more}")).unwrap()
}

fn grade(lesson: &Lesson, program: &str) -> (Kind, String) {
    let mut edited = lesson.starter().unwrap();
    edited.roles[0].program = program.into();
    let verdict = judge(lesson, &edited, &[]);
    (verdict.kind, verdict.message.en)
}

#[test]
fn each_key_of_a_case_catches_a_trick_that_passes_without_it() {
    let by_index = "if index <= params.stock then record('sale') end";
    let by_name = "if name <= 'Buyer ' .. string.char(64 + params.stock) then record('sale') end";
    let by_sleep =
        "sleep(index) if tonumber(client:get('stock')) > 0 then client:decr('stock') record('sale') end";
    let by_params = "if client:incr('sold') <= params.stock then record('sale') end";
    let tricks = [
        ("renumber = true", by_index),
        ("renumber = true", by_name),
        ("hidden = { stock = 2 }", by_params),
        ("explore = { pauses = true }", by_sleep),
        (
            "client = [{ name = 'Rival', program = \"if client:decr('stock') >= 0 then record('sale') end\" }]",
            by_params,
        ),
        (
            "setup = 'SET stock 0'\nfinally = [{ name = 'Everything sells', holds = \"return count('sale') == 0\" }]",
            by_index,
        ),
    ];
    for (key, trick) in tricks {
        assert_eq!(grade(&shop_with(""), trick).0, Kind::Safe, "{trick}");
        let lesson = shop_with(&format!("[[exercise.case]]\nname = 'a twist'\n{key}"));
        let (kind, message) = grade(&lesson, trick);
        assert!(kind == Kind::Broken && message.ends_with("That is with a twist."), "{key}: {message}");
        assert_eq!(grade(&lesson, RIGHT).0, Kind::Safe, "{key}");
    }
}

#[test]
fn a_case_without_an_end_passes_with_a_reservation() {
    let lesson = shop_with(
        "[[exercise.case]]\nname = 'a counter'\nenough_states = 300\n\
         client = [{ name = 'Counter', daemon = true, program = \"while true do client:incr('n') end\" }]",
    );
    let (kind, message) = grade(&lesson, RIGHT);
    assert!(kind == Kind::Safe && message.contains("the first 300 states show no failure"), "{message}");
}

#[test]
fn listed_answers_are_tested_and_left_out_of_a_hand_out() {
    let answers = format!(
        "[[exercise.wrong]]\nprograms.Buyer = \"{RIGHT}\"\n[[exercise.right]]\nprograms.Buyer = 'return'"
    );
    let problems = shop_with(&answers).check_claims();
    let complaints: Vec<_> =
        problems.iter().map(|problem| problem.message.en.split(':').next().unwrap()).collect();
    assert_eq!(complaints, ["This wrong answer should fail", "This right answer should pass"]);
    let hand_out = without_solution(&format!("{SHOP}\n{answers}")).unwrap();
    assert!(
        ["programs", "wrong", "right", "claim"].iter().all(|word| !hand_out.contains(word)),
        "{hand_out}"
    );
    assert_eq!(Lesson::parse(&hand_out).unwrap().exercise_version(), shop_with("").exercise_version());
}

#[test]
fn a_fix_may_call_the_scripts_that_the_guide_showed() {
    let lesson = shop_with(
        "[[variant]]\nname = 'script'\nscripts.buy = \"return redis.call('DECR', 'stock')\"\n\
         [[page]]\nvariant = 'script'\ntext = 'A script.'",
    );
    assert_eq!(grade(&lesson, "if client:eval(scripts.buy, 0) >= 0 then record('sale') end").0, Kind::Safe);
}

#[test]
fn the_version_follows_all_that_judges_and_no_prose() {
    let version = shop_with("").exercise_version();
    let is_same = |from, to| Lesson::parse(&SHOP.replace(from, to)).unwrap().has_version(&version);
    assert!(is_same("Fix it.", "Mend it.") && is_same("label = \"Buyers\"", "label = \"People\""));
    let changes = [
        ("count = \"buyers\"", "count = \"buyers\"\ndaemon = true"),
        ("count = \"buyers\"", "count = \"buyers\"\ninput = [1]"),
        ("format = 1", "format = 1\nbudget = 1000"),
        ("60.5", "60.6"),
        ("buyers = 3 }]", "buyers = 3 }]\ncase = [{ name = 'more' }]"),
    ];
    for (from, to) in changes {
        assert!(!is_same(from, to), "{to}");
    }
}

#[test]
fn work_from_the_first_release_keeps_its_version() {
    const AS_RELEASED: &str = "6cc2798858576f9b";
    assert!(shop_with("").has_version(AS_RELEASED));
    assert!(!shop_with("[[exercise.case]]\nname = 'more'").has_version(AS_RELEASED));
}

#[test]
fn a_misspelt_parameter_is_named_even_where_it_breaks_nothing() {
    let lesson = "format = 1\nsetup = 'MSET a ${seats} b ${seets}'\n[params]\nseats = 1";
    let [problem] = &Lesson::parse(lesson).unwrap().check_claims()[..] else { panic!() };
    assert!(problem.line == 2 && problem.message.en.contains("no parameter named `seets`"), "{problem:?}");
}

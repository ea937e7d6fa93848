//! Reading and writing lesson files.

use redstep_base::random::Random;
use redstep_checker::Search;
use redstep_protocol::{Script, Text};

use super::exercises::SHOP;
use crate::{Lesson, Start, lesson_file, without_solution};

const CLIENT: &str = "format = 1\n[[variant]]\nname = 'a'\n[[variant.client]]\nname = 'C'\n";

fn mistakes(bytes: &[u8]) -> Vec<String> {
    let problems = Lesson::parse_bytes(bytes).err().unwrap_or_default();
    assert!(problems.iter().all(|problem| problem.message.zh != problem.message.en));
    problems
        .iter()
        .map(|problem| format!("{}:{}: {}", problem.line, problem.column, problem.message.en))
        .collect()
}

#[test]
fn each_mistake_has_its_line_its_column_and_its_cause() {
    let cases = [
        ("title = 'x'".into(), "1:1: `format` is missing here."),
        (
            "format = 2\nnovelty = 1".into(),
            "1:10: This lesson has format 2, and this Redstep reads format 1.",
        ),
        ("format = 1\ntitel = 'x'".into(), "2:1: Unknown key `titel`. Did you mean `title`?"),
        ("format = 1\ntitle = “x”".into(), "2:9: This is not valid TOML"),
        ("format = 1\ntitle = { en = '超卖', cn = 'x' }".into(), "2:22: Unknown key `cn`."),
        ("format = 1\n[explore]\ncrashes = -1".into(), "3:11: `crashes` must be a whole number from 0 to"),
        ("format = 1\n[explore]\nhorizon = nan".into(), "3:11: `horizon` must be a number of seconds"),
        ("format = 1\n[always]\nname = 'x'".into(), "2:1: `always` must be a list: write its heading as"),
        (
            "format = 1\nsetup = '''\nSET a 1\n\n  SETT b 1\n'''".into(),
            "5:3: In the setup: ERR unknown command 'SETT'",
        ),
        ("format = 1\nsetup = 'BLPOP q 0'".into(), "2:10: In the setup: this command never ends"),
        ("format = 1\n[scripts]\ns = 'x = = 1'".into(), "3:8: Lua syntax error: unexpected symbol near '='"),
        (
            format!("{CLIENT}program = '''\nlocal a\n  print(“a”)\n'''"),
            "8:9: Lua syntax error: a curly quote",
        ),
        (format!("{CLIENT}progam = ''"), "6:1: Unknown key `progam`. Did you mean `program`?"),
        (CLIENT.into(), "4:1: `program` is missing here."),
        (
            format!("{CLIENT}program = ''\nseed = 1"),
            "7:1: Unknown key `seed`. It belongs above the first [heading].",
        ),
        (format!("{CLIENT}program = ''\ncount = 'buyers'"), "7:9: There is no parameter `buyers`."),
        (
            format!("{CLIENT}program = ''\ncount = 99999"),
            "7:9: `count` must be a whole number from 1 to 1000.",
        ),
        (format!("{CLIENT}program = ''\n[[variant]]\nname = 'a'"), "8:8: The name `a` is used twice."),
        (
            format!("{CLIENT}program = ''\n[[page]]\ntext = ''\ndo = ['step c']"),
            "9:7: There is no client `c`. Did you mean `C`?",
        ),
        (format!("{CLIENT}program = ''\n[[page]]\ntext = ''\ndo = ['jump']"), "9:7: `jump` is no move."),
    ];
    for (file, expected) in cases {
        let found = mistakes(String::as_bytes(&file));
        assert!(found.len() == 1 && found[0].starts_with(expected), "{file}\n{found:?}");
    }
    assert_eq!(mistakes(b"format = 1\nsetpu = ''\nseed = 'x'\ntitle = 3").len(), 3);
}

#[test]
fn files_read_the_same_however_an_editor_saved_them() {
    let scenario = |text: &str| Lesson::parse(text).unwrap().scenario(&Start::default());
    assert_eq!(scenario(&format!("\u{feff}{}", SHOP.replace('\n', "\r\n"))), scenario(SHOP));
    let utf16: Vec<u8> = "\u{feff}format = 1".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(mistakes(&utf16)[0].starts_with("1:1: The file is not UTF-8."));
    assert!(mistakes(b"format = 1\ntitle = 'caf\xe9'")[0].starts_with("2:13: The file is not UTF-8."));
}

#[test]
fn a_scenario_survives_being_saved_as_a_lesson() {
    let mut scenario = Lesson::parse(SHOP).unwrap().starter().unwrap();
    scenario.scripts.push(Script { name: "odd name".into(), source: "return [['''\"\"\"\\\r\n]]".into() });
    scenario.explore.horizon = Some(0.5);
    scenario.roles[0].input = vec!["订单".into()];
    scenario.roles[0].daemon = true;
    let saved = Lesson::parse(&lesson_file(&Text::new("Mine", "我的"), &scenario)).unwrap();
    assert_eq!((saved.scenario(&Start::default()), saved.title.zh.as_str()), (scenario, "我的"));
}

#[test]
fn stripping_removes_the_solution_and_nothing_else() {
    let stripped = without_solution(SHOP).unwrap();
    assert!(SHOP.contains("incr") && !stripped.contains("incr") && !stripped.contains("Hint"), "{stripped}");
    let (before, after) = (Lesson::parse(SHOP).unwrap(), Lesson::parse(&stripped).unwrap());
    let mut outline = before.outline();
    outline.exercise.as_mut().unwrap().has_solution = false;
    assert_eq!(
        (after.outline(), after.starter(), after.run_to_page(1)),
        (outline, before.starter(), before.run_to_page(1))
    );
}

#[test]
fn stripping_keeps_the_order_of_parameters() {
    let file = "format = 1\ntitle = 't'\n[params]\nlong = { value = 1, min = 0, max = 9 }\nshort = 2";
    let parameters = |file: &str| Lesson::parse(file).unwrap().scenario(&Start::default()).parameters;
    assert_eq!(parameters(&without_solution(file).unwrap()), parameters(file));
}

#[test]
fn damaged_files_never_panic() {
    let mut random = Random::new(1);
    for _ in 0..300 {
        let mut bytes = SHOP.as_bytes().to_vec();
        let (at, length) = (random.below(bytes.len() - 20), random.below(20));
        let from = random.below(bytes.len() - length);
        bytes.splice(at..at + random.below(20), SHOP.as_bytes()[from..from + length].iter().copied());
        assert!(
            Lesson::parse_bytes(&bytes)
                .err()
                .is_none_or(|problems| problems.iter().all(|problem| problem.line > 0))
        );
    }
}

#[test]
fn the_first_example_of_the_manual_is_a_lesson() {
    let manual = include_str!("../../../docs/writing-lessons.md");
    let example = manual.split("```").nth(1).unwrap().strip_prefix("toml").unwrap();
    let scenario = Lesson::parse(example).unwrap().scenario(&Start::default());
    let verdict = Search::new(&scenario).unwrap().run(1_000).unwrap();
    assert_eq!(verdict.schedule.map(|schedule| schedule.len()), Some(4));
}

#[test]
fn a_companion_loses_its_marks_and_may_name_only_lines_that_exist() {
    let file = |mark| {
        format!(
            "format = 1\n[[variant]]\nname = 'v'\n[[variant.client]]\nname = 'A'\nprogram = 'client:ping()'\n\
             companion.Java = '''\r\n// me@1\r\njedis.ping(); // @{mark}\r\n'''"
        )
    };
    let companion = Lesson::parse(&file("1")).unwrap().outline().companions.remove(0);
    assert_eq!((&*companion.source, companion.lines), ("// me@1\njedis.ping();\n", vec![(1, 2)]));
    let problem = Lesson::parse(&file("1, 7")).unwrap_err().remove(0);
    assert_eq!((problem.line, &*problem.message.en), (9, "The program has no line 7: its lines are 1 to 1."));
}

#[test]
fn a_page_shows_the_console_that_it_names_or_else_types_in() {
    let file = "format = 1\npage = [{ text = 'Console 2 heard it.', do = ['2> PING', '> PING'] },\n\
                { text = 'See MONITOR.', do = ['3> PING', 'wait 1'] }, { text = 'A console 0 or 99.' }]";
    let guide = Lesson::parse(file).unwrap().outline().guide;
    let shown: Vec<_> = guide.iter().map(|page| (page.console, page.monitor)).collect();
    assert_eq!(shown, [(Some(1), false), (Some(2), true), (None, false)]);
}

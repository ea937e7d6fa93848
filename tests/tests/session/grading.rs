use redstep_course::Lesson;
use redstep_protocol::*;
use redstep_session::{Grade, Gradebook};

use crate::page::{Page, SHOP};

/// Ann's right answer to the shop's exercise.
fn answer() -> String {
    let mut page = Page::lesson(SHOP);
    page.send(Request::ShowSolution);
    let solved = page.screen.model.clone();
    page.send(Request::StartExercise);
    page.send(Request::Edit(solved));
    page.export(Format::Work) + "student Ann\n"
}

fn gradebook(lessons: &[(&str, &str)]) -> Gradebook {
    let mut gradebook = Gradebook::default();
    lessons.iter().for_each(|(name, text)| gradebook.open(name, Lesson::parse(text).unwrap()));
    gradebook
}

fn mark(grade: &Grade) -> String {
    format!("{} {} {}", grade.student, grade.result, grade.lesson)
}

tests! {
    fn work_finds_its_lesson_by_its_exercise_and_then_by_its_name() {
        let (work, other) = (answer(), SHOP.replace("SET stock", "SET other 1\\nSET stock"));
        let grade = |lessons: &[(&str, &str)], force| gradebook(lessons).grade(work.as_bytes(), force);
        assert_eq!(mark(&grade(&[("twin", SHOP), ("Week 1/Shop.toml", SHOP)], false)), "Ann passed shop");
        assert_eq!(mark(&grade(&[("shop", &other), ("renamed", SHOP)], false)), "Ann passed renamed");
        assert_eq!(grade(&[("else", &other), ("shop", &other)], false).same_version, Some(false));
        assert_eq!(mark(&grade(&[("else", &other)], false)), "Ann ungraded shop");
        let namesakes = grade(&[("a/shop", &other), ("b/shop", &other.replace("other", "third"))], false);
        assert!(namesakes.result == "ungraded" && namesakes.detail.en.starts_with("Several lessons"), "{namesakes:?}");
        assert_eq!(mark(&grade(&[("else", &other)], true)), "Ann passed else");
        assert!(grade(&[], false).csv_row("a", "why").ends_with("ungraded,,why,shop\r\n"));
    }

    fn a_right_answer_gets_no_mark_from_an_unrelated_or_faulty_lesson() {
        let other_properties = SHOP.replace("name = \"Stock is", "name = \"It is").replace("The item is", "It is").replace("return ", "return  ");
        for lesson in [SHOP.replace("Buyer", "Shopper"), other_properties, SHOP.replace("count(", "cuont(")] {
            let grade = gradebook(&[("shop", &lesson)]).grade(answer().as_bytes(), false);
            assert_eq!(mark(&grade), "Ann ungraded shop", "{lesson}");
        }
    }

    fn work_that_mail_has_wrapped_or_quoted_still_reads() {
        let work = answer();
        let wrapped = |width: usize, end: &str| -> String {
            let wrap = |line: &str| {
                let pieces: Vec<_> = line.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
                pieces.join(end) + "\n"
            };
            work.lines().map(wrap).collect()
        };
        let quoted: String = wrapped(72, "\n").lines().map(|line| format!("> > {line}\r\n")).collect();
        let letter = format!("Hello,\nlesson was fun\nstudent number 12345\nrun it please\n\n{}\nThanks\n", wrapped(76, "\n\n").replace("run ", "run\n"));
        for file in [wrapped(75, "=\r\n"), wrapped(60, " \n "), quoted, letter] {
            assert_eq!(mark(&gradebook(&[("shop", SHOP)]).grade(file.as_bytes(), false)), "Ann passed shop", "{file}");
        }
    }

    fn work_whose_line_breaks_became_spaces_still_reads() {
        let (ann, bo) = (answer(), answer().replace("student Ann", "student Bo the student 2"));
        for space in [" ", "  ", "\t", "\u{a0}"] {
            let flat = format!("Here it is: {ann}{bo}").replace("lesson shop", "lesson week exercise 2").replace('\n', space);
            let grades = gradebook(&[("shop", SHOP)]).take("form.txt", flat.as_bytes(), false);
            assert_eq!(grades.iter().map(mark).collect::<Vec<_>>(), ["Ann passed shop", "Bo the student 2 passed shop"]);
        }
    }

    fn damaged_work_among_others_keeps_its_row_and_its_name_to_itself() {
        let flat = |name: &str| answer().replace("student Ann", name).replace('\n', " ");
        let bo = flat("student Bo");
        for (line, expected) in [
            (bo.replace("redstep-", "Redstep-"), "Bo passed"),
            (bo[1..].to_owned(), "Bo unreadable"),
            (answer().replace('\n', ""), " unreadable"),
        ] {
            let paste = [flat(""), line, flat("student Cy")].join("\n");
            let grades = gradebook(&[("shop", SHOP)]).take("form.txt", paste.as_bytes(), false);
            let marks: Vec<_> = grades.iter().map(|grade| format!("{} {}", grade.student, grade.result)).collect();
            assert_eq!(marks, [" passed", expected, "Cy passed"]);
        }
    }

    fn a_name_that_is_not_utf_8_gets_a_message_and_its_mark() {
        let in_gbk = [answer().trim_end_matches("Ann\n").as_bytes(), b"\xc0\xee\xc0\xd7\n"].concat();
        let grade = gradebook(&[("shop", SHOP)]).grade(&in_gbk, false);
        assert_eq!(grade.result, "passed");
        assert!(grade.detail.en.contains("another encoding than UTF-8"), "{}", grade.detail.en);
    }

    fn joined_work_is_parted_and_a_repeat_counts_once() {
        let (ann, mut gradebook) = (answer(), gradebook(&[("shop", SHOP)]));
        let joined = [&*ann, &ann.replace("student Ann", "student Bo"), &ann].join("\n");
        let marks: Vec<_> = gradebook.take("chat.txt", joined.as_bytes(), false).iter().map(mark).collect();
        assert_eq!(marks, ["Ann passed shop", "Bo passed shop"]);
        assert!(gradebook.take("chat.txt", ann.as_bytes(), false).is_empty());
    }

    fn work_in_a_chat_log_is_neither_lost_nor_given_to_someone_else() {
        let (ann, bo) = (answer(), answer().replace("student Ann", "student Bo"));
        let marks = |log: String| -> Vec<_> {
            let grades = gradebook(&[("shop", SHOP)]).take("chat.txt", log.as_bytes(), false);
            grades.iter().map(|grade| format!("{} {}", grade.student, grade.result)).collect()
        };
        assert_eq!(marks(format!("[10:01] Ann: {ann}[10:02] 小波：{bo}")), ["Ann passed", "Bo passed"]);
        assert_eq!(marks(format!("{}{bo}", ann.trim_end())), ["Ann passed", "Bo passed"]);
        let (unnamed, headless) = (ann.replace("student Ann\n", ""), bo.replace("redstep-work 1\n", ""));
        assert_eq!(marks(format!("{unnamed}{headless}")), [" passed", "Bo unreadable"]);
        assert_eq!(marks(format!("{headless}{ann}")), ["Bo unreadable", "Ann passed"]);
    }
}

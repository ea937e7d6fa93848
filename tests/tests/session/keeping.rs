//! Nothing that the learner has done is lost by looking elsewhere, or by a change to the lesson.

use redstep_course::Lesson;
use redstep_protocol::*;
use redstep_session::Grade;

use crate::page::{Page, SHOP};

const FIXED: &str = r#"if client:eval(scripts.buy, 1, "stock") > 0 then record("sale") end -- mine"#;

fn reloaded(page: &Page, lesson: &str) -> Page {
    Page::resume(Some(lesson), &page.saved())
}

fn is_solved(page: &Page) -> bool {
    page.screen.exercise.as_ref().is_some_and(|judged| judged.verdict == Verdict::Safe)
}

fn with_a_fix() -> Page {
    let mut page = Page::lesson(SHOP);
    page.send(Request::StartExercise);
    page.edit(|model| model.programs[0].source = FIXED.into());
    page
}

fn without_pages() -> String {
    let ((start, _), (_, exercise)) =
        (SHOP.split_once("[[page]]").unwrap(), SHOP.split_once("[exercise]").unwrap());
    format!("{start}[exercise]{exercise}")
}

fn grade(page: &mut Page, lesson: &str) -> &'static str {
    Grade::of(&Lesson::parse(lesson).unwrap(), page.export(Format::Work).as_bytes()).result
}

tests! {
    fn repeated_runs_do_not_push_out_a_real_branch() {
        let mut page = Page::lesson(SHOP);
        page.enter(0, "SET mine 1");
        for _ in 0..2 * limits::BRANCHES {
            page.send(Request::FindRace);
            page.send(Request::LoadCounterexample);
            page.send(Request::Reset);
            (0..3).for_each(|number| _ = page.send(Request::Guide(number)));
            page.send(Request::Variant(0));
        }
        assert_eq!(page.screen.status.branches.len(), 2);
        page.send(Request::RestoreBranch(0));
        assert_eq!(page.values("mine"), ["1"]);
    }

    fn each_variant_keeps_its_run_and_branches_even_across_a_reload() {
        let mut page = Page::lesson(SHOP);
        page.steps(&[0, 0]);
        page.send(Request::Seek(1));
        page.steps(&[1, 0, 1]);
        page.send(Request::Back);
        let before = page.screen.status.clone();
        page.send(Request::Variant(1));
        page.steps(&[1]);
        page.send(Request::StartExercise);
        for mut page in [reloaded(&page, SHOP), page] {
            page.send(Request::Variant(0));
            assert_eq!(page.screen.status, before);
            page.send(Request::Variant(1));
            assert_eq!(page.screen.status.position, 1);
        }
    }

    fn another_parameter_or_the_guide_makes_the_run_a_branch() {
        for request in [Request::Parameter { index: 0, value: 3.0 }, Request::Guide(2)] {
            let mut page = Page::lesson(SHOP);
            page.send(Request::Variant(1));
            page.enter(0, "SET mine 1");
            page.send(Request::Variant(0));
            page.send(request);
            page.send(Request::Variant(1));
            page.send(Request::RestoreBranch(0));
            assert_eq!(page.values("mine"), ["1"]);
        }
    }

    fn showing_the_solution_again_keeps_edits_to_it() {
        let mut page = Page::lesson(SHOP);
        page.send(Request::ShowSolution);
        page.edit(|model| model.programs[0].source = FIXED.into());
        page.send(Request::StartExercise);
        assert!(matches!(page.send(Request::ShowSolution), Some(Change::Notice(_))));
        assert_eq!(page.screen.model.programs[0].source, FIXED);
    }

    fn solved_comes_back_but_is_never_taken_on_trust() {
        let mut page = with_a_fix();
        assert!(!is_solved(&reloaded(&page, SHOP)));
        page.send(Request::CheckExercise);
        assert!(is_solved(&reloaded(&page, SHOP)));
        assert!(!is_solved(&Page::resume(Some(SHOP), &page.saved().replace("> 0 then record", "> 5 then record"))));
        page.send(Request::Guide(0));
        page.send(Request::StartExercise);
        assert!(is_solved(&page));
    }

    fn a_mended_lesson_renews_all_but_the_learner_s_own_code() {
        let mended = SHOP.replace("SET stock", "SET mended 1\\nSET stock").replace("return left", "return left + 0");
        let mut page = with_a_fix();
        let renewed = reloaded(&page, &mended);
        assert_eq!((renewed.values("mended"), &*renewed.screen.model.programs[0].source), (vec!["1"], FIXED));
        assert!(renewed.screen.model.scripts[0].source.contains("left + 0"));
        assert_eq!(renewed.screen.choices.variants, page.screen.choices.variants);

        let link = Page::resume(Some(&mended), &page.export(Format::Link));
        assert_eq!((&link.screen.model, &reloaded(&link, &mended).screen.model), (&page.screen.model, &page.screen.model));

        page.edit(|model| model.setup = "SET stock 9".into());
        let mut renewed = reloaded(&page, &mended);
        renewed.send(Request::Variant(3));
        assert_eq!((&*renewed.screen.choices.variants[3].en, renewed.values("stock")), ("Your fix (as saved)", vec!["9"]));
    }

    fn a_mended_lesson_plays_its_page_anew() {
        let mut page = Page::lesson(SHOP);
        page.send(Request::Guide(1));
        let renewed = reloaded(&page, &SHOP.replace("SET stock", "SET mended 1\\nSET stock"));
        assert_eq!((renewed.values("mended"), renewed.screen.status.position), (vec!["1"], 2));
        assert_eq!(renewed.screen.choices, page.screen.choices);
    }

    fn a_schedule_that_passed_an_older_exercise_is_not_handed_in_for_a_newer() {
        let older = format!("{}[exercise]\nkind = 'break'\ntask = 'Oversell.'", SHOP.split_once("[exercise]").unwrap().0);
        let newer = older.replace("local left = client", "client:ping()\nlocal left = client");
        let mut page = Page::lesson(&older);
        page.send(Request::StartExercise);
        page.steps(&[0, 1, 0, 1]);
        let mut page = reloaded(&page, &newer);
        assert!(!is_solved(&page));
        page.steps(&[0, 1]);
        page.send(Request::Reset);
        assert_eq!(grade(&mut page, &newer), "passed");
    }

    fn an_exercise_without_pages_is_checked_and_handed_in_wherever_it_was_typed() {
        let lesson = without_pages();
        for variant in [None, Some(0)] {
            let mut page = Page::lesson(&lesson);
            variant.map(|variant| page.send(Request::Variant(variant)));
            page.edit(|model| model.programs[0].source = FIXED.into());
            assert_eq!(grade(&mut page, &lesson), "passed");
            page.send(Request::CheckExercise);
            assert!(is_solved(&page));
        }
    }
}

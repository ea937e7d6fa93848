use redstep_checker::Action;
use redstep_protocol::*;
use redstep_session::Work;

use crate::page::{Page, SHOP};

const FIXED: &str = r#"if client:eval(scripts.buy, 1, "stock") > 0 then record("sale") end"#;

fn handed_in(page: &mut Page) -> Work {
    let file = page.export(Format::Work);
    Work::read(file.lines().find_map(|line| line.strip_prefix("run ")).unwrap()).unwrap()
}

fn break_it() -> String {
    let (lesson, _) = SHOP.split_once("[exercise]").unwrap();
    format!("{lesson}[exercise]\nkind = \"break\"\ntask = \"Oversell.\"\n")
}

fn verdict(search: &Option<Search>) -> Option<Verdict> {
    search.as_ref().map(|search| search.verdict)
}

tests! {
    fn the_guide_plays_what_it_narrates() {
        let mut page = Page::lesson(SHOP);
        page.send(Request::Guide(1));
        assert_eq!((page.screen.status.position, page.screen.clients.rows[1].line), (2, 3));
        page.send(Request::Guide(2));
        assert_eq!((page.screen.choices.variant, page.values("stock")), (1, vec!["0"]));
        assert_eq!(page.lines(0), ["redstep> redis-cli --eval buy.lua stock", "(integer) 1"]);
        page.send(Request::Guide(0));
        assert_eq!((page.screen.choices.variant, page.screen.status.position), (0, 0));
    }

    fn parameters_are_bounded_and_follow_from_variant_to_variant() {
        let mut page = Page::lesson(SHOP);
        page.send(Request::Parameter { index: 0, value: 1e9 });
        page.send(Request::Parameter { index: 1, value: 5.0 });
        page.send(Request::Variant(1));
        assert_eq!((page.values("stock"), page.screen.clients.total), (vec!["20"], 5));
    }

    fn the_race_finder_s_schedule_loads() {
        let mut page = Page::lesson(SHOP);
        page.start(Request::FindRace);
        assert_eq!(verdict(&page.screen.race), Some(Verdict::Running));
        assert_eq!(page.enter(0, "PING"), "PONG");
        assert_eq!(page.screen.race.as_ref().unwrap().schedule, Some(4));
        page.send(Request::LoadCounterexample);
        assert_eq!(page.screen.properties[0].broken_at, Some(4));
        page.send(Request::Variant(1));
        page.start(Request::FindRace);
        page.send(Request::Cancel);
        assert_eq!(verdict(&page.screen.race), Some(Verdict::Unknown));
        page.send(Request::FindRace);
        assert_eq!(verdict(&page.screen.race), Some(Verdict::Safe));
    }

    fn a_fix_that_fails_in_another_case_is_shown_in_that_case() {
        let lesson = format!("{SHOP}\n[[exercise.case]]\nname = 'an empty shelf'\nsetup = 'SET stock 0'");
        let mut page = Page::lesson(&lesson);
        page.send(Request::StartExercise);
        let fix = r#"if client:incr("turn") == 1 then client:decr("stock") record("sale") end"#;
        page.edit(|model| model.programs[0].source = fix.into());
        page.send(Request::CheckExercise);
        assert_eq!(verdict(&page.screen.exercise), Some(Verdict::Broken));
        let Some(Change::Notice(notice)) = page.send(Request::LoadCounterexample) else { panic!() };
        assert!(notice.en.contains("with an empty shelf"));
        assert_eq!((page.values("stock"), page.screen.choices.in_exercise), (vec!["-1"], false));
        let mut page = Page::resume(Some(&lesson), &page.saved());
        assert_eq!(page.values("stock"), ["-1"]);
        page.send(Request::StartExercise);
        assert_eq!((&*page.screen.model.programs[0].source, page.values("stock")), (fix, vec!["1"]));
    }

    fn a_fix_that_is_mended_in_its_failed_case_is_the_answer() {
        let case = "[[exercise.case]]\nname = 'other numbers'\nrenumber = true";
        let mut page = Page::lesson(&format!("{SHOP}\n{case}"));
        page.send(Request::StartExercise);
        let fix = r#"if index == 1 then client:decr("stock") record("sale") end"#;
        page.edit(|model| model.programs[0].source = fix.into());
        page.send(Request::CheckExercise);
        page.send(Request::LoadCounterexample);
        let (case, mend) = (page.screen.choices.variant, |code: &str| code.replace("index == 1", "client:incr('n') == 1"));
        page.edit(|model| model.programs[0].source = mend(&model.programs[0].source));
        assert_eq!((page.screen.choices.variant, page.screen.choices.in_exercise), (case, false));
        page.send(Request::StartExercise);
        assert_eq!(page.screen.model.programs[0].source, mend(fix));

        // A case that has fallen behind the answer must not overwrite it.
        page.edit(|model| model.programs[0].source = "-- newer".into());
        page.send(Request::Variant(case));
        page.edit(|model| model.programs[0].source += " -- older");
        page.send(Request::StartExercise);
        assert_eq!(page.screen.model.programs[0].source, "-- newer");
    }

    fn a_fault_that_is_tried_on_a_fix_leaves_the_exercise_as_it_is() {
        let mut page = Page::lesson(SHOP);
        page.send(Request::ShowSolution);
        let solved = page.screen.model.clone();
        page.send(Request::StartExercise);
        page.send(Request::Edit(solved.clone()));
        page.send(Request::TryFault("crashes".into()));
        assert!(page.screen.choices.beside_exercise && page.screen.model.explore.crashes == 1);
        page.send(Request::CheckExercise);
        assert_eq!((&page.screen.model, verdict(&page.screen.exercise)), (&solved, Some(Verdict::Safe)));
        let assumptions = &page.screen.exercise.as_ref().unwrap().assumptions;
        assert!(assumptions.iter().any(|assumption| assumption.en == "No client crashes."));
    }

    fn a_hand_out_drops_the_solution_from_work_saved_in_the_whole_lesson() {
        let mut page = Page::lesson(SHOP);
        page.send(Request::StartExercise);
        page.edit(|model| model.programs[0].source = "-- mine".into());
        page.send(Request::ShowSolution);
        let page = Page::resume(Some(&redstep_course::without_solution(SHOP).unwrap()), &page.saved());
        assert_eq!(page.screen.model.programs[0].source, "-- mine");
        assert!(page.screen.choices.variants.iter().all(|title| title.en != "Solution"));
    }

    fn one_schedule_is_compared_across_variants() {
        let mut page = Page::lesson(SHOP);
        page.steps(&[0, 1, 0, 1]);
        let Some(Change::Comparison(Comparison { sides, differs_at })) = page.send(Request::Compare(1)) else { panic!() };
        assert_eq!((differs_at, sides[0].broken.len(), sides[1].broken.len()), (Some(0), 1, 0));
        assert_eq!((&*sides[0].keys[0], &*sides[1].keys[0]), ("stock = -1", "stock = 0"));
        assert_eq!(sides[1].steps[0].as_ref().unwrap().label, "EVAL <buy> 1 stock");
        assert_eq!((&sides[1].steps[3], sides[0].steps.len()), (&None, 6));
    }

    fn editing_a_variant_makes_a_copy_that_the_guide_leaves_alone() {
        let mut page = Page::lesson(SHOP);
        page.edit(|model| model.programs[0].source = FIXED.into());
        let copy = page.screen.choices.variant;
        assert_eq!(page.screen.choices.variants[copy as usize].en, "naive (edited)");
        page.send(Request::Guide(1));
        assert_ne!(page.screen.model.programs[0].source, FIXED);
        page.send(Request::Variant(copy));
        assert_eq!(page.screen.model.programs[0].source, FIXED);
        page.send(Request::Revert);
        assert_eq!((page.screen.choices.variant, page.screen.choices.variants.len()), (0, copy as usize));
    }

    fn the_old_schedule_can_be_tried_on_edited_code() {
        let mut page = Page::lesson(SHOP);
        page.steps(&[0, 1, 0, 1]);
        page.edit(|model| model.setup = "SET stock 7".into());
        assert_eq!(page.screen.status.length, 0);
        page.send(Request::RestoreBranch(0));
        assert_eq!(page.values("stock"), ["5"]);
    }

    fn typed_data_outlives_edits_even_mistaken_ones() {
        let mut page = Page::sandbox();
        page.enter(0, "SET k 5");
        let program = Program { name: "Worker".into(), source: "\nif".into(), count: 1, daemon: false };
        page.edit(|model| model.programs.push(program));
        assert_eq!((page.screen.mistakes[0].part, page.screen.mistakes[0].problem.line), (Part::Program(0), 2));
        page.refusal(Request::Type { console: 0, text: "PING".into() });
        let mut page = Page::resume(None, &page.saved());
        page.edit(|model| model.programs[0].source = "client:incr('k')".into());
        page.send(Request::Step);
        assert_eq!(page.values("k"), ["6"]);
    }

    fn a_script_s_mistake_is_shown_but_left_to_redis() {
        let mut page = Page::sandbox();
        let script = |source: &str| Script { name: "s".into(), source: source.into() };
        page.edit(|model| model.scripts = vec![script("#!lua\nlocal n = 1\nn++"), script("return 1")]);
        let places: Vec<_> = page.screen.mistakes.iter().map(|mistake| (mistake.part, mistake.problem.line)).collect();
        assert_eq!(places, [(Part::Script(0), 3), (Part::Script(1), 0)]);
        page.refusal(Request::Export(Format::LessonFile));
        assert!(page.enter(0, "redis-cli --eval s.lua").contains("Error compiling script"));
    }

    fn the_sandbox_is_saved_as_a_lesson_file() {
        let mut page = Page::sandbox();
        let source = "local n = io.read('*number')\nclient:set('名', n)";
        page.edit(|model| model.programs.push(Program { name: "写手".into(), source: source.into(), count: 2, daemon: false }));
        let mut reopened = Page::lesson(&page.export(Format::LessonFile));
        assert_eq!(reopened.screen.model, page.screen.model);
        assert_eq!(reopened.screen.clients.rows[0].state, ClientState::Asking);
        reopened.send(Request::Input { client: 0, text: Some("7".into()) });
        reopened.steps(&[0]);
        assert_eq!(reopened.values("名"), ["7"]);
    }

    fn a_fix_is_judged_and_the_solution_overwrites_nothing() {
        let mut page = Page::lesson(SHOP);
        page.send(Request::StartExercise);
        for (source, expected) in [("", Verdict::Broken), (FIXED, Verdict::Safe)] {
            page.edit(|model| model.programs[0].source = format!("{source} -- mine"));
            page.send(Request::CheckExercise);
            assert_eq!(verdict(&page.screen.exercise), Some(expected));
        }
        page.send(Request::ShowSolution);
        assert!(page.screen.choices.in_exercise);
        assert!(handed_in(&mut page).scenario.roles[0].program.ends_with("mine"));
    }

    fn a_schedule_is_judged_as_it_grows_and_kept_once_it_passes() {
        let mut page = Page::lesson(&break_it());
        page.send(Request::StartExercise);
        page.refusal(Request::Seed(2));
        page.steps(&[0, 0, 1]);
        assert_ne!(verdict(&page.screen.exercise), Some(Verdict::Safe));
        page.send(Request::Seek(1));
        page.steps(&[1, 0, 1]);
        assert_eq!(verdict(&page.screen.exercise), Some(Verdict::Safe));
        page.send(Request::Guide(0));
        let mut page = Page::resume(Some(&break_it()), &page.saved());
        assert_eq!(handed_in(&mut page).actions, [0, 1, 0, 1].map(Action::Step));
    }
}

#![no_main]

use redstep_course::{Lesson, lesson_file, without_solution};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(lesson) = Lesson::parse_bytes(bytes) else { return };
    lesson.outline();
    lesson.solved();
    (0..lesson.guide.len()).for_each(|page| _ = lesson.scenario(&lesson.run_to_page(page).0));
    let scenario = &lesson.variants[0].scenario;
    let rewritten = Lesson::parse(&lesson_file(&lesson.title, scenario)).unwrap();
    assert_eq!(rewritten.variants[0].scenario.roles, scenario.roles);
    if let Ok(text) = str::from_utf8(bytes) {
        assert_eq!(Lesson::parse(&without_solution(text).unwrap()).unwrap().starter(), lesson.starter());
    }
});

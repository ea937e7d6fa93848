//! A teacher's tools. `host/wasm.d.ts` describes what each takes and gives.

use redstep_course::{Lesson, without_solution};
use redstep_protocol::{Problem, Text};
use redstep_session::{Grade, Gradebook, split_work};
use serde_wasm_bindgen::to_value;
use wasm_bindgen::prelude::*;

fn refusal(problems: Vec<Problem>) -> JsValue {
    to_value(&problems).unwrap_or_else(JsValue::from)
}

#[wasm_bindgen(js_name = describeLesson)]
pub fn describe_lesson(file: &[u8]) -> Result<JsValue, JsValue> {
    let lesson = Lesson::parse_bytes(file).map_err(refusal)?;
    Ok(to_value(&(&lesson.title, &lesson.topic, &lesson.summary, lesson.order))?)
}

#[wasm_bindgen(js_name = checkLesson)]
pub fn check_lesson(lesson: &str) -> Result<(), JsValue> {
    let problems = Lesson::parse(lesson).map_err(refusal)?.check_claims();
    if problems.is_empty() { Ok(()) } else { Err(refusal(problems)) }
}

#[wasm_bindgen(js_name = withoutSolution)]
pub fn lesson_without_solution(lesson: &str) -> Result<String, JsValue> {
    without_solution(lesson).map_err(refusal)
}

#[wasm_bindgen(js_name = splitWork)]
pub fn split(file: &str) -> Vec<String> {
    split_work(file.as_bytes())
        .into_iter()
        .map(|work| String::from_utf8_lossy(work.trim_ascii()).into())
        .collect()
}

#[wasm_bindgen(js_name = lessonsFor)]
pub fn lessons_for(names: Vec<String>, lessons: Vec<String>, works: Vec<String>) -> Vec<String> {
    let mut gradebook = Gradebook::default();
    for (name, lesson) in names.iter().zip(lessons) {
        // One that this release cannot read grades nothing, and holds up no other.
        _ = Lesson::parse(&lesson).map(|lesson| gradebook.open(name, lesson));
    }
    works.iter().map(|work| gradebook.lesson_for(work.as_bytes()).unwrap_or_default().to_owned()).collect()
}

#[wasm_bindgen]
pub fn grade(name: &str, lesson: Option<String>, file_name: &str, work: &str) -> Result<JsValue, JsValue> {
    let mut gradebook = Gradebook::default();
    if let Some(lesson) = lesson {
        gradebook.open(name, Lesson::parse(&lesson).map_err(refusal)?);
    }
    row(&gradebook.grade(work.as_bytes(), true), file_name)
}

/// The row of work whose grading did not end.
#[wasm_bindgen]
pub fn ungraded(file_name: &str, work: &str, en: &str, zh: &str) -> Result<JsValue, JsValue> {
    row(&Grade { detail: Text::new(en, zh), ..Gradebook::default().grade(work.as_bytes(), false) }, file_name)
}

#[wasm_bindgen(js_name = csvHeader)]
pub fn csv_header() -> String {
    Grade::CSV_HEADER.to_owned()
}

fn row(grade: &Grade, file_name: &str) -> Result<JsValue, JsValue> {
    let Grade { student, result, detail, run, lesson, .. } = grade;
    let csv = Text::new(grade.csv_row(file_name, &detail.en), grade.csv_row(file_name, &detail.zh));
    Ok(to_value(&(student, result, detail, run, lesson, csv))?)
}

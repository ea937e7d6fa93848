//! A teacher's tools. `host/wasm.d.ts` describes what each takes and gives.

use redstep_course::{Lesson, without_solution};
use redstep_protocol::Problem;
use redstep_session::Grade;
use serde_wasm_bindgen::to_value;
use wasm_bindgen::prelude::*;

fn refusal(problems: Vec<Problem>) -> JsValue {
    to_value(&problems).unwrap_or_else(JsValue::from)
}

#[wasm_bindgen(js_name = describeLesson)]
pub fn describe_lesson(file: &[u8]) -> Result<JsValue, JsValue> {
    let lesson = Lesson::parse_bytes(file).map_err(refusal)?;
    Ok(to_value(&(&lesson.title, &lesson.topic, &lesson.summary))?)
}

#[wasm_bindgen(js_name = withoutSolution)]
pub fn lesson_without_solution(lesson: &str) -> Result<String, JsValue> {
    without_solution(lesson).map_err(refusal)
}

#[wasm_bindgen]
pub fn grade(lesson: &str, file_name: &str, file: &[u8], chinese: bool) -> Result<Vec<String>, JsValue> {
    let grade = Grade::of(&Lesson::parse(lesson).map_err(refusal)?, file);
    Ok(row(grade, file_name, chinese))
}

/// The row of a file that could not be graded at all.
#[wasm_bindgen]
pub fn ungraded(file_name: &str, reason: &str) -> Vec<String> {
    row(Grade::unreadable(redstep_protocol::Text::same(reason)), file_name, false)
}

#[wasm_bindgen(js_name = csvHeader)]
pub fn csv_header() -> String {
    Grade::CSV_HEADER.to_owned()
}

fn row(grade: Grade, file_name: &str, chinese: bool) -> Vec<String> {
    let detail = if chinese { &grade.detail.zh } else { &grade.detail.en }.clone();
    let csv = grade.csv_row(file_name, &detail);
    vec![grade.student, grade.result.to_owned(), detail, grade.run, csv]
}

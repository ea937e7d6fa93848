//! The exercise: its task, hints and verdict.

use leptos::prelude::*;
use redstep_protocol::{Exercise, ExerciseKind, Part, Request, Verdict};

use super::next_lesson_link;
use crate::app::use_app;
use crate::i18n::say;
use crate::ui::markdown::markdown;
use crate::ui::{boxed, button};
use crate::workspace::race::search_report;

pub(super) fn exercise(exercise: &Exercise) -> AnyView {
    let app = use_app();
    let session = app.session;
    let verdict = move || session.exercise.read().as_ref().map(|judged| judged.verdict);
    let (title, actions) = match exercise.kind {
        ExerciseKind::Break => (t!("Exercise: break it", "练习：找出破绽"), Vec::new()),
        ExerciseKind::Fix => (
            t!("Exercise: fix it", "练习：修好它"),
            vec![
                button(t!("Edit code", "编辑代码"), move || app.editing.set(Some(Part::Program(0)))).view(),
                button(t!("Check my fix", "检查我的修改"), move || session.act(Request::CheckExercise))
                    .class("button primary")
                    .enabled(move || verdict() != Some(Verdict::Running))
                    .view(),
            ],
        ),
    };
    let titles =
        [t!("✓ Solved!", "✓ 完成！"), t!("Not yet.", "还没有完成。"), t!("No verdict.", "没有结论。")];
    view! {
        <div class="exercise callout warn stack">
            <h2 class="narration-title">{title}</h2>
            {markdown(&say(&exercise.task))}
            {boxed("row", actions)}
        </div>
        {search_report(session.exercise, titles, Box::new(|| ().into_any()))}
        {move || if verdict() == Some(Verdict::Safe) { next_lesson_link() } else { ().into_any() }}
        {hints(exercise)}
    }
    .into_any()
}

/// Hints come one at a time, and the solution only after the last.
fn hints(exercise: &Exercise) -> AnyView {
    let app = use_app();
    let hints: Vec<String> = exercise.hints.iter().map(say).collect();
    let (total, has_solution) = (hints.len() as u32, exercise.has_solution);
    let hint = |(number, text): (u32, &String)| {
        view! { <div class="hint callout"><strong>{tf!("Hint {number}", "提示 {number}")}</strong>{markdown(text)}</div> }
            .into_any()
    };
    let offer = move || match app.hints_shown.get() {
        shown if shown < total => {
            let label = tf!("Show hint {} of {total}", "查看提示 {}/{total}", shown + 1);
            button(label, move || app.hints_shown.set(shown + 1)).view()
        }
        _ if has_solution => {
            button(t!("Show the solution", "查看答案"), move || app.session.act(Request::ShowSolution)).view()
        }
        _ => ().into_any(),
    };
    view! {
        {move || (1..=app.hints_shown.get()).zip(&hints).map(hint).collect::<Vec<_>>().into_any()}
        <div class="row">{offer}{super::hand_in::save_work_button()}</div>
    }
    .into_any()
}

//! The exercise: its task, hints and verdict.

use leptos::prelude::*;
use redstep_protocol::{Exercise, ExerciseKind, Request, Verdict};

use crate::app::{Place, use_app};
use crate::i18n::say;
use crate::ui::html::{div, live, nothing, span};
use crate::ui::markdown::markdown;
use crate::ui::{boxed, button};
use crate::workspace::verdict::{Subject, report};

pub(super) fn exercise(exercise: &Exercise) -> AnyView {
    let app = use_app();
    let session = app.session;
    let verdict = move || session.exercise.read().as_ref().map(|judged| judged.verdict);
    let kind = exercise.kind;
    let (title, actions) = match kind {
        ExerciseKind::Break => (t!("Exercise: break it", "练习：找出破绽"), Vec::new()),
        ExerciseKind::Fix => (
            t!("Exercise: fix it", "练习：修好它"),
            vec![
                button(t!("Edit code", "编辑代码"), move || app.edit_code()).view(),
                button(t!("Check my fix", "检查我的修改"), move || {
                    app.act(Request::CheckExercise, Place::Judgement)
                })
                .tip("Ctrl-Enter")
                .class("button primary")
                .enabled(move || verdict() != Some(Verdict::Running))
                .view(),
            ],
        ),
    };
    view! {
        <div class="exercise callout warn stack">
            <h2 class="narration-title">{title}</h2>
            {markdown(&say(&exercise.task))}
            {boxed("row", actions)}
        </div>
        <div class="judgement stack" hidden=move || verdict().is_none()>
            {report(Subject::Exercise)}
            {live(move || match verdict() {
                Some(Verdict::Safe) if !session.is_solved() => {
                    let words = t!(
                        "This is the lesson's solution. The lesson is done once an answer of your own passes.",
                        "这是参考答案。你自己的答案通过之后，这一课才算完成。",
                    );
                    let back = button(t!("Back to my answer", "回到我的答案"), move || app.act(Request::StartExercise, Place::Guide));
                    div("aside-note row", vec![span("", words), back.class("button small").view()])
                }
                Some(Verdict::Broken) if kind == ExerciseKind::Break => dead_end(),
                _ => nothing(),
            })}
        </div>
        {hints(exercise)}
    }
    .into_any()
}

/// In place of the exercise, while a copy of it is on show.
pub(super) fn beside(exercise: &Exercise) -> AnyView {
    let app = use_app();
    let words = match exercise.kind {
        ExerciseKind::Fix => t!(
            "This tab runs your answer under other settings. If you mend it here, your answer changes too.",
            "这个标签页在另一组设置下运行你的答案。在这里修改代码，你的答案也会随之改变。",
        ),
        ExerciseKind::Break => t!(
            "The race finder works on a copy, so what it finds does not count as your answer.",
            "竞态查找在副本上进行，所以它找到的结果不算你的答案。",
        ),
    };
    let back = button(t!("Back to my answer", "回到我的答案"), move || {
        app.act(Request::StartExercise, Place::Guide)
    });
    let back = div("row", vec![back.class("button primary").view()]);
    div("exercise callout warn stack", vec![markdown(&say(&exercise.task)), span("muted", words), back])
}

/// Offers a fresh start to a break-it run that further steps cannot help.
fn dead_end() -> AnyView {
    let app = use_app();
    let has_ended = app.session.status.read().finished && app.session.clients.read().total > 0;
    let words = match &*app.session.exercise.read() {
        // The judge has refused a step, and says so itself.
        Some(judged) if judged.advice.is_some() => "",
        _ if has_ended => t!("The clients have no steps left.", "客户端已经没有可以执行的步骤了。"),
        _ => return nothing(),
    };
    let reset = button(t!("Reset and try again", "重置，再试一次"), move || {
        app.act(Request::Reset, Place::Code)
    });
    div("aside-note row", vec![span("spacer", words), reset.class("button small").view()])
}

/// Hints come one at a time, and the solution only after the last.
fn hints(exercise: &Exercise) -> AnyView {
    let app = use_app();
    let hints: Vec<String> = exercise.hints.iter().map(say).collect();
    let (total, has_solution) = (hints.len() as u32, exercise.has_solution);
    let solution_place = if exercise.kind == ExerciseKind::Fix { Place::Code } else { Place::Run };
    let hint = |(number, text): (u32, &String)| {
        view! { <div class="hint callout"><strong>{tf!("Hint {number}", "提示 {number}")}</strong>{markdown(text)}</div> }
            .into_any()
    };
    let offer = move || match app.hints_shown.get() {
        shown if shown < total => {
            let label = tf!("Show hint {} of {total}", "查看提示 {}/{total}", shown + 1);
            button(label, move || {
                app.hints_shown.set(shown + 1);
                app.show(Place::Hint);
            })
            .view()
        }
        _ if has_solution => button(t!("Show the solution", "查看答案"), move || {
            app.act(Request::ShowSolution, solution_place)
        })
        .view(),
        _ => ().into_any(),
    };
    view! {
        <div class="hints stack">
            {move || (1..=app.hints_shown.get()).zip(&hints).map(hint).collect::<Vec<_>>().into_any()}
            <div class="row">{offer}{super::hand_in::save_work_button()}</div>
        </div>
    }
    .into_any()
}

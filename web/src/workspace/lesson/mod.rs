//! The pane that says what a run is about.

mod exercise;
mod guide;
mod hand_in;
mod properties;
mod settings;
mod starters;

use leptos::prelude::*;
use redstep_protocol::{Outline, Part, Request};

use super::race::RacePanel;
use super::title;
use crate::app::{Layout, use_app, use_session};
use crate::i18n::say;
use crate::progress::Progress;
use crate::route::lesson_address;
use crate::ui::markdown::markdown;
use crate::ui::{button, problem_list};
use properties::Properties;
use settings::Settings;

#[component]
pub(super) fn LessonPane() -> impl IntoView {
    let session = use_session();
    record_progress();
    let intro = move || match &*session.outline.read() {
        Some(outline) => markdown(&say(&outline.intro)),
        None => sandbox_intro(),
    };
    let (guide, navigation) = guide::guide();
    view! {
        <section class="lesson" aria-label=t!("Lesson", "课程")>
            <div class="lesson-body">
                <p class="eyebrow lesson-place">{move || place_in_course()}</p>
                <h1 class="lesson-title">{move || title()}</h1>
                {intro}
                {move || starters::starters()}
                {move || variants()}
                {move || mistakes()}
                {guide}
                <RacePanel />
                <Properties />
                <Settings />
            </div>
            {navigation}
        </section>
    }
}

fn sandbox_intro() -> AnyView {
    markdown(t!(
        "A Redis of your own. Type commands in the console, such as `SET greeting hello EX 60`. Each console tab is a separate connection.\n\n\
         To test a design, start from a model or choose **Edit code**. Then **Find a race**.",
        "一个属于你的 Redis。在控制台输入命令即可，比如 `SET greeting hello EX 60`。每个控制台标签都是一条独立的连接。\n\n\
         想验证自己的设计？从现成的模型开始，或者点击**编辑代码**，然后**查找竞态**。",
    ))
}

/// The index in the course of the lesson that is open.
fn course_index() -> Option<usize> {
    let app = use_app();
    let choices = app.session.choices.read();
    app.course.read().iter().flatten().position(|entry| entry.name.eq_ignore_ascii_case(&choices.name))
}

fn place_in_course() -> String {
    let number = course_index().map(|index| tf!("Lesson {}", "第 {} 课", index + 1));
    let topic = use_session().outline.read().as_ref().map(|outline| say(&outline.topic));
    [number, topic].into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// `is_due` once this lesson has nothing more to offer.
fn next_lesson_link(is_due: bool) -> AnyView {
    let course = use_app().course.get().unwrap_or_default();
    course_index().and_then(|index| course.get(index + 1)).map_or_else(
        || ().into_any(),
        |next| {
            let label = tf!("Next lesson: {} →", "下一课：{} →", say(&next.title));
            view! { <a class="button" class:primary=is_due href=lesson_address(&next.name)>{label}</a> }
                .into_any()
        },
    )
}

fn variants() -> AnyView {
    let session = use_session();
    let choices = session.choices.read();
    let segment = |(index, name)| {
        let is_current = index == choices.variant;
        let choose = move || {
            if !is_current {
                session.act(Request::Variant(index));
            }
        };
        button(say(name), choose).class("").pressed(move || is_current).view()
    };
    let segments: Vec<AnyView> = (0..).zip(&choices.variants).map(segment).collect();
    view! {
        <div class="segments variants" role="group" aria-label=t!("Variant", "版本") hidden={choices.variants.len() < 2}>{segments}</div>
    }
    .into_any()
}

/// The editor marks mistakes itself; with it closed, the learner must still learn why nothing runs.
fn mistakes() -> AnyView {
    let app = use_app();
    let first = app.session.mistakes.read().first().cloned().filter(|_| app.editing.read().is_none());
    let first = first.filter(|mistake| !matches!(mistake.part, Part::Script(_)));
    let Some(mistake) = first else { return ().into_any() };
    let part: Part = mistake.part;
    view! {
        <div class="callout bad stack" role="alert">
            <strong>{t!("The code has a mistake, so nothing runs.", "代码有错误，所以无法运行。")}</strong>
            {problem_list(&[mistake.problem])}
            {button(t!("Show me", "查看错误"), move || app.editing.set(Some(part))).view()}
        </div>
    }
    .into_any()
}

/// A lesson is done when the learner has passed its exercise or, if it has none, when its guide has been read.
fn record_progress() {
    let app = use_app();
    let session = app.session;
    Effect::new(move || {
        let choices = session.choices.read();
        let is_done = |outline: &Outline| match outline.exercise {
            Some(_) => session.is_solved(),
            None => choices.page as usize + 1 >= outline.guide.len(),
        };
        if let Some(outline) = &*session.outline.read()
            && app.layout == Layout::Site
            && session.is_own_lesson()
        {
            if is_done(outline) { Progress::Done } else { Progress::Started }.record(&choices.name);
        }
    });
}

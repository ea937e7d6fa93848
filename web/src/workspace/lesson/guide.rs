//! Narration, page by page, with its questions. The exercise is the page after the last.

use leptos::html::Div;
use leptos::prelude::*;
use redstep_protocol::{Outline, Page, Question, Request};

use super::exercise::exercise;
use super::next_lesson_link;
use crate::app::{App, use_app};
use crate::i18n::say;
use crate::ui::button;
use crate::ui::markdown::{inline_markdown, markdown};

/// Anything nearer the top of the window than this may be under the header.
const HEADER_PX: f64 = 60.0;

#[component]
pub(super) fn Guide() -> impl IntoView {
    let app = use_app();
    let session = app.session;
    let page = Memo::new(move |_| {
        let pages = session.outline.read().as_ref().map_or(0, |outline| outline.guide.len() as u32);
        let choices = session.choices.read();
        if choices.in_exercise { pages } else { choices.page }
    });
    let top = NodeRef::<Div>::new();
    // The button that was pressed may be gone or far down, so reading resumes from the new page's top.
    Effect::new(move |before: Option<u32>| {
        let now = page.get();
        if let Some(top) = top.get_untracked().filter(|_| before.is_some_and(|before| before != now))
            && top.get_bounding_client_rect().top() < HEADER_PX
        {
            top.scroll_into_view();
        }
        now
    });
    let content = move || {
        let outline = session.outline.read();
        let Some(outline) = outline.as_ref() else { return ().into_any() };
        match (outline.guide.get(page.get() as usize), &outline.exercise) {
            (Some(current), _) => narration(page.get(), current),
            (None, Some(task)) => exercise(task),
            (None, None) => ().into_any(),
        }
    };
    let navigation =
        move || session.outline.read().as_ref().map(|outline| navigation(outline, page.get())).into_any();
    view! {
        <div class="guide stack" node_ref=top>
            <div class="stack" aria-live="polite">{content}</div>
            {navigation}
        </div>
    }
}

fn narration(index: u32, page: &Page) -> AnyView {
    let session = use_app().session;
    let is_broken = move || session.properties.read().iter().any(|property| property.holds == Some(false));
    let title = say(&page.title);
    let variant = page.variant;
    let has_strayed = move || session.choices.read().variant != variant;
    let class = move || match (has_strayed(), is_broken()) {
        (true, _) => "narration callout",
        (false, true) => "narration callout bad",
        (false, false) => "narration callout info",
    };
    let name = session.choices.read_untracked().variants.get(variant as usize).map(say).unwrap_or_default();
    let return_label = tf!("This page is about “{name}”. Go back to it", "这一页讲的是“{name}”，点此返回");
    view! {
        <div class="strayed" hidden=move || !has_strayed()>
            {button(return_label, move || session.act(Request::Guide(index))).class("text-button").view()}
        </div>
        <div class=class>
            {(!title.is_empty()).then(|| view! { <h2 class="narration-title">{title}</h2> }.into_any())}
            {markdown(&say(&page.text))}
        </div>
        {page.question.clone().map(|asked| question(index, asked))}
    }
    .into_any()
}

/// The answer stays hidden until the learner has committed to a prediction.
fn question(page: u32, question: Question) -> AnyView {
    let app = use_app();
    let chosen = move || app.answers.read().iter().find(|(on, _)| *on == page).map(|(_, choice)| *choice);
    let answer = question.answer;
    let option = |(index, text)| {
        let look = move || match chosen() {
            Some(_) if index == answer => ("choice good", "✓"),
            Some(choice) if choice == index => ("choice bad", "✗"),
            _ => ("choice", ""),
        };
        let choose = move |_| {
            if chosen().is_none() {
                app.answers.write().push((page, index));
            }
        };
        view! {
            <button type="button" class=move || look().0 aria-disabled=move || chosen().map(|_| "true") on:click=choose>
                <span class="choice-mark">{move || look().1}</span>
                <span>{inline_markdown(&say(text))}</span>
            </button>
        }
        .into_any()
    };
    let options: Vec<AnyView> = (0..).zip(&question.choices).map(option).collect();
    let explanation = say(&question.explanation);
    let reveal = move || {
        let Some(choice) = chosen() else { return ().into_any() };
        let verdict =
            if choice == answer { t!("Right.", "答对了。") } else { t!("Not quite.", "不对。") };
        view! { <div class="reveal"><strong>{verdict}</strong>{markdown(&explanation)}</div> }.into_any()
    };
    view! {
        <div class="question card stack">
            <p class="eyebrow">{t!("Predict", "猜一猜")}</p>
            {markdown(&say(&question.prompt))}
            {options}
            {reveal}
        </div>
    }
    .into_any()
}

fn navigation(outline: &Outline, page: u32) -> AnyView {
    let app = use_app();
    let pages = outline.guide.len() as u32;
    let stops = pages + u32::from(outline.exercise.is_some());
    let go = move |label: String, to: u32| button(label, move || turn_to(app, to, pages));

    let forward = match outline.guide.get(page as usize + 1).map(|next| say(&next.title)) {
        Some(title) if title.is_empty() => Some(t!("Next →", "下一步 →").to_owned()),
        Some(title) => Some(tf!("Next: {title} →", "下一步：{title} →")),
        None if page + 1 < stops => Some(t!("Next: the exercise →", "下一步：练习 →").to_owned()),
        None => None,
    };
    let forward = match forward {
        Some(label) => go(label, page + 1).class("button primary guide-next").view(),
        None if outline.exercise.is_none() => next_lesson_link(),
        None => ().into_any(),
    };
    let dot = |to: u32| {
        let (mark, name) = if to == pages {
            ("★".to_owned(), t!("Exercise", "练习").to_owned())
        } else {
            ((to + 1).to_string(), tf!("Page {}", "第 {} 页", to + 1))
        };
        go(mark, to).class("guide-dot").name(name).pressed(move || to == page).view()
    };
    view! {
        <div class="guide-buttons" hidden=pages == 0>
            {go(t!("← Back", "← 上一步").to_owned(), page.saturating_sub(1)).enabled(move || page > 0).view()}
            {forward}
        </div>
        <div class="guide-dots" hidden={stops < 2}>{(0..stops).map(dot).collect::<Vec<_>>()}</div>
    }
    .into_any()
}

fn turn_to(app: App, page: u32, pages: u32) {
    app.editing.set(None);
    app.session.act(if page < pages { Request::Guide(page) } else { Request::StartExercise });
}

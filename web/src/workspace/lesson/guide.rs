//! Narration, page by page, with its questions. The exercise is the page after the last.

use leptos::prelude::*;
use redstep_protocol::{Outline, Page, Question, Request};

use super::exercise::{beside, exercise};
use super::next_lesson_link;
use crate::app::{App, Place, use_app};
use crate::i18n::say;
use crate::ui::button;
use crate::ui::html::{div, live};
use crate::ui::markdown::{inline_markdown, markdown};

/// The current page, and the buttons that lead to the others.
pub(super) fn guide() -> (AnyView, AnyView) {
    let app = use_app();
    let session = app.session;
    let page = Memo::new(move |_| {
        let pages = session.outline.read().as_ref().map_or(0, |outline| outline.guide.len() as u32);
        let choices = session.choices.read();
        if choices.in_exercise || choices.beside_exercise { pages } else { choices.page }
    });
    let in_exercise = Memo::new(move |_| session.choices.read().in_exercise);
    let beside_exercise = Memo::new(move |_| session.choices.read().beside_exercise);
    let content = move || {
        let outline = session.outline.read();
        let Some(outline) = outline.as_ref() else { return ().into_any() };
        match (outline.guide.get(page.get() as usize), &outline.exercise) {
            (Some(current), _) => narration(page.get(), current),
            (None, Some(task)) if in_exercise.get() => exercise(task),
            (None, Some(task)) if beside_exercise.get() => beside(task),
            (None, Some(_)) => button(t!("Go to the exercise", "前往练习"), move || turn_to(app, 0, 0))
                .class("button primary")
                .view(),
            (None, None) => ().into_any(),
        }
    };
    let navigation =
        move || session.outline.read().as_ref().map(|outline| navigation(outline, page.get())).into_any();
    let page = view! { <div class="guide stack" aria-live="polite">{content}</div> };
    (page.into_any(), div("guide-navigation", vec![live(navigation)]))
}

fn narration(index: u32, page: &Page) -> AnyView {
    let app = use_app();
    let session = app.session;
    let on_page = Memo::new(move |_| session.choices.read().on_page);
    let page = page.clone();
    live(move || {
        let title = say(&page.title);
        let heading =
            (!title.is_empty()).then(|| view! { <h2 class="narration-title">{title}</h2> }.into_any());
        let text = markdown(&say(&page.text));
        if !on_page.get() {
            return strayed(index, page.variant, vec![heading.into_any(), text]);
        }
        let is_broken =
            move || session.properties.read().iter().any(|property| property.holds == Some(false));
        view! {
            <div class="narration callout" class:bad=is_broken class:info=move || !is_broken()>{heading}{text}</div>
            {page.question.clone().map(|asked| question(index, asked))}
        }
        .into_any()
    })
}

/// In place of narration that is about other code or other parameters than those on show.
fn strayed(index: u32, variant: u32, narration: Vec<AnyView>) -> AnyView {
    let app = use_app();
    let choices = app.session.choices.read();
    let label = if choices.variant == variant {
        t!("This page is about other settings. Go back to them", "这一页讲的是另一组参数，点此返回")
            .to_owned()
    } else {
        let name = choices.variants.get(variant as usize).map(say).unwrap_or_default();
        tf!("This page is about “{name}”. Go back to it", "这一页讲的是“{name}”，点此返回")
    };
    view! {
        <div class="strayed callout">
            {button(label, move || turn_to(app, index, index + 1)).class("text-button").view()}
            <details>
                <summary class="muted">{t!("Read it anyway", "仍然阅读这一页")}</summary>
                {narration}
            </details>
        </div>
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
        None if outline.exercise.is_none() => live(|| next_lesson_link(true)),
        None => live(move || next_lesson_link(app.session.is_solved())),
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
            {go("←".to_owned(), page.saturating_sub(1))
                .class("button icon-only")
                .name(t!("Previous page", "上一页"))
                .enabled(move || page > 0)
                .view()}
            {forward}
        </div>
        <div class="guide-dots" hidden={stops < 2}>{(0..stops).map(dot).collect::<Vec<_>>()}</div>
    }
    .into_any()
}

fn turn_to(app: App, page: u32, pages: u32) {
    app.editing.set(None);
    let turned = move || {
        app.pages_turned.update(|turned| *turned += 1);
        app.show(Place::Guide);
    };
    app.act_then(if page < pages { Request::Guide(page) } else { Request::StartExercise }, Box::new(turned));
}

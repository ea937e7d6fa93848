//! A search as it runs, and its verdict: what it says, what it takes for granted, and what other faults would do.

use leptos::prelude::*;
use redstep_protocol::{Request, Search, Text, Verdict, WhatIf};

use super::race;
use crate::app::{Place, use_app, use_session};
use crate::i18n::say;
use crate::ui::format::count;
use crate::ui::html::{div, live, nothing, span};
use crate::ui::{button, names};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Race,
    Exercise,
}

pub(super) fn report(subject: Subject) -> AnyView {
    let app = use_app();
    let (search, place) = match subject {
        Subject::Race => (app.session.race, Place::Race),
        Subject::Exercise => (app.session.exercise, Place::Judgement),
    };
    // Progress must not redraw the Cancel button under the pointer.
    let outcome = Memo::new(move |_| {
        let search = search.get()?;
        Some((search.verdict != Verdict::Running).then_some(search))
    });
    Effect::new(move |before: Option<Option<Verdict>>| {
        let verdict = search.read().as_ref().map(|search| search.verdict);
        let has_ended =
            before == Some(Some(Verdict::Running)) && verdict.is_some_and(|now| now != Verdict::Running);
        let has_passed = verdict == Some(Verdict::Safe) && before == Some(Some(Verdict::Broken));
        if has_ended || has_passed {
            app.show(place);
        }
        verdict
    });
    let content = live(move || match outcome.get() {
        None => nothing(),
        Some(None) => progress(search),
        Some(Some(search)) => verdict(subject, &search),
    });
    view! { <div role="status">{content}</div> }.into_any()
}

fn progress(search: RwSignal<Option<Search>>) -> AnyView {
    let session = use_session();
    let states = move || match search.read().as_ref().map_or(0, |search| search.states) {
        1 => t!("1 state so far", "已检查 1 个状态").to_owned(),
        states => tf!("{} states so far", "已检查 {} 个状态", count(states)),
    };
    view! {
        <div class="search callout info row">
            <span class="spinner"></span>
            <p class="spacer">
                {t!("Trying every schedule… ", "正在尝试每一种执行顺序……")}
                <span aria-hidden="true">{states}</span>
            </p>
            {button(t!("Cancel", "取消"), move || session.stop()).class("button small").view()}
        </div>
    }
    .into_any()
}

/// The class that colours a verdict, and the mark that says the same without colour.
fn look(verdict: Verdict) -> (&'static str, &'static str) {
    match verdict {
        Verdict::Safe => ("good", "✓ "),
        Verdict::Broken => ("bad", "✗ "),
        Verdict::Unknown => ("warn", "? "),
        Verdict::Running => ("info", ""),
    }
}

fn verdict(subject: Subject, search: &Search) -> AnyView {
    let app = use_app();
    let (tone, mark) = look(search.verdict);
    let (tone, title) = match (subject, search.verdict) {
        (Subject::Exercise, Verdict::Safe) => (tone, t!("✓ Solved!", "✓ 完成！").to_owned()),
        (Subject::Exercise, Verdict::Broken) => (tone, t!("Not yet.", "还没有完成。").to_owned()),
        (_, Verdict::Unknown) => (tone, t!("No verdict.", "没有结论。").to_owned()),
        // A proof that may be empty should not look like a success.
        (_, Verdict::Safe) if !search.warnings.is_empty() => ("warn", say(&search.title)),
        _ => (tone, [mark, &say(&search.title)].concat()),
    };
    let mut head = vec![span("search-title spacer", &title)];
    if subject == Subject::Race {
        let dismiss = button("✕", move || app.race_dismissed.set(true));
        head.push(dismiss.class("button small quiet icon-only").name(t!("Dismiss", "关闭提示")).view());
    }
    let sentence = |class: &str, text: &Text| div(class, vec![names::message(text).into_any()]);
    let mut parts = vec![div("row", head), sentence("search-text", &search.message)];
    parts.extend(search.advice.iter().map(|advice| sentence("search-advice", advice)));
    parts.extend(search.warnings.iter().map(|warning| sentence("search-warning", warning)));
    parts.extend(search.schedule.map(|_| schedule_buttons()));
    if !search.assumptions.is_empty() {
        parts.push(span("eyebrow", t!("Assuming that", "前提")));
        let assumptions = search.assumptions.iter().map(|assumption| sentence("assumption", assumption));
        parts.push(div("assumptions", assumptions.collect()));
    }
    if !search.what_if.is_empty() {
        parts.push(span("eyebrow", t!("With other faults", "如果再加上其他故障")));
        parts.extend(search.what_if.iter().map(what_if));
    }
    div(&["search callout ", tone].concat(), parts)
}

fn what_if(WhatIf { fault, label, verdict, summary }: &WhatIf) -> AnyView {
    let app = use_app();
    let (tone, mark) = look(*verdict);
    let outcome = match verdict {
        Verdict::Running => t!("searching…", "正在查找……").to_owned(),
        _ => [mark, &names::message(summary)].concat(),
    };
    let mut parts =
        vec![div("spacer", vec![span("", &(say(label) + " ")), span("what-if-outcome", &outcome)])];
    if *verdict == Verdict::Broken {
        let fault = fault.clone();
        let show =
            button(t!("Show me", "看看"), move || race::search(app, Request::TryFault(fault.clone())))
                .class("button small")
                .name(tf!("Show me: {}", "看看：{}", say(label)))
                .tip(t!("Turn this fault on and load the schedule", "开启这种故障，并载入对应的执行顺序"));
        parts.push(show.view());
    }
    div(&["what-if ", tone].concat(), parts)
}

fn schedule_buttons() -> AnyView {
    let app = use_app();
    let rewind = move || {
        app.session.act(Request::LoadCounterexample);
        app.act(Request::Seek(0), Place::Run);
    };
    let watch = move || {
        rewind();
        app.session.play();
    };
    let buttons = vec![
        button(t!("Watch it happen", "看它如何发生"), watch).class("button small").view(),
        button(t!("Step through it", "逐步查看"), rewind).class("button small").view(),
    ];
    div("row", buttons)
}

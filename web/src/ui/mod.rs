//! Small pieces that every part of the page uses.

mod button;
pub(crate) mod focus;
pub(crate) mod format;
pub(crate) mod html;
pub(crate) mod lua;
pub(crate) mod markdown;
mod modal;
pub(crate) mod names;
mod resize;
pub(crate) mod reveal;
pub(crate) mod scroller;
mod takeaway;
mod text_field;

use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use redstep_protocol::{Actor, Problem, ServerRole, ServerState};

pub(crate) use button::button;
pub(crate) use modal::modal;
pub(crate) use resize::on_resize;
pub(crate) use takeaway::takeaway;
pub(crate) use text_field::{as_typed, text_field};

use crate::app::use_session;
use crate::i18n::say;

const ACTOR_COLOURS: u32 = 10;

/// The class that sets `--actor` to this actor's colour. Colours repeat, so always show the name too.
pub(crate) fn actor_class(actor: Actor) -> String {
    match actor {
        Actor::Client(index) => format!("actor-{}", index % ACTOR_COLOURS),
        Actor::Console(_) => "actor-console".to_owned(),
    }
}

pub(crate) fn actor_name(actor: Actor) -> String {
    let lanes = use_session().lanes.read();
    match (lanes.iter().find(|lane| lane.actor == actor), actor) {
        (Some(lane), _) => names::translated(&say(&lane.name)),
        (None, Actor::Client(index)) => tf!("Client {}", "客户端 {}", index + 1),
        (None, Actor::Console(index)) => tf!("Console {}", "控制台 {}", index + 1),
    }
}

/// People count threads from 1, which is the program itself.
pub(crate) fn thread_name(thread: u32) -> String {
    tf!("thread {}", "线程 {}", thread + 1)
}

pub(crate) fn server_name(server: u32) -> String {
    match use_session().servers.read().get(server as usize) {
        Some(ServerState { role: ServerRole::Database { .. }, .. }) => t!("Database", "数据库").to_owned(),
        Some(server) if !server.name.is_empty() => server.name.clone(),
        _ => "Redis".to_owned(),
    }
}

/// A small rounded label. `class` may be a tone: `good`, `bad`, `warn` or `info`.
pub(crate) fn chip(class: &str, text: String) -> AnyView {
    view! { <span class=["chip ", class].concat()>{text}</span> }.into_any()
}

/// `children` in a box with this class, or nothing if there are none.
pub(crate) fn boxed(class: &'static str, children: Vec<AnyView>) -> AnyView {
    if children.is_empty() { ().into_any() } else { view! { <div class=class>{children}</div> }.into_any() }
}

/// The small capitals that head a section.
pub(crate) fn heading(text: &'static str) -> AnyView {
    view! { <h2 class="eyebrow">{text}</h2> }.into_any()
}

/// A drop-down list that reports the index chosen.
pub(crate) fn select(
    name: &'static str,
    options: Vec<String>,
    selected: usize,
    choose: Box<dyn Fn(usize)>,
) -> AnyView {
    let option = |(index, label): (usize, String)| {
        view! { <option prop:selected=index == selected>{label}</option> }.into_any()
    };
    let change = move |event: web_sys::Event| {
        choose(event_target::<web_sys::HtmlSelectElement>(&event).selected_index().max(0) as usize);
    };
    let options: Vec<AnyView> = options.into_iter().enumerate().map(option).collect();
    view! { <select class="field" aria-label=name title=name on:change=change>{options}</select> }.into_any()
}

/// One view for each index in a moving range. A view lasts while its index stays in the range.
pub(crate) fn indexed(range: Memo<Range<u32>>, draw: Arc<dyn Fn(u32) -> AnyView + Send + Sync>) -> AnyView {
    view! { <For each=move || range.get() key=|index| *index children=move |index| draw(index) /> }.into_any()
}

/// Each problem as a paragraph, with its place if it has one.
pub(crate) fn problem_list(problems: &[Problem]) -> Vec<AnyView> {
    let paragraph = |problem: &Problem| {
        let place = match (problem.line, problem.column) {
            (0, _) => String::new(),
            (line, 0) => tf!("Line {line}: ", "第 {line} 行："),
            (line, column) => tf!("Line {line}, column {column}: ", "第 {line} 行第 {column} 列："),
        };
        view! { <p>{place + &names::message(&problem.message)}</p> }.into_any()
    };
    problems.iter().map(paragraph).collect()
}

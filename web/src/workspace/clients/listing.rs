//! The code. Clients that run one program share its listing, each with a marker on its next line.

use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;
use redstep_protocol::{Actor, Client, ClientState, Companion, Part, Program, Script, Variable};

use super::ROOMY_CLIENTS;
use crate::app::{use_app, use_session};
use crate::i18n::say;
use crate::ui::html::{div, live, nothing, span};
use crate::ui::reveal::{find, keep_in_view};
use crate::ui::{actor_class, boxed, button, chip, indexed, lua, names, on_resize, thread_name};

/// Room for a line on each side of the current one.
const CONTEXT_PX: f64 = 20.0;
/// The line of a client that has run to its end.
const ENDED: u32 = 0;

/// Where one thread of one client stands.
#[derive(Clone, PartialEq)]
struct Marker {
    client: u32,
    thread: u32,
    name: String,
    line: u32,
    /// It has crashed or failed there.
    is_dead: bool,
    is_latest: bool,
}

/// Every program, then the scripts that they send. `latest` is the last client to have acted.
pub(super) fn listings(latest: Memo<Option<u32>>) -> AnyView {
    let app = use_app();
    let session = app.session;
    let scroller = NodeRef::<Div>::new();
    let show_current_line = move || {
        let Some(scroller) = scroller.try_get_untracked().flatten() else { return };
        for (selector, margin) in [(".listing.acting", 0.0), (".code-line[aria-current]", CONTEXT_PX)] {
            if let Some(element) = find(&scroller, selector) {
                keep_in_view(&scroller, &element, margin);
            }
        }
    };
    on_resize(scroller, Box::new(show_current_line));
    Effect::new(move || {
        session.clients.track();
        latest.track();
        app.code_language.track();
        request_animation_frame(show_current_line);
    });
    let programs = Memo::new(move |_| 0..session.model.read().programs.len() as u32);
    view! {
        <div class="listings" node_ref=scroller tabindex="0" role="group" aria-label=t!("Programs", "程序")>
            {indexed(programs, Arc::new(move |index| listing(index, latest)))}
            {live(scripts)}
        </div>
    }
    .into_any()
}

fn listing(index: u32, latest: Memo<Option<u32>>) -> AnyView {
    let app = use_app();
    let session = app.session;
    let program =
        Memo::new(move |_| session.model.read().programs.get(index as usize).cloned().unwrap_or_default());
    // An edited program has none, since they would no longer say what it does.
    let companions = Memo::new(move |_| {
        let outline = session.outline.read();
        let mut own = Vec::<Companion>::new();
        for companion in outline.iter().flat_map(|outline| &outline.companions) {
            if companion.program == program.read().source
                && own.iter().all(|other| other.language != companion.language)
            {
                own.push(companion.clone());
            }
        }
        own
    });
    let shown = Memo::new(move |_| {
        companions.read().iter().find(|companion| companion.language == *app.code_language.read()).cloned()
    });
    let markers = Memo::new(move |_| {
        let clients = session.clients.read();
        let own = (clients.first..).zip(&clients.rows).filter(|(_, client)| client.program == index);
        let marker = |number: u32, client: &Client, thread: u32, line: u32| Marker {
            client: number,
            thread,
            name: client.name.clone(),
            line: match &*shown.read() {
                _ if client.state == ClientState::Done => ENDED,
                Some(companion) => companion_line(companion, line),
                None => line,
            },
            is_dead: matches!(client.state, ClientState::Crashed | ClientState::Failed),
            is_latest: latest.get() == Some(number) && thread == 0,
        };
        let mut markers = Vec::new();
        for (number, client) in own {
            markers.push(marker(number, client, 0, client.line));
            markers.extend(
                client
                    .threads
                    .iter()
                    .skip(1)
                    .map(|thread| marker(number, client, thread.number, thread.line)),
            );
        }
        markers
    });
    let code = live(move || {
        let lines = match &*shown.read() {
            Some(companion) => lua::highlight_other_lines(&companion.source),
            None => lua::highlight_lines(&program.read().source),
        };
        let numbered = (1..).zip(lines).chain([(ENDED, vec![span("muted", t!("finished", "已结束"))])]);
        div("code", numbered.map(|(number, spans)| code_line(number, spans, markers)).collect())
    });
    view! {
        <div class="listing card" class:acting=move || markers.read().iter().any(|marker| marker.is_latest)>
            {live(move || head(index, &program.read(), &companions.read(), shown.read().as_ref()))}
            {code}
            {live(move || details(index, latest.get()))}
        </div>
    }
    .into_any()
}

/// The companion's line for this line of the Lua, or for the nearest before it that has one.
fn companion_line(companion: &Companion, lua_line: u32) -> u32 {
    let earlier = companion.lines.iter().rev().filter(|(lua, _)| *lua <= lua_line);
    earlier.max_by_key(|(lua, _)| *lua).map_or(1, |(_, line)| *line)
}

fn head(index: u32, program: &Program, companions: &[Companion], shown: Option<&Companion>) -> AnyView {
    let app = use_app();
    let name = names::translated(&program.name);
    let copies = if program.count > 1 { format!("× {}", program.count) } else { String::new() };
    let mut parts = vec![span("listing-name", &name), span("muted spacer", &copies)];
    if !companions.is_empty() {
        let languages = ["Lua"].into_iter().chain(companions.iter().map(|companion| &*companion.language));
        let segment = |language: &str| {
            let (chosen, is_shown) =
                (language.to_owned(), shown.map_or("Lua", |shown| &shown.language) == language);
            button(language, move || app.choose_code_language(chosen.clone()))
                .class("")
                .pressed(move || is_shown)
                .view()
        };
        parts.push(div("segments languages", languages.map(segment).collect()));
    }
    parts.push(edit_button(Part::Program(index), &name));
    div("listing-head", parts)
}

fn edit_button(part: Part, name: &str) -> AnyView {
    let app = use_app();
    live({
        let name = name.to_owned();
        move || {
            if app.session.choices.read().locked.contains(&part) {
                return nothing();
            }
            button(t!("Edit", "编辑"), move || app.editing.set(Some(part)))
                .class("button small quiet")
                .name(tf!("Edit {name}", "编辑 {name}"))
                .view()
        }
    })
}

fn code_line(number: u32, spans: Vec<AnyView>, markers: Memo<Vec<Marker>>) -> AnyView {
    let here = Memo::new(move |_| {
        markers.read().iter().filter(|marker| marker.line == number).cloned().collect::<Vec<_>>()
    });
    let class = move || {
        let here = here.read();
        let colour = here.iter().find(|marker| marker.is_latest).or(here.first());
        colour.map_or("code-line".to_owned(), |marker| ["code-line occupied ", &colour_of(marker)].concat())
    };
    view! {
        <div
            class=class
            hidden=move || number == ENDED && here.read().is_empty()
            aria-current=move || here.read().iter().any(|marker| marker.is_latest).then_some("step")
        >
            {span("line-number", &if number == ENDED { String::new() } else { number.to_string() })}
            {div("line-text", spans)}
            {live(move || div("markers", here.read().iter().map(marker).collect()))}
        </div>
    }
    .into_any()
}

fn colour_of(marker: &Marker) -> String {
    actor_class(Actor::Client(marker.client))
}

fn marker(marker: &Marker) -> AnyView {
    let mut name = names::translated(&marker.name);
    let mut sign =
        [if marker.is_dead { "✗" } else { "" }, names::letter(&marker.name).unwrap_or("")].concat();
    if marker.thread > 0 {
        name = [name, thread_name(marker.thread)].join(" ");
        sign += &(marker.thread + 1).to_string();
    }
    let class = ["marker ", if marker.is_dead { "dead " } else { "" }, &colour_of(marker)].concat();
    view! { <span class=class role="img" aria-label=name.clone() title=name.clone()>{sign}</span> }.into_any()
}

/// The locals, the output and the errors of a program's clients.
fn details(program: u32, latest: Option<u32>) -> AnyView {
    let clients = use_session().clients.read();
    let row = |(number, client): (u32, &Client)| {
        let has_failed = client.state == ClientState::Failed;
        let has_room = clients.total <= ROOMY_CLIENTS || latest == Some(number);
        let local = |Variable { name, value }: &Variable| chip("mono", format!("{name} = {value}"));
        let mut parts: Vec<AnyView> = client.locals.iter().filter(|_| has_room).map(local).collect();
        for thread in client.threads.iter().skip(1).filter(|thread| has_room && !thread.locals.is_empty()) {
            parts.push(span("thread-name", &thread_name(thread.number)));
            parts.extend(thread.locals.iter().map(local));
        }
        if !client.printed.is_empty() {
            parts.push(span("client-printed", &client.printed.join("\n")));
        }
        if has_failed {
            parts.push(span("client-error callout bad", &say(&client.detail)));
        }
        let class = ["client-details ", &actor_class(Actor::Client(number))].concat();
        let name = span("client-name", &names::translated(&client.name));
        (!parts.is_empty()).then(|| div(&class, vec![name, div("row client-locals", parts)]))
    };
    let own = (clients.first..).zip(&clients.rows).filter(|(_, client)| client.program == program);
    boxed("listing-details", own.filter_map(row).collect())
}

/// The server-side scripts that these programs use.
fn scripts() -> AnyView {
    let model = use_session().model.read();
    let is_used = |(_, script): &(u32, &Script)| {
        let mention = ["scripts.", &script.name].concat();
        let continues_name = |c: char| c.is_alphanumeric() || c == '_';
        let mut after_mentions =
            model.programs.iter().flat_map(|program| program.source.split(&mention).skip(1));
        after_mentions.any(|after| !after.starts_with(continues_name))
    };
    let draw = |(index, script): (u32, &Script)| {
        let name = ["scripts.", &script.name].concat();
        let head = vec![
            span("listing-name mono", &name),
            span("muted spacer", t!("runs inside Redis, in one step", "在 Redis 内部一步执行完")),
            edit_button(Part::Script(index), &name),
        ];
        div("listing script card", vec![div("listing-head", head), lua::numbered(&script.source)])
    };
    (0..).zip(&model.scripts).filter(is_used).map(draw).collect::<Vec<_>>().into_any()
}

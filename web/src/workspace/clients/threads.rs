//! The rows of a client's card that only some lessons need: its threads, its choices, and its connections
//! breaking.

use std::sync::Arc;

use leptos::prelude::*;
use redstep_protocol::{Client, Request, Thread, ThreadId, Way};

use super::card::{state, wait};
use crate::app::use_session;
use crate::ui::html::{div, live, nothing, span};
use crate::ui::{actor_name, button, indexed, server_name, thread_name};

pub(super) fn rows(index: u32, client: Memo<Option<Client>>) -> AnyView {
    let numbers = Memo::new(move |_| {
        0..client.read().as_ref().and_then(|client| client.threads.last()).map_or(1, |last| last.number + 1)
    });
    indexed(numbers, Arc::new(move |thread| row(ThreadId { client: index, thread }, client)))
}

fn row(id: ThreadId, client: Memo<Option<Client>>) -> AnyView {
    let session = use_session();
    let thread = Memo::new(move |_| {
        client.read().as_ref()?.threads.iter().find(|thread| thread.number == id.thread).cloned()
    });
    let exists = Memo::new(move |_| id.thread == 0 || thread.read().is_some());
    let may_drop = Memo::new(move |_| session.model.read().explore.drops > 0);
    let options =
        Memo::new(move |_| thread.read().as_ref().map(|thread| thread.options.clone()).unwrap_or_default());
    live(move || {
        if !exists.get() {
            return nothing();
        }
        let mut parts = Vec::from_iter((id.thread > 0).then(|| spawned(id, thread)));
        parts.push(live(move || choices(id, &options.read())));
        parts.extend(may_drop.get().then(|| losses(id, thread, client)));
        parts.into_any()
    })
}

fn full_name(id: ThreadId) -> String {
    let client = actor_name(id.actor());
    if id.thread == 0 { client } else { [client, thread_name(id.thread)].join(" ") }
}

fn spawned(id: ThreadId, thread: Memo<Option<Thread>>) -> AnyView {
    let session = use_session();
    let standing = move || match &*thread.read() {
        Some(thread) => {
            vec![state(thread.state), wait(thread.state, &thread.detail, thread.until)].into_any()
        }
        None => nothing(),
    };
    let step = move || {
        button(t!("Step", "单步"), move || session.act(Request::Turn(id, Way::Plainly)))
            .class("button small client-step")
            .name(tf!("Step {}", "单步 {}", full_name(id)))
            .enabled(move || thread.read().as_ref().is_some_and(|thread| thread.can_step))
            .view()
    };
    div(
        "client-row client-thread",
        vec![span("thread-name", &thread_name(id.thread)), live(standing), live(step)],
    )
}

/// Answers `choose`.
fn choices(id: ThreadId, options: &[String]) -> AnyView {
    if options.is_empty() {
        return nothing();
    }
    let session = use_session();
    let option = |(index, option): (u32, &String)| {
        button(option, move || session.act(Request::Turn(id, Way::Choosing(index))))
            .class("button small mono client-step")
            .name(tf!("Choose {option} for {}", "为 {} 选择 {option}", full_name(id)))
            .view()
    };
    let label = span("muted", t!("Choose", "请选择"));
    div("client-row client-choices", [label].into_iter().chain((0..).zip(options).map(option)).collect())
}

/// The buttons stay in place when they do not apply, so that the cards below never move.
fn losses(id: ThreadId, thread: Memo<Option<Thread>>, client: Memo<Option<Client>>) -> AnyView {
    let session = use_session();
    let cuttable =
        Memo::new(move |_| client.read().as_ref().map(|client| client.cuttable.clone()).unwrap_or_default());
    let lose = move |way, text: &str, name: String| {
        button(text, move || session.act(Request::Turn(id, way)))
            .class("button small quiet")
            .name(name)
            .enabled(move || thread.read().as_ref().is_some_and(|thread| thread.sends))
            .view()
    };
    let cut = move |position: u32| {
        let open = move || cuttable.read().get(position as usize).cloned();
        let name = match open().filter(|_| cuttable.read().len() > 1) {
            Some(open) => tf!(
                "Cut connection {} of {}, to {}",
                "断开 {1} 连到 {2} 的第 {0} 个连接",
                position + 1,
                full_name(id),
                server_name(open.server)
            ),
            None => tf!("Cut the connection of {}", "断开 {} 的连接", full_name(id)),
        };
        let act = move || {
            open()
                .into_iter()
                .for_each(|open| session.act(Request::Cut { client: id.client, connection: open.number }))
        };
        button(t!("Cut", "断开"), act)
            .class("button small quiet")
            .name(name)
            .enabled(move || open().is_some())
            .view()
    };
    live(move || {
        let name = full_name(id);
        let mut buttons = vec![
            lose(
                Way::LosingCommand,
                t!("Lose command", "丢失命令"),
                tf!("Lose the next command of {name}", "丢失 {name} 的下一条命令"),
            ),
            lose(
                Way::LosingReply,
                t!("Lose reply", "丢失回复"),
                tf!("Lose the next reply to {name}", "丢失给 {name} 的下一条回复"),
            ),
        ];
        if id.thread == 0 {
            let positions = Memo::new(move |_| 0..cuttable.read().len().max(1) as u32);
            buttons.push(indexed(positions, Arc::new(cut)));
        }
        div("client-row client-losses", buttons)
    })
}

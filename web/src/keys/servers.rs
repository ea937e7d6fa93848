//! What stands above a server's keys: its part in replication, and what can be done to it.

use leptos::prelude::*;
use redstep_protocol::{Request, ServerRole, ServerState};

use crate::app::use_session;
use crate::i18n::say;
use crate::ui::format::count;
use crate::ui::html::{div, live, nothing, span};
use crate::ui::{button, chip, server_name};

/// A server's box, with `cards` for its keys.
pub(super) fn server(number: u32, cards: AnyView) -> AnyView {
    let session = use_session();
    let state = Memo::new(move |_| session.servers.read().get(number as usize).cloned());
    let role = Memo::new(move |_| state.read().as_ref().map_or(ServerRole::Alone, |state| state.role));
    let is_replica = Memo::new(move |_| matches!(role.get(), ServerRole::ReplicaOf(_)));
    let name = Memo::new(move |_| server_name(number));
    let promote =
        live(move || if is_replica.get() { promote_button(number, &name.read()) } else { nothing() });
    let head = vec![
        live(move || span("server-name", &name.read())),
        live(move || describe(role.get())),
        div("server-actions", vec![promote, restart_button(number)]),
    ];
    view! {
        <div
            class="server"
            class:failed=move || matches!(role.get(), ServerRole::ReplacedBy(_))
            role="group"
            aria-label=move || name.get()
        >
            {div("server-head", head)}
            {live(move || if is_replica.get() { in_flight(number, &name.read(), state) } else { nothing() })}
            {cards}
        </div>
    }
    .into_any()
}

fn describe(role: ServerRole) -> AnyView {
    match role {
        ServerRole::Alone => nothing(),
        ServerRole::Primary => chip("good", t!("primary", "主节点").to_owned()),
        ServerRole::ReplicaOf(primary) => {
            chip("info", tf!("replica of {}", "{} 的副本", server_name(primary)))
        }
        ServerRole::ReplacedBy(other) => {
            chip("bad", tf!("✗ failed; now {}", "✗ 已宕机，改用 {}", server_name(other)))
        }
        ServerRole::Database { reads, writes } => {
            chip("server-load", tf!("reads {} · writes {}", "读 {} · 写 {}", count(reads), count(writes)))
        }
    }
}

/// A lesson with several servers is about how they fail, but an exercise allows only what it says.
fn is_offered(allowed: u32) -> bool {
    let session = use_session();
    allowed > 0 || (session.model.read().servers.len() > 1 && !session.choices.read().in_exercise)
}

pub(super) fn restart_button(number: u32) -> AnyView {
    let session = use_session();
    let name = Memo::new(move |_| {
        let role = session.servers.read().get(number as usize)?.role;
        let is_running = !matches!(role, ServerRole::ReplacedBy(_) | ServerRole::Database { .. });
        (is_running && is_offered(session.model.read().explore.restarts)).then(|| server_name(number))
    });
    live(move || {
        let Some(name) = name.get() else { return nothing() };
        button(t!("Restart", "重启"), move || session.act(Request::Restart(number)))
            .class("button small quiet")
            .name(tf!("Restart {name}", "重启 {name}"))
            .tip(t!("The server comes back empty", "服务器重启后数据全部丢失"))
            .view()
    })
}

fn promote_button(number: u32, name: &str) -> AnyView {
    let session = use_session();
    if !is_offered(session.model.read().explore.failovers) {
        return nothing();
    }
    button(t!("Fail over", "故障转移"), move || session.act(Request::Failover(number)))
        .class("button small quiet")
        .name(tf!("Fail over to {name}", "故障转移到 {name}"))
        .tip(t!("The primary fails, and this replica takes its place", "主节点宕机，由这个副本接替"))
        .view()
}

/// The writes on their way to a replica, the next one first.
fn in_flight(number: u32, name: &str, state: Memo<Option<ServerState>>) -> AnyView {
    let session = use_session();
    let deliver = button(t!("Deliver", "送达"), move || session.act(Request::Replicate(number)))
        .class("button small")
        .name(tf!("Deliver a write to {name}", "把一次写入送达 {name}"))
        .enabled(move || state.read().as_ref().is_some_and(|state| state.behind > 0));
    let writes = move || match &*state.read() {
        Some(ServerState { behind: behind @ 1.., in_flight, .. }) => {
            let mut parts = vec![span("lag", &tf!("{} behind", "落后 {} 次写入", count(*behind)))];
            parts.extend(in_flight.iter().map(|write| chip("warn mono write", say(write))));
            div("writes", parts)
        }
        _ => div("writes", vec![span("muted", t!("up to date", "已同步"))]),
    };
    div("in-flight", vec![deliver.view(), live(writes)])
}

//! The fields for a scenario's servers, its database, and the failures that the race finder may try.

use std::sync::Arc;

use leptos::prelude::*;
use redstep_protocol::{Explore, Model, Server};

use super::draft::{Draft, unused};
use super::fields::{CHECKBOX, Getter, NUMBER, SECONDS, Setter, TEXT, field, ticked};
use crate::host::describe;
use crate::ui::html::{div, live, nothing};
use crate::ui::{button, indexed, select};

/// Folded away unless the scenario uses any of it.
pub(super) fn section(draft: Draft) -> AnyView {
    let model = draft.model.read_untracked();
    let Explore { max_pause, drops, restarts, failovers, evictions, .. } = model.explore;
    let has_failures = max_pause.is_some() || [drops, restarts, failovers, evictions] != [0; 4];
    let is_used = has_failures || !model.servers.is_empty() || model.database.is_some();
    view! {
        <details class="editor-servers" open=is_used>
            <summary>{t!("Servers and failures", "服务器与故障")}</summary>
            {div("editor-servers-body", vec![failures(draft), servers(draft), database(draft)])}
        </details>
    }
    .into_any()
}

fn failures(draft: Draft) -> AnyView {
    let count = |label, read: Getter, write: Setter| field(draft, 0, NUMBER, label, read, write);
    let fields = vec![
        count(
            t!("Dropped connections", "断开的连接"),
            |model, _| Some(model.explore.drops.to_string()),
            |model, _, input| model.explore.drops = input.value_as_number() as u32,
        ),
        count(
            t!("Restarts", "重启"),
            |model, _| Some(model.explore.restarts.to_string()),
            |model, _, input| model.explore.restarts = input.value_as_number() as u32,
        ),
        count(
            t!("Failovers", "故障转移"),
            |model, _| Some(model.explore.failovers.to_string()),
            |model, _, input| model.explore.failovers = input.value_as_number() as u32,
        ),
        count(
            t!("Evictions", "淘汰的键"),
            |model, _| Some(model.explore.evictions.to_string()),
            |model, _, input| model.explore.evictions = input.value_as_number() as u32,
        ),
        field(
            draft,
            0,
            SECONDS,
            t!("Longest pause in seconds", "最长暂停（秒）"),
            |model, _| model.explore.max_pause.map(|seconds| describe(seconds.into())),
            |model, _, input| {
                model.explore.max_pause = Some(input.value_as_number()).filter(|seconds| seconds.is_finite())
            },
        ),
    ];
    div("row", fields)
}

/// A button whose change is sent at once.
fn change_button(draft: Draft, text: &str, name: String, edit: Box<dyn Fn(&mut Model)>) -> AnyView {
    let change = move || {
        draft.change(&|model, _| edit(model));
        draft.send();
    };
    button(text, change).class("button small").name(name).view()
}

fn servers(draft: Draft) -> AnyView {
    let positions = Memo::new(move |_| 0..draft.model.read().servers.len() as u32);
    let add = t!("Add a server", "添加服务器");
    let rows = indexed(positions, Arc::new(move |position| server(draft, position as usize)));
    div(
        "editor-list",
        vec![rows, div("row", vec![change_button(draft, add, add.to_owned(), Box::new(add_server))])],
    )
}

fn add_server(model: &mut Model) {
    // The server that has been there all along needs a name now.
    if model.servers.is_empty() {
        model.servers.push(Server { name: "main".to_owned(), replica_of: None });
    }
    let name = unused("server", &|name| model.servers.iter().any(|other| other.name == name));
    model.servers.push(Server { name, replica_of: None });
}

fn server(draft: Draft, position: usize) -> AnyView {
    let name = field(
        draft,
        position,
        TEXT,
        t!("Server", "服务器"),
        |model, position| Some(model.servers.get(position)?.name.clone()),
        |model, position, input| {
            let old = std::mem::replace(&mut model.servers[position].name, input.value());
            // On the way to its new name, a server may pass through that of another, whose replicas stay.
            if model.servers.iter().all(|other| other.name != old) {
                repoint(model, &old, Some(input.value()));
            }
        },
    );
    let remove = move |model: &mut Model| {
        let removed = model.servers.remove(position);
        repoint(model, &removed.name, None);
    };
    let remove = change_button(
        draft,
        t!("Remove", "移除"),
        tf!("Remove server {}", "移除第 {} 台服务器", position + 1),
        Box::new(remove),
    );
    let servers = Memo::new(move |_| draft.model.read().servers.clone());
    div("row", vec![name, live(move || primary_list(draft, position, &servers.read())), remove])
}

/// Has the replicas of `primary` follow another server, or none.
fn repoint(model: &mut Model, primary: &str, to: Option<String>) {
    for replica in model.servers.iter_mut().filter(|server| server.replica_of.as_deref() == Some(primary)) {
        replica.replica_of.clone_from(&to);
    }
}

fn primary_list(draft: Draft, position: usize, servers: &[Server]) -> AnyView {
    let Some(own) = servers.get(position).filter(|_| position > 0) else { return nothing() };
    let primaries = servers.iter().filter(|other| other.replica_of.is_none() && other.name != own.name);
    let choices: Vec<_> = [None].into_iter().chain(primaries.map(|other| Some(other.name.clone()))).collect();
    let label = |choice: &Option<String>| match choice {
        Some(primary) => tf!("Replica of {primary}", "{primary} 的副本"),
        None => t!("Not a replica", "不是副本").to_owned(),
    };
    let options = choices.iter().map(label).collect();
    let chosen = choices.iter().position(|choice| *choice == own.replica_of).unwrap_or(0);
    let choose = move |option: usize| {
        draft.change(&|model, _| model.servers[position].replica_of.clone_from(&choices[option]));
        draft.send();
    };
    select(t!("Its primary", "它的主节点"), options, chosen, Box::new(choose))
}

fn database(draft: Draft) -> AnyView {
    let switch = field(
        draft,
        0,
        CHECKBOX,
        t!("A database, as db in programs", "数据库（程序中的 db）"),
        |model, _| ticked(model.database.is_some()),
        |model, _, input| model.database = input.checked().then(Vec::new),
    );
    let length = Memo::new(move |_| draft.model.read().database.as_ref().map(Vec::len));
    let exists = Memo::new(move |_| length.read().is_some());
    let positions = Memo::new(move |_| 0..length.get().unwrap_or(0) as u32);
    let add_row = |model: &mut Model| {
        let rows = model.database.get_or_insert_default();
        rows.push((unused("key", &|key| rows.iter().any(|(other, _)| other == key)), String::new()));
    };
    let add = live(move || {
        let text = t!("Add a row", "添加一行");
        if exists.get() { change_button(draft, text, text.to_owned(), Box::new(add_row)) } else { nothing() }
    });
    let rows = indexed(positions, Arc::new(move |position| row(draft, position as usize)));
    div("editor-list", vec![div("row", vec![switch, add]), rows])
}

fn row(draft: Draft, position: usize) -> AnyView {
    let text = |label, read: Getter, write: Setter| field(draft, position, TEXT, label, read, write);
    let remove = move |model: &mut Model| _ = model.database.get_or_insert_default().remove(position);
    let fields = vec![
        text(
            t!("Key", "键"),
            |model, position| Some(model.database.as_ref()?.get(position)?.0.clone()),
            |model, position, input| model.database.get_or_insert_default()[position].0 = input.value(),
        ),
        text(
            t!("Value", "值"),
            |model, position| Some(model.database.as_ref()?.get(position)?.1.clone()),
            |model, position, input| model.database.get_or_insert_default()[position].1 = input.value(),
        ),
        change_button(
            draft,
            t!("Remove", "移除"),
            tf!("Remove row {}", "移除第 {} 行", position + 1),
            Box::new(remove),
        ),
    ];
    div("row", fields)
}

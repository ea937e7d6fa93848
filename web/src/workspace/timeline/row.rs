//! One step of the diagram: what its actor did above, what the servers sent below.

use leptos::prelude::*;
use redstep_protocol::{Arrow, Lost, Request, Step, StepKind};

use super::columns::{Columns, placed};
use crate::app::use_session;
use crate::ui::format::{clock, duration};
use crate::ui::{actor_class, button, names, server_name, thread_name};

pub(super) fn draw(number: u32, step: &Step, columns: &Columns) -> AnyView {
    let mut marks = deed(step, columns);
    let mut servers: Vec<u32> = step.arrows.iter().map(|sent| sent.server).collect();
    servers.dedup();
    for server in servers {
        marks.extend(sent_by(server, step, columns));
    }

    let who = step.actor.map_or("", |actor| columns.name(actor)).to_owned();
    let broke = step.broke.then(|| {
        view! { <span role="img" aria-label=t!("Something broke here", "这一步出了问题")>"✗"</span> }
            .into_any()
    });
    view! {
        <span class="step-number mono">{number.to_string()}{broke}</span>
        <span class="visually-hidden">{who}</span>
        <div class="track">{marks}</div>
    }
    .into_any()
}

/// The upper half of a row.
fn deed(step: &Step, columns: &Columns) -> Vec<AnyView> {
    let server = columns.server(step.server);
    let own = step.actor.map_or(server, |actor| columns.of(actor));
    let colour = step.actor.map_or("actor-console".to_owned(), actor_class);
    let request = ["request ", &colour].concat();
    match step.kind {
        StepKind::Command => {
            let mut marks = vec![
                arrow(&request, own, server, step.lost == Some(Lost::Command)),
                label("above", own, server, caption(step), script_button(step)),
            ];
            let class = if step.lost.is_some() { "below lost" } else { "below waiting" };
            marks.extend(silence(step).map(|words| label(class, own, server, words, None)));
            marks
        }
        StepKind::Replicate { from } | StepKind::FullCopy { from } => {
            let from = columns.server(from);
            vec![arrow(&request, from, server, false), label("above", from, server, caption(step), None)]
        }
        kind => {
            let is_failure = matches!(
                kind,
                StepKind::Crash
                    | StepKind::Cut
                    | StepKind::Restart
                    | StepKind::Failover { .. }
                    | StepKind::Evict
            );
            let tone = if is_failure || step.crashed { "bad" } else { "" };
            let colour = if kind == StepKind::Time { "" } else { &colour };
            vec![
                placed(["dot ", colour].concat(), own, own, ().into_any()),
                label(&["event ", tone, " ", colour].concat(), own, own, caption(step), None),
            ]
        }
    }
}

/// The lower half: an arrow for each thing that a server sent, and a label on each side of it.
fn sent_by(server: u32, step: &Step, columns: &Columns) -> Vec<AnyView> {
    let (from, arrows) = (columns.server(server), step.arrows.iter().filter(|sent| sent.server == server));
    let draw = |sent: &Arrow| {
        let kind = if Some(sent.to) == step.actor { "reply " } else { "reply delivery " };
        arrow(&[kind, &actor_class(sent.to)].concat(), from, columns.of(sent.to), sent.lost)
    };
    let mut marks: Vec<AnyView> = arrows.clone().map(draw).collect();
    for is_left in [true, false] {
        let side: Vec<&Arrow> =
            arrows.clone().filter(|sent| (columns.of(sent.to) < from) == is_left).collect();
        if let Some(first) = side.first().filter(|_| step.kind != StepKind::Cut) {
            let tone = if side.iter().any(|sent| sent.error) { "error" } else { "" };
            let loss = if side.iter().any(|sent| sent.lost) { " lost" } else { "" };
            let width = if side.len() < step.arrows.len() { " shared" } else { "" };
            let (class, text) = (["below ", tone, loss, width].concat(), sent_text(step, &side, columns));
            marks.push(label(&class, from, columns.of(first.to), text, None));
        }
    }
    marks
}

/// Why a command has no reply, if it has none.
pub(super) fn silence(step: &Step) -> Option<String> {
    match step.lost {
        Some(Lost::Command) => Some(with_crash(step, t!("never arrives", "没有送达").to_owned())),
        _ if step.arrows.iter().any(|arrow| Some(arrow.to) == step.actor) => None,
        _ => Some(t!("waits…", "等待中……").to_owned()),
    }
}

pub(super) fn arrow_text(step: &Step, arrow: &Arrow) -> String {
    let words = match &arrow.label {
        label if !arrow.lost => return label.clone(),
        label if label.is_empty() => t!("connection lost", "连接断开").to_owned(),
        label => tf!("{label} never arrives", "{label} 没有送达"),
    };
    with_crash(step, words)
}

fn with_crash(step: &Step, words: String) -> String {
    if step.crashed { tf!("{words}; ✗ crashes", "{words}；✗ 崩溃") } else { words }
}

/// What the step's actor did.
pub(super) fn caption(step: &Step) -> String {
    let words =
        if step.kind == StepKind::Command { describe(step) } else { with_crash(step, describe(step)) };
    if step.thread == 0 { words } else { [thread_name(step.thread), words].join(" · ") }
}

fn describe(step: &Step) -> String {
    let label = &step.label;
    match step.kind {
        StepKind::Command => label.clone(),
        StepKind::Wake => tf!("wakes {label}", "被唤醒 {label}"),
        StepKind::Sleep => tf!("wakes after {}", "休眠 {}后醒来", duration(step.elapsed)),
        StepKind::Receive => tf!("receives {label}", "收到 {label}"),
        StepKind::Record => tf!("records {}", "记录 {}", names::translated(label)),
        StepKind::Input => tf!("reads {label}", "读入 {label}"),
        StepKind::Crash => t!("✗ crashes", "✗ 崩溃").to_owned(),
        StepKind::Hangup => t!("disconnects", "断开连接").to_owned(),
        StepKind::Attach => tf!("moves to {}", "改连 {}", server_name(step.server)),
        StepKind::Choice => tf!("chooses {label}", "选择 {label}"),
        StepKind::Cut => t!("loses its connection", "连接断开").to_owned(),
        StepKind::Replicate { .. } => label.clone(),
        StepKind::FullCopy { .. } => t!("a full copy", "全量同步").to_owned(),
        StepKind::Restart => t!("✗ restarts, empty", "✗ 重启，数据清空").to_owned(),
        StepKind::Failover { lost: 0, .. } => t!("is promoted", "提升为主节点").to_owned(),
        StepKind::Failover { lost: 1, .. } => {
            t!("is promoted; 1 write is lost", "提升为主节点，丢失 1 次写入").to_owned()
        }
        StepKind::Failover { lost, .. } => {
            tf!("is promoted; {lost} writes are lost", "提升为主节点，丢失 {lost} 次写入")
        }
        StepKind::Evict => tf!("evicts {label}", "淘汰 {label}"),
        StepKind::Time if label.is_empty() => format!("+{} → {}", duration(step.elapsed), clock(step.time)),
        StepKind::Time => format!("+{} → {} · {label}", duration(step.elapsed), clock(step.time)),
    }
}

/// One label for all that went to one side. It names the recipients unless they all got the same.
fn sent_text(step: &Step, side: &[&Arrow], columns: &Columns) -> String {
    if side.iter().all(|sent| sent.label == side[0].label) {
        return arrow_text(step, side[0]);
    }
    let named = |sent: &&Arrow| match Some(sent.to) == step.actor {
        true => arrow_text(step, sent),
        false => [columns.name(sent.to), ": ", &arrow_text(step, sent)].concat(),
    };
    side.iter().map(named).collect::<Vec<_>>().join(" · ")
}

/// One that is lost stops half way.
fn arrow(class: &str, from: u32, to: u32, is_lost: bool) -> AnyView {
    let (direction, fate) = (if to < from { "leftward " } else { "" }, if is_lost { "lost " } else { "" });
    let to = if is_lost { from.midpoint(to) } else { to };
    placed(["arrow ", direction, fate, class].concat(), from, to, ().into_any())
}

fn label(class: &str, from: u32, to: u32, text: String, button: Option<AnyView>) -> AnyView {
    let title = text.clone();
    placed(
        ["label ", class].concat(),
        from,
        to,
        view! { <span title=title>{text}</span> {button} }.into_any(),
    )
}

fn script_button(step: &Step) -> Option<AnyView> {
    let session = use_session();
    let script = step.script?;
    let open = button(t!("trace", "跟踪"), move || session.act(Request::OpenTrace(script)))
        .class("trace-link")
        .tip(t!("Walk through this script line by line", "逐行查看这段脚本"))
        .view();
    // The row itself seeks when it is clicked.
    Some(view! { <div on:click=|event| event.stop_propagation()>{open}</div> }.into_any())
}

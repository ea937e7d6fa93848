//! One step of the diagram: what its actor did above, what Redis sent below.

use leptos::prelude::*;
use redstep_protocol::{Arrow, Request, Step, StepKind};

use super::columns::{Columns, placed};
use crate::app::use_session;
use crate::ui::format::{clock, duration};
use crate::ui::{actor_class, button, names, server_name};

pub(super) fn draw(number: u32, step: &Step, columns: &Columns) -> AnyView {
    let redis = columns.redis();
    let own = step.actor.map_or(redis, |actor| columns.of(actor));
    let colour = step.actor.map_or(String::new(), actor_class);
    let mut marks = Vec::new();

    if step.kind == StepKind::Command {
        marks.push(arrow(&["request ", &colour].concat(), own, redis));
        marks.push(label("above", own, redis, caption(step), script_button(step)));
        if !step.arrows.iter().any(|arrow| Some(arrow.to) == step.actor) {
            marks.push(label("below waiting", own, redis, t!("waits…", "等待中……").to_owned(), None));
        }
    } else {
        let tone = if step.kind == StepKind::Crash { "bad" } else { "" };
        marks.push(placed(["dot ", &colour].concat(), own, own, ().into_any()));
        marks.push(label(&["event ", tone, " ", &colour].concat(), own, own, caption(step), None));
    }

    for sent in &step.arrows {
        let kind = if Some(sent.to) == step.actor { "reply " } else { "reply delivery " };
        marks.push(arrow(&[kind, &actor_class(sent.to)].concat(), redis, columns.of(sent.to)));
    }
    for is_left in [true, false] {
        let side: Vec<&Arrow> =
            step.arrows.iter().filter(|sent| (columns.of(sent.to) < redis) == is_left).collect();
        if let Some(first) = side.first() {
            let tone = if side.iter().any(|sent| sent.error) { "error" } else { "" };
            let width = if side.len() < step.arrows.len() { " shared" } else { "" };
            marks.push(label(
                &["below ", tone, width].concat(),
                redis,
                columns.of(first.to),
                sent_text(step, &side, columns),
                None,
            ));
        }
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

/// What the step's actor did.
pub(super) fn caption(step: &Step) -> String {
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
        return side[0].label.clone();
    }
    let named = |sent: &&Arrow| match Some(sent.to) == step.actor {
        true => sent.label.clone(),
        false => [columns.name(sent.to), ": ", &sent.label].concat(),
    };
    side.iter().map(named).collect::<Vec<_>>().join(" · ")
}

fn arrow(class: &str, from: u32, to: u32) -> AnyView {
    placed(["arrow ", if to < from { "leftward " } else { "" }, class].concat(), from, to, ().into_any())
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

//! Every command that Redis has run, as MONITOR reports it.

use std::sync::Arc;

use leptos::prelude::*;
use redstep_protocol::{MonitorLine, Pane};

use super::trace_button;
use crate::app::use_session;
use crate::ui::html::{div, live, nothing, span};
use crate::ui::scroller::{Scroller, extent};
use crate::ui::{actor_class, actor_name, server_name};

pub(super) fn monitor() -> AnyView {
    let lines = use_session().monitor;
    let extent = Memo::new(move |_| extent(&lines.read()));
    let row = move |index| {
        let line = Memo::new(move |_| lines.read().get(index).cloned());
        live(move || line.read().as_ref().map_or_else(|| div("", Vec::new()), draw))
    };
    let (log, _) = Scroller {
        pane: Pane::Monitor,
        name: "MONITOR".to_owned(),
        is_log: true,
        row_px: 20.0,
        margin: 15,
        extent,
        row: Arc::new(row),
    }
    .view();
    let empty = live(move || match extent.get().1 {
        0 => span(
            "dock-empty",
            t!("Every command that Redis runs appears here.", "Redis 执行的每条命令都会显示在这里。"),
        ),
        _ => nothing(),
    });
    // The timeline and the consoles already announce these commands.
    view! { <div class="log monitor" aria-live="off">{empty}{log}</div> }.into_any()
}

fn draw(line: &MonitorLine) -> AnyView {
    let (time, rest) = line.text.split_at(line.text.find('[').unwrap_or(0));
    let (source, command) = rest.split_at(rest.find(']').map_or(0, |end| end + 1));
    let mut parts = vec![span("muted", time), span("monitor-source", source), span("", command)];
    if use_session().model.read().servers.len() > 1 {
        parts.insert(0, span("monitor-server", &server_name(line.server)));
    }
    parts.extend(line.readable.as_ref().map(|readable| span("aside", readable)));
    if !source.ends_with("lua]") {
        parts.extend(line.actor.map(|actor| span("monitor-actor", &actor_name(actor))));
        parts.extend(line.script.map(trace_button));
    }
    div(&["line ", &line.actor.map(actor_class).unwrap_or_default()].concat(), parts)
}

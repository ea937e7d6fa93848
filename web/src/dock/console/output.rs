//! What a console has printed, and what it is waiting for.

use std::sync::Arc;

use leptos::prelude::*;
use redstep_protocol::{Actor, ConsoleLine, ConsoleState, LineKind, Pane, Request};

use crate::app::{console_state, use_app, use_session};
use crate::dock::trace_button;
use crate::i18n::say;
use crate::ui::html::{div, live, nothing, span};
use crate::ui::scroller::{Scroller, extent};
use crate::ui::{actor_name, button};

/// The chosen console's lines. They scroll to their end whenever `sent` changes.
pub(super) fn lines(sent: RwSignal<u32>) -> AnyView {
    let (consoles, active) = (use_session().console_lines, use_app().consoles.active);
    let log = move |id: u32| {
        let row = move |index| {
            let line = Memo::new(move |_| consoles.read().get(id as usize)?.get(index).cloned());
            live(move || line.read().as_ref().map_or_else(|| div("", Vec::new()), draw))
        };
        let (log, to_end) = Scroller {
            pane: Pane::Console(id),
            name: tf!("Output of console {}", "控制台 {} 的输出", id + 1),
            is_log: true,
            row_px: 20.0,
            margin: 30,
            extent: Memo::new(move |_| consoles.read().get(id as usize).map_or((0..0, 0), extent)),
            row: Arc::new(row),
        }
        .view();
        Effect::new(move || {
            sent.track();
            to_end();
        });
        log
    };
    // Keyed, so that each console gets an element, and so a scroll position, of its own.
    crate::ui::indexed(Memo::new(move |_| active.get()..active.get() + 1), Arc::new(log))
}

fn draw(line: &ConsoleLine) -> AnyView {
    let aside = line.aside.as_ref().map(say);
    let mut parts = match line.kind {
        LineKind::Note => return div("line", vec![span("note", &aside.unwrap_or_default())]),
        LineKind::Input => {
            let (prompt, command) = line.text.split_at(line.text.find("> ").map_or(0, |at| at + 2));
            vec![span("muted", prompt), span("", command)]
        }
        LineKind::Reply => vec![span("reply", &line.text)],
        LineKind::Error => vec![span("reply error", &line.text)],
    };
    parts.extend(aside.map(|aside| span("aside", &aside)));
    parts.extend(line.script.map(trace_button));
    div("line", parts)
}

/// Says why the console shows no reply yet, and offers the way out.
pub(super) fn standing() -> AnyView {
    let (session, tabs) = (use_session(), use_app().consoles);
    let state = Memo::new(move |_| (console_state(session, tabs.active.get()), session.status.read().busy));
    let draw = move || {
        let id = tabs.active.get();
        let mut offers_other = false;
        let words = match state.get() {
            (ConsoleState::Ready, _) => return nothing(),
            (_, Some(Actor::Console(busy))) if busy == id => {
                offers_other = true;
                t!(
                    "The script is still running. Send SCRIPT KILL from another console.",
                    "脚本仍在运行。请在另一个控制台发送 SCRIPT KILL。",
                )
                .to_owned()
            }
            (ConsoleState::Waiting, Some(busy)) => tf!(
                "Redis is running a script for {}. After 5 seconds it starts to answer BUSY.",
                "Redis 正在执行 {} 的脚本，5 秒后才会开始回复 BUSY。",
                actor_name(busy),
            ),
            (ConsoleState::Waiting, None) if session.real_time.get() => {
                t!("Blocked, waiting for a reply…", "已阻塞，正在等待回复……").to_owned()
            }
            (ConsoleState::Waiting, None) => t!(
                "Blocked. A timeout runs only when you move the clock.",
                "已阻塞。只有拨动时钟，超时才会计时。",
            )
            .to_owned(),
            (ConsoleState::Subscribed, _) => t!("Listening for messages…", "正在等待消息……").to_owned(),
            (ConsoleState::Monitoring, _) => t!("Showing every command…", "正在显示所有命令……").to_owned(),
        };
        let action = if offers_other {
            button(t!("Other console", "切换控制台"), move || tabs.find_idle(session))
        } else {
            let interrupt = move || {
                session.send(Request::Interrupt(id));
                tabs.wants_focus.set(true);
            };
            button("Ctrl-C", interrupt).tip(t!("Stop waiting and reconnect", "停止等待并重新连接"))
        };
        div(
            "console-standing",
            vec![span("spinner", ""), span("", &words), action.class("button small").view()],
        )
    };
    view! { <div role="status">{live(draw)}</div> }.into_any()
}

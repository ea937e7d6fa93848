//! Keys and channels, drawn. Only the cards near the view exist.

mod card;
mod drawings;

use std::sync::Arc;

use leptos::prelude::*;
use redstep_protocol::{Pane, Request};

use crate::app::use_session;
use crate::ui::format::count;
use crate::ui::html::{div, live, nothing, span};
use crate::ui::scroller::{Scroller, extent};
use crate::ui::{chip, heading};

/// With more cards than this, there is a field to filter them.
const FEW_KEYS: u32 = 6;

#[component]
pub(crate) fn Keys() -> impl IntoView {
    let session = use_session();
    let extent = Memo::new(move |_| extent(&session.keys.read()));
    let total = move || extent.get().1;
    let filter = RwSignal::new(String::new());
    Effect::new(move || {
        // A restarted worker opens the run afresh, and needs telling again.
        session.outline.track();
        session.send(Request::FilterKeys(filter.get()));
    });
    let summary = live(move || match (&*session.trace.read(), &*session.moment.read()) {
        (Some(_), moment) if moment.end.is_some() => {
            chip("info", t!("at the script's end", "脚本结束时").to_owned())
        }
        (Some(_), moment) => chip("info", tf!("before script line {}", "脚本第 {} 行之前", moment.line)),
        (None, _) if total() > FEW_KEYS => chip("", count(total())),
        (None, _) => nothing(),
    });
    let empty = live(move || match (total(), filter.read().is_empty()) {
        (0, true) => span(
            "keys-empty",
            t!("No keys yet. They appear here as they are written.", "还没有键。写入的键会显示在这里。"),
        ),
        (0, false) => span("keys-empty", t!("No key starts with that.", "没有以此开头的键。")),
        _ => nothing(),
    });
    let (cards, _) = Scroller {
        pane: Pane::Keys,
        name: t!("Keys and channels", "键与频道").to_owned(),
        is_log: false,
        row_px: 80.0,
        margin: 3,
        extent,
        row: Arc::new(card::card),
    }
    .view();
    // A key that changes in two steps running needs another animation, or the second change would not show.
    let is_odd_step = move || (session.position.get() + session.moment.read().index) % 2 == 1;
    view! {
        <section class="keys" class:odd-step=is_odd_step aria-label=t!("Keys", "键")>
            {div("row keys-head", vec![heading(t!("Keys", "键")), summary])}
            <input
                class="field mono"
                type="search"
                aria-label=t!("Filter keys", "筛选键")
                placeholder=t!("Keys that start with…", "按键名前缀筛选……")
                hidden=move || total() <= FEW_KEYS && filter.read().is_empty()
                on:input=move |event| filter.set(event_target_value(&event))
            />
            {empty}
            {cards}
        </section>
    }
}

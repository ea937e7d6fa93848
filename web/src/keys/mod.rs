//! Keys and channels, drawn. Only the cards near the view exist.

mod card;
mod drawings;

use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;
use redstep_protocol::{Pane, Request};

use crate::app::use_session;
use crate::ui::format::count;
use crate::ui::html::{div, live, nothing, span};
use crate::ui::reveal::{find, keep_in_view};
use crate::ui::scroller::{Scroller, extent};
use crate::ui::{chip, heading};

/// With more cards than this, there is a field to filter them.
const FEW_KEYS: u32 = 6;
/// Up to this many cards are always all drawn, and so can stand side by side.
const TILED_KEYS: u32 = 12;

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
    let root = NodeRef::<Div>::new();
    let show_change = move || {
        if let Some(scroller) = root.try_get_untracked().flatten().and_then(|root| find(&root, ".scroller"))
            && let Some(card) = find(&scroller, ".key.changed")
        {
            keep_in_view(&scroller, &card, 0.0);
        }
    };
    Effect::new(move || {
        session.position.track();
        session.moment.track();
        session.choices.track();
        request_animation_frame(show_change);
    });
    let field = view! {
        <input
            class="field mono"
            type="search"
            aria-label=t!("Filter keys", "筛选键")
            placeholder=t!("Keys that start with…", "按键名前缀筛选……")
            autocapitalize="off"
            spellcheck="false"
            hidden=move || total() <= FEW_KEYS && filter.read().is_empty()
            on:input=move |event| filter.set(event_target_value(&event))
        />
    };
    view! {
        <div
            class="keys"
            class:odd-step=is_odd_step
            class:tiled=move || total() <= TILED_KEYS
            node_ref=root
            role="region"
            aria-label=t!("Keys", "键")
        >
            {div("row keys-head", vec![heading(t!("Keys", "键")), summary, field.into_any()])}
            {empty}
            {cards}
        </div>
    }
}

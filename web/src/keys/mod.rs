//! Keys and channels, drawn. Only the cards near the view exist.

mod card;
mod drawings;
mod excerpt;
mod pictures;
mod servers;

use std::ops::Range;
use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;
use redstep_protocol::{Pane, Request};

use crate::app::use_session;
use crate::ui::format::count;
use crate::ui::html::{div, live, nothing, span};
use crate::ui::reveal::{find, keep_in_view};
use crate::ui::scroller::{Scroller, estimate, extent};
use crate::ui::{as_typed, chip, heading, indexed};

/// With more cards than this, there is a field to filter them.
const FEW_KEYS: u32 = 6;
/// Up to this many cards are always all drawn, and so can stand side by side.
const TILED_KEYS: u32 = 12;
/// The height of a small card.
const CARD_PX: f64 = 70.0;

#[component]
pub(crate) fn Keys() -> impl IntoView {
    let session = use_session();
    let numbers = Memo::new(move |_| 0..session.servers.read().len().max(1) as u32);
    let is_alone = Memo::new(move |_| numbers.read().len() == 1);
    // Those of the server that has the most.
    let most =
        Memo::new(move |_| numbers.get().map(|server| session.with_keys(server, |keys| keys.total)).max());
    let total = move || most.get().unwrap_or(0);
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
        (None, _) if total() > FEW_KEYS && is_alone.get() => chip("", count(total())),
        (None, _) => nothing(),
    });
    let restart =
        live(move || if is_alone.get() { untrack(|| servers::restart_button(0)) } else { nothing() });
    let body = live(move || {
        let boxed = move |server| servers::server(server, cards(server, filter, false));
        if is_alone.get() {
            untrack(|| cards(0, filter, true))
        } else {
            div("servers", vec![indexed(numbers, Arc::new(boxed))])
        }
    });
    // A key that changes in two steps running needs another animation, or the second change would not show.
    let is_odd_step = move || (session.position.get() + session.moment.read().index) % 2 == 1;
    let root = NodeRef::<Div>::new();
    let memory = Memo::new(move |_| session.status.read().memory.clone());
    show_changes(root, Memo::new(move |_| session.with_keys(0, extent)));
    let field = view! {
        <input
            class="field mono"
            type="search"
            aria-label=t!("Filter keys", "筛选键")
            placeholder=t!("Keys that start with…", "按键名前缀筛选……")
            {..as_typed()}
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
            {div("row keys-head", vec![heading(t!("Keys", "键")), summary, restart, field.into_any()])}
            {live(move || memory.read().as_ref().map_or_else(nothing, pictures::memory))}
            {body}
        </div>
    }
}

/// After each step, scrolls to the key that it changed. A card that is not drawn has to be fetched first.
fn show_changes(root: NodeRef<Div>, extent: Memo<(Range<u32>, u32)>) {
    let session = use_session();
    let is_owed = StoredValue::new(false);
    let show = move || {
        let root = root.try_get_untracked()?.filter(|_| is_owed.get_value())?;
        let scroller = find(&root, ".scroller:has(.key.changed)").or_else(|| find(&root, ".scroller"))?;
        let (drawn, total) = extent.get_untracked();
        match (find(&scroller, ".key.changed"), session.status.read_untracked().changed_key) {
            (None, Some(row)) if !drawn.contains(&row) => {
                scroller.set_scroll_top((f64::from(row) * estimate(CARD_PX, total)) as i32);
                return None;
            }
            (card, _) => _ = card.map(|card| keep_in_view(&scroller, &card, 0.0)),
        }
        if let Some(servers) = find(&root, ".servers")
            && let Some(card) = find(&servers, ".key.changed")
        {
            keep_in_view(&servers, &card, 0.0);
        }
        is_owed.set_value(false);
        Some(())
    };
    let insist = move || is_owed.try_update_value(|is_owed| *is_owed = true).and_then(|()| show());
    Effect::new(move || {
        session.position.track();
        session.moment.track();
        session.choices.track();
        // At once, and again after the list has corrected its scroll position for the new cards.
        request_animation_frame(move || {
            insist();
            request_animation_frame(move || _ = insist());
        });
    });
    Effect::new(move || {
        extent.track();
        // The list corrects its scroll position for the new rows in the first frame.
        request_animation_frame(move || request_animation_frame(move || _ = show()));
    });
}

/// One server's keys, or the database's rows.
fn cards(server: u32, filter: RwSignal<String>, is_alone: bool) -> AnyView {
    let session = use_session();
    let extent = Memo::new(move |_| session.with_keys(server, extent));
    let empty = live(move || match (extent.get().1, filter.read().is_empty()) {
        (0, true) if is_alone => span(
            "keys-empty",
            t!("No keys yet. They appear here as they are written.", "还没有键。写入的键会显示在这里。"),
        ),
        (0, true) => span("keys-empty", t!("Empty", "空")),
        (0, false) => span("keys-empty", t!("No key starts with that.", "没有以此开头的键。")),
        _ => nothing(),
    });
    let (cards, _) = Scroller {
        pane: if server == 0 { Pane::Keys } else { Pane::ServerKeys(server) },
        name: t!("Keys and channels", "键与频道").to_owned(),
        is_log: false,
        row_px: CARD_PX,
        margin: 3,
        extent,
        row: Arc::new(move |index| card::card(server, index)),
    }
    .view();
    vec![empty, cards].into_any()
}

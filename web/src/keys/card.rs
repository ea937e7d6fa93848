//! What every key's card has: its name and type, its time to live, and who waits on it.

use leptos::prelude::*;
use redstep_protocol::{Drawing, Expiry, KEY_ITEMS, Key, KeyKind, Request, Waiter};

use super::drawings;
use crate::app::use_session;
use crate::ui::format::{count, duration};
use crate::ui::html::{div, live, nothing, slider, span};
use crate::ui::{actor_class, actor_name, button, chip};

pub(super) fn card(index: u32) -> AnyView {
    let session = use_session();
    let key = Memo::new(move |_| session.keys.read().get(index).cloned());
    let part = move |draw: fn(&Key) -> AnyView| live(move || key.read().as_ref().map_or_else(nothing, draw));
    let is_long = Memo::new(move |_| key.read().as_ref().is_some_and(|key| last_page_start(key) > 0));
    view! {
        <div class="key card" class:changed=move || key.read().as_ref().is_some_and(|key| key.changed)>
            {part(head)}
            {part(drawings::contents)}
            {live(move || if is_long.get() { untrack(|| pager(key)) } else { nothing() })}
            {part(drawings::groups)}
            {part(waiters)}
            {part(|key| key.expiry.map_or_else(nothing, expiry_bar))}
        </div>
    }
    .into_any()
}

fn head(key: &Key) -> AnyView {
    let length = count(key.length);
    let sized = |kind: &str| [kind, &length].join(" · ");
    let kind = match (key.kind, key.drawing) {
        (KeyKind::List | KeyKind::Missing, Drawing::Queue(capacity @ 1..)) => {
            tf!("list · {length} of {capacity}", "列表 · {length} / {capacity}")
        }
        (KeyKind::Missing, Drawing::Queue(_)) => t!("list · empty", "列表 · 空").to_owned(),
        (KeyKind::Missing, Drawing::Times) => t!("sorted set · empty", "有序集合 · 空").to_owned(),
        (KeyKind::Missing, _) if key.changed => t!("removed", "已移除").to_owned(),
        (KeyKind::Missing, _) => t!("does not exist", "不存在").to_owned(),
        (KeyKind::String, _) => t!("string", "字符串").to_owned(),
        (KeyKind::List, _) => sized(t!("list", "列表")),
        (KeyKind::Hash, _) => sized(t!("hash", "哈希")),
        (KeyKind::Set, _) => sized(t!("set", "集合")),
        (KeyKind::SortedSet, _) => sized(t!("sorted set", "有序集合")),
        (KeyKind::Stream, _) => sized(t!("stream", "流")),
        (KeyKind::Channel, _) => t!("channel", "频道").to_owned(),
        (KeyKind::Pattern, _) => t!("channel pattern", "频道模式").to_owned(),
    };
    let mut parts =
        vec![span("key-name", if key.name.is_empty() { "\"\"" } else { &key.name }), chip("", kind)];
    if key.db != 0 {
        parts.push(chip("", format!("db {}", key.db)));
    }
    if key.changed {
        parts.push(span("key-changed", t!("changed", "有变化")));
    }
    if let Some(Expiry { at, .. }) = key.expiry {
        let now = use_session().now;
        parts.push(live(move || span("key-ttl", &["TTL ", &time_left(at, now.get())].concat())));
    }
    div("key-head", parts)
}

/// In whole seconds while there are many, so that a running clock does not make it flicker.
fn time_left(until: f64, now: f64) -> String {
    let left = (until - now).max(0.0);
    duration(if left > 10_000.0 { (left / 1000.0).round() * 1000.0 } else { left })
}

fn expiry_bar(Expiry { since, at }: Expiry) -> AnyView {
    let now = use_session().now;
    let left =
        move || format!("calc({}% / 10)", (((at - now.get()) / (at - since) * 1000.0) as u32).min(1000));
    view! { <div class="ttl-bar"><div style:width=left></div></div> }.into_any()
}

fn waiters(key: &Key) -> AnyView {
    let is_channel = matches!(key.kind, KeyKind::Channel | KeyKind::Pattern);
    let label = match (is_channel, key.waiters.is_empty()) {
        (false, true) => return nothing(),
        (false, false) => t!("waiting:", "排队等待："),
        (true, true) => t!("nobody is listening", "没有订阅者"),
        (true, false) => t!("listening:", "订阅者："),
    };
    let now = use_session().now;
    let draw = |(place, &Waiter { actor, until, heard }): (u32, &Waiter)| {
        live(move || {
            let name = actor_name(actor);
            let text = match until {
                _ if is_channel => tf!("{name} · {heard} heard", "{name} · 收到 {heard} 条"),
                Some(until) => format!("{place}. {name} · {}", time_left(until, now.get())),
                None => format!("{place}. {name}"),
            };
            chip(&["actor-chip ", &actor_class(actor)].concat(), text)
        })
    };
    div("row key-waiters", [span("", label)].into_iter().chain((1..).zip(&key.waiters).map(draw)).collect())
}

/// The index of the first item when the last are on show; 0 if all fit.
fn last_page_start(key: &Key) -> u32 {
    if key.kind == KeyKind::String { 0 } else { key.length.saturating_sub(KEY_ITEMS) }
}

/// Moves through a value that has more items than a card shows.
fn pager(key: Memo<Option<Key>>) -> AnyView {
    let session = use_session();
    let place =
        Memo::new(move |_| key.read().as_ref().map_or((0, 0), |key| (key.first, last_page_start(key))));
    let seek = move |first: u32| {
        if let Some(key) = &*key.read() {
            session.send(Request::ScrollKey { id: key.id.clone(), first: first.min(place.get().1) });
        }
    };
    let turn = move |class, name: &'static str, by: i32| {
        let to = move || place.get().0.saturating_add_signed(by).min(place.get().1);
        button("", move || seek(to())).class(class).name(name).enabled(move || to() != place.get().0).view()
    };
    let range = move || [count(place.get().0 + 1), count(place.get().0 + KEY_ITEMS)].join("–");
    let parts = vec![
        turn(
            "button small quiet icon-only icon shape-left",
            t!("Earlier items", "前面的元素"),
            -(KEY_ITEMS as i32),
        ),
        slider(t!("Items on show", "显示的元素").to_owned(), place, Box::new(seek)),
        turn(
            "button small quiet icon-only icon shape-forward",
            t!("Later items", "后面的元素"),
            KEY_ITEMS as i32,
        ),
        live(move || span("muted", &range())),
    ];
    div("key-pager", parts)
}

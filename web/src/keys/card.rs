//! What every key's card has: its name and type, its time to live, and who waits on it.

use leptos::prelude::*;
use redstep_protocol::{Drawing, Excerpt, Expiry, Key, KeyKind, Picture, Request, Usage, Waiter};

use super::drawings;
use super::excerpt::{Words, pager, readable};
use crate::app::use_session;
use crate::ui::format::{bytes, count, duration, time_left};
use crate::ui::html::{div, live, nothing, span};
use crate::ui::{actor_class, actor_name, button, chip};

pub(super) fn card(server: u32, index: u32) -> AnyView {
    let session = use_session();
    let key = Memo::new(move |_| session.with_keys(server, |keys| keys.get(index).cloned()));
    let part = move |draw: fn(&Key) -> AnyView| live(move || key.read().as_ref().map_or_else(nothing, draw));
    view! {
        <div class="key card" class:changed=move || key.read().as_ref().is_some_and(|key| key.changed)>
            {part(head)}
            {part(drawings::contents)}
            {part(item_pager)}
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
    let pictured = match key.picture {
        Some(Picture::Bits { ones, .. }) => Some(tf!("bitmap · {} set", "位图 · {} 位为 1", count(ones))),
        Some(Picture::Estimate { .. }) => Some(["HyperLogLog · ", &bytes(key.length.into())].concat()),
        _ => None,
    };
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
    let mut parts = vec![
        div(
            "key-name",
            vec![readable(if key.name.is_empty() { "\"\"" } else { &key.name }, key.name_excerpt.as_ref())],
        ),
        chip("", pictured.unwrap_or(kind)),
    ];
    parts.extend(key.usage.map(|usage| match usage {
        Usage::IdleSeconds(0) => nothing(),
        Usage::IdleSeconds(idle) => {
            chip("info", tf!("idle {}", "闲置 {}", duration(f64::from(idle) * 1000.0)))
        }
        Usage::Frequency(uses) => chip("info", tf!("frequency {uses}", "访问频率 {uses}")),
    }));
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
    let session = use_session();
    if key.evictable && session.model.read().explore.evictions > 0 {
        let id = key.id.clone();
        let evict = button(t!("Evict", "淘汰"), move || session.act(Request::Evict(id.clone())));
        parts.push(
            evict.class("button small quiet key-evict").name(tf!("Evict {}", "淘汰 {}", key.name)).view(),
        );
    }
    div("key-head", parts)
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

fn item_pager(key: &Key) -> AnyView {
    let (first, count, total) = (key.first, key.items.len() as u32, key.length);
    let excerpt = Excerpt { id: key.id.clone(), first, count, total, is_open: true };
    let has_items = !matches!(key.kind, KeyKind::String | KeyKind::Channel | KeyKind::Pattern);
    pager(has_items.then_some(&excerpt), Words::items())
}

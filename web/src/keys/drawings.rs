//! A drawing for each type of value.

use leptos::prelude::*;
use redstep_protocol::{Drawing, Group, Item, KEY_ITEMS, Key, KeyKind};

use super::excerpt::{Words, pager, readable};
use super::pictures;
use crate::app::use_session;
use crate::ui::chip;
use crate::ui::format::{count, duration, time_left};
use crate::ui::html::{div, live, nothing, span, table, table_row};

/// A string up to this long is drawn large.
const SHORT_BYTES: usize = 14;

pub(super) fn contents(key: &Key) -> AnyView {
    if let Some(picture) = &key.picture {
        return pictures::picture(key, picture);
    }
    let has_expiries = key.items.iter().any(|item| item.expires_at.is_some());
    let rows = |headings: &[&str]| {
        let row = |item: &Item| {
            let mut cells = vec![readable(&item.name, item.name_excerpt.as_ref()), value(item)];
            cells.extend(has_expiries.then(|| item.expires_at.map_or_else(nothing, time_to_live)));
            table_row(mark(item), cells)
        };
        table(
            if key.kind == KeyKind::Stream { "ids" } else { "" },
            headings,
            key.items.iter().map(row).collect(),
        )
    };
    match (key.kind, key.drawing) {
        (KeyKind::String, _) => string(key),
        (KeyKind::List | KeyKind::Missing, Drawing::Queue(capacity)) => slots(key, capacity),
        (KeyKind::List, _) => slots(key, 0),
        (KeyKind::SortedSet | KeyKind::Missing, Drawing::Times) => times(key.items.clone()),
        (KeyKind::SortedSet, _) => rows(&[t!("member", "成员"), t!("score", "分值")]),
        (KeyKind::Hash, _) if has_expiries => rows(&[t!("field", "字段"), t!("value", "值"), "TTL"]),
        (KeyKind::Hash, _) => rows(&[t!("field", "字段"), t!("value", "值")]),
        (KeyKind::Stream, _) if !key.items.is_empty() => rows(&["ID", t!("fields", "字段")]),
        (KeyKind::Set, _) => table(
            "",
            &[t!("member", "成员")],
            key.items.iter().map(|item| table_row(mark(item), vec![value(item)])).collect(),
        ),
        (KeyKind::Missing, _) if key.before.is_some() => string(key),
        _ => nothing(),
    }
}

fn mark(item: &Item) -> &'static str {
    if item.changed { "fresh" } else { "" }
}

fn value(item: &Item) -> AnyView {
    readable(visible(&item.value), item.value_excerpt.as_ref())
}

fn time_to_live(at: f64) -> AnyView {
    let now = use_session().now;
    live(move || span("field-ttl", &time_left(at, now.get())))
}

/// An empty string would be invisible.
fn visible(value: &str) -> &str {
    if value.is_empty() { "\"\"" } else { value }
}

fn string(key: &Key) -> AnyView {
    let mut parts = Vec::new();
    if let Some(before) = &key.before {
        parts.push(span("visually-hidden", t!("was", "原为")));
        parts.push(span("string-before", visible(before)));
    }
    if let Some(item) = key.items.first() {
        parts.push(span("visually-hidden", if parts.is_empty() { "" } else { t!("now", "现为") }));
        let class = if item.value.len() <= SHORT_BYTES { "string-value short" } else { "string-value" };
        parts.push(div(class, vec![value(item)]));
    }
    div("string", parts)
}

/// The head of the list is on the left. Free slots are outlined, and any beyond the capacity are marked.
fn slots(key: &Key, capacity: u32) -> AnyView {
    let slot = |(index, item): (u32, &Item)| {
        let overflow = if capacity > 0 && index >= capacity { "over" } else { "" };
        div(&["slot", mark(item), overflow].join(" "), vec![value(item)])
    };
    let mut slots: Vec<AnyView> = (key.first..).zip(&key.items).map(slot).collect();
    let free = capacity.saturating_sub(key.length).min(KEY_ITEMS.saturating_sub(slots.len() as u32));
    slots.extend((0..free).map(|_| span("slot free", "")));
    if capacity > 0 && key.length > capacity {
        slots.push(chip("bad", tf!("✗ {} over capacity", "✗ 超出容量 {} 个", key.length - capacity)));
    }
    if slots.is_empty() { nothing() } else { div("slots", slots) }
}

/// Members in order of time, with "now" among them. Gaps are to scale as far as the labels leave room.
fn times(items: Vec<Item>) -> AnyView {
    let now = use_session().now;
    live(move || {
        let now = now.get();
        let point = |class: &str, above: &str, below: &str| {
            div(
                &["time ", class].concat(),
                vec![span("time-name", above), span("time-mark", ""), span("", below)],
            )
        };
        let member = |item: &Item| {
            let at = score(&item.value);
            let (class, when) = match at - now {
                ..=0.0 => ("due", t!("due", "已到期").to_owned()),
                f64::INFINITY => ("", "∞".to_owned()),
                ahead => ("", ["+", &duration(ahead)].concat()),
            };
            (at, point(&[class, mark(item)].join(" "), &item.name, &when))
        };
        let mut points: Vec<(f64, AnyView)> = items.iter().map(member).collect();
        let due = points.iter().take_while(|(at, _)| *at <= now).count();
        points.insert(due, (now, point("now", "", t!("now", "现在"))));
        let whole = points[points.len() - 1].0 - points[0].0;
        let mut before = points[0].0;
        let mut parts = Vec::new();
        for (at, point) in points {
            let share = (((at - before) / whole * 1000.0) as u32).to_string();
            parts.extend([view! { <div class="time-gap" style:flex-grow=share></div> }.into_any(), point]);
            before = at;
        }
        div("times", parts)
    })
}

/// JavaScript reads the number, since Rust's own parser is large.
fn score(text: &str) -> f64 {
    match text {
        "inf" => f64::INFINITY,
        "-inf" => f64::NEG_INFINITY,
        _ => js_sys::parse_float(text),
    }
}

/// A stream's consumer groups, each with the entries that it has yet to acknowledge.
pub(super) fn groups(key: &Key) -> AnyView {
    key.groups
        .iter()
        .map(group)
        .chain([pager(key.groups_excerpt.as_ref(), Words::items())])
        .collect::<Vec<_>>()
        .into_any()
}

fn group(group: &Group) -> AnyView {
    let Group { name, last_delivered, pending_count, pending, pending_excerpt } = group;
    let head = vec![
        span("", &tf!("group {name}", "消费者组 {name}")),
        chip(
            if *pending_count > 0 { "warn" } else { "" },
            tf!("{} pending", "{} 条待确认", count(*pending_count)),
        ),
        span("muted", &tf!("read up to {last_delivered}", "已读到 {last_delivered}")),
    ];
    let mut parts = vec![div("row", head)];
    if !pending.is_empty() {
        let rows = pending.iter().map(|entry| {
            table_row(
                "",
                vec![span("", &entry.id), span("", &entry.consumer), span("", &count(entry.deliveries))],
            )
        });
        parts.push(table(
            "ids",
            &[t!("pending ID", "待确认 ID"), t!("consumer", "消费者"), t!("sent", "投递")],
            rows.collect(),
        ));
    }
    parts.push(pager(pending_excerpt.as_ref(), Words::items()));
    div("key-group", parts)
}

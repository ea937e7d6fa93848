//! Bits as a grid, a HyperLogLog's estimate, places on a plane, and memory against its limit.

use leptos::prelude::*;
use redstep_protocol::{Bit, Excerpt, Item, Key, Memory, Picture};

use super::excerpt::{Words, pager};
use crate::host::describe;
use crate::ui::chip;
use crate::ui::format::{bytes, count};
use crate::ui::html::{div, span};

/// With no more columns than this, each cell has room for its offset.
const NUMBERED_COLUMNS: u32 = 16;
const METRES_PER_DEGREE: f64 = 111_226.0;
/// The plane's width over its height, as the style sheet has it.
const PLANE_RATIO: f64 = 3.0;

pub(super) fn picture(key: &Key, picture: &Picture) -> AnyView {
    match picture {
        Picture::Bits { bits, columns, excerpt, .. } => {
            vec![grid(bits, *columns, excerpt), pager(Some(excerpt), Words::items())].into_any()
        }
        Picture::Estimate { now, before } => {
            let mut parts = Vec::from_iter(before.map(|before| span("string-before", &count(before))));
            parts.push(span("string-value short", &["≈ ", &count(*now)].concat()));
            parts.push(span("muted", t!("distinct", "个不同的元素")));
            div("string", parts)
        }
        Picture::Points(points) => plane(&key.items, points),
    }
}

fn grid(bits: &[Bit], columns: u32, excerpt: &Excerpt) -> AnyView {
    let is_numbered = columns <= NUMBERED_COLUMNS;
    let (mut cells, mut ones) = (Vec::new(), Vec::new());
    for (offset, bit) in (excerpt.first..).zip(bits) {
        if !is_numbered && offset % columns == 0 {
            cells.push(span("bit-offset", &offset.to_string()));
        }
        let class =
            ["bit", if bit.is_set { " one" } else { "" }, if bit.changed { " fresh" } else { "" }].concat();
        cells.push(span(&class, &if is_numbered { offset.to_string() } else { String::new() }));
        ones.extend(bit.is_set.then(|| offset.to_string()));
    }
    let name = tf!("Bits that are 1: {}", "值为 1 的位：{}", ones.join(", "));
    view! {
        <div class="bits" class:numbered=is_numbered style=("--columns", columns.to_string()) role="img" aria-label=name>
            {cells}
        </div>
    }
    .into_any()
}

/// North is up, and both axes have one scale.
fn plane(items: &[Item], points: &[(f64, f64)]) -> AnyView {
    let middle_and_extent = |axis: fn(&(f64, f64)) -> f64| {
        let (low, high) =
            points.iter().map(axis).fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at), high.max(at)));
        (f64::midpoint(low, high), high - low)
    };
    let ((longitude, across), (latitude, up)) = (middle_and_extent(|at| at.0), middle_and_extent(|at| at.1));
    let squeeze = js_sys::Math::cos(latitude.to_radians());
    // In degrees of latitude. A lone place gets about a kilometre around it.
    let width = Some((across * squeeze).max(up * PLANE_RATIO)).filter(|width| *width > 0.0).unwrap_or(0.01);
    let percent = |share: f64| format!("calc({}% / 10)", (share * 1000.0) as u32);
    let point = |(item, &(x, y)): (&Item, &(f64, f64))| {
        let degrees = |angle: f64| describe(((angle * 1e4).round() / 1e4).into());
        view! {
            <div
                class=if item.changed { "point fresh" } else { "point" }
                style:left=percent(0.5 + (x - longitude) * squeeze / width)
                style:top=percent(0.5 - (y - latitude) * PLANE_RATIO / width)
                title=format!("{}: {}, {}", item.name, degrees(x), degrees(y))
            >
                {span("", &item.name)}
            </div>
        }
        .into_any()
    };
    let metres = width * METRES_PER_DEGREE;
    let round_lengths = (0..8).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u32.pow(power)));
    let scale = round_lengths.take_while(|length| f64::from(*length) <= metres / 4.0).last().unwrap_or(1);
    let label = if scale < 1000 {
        tf!("{scale} m", "{scale} 米")
    } else {
        tf!("{} km", "{} 千米", count(scale / 1000))
    };
    let mut parts: Vec<AnyView> = items.iter().zip(points).map(point).collect();
    let length = percent((f64::from(scale) / metres).min(1.0));
    parts.push(view! { <div class="plane-scale" style:width=length>{label}</div> }.into_any());
    div("plane", vec![div("plane-area", parts)])
}

pub(super) fn memory(Memory { used, room, policy, evicted_keys }: &Memory) -> AnyView {
    let filled = format!("{}%", ((used / room.max(1.0) * 100.0) as u32).min(100));
    let mut head = vec![
        span("", &tf!("Memory for keys: {} of {}", "键占用的内存：{} / {}", bytes(*used), bytes(*room))),
        chip("mono", policy.clone()),
    ];
    if *evicted_keys > 0 {
        head.push(chip("warn", tf!("{} evicted", "已淘汰 {} 个", count(*evicted_keys))));
    }
    if used > room {
        head.push(chip("bad", t!("over the limit", "已超出上限").to_owned()));
    }
    let bar = view! { <div class="ttl-bar"><div style:width=filled></div></div> };
    div(if used > room { "memory bad" } else { "memory" }, vec![div("row", head), bar.into_any()])
}

//! Values that say more as a picture: bitmaps, HyperLogLogs and places.

use std::ops::Range;

use redstep::inspect::{Position, Value, estimate_hyperloglog};
use redstep_protocol::{Bit, Drawing, Picture};

use super::excerpts::{Scrolled, excerpt};

const DEFAULT_COLUMNS: u32 = 32;
const MOST_COLUMNS: u32 = 64;
const BIT_ROWS: usize = 6;

/// `before` is the value before the last step, and `items` are the positions on show.
pub(super) fn picture(
    id: &str,
    drawing: Drawing,
    (before, value): (Option<&Value>, &Value),
    items: Range<usize>,
    scrolled: &Scrolled,
) -> Option<Picture> {
    let before = match before {
        Some(Value::String(before)) => &before[..],
        _ => &[],
    };
    match (value, drawing) {
        (Value::String(string), Drawing::Bits(columns)) => {
            Some(bits(format!("{id}/bits"), before, string, columns, scrolled))
        }
        (Value::String(string), _) => {
            let estimate = |bytes| Some(estimate_hyperloglog(bytes)?.min(u32::MAX.into()) as u32);
            let now = estimate(string)?;
            Some(Picture::Estimate { now, before: estimate(before).filter(|before| *before != now) })
        }
        (Value::SortedSet(set), Drawing::Points) => {
            let positions = set.at(items).map(|(_, score)| Position::from_score(score));
            Some(Picture::Points(positions.map(|at| (at.longitude, at.latitude)).collect()))
        }
        _ => None,
    }
}

fn bits(id: String, before: &[u8], string: &[u8], columns: u32, scrolled: &Scrolled) -> Picture {
    let columns = if columns == 0 { DEFAULT_COLUMNS } else { columns.min(MOST_COLUMNS) };
    let (width, total) = (columns as usize, string.len().saturating_mul(8));
    let is_set =
        |bytes: &[u8], offset: usize| bytes.get(offset / 8).is_some_and(|byte| byte << (offset % 8) >= 0x80);
    // Until the reader scrolls, the rows on show follow the change.
    let first_change = || {
        let at = (0..string.len()).find(|&at| string[at] != before.get(at).copied().unwrap_or(0))?;
        (at * 8..at * 8 + 8).find(|&offset| is_set(string, offset) != is_set(before, offset))
    };
    let page = width * BIT_ROWS;
    let wanted = scrolled.get(&id).or_else(|| Some(first_change()? / page * page)).unwrap_or(0);
    let first = wanted.div_ceil(width).min(total.div_ceil(width).saturating_sub(BIT_ROWS)) * width;
    let range = first..total.min(first + page);
    let bit = |offset| Bit {
        is_set: is_set(string, offset),
        changed: is_set(string, offset) != is_set(before, offset),
    };
    Picture::Bits {
        bits: range.clone().map(bit).collect(),
        columns,
        ones: string.iter().map(|byte| byte.count_ones()).sum(),
        excerpt: excerpt(id, range, total),
    }
}

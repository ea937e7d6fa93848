//! Choosing the part to show of whatever is too long for a card.

use std::collections::BTreeMap;
use std::ops::Range;

use redstep_protocol::Excerpt;

use crate::brief;

/// Bytes of a long text at a time, once the reader has asked for more than its start.
const PAGE_BYTES: usize = 4096;

/// How far the reader has scrolled each card and each excerpt, by ID.
#[derive(Default)]
pub(crate) struct Scrolled(BTreeMap<String, u32>);

impl Scrolled {
    pub fn insert(&mut self, id: String, first: u32) {
        self.0.insert(id, first);
    }

    pub(super) fn get(&self, id: &str) -> Option<usize> {
        self.0.get(id).map(|first| *first as usize)
    }

    /// The positions on show of `total` things. A value that has shrunk still fills its page.
    pub(super) fn page(&self, id: &str, count: usize, total: usize) -> Range<usize> {
        let first = self.get(id).unwrap_or(0).min(total.saturating_sub(count));
        first..total.min(first + count)
    }

    /// As [`page`](Self::page), with the way to the rest if there is any.
    pub(super) fn excerpt(&self, id: String, count: usize, total: usize) -> (Range<usize>, Option<Excerpt>) {
        let range = self.page(&id, count, total);
        (range.clone(), (total > count).then(|| excerpt(id, range, total)))
    }

    /// The text that `pieces` make together: all of it if it is within `brief_bytes`, and else a part.
    pub(super) fn text(&self, id: String, pieces: &[&[u8]], brief_bytes: usize) -> (String, Option<Excerpt>) {
        let total = pieces.iter().map(|piece| piece.len()).sum();
        let is_open = self.get(&id).is_some();
        let (range, excerpt) = self.excerpt(id, if is_open { PAGE_BYTES } else { brief_bytes }, total);
        // A character that an edge would cut belongs to the later page.
        let boundary = |at: usize| {
            let starts_character =
                |at: &usize| slice(pieces, *at..at + 1).first().is_none_or(|byte| byte & 0xc0 != 0x80);
            (at.saturating_sub(3)..=at).rev().find(starts_character).unwrap_or(at)
        };
        let bytes = slice(pieces, boundary(range.start)..boundary(range.end));
        (brief::escaped(&bytes, 4 * PAGE_BYTES + 16), excerpt.map(|excerpt| Excerpt { is_open, ..excerpt }))
    }
}

pub(super) fn excerpt(id: String, range: Range<usize>, total: usize) -> Excerpt {
    Excerpt { id, first: range.start as u32, count: range.len() as u32, total: total as u32, is_open: true }
}

fn slice(pieces: &[&[u8]], range: Range<usize>) -> Vec<u8> {
    let (mut bytes, mut offset) = (Vec::new(), 0);
    for piece in pieces {
        let within = |at: usize| at.saturating_sub(offset).min(piece.len());
        bytes.extend(&piece[within(range.start)..within(range.end)]);
        offset += piece.len();
        if offset >= range.end {
            break;
        }
    }
    bytes
}

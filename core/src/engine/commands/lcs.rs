//! The longest common subsequence of two strings.

use super::prelude::*;
use crate::engine::values::Str;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    Group::String.command("lcs", -3, READONLY, Sees::Spelling, lcs).keys(1, 2, 1)
        .syntax("key1 key2 [LEN] [IDX] [MINMATCHLEN min-match-len] [WITHMATCHLEN]")
        .about("Find the longest subsequence that two strings share.", "求两个字符串的最长公共子序列。"),
];

/// A stretch of the subsequence that is unbroken in both strings.
struct Stretch {
    starts: [usize; 2],
    length: usize,
}

fn lcs(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let read = |key: &Bytes| match ctx.get::<Str>(key) {
        Ok(string) => Ok(string.cloned().unwrap_or_default()),
        Err(_) => Err("ERR The specified keys must contain string values"),
    };
    let (first, second) = (read(args.next()?)?, read(args.next()?)?);
    let (mut only_length, mut indexes, mut with_lengths, mut shortest) = (false, false, false, 0);
    while let Some(option) = args.optional() {
        match &*option.to_ascii_lowercase() {
            b"len" => only_length = true,
            b"idx" => indexes = true,
            b"withmatchlen" => with_lengths = true,
            b"minmatchlen" => shortest = to_size(args.integer()?),
            _ => return Err(SYNTAX),
        }
    }
    if only_length && indexes {
        return Err("ERR If you want both the length and indexes, please just use IDX.".into());
    }
    let table_bytes = (first.len() as u64 + 1) * (second.len() as u64 + 1) * 4;
    if table_bytes > ctx.settings().proto_max_bulk_len as u64 {
        return Err("ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len".into());
    }
    if table_bytes > ctx.engine.limits.data_bytes {
        return Err(CommandError::limit("the table of LCS", ctx.engine.limits.data_bytes, "bytes"));
    }
    ctx.charge(table_bytes as usize / 2);

    let stretches = find_stretches(&first, &second);
    let total: usize = stretches.iter().map(|stretch| stretch.length).sum();
    if only_length {
        return Ok(total.into());
    }
    if !indexes {
        let parts = stretches.iter().rev().flat_map(|stretch| &first[stretch.starts[0]..][..stretch.length]);
        return Ok(Reply::bulk(parts.copied().collect::<Vec<_>>()));
    }
    let matches = stretches.iter().filter(|stretch| stretch.length >= shortest).map(|stretch| {
        let ranges = stretch.starts.map(|start| Reply::pair(start, start + stretch.length - 1));
        Reply::array(ranges.into_iter().chain(with_lengths.then(|| stretch.length.into())))
    });
    Ok(Reply::fields(vec![("matches", Reply::array(matches)), ("len", total.into())]))
}

/// From the last stretch to the first.
fn find_stretches(first: &[u8], second: &[u8]) -> Vec<Stretch> {
    // The length of the answer for each pair of prefixes.
    let width = second.len() + 1;
    let mut lengths = vec![0u32; (first.len() + 1) * width];
    for (row, left) in (1..).zip(first) {
        for (at, right) in (row * width + 1..).zip(second) {
            lengths[at] = if left == right {
                lengths[at - width - 1] + 1
            } else {
                lengths[at - width].max(lengths[at - 1])
            };
        }
    }

    let mut stretches = Vec::new();
    let (mut row, mut column) = (first.len(), second.len());
    while row > 0 && column > 0 {
        let backwards = first[..row].iter().rev().zip(second[..column].iter().rev());
        let (length, at) =
            (backwards.take_while(|(left, right)| left == right).count(), row * width + column);
        if length > 0 {
            (row, column) = (row - length, column - length);
            stretches.push(Stretch { starts: [row, column], length });
        } else if lengths[at - width] > lengths[at - 1] {
            row -= 1;
        } else {
            column -= 1;
        }
    }
    stretches
}

//! RESP from either server, read into the form that transcripts show.

use redstep::console::format_reply;
use redstep::{Bytes, Reply};

/// Takes one whole frame off the front of `input`, or nothing if more bytes are needed.
///
/// What redis-cli would print alike, such as the three kinds of nil, becomes distinct labels, and a
/// double keeps its digits. So equal text means equal bytes on the wire.
pub(crate) fn read_frame(input: &mut &[u8]) -> Option<Reply> {
    let mut rest = *input;
    let frame = read(&mut rest)?;
    *input = rest;
    Some(frame)
}

fn read(input: &mut &[u8]) -> Option<Reply> {
    let end = input.get(1..)?.windows(2).position(|pair| pair == b"\r\n")? + 1;
    let (kind, line) = (input[0], &input[1..end]);
    *input = &input[end + 2..];
    let number = || str::from_utf8(line).ok().and_then(|text| text.parse::<i64>().ok()).expect("a number");
    let label = |text: String| Reply::Status(text.into());
    let mut items = |count: i64| (0..count).map(|_| read(input)).collect::<Option<Vec<_>>>();
    Some(match (kind, line) {
        (b'+', [first, ..]) if first.is_ascii_alphanumeric() => Reply::Status(escape_binary(line)),
        (b'+', _) => label(format!("(status) {:?}", Bytes::from(line))),
        (b'-', _) => Reply::Error(escape_binary(line)),
        (b':', _) => Reply::Integer(number()),
        (b'$', b"-1") => Reply::Nil,
        (b'*', b"-1") => label("(nil array)".into()),
        (b'_', _) => label("(null)".into()),
        (b',', _) => label(format!("(double) {}", line.escape_ascii())),
        (b'#', _) => Reply::Boolean(line == b"t"),
        (b'(', _) => Reply::BigNumber(line.into()),
        (b'*', _) => Reply::Array(items(number())?),
        (b'~', _) => Reply::Set(items(number())?),
        (b'>', _) => Reply::Frames(vec![label("(push)".into()), Reply::Push(items(number())?)]),
        (b'%', _) => Reply::Map(
            items(2 * number())?.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
        ),
        (b'$' | b'=', _) => {
            let (blob, rest) = input.split_at_checked(number() as usize + 2)?;
            *input = rest;
            let blob = Bytes::from(&blob[..blob.len() - 2]);
            if kind == b'$' { Reply::Bulk(blob) } else { label(format!("(verbatim) {blob:?}")) }
        }
        _ => label(format!("(not RESP) {}{}", kind.escape_ascii(), line.escape_ascii())),
    })
}

fn escape_binary(line: &[u8]) -> Bytes {
    match str::from_utf8(line) {
        Ok(text) if !text.contains(char::is_control) => text.into(),
        _ => line.escape_ascii().to_string().into(),
    }
}

/// Sorts the outermost collection of like items, `run` items at a time.
pub(crate) fn sort(reply: &mut Reply, run: usize) {
    let is_collection = |item: &Reply| matches!(item, Reply::Array(_) | Reply::Set(_) | Reply::Map(_));
    match reply {
        Reply::Map(entries) => entries.sort_by_cached_key(|(key, _)| format_reply(key)),
        Reply::Array(items) | Reply::Set(items) => {
            if items.iter().any(is_collection) && !items.iter().all(is_collection) {
                return items.iter_mut().for_each(|item| sort(item, run));
            }
            let mut runs: Vec<_> = items.chunks(run).map(<[Reply]>::to_vec).collect();
            runs.sort_by_cached_key(|run| run.iter().map(format_reply).collect::<Vec<_>>());
            *items = runs.concat();
        }
        _ => {}
    }
}

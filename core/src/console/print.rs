//! Replies and commands as text.

use redstep_base::quoted;

use crate::engine::number::format_double;
use crate::{Bytes, Reply};

/// Commands whose reply is a report, which redis-cli prints without quotes or escapes.
const REPORTS: &[&[&str]] = &[
    &["info"],
    &["lolwut"],
    &["client", "info"],
    &["client", "list"],
    &["cluster", "info"],
    &["cluster", "nodes"],
    &["latency", "doctor"],
    &["latency", "graph"],
    &["memory", "doctor"],
    &["memory", "malloc-stats"],
];

/// `reply` as `redis-cli --no-raw` shows it, without the last line break.
pub fn format_reply(reply: &Reply) -> String {
    format_answer(&[], reply)
}

/// As [`format_reply`], except that the reports of commands such as `INFO` are left unquoted.
pub fn format_answer(command: &[Bytes], reply: &Reply) -> String {
    let mut text = String::from_utf8_lossy(&print_answer(command, reply)).into_owned();
    text.truncate(text.trim_end_matches(['\r', '\n']).len());
    text
}

/// The exact bytes that `redis-cli --no-raw` writes when `command` gets `reply`.
pub fn print_answer(command: &[Bytes], reply: &Reply) -> Vec<u8> {
    let is_report = REPORTS.iter().any(|words| {
        command.len() >= words.len() && command.iter().zip(*words).all(|(argument, word)| argument.is(word))
    });
    match reply {
        Reply::Bulk(text) | Reply::Verbatim { text, .. } | Reply::Status(text) | Reply::Error(text)
            if is_report =>
        {
            let line_break: &[u8] = if matches!(reply, Reply::Error(_)) { b"\n" } else { b"" };
            [text, line_break].concat()
        }
        Reply::Frames(frames) if frames.is_empty() => Vec::new(),
        _ => {
            let mut out = Vec::new();
            write_reply(&mut out, reply, 0);
            out.push(b'\n');
            out
        }
    }
}

fn write_reply(out: &mut Vec<u8>, reply: &Reply, indent: usize) {
    match reply {
        Reply::Array(items) | Reply::Set(items) | Reply::Push(items) if !items.is_empty() => {
            let mark = if matches!(reply, Reply::Set(_)) { '~' } else { ')' };
            for (index, item) in items.iter().enumerate() {
                let inner = write_index(out, index, items.len(), mark, indent);
                write_reply(out, item, inner);
            }
        }
        Reply::Map(entries) if !entries.is_empty() => {
            for (index, (key, value)) in entries.iter().enumerate() {
                let inner = write_index(out, index, entries.len(), '#', indent);
                write_reply(out, key, inner);
                out.extend_from_slice(b" => ");
                if takes_several_lines(value) {
                    start_line(out, inner);
                }
                write_reply(out, value, inner);
            }
        }
        Reply::Frames(frames) => {
            for (index, frame) in frames.iter().enumerate() {
                if index > 0 {
                    start_line(out, indent);
                }
                write_reply(out, frame, indent);
            }
        }
        _ => write_leaf(out, reply),
    }
}

fn write_leaf(out: &mut Vec<u8>, reply: &Reply) {
    let mut write = |label: &str, text: &[u8]| {
        out.extend_from_slice(label.as_bytes());
        out.extend_from_slice(text);
    };
    match reply {
        Reply::Status(text) | Reply::Verbatim { text, .. } => write("", text),
        Reply::Error(text) => write("(error) ", text),
        Reply::Integer(number) => write("(integer) ", number.to_string().as_bytes()),
        Reply::Double(number) => write("(double) ", format_double(*number).as_bytes()),
        Reply::BigNumber(digits) => write("(big number) ", digits),
        Reply::Bulk(bytes) => write(&quoted(bytes), b""),
        Reply::Nil | Reply::NilArray | Reply::Null => write("(nil)", b""),
        Reply::Boolean(flag) => write(if *flag { "(true)" } else { "(false)" }, b""),
        Reply::Array(_) | Reply::Frames(_) => write("(empty array)", b""),
        Reply::Map(_) => write("(empty hash)", b""),
        Reply::Set(_) => write("(empty set)", b""),
        Reply::Push(_) => write("(empty push)", b""),
    }
}

/// Starts an item with its right-aligned number, and returns the column of its contents.
fn write_index(out: &mut Vec<u8>, index: usize, count: usize, mark: char, indent: usize) -> usize {
    if index > 0 {
        start_line(out, indent);
    }
    let width = count.ilog10() as usize + 1;
    out.extend_from_slice(format!("{:width$}{mark} ", index + 1).as_bytes());
    indent + width + 2
}

fn start_line(out: &mut Vec<u8>, indent: usize) {
    out.push(b'\n');
    out.resize(out.len() + indent, b' ');
}

fn takes_several_lines(reply: &Reply) -> bool {
    match reply {
        Reply::Array(items) | Reply::Set(items) | Reply::Push(items) => {
            items.len() > 1 || items.first().is_some_and(takes_several_lines)
        }
        Reply::Map(entries) => {
            entries.len() > 1 || entries.first().is_some_and(|(_, value)| takes_several_lines(value))
        }
        _ => false,
    }
}

/// One line that [`split_line`](super::split_line) and redis-cli read back as `command`. Quotes appear
/// only where they are needed, and text in any script stays readable.
pub fn format_command(command: &[Bytes]) -> String {
    command.iter().map(|argument| format_argument(argument)).collect::<Vec<_>>().join(" ")
}

pub(super) fn format_argument(argument: &[u8]) -> String {
    let Ok(text) = str::from_utf8(argument) else { return quoted(argument) };
    let is_bare = |c: char| c.is_alphanumeric() || c.is_ascii_graphic() && !matches!(c, '"' | '\'' | '\\');
    if !text.is_empty() && text.chars().all(is_bare) { text.into() } else { quoted_text(text) }
}

/// `text` in double quotes, escaping only ASCII and control characters.
pub(super) fn quoted_text(text: &str) -> String {
    let mut out = String::from('"');
    for character in text.chars() {
        if character.is_control() || matches!(character, '"' | '\\') {
            let escaped = quoted(character.encode_utf8(&mut [0; 4]).as_bytes());
            out.push_str(&escaped[1..escaped.len() - 1]);
        } else {
            out.push(character);
        }
    }
    out + "\""
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::split_line;

    #[test]
    fn nested_items_line_up_under_right_aligned_numbers() {
        let mut items = vec![Reply::pair(Reply::bulk("中\n"), Reply::Array(vec![]))];
        items.resize(10, Reply::Nil);
        let text = format_reply(&Reply::Array(items));
        assert!(
            text.starts_with(" 1) 1) \"\\xe4\\xb8\\xad\\n\"\n    2) (empty array)\n 2) (nil)\n"),
            "{text}"
        );
        assert!(text.ends_with("\n10) (nil)"), "{text}");
    }

    #[test]
    fn a_map_value_of_several_lines_starts_on_its_own() {
        let set = Reply::Set(vec![Reply::Double(1.5), Reply::Boolean(true)]);
        let map = Reply::fields(vec![("a", set), ("b", Reply::array([1_i64]))]);
        assert_eq!(
            format_reply(&map),
            "1# \"a\" => \n   1~ (double) 1.5\n   2~ (true)\n2# \"b\" => 1) (integer) 1"
        );
    }

    #[test]
    fn reports_are_not_quoted() {
        assert_eq!(print_answer(&["Info".into()], &Reply::bulk("# A\r\n")), b"# A\r\n");
        assert_eq!(print_answer(&["GET".into()], &Reply::bulk("# A\r\n")), b"\"# A\\r\\n\"\n");
    }

    #[test]
    fn a_formatted_command_splits_back() {
        let mut command: Vec<Bytes> = ["SET", "订单:1", "", "it's \"好\"\n"].map(Bytes::from).into();
        assert_eq!(format_command(&command), r#"SET 订单:1 "" "it's \"好\"\n""#);
        command.extend((0..=255).map(|byte| Bytes::from(vec![byte, b'a'])));
        assert_eq!(split_line(format_command(&command)), Ok(command));
    }
}

//! Breaks crowded lines of Lua into rows of one statement, for scripts that libraries send on one line.
//! The script has compiled, so its tokens are enough to tell where statements start.

use std::ops::Range;

/// In a script of several lines, only longer ones are broken. The rest stand as their author meant.
const CROWDED_BYTES: usize = 120;
/// Deeper blocks are indented no further.
const DEEPEST: usize = 12;

/// A script as the stepper shows it.
#[derive(Clone)]
pub struct Layout {
    pub text: Vec<u8>,
    /// For each row of `text`, the line of the script that it is part of.
    pub lines: Vec<u32>,
}

impl Layout {
    /// `None` if no line needs breaking.
    pub(super) fn of(source: &[u8]) -> Option<Self> {
        let tokens = tokens(source);
        let is_one_line = !source[tokens.first()?.start..tokens.last()?.end].contains(&b'\n');
        let mut starts = statement_starts(source, &tokens).into_iter().peekable();
        let mut layout = Self { text: Vec::new(), lines: Vec::new() };
        let (mut end, mut is_changed) = (0, false);
        for (number, line) in (1..).zip(source.split_inclusive(|&byte| byte == b'\n')) {
            let mut copied = end;
            end += line.len();
            layout.lines.push(number);
            while let Some((at, depth)) = starts.next_if(|&(at, _)| at < end) {
                let before = source[copied..at].trim_ascii_end();
                if !before.is_empty() && (is_one_line || line.len() > CROWDED_BYTES) {
                    layout.text.extend([before, b"\n", &b"  ".repeat(depth.min(DEEPEST))].concat());
                    layout.lines.push(number);
                    (copied, is_changed) = (at, true);
                }
            }
            layout.text.extend(&source[copied..end]);
        }
        is_changed.then_some(layout)
    }

    pub(super) fn first_row_of(&self, line: u32) -> u32 {
        self.lines.partition_point(|&other| other < line) as u32 + 1
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Block,
    /// Between `for` or `while` and its `do`.
    LoopHeader,
    /// Between `function` and the end of its parameters.
    FunctionHeader,
    Table,
}

/// The offset of each token that deserves a row, with the depth of its block.
fn statement_starts(source: &[u8], tokens: &[Range<usize>]) -> Vec<(usize, usize)> {
    let (mut starts, mut open, mut depth) = (Vec::new(), Vec::new(), 0_usize);
    let (mut after_value, mut expects_statement) = (false, false);
    for range in tokens {
        let (token, innermost) = (&source[range.clone()], open.last().copied());
        let ends_header = matches!(
            (token, innermost),
            (b"do", Some(Open::LoopHeader)) | (b")", Some(Open::FunctionHeader))
        );
        let ends_block = matches!(token, b"end" | b"until" | b"else" | b"elseif");
        if ends_header || ends_block || token == b"}" {
            open.pop();
        }
        depth = depth.saturating_sub(ends_block.into());
        let is_operator = matches!(token, b"and" | b"or" | b"in" | b"then");
        // No expression has two values in a row, so the second starts a statement.
        let follows_statement = after_value && is_word(token) && !is_operator && !ends_header;
        if expects_statement || ends_block || follows_statement {
            starts.push((range.start, depth));
        }

        let starts_block = ends_header || matches!(token, b"do" | b"then" | b"else" | b"repeat");
        depth += usize::from(starts_block);
        open.extend(match token {
            _ if starts_block => Some(Open::Block),
            b"for" | b"while" => Some(Open::LoopHeader),
            b"function" => Some(Open::FunctionHeader),
            b"{" => Some(Open::Table),
            _ => None,
        });
        expects_statement = starts_block || token == b";" && innermost != Some(Open::Table);
        after_value = ends_value(token);
    }
    starts
}

fn is_word(token: &[u8]) -> bool {
    token[0].is_ascii_alphabetic() || token[0] == b'_'
}

fn ends_value(token: &[u8]) -> bool {
    match token {
        b"and" | b"or" | b"not" | b"in" | b"if" | b"elseif" | b"while" | b"until" | b"for" | b"local"
        | b"function" | b"return" => false,
        b")" | b"]" | b"}" | b"..." | [b'"' | b'\'' | b'0'..=b'9', ..] | [b'[', _, ..] => true,
        _ => is_word(token),
    }
}

/// Words, numbers, strings, `...` and single marks. Spaces, comments and the shebang are left out.
fn tokens(source: &[u8]) -> Vec<Range<usize>> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while at < source.len() {
        let rest = &source[at..];
        let run = |belongs: fn(&u8) -> bool| rest.iter().take_while(|byte| belongs(byte)).count();
        let (length, counts) = match rest {
            [b'#', b'!', ..] if at == 0 => (run(|&byte| byte != b'\n'), false),
            [b'-', b'-', comment @ ..] => {
                (long_bracket(comment).map_or_else(|| run(|&byte| byte != b'\n'), |length| length + 2), false)
            }
            [b' ' | b'\t'..=b'\r', ..] => (1, false),
            [b'"' | b'\'', ..] => (short_string(rest), true),
            [b'.', b'.', b'.', ..] => (3, true),
            [b'0'..=b'9', ..] => (run(|&byte| byte.is_ascii_alphanumeric() || byte == b'.'), true),
            _ if is_word(rest) => (run(|&byte| byte.is_ascii_alphanumeric() || byte == b'_'), true),
            _ => (long_bracket(rest).unwrap_or(1), true),
        };
        tokens.extend(counts.then_some(at..at + length));
        at += length;
    }
    tokens
}

fn short_string(text: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.get(at).filter(|&&byte| byte != text[0]) {
        at += if byte == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

/// The length of the `[[…]]` or `[=[…]=]` that `text` starts with.
fn long_bracket(text: &[u8]) -> Option<usize> {
    let level = text.strip_prefix(b"[")?.iter().take_while(|&&byte| byte == b'=').count();
    text.get(level + 1).filter(|&&byte| byte == b'[')?;
    let close = [b"]", &text[1..=level], b"]"].concat();
    Some(text.windows(close.len()).position(|window| window == close)? + close.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rows of `expected`, joined into one line, come apart into it again.
    #[track_caller]
    fn check(expected: &str) {
        let source = expected.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        let layout = Layout::of(source.as_bytes()).unwrap();
        assert_eq!(String::from_utf8_lossy(&layout.text), expected);
        assert_eq!(layout.lines, vec![1; expected.lines().count()]);
    }

    #[test]
    fn statements_get_a_row_with_or_without_semicolons() {
        check("local a, b = 1., -2e-3\na = a .. b;\nprint 'x'\nt[a].n = ...\nf{a; b}\nreturn not a or b;");
        check("local s = 'end; \\' if'\ns = [=[ ]] do ]=] --[[ then ]]\nreturn \"a\" -- b end");
    }

    #[test]
    fn blocks_are_indented() {
        check("if a then\n  f()\nelseif b and c then\n  return;\nelse\n  do\n    g()\n  end\nend;\nreturn 1");
        check(
            "for k, v in pairs(t) do\n  while v do\n    break\n  end\nend\nrepeat\n  n = n - 1\nuntil n < 0\nf()",
        );
        check("local function f(a, ...)\n  return a\nend\nsort(t, function(a, b)\n  return a < b\nend)\nf()");
        check("t = {a = function()\n  f();\n  g()\nend; b = 1}\nreturn t");
    }

    #[test]
    fn a_script_of_several_lines_keeps_all_but_the_crowded_ones() {
        assert!(Layout::of(b"if a then return 1 end\nreturn 2").is_none());
        assert!(Layout::of(b"return redis.call('get', KEYS[1]);\n").is_none());
        let crowded = format!("#!lua\r\nif a then b() end\r\n{}\r\nreturn 1", "count = count + 1 ".repeat(7));
        assert_eq!(Layout::of(crowded.as_bytes()).unwrap().lines, [1, 2, 3, 3, 3, 3, 3, 3, 3, 4]);
    }
}

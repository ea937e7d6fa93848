//! `cjson.decode`. It is as lax about numbers as Redis's, and names tokens as that does.

use std::ptr;

use super::{ARRAY_MARK, JsonSettings, OFF, ON, check_one_argument, settings};
use crate::buffer::Buffer;
use crate::limits::LUA_DATA_NESTING;
use crate::number::NumberText;
use crate::{Stack, Stop, readonly};
use redstep_base::number::read_double;

#[derive(Clone, Copy, PartialEq)]
enum Token {
    /// One of `{}[]:,`.
    Mark(u8),
    /// A string, number, boolean or null, which is now on the stack, and the name of its kind.
    Value(&'static str),
    End,
    Invalid(&'static str),
}

const STRING: Token = Token::Value("T_STRING");

struct Decoder<'a> {
    stack: Stack,
    text: &'a [u8],
    at: usize,
    /// Where the last token, or the mistake in it, is.
    token_at: usize,
    settings: JsonSettings,
}

pub(super) extern "C-unwind" fn decode(stack: Stack) -> i32 {
    check_one_argument(stack);
    let text = stack.check_bytes(1);
    if matches!(text, [0, _, ..] | [_, 0, ..]) {
        stack.fail(&[b"JSON parser does not support UTF-16 or UTF-32"]);
    }
    stack.charge(text.len() as u64);
    let mut decoder = Decoder { stack, text, at: 0, token_at: 0, settings: settings(stack) };
    let first = decoder.next();
    decoder.push_value(first, 0);
    match decoder.next() {
        Token::End => 1,
        token => decoder.reject("the end", token),
    }
}

impl Decoder<'_> {
    fn push_value(&mut self, token: Token, depth: i32) {
        match token {
            Token::Value(_) => {}
            Token::Mark(b'[') => self.push_array(depth + 1),
            Token::Mark(b'{') => self.push_object(depth + 1),
            _ => self.reject("value", token),
        }
    }

    fn push_array(&mut self, depth: i32) {
        let stack = self.stack;
        self.start_table(depth);
        if self.settings.mark_arrays == ON {
            stack.push_table(0, 1);
            stack.push_boolean(true);
            stack.set_field(-2, ARRAY_MARK);
            readonly::seal(stack);
            stack.set_metatable(-2);
        }
        let mut token = self.next();
        if token == Token::Mark(b']') {
            return;
        }
        for position in 1.. {
            self.push_value(token, depth);
            stack.set_item(-2, position);
            token = match self.next() {
                Token::Mark(b']') => return,
                Token::Mark(b',') => self.next(),
                token => self.reject("comma or array end", token),
            };
        }
    }

    fn push_object(&mut self, depth: i32) {
        self.start_table(depth);
        let mut token = self.next();
        if token == Token::Mark(b'}') {
            return;
        }
        loop {
            if token != STRING {
                self.reject("object key string", token);
            }
            token = match self.next() {
                Token::Mark(b':') => self.next(),
                token => self.reject("colon", token),
            };
            self.push_value(token, depth);
            self.stack.set(-3);
            token = match self.next() {
                Token::Mark(b'}') => return,
                Token::Mark(b',') => self.next(),
                token => self.reject("comma or object end", token),
            };
        }
    }

    fn start_table(&self, depth: i32) {
        if depth > self.settings.decode_depth || !self.stack.reserve(8) {
            let (depth, at) = (NumberText::integer(depth.into()), NumberText::integer(self.at as i64));
            self.stack.fail(&[b"Found too many nested data structures (", &depth, b") at character ", &at]);
        }
        if depth > LUA_DATA_NESTING as i32 {
            self.stack.stop(Stop::Nesting);
        }
        self.stack.push_table(0, 0);
    }

    fn reject(&self, expected: &str, token: Token) -> ! {
        let found = match token {
            Token::Mark(b'{') => "T_OBJ_BEGIN",
            Token::Mark(b'}') => "T_OBJ_END",
            Token::Mark(b'[') => "T_ARR_BEGIN",
            Token::Mark(b']') => "T_ARR_END",
            Token::Mark(b':') => "T_COLON",
            Token::Mark(_) => "T_COMMA",
            Token::End => "T_END",
            Token::Value(name) | Token::Invalid(name) => name,
        };
        let at = NumberText::integer(self.token_at as i64 + 1);
        self.stack.fail(&[
            b"Expected ",
            expected.as_bytes(),
            b" but found ",
            found.as_bytes(),
            b" at character ",
            &at,
        ])
    }

    fn next(&mut self) -> Token {
        let stack = self.stack;
        stack.charge(6);
        self.at += self.text[self.at..].iter().take_while(|byte| b" \t\n\r".contains(byte)).count();
        self.token_at = self.at;
        let (length, name) = match self.text[self.at..] {
            [] | [0, ..] => return Token::End,
            [mark @ (b'{' | b'}' | b'[' | b']' | b':' | b','), ..] => {
                self.at += 1;
                return Token::Mark(mark);
            }
            [b'"', ..] => return self.string(),
            [b't', b'r', b'u', b'e', ..] => {
                stack.push_boolean(true);
                (4, "T_BOOLEAN")
            }
            [b'f', b'a', b'l', b's', b'e', ..] => {
                stack.push_boolean(false);
                (5, "T_BOOLEAN")
            }
            [b'n', b'u', b'l', b'l', ..] => {
                stack.push_pointer(ptr::null());
                (4, "T_NULL")
            }
            _ => return self.number(),
        };
        self.at += length;
        Token::Value(name)
    }

    fn number(&mut self) -> Token {
        let rest = &self.text[self.at..];
        let unsigned = rest.strip_prefix(b"-").unwrap_or(rest);
        let is_word = |word: &[u8]| unsigned.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(word));
        let is_outside_json = rest[0] == b'+'
            || matches!(unsigned, [b'0', b'x' | b'X' | b'0'..=b'9', ..])
            || is_word(b"inf")
            || is_word(b"nan");
        let is_refused = is_outside_json && self.settings.decode_invalid == OFF;
        match rest[0] {
            b'-' | b'0'..=b'9' if is_refused => return Token::Invalid("invalid number"),
            b'-' | b'0'..=b'9' => {}
            _ if is_refused || !is_outside_json => return Token::Invalid("invalid token"),
            _ => {}
        }
        let Some((number, length)) = read_double(rest) else { return Token::Invalid("invalid number") };
        self.stack.charge(20);
        self.at += length;
        self.stack.push_number(number);
        Token::Value("T_NUMBER")
    }

    fn string(&mut self) -> Token {
        let output = Buffer::new(self.stack);
        self.at += 1;
        let problem = loop {
            let rest = &self.text[self.at..];
            let plain = rest.iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | 0)).count();
            output.add(&rest[..plain]);
            self.at += plain;
            let unescaped = match rest[plain..] {
                [b'"', ..] => {
                    self.at += 1;
                    output.finish();
                    return STRING;
                }
                [b'\\', b'u', ..] => match unicode_escape(&rest[plain..]) {
                    Some(character) => {
                        output.add(character.encode_utf8(&mut [0; 4]).as_bytes());
                        self.at += 6 * character.len_utf16();
                        continue;
                    }
                    None => break "invalid unicode escape code",
                },
                [b'\\', byte @ (b'"' | b'\\' | b'/'), ..] => byte,
                [b'\\', b'b', ..] => 0x08,
                [b'\\', b'f', ..] => 0x0c,
                [b'\\', b'n', ..] => b'\n',
                [b'\\', b'r', ..] => b'\r',
                [b'\\', b't', ..] => b'\t',
                [b'\\', ..] => break "invalid escape code",
                _ => break "unexpected end of string",
            };
            output.add_byte(unescaped);
            self.at += 2;
        };
        self.token_at = self.at;
        Token::Invalid(problem)
    }
}

/// The character that one `\uXXXX`, or a surrogate pair of them, stands for.
fn unicode_escape(text: &[u8]) -> Option<char> {
    let units = text.chunks_exact(6).map_while(|escape| {
        let mut digits = escape.strip_prefix(b"\\u")?.iter();
        digits.try_fold(0, |unit: u16, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    });
    char::decode_utf16(units).next()?.ok()
}

//! `string.format`.

use crate::Stack;
use crate::buffer::Buffer;
use crate::number::{NumberText, to_unsigned_long};

/// Enough for `%99.99f` of the largest number.
type LongText = NumberText<512>;

/// What stands between `%` and the letter of a conversion.
struct Modifiers<'a> {
    text: &'a [u8],
    width: usize,
    precision: Option<usize>,
}

pub(super) extern "C-unwind" fn format(stack: Stack) -> i32 {
    let (mut rest, argument_count) = (stack.check_bytes(1), stack.top());
    let output = Buffer::new(stack);
    let mut argument = 1;
    while let Some(percent) = rest.iter().position(|&byte| byte == b'%') {
        stack.charge(10);
        output.add(&rest[..percent]);
        rest = &rest[percent + 1..];
        if rest.first() == Some(&b'%') {
            output.add_byte(b'%');
        } else {
            argument += 1;
            if argument > argument_count {
                stack.bad_argument(argument, &[b"no value"]);
            }
            let modifiers = Modifiers::read(stack, rest);
            rest = &rest[modifiers.text.len()..];
            convert(stack, output, &modifiers, rest.first().copied().unwrap_or(0), argument);
        }
        rest = &rest[1..];
    }
    output.add(rest);
    output.finish();
    1
}

fn convert(stack: Stack, output: Buffer, modifiers: &Modifiers, letter: u8, argument: i32) {
    let add_long =
        |number| output.add(&LongText::long(stack, &modifiers.for_c(&[b'l', b'l', letter]), number));
    match letter {
        b'd' | b'i' if modifiers.text.is_empty() => {
            output.add(&NumberText::integer(stack.check_long(argument)))
        }
        b'd' | b'i' => add_long(stack.check_long(argument)),
        b'o' | b'u' | b'x' | b'X' => add_long(to_unsigned_long(stack.check_number(argument)) as i64),
        b'e' | b'E' | b'f' | b'g' | b'G' => {
            output.add(&LongText::float(stack, &modifiers.for_c(&[letter]), stack.check_number(argument)));
        }
        b'c' => match i32::try_from(stack.check_long(argument)).unwrap_or(0) as u8 {
            // Lua measures the item with `strlen`, which loses a NUL and all after it.
            0 if modifiers.is_left_aligned() => {}
            0 => output.add_repeated(b" ", modifiers.width.saturating_sub(1) as u64),
            byte => modifiers.pad(output, &[byte]),
        },
        b'q' => quote(stack, output, stack.check_bytes(argument)),
        b's' => {
            let whole = stack.check_bytes(argument);
            if modifiers.precision.is_none() && whole.len() >= 100 {
                return output.add(whole);
            }
            let limit = modifiers.precision.unwrap_or(usize::MAX);
            let length = whole.iter().take(limit).take_while(|&&byte| byte != 0).count();
            modifiers.pad(output, &whole[..length]);
        }
        0 => stack.fail(&[b"invalid option '%' to 'format'"]),
        _ => stack.fail(&[b"invalid option '%", &[letter], b"' to 'format'"]),
    }
}

fn quote(stack: Stack, output: Buffer, text: &[u8]) {
    stack.charge(2 * text.len() as u64);
    output.add_byte(b'"');
    for &byte in text {
        match byte {
            b'"' | b'\\' | b'\n' => output.add(&[b'\\', byte]),
            b'\r' => output.add(b"\\r"),
            0 => output.add(b"\\000"),
            _ => output.add_byte(byte),
        }
    }
    output.add_byte(b'"');
}

impl<'a> Modifiers<'a> {
    fn read(stack: Stack, text: &'a [u8]) -> Self {
        let mut length = text.iter().take_while(|byte| b"-+ #0".contains(byte)).count();
        if length > 5 {
            stack.fail(&[b"invalid format (repeated flags)"]);
        }
        let two_digits = |length: &mut usize| {
            let digits = text[*length..].iter().take(2).take_while(|byte| byte.is_ascii_digit());
            digits.fold(0, |number, digit| {
                *length += 1;
                number * 10 + usize::from(digit - b'0')
            })
        };
        let width = two_digits(&mut length);
        let precision = (text.get(length) == Some(&b'.')).then(|| {
            length += 1;
            two_digits(&mut length)
        });
        if text.get(length).is_some_and(u8::is_ascii_digit) {
            stack.fail(&[b"invalid format (width or precision too long)"]);
        }
        Self { text: &text[..length], width, precision }
    }

    /// The whole conversion, ended by NUL.
    fn for_c(&self, letters: &[u8]) -> [u8; 16] {
        let mut format = [0; 16];
        for (slot, &byte) in format.iter_mut().zip(b"%".iter().chain(self.text).chain(letters)) {
            *slot = byte;
        }
        format
    }

    fn is_left_aligned(&self) -> bool {
        self.text.contains(&b'-')
    }

    fn pad(&self, output: Buffer, text: &[u8]) {
        let padding = self.width.saturating_sub(text.len()) as u64;
        output.add_repeated(b" ", if self.is_left_aligned() { 0 } else { padding });
        output.add(text);
        output.add_repeated(b" ", if self.is_left_aligned() { padding } else { 0 });
    }
}

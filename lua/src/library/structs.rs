//! The `struct` library, with the sizes of a 64-bit, little-endian server on every host.

use crate::Stack;
use crate::buffer::Buffer;
use crate::number::{NumberText, to_long, to_unsigned_long};

const LARGEST_INTEGER: u64 = 32;
const NATIVE_ALIGNMENT: u64 = 8;

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Integer {
        signed: bool,
    },
    Float,
    Padding,
    /// `c`: as many bytes as its size or, for size 0, as many as there are.
    Chars,
    /// `s`: bytes up to a NUL.
    Terminated,
}

/// Reads a format string.
struct Layout<'a> {
    stack: Stack,
    rest: &'a [u8],
    big_endian: bool,
    alignment: u64,
}

pub(super) fn open(stack: Stack) {
    stack.push_table(0, 3);
    stack.register(&[("pack", pack), ("unpack", unpack), ("size", size)]);
}

extern "C-unwind" fn pack(stack: Stack) -> i32 {
    let mut layout = Layout::new(&stack);
    // The first missing argument is reported as nil.
    stack.push_nil();
    let output = Buffer::new(stack);
    let mut argument = 1;
    while let Some((field, size)) = layout.next() {
        output.add_repeated(&[0], layout.padding(output.len() as u64, field, size));
        argument += i32::from(field != Field::Padding);
        match field {
            Field::Integer { .. } => {
                let number = stack.check_number(argument);
                layout.add(
                    output,
                    if number < 0.0 { to_long(number) as u64 } else { to_unsigned_long(number) },
                    size,
                );
            }
            Field::Float if size == 4 => {
                layout.add(output, (stack.check_number(argument) as f32).to_bits().into(), 4)
            }
            Field::Float => layout.add(output, stack.check_number(argument).to_bits(), 8),
            Field::Padding => output.add_byte(0),
            Field::Chars | Field::Terminated => {
                let text = stack.check_bytes(argument);
                let Some(text) = (if size == 0 { Some(text) } else { text.get(..size as usize) }) else {
                    stack.bad_argument(argument + 1, &[b"string too short"])
                };
                output.add(text);
                output.add_repeated(&[0], (field == Field::Terminated).into());
            }
        }
    }
    output.finish();
    1
}

extern "C-unwind" fn unpack(stack: Stack) -> i32 {
    let mut layout = Layout::new(&stack);
    let data = stack.check_bytes(2);
    let Some(mut offset) = (stack.long_or(3, 1) as u64).checked_sub(1) else {
        stack.bad_argument(3, &[b"offset must be 1 or greater"])
    };
    let take = |offset: u64, size: u64| match offset.checked_add(size) {
        Some(end) if end <= data.len() as u64 => &data[offset as usize..end as usize],
        _ => stack.bad_argument(2, &[b"data string too short"]),
    };
    if !layout.rest.is_empty() {
        take(offset, 0);
    }
    let base = stack.top();
    while let Some((field, mut size)) = layout.next() {
        offset += layout.padding(offset, field, size);
        let bytes = take(offset, size);
        stack.require_room(2, c"too many results");
        match field {
            Field::Integer { signed: false } => stack.push_number(layout.read(bytes) as f64),
            Field::Integer { signed: true } => {
                let unused_bits = 64 - 8 * size.clamp(1, 8);
                stack.push_number(((layout.read(bytes) << unused_bits) as i64 >> unused_bits) as f64);
            }
            Field::Float if size == 4 => stack.push_number(f32::from_bits(layout.read(bytes) as u32).into()),
            Field::Float => stack.push_number(f64::from_bits(layout.read(bytes))),
            Field::Padding => {}
            Field::Chars => {
                if size == 0 {
                    if stack.top() == base || !stack.is_numeric(-1) {
                        stack.fail(&[b"format 'c0' needs a previous size"]);
                    }
                    size = to_unsigned_long(stack.number(-1));
                    stack.pop(1);
                }
                stack.push_bytes(take(offset, size));
            }
            Field::Terminated => {
                let rest = &data[offset as usize..];
                let Some(length) = rest.iter().position(|&byte| byte == 0) else {
                    stack.charge_bytes(rest.len());
                    stack.fail(&[b"unfinished string in data"])
                };
                stack.push_bytes(&rest[..length]);
                size = length as u64 + 1;
            }
        }
        stack.charge_bytes(size as usize);
        offset += size;
    }
    stack.push_number(offset as f64 + 1.0);
    stack.top() - base
}

extern "C-unwind" fn size(stack: Stack) -> i32 {
    let mut layout = Layout::new(&stack);
    let mut total = 0;
    while let Some((field, size)) = layout.next() {
        match (field, size) {
            (Field::Terminated, _) => stack.bad_argument(1, &[b"option 's' has no fixed size"]),
            (Field::Chars, 0) => stack.bad_argument(1, &[b"option 'c0' has no fixed size"]),
            _ => total += layout.padding(total, field, size) + size,
        }
    }
    stack.push_number(total as f64);
    1
}

impl<'a> Layout<'a> {
    fn new(stack: &'a Stack) -> Self {
        let rest = stack.check_c_text(1);
        stack.charge(10 + 8 * rest.len() as u64);
        Self { stack: *stack, rest, big_endian: false, alignment: 1 }
    }

    /// The next field and its size.
    fn next(&mut self) -> Option<(Field, u64)> {
        loop {
            let &letter = self.rest.split_off_first()?;
            let integer = Field::Integer { signed: letter.is_ascii_lowercase() };
            match letter {
                b'b' | b'B' => return Some((integer, 1)),
                b'h' | b'H' => return Some((integer, 2)),
                b'l' | b'L' | b'T' => return Some((integer, 8)),
                b'i' | b'I' => match self.number_or(4) {
                    size @ ..=LARGEST_INTEGER => return Some((integer, size)),
                    size => self.fail_on("integral size ", size, " is larger than limit of 32"),
                },
                b'f' => return Some((Field::Float, 4)),
                b'd' => return Some((Field::Float, 8)),
                b'x' => return Some((Field::Padding, 1)),
                b'c' => return Some((Field::Chars, self.number_or(1))),
                b's' => return Some((Field::Terminated, 0)),
                b'<' | b'>' => self.big_endian = letter == b'>',
                b'!' => match self.number_or(NATIVE_ALIGNMENT) {
                    alignment if alignment.is_power_of_two() => self.alignment = alignment,
                    alignment => self.fail_on("alignment ", alignment, " is not a power of 2"),
                },
                b' ' => {}
                _ => self.stack.bad_argument(1, &[b"invalid format option '", &[letter], b"'"]),
            }
        }
    }

    fn fail_on(&self, before: &str, number: u64, after: &str) -> ! {
        self.stack.fail(&[before.as_bytes(), &NumberText::integer(number as i64), after.as_bytes()])
    }

    fn number_or(&mut self, default: u64) -> u64 {
        let mut number = None;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            self.rest = rest;
            number = Some(number.unwrap_or(0) * 10 + u64::from(digit - b'0'));
            if number > Some(i32::MAX as u64) {
                self.stack.fail(&[b"integral size overflow"]);
            }
        }
        number.unwrap_or(default)
    }

    fn padding(&self, offset: u64, field: Field, size: u64) -> u64 {
        if size == 0 || field == Field::Chars {
            return 0;
        }
        let boundary = size.min(self.alignment);
        (boundary - (offset & (boundary - 1))) & (boundary - 1)
    }

    fn add(&self, output: Buffer, value: u64, size: u64) {
        let mut bytes = [0; LARGEST_INTEGER as usize];
        bytes[..8].copy_from_slice(&value.to_le_bytes());
        let bytes = &mut bytes[..size as usize];
        if self.big_endian {
            bytes.reverse();
        }
        output.add(bytes);
    }

    fn read(&self, bytes: &[u8]) -> u64 {
        let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) }
    }
}

//! The `cmsgpack` library. Like Redis's, it knows neither the `bin` nor the `ext` types.

use crate::buffer::Buffer;
use crate::limits::LUA_DATA_NESTING;
use crate::number::{NumberText, to_long};
use crate::{Kind, Stack, Stop, readonly};

/// Tables nested deeper are packed as nil, which also ends cycles.
const PACKED_NESTING: u32 = 16;
const VALUE_COST: u64 = 12;
const NIL: u8 = 0xc0;

pub(super) fn open(stack: Stack) {
    stack.push_table(0, 8);
    stack.register(&[
        ("pack", pack),
        ("unpack", unpack),
        ("unpack_one", unpack_one),
        ("unpack_limit", unpack_limit),
    ]);
    super::describe(
        stack,
        &[("_NAME", "cmsgpack"), ("_VERSION", "lua-cmsgpack 0.4.0"), ("_DESCRIPTION", "MessagePack for Lua")],
    );
}

extern "C-unwind" fn pack(stack: Stack) -> i32 {
    if stack.top() == 0 {
        stack.bad_argument(0, &[b"MessagePack pack needs input."]);
    }
    if !stack.reserve(stack.top()) {
        stack.bad_argument(0, &[b"Too many arguments for MessagePack pack."]);
    }
    let packer = Packer { stack, output: Buffer::new(stack) };
    for argument in 1..=stack.top() {
        stack.copy(argument);
        packer.pack_top(0);
    }
    packer.output.finish();
    1
}

#[derive(Clone, Copy)]
struct Packer {
    stack: Stack,
    output: Buffer,
}

impl Packer {
    /// Packs and pops the value on top.
    fn pack_top(self, depth: u32) {
        let Self { stack, output } = self;
        stack.charge(VALUE_COST);
        match stack.kind(-1) {
            Kind::Boolean => output.add_byte(0xc2 + u8::from(stack.is_true(-1))),
            Kind::Number => self.pack_number(stack.number(-1)),
            Kind::String => {
                let text = stack.check_bytes(-1);
                match text.len() as u64 {
                    length @ ..32 => output.add_byte(0xa0 | length as u8),
                    length @ ..256 => self.add(0xd9, length, 1),
                    length => self.add_length(0xda, length),
                }
                output.add(text);
            }
            Kind::Table if depth < PACKED_NESTING => self.pack_table(depth + 1),
            _ => output.add_byte(NIL),
        }
        stack.pop(1);
    }

    fn pack_number(self, number: f64) {
        let integer = to_long(number);
        if integer as f64 != number {
            return match number as f32 {
                narrow if f64::from(narrow) == number => self.add(0xca, narrow.to_bits().into(), 4),
                _ if number.is_nan() => self.add(0xcb, f64::NAN.copysign(-1.0).to_bits(), 8),
                _ => self.add(0xcb, number.to_bits(), 8),
            };
        }
        let (tag, size) = match integer {
            -32..=0x7f => return self.output.add_byte(integer as u8),
            0x80..=0xff => (0xcc, 1),
            0x100..=0xffff => (0xcd, 2),
            0x1_0000..=0xffff_ffff => (0xce, 4),
            0x1_0000_0000.. => (0xcf, 8),
            -0x80..=-33 => (0xd0, 1),
            -0x8000..=-0x81 => (0xd1, 2),
            -0x8000_0000..=-0x8001 => (0xd2, 4),
            _ => (0xd3, 8),
        };
        self.add(tag, integer as u64, size);
    }

    fn pack_table(self, depth: u32) {
        let (stack, table) = (self.stack, self.stack.top());
        stack.require_room(6, c"in function mp_encode_lua_table");
        readonly::look_through(stack, table);
        stack.charge_estimate(stack.capacity(table));
        let (mut count, mut highest) = (0, Some(0));
        stack.push_nil();
        while stack.next(table) {
            stack.pop(1);
            count += 1;
            highest =
                highest.zip(super::json::array_index(stack, -1)).map(|(highest, index)| index.max(highest));
        }
        let is_array = highest == Some(count);
        match (is_array, count as u64) {
            (true, count @ ..16) => self.output.add_byte(0x90 | count as u8),
            (false, count @ ..16) => self.output.add_byte(0x80 | count as u8),
            (true, count) => self.add_length(0xdc, count),
            (false, count) => self.add_length(0xde, count),
        }
        if is_array {
            for position in 1..=count {
                stack.get_item(table, position);
                self.pack_top(depth);
            }
        } else {
            stack.push_nil();
            while stack.next(table) {
                stack.copy(-2);
                self.pack_top(depth);
                self.pack_top(depth);
            }
        }
    }

    /// A 16-bit length after `tag`, or a 32-bit one after the next tag.
    fn add_length(self, tag: u8, length: u64) {
        if length <= 0xffff { self.add(tag, length, 2) } else { self.add(tag + 1, length, 4) }
    }

    fn add(self, tag: u8, value: u64, size: usize) {
        self.output.add_byte(tag);
        self.output.add(&value.to_be_bytes()[8 - size..]);
    }
}

extern "C-unwind" fn unpack(stack: Stack) -> i32 {
    unpack_values(stack, 0, 0)
}

extern "C-unwind" fn unpack_one(stack: Stack) -> i32 {
    unpack_values(stack, 1, stack.int_or(2, 0))
}

extern "C-unwind" fn unpack_limit(stack: Stack) -> i32 {
    unpack_values(stack, stack.check_int(2), stack.int_or(3, 0))
}

/// Unless all is asked for, the first result is the offset of the rest, or -1 at the end.
fn unpack_values(stack: Stack, limit: i32, offset: i32) -> i32 {
    let input = stack.check_bytes(1);
    stack.set_top(1);
    let (offset_text, length_text) =
        (NumberText::integer(offset.into()), NumberText::integer(input.len() as i64));
    if offset < 0 || limit < 0 {
        // Redis prints the length where it says "limit".
        stack.fail(&[
            b"Invalid request to unpack with offset of ",
            &offset_text,
            b" and limit of ",
            &length_text,
            b".",
        ]);
    }
    let Some(rest) = input.get(offset as usize..) else {
        stack.fail(&[b"Start offset ", &offset_text, b" greater than input length ", &length_text, b"."])
    };
    let wants_all = limit == 0 && offset == 0;
    let mut unpacker = Unpacker { stack, rest };
    while !unpacker.rest.is_empty() && (wants_all || stack.top() <= limit) {
        unpacker.push_value(0);
    }
    if wants_all {
        return stack.top() - 1;
    }
    stack.push_number(if unpacker.rest.is_empty() {
        -1.0
    } else {
        (input.len() - unpacker.rest.len()) as f64
    });
    stack.replace(1);
    stack.top()
}

struct Unpacker<'a> {
    stack: Stack,
    rest: &'a [u8],
}

impl<'a> Unpacker<'a> {
    fn push_value(&mut self, depth: u32) {
        let stack = self.stack;
        if depth > LUA_DATA_NESTING {
            stack.stop(Stop::Nesting);
        }
        stack.charge(VALUE_COST);
        stack.require_room(2, c"too many return values at once; use unpack_one or unpack_limit instead.");
        let tag = self.take(1)[0];
        match tag {
            NIL => stack.push_nil(),
            0xc2 | 0xc3 => stack.push_boolean(tag == 0xc3),
            0x00..=0x7f | 0xe0..=0xff => stack.push_number((tag as i8).into()),
            0xca => stack.push_number(f32::from_bits(self.read(4) as u32).into()),
            0xcb => stack.push_number(f64::from_bits(self.read(8))),
            // Redis reads the largest unsigned integers as negative.
            0xcc..=0xcf => stack.push_number(self.read(1 << (tag - 0xcc)) as i64 as f64),
            0xd0..=0xd3 => {
                let size = 1 << (tag - 0xd0);
                let unused_bits = 64 - 8 * size;
                stack.push_number(((self.read(size) << unused_bits) as i64 >> unused_bits) as f64);
            }
            0xa0..=0xbf | 0xd9..=0xdb => {
                let length = if tag < NIL { (tag & 0x1f).into() } else { self.read(1 << (tag - 0xd9)) };
                let text = self.take(length);
                stack.charge_bytes(text.len());
                stack.push_bytes(text);
            }
            0x80..=0x9f | 0xdc..=0xdf => {
                let count = if tag < NIL { (tag & 0x0f).into() } else { self.read(2 << (tag & 1)) };
                stack.push_table(0, 0);
                for position in 1..=count {
                    match tag {
                        0x90..=0x9f | 0xdc | 0xdd => stack.push_number(position as f64),
                        _ => self.push_value(depth + 1),
                    }
                    self.push_value(depth + 1);
                    stack.set(-3);
                }
            }
            _ => stack.fail(&[b"Bad data format in input."]),
        }
    }

    fn take(&mut self, length: u64) -> &'a [u8] {
        let bytes = usize::try_from(length).ok().and_then(|length| self.rest.split_off(..length));
        bytes.unwrap_or_else(|| self.stack.fail(&[b"Missing bytes in input."]))
    }

    fn read(&mut self, size: u64) -> u64 {
        self.take(size).iter().fold(0, |value, &byte| value << 8 | u64::from(byte))
    }
}

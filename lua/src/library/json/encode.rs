//! `cjson.encode`.

use super::{ARRAY_MARK, JsonSettings, NULL, OFF, ON, array_index, check_one_argument, settings};
use crate::buffer::Buffer;
use crate::limits::LUA_DATA_NESTING;
use crate::number::NumberText;
use crate::{Kind, Stack, Stop, readonly};

struct Encoder {
    stack: Stack,
    output: Buffer,
    settings: JsonSettings,
}

pub(super) extern "C-unwind" fn encode(stack: Stack) -> i32 {
    check_one_argument(stack);
    let encoder = Encoder { stack, output: Buffer::new(stack), settings: settings(stack) };
    encoder.add_top(0);
    encoder.output.finish();
    1
}

impl Encoder {
    /// Encodes and pops the value on top, which is inside `depth` tables.
    fn add_top(&self, depth: i32) {
        let Self { stack, output, .. } = *self;
        stack.charge(16);
        match stack.kind(-1) {
            Kind::Nil | Kind::Pointer => output.add(b"null"),
            Kind::Boolean => output.add(if stack.is_true(-1) { b"true" } else { b"false" }),
            Kind::Number => self.add_number(-1),
            Kind::String => self.add_string(-1),
            Kind::Table => self.add_table(depth + 1),
            _ => self.refuse(-1, "type not supported"),
        }
        stack.pop(1);
    }

    fn refuse(&self, index: i32, reason: &str) -> ! {
        self.stack.fail(&[
            b"Cannot serialise ",
            self.stack.type_name(index).as_bytes(),
            b": ",
            reason.as_bytes(),
        ])
    }

    fn add_number(&self, index: i32) {
        let number = self.stack.number(index);
        match (self.settings.encode_invalid, self.settings.precision as u8) {
            (OFF, _) if !number.is_finite() => self.refuse(index, "must not be NaN or Inf"),
            (NULL, _) if !number.is_finite() => self.output.add(b"null"),
            _ if number.is_nan() => self.output.add(b"nan"),
            (_, 14) => self.output.add(&NumberText::plain(self.stack, number)),
            (_, digits) => {
                let format = [b'%', b'.', b'0' + digits / 10, b'0' + digits % 10, b'g', 0];
                self.output.add(&NumberText::<32>::float(self.stack, &format, number));
            }
        }
    }

    fn add_string(&self, index: i32) {
        let output = self.output;
        let mut rest = self.stack.check_bytes(index);
        output.add_byte(b'"');
        while let Some(special) =
            rest.iter().position(|byte| matches!(byte, ..b' ' | b'"' | b'/' | b'\\' | 0x7f))
        {
            self.stack.charge(4);
            output.add(&rest[..special]);
            let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit)];
            match rest[special] {
                byte @ (b'"' | b'/' | b'\\') => output.add(&[b'\\', byte]),
                0x08 => output.add(b"\\b"),
                0x0c => output.add(b"\\f"),
                b'\n' => output.add(b"\\n"),
                b'\r' => output.add(b"\\r"),
                b'\t' => output.add(b"\\t"),
                byte => output.add(&[b'\\', b'u', b'0', b'0', hex(byte >> 4), hex(byte & 15)]),
            }
            rest = &rest[special + 1..];
        }
        output.add(rest);
        output.add_byte(b'"');
    }

    fn add_table(&self, depth: i32) {
        let Self { stack, output, .. } = *self;
        if depth > self.settings.encode_depth || !stack.reserve(6) {
            stack.fail(&[b"Cannot serialise, excessive nesting (", &NumberText::integer(depth.into()), b")"]);
        }
        if depth > LUA_DATA_NESTING as i32 {
            stack.stop(Stop::Nesting);
        }
        let table = stack.top();
        readonly::look_through(stack, table);
        stack.charge_estimate(stack.capacity(table));
        if let Some(length) = self.array_length(table) {
            output.add_byte(b'[');
            for position in 1..=length {
                output.add(if position == 1 { b"" } else { b"," });
                stack.get_item(table, position);
                self.add_top(depth);
            }
            return output.add_byte(b']');
        }
        output.add_byte(b'{');
        let mut separator: &[u8] = b"";
        stack.push_nil();
        while stack.next(table) {
            output.add(std::mem::replace(&mut separator, b","));
            self.add_key();
            self.add_top(depth);
        }
        output.add_byte(b'}');
    }

    fn add_key(&self) {
        match self.stack.kind(-2) {
            Kind::String => self.add_string(-2),
            Kind::Number => {
                self.output.add_byte(b'"');
                self.add_number(-2);
                self.output.add_byte(b'"');
            }
            _ => self.refuse(-2, "table key must be a number or string"),
        }
        self.output.add_byte(b':');
    }

    /// The length to encode the table with, if it is an array rather than an object.
    fn array_length(&self, table: i32) -> Option<i32> {
        let Self { stack, settings, .. } = *self;
        if stack.push_metatable(table) {
            readonly::look_through(stack, table + 1);
            stack.get_field(-1, ARRAY_MARK);
            let is_marked = stack.is_true(-1);
            stack.pop(2);
            if is_marked {
                return Some(stack.length(table) as i32);
            }
        }
        let (mut count, mut highest) = (0, 0);
        stack.push_nil();
        while stack.next(table) {
            let Some(index) = array_index(stack, -2) else {
                stack.pop(2);
                return None;
            };
            stack.pop(1);
            count += 1;
            highest = index.max(highest);
        }
        let is_sparse = settings.sparse_ratio > 0
            && i64::from(highest) > count * i64::from(settings.sparse_ratio)
            && highest > settings.sparse_safe_length;
        if is_sparse && settings.sparse_as_object != ON {
            self.refuse(table, "excessively sparse array");
        }
        (highest > 0 && !is_sparse).then_some(highest)
    }
}

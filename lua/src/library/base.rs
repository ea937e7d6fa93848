//! The global functions.

use std::ffi::CStr;

use mlua::ffi;

use super::{call_stock, control, push_stock, wrap};
use crate::buffer::Buffer;
use crate::number::NumberText;
use crate::{Carried, Kind, Stack, internals, readonly};
use redstep_base::number::read_double;

/// The registry's weak table of objects and their serial numbers.
const ADDRESSES: &str = "redstep.addresses";
/// What `collectgarbage("count")` says. The true figure depends on the host and on earlier scripts.
const REPORTED_KILOBYTES: f64 = 64.0;

pub(super) fn open(stack: Stack) {
    push_stock(stack, ffi::luaopen_base);
    for name in ["dofile", "loadfile", "print", "getfenv", "setfenv", "newproxy"] {
        stack.push_nil();
        stack.set_field(-2, name);
    }
    wrap(
        stack,
        &[
            ("rawget", rawget),
            ("rawset", rawset),
            ("getmetatable", getmetatable),
            ("setmetatable", setmetatable),
        ],
    );
    stack.register(&[
        ("pcall", control::pcall),
        ("xpcall", control::xpcall),
        ("tostring", tostring),
        ("tonumber", tonumber),
        ("unpack", unpack),
        ("next", next),
        ("loadstring", loadstring),
        ("load", load),
        ("collectgarbage", collectgarbage),
        ("gcinfo", gcinfo),
    ]);
    stack.get_field(-1, "next");
    stack.push_native(pairs, 1);
    stack.set_field(-2, "pairs");
    stack.pop(1);
    forget_addresses(stack);
}

pub(crate) fn forget_addresses(stack: Stack) {
    stack.push_table(0, 0);
    stack.push_table(0, 1);
    super::describe(stack, &[("__mode", "k")]);
    stack.set_metatable(-2);
    stack.set_field(Stack::REGISTRY, ADDRESSES);
}

extern "C-unwind" fn rawget(stack: Stack) -> i32 {
    stack.check_table(1);
    readonly::look_through(stack, 1);
    call_stock(stack)
}

extern "C-unwind" fn rawset(stack: Stack) -> i32 {
    stack.check_table(1);
    readonly::refuse(stack, 1);
    call_stock(stack)
}

extern "C-unwind" fn getmetatable(stack: Stack) -> i32 {
    stack.check_any(1);
    readonly::look_through(stack, 1);
    call_stock(stack)
}

extern "C-unwind" fn setmetatable(stack: Stack) -> i32 {
    stack.check_table(1);
    readonly::refuse(stack, 1);
    call_stock(stack)
}

extern "C-unwind" fn pairs(stack: Stack) -> i32 {
    stack.check_table(1);
    stack.copy(Stack::upvalue(1));
    stack.copy(1);
    stack.push_nil();
    3
}

/// Charges for empty slots, of which a table that was once large may have millions.
extern "C-unwind" fn next(stack: Stack) -> i32 {
    stack.check_table(1);
    stack.set_top(2);
    readonly::look_through(stack, 1);
    if stack.kind(2) == Kind::Nil {
        stack.charge_estimate(internals::empty_slots(stack, 1).take_while(|&empty| empty).count() as u64);
    }
    if stack.next(1) {
        return 2;
    }
    stack.charge_estimate(stack.capacity(1) / 2);
    stack.push_nil();
    1
}

extern "C-unwind" fn unpack(stack: Stack) -> i32 {
    stack.check_table(1);
    let (first, last) = (stack.int_or(2, 1), stack.int_or(3, stack.length(1) as i32));
    let count = (i64::from(last) - i64::from(first) + 1).clamp(0, i32::MAX.into()) as i32;
    if !stack.reserve(count) {
        stack.fail(&[b"too many results to unpack"]);
    }
    stack.charge(2 * count as u64);
    (first..=last).for_each(|position| stack.get_item(1, position));
    count
}

extern "C-unwind" fn tostring(stack: Stack) -> i32 {
    stack.check_any(1);
    stack.set_top(1);
    // SAFETY: the value exists, and there is room for the result.
    if unsafe { ffi::luaL_callmeta(stack.raw(), 1, c"__tostring".as_ptr()) } == 0 {
        stack.push_description(1);
    }
    1
}

impl Stack {
    /// Pushes what `tostring` gives for a value without `__tostring`, at an absolute index.
    pub fn push_description(self, index: i32) {
        match self.kind(index) {
            Kind::String => self.copy(index),
            Kind::Number => self.push_bytes(&NumberText::plain(self, self.number(index))),
            Kind::Absent | Kind::Nil => self.push_bytes(b"nil"),
            Kind::Boolean => self.push_bytes(if self.is_true(index) { b"true" } else { b"false" }),
            // `cjson.null` is the only one.
            Kind::Pointer => self.push_bytes(b"userdata: (nil)"),
            Kind::Table | Kind::Function | Kind::Userdata | Kind::Thread => {
                let address = NumberText::<32>::long(self, b"%012llx\0", serial_number(self, index));
                self.push_joined(&[self.type_name(index).as_bytes(), b": 0x", &address]);
            }
        }
    }
}

fn serial_number(stack: Stack, object: i32) -> i64 {
    stack.get_field(Stack::REGISTRY, ADDRESSES);
    stack.copy(object);
    stack.get(-2);
    let mut serial = stack.number(-1);
    if serial == 0.0 {
        let carried = &stack.host().carried;
        carried.update(|carried| Carried { addresses: carried.addresses.wrapping_add(1), ..carried });
        serial = carried.get().addresses.into();
        stack.copy(object);
        stack.push_number(serial);
        stack.set(-4);
    }
    stack.pop(2);
    serial as i64
}

extern "C-unwind" fn tonumber(stack: Stack) -> i32 {
    let number = match stack.int_or(2, 10) {
        10 => {
            stack.check_any(1);
            read_decimal(stack)
        }
        base => {
            let text = stack.check_c_text(1);
            if !(2..=36).contains(&base) {
                stack.bad_argument(2, &[b"base out of range"]);
            }
            stack.charge(text.len() as u64);
            read_in_base(text, base as u32)
        }
    };
    match number {
        Some(number) => stack.push_number(number),
        None => stack.push_nil(),
    }
    1
}

fn read_decimal(stack: Stack) -> Option<f64> {
    if stack.kind(1) == Kind::String {
        let text = stack.check_bytes(1);
        stack.charge(20 + 2 * text.len() as u64);
        // Lua itself would read the text twice.
        if let Some((number, _)) = read_double(text).filter(|&(_, length)| length == text.len()) {
            return Some(number);
        }
    }
    stack.is_numeric(1).then(|| stack.number(1))
}

/// C's `strtoul` with 64 bits, between optional spaces.
fn read_in_base(text: &[u8], base: u32) -> Option<f64> {
    let is_space = |byte: &u8| super::pattern::is_space(*byte);
    let text = &text
        [text.iter().position(|byte| !is_space(byte))?..=text.iter().rposition(|byte| !is_space(byte))?];
    let digits = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    let digits = match digits {
        [b'0', b'x' | b'X', rest @ ..] if base == 16 => rest,
        _ => digits,
    };
    let mut value = Some(0u64);
    for &digit in digits {
        let digit = char::from(digit).to_digit(base)?;
        value = value.and_then(|value| value.checked_mul(base.into())?.checked_add(digit.into()));
    }
    let value = value.map_or(u64::MAX, |value| if text[0] == b'-' { value.wrapping_neg() } else { value });
    (!digits.is_empty()).then_some(value as f64)
}

extern "C-unwind" fn loadstring(stack: Stack) -> i32 {
    let source = stack.check_bytes(1);
    compile(stack, source, if stack.is_missing(2) { 1 } else { 2 })
}

extern "C-unwind" fn load(stack: Stack) -> i32 {
    stack.set_top(2);
    if stack.is_missing(2) {
        stack.push_bytes(b"=(load)");
        stack.replace(2);
    }
    stack.check_bytes(2);
    stack.check_function(1);
    stack.push_native(read_pieces, 0);
    stack.copy(1);
    if !control::catching(stack, || stack.try_call(1, 1, 0)) {
        return load_failure(stack);
    }
    compile(stack, stack.check_bytes(3), 2)
}

/// Joins what the reader function in the first argument returns.
extern "C-unwind" fn read_pieces(stack: Stack) -> i32 {
    let source = Buffer::new(stack);
    loop {
        stack.charge(10);
        stack.copy(1);
        stack.call(0, 1);
        match stack.bytes(-1) {
            Some(piece) if !piece.is_empty() => source.add(piece),
            None if !stack.is_missing(-1) => stack.fail(&[b"reader function must return a string"]),
            _ => break,
        }
        stack.pop(1);
    }
    source.finish();
    1
}

fn compile(stack: Stack, source: &[u8], name_index: i32) -> i32 {
    stack.charge(300 + 10 * source.len() as u64);
    // SAFETY: Lua ends every string with NUL.
    let name = unsafe { CStr::from_ptr(stack.check_bytes(name_index).as_ptr().cast()) };
    if control::catching(stack, || stack.compile(source, name)) { 1 } else { load_failure(stack) }
}

fn load_failure(stack: Stack) -> i32 {
    stack.push_nil();
    stack.insert(-2);
    2
}

/// Tuning is accepted and ignored, as it would outlast the script.
extern "C-unwind" fn collectgarbage(stack: Stack) -> i32 {
    let option = if stack.is_missing(1) { b"collect" } else { stack.check_c_text(1) };
    if matches!(option, b"collect" | b"step") {
        stack.charge_estimate(stack.host().memory.collect(stack) as u64 / 4);
    }
    match option {
        b"collect" | b"stop" | b"restart" => stack.push_number(0.0),
        b"step" => stack.push_boolean(true),
        b"count" => stack.push_number(REPORTED_KILOBYTES),
        b"setpause" | b"setstepmul" => stack.push_number(200.0),
        _ => stack.bad_argument(1, &[b"invalid option '", option, b"'"]),
    }
    1
}

extern "C-unwind" fn gcinfo(stack: Stack) -> i32 {
    stack.push_number(REPORTED_KILOBYTES);
    1
}

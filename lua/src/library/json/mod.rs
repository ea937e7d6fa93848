//! The `cjson` library and its settings.

mod decode;
mod encode;

use std::ptr;

use mlua::ffi;

use crate::number::NumberText;
use crate::{Carried, Kind, Native, Stack};

/// The metatable field that makes a table an array even when it is empty.
const ARRAY_MARK: &str = "__is_cjson_array";

/// The values of the switches, and `Null` for `encode_invalid_numbers` alone.
const SWITCH_NAMES: [&[u8]; 3] = [b"off", b"on", b"null"];
const OFF: i32 = 0;
const ON: i32 = 1;
const NULL: i32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JsonSettings {
    sparse_as_object: i32,
    sparse_ratio: i32,
    sparse_safe_length: i32,
    encode_depth: i32,
    decode_depth: i32,
    precision: i32,
    keep_buffer: i32,
    encode_invalid: i32,
    decode_invalid: i32,
    mark_arrays: i32,
}

impl Default for JsonSettings {
    fn default() -> Self {
        Self {
            sparse_as_object: OFF,
            sparse_ratio: 2,
            sparse_safe_length: 10,
            encode_depth: 1000,
            decode_depth: 1000,
            precision: 14,
            keep_buffer: ON,
            encode_invalid: OFF,
            decode_invalid: ON,
            mark_arrays: OFF,
        }
    }
}

pub(super) fn open(stack: Stack) {
    stack.push_nil();
    push_module(stack);
}

/// `cjson.new()`: a module with settings of its own.
extern "C-unwind" fn new(stack: Stack) -> i32 {
    stack.charge(500);
    // SAFETY: the block is large and aligned enough, and the settings need no dropping.
    unsafe {
        let block = ffi::lua_newuserdata(stack.raw(), size_of::<JsonSettings>());
        block.cast::<JsonSettings>().write(JsonSettings::default());
    }
    push_module(stack);
    1
}

/// Replaces the settings on top, or nil for the VM's own, with a module that uses them.
fn push_module(stack: Stack) {
    let functions: [(&str, Native); 11] = [
        ("encode", encode::encode),
        ("decode", decode::decode),
        ("new", new),
        ("encode_sparse_array", encode_sparse_array),
        ("encode_max_depth", encode_max_depth),
        ("decode_max_depth", decode_max_depth),
        ("encode_number_precision", encode_number_precision),
        ("encode_keep_buffer", encode_keep_buffer),
        ("encode_invalid_numbers", encode_invalid_numbers),
        ("decode_invalid_numbers", decode_invalid_numbers),
        ("decode_array_with_array_mt", decode_array_with_array_mt),
    ];
    stack.push_table(0, 14);
    for (name, function) in functions {
        stack.copy(-2);
        stack.push_native(function, 1);
        stack.set_field(-2, name);
    }
    stack.push_pointer(ptr::null());
    stack.set_field(-2, "null");
    super::describe(stack, &[("_NAME", "cjson"), ("_VERSION", "2.1.0")]);
    stack.remove(-2);
}

/// The settings of a module made by `cjson.new`, which live as long as its functions.
fn own_settings(stack: &mut Stack) -> Option<&mut JsonSettings> {
    // SAFETY: the upvalue is nil or the block that `new` filled. Callers use it at once.
    unsafe { ffi::lua_touserdata(stack.raw(), Stack::upvalue(1)).cast::<JsonSettings>().as_mut() }
}

fn settings(mut stack: Stack) -> JsonSettings {
    own_settings(&mut stack).copied().unwrap_or_else(|| stack.host().carried.get().json)
}

/// What a setting may be.
#[derive(Clone, Copy)]
enum Allowed {
    /// A boolean or one of the first so many `SWITCH_NAMES`.
    Switch(usize),
    Between(i32, i32),
}

type Setting = (fn(&mut JsonSettings) -> &mut i32, Allowed);

const SWITCH: Allowed = Allowed::Switch(2);

/// Changes each setting whose argument is not nil, and returns them all.
fn configure(mut stack: Stack, wanted: &[Setting]) -> i32 {
    let count = wanted.len() as i32;
    if stack.top() > count {
        stack.bad_argument(count + 1, &[b"found too many arguments"]);
    }
    stack.set_top(count);
    for (argument, &(field, allowed)) in (1..).zip(wanted) {
        let mut json = settings(stack);
        let value = field(&mut json);
        if !stack.is_missing(argument) {
            *value = read_setting(stack, argument, allowed);
        }
        match (allowed, *value) {
            (Allowed::Switch(_), NULL) => stack.push_bytes(SWITCH_NAMES[NULL as usize]),
            (Allowed::Switch(_), value) => stack.push_boolean(value == ON),
            (Allowed::Between(..), value) => stack.push_number(value.into()),
        }
        match own_settings(&mut stack) {
            Some(own) => *own = json,
            None => stack.host().carried.update(|carried| Carried { json, ..carried }),
        }
    }
    count
}

fn read_setting(stack: Stack, argument: i32, allowed: Allowed) -> i32 {
    match allowed {
        Allowed::Switch(_) if stack.kind(argument) == Kind::Boolean => stack.is_true(argument).into(),
        Allowed::Switch(choices) => {
            let name = stack.check_c_text(argument);
            match SWITCH_NAMES[..choices].iter().position(|&choice| choice == name) {
                Some(value) => value as i32,
                None => stack.bad_argument(argument, &[b"invalid option '", name, b"'"]),
            }
        }
        Allowed::Between(least, most) => match stack.check_int(argument) {
            value if (least..=most).contains(&value) => value,
            _ => {
                let [least, most] = [least, most].map(|bound| NumberText::integer(bound.into()));
                stack.bad_argument(1, &[b"expected integer between ", &least, b" and ", &most])
            }
        },
    }
}

extern "C-unwind" fn encode_sparse_array(stack: Stack) -> i32 {
    let count = Allowed::Between(0, i32::MAX);
    configure(
        stack,
        &[
            (|json| &mut json.sparse_as_object, SWITCH),
            (|json| &mut json.sparse_ratio, count),
            (|json| &mut json.sparse_safe_length, count),
        ],
    )
}

extern "C-unwind" fn encode_max_depth(stack: Stack) -> i32 {
    configure(stack, &[(|json| &mut json.encode_depth, Allowed::Between(1, i32::MAX))])
}

extern "C-unwind" fn decode_max_depth(stack: Stack) -> i32 {
    configure(stack, &[(|json| &mut json.decode_depth, Allowed::Between(1, i32::MAX))])
}

extern "C-unwind" fn encode_number_precision(stack: Stack) -> i32 {
    configure(stack, &[(|json| &mut json.precision, Allowed::Between(1, 14))])
}

extern "C-unwind" fn encode_keep_buffer(stack: Stack) -> i32 {
    configure(stack, &[(|json| &mut json.keep_buffer, SWITCH)])
}

extern "C-unwind" fn encode_invalid_numbers(stack: Stack) -> i32 {
    configure(stack, &[(|json| &mut json.encode_invalid, Allowed::Switch(3))])
}

extern "C-unwind" fn decode_invalid_numbers(stack: Stack) -> i32 {
    configure(stack, &[(|json| &mut json.decode_invalid, SWITCH)])
}

extern "C-unwind" fn decode_array_with_array_mt(stack: Stack) -> i32 {
    configure(stack, &[(|json| &mut json.mark_arrays, SWITCH)])
}

fn check_one_argument(stack: Stack) {
    if stack.top() != 1 {
        stack.bad_argument(1, &[b"expected 1 argument"]);
    }
}

/// The key at `index`, if it could be the index of an array.
pub(super) fn array_index(stack: Stack, index: i32) -> Option<i32> {
    let key = (stack.kind(index) == Kind::Number).then(|| stack.number(index))?;
    (key >= 1.0 && f64::from(key as i32) == key).then_some(key as i32)
}

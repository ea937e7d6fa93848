//! Walks everything that a suspended coroutine can reach, so that equal ones can be recognised.
//!
//! Lua's public interface cannot do this: it hides the instruction at which a call waits, whether two
//! closures share an upvalue, and the layout that decides a table's length and order.
//!
//! Every `unsafe` block here reads objects that are reachable from a value on the stack, through
//! the mirrored layouts, while no Lua runs.

use std::ffi::{c_int, c_void};
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::slice;

use mlua::ffi;
use redstep_base::Order;
use rustc_hash::FxHashMap;

use super::{Closure, Prototype, Table, Text, Thread, Upvalue, Value, liveness};
use crate::Stack;
use redstep_base::fingerprint::{Fingerprinter, Masked};

/// Past this many values, a walk costs more than recognising its coroutine would save.
const MOST_VALUES: usize = 100_000;
/// Lua's tag for an upvalue, which is no value of its own.
const UPVALUE: c_int = 10;

#[repr(C)]
pub(super) struct NativeClosure {
    pub closure: Closure,
    pub upvalues: [Value; 0],
}

type Object = *const c_void;

/// Objects that all coroutines share and none can change. A walk stops at them.
#[derive(Default)]
pub struct Shared(FxHashMap<Object, u32>);

/// What a walk saw of a coroutine.
pub struct Portrait {
    /// Equal only for coroutines that will behave alike, but for their tokens. `None` if it holds too much to tell.
    pub state: Option<Masked>,
    /// Stands for the instructions at which its calls wait.
    pub site: u64,
    /// Every object that it met, unless there were too many.
    reached: Option<FxHashMap<Object, u32>>,
}

impl Portrait {
    /// Whether the coroutines may still use the table at `index`.
    pub fn may_reach(&self, stack: Stack, index: i32) -> bool {
        let table = unsafe { ffi::lua_topointer(stack.raw(), index) };
        self.reached.as_ref().is_none_or(|reached| reached.contains_key(&table))
    }
}

impl Shared {
    /// Everything reachable from the table at `index`, which must live as long as the result.
    pub fn reachable_from(stack: Stack, index: i32) -> Self {
        Self(Walk::from(&Self::default(), stack, index, ffi::LUA_TTABLE, false).numbers)
    }

    /// Describes the table of suspended coroutines at `index`, with or without the locals that they will
    /// not read again.
    pub fn portrait(&self, stack: Stack, index: i32, only_live: bool) -> Portrait {
        let walk = Walk::from(self, stack, index, ffi::LUA_TTABLE, only_live);
        Portrait {
            state: (walk.values <= MOST_VALUES).then(|| walk.state.masked()),
            site: walk.site.finish(),
            reached: (walk.values <= MOST_VALUES).then_some(walk.numbers),
        }
    }
}

struct Walk<'a> {
    shared: &'a Shared,
    /// Objects are numbered as they are met, so that sharing shows and addresses do not.
    numbers: FxHashMap<Object, u32>,
    pending: Vec<(c_int, Object)>,
    only_live: bool,
    /// The stack of each thread met, and where each upvalue keeps its value.
    stacks: Vec<Range<*const Value>>,
    upvalues: Vec<*const Value>,
    values: usize,
    state: Fingerprinter,
    site: Fingerprinter,
}

impl<'a> Walk<'a> {
    fn from(shared: &'a Shared, stack: Stack, index: i32, kind: c_int, only_live: bool) -> Self {
        let (numbers, pending, stacks, upvalues, site) = Default::default();
        let state = Fingerprinter::masking(true);
        let mut walk = Self { shared, numbers, pending, only_live, stacks, upvalues, values: 0, state, site };
        unsafe {
            walk.refer(kind, ffi::lua_topointer(stack.raw(), index));
            while let Some((kind, object)) = walk.pending.pop().filter(|_| walk.values <= MOST_VALUES) {
                match kind {
                    ffi::LUA_TTABLE => walk.table(&*object.cast()),
                    ffi::LUA_TFUNCTION => walk.closure(object.cast()),
                    ffi::LUA_TTHREAD => walk.thread(&*object.cast()),
                    UPVALUE => {
                        let value = (*object.cast::<Upvalue>()).value;
                        walk.upvalues.push(value);
                        walk.value(&*value);
                    }
                    // The sandbox makes no userdata. Any that appears makes the state unlike all others.
                    _ => walk.values = usize::MAX / 2,
                }
            }
        }
        // An upvalue that is still open is the same variable as a register.
        walk.values += walk.stacks.len().saturating_mul(walk.upvalues.len()) / 16;
        for value in walk.upvalues.iter().filter(|_| walk.values <= MOST_VALUES) {
            let thread = walk.stacks.iter().position(|stack| stack.contains(value));
            thread
                .map(|thread| (thread, value.addr() - walk.stacks[thread].start.addr()))
                .hash(&mut walk.state);
        }
        walk
    }

    fn refer(&mut self, kind: c_int, object: Object) {
        let next = self.numbers.len() as u32;
        let reference = match self.shared.0.get(&object) {
            _ if object.is_null() => (0u8, 0),
            Some(&number) => (1, number),
            None => {
                let number = *self.numbers.entry(object).or_insert(next);
                if number == next {
                    self.pending.push((kind, object));
                }
                (2, number)
            }
        };
        reference.hash(&mut self.state);
    }

    unsafe fn value(&mut self, value: &Value) {
        unsafe { self.tagged(value.kind, &value.payload) }
    }

    unsafe fn tagged(&mut self, kind: c_int, payload: *const f64) {
        self.values += 1;
        self.state.write_u8(kind as u8);
        unsafe {
            match kind {
                ffi::LUA_TNIL => {}
                ffi::LUA_TBOOLEAN => (*payload.cast::<c_int>() != 0).hash(&mut self.state),
                ffi::LUA_TNUMBER => self.state.write_u64(*payload.cast()),
                ffi::LUA_TLIGHTUSERDATA => self.state.write_usize(*payload.cast()),
                ffi::LUA_TSTRING => {
                    let text = bytes(*payload.cast());
                    self.values += text.len() / 64;
                    text.hash(&mut self.state);
                }
                _ => self.refer(kind, *payload.cast()),
            }
        }
    }

    unsafe fn values(&mut self, values: &[Value]) {
        self.state.write_usize(values.len());
        for value in values {
            if self.values > MOST_VALUES {
                return;
            }
            unsafe { self.value(value) };
        }
    }

    unsafe fn table(&mut self, table: &Table) {
        self.refer(ffi::LUA_TTABLE, table.metatable.cast());
        unsafe {
            self.values(items(table.array, table.array_length));
            (table.log_node_count, table.last_free.offset_from(table.nodes)).hash(&mut self.state);
            for node in items(table.nodes, 1 << table.log_node_count) {
                if self.values > MOST_VALUES {
                    return;
                }
                self.value(&node.value);
                // The key of an empty slot may have been collected.
                if node.value.kind != ffi::LUA_TNIL {
                    self.tagged(node.key_kind, &node.key);
                }
            }
        }
    }

    unsafe fn closure(&mut self, closure: *const Closure) {
        unsafe {
            let Closure { is_native, upvalue_count, globals, prototype, .. } = *closure;
            self.state.write_u8(is_native);
            self.refer(ffi::LUA_TTABLE, globals.cast());
            if is_native != 0 {
                self.state.write_usize(prototype.addr());
                let upvalues = &raw const (*closure.cast::<NativeClosure>()).upvalues;
                return self.values(items(upvalues.cast(), upvalue_count.into()));
            }
            self.prototype(&*prototype);
            for &upvalue in items::<Object>((&raw const (*closure).upvalues).cast(), upvalue_count.into()) {
                self.refer(UPVALUE, upvalue);
            }
        }
    }

    /// Each client compiles its own copy of a program, so code counts by its contents.
    unsafe fn prototype(&mut self, prototype: &Prototype) {
        unsafe {
            let (code, lines) =
                (items(prototype.code, prototype.code_length), items(prototype.lines, prototype.line_count));
            self.values += code.len() / 8;
            (code, lines, prototype.shape, bytes(prototype.source)).hash(&mut self.state);
            self.values(items(prototype.constants, prototype.constant_count));
            for &child in items(prototype.children, prototype.child_count) {
                self.prototype(&*child);
            }
        }
    }

    unsafe fn thread(&mut self, thread: &Thread) {
        self.state.write_u8(thread.status);
        if c_int::from(thread.status) > ffi::LUA_YIELD {
            return;
        }
        unsafe {
            self.value(&thread.globals);
            let calls = slice::from_raw_parts(
                thread.first_call,
                thread.call.offset_from_unsigned(thread.first_call) + 1,
            );
            self.state.write_usize(calls.len());
            self.stacks.push(calls[0].function..thread.top);
            for (depth, call) in calls.iter().enumerate() {
                // A call's arguments, locals and temporaries all lie below the function that it calls.
                let end = calls.get(depth + 1).map_or(thread.top, |inner| inner.function);
                let slots = slice::from_raw_parts(call.function, end.offset_from_unsigned(call.function));
                let closure = *call.function.cast::<*const Closure>();
                if depth > 0 && (*closure).is_native == 0 {
                    let (arguments, registers) =
                        slots.split_at(call.base.offset_from_unsigned(call.function));
                    self.values(arguments);
                    self.frame(&*(*closure).prototype, call.next_instruction, registers);
                } else {
                    self.values(slots);
                }
            }
        }
    }

    unsafe fn frame(&mut self, prototype: &Prototype, next_instruction: *const u32, registers: &[Value]) {
        unsafe {
            let position = next_instruction.offset_from_unsigned(prototype.code);
            (position, registers.len()).hash(&mut self.state);
            (position, *prototype.lines.add(position - 1)).hash(&mut self.site);
            let code = items(prototype.code, prototype.code_length);
            let captures = |child: usize| {
                usize::from((*items(prototype.children, prototype.child_count)[child]).shape[0])
            };
            self.values += code.len() / 8;
            let live = match self.only_live && self.values <= MOST_VALUES {
                true => liveness::live_at(code, prototype.shape[3], position, &captures),
                false => liveness::ALL,
            };
            for (register, number) in registers.iter().zip(0..) {
                if live.checked_shr(number).is_none_or(|bits| bits & 1 == 1) {
                    self.value(register);
                }
            }
        }
    }
}

/// The names in a compiled chunk.
#[derive(Default)]
pub struct Names {
    /// The globals that it reads, without repeats.
    pub globals: Vec<Vec<u8>>,
    /// The globals that it assigns to, without repeats.
    pub assigned: Vec<Vec<u8>>,
    /// Whether any of its constants is the one that was asked about.
    pub has_word: bool,
    /// The lines that have code, in rising order.
    pub lines: Vec<u32>,
}

/// Lists the globals that the Lua function at `index` reads, and looks for `word` among its constants.
pub fn names(stack: Stack, index: i32, word: &[u8]) -> Names {
    const GET_GLOBAL: u32 = 5;
    const SET_GLOBAL: u32 = 7;
    const JUMP: u32 = 22;
    const CLOSE: u32 = 35;

    let mut names = Names::default();
    unsafe {
        let mut pending = vec![(*ffi::lua_topointer(stack.raw(), index).cast::<Closure>()).prototype];
        while let Some(prototype) = pending.pop().map(|prototype| &*prototype) {
            let constants = items(prototype.constants, prototype.constant_count);
            let text = |value: &Value| bytes(*(&raw const value.payload).cast());
            names.has_word |=
                constants.iter().any(|value| value.kind == ffi::LUA_TSTRING && text(value) == word);
            for instruction in items(prototype.code, prototype.code_length) {
                // A long table constructor keeps a count among its instructions, which may look like anything.
                let name =
                    constants.get((instruction >> 14) as usize).filter(|name| name.kind == ffi::LUA_TSTRING);
                let list = match instruction & 0x3f {
                    GET_GLOBAL => &mut names.globals,
                    SET_GLOBAL => &mut names.assigned,
                    _ => continue,
                };
                if let Some(name) = name.map(text)
                    && let Err(position) = list.binary_search_by(|known| known[..].cmp(name))
                {
                    list.insert(position, name.to_vec());
                }
            }
            // Every function ends with a return of the compiler's own, and `else` and `end` are only jumps.
            let (code, lines) =
                (items(prototype.code, prototype.code_length), items(prototype.lines, prototype.line_count));
            let written = code
                .iter()
                .zip(lines)
                .rev()
                .skip(1)
                .filter(|(instruction, _)| !matches!(*instruction & 0x3f, JUMP | CLOSE));
            names.lines.extend(written.map(|(_, &line)| line as u32));
            pending.extend(items(prototype.children, prototype.child_count));
        }
    }
    names.lines.order();
    names.lines.dedup();
    names
}

impl Names {
    /// Whether it can reach globals by names that it makes up as it runs.
    pub fn reads_any_global(&self) -> bool {
        self.globals.iter().any(|name| matches!(&name[..], b"_G" | b"getfenv" | b"load" | b"loadstring"))
    }

    pub fn may_read(&self, global: &str) -> bool {
        self.reads_any_global() || self.globals.iter().any(|name| name == global.as_bytes())
    }
}

unsafe fn items<'a, T>(first: *const T, count: c_int) -> &'a [T] {
    if count <= 0 { &[] } else { unsafe { slice::from_raw_parts(first, count as usize) } }
}

unsafe fn bytes<'a>(text: *const Text) -> &'a [u8] {
    unsafe { slice::from_raw_parts(text.add(1).cast(), (*text).length) }
}

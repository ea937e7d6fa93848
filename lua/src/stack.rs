//! Lua's C interface, as thin methods.
//!
//! Scripts use this rather than mlua's typed layer because Redis raises plain Lua values, which
//! a typed callback cannot, and because it is several times faster and smaller.
//!
//! Every `unsafe` block here rests on the rules of the C interface, which callers must keep:
//! - Indices name values that exist and have the type that the method expects.
//! - Borrowed bytes are used only while their string is still reachable.
//! - A Lua error jumps over Rust frames without dropping anything, so a function that can raise
//!   one owns nothing on the heap. Text is built in a `Buffer`.

use std::ffi::{CStr, c_int, c_void};
use std::{mem, slice};

use mlua::ffi;

use super::number::{NumberText, to_long};

/// The stack of one Lua thread.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Stack(*mut ffi::lua_State);

/// A function that Lua can call. It returns how many results it pushed.
pub type Native = extern "C-unwind" fn(Stack) -> c_int;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// No value at all, such as an argument that was not passed.
    Absent,
    Nil,
    Boolean,
    Pointer,
    Number,
    String,
    Table,
    Function,
    Userdata,
    Thread,
}

/// Where a function on the call stack is.
pub struct Frame(ffi::lua_Debug);

/// Reading and moving values.
impl Stack {
    pub const REGISTRY: i32 = ffi::LUA_REGISTRYINDEX;
    pub const GLOBALS: i32 = ffi::LUA_GLOBALSINDEX;
    pub const ALL_RESULTS: i32 = ffi::LUA_MULTRET;

    /// # Safety
    /// `state` is a live thread of a `Vm`.
    pub(super) unsafe fn new(state: *mut ffi::lua_State) -> Self {
        Self(state)
    }

    pub const fn upvalue(number: i32) -> i32 {
        ffi::lua_upvalueindex(number)
    }

    pub(super) fn raw(self) -> *mut ffi::lua_State {
        self.0
    }

    pub fn guest(self) -> *mut c_void {
        self.host().guest.get()
    }

    pub fn top(self) -> i32 {
        unsafe { ffi::lua_gettop(self.0) }
    }

    pub fn set_top(self, top: i32) {
        unsafe { ffi::lua_settop(self.0, top) }
    }

    pub fn pop(self, count: i32) {
        self.set_top(-count - 1);
    }

    pub fn copy(self, index: i32) {
        unsafe { ffi::lua_pushvalue(self.0, index) }
    }

    pub fn insert(self, index: i32) {
        unsafe { ffi::lua_insert(self.0, index) }
    }

    pub fn replace(self, index: i32) {
        unsafe { ffi::lua_replace(self.0, index) }
    }

    pub fn remove(self, index: i32) {
        unsafe { ffi::lua_remove(self.0, index) }
    }

    /// Makes room for `slots` more values, if Lua allows that many.
    pub fn reserve(self, slots: i32) -> bool {
        unsafe { ffi::lua_checkstack(self.0, slots) != 0 }
    }

    pub fn require_room(self, slots: i32, purpose: &CStr) {
        unsafe { ffi::luaL_checkstack_(self.0, slots, purpose.as_ptr()) }
    }

    pub fn kind(self, index: i32) -> Kind {
        match unsafe { ffi::lua_type(self.0, index) } {
            ffi::LUA_TNIL => Kind::Nil,
            ffi::LUA_TBOOLEAN => Kind::Boolean,
            ffi::LUA_TLIGHTUSERDATA => Kind::Pointer,
            ffi::LUA_TNUMBER => Kind::Number,
            ffi::LUA_TSTRING => Kind::String,
            ffi::LUA_TTABLE => Kind::Table,
            ffi::LUA_TFUNCTION => Kind::Function,
            ffi::LUA_TUSERDATA => Kind::Userdata,
            ffi::LUA_TTHREAD => Kind::Thread,
            _ => Kind::Absent,
        }
    }

    pub fn type_name(self, index: i32) -> &'static str {
        unsafe { CStr::from_ptr(ffi::luaL_typename(self.0, index)) }.to_str().unwrap_or_default()
    }

    pub fn is_missing(self, index: i32) -> bool {
        matches!(self.kind(index), Kind::Absent | Kind::Nil)
    }

    pub fn is_native(self, index: i32) -> bool {
        unsafe { ffi::lua_iscfunction(self.0, index) != 0 }
    }

    /// Whether the value is a number, or a string that reads as one.
    pub fn is_numeric(self, index: i32) -> bool {
        unsafe { ffi::lua_isnumber(self.0, index) != 0 }
    }

    pub fn same(self, first: i32, second: i32) -> bool {
        unsafe { ffi::lua_rawequal(self.0, first, second) != 0 }
    }

    pub fn is_true(self, index: i32) -> bool {
        unsafe { ffi::lua_toboolean(self.0, index) != 0 }
    }

    /// The value as a number, or 0.
    pub fn number(self, index: i32) -> f64 {
        unsafe { ffi::lua_tonumber(self.0, index) }
    }

    /// The bytes of a string. A number is first replaced, in its slot, by its text.
    pub fn bytes(&self, index: i32) -> Option<&[u8]> {
        if self.kind(index) == Kind::Number {
            self.push_bytes(&NumberText::plain(*self, self.number(index)));
            self.replace(if index < 0 { index - 1 } else { index });
        }
        let mut length = 0;
        let start = unsafe { ffi::lua_tolstring(self.0, index, &mut length) };
        (!start.is_null()).then(|| unsafe { slice::from_raw_parts(start.cast(), length) })
    }

    /// The bytes of a string, up to its first NUL, which is all that C code sees of it.
    pub fn c_text(&self, index: i32) -> Option<&[u8]> {
        self.bytes(index)?.split(|&byte| byte == 0).next()
    }

    /// The `#` of a string or table.
    pub fn length(self, index: i32) -> usize {
        unsafe { ffi::lua_objlen(self.0, index) }
    }

    pub fn push_nil(self) {
        unsafe { ffi::lua_pushnil(self.0) }
    }

    pub fn push_boolean(self, flag: bool) {
        unsafe { ffi::lua_pushboolean(self.0, flag.into()) }
    }

    pub fn push_number(self, number: f64) {
        unsafe { ffi::lua_pushnumber(self.0, number) }
    }

    pub fn push_bytes(self, bytes: &[u8]) {
        unsafe { ffi::lua_pushlstring(self.0, bytes.as_ptr().cast(), bytes.len()) };
    }

    pub(super) fn push_pointer(self, pointer: *const c_void) {
        unsafe { ffi::lua_pushlightuserdata(self.0, pointer.cast_mut()) }
    }

    /// Pushes `function`, with the top `upvalues` values as its upvalues.
    pub fn push_native(self, function: Native, upvalues: i32) {
        // `Stack` is a transparent wrapper of the pointer that Lua passes.
        unsafe {
            ffi::lua_pushcclosure(self.0, mem::transmute::<Native, ffi::lua_CFunction>(function), upvalues)
        }
    }
}

/// Tables. Nothing here runs a metamethod unless its comment says so.
impl Stack {
    pub fn push_table(self, items: usize, fields: usize) {
        unsafe { ffi::lua_createtable(self.0, items as i32, fields as i32) }
    }

    /// Replaces the key on top with its value.
    pub fn get(self, table: i32) {
        unsafe { ffi::lua_rawget_(self.0, table) }
    }

    /// Pops a value and, under it, its key.
    pub fn set(self, table: i32) {
        unsafe { ffi::lua_rawset(self.0, table) }
    }

    pub fn get_item(self, table: i32, position: i32) {
        unsafe { ffi::lua_rawgeti_(self.0, table, position) }
    }

    pub fn set_item(self, table: i32, position: i32) {
        unsafe { ffi::lua_rawseti_(self.0, table, position) }
    }

    pub fn get_field(self, table: i32, name: &str) -> Kind {
        self.push_bytes(name.as_bytes());
        self.get(Self::after_push(table));
        self.kind(-1)
    }

    pub fn set_field(self, table: i32, name: &str) {
        self.push_bytes(name.as_bytes());
        self.insert(-2);
        self.set(Self::after_push(table));
    }

    /// Like `get`, with metamethods.
    pub fn look_up(self, table: i32) {
        unsafe { ffi::lua_gettable_(self.0, table) }
    }

    /// Puts `functions` in the table on top.
    pub fn register(self, functions: &[(&str, Native)]) {
        for &(name, function) in functions {
            self.push_native(function, 0);
            self.set_field(-2, name);
        }
    }

    /// Replaces the key on top with the next key and its value, or pops it at the end.
    pub fn next(self, table: i32) -> bool {
        unsafe { ffi::lua_next(self.0, table) != 0 }
    }

    /// Pushes the metatable, if there is one.
    pub fn push_metatable(self, index: i32) -> bool {
        unsafe { ffi::lua_getmetatable(self.0, index) != 0 }
    }

    pub fn set_metatable(self, index: i32) {
        unsafe { ffi::lua_setmetatable(self.0, index) };
    }

    /// Pushes a shallow copy of the table at an absolute index.
    pub fn push_clone(self, table: i32) {
        self.push_table(0, 0);
        self.copy_entries(table, self.top());
    }

    /// Both indices are absolute.
    pub fn copy_entries(self, from: i32, to: i32) {
        self.push_nil();
        while self.next(from) {
            self.copy(-2);
            self.insert(-2);
            self.set(to);
        }
    }

    fn after_push(index: i32) -> i32 {
        if (Self::REGISTRY + 1..0).contains(&index) { index - 1 } else { index }
    }
}

/// Arguments, with the errors that Lua's own libraries raise.
impl Stack {
    pub fn check_any(self, argument: i32) {
        unsafe { ffi::luaL_checkany(self.0, argument) }
    }

    pub fn check_table(self, argument: i32) {
        unsafe { ffi::luaL_checktype(self.0, argument, ffi::LUA_TTABLE) }
    }

    pub fn check_function(self, argument: i32) {
        unsafe { ffi::luaL_checktype(self.0, argument, ffi::LUA_TFUNCTION) }
    }

    pub fn check_number(self, argument: i32) -> f64 {
        unsafe { ffi::luaL_checknumber(self.0, argument) }
    }

    /// A C `long` of a 64-bit server, whatever the host.
    pub fn check_long(self, argument: i32) -> i64 {
        to_long(self.check_number(argument))
    }

    pub fn long_or(self, argument: i32, default: i64) -> i64 {
        if self.is_missing(argument) { default } else { self.check_long(argument) }
    }

    /// A C `int`: the low half of the `long`.
    pub fn check_int(self, argument: i32) -> i32 {
        self.check_long(argument) as i32
    }

    pub fn int_or(self, argument: i32, default: i32) -> i32 {
        self.long_or(argument, default.into()) as i32
    }

    pub fn check_bytes(&self, argument: i32) -> &[u8] {
        self.bytes(argument).unwrap_or_else(|| {
            unsafe { ffi::luaL_typerror(self.0, argument, c"string".as_ptr()) };
            unreachable!()
        })
    }

    pub fn check_c_text(&self, argument: i32) -> &[u8] {
        self.check_bytes(argument);
        self.c_text(argument).unwrap_or_default()
    }

    pub fn bad_argument(self, argument: i32, problem: &[&[u8]]) -> ! {
        self.push_joined(problem);
        unsafe { ffi::luaL_argerror(self.0, argument, ffi::lua_tostring(self.0, -1)) };
        unreachable!()
    }
}

/// Calls and errors.
impl Stack {
    pub fn call(self, arguments: i32, results: i32) {
        unsafe { ffi::lua_call(self.0, arguments, results) }
    }

    /// Whether the call succeeded. If not, the error is on top. `handler` may be 0 for none.
    pub fn try_call(self, arguments: i32, results: i32, handler: i32) -> bool {
        unsafe { ffi::lua_pcall(self.0, arguments, results, handler) == 0 }
    }

    /// Lua's `<`, which may run a metamethod or raise.
    pub fn is_less(self, left: i32, right: i32) -> bool {
        unsafe { ffi::lua_lessthan(self.0, left, right) != 0 }
    }

    /// Raises the value on top.
    pub fn raise(self) -> ! {
        unsafe { ffi::lua_error(self.0) }
    }

    /// Raises the joined `message`, after the position of the calling Lua code.
    pub fn fail(self, message: &[&[u8]]) -> ! {
        self.push_joined(message);
        self.raise_from_caller()
    }

    /// Raises the text on top, after the position of the calling Lua code.
    pub(super) fn raise_from_caller(self) -> ! {
        unsafe { ffi::luaL_where(self.0, 1) };
        self.insert(-2);
        unsafe { ffi::lua_concat(self.0, 2) };
        self.raise()
    }

    /// The function `level` calls up from the running one.
    pub fn frame(self, level: i32) -> Option<Frame> {
        let mut debug = unsafe { mem::zeroed() };
        let found = unsafe {
            ffi::lua_getstack(self.0, level, &mut debug) != 0
                && ffi::lua_getinfo(self.0, c"Sl".as_ptr(), &mut debug) != 0
        };
        found.then_some(Frame(debug))
    }

    /// Pushes an upvalue of a function, counting from 1, and gives its name.
    pub fn push_upvalue(&self, function: i32, number: i32) -> Option<&[u8]> {
        let name = unsafe { ffi::lua_getupvalue(self.0, function, number) };
        (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_bytes())
    }

    pub fn set_upvalue(self, function: i32, number: i32) {
        unsafe { ffi::lua_setupvalue(self.0, function, number) };
    }
}

impl Frame {
    pub fn is_native(&self) -> bool {
        unsafe { CStr::from_ptr(self.0.what) == c"C" }
    }

    /// The name of its chunk.
    pub fn source(&self) -> &[u8] {
        unsafe { CStr::from_ptr(self.0.source) }.to_bytes()
    }

    /// The current line, or -1 if it has none.
    pub fn line(&self) -> i32 {
        self.0.currentline
    }
}

impl Stack {
    /// The stack of the coroutine at this index, which must stay reachable while it is used.
    pub fn thread(self, index: i32) -> Self {
        Self(unsafe { ffi::lua_tothread(self.0, index) })
    }

    /// Pops a table and makes it the globals of a function.
    pub fn set_globals(self, function: i32) {
        unsafe { ffi::lua_setfenv(self.0, function) };
    }
}

impl Frame {
    /// Pushes a local, counting from 1, and gives its name.
    pub fn push_local(&self, stack: Stack, number: i32) -> Option<&[u8]> {
        let name = unsafe { ffi::lua_getlocal(stack.0, &self.0, number) };
        (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_bytes())
    }

    pub fn push_function(&mut self, stack: Stack) {
        unsafe { ffi::lua_getinfo(stack.0, c"f".as_ptr(), &mut self.0) };
    }
}

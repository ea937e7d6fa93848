//! Loading a library of functions.

use std::rc::Rc;

use redstep_lua::{Handle, Kind, Stack, Stop};

use super::api::raise;
use super::run::{Program, Run};
use super::runtime::Mode;
use super::shebang::{self, Flags};
use super::upvalues::Upvalues;
use crate::engine::commands::prelude::*;
use crate::engine::script_call::ScriptCaller;

/// About the half second that Redis gives the body of a library.
const LOADING_BUDGET: u64 = 100_000_000;

pub(super) struct Library {
    pub name: Bytes,
    pub code: Bytes,
    pub functions: Vec<Function>,
}

pub(super) struct Function {
    pub name: Bytes,
    pub description: Option<Bytes>,
    pub flags: Flags,
    pub callback: Handle,
}

/// A library in one engine.
#[derive(Clone)]
pub(super) struct Loaded {
    pub library: Rc<Library>,
    pub upvalues: Upvalues,
}

/// Compiles a library and runs its body.
pub(super) fn load(ctx: &mut Context, source: &Bytes) -> Result<Loaded> {
    let (name, code) = shebang::of_library(source)?;
    let (runtime, mode) = (ctx.engine.lua_runtime(), Mode::Loading);
    let function = &runtime.compile(code, mode)?;
    let (caller, budget) =
        (ScriptCaller::new(ctx, true), ctx.engine.limits.script_budget.min(LOADING_BUDGET));
    let mut run = Run::new(ctx, &runtime, mode, caller);
    let program = Program { mode, name: &name, source, flags: None, function, keys: &[], args: &[] };
    let problem = match run.call(&program, budget) {
        Ok(()) => run.failure.map(|failure| failure.text),
        Err(Stop::Budget) => Some("ERR FUNCTION LOAD timeout".into()),
        Err(stop) => return Err(runtime.limit_error(stop)),
    };
    if let Some(problem) = problem {
        return Err(CommandError::quoting("ERR Error registering functions: {}", &[&problem]));
    }
    if run.registered.is_empty() {
        return Err("ERR No functions registered".into());
    }
    let library = Rc::new(Library { name, code: source.clone(), functions: run.registered });
    Ok(Loaded { library, upvalues: Upvalues::default() })
}

// Where `register_function` lays out its arguments, whichever way they came.
const NAME: i32 = 1;
const CALLBACK: i32 = 2;
const DESCRIPTION: i32 = 3;
const NAMED_ARGUMENTS: i32 = 4;

pub(super) extern "C-unwind" fn register_function(stack: Stack) -> i32 {
    let run = Run::of(stack);
    if run.mode != Mode::Loading {
        raise(stack, "ERR redis.register_function can only be called on FUNCTION LOAD command");
    }
    let flags = match stack.top() {
        1 => spread_named_arguments(stack),
        2 if stack.bytes(NAME).is_none() => {
            raise(stack, "ERR first argument to redis.register_function must be a string")
        }
        2 if stack.kind(CALLBACK) != Kind::Function => {
            raise(stack, "ERR second argument to redis.register_function must be a function")
        }
        2 => Flags::default(),
        _ => raise(stack, "ERR wrong number of arguments to redis.register_function"),
    };
    let (name, description) = (stack.check_bytes(NAME), stack.bytes(DESCRIPTION));
    stack.charge((200 + 4 * run.registered.len() + name.len() + description.map_or(0, <[u8]>::len)) as u64);
    if let Err(problem) = shebang::check_name(name) {
        raise(stack, problem);
    }
    if run.registered.iter().any(|function| *function.name == *name) {
        raise(stack, "ERR Function already exists in the library");
    }
    stack.copy(CALLBACK);
    let callback = run.runtime.vm.keep(stack);
    run.registered.push(Function {
        name: name.into(),
        description: description.map(Bytes::from),
        flags,
        callback,
    });
    0
}

fn spread_named_arguments(stack: Stack) -> Flags {
    if stack.kind(1) != Kind::Table {
        raise(
            stack,
            "ERR calling redis.register_function with a single argument is only applicable to Lua table \
             (representing named arguments).",
        );
    }
    for _ in 1..NAMED_ARGUMENTS {
        stack.push_nil();
        stack.insert(1);
    }
    let mut flags = Flags::default();
    stack.push_nil();
    while stack.next(NAMED_ARGUMENTS) {
        if !matches!(stack.kind(-2), Kind::String | Kind::Number) {
            raise(stack, "ERR named argument key given to redis.register_function is not a string");
        }
        let key = stack.check_bytes(-2);
        let is = |name: &str| key.eq_ignore_ascii_case(name.as_bytes());
        let take =
            |slot, is_fit: bool, problem| if is_fit { stack.replace(slot) } else { raise(stack, problem) };
        if is("function_name") {
            let problem = "ERR function_name argument given to redis.register_function must be a string";
            take(NAME, stack.bytes(-1).is_some(), problem);
        } else if is("description") {
            let problem = "ERR description argument given to redis.register_function must be a string";
            take(DESCRIPTION, stack.bytes(-1).is_some(), problem);
        } else if is("callback") {
            let problem = "ERR callback argument given to redis.register_function must be a function";
            take(CALLBACK, stack.kind(-1) == Kind::Function, problem);
        } else if is("flags") {
            flags = take_flags(stack);
        } else {
            raise(stack, "ERR unknown argument given to redis.register_function");
        }
    }
    if stack.is_missing(NAME) {
        raise(stack, "ERR redis.register_function must get a function name argument");
    }
    if stack.is_missing(CALLBACK) {
        raise(stack, "ERR redis.register_function must get a callback argument");
    }
    flags
}

/// Reads and pops a list of flags.
fn take_flags(stack: Stack) -> Flags {
    if stack.kind(-1) != Kind::Table {
        raise(
            stack,
            "ERR flags argument to redis.register_function must be a table representing function flags",
        );
    }
    let mut flags = Flags::default();
    for position in 1.. {
        stack.charge(10);
        stack.get_item(-1, position);
        if stack.is_missing(-1) {
            break;
        }
        let more = stack.bytes(-1).and_then(|wanted| flags.with(|name| name.eq_ignore_ascii_case(wanted)));
        flags = more.unwrap_or_else(|| raise(stack, "ERR unknown flag given"));
        stack.pop(1);
    }
    stack.pop(2);
    flags
}

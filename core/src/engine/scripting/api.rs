//! The `redis` table.

use redstep_lua::{Kind, Stack, number_argument};

use super::cache::sha1_hex;
use super::convert::{push_reply, push_tagged, trim_line_breaks};
use super::library::register_function;
use super::run::Run;
use super::runtime::Mode;
use crate::engine::commands::prelude::*;
use crate::engine::table::{self, Unresolved};
use crate::engine::{Protocol, REDIS_VERSION};

const LOG_LEVELS: [(&str, u32); 4] =
    [("LOG_DEBUG", 0), ("LOG_VERBOSE", 1), ("LOG_NOTICE", 2), ("LOG_WARNING", 3)];
const REPLICATION_TARGETS: [(&str, u32); 5] =
    [("REPL_NONE", 0), ("REPL_AOF", 1), ("REPL_SLAVE", 2), ("REPL_REPLICA", 2), ("REPL_ALL", 3)];
/// What one argument costs to take from Lua, and a number that needs printing.
const ARGUMENT_COST: u64 = 10;
const NUMBER_COST: u64 = 20;

pub(super) fn push_redis_table(stack: Stack, mode: Mode) {
    let set_numbers = |numbers: &[(&str, u32)]| {
        for &(name, number) in numbers {
            stack.push_number(number.into());
            stack.set_field(-2, name);
        }
    };
    push_tagged(stack, "REDIS_VERSION", REDIS_VERSION.as_bytes());
    let version = REDIS_VERSION.split('.').fold(0, |version, part| version << 8 | part.parse().unwrap_or(0));
    set_numbers(&[("REDIS_VERSION_NUM", version)]);
    set_numbers(&LOG_LEVELS);
    stack.register(&[("log", log)]);
    if mode == Mode::Loading {
        return stack.register(&[("register_function", register_function)]);
    }
    set_numbers(&REPLICATION_TARGETS);
    stack.register(&[
        ("call", call),
        ("pcall", pcall),
        ("error_reply", error_reply),
        ("status_reply", status_reply),
        ("sha1hex", sha1hex),
        ("setresp", setresp),
        ("set_repl", set_repl),
        ("acl_check_cmd", acl_check_cmd),
    ]);
    if mode == Mode::Script {
        stack.register(&[
            ("replicate_commands", replicate_commands),
            ("breakpoint", breakpoint),
            ("debug", debug),
        ]);
    }
}

/// Raises an error table, as the `redis` functions do.
pub(super) fn raise(stack: Stack, text: &str) -> ! {
    push_tagged(stack, "err", text.as_bytes());
    stack.raise()
}

extern "C-unwind" fn call(stack: Stack) -> i32 {
    if send(stack) { 1 } else { stack.raise() }
}

extern "C-unwind" fn pcall(stack: Stack) -> i32 {
    send(stack);
    1
}

/// Runs the command in the arguments and pushes its reply. Says whether that is no error.
fn send(stack: Stack) -> bool {
    let run = Run::of(stack);
    if !read_command(stack, run) {
        return false;
    }
    // Thousands of arguments would leave no room for the reply.
    stack.set_top(0);
    run.replies.push(run.ctx.call_from_script(&mut run.caller, &run.argv));
    let reply = &run.replies[run.replies.len() - 1];
    let succeeded = !matches!(reply, Reply::Error(_));
    push_reply(stack, reply);
    run.record_call(stack);
    run.replies.clear();
    stack.charge(std::mem::take(&mut run.caller.work));
    succeeded
}

/// Puts the arguments in `run.argv`, or pushes an error table and gives `false`.
fn read_command(stack: Stack, run: &mut Run) -> bool {
    let refuse = |text: &[u8]| {
        push_tagged(stack, "err", text);
        false
    };
    run.argv.clear();
    if stack.top() == 0 {
        return refuse(b"ERR Please specify at least one argument for this redis lib call");
    }
    let (mut cost, mut bytes) = (0, 0);
    for argument in 1..=stack.top() {
        match stack.kind(argument) {
            Kind::Number => cost += NUMBER_COST,
            Kind::String => bytes += stack.length(argument) as u64,
            _ => return refuse(b"ERR Lua redis lib command arguments must be strings or integers"),
        }
        cost += ARGUMENT_COST;
    }
    stack.charge(cost);
    // One string passed thousands of times takes no memory in Lua, but would here.
    let limit = run.ctx.engine.limits.data_bytes.max(run.ctx.engine.limits.lua_bytes);
    if bytes > limit {
        run.argv.push(CommandError::limit("the command", limit, "bytes").text().into());
        return refuse(&run.argv[0]);
    }
    for argument in 1..=stack.top() {
        run.argv.push(match stack.kind(argument) {
            Kind::Number => number_argument(stack.number(argument)),
            _ => stack.check_bytes(argument).into(),
        });
    }
    true
}

/// The one string that `error_reply` and `status_reply` take. If it is missing, pushes an error.
fn has_only_text(stack: Stack) -> bool {
    let has_text = stack.top() == 1 && stack.kind(1) == Kind::String;
    if !has_text {
        push_tagged(stack, "err", b"ERR wrong number or type of arguments");
    }
    has_text
}

extern "C-unwind" fn error_reply(stack: Stack) -> i32 {
    if has_only_text(stack) {
        let text = stack.check_c_text(1);
        let text = text.strip_prefix(b"-").unwrap_or(text);
        let (code, message) = match text.iter().position(|&byte| byte == b' ') {
            Some(space) => text.split_at(space + 1),
            None => (&b"ERR "[..], text),
        };
        stack.push_table(0, 1);
        stack.push_joined(&[code, trim_line_breaks(message)]);
        stack.set_field(-2, "err");
    }
    1
}

extern "C-unwind" fn status_reply(stack: Stack) -> i32 {
    if has_only_text(stack) {
        stack.push_table(0, 1);
        stack.copy(1);
        stack.set_field(-2, "ok");
    }
    1
}

extern "C-unwind" fn sha1hex(stack: Stack) -> i32 {
    if stack.top() != 1 {
        raise(stack, "ERR wrong number of arguments");
    }
    let text = stack.bytes(1).unwrap_or_default();
    stack.charge(100 + text.len() as u64);
    stack.push_bytes(&sha1_hex(text));
    1
}

/// Checks its arguments only: there is no log.
extern "C-unwind" fn log(stack: Stack) -> i32 {
    if stack.top() < 2 {
        raise(stack, "ERR redis.log() requires two arguments or more.");
    }
    if !stack.is_numeric(1) {
        raise(stack, "ERR First argument must be a number (log level).");
    }
    if !(0..=3).contains(&stack.check_long(1)) {
        raise(stack, "ERR Invalid log level.");
    }
    0
}

extern "C-unwind" fn setresp(stack: Stack) -> i32 {
    if stack.top() != 1 {
        raise(stack, "ERR redis.setresp() requires one argument.");
    }
    Run::of(stack).caller.protocol = match stack.number(1) as i64 {
        2 => Protocol::Resp2,
        3 => Protocol::Resp3,
        _ => raise(stack, "ERR RESP version must be 2 or 3."),
    };
    0
}

/// Checks its argument only: there are no replicas.
extern "C-unwind" fn set_repl(stack: Stack) -> i32 {
    if stack.top() != 1 {
        raise(stack, "ERR redis.set_repl() requires one argument.");
    }
    if !(0..=3).contains(&(stack.number(1) as i64)) {
        raise(stack, "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
    }
    0
}

extern "C-unwind" fn acl_check_cmd(stack: Stack) -> i32 {
    let run = Run::of(stack);
    if !read_command(stack, run) {
        stack.raise();
    }
    stack.charge_bytes(run.argv.iter().map(|word| word.len()).sum());
    let (engine, client) = (&*run.ctx.engine, run.ctx.client);
    stack.charge(engine.permission_work(client, &run.argv));
    let verdict = match table::resolve(&run.argv) {
        Ok(command) => Ok(engine.is_permitted(client, command, &run.argv)),
        Err(Unresolved::LeftOut(_)) => Ok(true),
        Err(Unresolved::Unknown(_)) => Err("ERR Invalid command passed to redis.acl_check_cmd()"),
        Err(Unresolved::Arity(_)) => Err("ERR Wrong number of args for redis.acl_check_cmd()"),
    };
    stack.push_boolean(verdict.unwrap_or_else(|problem| raise(stack, problem)));
    1
}

extern "C-unwind" fn replicate_commands(stack: Stack) -> i32 {
    stack.push_boolean(true);
    1
}

/// This and `debug` do nothing outside Redis's debugger.
extern "C-unwind" fn breakpoint(stack: Stack) -> i32 {
    stack.push_boolean(false);
    1
}

extern "C-unwind" fn debug(_: Stack) -> i32 {
    0
}

//! One run of a script or function, from its arguments to its reply.

use std::mem;

use redstep_lua::{Carried, Handle, Kind, Stack, Stop};

use super::convert::{self, COUNTED};
use super::library::Function;
use super::recording::Recorder;
use super::runtime::{Mode, Runtime};
use super::shebang::Flags;
use crate::engine::busy::EndlessScript;
use crate::engine::commands::prelude::*;
use crate::engine::script_call::ScriptCaller;

/// What to run, and on what.
pub(super) struct Program<'a> {
    pub mode: Mode,
    /// The SHA-1 or the function's name, for errors.
    pub name: &'a Bytes,
    pub source: &'a Bytes,
    /// `None` for a script without a shebang, which is checked command by command instead.
    pub flags: Option<Flags>,
    pub function: &'a Handle,
    pub keys: &'a [Bytes],
    pub args: &'a [Bytes],
}

/// The state of a run. A Lua error drops nothing in the frames that it leaves, so whatever native
/// functions allocate is kept here.
pub(super) struct Run<'a, 'engine> {
    pub ctx: &'a mut Context<'engine>,
    pub runtime: &'a Runtime,
    pub mode: Mode,
    pub caller: ScriptCaller,
    /// The command that `redis.call` is sending.
    pub argv: Vec<Bytes>,
    /// A command's reply on its way into Lua, or the parts of the result on their way out.
    pub replies: Vec<Reply>,
    pub failure: Option<Failure>,
    pub registered: Vec<Function>,
    pub recorder: Option<Recorder>,
}

/// An error that the script did not catch.
pub(super) struct Failure {
    pub text: Bytes,
    /// The name of the chunk, and the line in it.
    pub place: Option<(Bytes, i32)>,
    /// It came from a command, which has counted it in INFO.
    counted: bool,
}

pub(super) fn take_keys<'a>(count: i64, args: &mut Args<'a>) -> Result<&'a [Bytes]> {
    if count < 0 {
        return Err("ERR Number of keys can't be negative".into());
    }
    Ok(args.take(to_size(count)).map_err(|_| "ERR Number of keys can't be greater than number of args")?)
}

pub(super) fn execute(ctx: &mut Context, program: &Program) -> Result<Reply> {
    let caller = admit(ctx, program.flags)?;
    let (runtime, budget) = (ctx.engine.lua_runtime(), ctx.engine.limits.script_budget);
    let mut run = Run::new(ctx, &runtime, program.mode, caller);
    run.start_recording(program);
    let stop = run.call(program, budget).err();
    let line = runtime.vm.stopped_line();
    let reply = match stop {
        None => match run.failure.take() {
            None => run.replies.pop().unwrap_or(Reply::Nil),
            Some(failure) => run.report(failure, program),
        },
        Some(Stop::Budget) => {
            let place = line.map(|line| (program.mode.chunk_name().to_bytes().into(), line as i32));
            let text = "ERR Script killed by user with SCRIPT KILL...".into();
            run.report(Failure { text, place, counted: false }, program)
        }
        Some(stop) => runtime.limit_error(stop).into(),
    };
    run.finish_recording(&reply, stop, line);
    let wrote = run.caller.wrote;
    ctx.work += runtime.vm.spent();
    if stop == Some(Stop::Budget) {
        let is_function = program.mode == Mode::Function;
        return ctx.stay_busy(EndlessScript { is_function, wrote, reply_if_killed: reply });
    }
    Ok(reply)
}

/// A script that declares its flags is refused up front rather than half way.
fn admit(ctx: &mut Context, flags: Option<Flags>) -> Result<ScriptCaller> {
    let mut caller = ScriptCaller::new(ctx, ctx.command.is(READONLY));
    let Some(flags) = flags else { return Ok(caller) };
    if !flags.forbids_writes() {
        ctx.engine.check_writable()?;
    }
    if mem::take(&mut caller.out_of_memory) && !flags.allows_out_of_memory() {
        return Err(OUT_OF_MEMORY);
    }
    if caller.read_only && !flags.forbids_writes() {
        return Err("ERR Can not execute a script with write flag using *_ro command.".into());
    }
    caller.read_only = flags.forbids_writes();
    Ok(caller)
}

impl<'a, 'engine> Run<'a, 'engine> {
    pub fn new(
        ctx: &'a mut Context<'engine>,
        runtime: &'a Runtime,
        mode: Mode,
        caller: ScriptCaller,
    ) -> Self {
        Self {
            ctx,
            runtime,
            mode,
            caller,
            argv: Vec::new(),
            replies: Vec::new(),
            failure: None,
            registered: Vec::new(),
            recorder: None,
        }
    }

    /// The run that a native function was called from. Do not keep it across a call into Lua.
    pub fn of(stack: Stack) -> &'a mut Self {
        // SAFETY: Lua code runs only inside `call`, which points the guest at its `Run` and does
        // not use that meanwhile.
        unsafe { &mut *stack.guest().cast() }
    }

    /// Runs the program, and leaves its result in `replies` or its error in `failure`.
    pub fn call(&mut self, program: &Program, budget: u64) -> Result<(), Stop> {
        let (runtime, vm) = (self.runtime, &self.runtime.vm);
        let Carried { random, json, .. } = self.ctx.engine.scripts.carried;
        let json = if self.mode == Mode::Script { json } else { self.ctx.engine.scripts.function_json };
        vm.set_carried(Carried { random, json, addresses: 0 });
        vm.set_guest(std::ptr::from_mut(self).cast());
        let outcome = vm.protected(budget, &mut |stack| call_protected(stack, runtime, program));
        vm.set_guest(std::ptr::null_mut());

        let Carried { random, json, addresses } = vm.carried();
        let scripts = &mut self.ctx.engine.scripts;
        scripts.carried.random = random;
        *(if self.mode == Mode::Script { &mut scripts.carried.json } else { &mut scripts.function_json }) =
            json;
        if addresses > 0 {
            vm.forget_addresses();
        }
        outcome
    }

    fn report(&mut self, failure: Failure, program: &Program) -> Reply {
        self.ctx.engine.stats.next_error_is_counted = failure.counted;
        self.record_failure(&failure);
        let Some((chunk, line)) = failure.place else {
            return CommandError::quoting("{}", &[&failure.text]).into();
        };
        let words = [&*failure.text, program.name, &chunk, &line.to_string().into_bytes()];
        CommandError::quoting("{} script: {}, on {}:{}.", &words).into()
    }
}

fn call_protected(stack: Stack, runtime: &Runtime, program: &Program) {
    const GLOBALS: i32 = 1;
    const HANDLER: i32 = 2;
    runtime.enter(stack, program.mode);
    runtime.error_handler.push(stack);
    program.function.push(stack);
    for (name, words) in [("KEYS", program.keys), ("ARGV", program.args)] {
        if program.mode != Mode::Loading {
            push_list(stack, words);
        }
        if program.mode == Mode::Script {
            stack.set_field(GLOBALS, name);
        }
    }
    let succeeded = stack.try_call(stack.top() - HANDLER - 1, 1, HANDLER);
    // A stop may have come after the last instruction.
    stack.charge(0);
    let run = Run::of(stack);
    if succeeded {
        convert::take_result(stack, run);
    } else if stack.kind(-1) != Kind::Nil {
        let words = [&**program.name, stack.bytes(-1).unwrap_or_default()];
        let text = CommandError::quoting("ERR Error running script {}, {} ", &words).text().into();
        run.failure = Some(Failure { text, place: None, counted: false });
    }
    if program.mode == Mode::Script {
        for name in ["KEYS", "ARGV"] {
            stack.push_boolean(false);
            stack.set_field(GLOBALS, name);
        }
    }
}

fn push_list(stack: Stack, words: &[Bytes]) {
    stack.push_table(words.len(), 0);
    for (position, word) in (1..).zip(words) {
        stack.push_bytes(word);
        stack.set_item(-2, position);
    }
}

/// The handler of uncaught errors. It runs before the stack unwinds, so it can see the line.
pub(super) extern "C-unwind" fn note_error(stack: Stack) -> i32 {
    let mut counted = false;
    let (code, message): (&[u8], _) = if stack.kind(1) == Kind::Table {
        stack.get_field(1, COUNTED);
        counted = stack.is_true(-1);
        stack.push_bytes(b"err");
        stack.look_up(1);
        (b"", stack.c_text(-1).unwrap_or(b"ERR unknown error"))
    } else {
        stack.push_description(1);
        (b"ERR ", stack.c_text(-1).unwrap_or_default())
    };
    let frame = stack.frame(1).and_then(|frame| if frame.is_native() { stack.frame(2) } else { Some(frame) });
    let place = frame.map(|frame| (frame.source().into(), frame.line()));
    Run::of(stack).failure = Some(Failure { text: [code, message].concat().into(), place, counted });
    stack.push_nil();
    1
}

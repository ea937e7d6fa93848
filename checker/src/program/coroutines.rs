//! Runs client programs as Lua coroutines, one stretch of local code at a time.

use std::hash::Hash;
use std::rc::Rc;

use redstep::{Bytes, Reply};
use redstep_base::fingerprint::{Fingerprint, fingerprint};
use redstep_lua::heap::{self, Names, Shared};
use redstep_lua::{Carried, Handle, Stack, Stop, Vm, readonly};
use redstep_protocol::{Problem, Text, Variable, text};

use super::values::{compile, position, push_parameters, push_reply, read_list, word};
use super::{Act, Input, Launch};
use crate::Scenario;
use crate::limits::{LONGEST_WAIT_MS, PRINTED_LINES, PROGRAM_BUDGET, PROGRAM_CONNECTIONS};

/// Where a call into the prelude leaves things on the stack.
const PRELUDE: i32 = 1;
const STEP: i32 = 2;
const THREAD: i32 = 3;
const ACT: i32 = 4;
const CONNECTION: i32 = 5;
const ARGUMENT: i32 = 6;

pub(super) struct Coroutines {
    vm: Rc<Vm>,
    prelude: Handle,
    shared: Shared,
    /// Whether anyone will look at locals. If not, those that a program has finished with do not count.
    is_watched: bool,
}

/// A suspended program.
pub(super) struct Coroutine {
    thread: Handle,
    registers: Registers,
}

/// The part of a program's state that lives outside its coroutine.
#[derive(Clone, Copy, Hash)]
struct Registers {
    carried: Carried,
    /// How many times it has called `connect`.
    connections: u32,
}

/// Where a stretch of local code ended.
pub(super) struct Pause {
    pub act: Act,
    /// `None` once the program has ended.
    pub coroutine: Option<Coroutine>,
    pub line: u32,
    pub locals: Vec<Variable>,
    pub printed: Vec<String>,
    pub read_clock: bool,
    /// Lua instructions spent.
    pub work: u64,
    pub state: Option<Fingerprint>,
    pub site: u64,
}

impl Pause {
    pub fn at(act: Act) -> Self {
        let (locals, printed) = Default::default();
        Self {
            act,
            coroutine: None,
            line: 0,
            locals,
            printed,
            read_clock: false,
            work: 0,
            state: None,
            site: 0,
        }
    }
}

impl Coroutines {
    pub fn new(vm: Rc<Vm>, scenario: &Scenario, is_watched: bool) -> Self {
        let stack = vm.stack();
        stack.compile(include_bytes!("prelude.lua"), c"=redstep");
        stack.push_native(adopt, 0);
        stack.push_native(seal, 0);
        stack.push_table(0, scenario.scripts.len());
        for script in &scenario.scripts {
            stack.push_bytes(script.source.as_bytes());
            stack.set_field(-2, &script.name);
        }
        push_parameters(stack, scenario);
        let loaded = vm.metered(PROGRAM_BUDGET, || stack.try_call(4, 1, 0));
        assert_eq!(loaded, Ok(true), "the prelude runs");
        let shared = Shared::reachable_from(stack, PRELUDE);
        Self { prelude: vm.keep(stack), vm, shared, is_watched }
    }

    /// The names that a program uses. `has_word` says whether it may draw random numbers.
    pub fn names(&self, source: &str) -> Result<Names, Problem> {
        let stack = self.vm.stack();
        compile(stack, source, c"=program")?;
        let names = heap::names(stack, -1, b"random");
        stack.set_top(0);
        Ok(names)
    }

    /// Runs a program up to its first act. A `brief` pause is not described, as a replay needs no more.
    pub fn start(&self, launch: &Launch, now: u64, brief: bool) -> Pause {
        let registers = Registers { carried: Carried::seeded(launch.seed), connections: 0 };
        self.call("start", registers, now, brief, &|stack| {
            stack.push_bytes(launch.source.as_bytes());
            match &launch.globals {
                Some(names) => {
                    let names = names.iter().map(|name| Reply::Bulk(name[..].into()));
                    push_reply(stack, &Reply::Array(names.collect()));
                }
                None => stack.push_nil(),
            }
            stack.push_bytes(launch.name.as_bytes());
            stack.push_number(launch.index.into());
        })
    }

    /// Gives a program the result of its act, and runs it up to the next.
    pub fn resume(&self, coroutine: Coroutine, input: &Input, now: u64, brief: bool) -> Pause {
        self.call("resume", coroutine.registers, now, brief, &|stack| {
            coroutine.thread.push(stack);
            stack.push_boolean(!matches!(input, Reply::Error(_)));
            match input {
                Reply::Error(text) => stack.push_bytes(text),
                reply => push_reply(stack, reply),
            }
        })
    }

    fn call(
        &self,
        entry: &str,
        registers: Registers,
        now: u64,
        brief: bool,
        push_arguments: &dyn Fn(Stack),
    ) -> Pause {
        let stack = self.vm.stack();
        self.prelude.push(stack);
        stack.get_field(PRELUDE, "step");
        for (name, number) in [("now", now as f64), ("connections", registers.connections.into())] {
            stack.push_number(number);
            stack.set_field(STEP, name);
        }
        stack.push_boolean(false);
        stack.set_field(STEP, "read_clock");
        for list in ["printed", "threads"] {
            stack.push_table(0, 0);
            stack.set_field(STEP, list);
        }
        stack.get_field(PRELUDE, entry);
        push_arguments(stack);
        self.vm.set_carried(registers.carried);
        let ended =
            self.vm.metered(PROGRAM_BUDGET, || stack.try_call(stack.top() - THREAD, ARGUMENT - STEP, 0));
        stack.set_top(ARGUMENT);

        let act = match ended {
            Ok(true) => read_act(stack),
            Ok(false) => Act::Failed(word(stack, THREAD).unwrap_or_default().to_text()),
            Err(stop) => Act::Stopped(stop_message(stop)),
        };
        let mut pause = Pause {
            line: self.vm.stopped_line().unwrap_or(0),
            printed: printed(stack),
            read_clock: field(stack, "read_clock", Stack::is_true),
            work: self.vm.spent(),
            ..Pause::at(act)
        };
        if !brief && ended == Ok(true) {
            stack.get_field(STEP, "threads");
            let positions = read_list(stack, ARGUMENT + 1, || position(stack.thread(-1), self.is_watched));
            (pause.line, pause.locals) = positions.into_iter().next().unwrap_or_default();
        }
        if !pause.act.is_end() {
            let connections = field(stack, "connections", Stack::number) as u32;
            let registers = Registers { carried: self.vm.carried(), connections };
            if !brief {
                let portrait = self.shared.portrait(stack, THREAD, !self.is_watched);
                pause.state = portrait.state.map(|state| fingerprint((state, registers)));
                pause.site = portrait.site;
            }
            stack.set_top(THREAD);
            pause.coroutine = Some(Coroutine { thread: self.vm.keep(stack), registers });
        }
        stack.set_top(0);
        pause
    }
}

fn field<T>(stack: Stack, name: &str, read: fn(Stack, i32) -> T) -> T {
    stack.get_field(STEP, name);
    let value = read(stack, -1);
    stack.pop(1);
    value
}

fn read_act(stack: Stack) -> Act {
    let connection = stack.number(CONNECTION) as u32;
    let words = || read_list(stack, ARGUMENT, || word(stack, -1));
    // Rounding to microseconds first keeps 0.007 from becoming 8 ms.
    let millis = || (((stack.number(ARGUMENT) * 1e6).round() / 1e3).ceil() as u64).min(LONGEST_WAIT_MS);
    match stack.bytes(ACT).unwrap_or_default() {
        _ if connection >= PROGRAM_CONNECTIONS => Act::Stopped(text!(
            "Redstep's limit reached: a program may call connect {PROGRAM_CONNECTIONS} times",
            "达到 Redstep 的限制：一个程序最多调用 {PROGRAM_CONNECTIONS} 次 connect"
        )),
        b"send" => Act::Send { connection, argv: words() },
        b"receive" => Act::Receive { connection, timeout: Some(millis()).filter(|&millis| millis > 0) },
        b"sleep" => Act::Sleep(millis()),
        b"record" => {
            let mut words = words().into_iter();
            Act::Record { kind: words.next().unwrap_or_default(), value: words.next() }
        }
        b"read" => Act::Read,
        b"done" => Act::Done,
        _ => failure(word(stack, ARGUMENT).unwrap_or_default().to_text()),
    }
}

fn failure(error: String) -> Act {
    if !error.ends_with("attempt to yield across metamethod/C-call boundary") {
        return Act::Failed(error);
    }
    // With a real connection the program would work, so this is no finding.
    Act::Stopped(Text::new(
        "Redstep's limit reached: a program cannot send, sleep, receive, read or record inside a \
         metamethod, a for iterator or a library's callback",
        "达到 Redstep 的限制：程序不能在元方法、for 迭代器或库函数的回调中发送命令、休眠、接收、读取或记录",
    ))
}

/// The last lines that the program printed in this stretch.
fn printed(stack: Stack) -> Vec<String> {
    use redstep_protocol::limits::DRAWN_BYTES;

    stack.get_field(STEP, "printed");
    let count = stack.length(-1);
    let mut output = Vec::new();
    for position in count.saturating_sub(PRINTED_LINES)..count {
        stack.get_item(-1, position as i32 + 1);
        let text = stack.bytes(-1).unwrap_or_default();
        output.extend_from_slice(&text[text.len().saturating_sub(DRAWN_BYTES)..]);
        stack.pop(1);
    }
    stack.pop(1);
    let lines: Vec<_> = Bytes::from(output).to_text().lines().map(String::from).collect();
    lines[lines.len().saturating_sub(PRINTED_LINES)..].to_vec()
}

pub(super) fn stop_message(stop: Stop) -> Text {
    let zh = match stop {
        Stop::Budget => "Lua 代码用完了指令预算，可能是死循环",
        Stop::Memory => "Lua 代码占用的内存过多",
        Stop::Pattern => "Lua 模式串过长",
        Stop::Nesting => "数据嵌套过深",
    };
    text!("Redstep's {stop}", "达到 Redstep 的限制：{zh}")
}

/// Makes its argument, if it has one, the globals of the running coroutine, and gives those.
extern "C-unwind" fn adopt(stack: Stack) -> i32 {
    if stack.top() == 1 {
        stack.replace(Stack::GLOBALS);
    }
    stack.copy(Stack::GLOBALS);
    1
}

pub(super) extern "C-unwind" fn seal(stack: Stack) -> i32 {
    readonly::seal(stack);
    1
}

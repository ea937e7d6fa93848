//! Runs client programs as Lua coroutines, one stretch of local code at a time.

use std::hash::Hash;
use std::rc::Rc;

use redstep::{Bytes, Reply};
use redstep_base::Order;
use redstep_base::fingerprint::{Masked, fingerprint};
use redstep_lua::heap::{self, Names, Shared};
use redstep_lua::{Carried, Handle, Stack, Stop, Vm, readonly};
use redstep_protocol::{Problem, Text, text};

use super::values::{compile, position, push_find_server, push_parameters, push_reply, read_list, word};
use super::{Act, Input, Launch, Position, token};
use crate::Scenario;
use crate::limits::{PRINTED_LINES, PROGRAM_BUDGET, PROGRAM_THREADS};

/// Where a call into the prelude leaves things on the stack.
const PRELUDE: i32 = 1;
const STEP: i32 = 2;
const PROGRAM: i32 = 3;

pub(super) struct Coroutines {
    pub vm: Rc<Vm>,
    prelude: Handle,
    shared: Shared,
    /// Whether anyone will look at locals. If not, those that a program has finished with do not count.
    pub is_watched: bool,
    servers: u32,
    /// Whether a connection that the program has let go of is closed, and its number used again. Then a
    /// loop that calls `connect("a")` comes back to the same state. Without named servers none is, as
    /// saved runs from before they existed can tell the difference.
    releases_connections: bool,
}

/// A suspended program.
pub(super) struct Coroutine {
    program: Handle,
    registers: Registers,
    /// What each thread waits to do; `None` for one that has ended.
    acts: Vec<Option<Act>>,
}

/// The part of a program's state that lives outside its Lua values.
#[derive(Clone, Copy, Hash)]
struct Registers {
    carried: Carried,
    /// The number of a new connection is above this.
    connections: u32,
    /// The serial number of its latest token.
    tokens: u64,
}

/// Where a stretch of local code ended.
pub(super) struct Pause {
    /// The main thread first. Once the program has ended, only that.
    pub threads: Vec<Option<Position>>,
    /// The threads that have come to a new act, or to their end.
    pub moved: Vec<u32>,
    /// The connections that the program has let go of.
    pub released: Vec<u32>,
    /// `None` once the program has ended.
    pub coroutine: Option<Coroutine>,
    pub printed: Vec<String>,
    pub read_clock: bool,
    /// Lua instructions spent.
    pub work: u64,
    /// All that it holds but the serial number of its latest token, and that.
    pub state: Option<(Masked, u64)>,
    pub site: u64,
}

impl Pause {
    /// The end of a program.
    pub fn at(act: Act, line: u32) -> Self {
        let (released, printed, coroutine, state) = Default::default();
        let (threads, moved) = (vec![Some(Position { act, line, locals: Vec::new() })], vec![0]);
        Self { threads, moved, released, coroutine, printed, read_clock: false, work: 0, state, site: 0 }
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
        stack.push_native(spell_token, 0);
        push_find_server(stack, scenario);
        stack.push_boolean(scenario.database.is_some());
        stack.push_number(PROGRAM_THREADS.into());
        let loaded = vm.metered(PROGRAM_BUDGET, || stack.try_call(stack.top() - 1, 1, 0));
        assert_eq!(loaded, Ok(true), "the prelude runs");
        let shared = Shared::reachable_from(stack, PRELUDE);
        let (servers, releases_connections) =
            (scenario.servers.len().max(1) as u32, !scenario.servers.is_empty());
        Self { prelude: vm.keep(stack), vm, shared, is_watched, servers, releases_connections }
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
        let registers =
            Registers { carried: Carried::seeded(launch.seed), connections: 0, tokens: launch.tokens };
        let list =
            |names: &[Vec<u8>]| Reply::Array(names.iter().map(|name| Reply::Bulk(name[..].into())).collect());
        self.call("start", registers, Vec::new(), now, brief, &|stack| {
            stack.push_bytes(launch.source.as_bytes());
            push_reply(stack, &launch.globals.as_deref().map_or(Reply::Nil, list));
            push_reply(stack, &list(&launch.hidden));
            stack.push_bytes(launch.name.as_bytes());
            stack.push_number(launch.index.into());
        })
    }

    /// Gives a thread the result of its act, and runs it up to the next.
    pub fn resume(&self, coroutine: Coroutine, thread: u32, input: &Input, now: u64, brief: bool) -> Pause {
        let Coroutine { program, registers, acts } = coroutine;
        self.call("resume", registers, acts, now, brief, &|stack| {
            program.push(stack);
            stack.push_number((thread + 1).into());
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
        acts: Vec<Option<Act>>,
        now: u64,
        brief: bool,
        push_arguments: &dyn Fn(Stack),
    ) -> Pause {
        let stack = self.vm.stack();
        self.prelude.push(stack);
        stack.get_field(PRELUDE, "step");
        let Registers { carried, connections, tokens } = registers;
        for (name, number) in [("now", now), ("connections", connections.into()), ("tokens", tokens)] {
            stack.push_number(number as f64);
            stack.set_field(STEP, name);
        }
        stack.push_boolean(false);
        stack.set_field(STEP, "read_clock");
        stack.push_table(0, 0);
        stack.set_field(STEP, "printed");
        stack.get_field(PRELUDE, entry);
        push_arguments(stack);
        self.vm.set_carried(carried);
        let ended = self.vm.metered(PROGRAM_BUDGET, || stack.try_call(stack.top() - PROGRAM, 1, 0));
        stack.set_top(PROGRAM);

        let (work, line) = (self.vm.spent(), self.vm.stopped_line().unwrap_or(0));
        let (printed, read_clock) = (printed(stack), field(stack, "read_clock", Stack::is_true));
        let pause = match ended {
            Ok(true) => self.pause(stack, acts, brief),
            Ok(false) => Pause::at(Act::Failed(word(stack, PROGRAM).unwrap_or_default().to_text()), line),
            Err(stop) => Pause::at(Act::Stopped(stop_message(stop)), line),
        };
        stack.set_top(0);
        Pause { printed, read_clock, work, ..pause }
    }

    /// Reads what the threads now wait to do. `acts` is what they did before.
    fn pause(&self, stack: Stack, mut acts: Vec<Option<Act>>, brief: bool) -> Pause {
        let mut moved = Vec::new();
        for (thread, act) in self.new_acts(stack) {
            if act.is_end() && (thread == 0 || act != Act::Done) {
                let threads = vec![Some(self.position(stack, thread, act))];
                return Pause { threads, ..Pause::at(Act::Done, 0) };
            }
            acts.resize(acts.len().max(thread as usize + 1), None);
            acts[thread as usize] = Some(act).filter(|act| !act.is_end());
            moved.push(thread);
        }
        while acts.last() == Some(&None) {
            acts.pop();
        }
        let registers = Registers {
            carried: self.vm.carried(),
            connections: if self.releases_connections {
                0
            } else {
                field(stack, "connections", Stack::number) as u32
            },
            tokens: field(stack, "tokens", Stack::number) as u64,
        };
        let mut pause = Pause { moved, ..Pause::at(Act::Done, 0) };
        stack.get_field(PROGRAM, "threads");
        if self.releases_connections {
            pause.released = self.release_connections(stack, &acts);
        }
        if !brief {
            let portrait = self.shared.portrait(stack, PROGRAM + 1, !self.is_watched);
            pause.state = portrait.state.map(|Masked { shape, tokens }| {
                let shape = fingerprint((shape, Registers { tokens: 0, ..registers }));
                (Masked { shape, tokens }, registers.tokens)
            });
            pause.site = portrait.site;
            let position =
                |(act, thread): (&Option<Act>, u32)| Some(self.position(stack, thread, act.clone()?));
            pause.threads = acts.iter().zip(0..).map(position).collect();
        }
        stack.set_top(PROGRAM);
        pause.coroutine = Some(Coroutine { program: self.vm.keep(stack), registers, acts });
        pause
    }

    /// Each thread that ran in this call, with the act that it came to.
    fn new_acts(&self, stack: Stack) -> Vec<(u32, Act)> {
        stack.get_field(STEP, "acts");
        let acts = read_list(stack, PROGRAM + 1, || {
            let entry = stack.top();
            (1..=5).for_each(|position| stack.get_item(entry, position));
            let act = (stack.number(entry + 1) as u32 - 1, Act::read(stack, entry + 2, self.servers));
            stack.set_top(entry);
            Some(act)
        });
        stack.pop(1);
        acts
    }

    fn position(&self, stack: Stack, thread: u32, act: Act) -> Position {
        stack.get_field(PROGRAM, "frames");
        stack.get_item(-1, thread as i32 + 1);
        let positions = read_list(stack, stack.top(), || position(stack.thread(-1), self.is_watched));
        stack.pop(2);
        let (line, locals) = positions.into_iter().next().unwrap_or_default();
        Position { act, line, locals }
    }

    /// Forgets the connections that no thread, of those on top of the stack, can use again.
    fn release_connections(&self, stack: Stack, acts: &[Option<Act>]) -> Vec<u32> {
        let (threads, open) = (stack.top(), stack.top() + 1);
        let (mut portrait, mut released) = (None, Vec::new());
        stack.get_field(PROGRAM, "connections");
        stack.push_nil();
        while stack.next(open) {
            // Always without dead locals, so that the page and the search number connections alike.
            let portrait = portrait.get_or_insert_with(|| self.shared.portrait(stack, threads, true));
            let number = stack.number(-2) as u32;
            let is_in_use = acts.iter().flatten().any(|act| act.connection() == Some(number));
            if !is_in_use && !portrait.may_reach(stack, -1) {
                released.push(number);
            }
            stack.pop(1);
        }
        for &number in &released {
            stack.push_nil();
            stack.set_item(open, number as i32);
        }
        stack.set_top(threads);
        released.order();
        released
    }
}

fn field<T>(stack: Stack, name: &str, read: fn(Stack, i32) -> T) -> T {
    stack.get_field(STEP, name);
    let value = read(stack, -1);
    stack.pop(1);
    value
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

extern "C-unwind" fn spell_token(stack: Stack) -> i32 {
    stack.push_bytes(&token::spell(stack.number(1) as u64));
    1
}

pub(super) extern "C-unwind" fn seal(stack: Stack) -> i32 {
    readonly::seal(stack);
    1
}

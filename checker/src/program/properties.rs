//! Checks properties against a world, which they can read but not change.

use std::rc::Rc;

use redstep::inspect::{Access, Reader, Reveals, push_reply};
use redstep::{Bytes, Engine, Reply};
use redstep_base::chance;
use redstep_lua::{Carried, Handle, Kind, Stack, Vm, heap};
use redstep_protocol::{Problem, Text};

use super::Query;
use super::coroutines::stop_message;
use super::values::{self, compile, push_find_server, push_parameters, word};
use crate::Scenario;
use crate::limits::PROPERTY_BUDGET;
use crate::world::{Facts, Load};

/// What listing one fact costs, in Lua instructions.
const FACT_WORK: u64 = 20;

/// Globals that came after the first release. A property that assigns to one has a variable of that name,
/// which must start out unset as it always has.
const NEWER_GLOBALS: [&str; 3] = ["connect", "db", "queries"];

pub(crate) struct Properties {
    vm: Rc<Vm>,
    globals: Handle,
}

/// One compiled property.
pub(crate) struct Check {
    function: Handle,
    /// Those of [`NEWER_GLOBALS`] that it has as variables of its own.
    hidden: Vec<&'static str>,
    pub sight: Sight,
}

bitflags::bitflags! {
    /// What a property can see of the past, beyond how many facts there are of each kind.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Sight: u8 {
        const ORDER = 1;
        const TIMES = 2;
        /// Which facts have the same client.
        const GROUPS = 4;
        const NAMES = 8;
        /// How many queries the database has had.
        const QUERIES = 16;
    }
}

/// What a property is checked against.
pub(crate) struct Subject<'a> {
    /// The engine that a server's number leads to. The database comes after the servers.
    pub server: &'a dyn Fn(u32) -> &'a Engine,
    pub facts: &'a Facts,
    pub name: &'a dyn Fn(u32) -> Bytes,
    pub crashes: u32,
    pub load: Load,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Standing {
    Holds,
    Broken,
    /// It raised this error, which counts as broken.
    Raised(String),
    /// It reached this limit, so nobody knows.
    Stopped(Text),
}

/// What one check of a property has read.
#[derive(Default)]
pub(crate) struct Reading {
    pub reveals: Reveals,
    pub footprint: Vec<Access>,
    /// The kinds of fact.
    pub kinds: Vec<Bytes>,
    pub crashes: bool,
    /// It returned a number, which Lua counts as true even if it is 0.
    pub is_number: bool,
}

/// A check in progress, which `ask` reaches through the VM.
struct Inquiry<'a> {
    subject: &'a Subject<'a>,
    /// By server, each made at the first command for it.
    readers: Vec<(u32, Reader)>,
    /// What the budget has yet to be charged for.
    work: u64,
    reading: Reading,
    /// Kept here because Lua may raise an error, and so skip destructors, while it is pushed.
    answer: Reply,
}

impl Properties {
    pub fn new(vm: Rc<Vm>, scenario: &Scenario) -> Self {
        let stack = vm.stack();
        stack.compile(include_bytes!("properties.lua"), c"=redstep");
        stack.push_native(ask, 0);
        stack.push_native(super::coroutines::seal, 0);
        push_parameters(stack, scenario);
        push_find_server(stack, scenario);
        match scenario.database {
            Some(_) => stack.push_number(scenario.servers.len().max(1) as f64),
            None => stack.push_nil(),
        }
        let loaded = vm.metered(PROPERTY_BUDGET, || stack.try_call(5, 1, 0));
        assert_eq!(loaded, Ok(true), "the prelude runs");
        Self { globals: vm.keep(stack), vm }
    }

    pub fn compile(&self, source: &str) -> Result<Check, Problem> {
        let stack = self.vm.stack();
        compile(stack, source, c"=property")?;
        let names = heap::names(stack, -1, b"");
        let readers = [
            ("values", Sight::ORDER),
            ("times", Sight::TIMES),
            ("per_client", Sight::GROUPS),
            ("facts", Sight::all() - Sight::QUERIES),
            ("queries", Sight::QUERIES),
        ];
        let sight =
            readers.into_iter().filter(|(name, _)| names.may_read(name)).map(|(_, sight)| sight).collect();
        let is_assigned = |global: &&str| names.assigned.iter().any(|name| name == global.as_bytes());
        let hidden = NEWER_GLOBALS.into_iter().filter(is_assigned).collect();
        Ok(Check { function: self.vm.keep(stack), hidden, sight })
    }

    /// How a property stands, and what that depended on.
    pub fn check<'a>(&self, check: &Check, subject: &'a Subject<'a>) -> (Standing, Reading) {
        let mut inquiry = Inquiry {
            subject,
            readers: Vec::new(),
            work: 0,
            reading: Reading::default(),
            answer: Reply::Nil,
        };
        let stack = self.vm.stack();
        check.function.push(stack);
        stack.push_table(0, 0);
        for global in &check.hidden {
            stack.push_boolean(false);
            stack.set_field(-2, global);
        }
        self.globals.push(stack);
        stack.set_metatable(-2);
        stack.set_globals(-2);
        self.vm.set_carried(Carried::default());
        self.vm.set_guest((&raw mut inquiry).cast());
        let (ran, draws) =
            chance::scope(None, || self.vm.metered(PROPERTY_BUDGET, || stack.try_call(0, 1, 0)));
        let standing = match ran {
            Ok(true) if stack.is_true(-1) => Standing::Holds,
            Ok(true) => Standing::Broken,
            Ok(false) => Standing::Raised(word(stack, -1).map_or("error".into(), |text| text.to_text())),
            Err(stop) => Standing::Stopped(stop_message(stop)),
        };
        let mut reading = std::mem::take(&mut inquiry.reading);
        reading.reveals.set(Reveals::SEED, draws.used_seed);
        reading.is_number = standing == Standing::Holds && stack.kind(-1) == Kind::Number;
        self.vm.set_guest(std::ptr::null_mut());
        stack.set_top(0);
        for (_, reader) in &mut inquiry.readers {
            reading.reveals |= reader.reveals();
            reading.footprint.extend(reader.take_footprint());
        }
        (standing, reading)
    }
}

impl Inquiry<'_> {
    fn answer(&mut self, stack: Stack) -> Reply {
        let Some(words) = (2..=stack.top()).map(|index| word(stack, index)).collect::<Option<Vec<_>>>()
        else {
            return Reply::Error("ERR Lua redis lib command arguments must be strings or integers".into());
        };
        let Subject { server, facts, name, crashes, load } = *self.subject;
        let question = stack.bytes(1).unwrap_or_default();
        if let (b"count" | b"facts", [kind, ..]) = (question, &words[..])
            && !self.reading.kinds.contains(kind)
        {
            self.reading.kinds.push(kind.clone());
        }
        match (question, &words[..]) {
            (b"call", [_, ..]) => self.call(0, &words),
            (b"send", [_, argv @ ..]) if !argv.is_empty() => self.call(stack.number(2) as u32, argv),
            (b"queries", [] | [_]) => {
                // No footprint holds the count.
                self.reading.reveals |= Reveals::SERVER;
                let kinds = Query::KINDS.iter().zip(load);
                let counts = kinds.filter(|(kind, _)| words.first().is_none_or(|wanted| wanted.is(kind)));
                let total = counts.map(|(_, count)| i64::from(count)).reduce(|total, count| total + count);
                total.map_or(
                    Reply::Error(r#"queries takes "get", "set", "delete", "set_if" or nothing"#.into()),
                    Reply::Integer,
                )
            }
            (b"count", [kind, value @ ..]) => Reply::Integer(facts.count(kind, value.first()).into()),
            (b"facts", [kind]) => {
                self.work += facts.len() as u64 * FACT_WORK;
                let rows = facts.iter().filter(|fact| fact.kind == *kind).map(|fact| {
                    let value = fact.value.clone().map_or(Reply::Nil, Reply::Bulk);
                    Reply::Array(vec![
                        Reply::Bulk(name(fact.client)),
                        value,
                        Reply::Integer(fact.time as i64),
                    ])
                });
                Reply::Array(rows.collect())
            }
            (b"crashes", _) => {
                self.reading.crashes = true;
                Reply::Integer(crashes.into())
            }
            (b"now", _) => {
                self.reading.reveals |= Reveals::CLOCK;
                Reply::Integer(server(0).now() as i64)
            }
            _ => Reply::Error("ERR Please specify at least one argument for this redis lib call".into()),
        }
    }

    fn call(&mut self, server: u32, argv: &[Bytes]) -> Reply {
        let position = self.readers.iter().position(|(other, _)| *other == server).unwrap_or_else(|| {
            self.readers.push((server, Reader::new((self.subject.server)(server))));
            self.readers.len() - 1
        });
        let (reply, work) = self.readers[position].1.call(argv);
        self.work += work;
        reply
    }
}

extern "C-unwind" fn ask(stack: Stack) -> i32 {
    // SAFETY: only `check` runs properties, and it points the guest at its inquiry meanwhile.
    let inquiry = unsafe { &mut *stack.guest().cast::<Inquiry>() };
    inquiry.answer = inquiry.answer(stack);
    stack.charge(std::mem::take(&mut inquiry.work));
    match &inquiry.answer {
        Reply::Error(text) if stack.bytes(1) != Some(b"call") => stack.fail(&[text]),
        answer if stack.bytes(1) == Some(b"send") => values::push_reply(stack, answer),
        answer => push_reply(stack, answer),
    }
    1
}

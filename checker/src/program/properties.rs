//! Checks properties against a world, which they can read but not change.

use std::rc::Rc;

use redstep::inspect::{Access, Reader, Reveals, push_reply};
use redstep::{Bytes, Engine, Reply};
use redstep_lua::{Carried, Handle, Kind, Stack, Vm, heap};
use redstep_protocol::{Problem, Text};

use super::coroutines::stop_message;
use super::values::{compile, push_parameters, word};
use crate::Scenario;
use crate::limits::PROPERTY_BUDGET;
use crate::world::Facts;

/// What listing one fact costs, in Lua instructions.
const FACT_WORK: u64 = 20;

pub(crate) struct Properties {
    vm: Rc<Vm>,
    globals: Handle,
}

/// One compiled property.
pub(crate) struct Check {
    function: Handle,
    pub sight: Sight,
}

bitflags::bitflags! {
    /// What a property can see of the facts, beyond how many there are of each.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Sight: u8 {
        const ORDER = 1;
        const TIMES = 2;
        /// Which facts have the same client.
        const GROUPS = 4;
        const NAMES = 8;
    }
}

/// What a property is checked against.
pub(crate) struct Subject<'a> {
    pub engine: &'a Engine,
    pub facts: &'a Facts,
    pub name: &'a dyn Fn(u32) -> Bytes,
    pub crashes: u32,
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
    /// Made at the first command.
    reader: Option<Reader>,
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
        let loaded = vm.metered(PROPERTY_BUDGET, || stack.try_call(3, 1, 0));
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
            ("facts", Sight::all()),
        ];
        let sight =
            readers.into_iter().filter(|(name, _)| names.may_read(name)).map(|(_, sight)| sight).collect();
        Ok(Check { function: self.vm.keep(stack), sight })
    }

    /// How a property stands, and what that depended on.
    pub fn check(&self, check: &Check, subject: &Subject) -> (Standing, Reading) {
        let mut inquiry =
            Inquiry { subject, reader: None, work: 0, reading: Reading::default(), answer: Reply::Nil };
        let stack = self.vm.stack();
        check.function.push(stack);
        stack.push_table(0, 0);
        self.globals.push(stack);
        stack.set_metatable(-2);
        stack.set_globals(-2);
        self.vm.set_carried(Carried::default());
        self.vm.set_guest((&raw mut inquiry).cast());
        let standing = match self.vm.metered(PROPERTY_BUDGET, || stack.try_call(0, 1, 0)) {
            Ok(true) if stack.is_true(-1) => Standing::Holds,
            Ok(true) => Standing::Broken,
            Ok(false) => Standing::Raised(word(stack, -1).map_or("error".into(), |text| text.to_text())),
            Err(stop) => Standing::Stopped(stop_message(stop)),
        };
        let mut reading = std::mem::take(&mut inquiry.reading);
        reading.is_number = standing == Standing::Holds && stack.kind(-1) == Kind::Number;
        self.vm.set_guest(std::ptr::null_mut());
        stack.set_top(0);
        if let Some(reader) = &mut inquiry.reader {
            reading.reveals |= reader.reveals();
            reading.footprint = reader.take_footprint();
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
        let Subject { engine, facts, name, crashes } = *self.subject;
        let question = stack.bytes(1).unwrap_or_default();
        if let (b"count" | b"facts", [kind, ..]) = (question, &words[..])
            && !self.reading.kinds.contains(kind)
        {
            self.reading.kinds.push(kind.clone());
        }
        match (question, &words[..]) {
            (b"call", [_, ..]) => self.call(&words),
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
                Reply::Integer(engine.now() as i64)
            }
            _ => Reply::Error("ERR Please specify at least one argument for this redis lib call".into()),
        }
    }

    fn call(&mut self, argv: &[Bytes]) -> Reply {
        let (reply, work) = self.reader.get_or_insert_with(|| Reader::new(self.subject.engine)).call(argv);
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
        answer => push_reply(stack, answer),
    }
    1
}

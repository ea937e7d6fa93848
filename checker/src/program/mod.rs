//! Client programs and properties: the Lua that a lesson runs outside the server.
//!
//! A program is a pure function of what it has been told. Each point at which one waits becomes a
//! [`Node`], found again by its fingerprint, and what follows each input is remembered. A world holds
//! only nodes, so it clones without copying a coroutine; one is rebuilt by replay when a node gets
//! an input that it has not had before.

mod act;
mod coroutines;
mod coverage;
mod properties;
mod token;
mod values;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::hash::Hash;
use std::rc::Rc;

use redstep::Reply;
use redstep::inspect::hash_reply;
use redstep_base::chance::{self, Draws};
use redstep_base::fingerprint::{Fingerprint, Fingerprinter, Masked, fingerprint};
use redstep_lua::Vm;
use redstep_protocol::{Problem, Text, Variable};

use crate::Scenario;
use crate::scenario::Member;
pub(crate) use act::Act;
pub use act::Query;
use coroutines::{Coroutine, Coroutines, Pause};
use coverage::Coverage;
pub(crate) use properties::{Check, Properties, Reading, Sight, Standing, Subject};
use rustc_hash::FxHashMap;
pub use values::syntax_problem;

/// How many suspended coroutines are kept to save replaying them.
const SPARE_COROUTINES: usize = 256;
/// About what a node or a stretch takes, without its texts.
const ENTRY_BYTES: u64 = 200;

/// Globals that came after the first release. A program that assigns to one has a variable of that name,
/// which must start as nil as it always has.
const NEWER_GLOBALS: [&str; 4] = ["choose", "db", "spawn", "token"];

/// The result of an act. An error is raised in the program, and acts without a result get nil.
pub(crate) type Input = Reply;

/// A program at a point where it waits.
pub(crate) struct Node {
    number: usize,
    /// Equal only for programs that will behave alike.
    pub fingerprint: Fingerprint,
    /// The same but for its tokens, past and future. `None` if it holds too much to find them.
    pub masked: Option<Masked>,
    /// Equal when a program is at the same place in its code, whatever its variables hold.
    pub site: u64,
    /// Where its main thread is, or how the program ended.
    pub main: Position,
    /// Its other threads, from number 1 on; `None` for a number that is free.
    spawned: Vec<Option<Position>>,
    source: Fingerprint,
    origin: Origin,
}

/// Where one thread waits.
pub(crate) struct Position {
    pub act: Act,
    pub line: u32,
    pub locals: Vec<Variable>,
}

impl Position {
    /// About how much memory it takes.
    fn bytes(&self) -> u64 {
        let sent = match &self.act {
            Act::Send { argv, .. } => argv.iter().map(|word| word.len()).sum(),
            Act::Query(query) => query.words().iter().map(|word| word.len()).sum(),
            _ => 0,
        };
        ENTRY_BYTES * (1 + self.locals.len() as u64 / 2) + sent as u64
    }
}

impl Node {
    /// Thread 0 is the main one.
    pub fn thread(&self, thread: u32) -> Option<&Position> {
        match thread.checked_sub(1) {
            None => Some(&self.main),
            Some(index) => self.spawned.get(index as usize)?.as_ref(),
        }
    }

    pub fn threads(&self) -> impl Iterator<Item = (u32, &Position)> {
        (0..=self.spawned.len() as u32).filter_map(|thread| Some((thread, self.thread(thread)?)))
    }
}

/// The first way in which a node was reached, and the occasion of that.
enum Origin {
    Start(Rc<Launch>, Occasion),
    Resume { node: usize, thread: u32, input: Input, occasion: Occasion },
}

/// What a stretch can depend on besides its input.
#[derive(Default)]
struct Occasion {
    now: u64,
    /// The outcomes for its draws, or `None` if the seed decides.
    picks: Option<Vec<u32>>,
}

impl Occasion {
    fn at(now: u64) -> Self {
        Self { now, picks: chance::remaining() }
    }

    fn run(&self, code: impl FnOnce(u64) -> Pause) -> (Pause, Draws) {
        chance::scope(self.picks.as_deref(), || code(self.now))
    }

    /// A stretch is remembered under as much of its occasion as it has used.
    fn key(&self, input: Fingerprint, read_clock: bool, drew: bool) -> Fingerprint {
        match (read_clock, drew) {
            (false, false) => input,
            _ => fingerprint((input, read_clock.then_some(self.now), drew.then_some(&self.picks))),
        }
    }
}

/// How one client starts.
#[derive(Hash)]
pub(crate) struct Launch {
    source: Rc<str>,
    /// The globals to give it; `None` for all.
    globals: Option<Vec<Vec<u8>>>,
    /// Those of them to leave out.
    hidden: Vec<Vec<u8>>,
    name: String,
    index: u32,
    seed: u32,
    /// The serial number that its tokens count from.
    tokens: u64,
}

impl Launch {
    pub fn uses_tokens(&self) -> bool {
        self.tokens != 0
    }

    /// Equal for clients that start alike but for their tokens.
    pub fn kind(&self) -> Fingerprint {
        fingerprint((&self.source, &self.name, self.index, self.seed))
    }
}

/// One stretch of local code.
#[derive(Clone)]
pub(crate) struct Stretch {
    pub end: Rc<Node>,
    /// The threads that have come to a new act, or to their end.
    pub moved: Rc<[u32]>,
    /// The connections that the program has let go of.
    pub released: Rc<[u32]>,
    pub printed: Rc<[String]>,
    pub read_clock: bool,
    draws: Draws,
    /// Lua instructions spent.
    pub work: u64,
}

/// Everything known of a scenario's programs. All its worlds share it.
pub(crate) struct Programs {
    coroutines: Coroutines,
    memo: RefCell<Memo>,
    coverage: Coverage,
}

#[derive(Default)]
struct Memo {
    nodes: Vec<Rc<Node>>,
    by_fingerprint: FxHashMap<Fingerprint, usize>,
    /// By [`Occasion::key`].
    stretches: FxHashMap<Fingerprint, Stretch>,
    /// Coroutines and the nodes at which they wait, oldest first.
    spares: VecDeque<(usize, Coroutine)>,
    bytes: u64,
}

impl Programs {
    /// Only the nodes of `watched` programs have locals.
    pub fn new(vm: Rc<Vm>, scenario: &Scenario, watched: bool) -> Self {
        Self {
            coroutines: Coroutines::new(vm, scenario, watched),
            memo: RefCell::default(),
            coverage: Coverage::default(),
        }
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> u64 {
        self.memo.borrow().bytes
    }

    /// Prepares the client with this number. What sets it apart counts only if the program may use it.
    pub fn launch(&self, scenario: &Scenario, member: &Member, number: u32) -> Result<Rc<Launch>, Problem> {
        let source = scenario.roles[member.role as usize].program.as_str();
        let names = self.coroutines.names(source)?;
        if !self.coroutines.is_watched {
            self.coverage.add(fingerprint(source), names.lines.clone());
        }
        let uses_seed = names.has_word || names.reads_any_global();
        let is_newer = |name: &&Vec<u8>| NEWER_GLOBALS.iter().any(|newer| newer.as_bytes() == &name[..]);
        let hidden: Vec<_> = names.assigned.iter().filter(is_newer).cloned().collect();
        let uses_tokens = names.may_read("token") && !hidden.iter().any(|name| name == b"token");
        Ok(Rc::new(Launch {
            source: source.into(),
            name: if names.may_read("name") { member.name.clone() } else { String::new() },
            index: if names.may_read("index") { member.index } else { 0 },
            seed: if uses_seed { scenario.seed.wrapping_add(number) } else { 0 },
            tokens: if uses_tokens { token::first_serial(scenario.seed, number) } else { 0 },
            globals: (!names.reads_any_global()).then_some(names.globals),
            hidden,
        }))
    }

    /// Only programs that nobody watches are followed line by line.
    pub fn lines_never_run(&self, launch: &Launch) -> Vec<u32> {
        self.coverage.unseen(fingerprint(&launch.source))
    }

    /// Runs a program up to its first act.
    pub fn start(&self, launch: &Rc<Launch>, now: u64) -> Stretch {
        let key = fingerprint(launch);
        let occasion = Occasion::at(now);
        self.recall(key, &occasion).unwrap_or_else(|| {
            let ran = self.coverage.watch(&self.coroutines.vm, fingerprint(&launch.source), || {
                occasion.run(|now| self.coroutines.start(launch, now, false))
            });
            self.remember(key, ran, fingerprint(&launch.source), Origin::Start(launch.clone(), occasion))
        })
    }

    /// Runs a thread of the program that waits at `node` up to its next act.
    pub fn resume(&self, node: &Node, thread: u32, input: Input, now: u64) -> Stretch {
        let mut state = Fingerprinter::default();
        (node.fingerprint, thread).hash(&mut state);
        hash_reply(&input, &mut state);
        let key = state.fingerprint();
        let occasion = Occasion::at(now);
        self.recall(key, &occasion).unwrap_or_else(|| {
            let ran = match self.coroutine_at(node.number) {
                Ok(coroutine) => self.coverage.watch(&self.coroutines.vm, node.source, || {
                    occasion.run(|now| self.coroutines.resume(coroutine, thread, &input, now, false))
                }),
                Err(ended) => (*ended, Draws::default()),
            };
            self.remember(
                key,
                ran,
                node.source,
                Origin::Resume { node: node.number, thread, input, occasion },
            )
        })
    }

    /// Ends the program that waits at `node` with a limit.
    pub fn stop(&self, node: &Node, limit: Text) -> Stretch {
        let pause = Pause::at(Act::Stopped(limit), node.main.line);
        let origin =
            Origin::Resume { node: node.number, thread: 0, input: Reply::Nil, occasion: Occasion::default() };
        self.remember(node.fingerprint, (pause, Draws::default()), node.source, origin)
    }

    fn recall(&self, key: Fingerprint, occasion: &Occasion) -> Option<Stretch> {
        let memo = self.memo.borrow();
        let mut uses = [(false, false), (true, false), (false, true), (true, true)].into_iter();
        let stretch =
            uses.find_map(|(clock, chance)| memo.stretches.get(&occasion.key(key, clock, chance)))?;
        chance::adopt(&stretch.draws);
        Some(stretch.clone())
    }

    fn remember(
        &self,
        key: Fingerprint,
        (pause, draws): (Pause, Draws),
        source: Fingerprint,
        origin: Origin,
    ) -> Stretch {
        let Pause { mut threads, moved, released, coroutine, printed, read_clock, work, state, site } = pause;
        let (Origin::Start(_, occasion) | Origin::Resume { occasion, .. }) = &origin;
        let key = occasion.key(key, read_clock, !draws.is_empty());
        chance::adopt(&draws);
        #[cfg(test)]
        let state = state.filter(|_| !super::tests::BY_HISTORY.get());
        // A program too large to describe is known by its history instead.
        let places: Vec<_> =
            threads.iter().map(|thread| thread.as_ref().map(|at| (&at.act, at.line))).collect();
        let is_running = coroutine.is_some();
        let fingerprint = fingerprint((source, &places, is_running.then(|| state.as_ref().ok_or(key))));
        let masked = state.map(|(held, _)| {
            let mut state = Fingerprinter::masking(true);
            (source, &places).hash(&mut state);
            state.add_masked(&held);
            state.masked()
        });
        let memo = &mut *self.memo.borrow_mut();
        let number = *memo.by_fingerprint.entry(fingerprint).or_insert(memo.nodes.len());
        memo.bytes += ENTRY_BYTES + printed.iter().map(|line| line.len() as u64).sum::<u64>();
        if number == memo.nodes.len() {
            let received = if let Origin::Resume { input, .. } = &origin { input.weight() } else { 0 };
            memo.bytes += threads.iter().flatten().map(Position::bytes).sum::<u64>() + received;
            let main = threads.remove(0).expect("a program ends with its main thread");
            memo.nodes.push(Rc::new(Node {
                number,
                fingerprint,
                masked,
                site,
                main,
                spawned: threads,
                source,
                origin,
            }));
        }
        if let Some(coroutine) = coroutine {
            if memo.spares.len() == SPARE_COROUTINES {
                memo.spares.pop_front();
            }
            memo.spares.push_back((number, coroutine));
        }
        let stretch = Stretch {
            end: memo.nodes[number].clone(),
            moved: moved.into(),
            released: released.into(),
            printed: printed.into(),
            read_clock,
            draws,
            work,
        };
        memo.stretches.insert(key, stretch.clone());
        stretch
    }

    /// Takes a coroutine that waits at a node, replaying from the nearest spare one or from the start.
    /// A replay ends early only if it runs out of memory.
    fn coroutine_at(&self, mut number: usize) -> Result<Coroutine, Box<Pause>> {
        let memo = &mut *self.memo.borrow_mut();
        let carry_on = |mut pause: Pause| pause.coroutine.take().ok_or_else(|| Box::new(pause));
        let mut inputs = Vec::new();
        let mut coroutine = loop {
            let spare = memo.spares.iter().rposition(|(at, _)| *at == number);
            if let Some((_, coroutine)) = spare.and_then(|position| memo.spares.remove(position)) {
                break coroutine;
            }
            match &memo.nodes[number].origin {
                Origin::Start(launch, occasion) => {
                    break carry_on(occasion.run(|now| self.coroutines.start(launch, now, true)).0)?;
                }
                Origin::Resume { node, thread, input, occasion } => {
                    inputs.push((*thread, input, occasion));
                    number = *node;
                }
            }
        };
        for (thread, input, occasion) in inputs.into_iter().rev() {
            coroutine =
                carry_on(occasion.run(|now| self.coroutines.resume(coroutine, thread, input, now, true)).0)?;
        }
        Ok(coroutine)
    }
}

//! An engine, the clients and consoles around it, and the properties that it should keep.

mod action;
mod auto;
mod card;
mod client;
mod ending;
mod facts;
mod identity;
mod idle;
mod review;
mod setup;
mod skip;
mod timers;
mod transitions;
mod usage;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use redstep::inspect::Reveals;
use redstep::{Bytes, ClientId, Engine, Event};
use redstep_base::chance;
use redstep_lua::Vm;
use redstep_protocol::limits::CONSOLES;
use redstep_protocol::{Actor, Mistake, Part, Text, text};

use crate::Scenario;
use crate::durations::durations;
use crate::limits::LONGEST_WAIT_MS;
use crate::program::{Check, Launch, Programs, Properties, Sight};
use crate::scenario::Member;
pub use action::{Action, Deed, Delivery, Outcome};
use client::{Client, Readiness};
pub(crate) use ending::Ending;
pub use facts::Fact;
pub(crate) use facts::Facts;
pub(crate) use identity::Detail;
pub use review::Finding;
use review::PropertyHistory;
pub use setup::{as_shell_line, commands, prepare_engine, script_source, setup_lines};
pub(crate) use timers::Timer;
pub(crate) use usage::{Footprint, PropertyUsage};

/// The state of a run. Cloning one is cheap, and the clone is independent.
#[derive(Clone)]
pub struct World {
    compiled: Rc<Compiled>,
    engine: Engine,
    clients: Vec<Rc<Client>>,
    consoles: Vec<(u32, ClientId)>,
    facts: Facts,
    /// One for each property.
    records: Rc<Vec<PropertyHistory>>,
    /// Set when nothing more will happen unless someone steps in, and `finally` has been checked.
    ending: Option<Ending>,
    steps: u32,
    /// The value of `steps` when time last passed.
    time_moved_at: u32,
    mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// `io.read` waits for an answer once a client's own input has run out.
    Interactive,
    /// `io.read` gives nil instead.
    Unattended,
    /// Unattended, and sparing no effort to recognise idle clients.
    Searching,
}

/// What all the worlds of a scenario share.
struct Compiled {
    scenario: Scenario,
    members: Vec<Member>,
    launches: Vec<Rc<Launch>>,
    programs: Programs,
    properties: Properties,
    checks: Vec<Check>,
    sight: Sight,
    durations: Vec<u64>,
    usage: RefCell<PropertyUsage>,
}

impl Compiled {
    fn new(scenario: &Scenario, memory: u64, mode: Mode) -> Result<Self, Vec<Mistake>> {
        let vm = Vm::new(memory);
        let programs = Programs::new(vm.clone(), scenario, mode != Mode::Searching);
        let properties = Properties::new(vm, scenario);
        let members = scenario.clients();
        let mistake = |part, problem| vec![Mistake { part, problem }];
        let (mut launches, mut checks) = (Vec::new(), Vec::new());
        for (member, number) in members.iter().zip(0..) {
            let source = &scenario.roles[member.role as usize].program;
            let launch =
                programs.launch(source, &member.name, member.index, scenario.seed.wrapping_add(number));
            launches.push(launch.map_err(|problem| mistake(Part::Program(member.role), problem))?);
        }
        for (property, number) in scenario.properties.iter().zip(0..) {
            checks.push(
                properties
                    .compile(&property.source)
                    .map_err(|problem| mistake(Part::Property(number), problem))?,
            );
        }
        let sight = checks.iter().map(|check| check.sight).collect();
        let (durations, usage) = (durations(scenario), RefCell::default());
        Ok(Self {
            scenario: scenario.clone(),
            members,
            launches,
            programs,
            properties,
            checks,
            sight,
            durations,
            usage,
        })
    }
}

impl World {
    /// A run at its start. Once a client's `input` has run out, `io.read` gives nil.
    pub fn new(scenario: &Scenario) -> Result<Self, Vec<Mistake>> {
        Self::begin(scenario, Mode::Unattended)
    }

    /// A run in which `io.read` then waits for an [`Action::Input`].
    pub fn interactive(scenario: &Scenario) -> Result<Self, Vec<Mistake>> {
        Self::begin(scenario, Mode::Interactive)
    }

    pub(crate) fn searching(scenario: &Scenario) -> Result<Self, Vec<Mistake>> {
        Self::begin(scenario, Mode::Searching)
    }

    fn begin(scenario: &Scenario, mode: Mode) -> Result<Self, Vec<Mistake>> {
        let mistakes = scenario.mistakes();
        if !mistakes.is_empty() {
            return Err(mistakes);
        }
        let engine =
            prepare_engine(scenario).map_err(|problem| vec![Mistake { part: Part::Setup, problem }])?;
        let mut world = Self {
            compiled: Rc::new(Compiled::new(scenario, engine.limits().lua_bytes, mode)?),
            engine,
            clients: Vec::new(),
            consoles: Vec::new(),
            facts: Facts::default(),
            records: Rc::new(vec![PropertyHistory::default(); scenario.properties.len()]),
            ending: None,
            steps: 0,
            time_moved_at: 0,
            mode,
        };
        world.start_programs();
        world.review(true);
        Ok(world)
    }

    /// Takes one step of the run. An action that cannot be taken is refused, and changes nothing.
    pub fn apply(&mut self, action: &Action) -> Result<Outcome, Text> {
        let mut outcome = self.act(action)?;
        outcome.broke |= self.review(true);
        Ok(outcome)
    }

    /// Lets time pass without counting a step, as a real clock does.
    pub fn tick(&mut self, millis: u64) -> Outcome {
        // A run cannot end between two deadlines, and looking for its end at every tick would be costly.
        let may_end =
            self.next_deadline().is_some_and(|deadline| deadline.saturating_sub(self.now()) <= millis);
        let mut outcome = self.advance(millis);
        outcome.observations = self.engine.take_observations();
        outcome.broke |= self.review(may_end);
        outcome
    }

    /// `apply`, without checking the properties.
    pub(crate) fn act(&mut self, action: &Action) -> Result<Outcome, Text> {
        self.admit(action)?;
        let changes = self.engine.change_count();
        let picks = match action {
            Action::Choose { picks, .. } | Action::Redraw { picks, .. } => Some(&picks[..]),
            _ => None,
        };
        let (outcome, draws) = chance::scope(picks, || self.carry_out(action));
        let mut outcome = Outcome { draws, ..outcome? };
        if outcome.draws.used_seed {
            self.engine.reveal(Reveals::SEED);
        }
        if let Deed::Redraw(chosen) = &mut outcome.deed {
            chosen.clone_from(&outcome.draws.chosen);
            self.reopen();
        }
        self.steps += 1;
        if outcome.restarted {
            self.restart();
        }
        let has_left = matches!(outcome.actor, Some(Actor::Client(client)) if !self.is_live(client));
        if outcome.actor.is_some()
            && (has_left || outcome.reaches_others() || changes != self.engine.change_count())
        {
            self.reopen();
        }
        outcome.observations = self.engine.take_observations();
        Ok(outcome)
    }

    fn carry_out(&mut self, action: &Action) -> Result<Outcome, Text> {
        Ok(match *action {
            Action::Step(client) | Action::Choose { client, .. } => self.step(client),
            Action::Redraw { client, .. } => self.redraw(client),
            Action::Crash(client) => self.crash(client),
            Action::Input(client, ref line) => self.answer(client, line.clone()),
            Action::Advance(millis) => self.advance(millis),
            Action::AdvanceToTie(millis) => self.advance_to_tie(millis),
            Action::Send { console, ref argv } => self.type_command(console, argv)?,
            Action::Hangup(console) => self.hang_up(console),
        })
    }

    fn admit(&self, action: &Action) -> Result<(), Text> {
        let Some(client) = action.client() else { return Ok(()) };
        if client >= self.client_count() {
            return Err(Text::new("There is no such client.", "没有这个客户端。"));
        }
        let name = self.client_name(client);
        match (action, self.readiness(client)) {
            (Action::Redraw { .. }, _) if self.may_redraw(client) => Ok(()),
            (Action::Redraw { .. }, _) => Err(text!(
                "{name} has no first draws to make again.",
                "{name} 没有可以重新抽取的初始随机数。"
            )),
            (_, Readiness::Gone) => Err(text!("{name} has already ended.", "{name} 已经结束了。")),
            (Action::Crash(_), _)
            | (Action::Step(_) | Action::Choose { .. }, Readiness::Ready)
            | (Action::Input(..), Readiness::Asking) => Ok(()),
            (Action::Input(..), _) => {
                Err(text!("{name} is not asking for input.", "{name} 没有在等待输入。"))
            }
            _ => Err(text!(
                "{name} is waiting, and has no step to take.",
                "{name} 正在等待，没有可执行的步骤。"
            )),
        }
    }

    fn advance(&mut self, millis: u64) -> Outcome {
        let millis = millis.min(LONGEST_WAIT_MS);
        let mut outcome = Outcome::new(None, Deed::Time(millis));
        let events = self.engine.advance(Duration::from_millis(millis));
        self.deliver(events, &mut outcome);
        self.time_moved_at = self.steps;
        outcome
    }

    fn type_command(&mut self, console: u32, argv: &[Bytes]) -> Result<Outcome, Text> {
        if console >= CONSOLES || argv.is_empty() {
            return Err(Text::new(
                "There is no such console, or no command.",
                "没有这个控制台，或者没有命令。",
            ));
        }
        let connection = match self.console(console) {
            Some(connection) => connection,
            None => {
                let connection = self.engine.connect().map_err(|error| Text::same(&error.to_string()))?;
                self.consoles.push((console, connection));
                connection
            }
        };
        let mut outcome =
            Outcome::new(Some(Actor::Console(console)), Deed::Command { connection, argv: argv.to_vec() });
        let events = self.engine.execute(connection, argv);
        self.deliver(events, &mut outcome);
        Ok(outcome)
    }

    fn hang_up(&mut self, console: u32) -> Outcome {
        let mut outcome = Outcome::new(Some(Actor::Console(console)), Deed::Hangup);
        if let Some(connection) = self.console(console) {
            self.consoles.retain(|&(_, other)| other != connection);
            let events = self.engine.disconnect(connection);
            self.deliver(events, &mut outcome);
        }
        outcome
    }

    /// Hands the engine's events to their clients.
    fn deliver(&mut self, events: Vec<Event>, outcome: &mut Outcome) {
        for event in events {
            let (connection, reply, push) = match event {
                Event::Reply { client, reply } => (client, Some(reply), false),
                Event::Push { client, frame } => (client, Some(frame), true),
                Event::Closed { client } => (client, None, false),
                Event::Shutdown => {
                    outcome.restarted = true;
                    continue;
                }
                _ => continue,
            };
            let Some(to) = self.owner(connection) else { continue };
            if let Actor::Client(client) = to {
                self.client_mut(client).hear(connection, reply.as_ref(), push);
            }
            match reply {
                Some(reply) => outcome.deliveries.push(Delivery { to, reply, push }),
                None => {
                    self.consoles.retain(|&(_, other)| other != connection);
                    outcome.closed.push(to);
                }
            }
        }
    }

    fn restart(&mut self) {
        // This setup has run once already. If the time of day trips it now, what ran before stays.
        _ = setup::run_setup(&mut self.engine, &self.compiled.scenario);
        self.engine.reveal(Reveals::HISTORY);
        self.facts = Facts::default();
        self.start_programs();
    }

    /// A copy for looking ahead, in which a long script counts as endless.
    fn probe(&self) -> Self {
        const SCRIPT_BUDGET: u64 = 1_000_000;
        let mut probe = self.clone();
        probe.engine.stop_observing();
        probe.engine.set_script_budget(self.engine.limits().script_budget.min(SCRIPT_BUDGET));
        probe
    }
}

/// What a world shows of itself.
impl World {
    pub fn scenario(&self) -> &Scenario {
        &self.compiled.scenario
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub fn engine_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }

    /// The virtual time in Unix milliseconds.
    pub fn now(&self) -> u64 {
        self.engine.now()
    }

    /// How many actions have been applied.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// Whether every client is done, crashed, stuck or an idle daemon.
    pub fn finished(&self) -> bool {
        self.ending.is_some()
    }

    pub fn client_count(&self) -> u32 {
        self.compiled.members.len() as u32
    }

    pub fn client_name(&self, client: u32) -> &str {
        &self.compiled.members[client as usize].name
    }

    /// An index into the scenario's roles.
    pub fn role_of(&self, client: u32) -> u32 {
        self.compiled.members[client as usize].role
    }

    pub fn can_step(&self, client: u32) -> bool {
        client < self.client_count() && self.readiness(client) == Readiness::Ready
    }

    /// A console's connection, if it has one.
    pub fn console(&self, console: u32) -> Option<ClientId> {
        self.consoles.iter().find(|&&(number, _)| number == console).map(|&(_, connection)| connection)
    }

    pub fn owner(&self, connection: ClientId) -> Option<Actor> {
        let console = self.consoles.iter().find(|&&(_, other)| other == connection);
        let client = || {
            self.clients.iter().position(|client| client.connections.iter().any(|own| own.id == connection))
        };
        console.map(|&(console, _)| Actor::Console(console)).or_else(|| Some(Actor::Client(client()? as u32)))
    }

    /// Oldest first.
    pub fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.facts.iter()
    }

    pub fn fact_count(&self) -> usize {
        self.facts.len()
    }

    pub fn crashes(&self) -> u32 {
        self.clients.iter().filter(|client| client.crashed).count() as u32
    }

    /// About how much memory this world and its clones share for their programs.
    pub(crate) fn remembered_bytes(&self) -> u64 {
        self.compiled.programs.bytes()
    }
}

//! Servers, the clients and consoles around them, and the properties that they should keep.

mod action;
mod auto;
mod card;
mod circles;
mod client;
mod connections;
mod consoles;
mod database;
mod ending;
mod facts;
mod finding;
mod identity;
mod idle;
mod review;
mod servers;
mod setup;
mod skip;
mod stalls;
mod step;
mod timers;
mod transitions;
mod usage;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use redstep::inspect::{Observation, Reveals};
use redstep_base::chance;
use redstep_lua::Vm;
use redstep_protocol::{Actor, Mistake, Part, Text, ThreadId, Way};

use crate::Scenario;
use crate::durations::durations;
use crate::limits::LONGEST_WAIT_MS;
use crate::opaque::{has_opaque_tokens, unnamed_servers};
use crate::program::{Check, Launch, Programs, Properties, Sight};
use crate::scenario::{Member, RoleIndex};
pub use action::{Action, Deed, Delivery, Outcome};
use client::Client;
use consoles::Console;
pub(crate) use database::Load;
pub(crate) use ending::Ending;
pub use facts::Fact;
pub(crate) use facts::Facts;
pub use finding::Finding;
pub(crate) use identity::{Detail, Identity, Member as Twin};
use review::PropertyHistory;
pub use servers::Cause;
use servers::{Server, start_servers};
pub use setup::{as_shell_line, commands, prepare_engine, script_source, setup_lines};
pub(crate) use timers::Timer;
use transitions::FaultCounts;
pub(crate) use usage::Footprint;
use usage::PropertyUsage;

/// The state of a run. Cloning one is cheap, and the clone is independent.
#[derive(Clone)]
pub struct World {
    compiled: Rc<Compiled>,
    /// The Redis servers, and then the database if there is one.
    servers: Vec<Server>,
    load: Load,
    faults: FaultCounts,
    /// What programs have depended on. Each engine keeps the same for its commands.
    reveals: Reveals,
    clients: Vec<Rc<Client>>,
    consoles: Vec<Console>,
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
    /// For each client, whether it starts unlike all others.
    unique: Vec<bool>,
    has_opaque_tokens: bool,
    unnamed_servers: Vec<u32>,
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
            let launch = programs.launch(scenario, member, number);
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
        let kinds: Vec<_> = launches.iter().map(|launch| launch.kind()).collect();
        let unique =
            kinds.iter().map(|kind| kinds.iter().filter(|other| *other == kind).count() == 1).collect();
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
            unique,
            has_opaque_tokens: has_opaque_tokens(scenario),
            unnamed_servers: unnamed_servers(scenario),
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
            servers: start_servers(scenario, engine),
            load: Load::default(),
            faults: FaultCounts::default(),
            reveals: Reveals::empty(),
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
        outcome.observations = self.take_observations();
        outcome.broke |= self.review(may_end);
        outcome
    }

    /// `apply`, without checking the properties.
    pub(crate) fn act(&mut self, action: &Action) -> Result<Outcome, Text> {
        self.admit(action)?;
        let changes = self.changes();
        let picks = match action {
            Action::Turn { picks, .. } => picks.as_deref(),
            Action::Redraw { picks, .. } => Some(&picks[..]),
            _ => None,
        };
        let (outcome, draws) = chance::scope(picks, || self.carry_out(action));
        let mut outcome = Outcome { draws, ..outcome? };
        if outcome.draws.used_seed {
            self.reveals |= Reveals::SEED;
        }
        if let Deed::Redraw(chosen) = &mut outcome.deed {
            chosen.clone_from(&outcome.draws.chosen);
            self.reopen();
        }
        self.steps += 1;
        if outcome.restarted {
            self.start_again(&mut outcome);
        }
        let has_left = matches!(outcome.actor, Some(Actor::Client(client)) if !self.is_live(client));
        let has_acted = has_left || outcome.reaches_others() || changes != self.changes();
        // Once every client has gone, the run is over whatever then happens to the servers, just as it
        // is when keys expire.
        let is_felt = action.is_fault() && self.live_clients().next().is_some();
        if is_felt || (outcome.actor.is_some() && has_acted) {
            self.reopen();
        }
        outcome.observations = self.take_observations();
        Ok(outcome)
    }

    fn carry_out(&mut self, action: &Action) -> Result<Outcome, Text> {
        Ok(match *action {
            Action::Step(client) => self.step(ThreadId::main(client), Way::Plainly),
            Action::Turn { thread, way, .. } => self.step(thread, way),
            Action::Redraw { client, .. } => self.redraw(client),
            Action::Crash(client) => self.crash(client),
            Action::Input(client, ref line) => self.answer(client, line.clone()),
            Action::Advance(millis) => self.advance(millis),
            Action::AdvanceToTie(millis) => self.advance_to_tie(millis),
            Action::Send { console, ref argv } => self.type_command(console, argv)?,
            Action::Hangup(console) => self.hang_up(console),
            Action::Attach { console, server } => self.attach(console, server)?,
            Action::Cut { client, connection } => self.cut(client, connection),
            Action::Replicate(replica) => self.replicate(replica),
            Action::Restart(server) => self.restart_server(server),
            Action::Failover(replica) => self.fail_over(replica),
            Action::Evict { server, db, ref key } => self.evict(server, db, key),
        })
    }

    fn advance(&mut self, millis: u64) -> Outcome {
        let millis = millis.min(LONGEST_WAIT_MS);
        let mut outcome = Outcome::new(None, Deed::Time(millis));
        self.note_readiness();
        let events: Vec<_> =
            self.engines_mut().map(|engine| engine.advance(Duration::from_millis(millis))).collect();
        for (events, server) in events.into_iter().zip(0..) {
            self.deliver(server, events, &mut outcome);
        }
        self.time_moved_at = self.steps;
        outcome
    }

    fn take_observations(&mut self) -> Vec<(u32, Observation)> {
        let mut observations = Vec::new();
        for server in 0..self.servers.len() as u32 {
            if self.engine_of(server).keeps_journal() {
                observations.extend(
                    self.engine_mut_of(server).take_observations().into_iter().map(|seen| (server, seen)),
                );
            }
        }
        observations
    }

    /// After SHUTDOWN on any server, everything starts again from the setup.
    fn start_again(&mut self, outcome: &mut Outcome) {
        let mut first = self.engine_of(outcome.server.unwrap_or(0)).clone();
        // This setup has run once already. If the time of day trips it now, what ran before stays.
        _ = setup::run_setup(&mut first, &self.compiled.scenario);
        outcome.closed.extend(self.close_consoles(|_| true));
        self.servers = start_servers(&self.compiled.scenario, first);
        self.reveals |= Reveals::HISTORY;
        (self.facts, self.load) = Default::default();
        self.start_programs();
    }

    /// A copy for looking ahead, in which a long script counts as endless.
    fn probe(&self) -> Self {
        const SCRIPT_BUDGET: u64 = 1_000_000;
        let mut probe = self.clone();
        probe.reveals = Reveals::empty();
        for engine in probe.engines_mut() {
            engine.stop_observing();
            engine.set_script_budget(engine.limits().script_budget.min(SCRIPT_BUDGET));
        }
        probe
    }
}

/// What a world shows of itself.
impl World {
    pub fn scenario(&self) -> &Scenario {
        &self.compiled.scenario
    }

    /// The virtual time in Unix milliseconds.
    pub fn now(&self) -> u64 {
        self.engine_of(0).now()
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

    pub(crate) fn role_index(&self, client: u32) -> RoleIndex {
        RoleIndex::new(self.role_of(client))
    }

    /// Whether [`Action::Step`] can be taken.
    pub fn can_step(&self, client: u32) -> bool {
        let main = ThreadId::main(client);
        client < self.client_count() && self.is_ready(main) && self.options_of(main).is_empty()
    }

    /// Oldest first.
    pub fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.facts.iter()
    }

    pub fn fact_count(&self) -> usize {
        self.facts.len()
    }

    /// With those that died of a broken connection.
    pub fn crashes(&self) -> u32 {
        self.clients.iter().filter(|client| client.crash.is_some()).count() as u32
    }

    /// About how much memory this world and its clones share for their programs.
    pub(crate) fn remembered_bytes(&self) -> u64 {
        self.compiled.programs.bytes()
    }
}

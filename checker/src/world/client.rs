//! A client's side of a step: its act, its wait, and the local code that follows.

use std::rc::Rc;

use redstep::inspect::Reveals;
use redstep::{Bytes, ClientId, Reply};
use redstep_base::chance;
use redstep_base::collections::Tree;
use redstep_base::fingerprint::{Fingerprint, fingerprint};
use redstep_protocol::{Actor, Text, text};

use super::{Deed, Fact, Mode, Outcome, World};
use crate::Role;
use crate::limits::{PLAY_STEPS, PRINTED_LINES};
use crate::program::{Act, Input, Node, Sight, Stretch};

/// How many of its latest positions a client remembers.
const RECENT: usize = 32;

#[derive(Clone)]
pub(super) struct Client {
    pub node: Rc<Node>,
    pub wait: Wait,
    pub crashed: bool,
    pub connections: Vec<Connection>,
    /// How much of its role's `input` it has read.
    pub inputs_read: usize,
    /// Stands for the kinds of facts that it has recorded, if a property can see that.
    pub facts: Fingerprint,
    pub printed: Rc<[String]>,
    pub recent: RecentSteps,
    may_redraw: bool,
}

#[derive(Clone)]
pub(super) struct Connection {
    /// 0 for `client`, and from 1 for those from `connect`.
    pub number: u32,
    pub id: ClientId,
    pub inbox: Tree<Reply>,
}

#[derive(Clone)]
pub(super) enum Wait {
    Nothing,
    /// It has sent a command on this connection.
    Reply(ClientId),
    /// The reply has come, and it has yet to wake.
    Answered(Reply),
    /// Its sleep or timeout ends at this time.
    Until(u64),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Readiness {
    Ready,
    /// For someone else, or until this time.
    Waiting(Option<u64>),
    Asking,
    /// Done, failed or crashed.
    Gone,
}

/// A client's recent past. It never affects what the client does, only when it is worth looking
/// ahead to see whether the client is idle.
#[derive(Clone, Copy, Default)]
pub(super) struct RecentSteps {
    pub steps: u32,
    /// It has lately been where it is now.
    pub looped: bool,
    /// The Lua instructions that its program has spent.
    pub work: u64,
    has_read_clock: bool,
    places: [u32; RECENT],
}

impl RecentSteps {
    fn note(&mut self, stretch: &Stretch) {
        self.has_read_clock |= stretch.read_clock;
        // A variable that holds the time differs on every lap.
        let place = if self.has_read_clock { stretch.end.site } else { stretch.end.fingerprint as u64 };
        let place = place as u32 | 1;
        self.looped = self.places.contains(&place);
        self.places[self.steps as usize % RECENT] = place;
        self.steps += 1;
        self.work += stretch.work;
    }
}

impl Client {
    fn new(node: Rc<Node>) -> Self {
        Self {
            node,
            wait: Wait::Nothing,
            crashed: false,
            connections: Vec::new(),
            inputs_read: 0,
            facts: 0,
            printed: Rc::default(),
            recent: RecentSteps::default(),
            may_redraw: false,
        }
    }

    pub fn timer(&self) -> Option<u64> {
        if let Wait::Until(time) = self.wait { Some(time) } else { None }
    }

    pub fn connection(&self, number: u32) -> Option<&Connection> {
        self.connections.iter().find(|connection| connection.number == number)
    }

    /// Takes in a reply or a message, or with `None`, that the connection has closed.
    pub fn hear(&mut self, id: ClientId, reply: Option<&Reply>, push: bool) {
        if let Some(message) = reply.filter(|_| push) {
            self.connections
                .iter_mut()
                .filter(|own| own.id == id)
                .for_each(|own| own.inbox.push(message.clone()));
        } else if matches!(self.wait, Wait::Reply(awaited) if awaited == id) {
            self.wait = Wait::Answered(reply.cloned().unwrap_or_else(closed));
        }
    }
}

fn closed() -> Reply {
    Reply::Error("the connection is closed".into())
}

impl World {
    pub(super) fn client(&self, client: u32) -> &Client {
        &self.clients[client as usize]
    }

    pub(super) fn client_mut(&mut self, client: u32) -> &mut Client {
        Rc::make_mut(&mut self.clients[client as usize])
    }

    pub(super) fn role(&self, client: u32) -> &Role {
        &self.compiled.scenario.roles[self.role_of(client) as usize]
    }

    /// Whether the client has neither ended nor crashed.
    pub(crate) fn is_live(&self, client: u32) -> bool {
        !self.client(client).crashed && !self.client(client).node.act.is_end()
    }

    pub(crate) fn live_clients(&self) -> impl Iterator<Item = u32> {
        (0..self.client_count()).filter(|&client| self.is_live(client))
    }

    pub(crate) fn is_asking(&self, client: u32) -> bool {
        self.readiness(client) == Readiness::Asking
    }

    pub(super) fn readiness(&self, number: u32) -> Readiness {
        let client = self.client(number);
        let has_news = |connection: &Connection| {
            !connection.inbox.is_empty() || self.engine.connection(connection.id).is_none()
        };
        match (&client.node.act, &client.wait) {
            _ if !self.is_live(number) => Readiness::Gone,
            (Act::Read, _) => Readiness::Asking,
            (_, Wait::Reply(_)) if self.is_timing_out(number) => Readiness::Ready,
            (_, Wait::Reply(id)) => {
                Readiness::Waiting(self.engine.connection(*id).and_then(|sender| sender.deadline()))
            }
            (Act::Receive { connection, .. }, _) if client.connection(*connection).is_some_and(has_news) => {
                Readiness::Ready
            }
            (_, &Wait::Until(time)) if time > self.now() => Readiness::Waiting(Some(time)),
            (Act::Receive { timeout: None, .. }, _) => Readiness::Waiting(None),
            _ => Readiness::Ready,
        }
    }

    pub(super) fn start_programs(&mut self) {
        let compiled = self.compiled.clone();
        self.clients.clear();
        for (launch, number) in compiled.launches.iter().zip(0..) {
            let start = || compiled.programs.start(launch, self.now());
            let (stretch, draws) = chance::scope(None, start);
            let may_redraw = draws.used_seed && !chance::scope(Some(&[]), start).1.chosen.is_empty();
            if draws.used_seed && !may_redraw {
                self.engine.reveal(Reveals::SEED);
            }
            self.clients.push(Rc::new(Client::new(stretch.end.clone())));
            // Connecting now gives clients their addresses in order, whoever goes first.
            self.connect(number, 0);
            self.arrive(number, stretch, &mut Outcome::new(None, Deed::Time(0)));
            self.client_mut(number).may_redraw = may_redraw;
        }
    }

    /// Whether the client made draws before its first step that can still be chosen.
    pub(crate) fn may_redraw(&self, client: u32) -> bool {
        self.client(client).may_redraw && !self.client(client).crashed
    }

    pub(super) fn redraw(&mut self, number: u32) -> Outcome {
        let mut outcome = Outcome::new(Some(Actor::Client(number)), Deed::Redraw(Vec::new()));
        let stretch = self.compiled.programs.start(&self.compiled.launches[number as usize], self.now());
        let client = self.client_mut(number);
        *client = Client {
            connections: std::mem::take(&mut client.connections),
            ..Client::new(stretch.end.clone())
        };
        self.arrive(number, stretch, &mut outcome);
        outcome
    }

    /// Performs a ready client's act, and runs its program up to the next.
    pub(super) fn step(&mut self, number: u32) -> Outcome {
        self.client_mut(number).may_redraw = false;
        if self.is_timing_out(number) {
            self.cut_wait_short(number);
        }
        let client = self.client(number);
        let (deed, input) = match (&client.node.clone().act, &client.wait) {
            (_, Wait::Answered(reply)) => (Deed::Wake(reply.clone()), reply.clone()),
            (Act::Send { connection, argv }, _) => return self.send(number, *connection, argv),
            (Act::Receive { connection, .. }, _) => {
                let own =
                    self.client_mut(number).connections.iter_mut().find(|own| own.number == *connection);
                let (id, message) = own.map_or((None, None), |own| (Some(own.id), own.inbox.remove(0)));
                let otherwise = if id.is_some_and(|id| self.engine.connection(id).is_none()) {
                    closed()
                } else {
                    Reply::Nil
                };
                (Deed::Receive(message.clone()), message.unwrap_or(otherwise))
            }
            (Act::Record { kind, value }, _) => {
                let fact =
                    Fact { client: number, kind: kind.clone(), value: value.clone(), time: self.now() };
                self.record(fact.clone());
                (Deed::Record(fact), Reply::Nil)
            }
            (Act::Sleep(millis), _) => (Deed::Slept(*millis), Reply::Nil),
            (Act::Read | Act::Done | Act::Failed(_) | Act::Stopped(_), _) => {
                unreachable!("the client is ready")
            }
        };
        let mut outcome = Outcome::new(Some(Actor::Client(number)), deed);
        self.resume(number, input, &mut outcome);
        outcome
    }

    fn send(&mut self, number: u32, connection: u32, argv: &[Bytes]) -> Outcome {
        let connection = self.connect(number, connection);
        let mut outcome =
            Outcome::new(Some(Actor::Client(number)), Deed::Command { connection, argv: argv.to_vec() });
        self.client_mut(number).wait = Wait::Reply(connection);
        let events = self.engine.execute(connection, argv);
        self.deliver(events, &mut outcome);
        if let Wait::Answered(reply) = &self.client(number).wait
            && !outcome.restarted
        {
            self.resume(number, reply.clone(), &mut outcome);
        }
        outcome
    }

    fn connect(&mut self, client: u32, number: u32) -> ClientId {
        self.client(client).connection(number).map(|connection| connection.id).unwrap_or_else(|| {
            // Past the engine's limit, a connection is closed from the start.
            let id = self.engine.connect().unwrap_or(ClientId::refused(client));
            self.client_mut(client).connections.push(Connection { number, id, inbox: Tree::default() });
            id
        })
    }

    fn record(&mut self, fact: Fact) {
        let sight = self.compiled.sight;
        if sight.contains(Sight::GROUPS) {
            let client = self.client_mut(fact.client);
            client.facts = client.facts.wrapping_add(fingerprint(&fact.kind));
        }
        if sight.contains(Sight::TIMES) {
            self.engine.reveal(Reveals::CLOCK);
        }
        self.facts.add(fact, sight);
    }

    pub(super) fn answer(&mut self, number: u32, line: Option<String>) -> Outcome {
        let input = line.as_deref().map_or(Reply::Nil, |line| Reply::Bulk(line.into()));
        let mut outcome = Outcome::new(Some(Actor::Client(number)), Deed::Input(line));
        self.resume(number, input, &mut outcome);
        outcome
    }

    pub(super) fn crash(&mut self, number: u32) -> Outcome {
        let mut outcome = Outcome::new(Some(Actor::Client(number)), Deed::Crash);
        self.client_mut(number).crashed = true;
        self.leave(number, &mut outcome);
        outcome
    }

    fn resume(&mut self, number: u32, input: Input, outcome: &mut Outcome) {
        let stretch = self.compiled.programs.resume(&self.client(number).node, input, self.now());
        self.arrive(number, stretch, outcome);
    }

    /// Moves a client to the end of a stretch of code, and on through any input that needs no asking.
    fn arrive(&mut self, number: u32, mut stretch: Stretch, outcome: &mut Outcome) {
        for reads in 0.. {
            self.note_effects(number, &stretch, outcome);
            let line = self.role(number).input.get(self.client(number).inputs_read);
            if stretch.end.act != Act::Read || (line.is_none() && self.mode == Mode::Interactive) {
                break;
            }
            let input = line.map_or(Reply::Nil, |line| Reply::Bulk(line.as_str().into()));
            self.client_mut(number).inputs_read += usize::from(input != Reply::Nil);
            stretch = match input {
                Reply::Nil if reads > PLAY_STEPS => {
                    self.compiled.programs.stop(&stretch.end, endless_reading())
                }
                // In the page the end of input is an action of its own, which chooses no draws.
                Reply::Nil => {
                    let resume = || self.compiled.programs.resume(&stretch.end, Reply::Nil, self.now());
                    let (stretch, draws) = chance::scope(None, resume);
                    chance::adopt(&draws);
                    stretch
                }
                _ => self.compiled.programs.resume(&stretch.end, input, self.now()),
            };
        }
        let now = self.now();
        let client = self.client_mut(number);
        client.recent.note(&stretch);
        client.wait = match stretch.end.act {
            Act::Sleep(millis) | Act::Receive { timeout: Some(millis), .. } => Wait::Until(now + millis),
            _ => Wait::Nothing,
        };
        client.node = stretch.end;
        if client.node.act.is_end() {
            outcome.broke |= client.node.act != Act::Done;
            self.leave(number, outcome);
        }
    }

    fn note_effects(&mut self, number: u32, stretch: &Stretch, outcome: &mut Outcome) {
        if stretch.read_clock {
            self.engine.reveal(Reveals::CLOCK);
        }
        if !stretch.printed.is_empty() && self.mode != Mode::Searching {
            let client = self.client_mut(number);
            let lines = [&client.printed[..], &stretch.printed[..]].concat();
            client.printed = lines[lines.len().saturating_sub(PRINTED_LINES)..].into();
            outcome.printed.extend_from_slice(&stretch.printed);
        }
    }

    /// Closes a client's connections, as the end of its process would.
    fn leave(&mut self, number: u32, outcome: &mut Outcome) {
        let client = self.client_mut(number);
        client.wait = Wait::Nothing;
        for connection in std::mem::take(&mut client.connections) {
            let events = self.engine.disconnect(connection.id);
            self.deliver(events, outcome);
        }
    }
}

fn endless_reading() -> Text {
    text!(
        "Redstep's limit reached: the program went on reading after its input had ended, {PLAY_STEPS} times",
        "达到 Redstep 的限制：输入结束后，程序又连续读取了 {PLAY_STEPS} 次"
    )
}

//! A thread's step: its act, and the local code that follows.

use std::rc::Rc;

use redstep::inspect::Reveals;
use redstep::{Bytes, Reply};
use redstep_base::chance;
use redstep_base::fingerprint::fingerprint;
use redstep_protocol::{Actor, Lost, Text, ThreadId, Way, text};

use super::client::{Client, Crash, Thread, Wait};
use super::connections::{CONNECTION_LOST, connection_closed, connection_lost};
use super::{Deed, Fact, Mode, Outcome, World};
use crate::limits::{PLAY_STEPS, PRINTED_LINES};
use crate::program::{Act, Input, Sight, Stretch};

impl World {
    pub(super) fn start_programs(&mut self) {
        let compiled = self.compiled.clone();
        self.clients.clear();
        for (launch, number) in compiled.launches.iter().zip(0..) {
            let start = || compiled.programs.start(launch, self.now());
            let (stretch, draws) = chance::scope(None, start);
            let may_redraw = draws.used_seed && !chance::scope(Some(&[]), start).1.chosen.is_empty();
            if draws.used_seed && !may_redraw {
                self.reveals |= Reveals::SEED;
            }
            self.clients.push(Rc::new(Client::new(stretch.end.clone())));
            // Connecting now gives clients their addresses in order, whoever goes first.
            self.connect(number, 0, 0);
            self.arrive(number, stretch, &mut Outcome::unseen());
            self.client_mut(number).may_redraw = may_redraw;
        }
    }

    /// Whether the client made draws before its first step that can still be chosen.
    pub(crate) fn may_redraw(&self, client: u32) -> bool {
        self.client(client).may_redraw && self.client(client).crash.is_none()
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

    /// Performs a ready thread's act, and runs it up to the next.
    pub(super) fn step(&mut self, id: ThreadId, way: Way) -> Outcome {
        self.client_mut(id.client).may_redraw = false;
        if self.is_timing_out(id) {
            self.cut_wait_short(id);
        }
        let node = self.client(id.client).node.clone();
        let act = &node.thread(id.thread).expect("the thread is ready").act;
        let mut server = self.connection_of(id).map(|own| own.server);
        let (deed, input) = match (act, &self.thread(id).wait) {
            (_, Wait::Answered(reply)) => (Deed::Wake(reply.clone()), reply.clone()),
            (Act::Send { connection, server, argv }, _) => {
                self.connect(id.client, *connection, *server);
                return self.send(id, *connection, argv, way);
            }
            (Act::Receive { connection, .. }, _) => self.receive(id, *connection),
            (Act::Query(query), _) => {
                server = self.database();
                let reply = self.query(query);
                (Deed::Query { query: query.clone(), reply: reply.clone() }, reply)
            }
            (Act::Choose(options), _) => {
                let Way::Choosing(option) = way else { unreachable!("a choice has been made") };
                (Deed::Choice(options[option as usize].clone()), Reply::Integer(i64::from(option) + 1))
            }
            (Act::Record { kind, value }, _) => {
                let fact =
                    Fact { client: id.client, kind: kind.clone(), value: value.clone(), time: self.now() };
                self.record(fact.clone());
                (Deed::Record(fact), Reply::Nil)
            }
            (Act::Sleep(millis), _) => (Deed::Slept(*millis), Reply::Nil),
            (Act::Read | Act::Done | Act::Failed(_) | Act::Stopped(_), _) => {
                unreachable!("the thread is ready")
            }
        };
        let mut outcome = Outcome { server, ..Outcome::by(id, deed) };
        self.resume(id, input, &mut outcome);
        outcome
    }

    fn send(&mut self, id: ThreadId, number: u32, argv: &[Bytes], way: Way) -> Outcome {
        let own = self.connection_of(id).expect("it has connected");
        let (server, connection, was_broken) = (own.server, own.id, own.is_broken);
        let deed = Deed::Command { connection, argv: argv.to_vec() };
        let mut outcome = Outcome { server: Some(server), ..Outcome::by(id, deed) };
        if was_broken {
            self.client_mut(id.client).connection_mut(number).expect("it has connected").is_broken = false;
            outcome.lost = Some(Lost::Command);
            self.resume(id, connection_lost(), &mut outcome);
            return outcome;
        }
        self.thread_mut(id).wait = Wait::Reply;
        self.client_mut(id.client).connection_mut(number).expect("it has connected").awaiting.push(id.thread);
        if way != Way::LosingCommand {
            let events = self.engine_mut_of(server).execute(connection, argv);
            self.deliver(server, events, &mut outcome);
        }
        if outcome.restarted {
            return outcome;
        }
        if way != Way::Plainly {
            outcome.lost = Some(if way == Way::LosingCommand { Lost::Command } else { Lost::Reply });
            self.drop_connection(id.client, number, &mut outcome);
        }
        if let Wait::Answered(reply) = &self.thread(id).wait {
            self.resume(id, reply.clone(), &mut outcome);
        }
        outcome
    }

    fn receive(&mut self, id: ThreadId, number: u32) -> (Deed, Input) {
        let is_closed = self.connection_of(id).is_some_and(|own| self.view(own).is_none());
        let Some(own) = self.client_mut(id.client).connection_mut(number) else {
            return (Deed::Receive(None), Reply::Nil);
        };
        if std::mem::take(&mut own.is_broken) {
            return (Deed::Wake(connection_lost()), connection_lost());
        }
        let message = own.inbox.remove(0);
        let otherwise = if is_closed { connection_closed() } else { Reply::Nil };
        (Deed::Receive(message.clone()), message.unwrap_or(otherwise))
    }

    fn record(&mut self, fact: Fact) {
        let sight = self.compiled.sight;
        if sight.contains(Sight::GROUPS) {
            let client = self.client_mut(fact.client);
            client.facts = client.facts.wrapping_add(fingerprint(&fact.kind));
        }
        if sight.contains(Sight::TIMES) {
            self.reveals |= Reveals::CLOCK;
        }
        self.compiled.usage.borrow_mut().recorded_kinds.insert(fact.kind.clone());
        self.facts.add(fact, sight);
    }

    pub(super) fn answer(&mut self, client: u32, line: Option<String>) -> Outcome {
        let id = self.asking_thread(client).expect("the client is asking");
        let input = line.as_deref().map_or(Reply::Nil, |line| Reply::Bulk(line.into()));
        let mut outcome = Outcome::by(id, Deed::Input(line));
        self.resume(id, input, &mut outcome);
        outcome
    }

    pub(super) fn crash(&mut self, number: u32) -> Outcome {
        let mut outcome = Outcome::new(Some(Actor::Client(number)), Deed::Crash);
        self.client_mut(number).crash = Some(Crash::Killed);
        self.leave(number, &mut outcome);
        outcome
    }

    fn resume(&mut self, id: ThreadId, input: Input, outcome: &mut Outcome) {
        let node = &self.client(id.client).node;
        let stretch = self.compiled.programs.resume(node, id.thread, input, self.now());
        self.arrive(id.client, stretch, outcome);
    }

    /// Moves a client to the end of a stretch of code, and on through any input that needs no asking.
    fn arrive(&mut self, number: u32, mut stretch: Stretch, outcome: &mut Outcome) {
        for reads in 0.. {
            if self.is_uncaught_drop(&stretch) {
                self.client_mut(number).crash = Some(Crash::Disconnected);
                outcome.crashed = true;
                return self.leave(number, outcome);
            }
            self.move_to(number, &stretch, outcome);
            let line = self.role(number).input.get(self.client(number).inputs_read);
            let Some(reader) = self.asking_thread(number) else { break };
            if line.is_none() && self.mode == Mode::Interactive {
                break;
            }
            let input = line.map_or(Reply::Nil, |line| Reply::Bulk(line.as_str().into()));
            self.client_mut(number).inputs_read += usize::from(input != Reply::Nil);
            let resume =
                |input| self.compiled.programs.resume(&stretch.end, reader.thread, input, self.now());
            stretch = match input {
                Reply::Nil if reads > PLAY_STEPS => {
                    self.compiled.programs.stop(&stretch.end, endless_reading())
                }
                // In the page the end of input is an action of its own, which chooses no draws.
                Reply::Nil => {
                    let (stretch, draws) = chance::scope(None, || resume(Reply::Nil));
                    chance::adopt(&draws);
                    stretch
                }
                _ => resume(input),
            };
        }
        self.client_mut(number).recent.note(&stretch);
        if !self.is_live(number) {
            outcome.broke |= stretch.end.main.act != Act::Done;
            self.leave(number, outcome);
        }
    }

    /// The text is looked for, since a program may raise the error again with more around it.
    fn is_uncaught_drop(&self, stretch: &Stretch) -> bool {
        matches!(&stretch.end.main.act, Act::Failed(error) if error.contains(CONNECTION_LOST))
            && self.faults.may_have_broken_connections()
    }

    fn move_to(&mut self, number: u32, stretch: &Stretch, outcome: &mut Outcome) {
        if stretch.read_clock {
            self.reveals |= Reveals::CLOCK;
        }
        let (now, keeps_output) = (self.now(), self.mode != Mode::Searching);
        let client = self.client_mut(number);
        if keeps_output && !stretch.printed.is_empty() {
            let lines = [&client.printed[..], &stretch.printed[..]].concat();
            client.printed = lines[lines.len().saturating_sub(PRINTED_LINES)..].into();
            outcome.printed.extend_from_slice(&stretch.printed);
        }
        client.node = stretch.end.clone();
        for &thread in stretch.moved.iter() {
            let wait = match stretch.end.thread(thread).map(|position| &position.act) {
                Some(Act::Sleep(millis) | Act::Receive { timeout: Some(millis), .. }) => {
                    Wait::Until(now + millis)
                }
                _ => Wait::Nothing,
            };
            client.threads.resize(client.threads.len().max(thread as usize + 1), Thread::default());
            client.threads[thread as usize] = Thread { wait, ready_at: None };
        }
        for &connection in stretch.released.iter() {
            self.release_connection(number, connection, outcome);
        }
    }

    /// Closes a client's connections, as the end of its process would.
    fn leave(&mut self, number: u32, outcome: &mut Outcome) {
        let client = self.client_mut(number);
        client.threads = vec![Thread::default()];
        for connection in std::mem::take(&mut client.connections) {
            self.disconnect(connection.server, connection.id, outcome);
        }
    }
}

fn endless_reading() -> Text {
    text!(
        "Redstep's limit reached: the program went on reading after its input had ended, {PLAY_STEPS} times",
        "达到 Redstep 的限制：输入结束后，程序又连续读取了 {PLAY_STEPS} 次"
    )
}

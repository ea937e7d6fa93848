//! Running examples as the page does: an engine for each group, and a connection for each example.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use redstep::console::example::{Command, Example, Step, time_until_answered};
use redstep::console::{Input, Note, format_answer, interpret};
use redstep::{Bytes, ClientId, Engine, Event, Reply};

/// How often `N COMMAND` may repeat it.
const REPEATS: u32 = 100_000;

/// What a console prints under one command.
#[derive(Default)]
pub struct Output {
    text: String,
    pub is_error: bool,
    pub is_answered: bool,
    /// The line is no command, for this reason.
    pub invalid: Option<Note>,
    /// The console's own words, such as help, which are not redis-cli's and so not compared.
    pub is_own: bool,
}

impl Output {
    pub fn lines(&self) -> Vec<&str> {
        self.text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect()
    }
}

/// One output for each command of each example.
pub fn run(examples: &[Example]) -> Vec<Vec<Output>> {
    let mut groups: BTreeMap<(Option<&str>, usize), Vec<usize>> = BTreeMap::new();
    for (index, example) in examples.iter().enumerate() {
        let name = example.group.as_deref();
        groups.entry((name, if name.is_some() { 0 } else { index })).or_default().push(index);
    }
    let mut outputs: Vec<Vec<Output>> = examples.iter().map(|_| Vec::new()).collect();
    for members in groups.values() {
        let mut group = Group { engine: Engine::new(1), connections: Vec::new(), outputs: Vec::new() };
        members.iter().for_each(|&index| group.run(index, &examples[index]));
        let mut all = group.finish().into_iter();
        for &index in members {
            outputs[index].extend(all.by_ref().take(examples[index].commands().count()));
        }
    }
    outputs
}

struct Group {
    engine: Engine,
    connections: Vec<Connection>,
    outputs: Vec<Output>,
}

struct Connection {
    /// The example, and within a MONITOR log the address.
    owner: (usize, Option<String>),
    client: ClientId,
    /// Each with the index of its output.
    unanswered: VecDeque<(usize, Vec<Bytes>)>,
    /// The output under which messages are printed.
    last_answered: usize,
}

impl Group {
    fn run(&mut self, index: usize, example: &Example) {
        for step in &example.steps {
            match step {
                Step::Wait(ms) => self.pass(*ms),
                Step::Interrupt => self.hang_up(&(index, None)),
                Step::Command(command) => self.enter((index, command.entry.client.clone()), command),
            }
        }
    }

    /// Lets the commands that are still blocked time out.
    fn finish(mut self) -> Vec<Output> {
        while let Some(ms) =
            self.connections.iter().find_map(|open| time_until_answered(&self.engine, open.client))
        {
            self.pass(ms);
        }
        self.outputs
    }

    fn enter(&mut self, owner: (usize, Option<String>), typed: &Command) {
        self.pass(typed.entry.after_ms);
        let mut output = Output { is_answered: true, ..Output::default() };
        match interpret(&typed.entry.line, &|_| None) {
            Input::Command { command, repeat: repeat @ ..=REPEATS } => {
                self.outputs.push(Output::default());
                return (0..repeat).for_each(|_| self.send(&owner, typed, &command));
            }
            Input::Command { .. } => {
                let reason = format!("A command may be repeated {REPEATS} times.");
                output.invalid = Some(Note { en: reason.clone(), zh: reason });
            }
            Input::Invalid { message, note } => (output.text, output.invalid) = (message, Some(note)),
            Input::Quit => self.hang_up(&owner),
            Input::Help(_) => output.is_own = true,
            Input::Blank | Input::Clear => {}
        }
        self.outputs.push(output);
    }

    fn send(&mut self, owner: &(usize, Option<String>), typed: &Command, command: &[Bytes]) {
        let output = self.outputs.len() - 1;
        if self.connections.iter().all(|open| open.owner != *owner) {
            // With no connection to be had, the command stays unanswered.
            let Ok(client) = self.engine.connect() else { return };
            let unanswered = VecDeque::new();
            self.connections.push(Connection {
                owner: owner.clone(),
                client,
                unanswered,
                last_answered: output,
            });
        }
        let Some(connection) = self.connections.iter_mut().find(|open| open.owner == *owner) else { return };
        connection.unanswered.push_back((output, command.to_vec()));
        let client = connection.client;
        let events = self.engine.execute(client, command);
        self.receive(events);
        if let Some(ms) = typed.time_to_skip(&self.engine, client) {
            self.pass(ms);
        }
    }

    fn pass(&mut self, ms: u64) {
        let events = self.engine.advance(Duration::from_millis(ms));
        self.receive(events);
    }

    fn hang_up(&mut self, owner: &(usize, Option<String>)) {
        let Some(at) = self.connections.iter().position(|open| open.owner == *owner) else { return };
        let connection = self.connections.remove(at);
        // The example means these to get no reply.
        connection.unanswered.iter().for_each(|&(output, _)| self.outputs[output].is_answered = true);
        let events = self.engine.disconnect(connection.client);
        self.receive(events);
    }

    fn receive(&mut self, events: Vec<Event>) {
        for event in events {
            let (client, reply, is_answer) = match event {
                Event::Reply { client, reply } => (client, reply, true),
                Event::Push { client, frame } => (client, frame, false),
                Event::Closed { client } => {
                    self.connections.retain(|open| open.client != client);
                    continue;
                }
                _ => continue,
            };
            let Some(connection) = self.connections.iter_mut().find(|open| open.client == client) else {
                continue;
            };
            let answered = is_answer.then(|| connection.unanswered.pop_front()).flatten();
            let (index, command) = answered.unwrap_or((connection.last_answered, Vec::new()));
            connection.last_answered = index;
            let output = &mut self.outputs[index];
            output.text.extend([&format_answer(&command, &reply), "\n"]);
            output.is_error |= matches!(reply, Reply::Error(_));
            output.is_answered = true;
        }
    }
}

//! Plays a transcript's steps on a server and compares what comes back.

use std::fmt::Write;

use redstep::console::format_reply;
use redstep::{Bytes, Reply};

use crate::frame::{read_frame, sort};
use crate::transcript::{Action, Step, Transcript};

/// Redstep's engine or real Redis. Connections are numbered from 0 as they are opened.
pub trait Server {
    /// Whether steps after `@redstep-only` apply.
    fn is_redstep(&self) -> bool;
    fn connect(&mut self) -> Identity;
    fn send(&mut self, connection: usize, command: &[Bytes]);
    fn close(&mut self, connection: usize);
    fn advance(&mut self, milliseconds: u64);
    /// Waits until the server has acted on everything sent so far.
    fn settle(&mut self) {}
    /// Appends the bytes that have arrived, and says whether the connection is still open.
    fn receive(&mut self, connection: usize, into: &mut Vec<u8>) -> bool;
}

/// How a server names a connection.
pub struct Identity {
    pub id: u64,
    pub address: String,
}

/// Runs `transcript` and describes every step whose output differs from what is written.
pub fn check(transcript: &Transcript, server: &mut dyn Server) -> Result<(), String> {
    let mut runner = Runner::new(server);
    let mut report = String::new();
    for step in &transcript.steps {
        if let Some(actual) = runner.run(step).filter(|actual| !matches(&step.expected, actual)) {
            let _ =
                writeln!(report, "line {}: {}", step.line, step.source.lines().last().unwrap_or_default());
            for (sign, lines) in [("expected", &step.expected), ("     got", &actual)] {
                let _ = writeln!(report, "  {sign}  {}", lines.join("\n            "));
            }
        }
    }
    if report.is_empty() { Ok(()) } else { Err(report) }
}

/// Writes the server's output into `transcript`. Wildcards stay for as long as they match.
pub fn record(transcript: &mut Transcript, server: &mut dyn Server) {
    let mut runner = Runner::new(server);
    for step in &mut transcript.steps {
        if let Some(actual) = runner.run(step).filter(|actual| !matches(&step.expected, actual)) {
            step.expected = actual;
        }
    }
}

/// In `expected`, `{*}` stands for any text within a line, and a line `{...}` for any lines.
fn matches(expected: &[String], actual: &[String]) -> bool {
    match expected.iter().position(|line| line.trim() == "{...}") {
        None => {
            expected.len() == actual.len()
                && expected.iter().zip(actual).all(|(pattern, line)| matches_line(pattern, line))
        }
        Some(gap) => {
            actual.get(..gap).is_some_and(|start| matches(&expected[..gap], start))
                && (gap..=actual.len()).any(|resume| matches(&expected[gap + 1..], &actual[resume..]))
        }
    }
}

fn matches_line(pattern: &str, line: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once("{*}") else { return pattern == line };
    line.strip_prefix(start).is_some_and(|line| {
        (0..=line.len()).any(|skip| line.get(skip..).is_some_and(|rest| matches_line(pattern, rest)))
    })
}

struct Client {
    name: String,
    identity: Identity,
    unread: Vec<u8>,
    open: bool,
}

pub(crate) struct Runner<'a, S: ?Sized> {
    pub server: &'a mut S,
    clients: Vec<Client>,
}

impl<'a, S: Server + ?Sized> Runner<'a, S> {
    pub fn new(server: &'a mut S) -> Self {
        Self { server, clients: Vec::new() }
    }

    /// The lines that `step` gives, unless it is not for this server.
    fn run(&mut self, step: &Step) -> Option<Vec<String>> {
        (!step.redstep_only || self.server.is_redstep()).then(|| self.play(&step.action, step.unordered))
    }

    pub fn play(&mut self, action: &Action, unordered: Option<usize>) -> Vec<String> {
        let sender = self.act(action);
        self.server.settle();
        let mut lines = sender.map_or(Vec::new(), |sender| self.receive(sender, unordered));
        if sender.is_some() && lines.is_empty() {
            lines.push("(no reply)".into());
        }
        for other in (0..self.clients.len()).filter(|&other| Some(other) != sender) {
            let mut margin = format!("{}< ", self.clients[other].name);
            for line in self.receive(other, unordered) {
                lines.push(format!("{margin}{line}"));
                margin = " ".repeat(margin.len());
            }
        }
        lines
    }

    /// Returns the connection that sent a command.
    fn act(&mut self, action: &Action) -> Option<usize> {
        match action {
            Action::Send { client, command } => {
                let connection = self.find(client).unwrap_or_else(|| self.connect(client));
                let command: Vec<Bytes> = command.iter().map(|argument| self.resolve(argument)).collect();
                self.server.send(connection, &command);
                return Some(connection);
            }
            Action::Advance { milliseconds } => self.server.advance(*milliseconds),
            Action::Close { client } => {
                let connection = self.find(client)?;
                self.clients[connection].open = false;
                self.server.close(connection);
            }
        }
        None
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.clients.iter().position(|client| client.open && client.name == name)
    }

    fn connect(&mut self, name: &str) -> usize {
        let identity = self.server.connect();
        self.clients.push(Client { name: name.into(), identity, unread: Vec::new(), open: true });
        self.clients.len() - 1
    }

    /// Replaces `{id:A}` and `{addr:A}`, which differ between servers.
    fn resolve(&self, argument: &Bytes) -> Bytes {
        let identity = |prefix: &str| {
            let name = str::from_utf8(argument).ok()?.strip_prefix(prefix)?.strip_suffix('}')?;
            Some(&self.clients.iter().rfind(|client| client.name == name)?.identity)
        };
        let id = identity("{id:").map(|identity| identity.id.to_string());
        let resolved = id.or_else(|| Some(identity("{addr:")?.address.clone()));
        resolved.map_or_else(|| argument.clone(), Bytes::from)
    }

    fn receive(&mut self, connection: usize, unordered: Option<usize>) -> Vec<String> {
        let client = &mut self.clients[connection];
        if !client.open {
            return Vec::new();
        }
        client.open = self.server.receive(connection, &mut client.unread);
        let mut rest = &client.unread[..];
        let mut frames: Vec<Reply> = std::iter::from_fn(|| read_frame(&mut rest)).collect();
        client.unread = rest.to_vec();
        if let Some(run) = unordered {
            frames.iter_mut().for_each(|frame| sort(frame, run));
        }
        if !client.open {
            frames.push(Reply::Status("(closed)".into()));
        }
        let mut text: String = frames.iter().map(|frame| format_reply(frame) + "\n").collect();
        if text.contains("127.0.0.1:") {
            for client in self.clients.iter().rev() {
                text = text.replace(&client.identity.address, &format!("{{addr:{}}}", client.name));
            }
        }
        text.lines().map(str::to_owned).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_only_what_they_stand_for() {
        let lines = |text: &str| text.lines().map(str::to_owned).collect::<Vec<_>>();
        let check = |expected, actual| matches(&lines(expected), &lines(actual));
        assert!(check("a{*}c{*}\n{...}\nz", "abcd\n1\n2\nz"));
        assert!(check("a\n{...}", "a"));
        assert!(!check("a{*}c", "abd"));
        assert!(!check("a\n{...}\nz", "a\nz\ny"));
        assert!(!check("a", "a\nb"));
        assert!(!check("", "a"));
    }
}

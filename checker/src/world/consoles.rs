//! The connections that people type into.

use redstep::{Bytes, ClientId};
use redstep_protocol::limits::CONSOLES;
use redstep_protocol::{Actor, Text};

use super::{Deed, Outcome, World};

#[derive(Clone, Copy)]
pub(super) struct Console {
    pub number: u32,
    pub server: u32,
    /// A console connects with its first command.
    pub id: Option<ClientId>,
}

impl World {
    /// A console's connection, if it has one.
    pub fn console(&self, console: u32) -> Option<ClientId> {
        self.consoles.iter().find(|other| other.number == console)?.id
    }

    /// The server that a console's commands go to.
    pub fn console_server(&self, console: u32) -> u32 {
        self.resolve(
            self.consoles.iter().find(|other| other.number == console).map_or(0, |found| found.server),
        )
    }

    fn put_console(&mut self, console: Console) {
        self.consoles.retain(|other| other.number != console.number);
        self.consoles.push(console);
    }

    pub(super) fn type_command(&mut self, console: u32, argv: &[Bytes]) -> Result<Outcome, Text> {
        if console >= CONSOLES || argv.is_empty() {
            return Err(Text::new(
                "There is no such console, or no command.",
                "没有这个控制台，或者没有命令。",
            ));
        }
        let server = self.console_server(console);
        let connection = match self.console(console) {
            Some(connection) => connection,
            None => self
                .engine_mut_of(server)
                .connect()
                .map_err(|error| crate::errors::shown(&error.to_string()))?,
        };
        self.put_console(Console { number: console, server, id: Some(connection) });
        let deed = Deed::Command { connection, argv: argv.to_vec() };
        let mut outcome =
            Outcome { server: Some(server), ..Outcome::new(Some(Actor::Console(console)), deed) };
        let events = self.engine_mut_of(server).execute(connection, argv);
        self.deliver(server, events, &mut outcome);
        Ok(outcome)
    }

    pub(super) fn hang_up(&mut self, console: u32) -> Outcome {
        let mut outcome = Outcome::new(Some(Actor::Console(console)), Deed::Hangup);
        if let Some(connection) = self.console(console) {
            self.close_consoles(|other| other.number == console);
            self.disconnect(self.console_server(console), connection, &mut outcome);
        }
        outcome
    }

    pub(super) fn attach(&mut self, console: u32, server: u32) -> Result<Outcome, Text> {
        if console >= CONSOLES {
            return Err(Text::new("There is no such console.", "没有这个控制台。"));
        }
        let outcome = self.hang_up(console);
        self.put_console(Console { number: console, server, id: None });
        Ok(Outcome { deed: Deed::Attach, server: Some(self.resolve(server)), ..outcome })
    }

    /// Forgets the connections of these consoles, and gives those that had one.
    pub(super) fn close_consoles(&mut self, which: impl Fn(&Console) -> bool) -> Vec<Actor> {
        let chosen = self.consoles.iter_mut().filter(|console| which(console));
        chosen.filter_map(|console| console.id.take().and(Some(Actor::Console(console.number)))).collect()
    }
}

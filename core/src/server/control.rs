//! The REDSTEP command, with which a test in any language moves the clock and breaks connections.
//!
//! It is answered here rather than by the engine, so that it gets past a pause or a busy script.

use std::time::Duration;

use super::Server;
use crate::engine::error::{CommandError, Result};
use crate::engine::table::{self, Command, Unresolved};
use crate::engine::{Args, Event};
use crate::{Bytes, ClientId, Reply};

/// A hundred years, which keeps every deadline far from overflowing.
const LONGEST_MS: i64 = 100 * 365 * 86_400_000;

const HELP: [&str; 11] = [
    "REDSTEP <subcommand> [<arg> ...]. Subcommands are:",
    "ADVANCE <milliseconds>",
    "    Move the clock on. Keys expire and waits end as they fall due.",
    "DROP",
    "    Close every other connection, and count them.",
    "DROP BEFORE|AFTER <command> [<times>]",
    "    Close the next connection that sends this command, before it runs or after, without a reply.",
    "DOWN [<milliseconds>]",
    "    Close every other connection, and any that sends a command, until UP or for this long.",
    "UP",
    "    End an outage, and call off the drops that are still to come.",
];

/// The failures that have been asked for.
#[derive(Default)]
pub(super) struct Faults {
    /// By the engine's clock.
    down_until: u64,
    drops: Vec<PlannedDrop>,
}

struct PlannedDrop {
    command: &'static Command,
    moment: Moment,
    times: i64,
}

/// When a connection breaks, relative to its command.
#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Before,
    After,
}

impl Faults {
    /// Whether this command breaks its connection. A drop that it meets is used up.
    fn strike(&mut self, argv: &[Bytes], now: u64) -> Option<Moment> {
        if now < self.down_until {
            // Whoever wants to end the outage may have to sign in first.
            return (!argv[0].is("auth")).then_some(Moment::Before);
        }
        let at = self.drops.iter().position(|drop| argv[0].is(drop.command.name))?;
        let drop = &mut self.drops[at];
        drop.times -= 1;
        Some(if drop.times > 0 { drop.moment } else { self.drops.remove(at).moment })
    }
}

impl Server {
    /// Runs one command of a connection, unless a fault is in its way.
    pub(super) fn run(&mut self, client: ClientId, argv: &[Bytes]) {
        if argv[0].is("redstep") {
            let outcome = self.control(client, argv);
            let reply = outcome.unwrap_or_else(|error| self.engine.reject(client, None, error));
            return self.deliver(vec![Event::Reply { client, reply }]);
        }
        let fault = self.faults.strike(argv, self.engine.now());
        let mut events = match fault {
            Some(Moment::Before) => Vec::new(),
            _ => self.engine.execute(client, argv),
        };
        if fault.is_some() {
            events.retain(|event| !matches!(event, Event::Reply { client: to, .. } | Event::Push { client: to, .. } if *to == client));
        }
        self.deliver(events);
        if fault.is_some() {
            self.disconnect(client);
        }
    }

    fn control(&mut self, client: ClientId, argv: &[Bytes]) -> Result<Reply> {
        self.admit_control(client)?;
        let mut args = Args(&argv[1..]);
        let subcommand = args.optional().ok_or_else(|| CommandError::arity("redstep"))?;
        match (&subcommand.to_ascii_lowercase()[..], args.len()) {
            (b"advance", 1) => self.advance(Duration::from_millis(milliseconds(args)?)),
            (b"drop", 0) => return Ok(self.drop_others(client).into()),
            (b"drop", 2 | 3) => self.faults.drops.push(parse_drop(args)?),
            (b"down", 0 | 1) => {
                self.faults.down_until =
                    if args.is_empty() { u64::MAX } else { self.engine.now() + milliseconds(args)? };
                self.drop_others(client);
            }
            (b"up", 0) => self.faults = Faults::default(),
            (b"help", 0) => return Ok(Reply::array(HELP.map(Reply::status))),
            _ => {
                let template =
                    "ERR unknown subcommand or wrong number of arguments for '{}'. Try REDSTEP HELP.";
                return Err(CommandError::quoting(template, &[subcommand]));
            }
        }
        Ok(Reply::ok())
    }

    /// It is for those who may shut the server down, and like SHUTDOWN it has no place in a transaction.
    fn admit_control(&self, client: ClientId) -> Result<()> {
        let shutdown = table::find(b"shutdown").expect("SHUTDOWN is in the table");
        self.engine.check_signed_in(client, shutdown)?;
        if !self.engine.is_permitted(client, shutdown, &[shutdown.name.into()]) {
            return Err("NOPERM REDSTEP takes the permission to run the 'shutdown' command".into());
        }
        if self.engine.client(client).is_some_and(|client| client.transaction.is_some()) {
            return Err("ERR Command not allowed inside a transaction".into());
        }
        Ok(())
    }

    fn drop_others(&mut self, caller: ClientId) -> usize {
        let others = self.peers.iter().filter(|(client, peer)| **client != caller && !peer.closing);
        let others: Vec<ClientId> = others.map(|(&client, _)| client).collect();
        others.iter().for_each(|&client| self.disconnect(client));
        others.len()
    }
}

fn milliseconds(mut args: Args) -> Result<u64> {
    let error = "ERR the time must be a whole number of milliseconds, from 0 to a hundred years";
    let time = args.at_least(0, error)?;
    if time > LONGEST_MS { Err(error.into()) } else { Ok(time as u64) }
}

fn parse_drop(mut args: Args) -> Result<PlannedDrop> {
    let moment = args.choose(&[("before", Moment::Before), ("after", Moment::After)]);
    let moment = moment.ok_or("ERR REDSTEP DROP takes BEFORE or AFTER, and then a command")?;
    let command = match table::resolve(args.take(1)?) {
        Ok(command) | Err(Unresolved::Arity(command)) => command,
        Err(Unresolved::Unknown(error) | Unresolved::LeftOut(error)) => return Err(error),
    };
    let times = if args.is_empty() { 1 } else { args.at_least(1, "ERR times must be a positive integer")? };
    Ok(PlannedDrop { command, moment, times })
}

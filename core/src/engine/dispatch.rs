//! The path of a command: wait its turn, pass the checks, run, be answered.

use super::context::Origin;
use super::error::{CommandError, OUT_OF_MEMORY, Result};
use super::notify::Class;
use super::table::{self, Command, Group, Unresolved, flag};
use super::{Args, ClientId, Context, Engine, Event, Protocol, Reply};
use crate::Bytes;

/// What a command costs at least, in Lua instructions.
pub(super) const CALL_WORK: u64 = 150;
const BYTES_PER_WORK: u64 = 2;

/// The work of taking a command in.
pub(super) fn call_work(argv: &[Bytes]) -> u64 {
    CALL_WORK + argv.iter().map(|arg| arg.len() as u64).sum::<u64>() / BYTES_PER_WORK
}

impl Engine {
    pub(super) fn receive(&mut self, id: ClientId, argv: &[Bytes]) {
        let Some(client) = self.client(id) else { return self.events.push(Event::Closed { client: id }) };
        let held_up = !client.backlog.is_empty() || self.is_held_up(id);
        if !held_up && !self.is_frozen() {
            return self.process(id, argv);
        }
        if !held_up {
            self.runnable.push_back(id);
        }
        if let Some(client) = self.client_mut(id) {
            client.backlog.push_back(argv.to_vec());
        }
    }

    /// Whether the client has sent a command that is still unanswered.
    pub fn is_waiting(&self, client: ClientId) -> bool {
        self.is_held_up(client) || self.client(client).is_some_and(|client| !client.backlog.is_empty())
    }

    /// Whether the client's latest command is still unanswered.
    fn is_held_up(&self, id: ClientId) -> bool {
        self.busy.as_ref().is_some_and(|busy| busy.client == id)
            || self.is_blocked(id)
            || self.place_in_pause(id).is_some()
    }

    /// Serves waiters and backlogs until nothing more can happen.
    pub(super) fn run_pending(&mut self) {
        loop {
            self.finish_stopped_script();
            self.send_postponed_invalidations();
            if self.busy.is_none() {
                self.serve_waiters();
                self.send_postponed_invalidations();
            }
            let Some(&id) = self.runnable.front().filter(|_| !self.is_frozen()) else {
                return self.send_broadcasts();
            };
            let next = if self.is_held_up(id) {
                None
            } else {
                self.client_mut(id).and_then(|c| c.backlog.pop_front())
            };
            if next.is_none() || self.client(id).is_some_and(|client| client.backlog.is_empty()) {
                self.runnable.pop_front();
            }
            if let Some(argv) = next {
                self.process(id, &argv);
            }
        }
    }

    fn process(&mut self, id: ClientId, argv: &[Bytes]) {
        self.make_room();
        let position = self.events.len();
        let resolved = table::resolve(argv);
        let command = match resolved {
            Ok(command) | Err(Unresolved::Arity(command)) => Some(command),
            Err(_) => None,
        };
        let now = self.now();
        let Some(client) = self.client_mut(id) else { return };
        (client.active_at, client.last_command) = (now, command);
        let in_transaction = client.transaction.is_some();
        let subscribed = client.protocol == Protocol::Resp2 && !client.subscribed.is_empty();

        let admitted = match resolved {
            Ok(command) => self.admit(id, command, argv, in_transaction, subscribed).map(|()| command),
            Err(Unresolved::Unknown(error) | Unresolved::LeftOut(error)) => Err(error),
            Err(Unresolved::Arity(command)) => Err(CommandError::arity(command.name)),
        };
        let reply = match admitted {
            Ok(command) if self.postpone(id, command, argv) => return,
            Ok(command) if in_transaction && !command.is(flag::NOT_QUEUED) => self.queue(id, command, argv),
            Ok(command) => self.call(id, Origin::Client, command, argv),
            Err(error) => {
                let reply = self.reject(id, command, error);
                // Even a refused EXEC ends the transaction, so MONITOR shows it.
                if let Some(exec) = command.filter(|command| command.name == "exec") {
                    self.context(id, Origin::Client, exec, argv).feed_monitors();
                }
                reply
            }
        };
        if !self.is_held_up(id) {
            self.answer(id, reply, position);
        }
    }

    fn admit(
        &mut self,
        id: ClientId,
        command: &Command,
        argv: &[Bytes],
        in_transaction: bool,
        subscribed: bool,
    ) -> Result<()> {
        self.check_signed_in(id, command)?;
        if in_transaction && command.is(flag::NO_MULTI) {
            return Err("ERR Command not allowed inside a transaction".into());
        }
        self.authorize(id, Origin::Client, command, argv)?;
        if command.is(flag::DENYOOM) && self.may_evict() && self.is_over_maxmemory() {
            return Err(OUT_OF_MEMORY);
        }
        if command.writes() {
            self.check_writable()?;
        }
        if subscribed && !command.is(flag::WHILE_SUBSCRIBED) {
            return Err(CommandError::quoting(
                "ERR Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed \
                 in this context",
                &[command.name.as_bytes()],
            ));
        }
        match &self.busy {
            Some(busy) if !command.is(flag::ALLOW_BUSY) => Err(busy.refusal()),
            // Redis counts a monitor as a replica.
            _ if self.monitors.contains(&id) && command.uses_keyspace() => {
                Err("ERR Replica can't interact with the keyspace".into())
            }
            _ => Ok(()),
        }
    }

    /// Refuses a command without running it, which dooms an open transaction.
    pub(crate) fn reject(
        &mut self,
        id: ClientId,
        command: Option<&'static Command>,
        mut error: CommandError,
    ) -> Reply {
        if command.is_some_and(|command| command.name == "exec") {
            self.discard(id);
            let reason = error.text().strip_prefix(b"ERR ").unwrap_or(error.text());
            error = CommandError::quoting("EXECABORT Transaction discarded because of: {}", &[reason]);
        } else if let Some(transaction) = self.client_mut(id).and_then(|client| client.transaction.as_mut()) {
            transaction.doomed = true;
        }
        self.stats.count_rejection(command, error.text());
        error.into()
    }

    /// Runs a command in the client's own database and protocol.
    pub(super) fn call(
        &mut self,
        id: ClientId,
        origin: Origin,
        command: &'static Command,
        argv: &[Bytes],
    ) -> Reply {
        // The user's rules may have changed while the command was queued or blocked.
        if origin != Origin::Client
            && let Err(error) = self.authorize(id, origin, command, argv)
        {
            self.stats.count_rejection(Some(command), error.text());
            return error.into();
        }
        let outer = self.caller.replace(id);
        let reply = self.context(id, origin, command, argv).run();
        self.caller = outer;
        reply
    }

    fn context<'a>(
        &'a mut self,
        id: ClientId,
        origin: Origin,
        command: &'static Command,
        argv: &'a [Bytes],
    ) -> Context<'a> {
        let (db, protocol) = self.client(id).map(|client| (client.db, client.protocol)).unwrap_or_default();
        Context { engine: self, client: id, db, protocol, origin, command, argv, work: 0 }
    }
}

impl Context<'_> {
    /// Runs the handler. If that leaves the client blocked or a script busy, the reply means nothing.
    pub(super) fn run(&mut self) -> Reply {
        let (command, argv) = (self.command, self.argv);
        self.touch_keys();
        self.note_dependencies();
        let room = if command.is(flag::DENYOOM) { self.engine.check_room_for(argv) } else { Ok(()) };
        let changes = self.engine.stats.changes;
        let mut reply = room
            .and_then(|()| (command.handler)(self, Args(&argv[command.name_words()..])))
            .and_then(|reply| match reply {
                // What a write returns is gone from the keyspace, so it must get through.
                Reply::Array(_) | Reply::Map(_) | Reply::Set(_) if command.is(flag::READONLY) => {
                    self.check_reply_size(reply.weight()).map(|()| reply)
                }
                _ => Ok(reply),
            })
            .unwrap_or_else(Reply::from);
        if self.engine.stats.changes != changes {
            self.engine.note_write_by(self.client);
        }
        if command.is(flag::READONLY)
            && command.group != Group::Scripting
            && !matches!(reply, Reply::Error(_))
        {
            self.notify_misses();
        }
        // EXEC's replies are already in the protocol of their moment.
        if command.name != "exec" || !matches!(reply, Reply::Array(_)) {
            reply.convert(self.protocol);
        }

        if command.is(flag::READONLY) {
            self.track_reads();
        }
        self.work += call_work(argv) + reply.weight() / BYTES_PER_WORK;
        let is_blocked = self.engine.is_blocked(self.client);
        if !is_blocked || command.name == "debug|sleep" {
            let client = (self.origin != Origin::Script).then_some(self.client);
            self.engine.log_if_slow(client, command, argv, self.work);
        }
        if !is_blocked {
            self.engine.stats.count_call(command, &reply);
            if let Some(client) = self.engine.client_mut(self.client) {
                client.commands += 1;
            }
        }
        if self.origin != Origin::Wake && !command.is(flag::SKIP_MONITOR | flag::ADMIN) {
            self.feed_monitors();
        }
        reply
    }

    fn notify_misses(&mut self) {
        if self.engine.notifies(Class::KeyMiss) {
            for key in self.command.keys.of(self.argv).unwrap_or_default() {
                if self.entry(key).is_none() {
                    self.notify(Class::KeyMiss, "keymiss", key);
                }
            }
        }
    }
}

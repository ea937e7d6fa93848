//! `redis.call` enters the ordinary dispatcher here.

use super::context::Origin;
use super::dispatch::{CALL_WORK, call_work};
use super::error::{CommandError, NOT_FROM_SCRIPT, OUT_OF_MEMORY, Result};
use super::table::{self, Command, Unresolved, flag};
use super::{Context, Protocol, Reply};
use crate::Bytes;

/// What a running script is to the commands it calls: a client of its own.
pub(crate) struct ScriptCaller {
    /// SELECT in a script does not outlast it.
    pub db: usize,
    pub protocol: Protocol,
    pub read_only: bool,
    /// The server was over `maxmemory` when the script began, and the script has no `allow-oom`.
    pub out_of_memory: bool,
    /// It has sent a write command, so it can no longer be killed.
    pub wrote: bool,
    /// The work of its commands that the budget has not been charged for yet.
    pub work: u64,
}

impl ScriptCaller {
    pub fn new(ctx: &Context, read_only: bool) -> Self {
        let out_of_memory = ctx.engine.is_over_maxmemory();
        Self { db: ctx.db, protocol: Protocol::Resp2, read_only, out_of_memory, wrote: false, work: 0 }
    }

    fn admit(&self, command: &Command) -> Result<()> {
        if self.read_only && command.is(flag::WRITE | flag::MAY_REPLICATE) {
            Err("ERR Write commands are not allowed from read-only scripts.".into())
        } else if self.out_of_memory && !self.wrote && command.is(flag::DENYOOM) {
            Err(OUT_OF_MEMORY)
        } else {
            Ok(())
        }
    }
}

impl Context<'_> {
    /// Runs one command for a script. The reply is in the script's protocol.
    pub fn call_from_script(&mut self, caller: &mut ScriptCaller, argv: &[Bytes]) -> Reply {
        let command = match table::resolve(argv) {
            Ok(command) => command,
            Err(Unresolved::Unknown(_)) => {
                return self.refuse(
                    caller,
                    argv,
                    None,
                    "ERR Unknown Redis command called from script".into(),
                );
            }
            Err(Unresolved::LeftOut(error)) => return self.refuse(caller, argv, None, error),
            Err(Unresolved::Arity(command)) => {
                return self.refuse(
                    caller,
                    argv,
                    Some(command),
                    "ERR Wrong number of args calling Redis command from script".into(),
                );
            }
        };
        caller.work += self.engine.permission_work(self.client, argv);
        let is_let_in = self.engine.config.scripts_may_debug && command.name_in_redis() == "debug";
        let authorized = if command.is(flag::NOSCRIPT) && !is_let_in {
            Err(NOT_FROM_SCRIPT)
        } else {
            self.engine.authorize(self.client, Origin::Script, command, argv)
        };
        let writable = if command.writes() { self.engine.check_writable() } else { Ok(()) };
        if let Err(error) = authorized.and_then(|()| caller.admit(command)).and(writable) {
            return self.refuse(caller, argv, Some(command), error);
        }
        caller.wrote |= command.is(flag::WRITE);
        let ScriptCaller { db, protocol, .. } = *caller;
        let (engine, client) = (&mut *self.engine, self.client);
        let events_before = engine.events.len();
        let mut inner =
            Context { engine, client, db, protocol, origin: Origin::Script, command, argv, work: 0 };
        let reply = inner.run();
        let pushes = (inner.engine.events.len() - events_before) as u64;
        caller.db = inner.db;
        caller.work += inner.work + pushes * CALL_WORK;
        reply
    }

    fn refuse(
        &mut self,
        caller: &mut ScriptCaller,
        argv: &[Bytes],
        command: Option<&'static Command>,
        error: CommandError,
    ) -> Reply {
        caller.work += call_work(argv);
        self.engine.stats.count_rejection(command, error.text());
        error.into()
    }
}

//! Commands that look at an engine and leave no trace in it.

use crate::engine::context::Origin;
use crate::engine::reveals::Reveals;
use crate::engine::script_call::ScriptCaller;
use crate::engine::{Context, Protocol, table};
use crate::{Bytes, ClientId, Engine, Reply};

/// Runs commands as a read-only script would. It has a copy of the engine, since even reading counts
/// in an engine's statistics.
pub struct Reader {
    engine: Engine,
    caller: ScriptCaller,
}

impl Reader {
    pub fn new(engine: &Engine) -> Self {
        let mut engine = engine.clone();
        engine.stop_observing();
        engine.start_footprint();
        let caller = ScriptCaller {
            db: 0,
            protocol: Protocol::Resp2,
            read_only: true,
            out_of_memory: false,
            wrote: false,
            work: 0,
        };
        Self { engine, caller }
    }

    /// The reply, and its cost in Lua instructions.
    pub fn call(&mut self, argv: &[Bytes]) -> (Reply, u64) {
        let command = table::find(b"eval_ro").expect("EVAL_RO is in the table");
        let (engine, client) = (&mut self.engine, ClientId::FIRST);
        let (protocol, origin) = (Protocol::Resp2, Origin::Client);
        let mut context = Context { engine, client, db: 0, protocol, origin, command, argv, work: 0 };
        // Scripts count PFCOUNT as a write, but all that it writes is its own answer, and here to a copy.
        self.caller.read_only = !argv.first().is_some_and(|name| name.is("pfcount"));
        let reply = context.call_from_script(&mut self.caller, argv);
        (reply, std::mem::take(&mut self.caller.work))
    }

    /// The keys that its commands have read.
    pub fn take_footprint(&mut self) -> Vec<super::Access> {
        self.engine.take_footprint()
    }

    /// What its commands have depended on.
    pub fn reveals(&self) -> Reveals {
        self.engine.reveals
    }
}

//! A script that has spent its budget counts as still running, until someone stops it.

use super::error::{CommandError, Result};
use super::transaction::Progress;
use super::{ClientId, Context, Engine, Event, Reply};
use crate::Bytes;

#[derive(Clone)]
pub(crate) struct Busy {
    pub client: ClientId,
    pub script: EndlessScript,
    pub argv: Vec<Bytes>,
    pub since: u64,
    /// Until this time other clients wait; from then on they get BUSY.
    pub refuses_at: u64,
    /// The EXEC that the script is part of.
    pub transaction: Option<Progress>,
    /// The script's reply, once it has been stopped.
    stopped: Option<Reply>,
}

/// What the scripting module knows of a script that did not finish.
#[derive(Clone)]
pub(crate) struct EndlessScript {
    /// It came from FCALL rather than EVAL.
    pub is_function: bool,
    pub wrote: bool,
    /// What its caller gets if it is killed.
    pub reply_if_killed: Reply,
}

impl Busy {
    pub fn refusal(&self) -> CommandError {
        let kill = if self.script.is_function { "FUNCTION" } else { "SCRIPT" };
        format!("BUSY Redis is busy running a script. You can only call {kill} KILL or SHUTDOWN NOSAVE.")
            .into()
    }
}

impl Context<'_> {
    /// Leaves the server busy with this command. The handler returns the result, which nobody sees.
    pub fn stay_busy(&mut self, script: EndlessScript) -> Result<Reply> {
        let since = self.now();
        let refuses_at = since.saturating_add(self.settings().busy_reply_threshold as u64);
        let (client, argv) = (self.client, self.argv.to_vec());
        self.engine.busy = Some(Box::new(Busy {
            client,
            script,
            argv,
            since,
            refuses_at,
            transaction: None,
            stopped: None,
        }));
        Ok(Reply::Nil)
    }

    /// SCRIPT KILL, or FUNCTION KILL if `function` is set.
    pub fn kill_script(&mut self, function: bool) -> Result<Reply> {
        let busy = self.engine.busy.as_mut().ok_or("NOTBUSY No scripts in execution right now.")?;
        if busy.script.wrote {
            return Err("UNKILLABLE Sorry the script already executed write commands against the dataset. You can \
                        either wait the script termination or kill the server in a hard way using the SHUTDOWN \
                        NOSAVE command."
                .into());
        }
        if busy.script.is_function != function {
            return Err(busy.refusal());
        }
        busy.stopped = Some(busy.script.reply_if_killed.clone());
        Ok(Reply::ok())
    }
}

impl Engine {
    /// The client whose script has spent its budget and is holding up the server.
    pub fn busy_client(&self) -> Option<ClientId> {
        self.busy.as_ref().map(|busy| busy.client)
    }

    /// Ends a busy script even if it has written. Its writes stay, and its caller is told of the limit.
    pub fn stop_script(&mut self) -> Vec<Event> {
        if let Some(busy) = &mut self.busy {
            busy.stopped =
                Some(CommandError::limit("the script", self.limits.script_budget, "instructions").into());
        }
        self.settle()
    }

    /// Whether a busy script keeps every client waiting.
    pub(crate) fn is_frozen(&self) -> bool {
        self.busy.as_ref().is_some_and(|busy| self.now() < busy.refuses_at)
    }

    pub(super) fn finish_stopped_script(&mut self) {
        let Some(mut reply) = self.busy.as_mut().and_then(|busy| busy.stopped.take()) else { return };
        let Some(busy) = self.busy.take() else { return };
        if let Reply::Error(text) = &reply {
            self.stats.count_error(text);
        }
        if let Some(mut progress) = busy.transaction {
            progress.replies.push(reply);
            reply = self.run_transaction(busy.client, progress);
        }
        if self.busy.is_none() {
            self.answer_late(busy.client, reply);
            self.fire_deadlines();
        }
    }
}

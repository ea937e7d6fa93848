//! MONITOR's lines.

use redstep_base::quoted;

use super::client::{Client, Replies};
use super::context::Origin;
use super::journal::Observation;
use super::table::Command;
use super::{ClientId, Context, Reply};
use crate::Bytes;

/// A command that ran.
#[derive(Clone, Debug)]
pub struct Monitored {
    pub micros: u64,
    pub db: usize,
    pub client: ClientId,
    /// The client's address, or `None` for a command from its script.
    pub address: Option<Bytes>,
    pub argv: Vec<Bytes>,
}

impl Monitored {
    pub fn line(&self) -> String {
        let source = self.address.as_ref().map_or("lua".into(), Bytes::to_text);
        let mut line =
            format!("{}.{:06} [{} {source}]", self.micros / 1_000_000, self.micros % 1_000_000, self.db);
        for word in &self.argv {
            line.push(' ');
            line.push_str(&quoted(word));
        }
        line
    }
}

impl Context<'_> {
    /// Shows the current command. The dispatcher does so after a command has run; scripts call
    /// this themselves before they run, so that they appear above their own commands.
    pub fn feed_monitors(&mut self) {
        if self.engine.monitors.is_empty() && !self.engine.is_observed() {
            return;
        }
        let client = self.engine.client(self.client).filter(|_| self.origin != Origin::Script);
        let monitored = Monitored {
            micros: self.engine.clock.micros,
            db: self.db,
            client: self.client,
            address: client.map(|client| client.address.clone()),
            argv: without_secrets(self.command, self.argv),
        };
        if !self.engine.monitors.is_empty() {
            let line = Bytes::from(monitored.line());
            // Escapes make a line up to four times as long as its command.
            self.charge(line.len());
            for monitor in self.engine.monitors.clone() {
                // Redis sends these lines as replies, which QUIT and CLIENT REPLY cut off.
                let listens = |client: &Client| {
                    !client.closing && matches!(client.replies, Replies::On | Replies::SkipNext)
                };
                if self.engine.client(monitor).is_some_and(listens) {
                    self.engine.push(monitor, Reply::Status(line.clone()));
                }
            }
        }
        self.engine.observe(|| Observation::Ran(monitored));
    }
}

/// The words of a command as logs may show them.
pub(super) fn without_secrets(command: &Command, argv: &[Bytes]) -> Vec<Bytes> {
    let sign_in = argv.iter().position(|word| word.is("auth"));
    let is_secret = |at: usize| match command.name {
        "auth" | "hello" => sign_in.is_some_and(|start| (start + 1..=start + 2).contains(&at)),
        "acl|setuser" | "acl|getuser" | "acl|deluser" => at >= 2,
        "config|set" => at % 2 == 1 && argv[at - 1].is("requirepass"),
        _ => false,
    };
    argv.iter()
        .enumerate()
        .map(|(at, word)| if is_secret(at) { "(redacted)".into() } else { word.clone() })
        .collect()
}

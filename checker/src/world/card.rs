//! How a client stands, for people.

use redstep::Bytes;
use redstep::inspect::Topic;
use redstep_protocol::{Client as Card, ClientState, Text};

use super::World;
use super::client::{Readiness, Wait};
use crate::program::Act;

impl World {
    pub fn card(&self, number: u32) -> Card {
        let (client, readiness) = (self.client(number), self.readiness(number));
        let (state, detail) = match (&client.node.act, &client.wait, readiness) {
            _ if client.crashed => (ClientState::Crashed, Text::default()),
            (Act::Done, ..) => (ClientState::Done, Text::default()),
            (Act::Failed(error), ..) => (ClientState::Failed, Text::same(without_position(error))),
            (Act::Stopped(limit), ..) => (ClientState::Failed, limit.clone()),
            (Act::Read, ..) => (ClientState::Asking, Text::default()),
            (_, Wait::Reply(id), _) => {
                match self.engine.connection(*id).and_then(|sender| sender.blocked_on()) {
                    Some(keys) => (ClientState::Blocked, listed(&mut keys.iter())),
                    None => (ClientState::Blocked, Text::new("a busy script", "繁忙的脚本")),
                }
            }
            (Act::Receive { connection, .. }, _, Readiness::Waiting(_)) => {
                let listener = client.connection(*connection).and_then(|own| self.engine.connection(own.id));
                let topics = [Topic::Channel, Topic::Pattern, Topic::Shard];
                let mut names =
                    listener.iter().flat_map(|own| topics.iter().flat_map(|&topic| own.subscriptions(topic)));
                (ClientState::Subscribed, listed(&mut names))
            }
            (_, _, Readiness::Waiting(_)) => (ClientState::Sleeping, Text::default()),
            _ if self.is_polling(number) => (ClientState::Polling, Text::default()),
            _ => (ClientState::Ready, Text::default()),
        };
        Card {
            name: self.client_name(number).into(),
            program: self.role_of(number),
            line: client.node.line,
            state,
            detail,
            until: if let Readiness::Waiting(until) = readiness {
                until.map(|time| time as f64)
            } else {
                None
            },
            can_step: readiness == Readiness::Ready,
            can_crash: readiness != Readiness::Gone,
            locals: client.node.locals.clone(),
            printed: client.printed.to_vec(),
        }
    }

    /// Whether the client has gone round a loop that changes nothing, and would again.
    pub fn is_polling(&self, client: u32) -> bool {
        self.client(client).recent.looped && self.lap(client).is_some_and(|lap| lap.spins())
    }
}

fn listed(names: &mut dyn Iterator<Item = &Bytes>) -> Text {
    Text::same(&names.map(Bytes::to_text).collect::<Vec<_>>().join(", "))
}

/// The card shows the line, so `program:3: ` adds nothing.
fn without_position(error: &str) -> &str {
    let position = error.strip_prefix("program:").and_then(|rest| rest.split_once(": "));
    position.filter(|(line, _)| line.parse::<u32>().is_ok()).map_or(error, |(_, message)| message)
}

//! How a client stands, for people.

use redstep::Bytes;
use redstep::inspect::Topic;
use redstep_protocol::{Client as Card, ClientState, OpenConnection, Text, Thread, ThreadId};

use super::World;
use super::client::{Crash, Readiness, Wait};
use crate::program::{Act, Position};

impl World {
    pub fn card(&self, number: u32) -> Card {
        let client = self.client(number);
        let thread = |(thread, position)| self.thread_card(ThreadId { client: number, thread }, position);
        let Thread { line, state, detail, until, can_step, locals, .. } = thread((0, &client.node.main));
        let cuttable =
            self.cuttable(number).map(|own| OpenConnection { number: own.number, server: own.server });
        Card {
            name: self.client_name(number).into(),
            program: self.role_of(number),
            line,
            state,
            detail,
            until,
            can_step,
            can_crash: self.is_live(number),
            locals,
            printed: client.printed.to_vec(),
            threads: client.node.threads().filter(|_| self.is_live(number)).map(thread).collect(),
            cuttable: cuttable.collect(),
        }
    }

    fn thread_card(&self, id: ThreadId, position: &Position) -> Thread {
        let (readiness, options) = (self.readiness(id), self.options_of(id).to_vec());
        let (state, detail) = self.state_of(id, &position.act);
        Thread {
            number: id.thread,
            line: position.line,
            state,
            detail,
            until: if let Readiness::Waiting(Some(time)) = readiness { Some(time as f64) } else { None },
            can_step: readiness == Readiness::Ready && options.is_empty(),
            sends: self.may_lose(id),
            options,
            locals: position.locals.clone(),
        }
    }

    fn state_of(&self, id: ThreadId, act: &Act) -> (ClientState, Text) {
        match self.client(id.client).crash {
            Some(Crash::Killed) => return (ClientState::Crashed, Text::default()),
            Some(Crash::Disconnected) => {
                let cause =
                    Text::new("it did not catch the loss of its connection", "没有捕获连接断开的错误");
                return (ClientState::Crashed, cause);
            }
            None => {}
        }
        let connection = self.connection_of(id).and_then(|own| self.view(own));
        match (act, &self.thread(id).wait, self.readiness(id)) {
            (Act::Done, ..) => (ClientState::Done, Text::default()),
            (Act::Failed(error), ..) => (ClientState::Failed, crate::errors::shown(without_position(error))),
            (Act::Stopped(limit), ..) => (ClientState::Failed, limit.clone()),
            (Act::Read, ..) => (ClientState::Asking, Text::default()),
            (Act::Choose(_), ..) => (ClientState::Choosing, Text::default()),
            (Act::Send { argv, .. }, Wait::Reply, _) => {
                match connection.and_then(|sender| sender.blocked_on()) {
                    Some(_) if argv[0].is("wait") => (ClientState::Blocked, Text::new("replicas", "副本")),
                    Some(keys) => (ClientState::Blocked, listed(&mut keys.iter())),
                    None => (ClientState::Blocked, Text::new("a busy script", "繁忙的脚本")),
                }
            }
            (Act::Receive { .. }, _, Readiness::Waiting(_)) => {
                let topics = [Topic::Channel, Topic::Pattern, Topic::Shard];
                let mut names = connection
                    .iter()
                    .flat_map(|own| topics.iter().flat_map(|&topic| own.subscriptions(topic)));
                (ClientState::Subscribed, listed(&mut names))
            }
            (_, _, Readiness::Waiting(_)) => (ClientState::Sleeping, Text::default()),
            _ if self.is_thread_polling(id) => (ClientState::Polling, Text::default()),
            _ => (ClientState::Ready, Text::default()),
        }
    }

    /// Whether the thread has gone round a loop that changes nothing, and would again.
    pub fn is_thread_polling(&self, id: ThreadId) -> bool {
        self.client(id.client).recent.looped && self.lap(id).is_some_and(|lap| lap.spins())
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

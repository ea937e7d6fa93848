//! A client's state: where its program is, and what each of its threads waits for.

use std::rc::Rc;

use redstep::Reply;
use redstep_base::fingerprint::Fingerprint;
use redstep_protocol::ThreadId;

use super::World;
use super::connections::Connection;
use crate::Role;
use crate::program::{Act, Node, Stretch};

/// How many of its latest positions a client remembers.
const RECENT: usize = 32;

#[derive(Clone)]
pub(super) struct Client {
    pub node: Rc<Node>,
    /// By number. `node` says which of them exist.
    pub threads: Vec<Thread>,
    pub crash: Option<Crash>,
    pub connections: Vec<Connection>,
    /// How much of its role's `input` it has read.
    pub inputs_read: usize,
    /// Stands for the kinds of facts that it has recorded, if a property can see that.
    pub facts: Fingerprint,
    pub printed: Rc<[String]>,
    pub recent: RecentSteps,
    pub may_redraw: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Crash {
    Killed,
    /// It did not catch the error of a broken connection.
    Disconnected,
}

#[derive(Clone, Default)]
pub(super) struct Thread {
    pub wait: Wait,
    /// When it became ready, or will at the latest. Kept only under a `max_pause`.
    pub ready_at: Option<u64>,
}

#[derive(Clone, Default)]
pub(super) enum Wait {
    #[default]
    Nothing,
    /// It has sent its command.
    Reply,
    /// The reply has come, and it has yet to wake.
    Answered(Reply),
    /// Its sleep or timeout ends at this time.
    Until(u64),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Readiness {
    Ready,
    /// For someone else, or until this time.
    Waiting(Option<u64>),
    Asking,
    /// Done, failed or crashed.
    Gone,
}

/// A client's recent past. It never affects what the client does, only when it is worth looking
/// ahead to see whether the client is idle.
#[derive(Clone, Copy, Default)]
pub(super) struct RecentSteps {
    pub steps: u32,
    /// It has lately been where it is now.
    pub looped: bool,
    /// The Lua instructions that its program has spent.
    pub work: u64,
    has_read_clock: bool,
    places: [u32; RECENT],
}

impl RecentSteps {
    pub fn note(&mut self, stretch: &Stretch) {
        self.has_read_clock |= stretch.read_clock;
        // A variable that holds the time differs on every lap.
        let place = if self.has_read_clock { stretch.end.site } else { stretch.end.fingerprint as u64 };
        let place = place as u32 | 1;
        self.looped = self.places.contains(&place);
        self.places[self.steps as usize % RECENT] = place;
        self.steps += 1;
        self.work += stretch.work;
    }
}

impl Client {
    pub fn new(node: Rc<Node>) -> Self {
        Self {
            node,
            threads: vec![Thread::default()],
            crash: None,
            connections: Vec::new(),
            inputs_read: 0,
            facts: 0,
            printed: Rc::default(),
            recent: RecentSteps::default(),
            may_redraw: false,
        }
    }

    pub fn connection(&self, number: u32) -> Option<&Connection> {
        self.connections.iter().find(|connection| connection.number == number)
    }

    pub fn connection_mut(&mut self, number: u32) -> Option<&mut Connection> {
        self.connections.iter_mut().find(|connection| connection.number == number)
    }
}

impl World {
    pub(super) fn client(&self, client: u32) -> &Client {
        &self.clients[client as usize]
    }

    pub(super) fn client_mut(&mut self, client: u32) -> &mut Client {
        Rc::make_mut(&mut self.clients[client as usize])
    }

    pub(super) fn role(&self, client: u32) -> &Role {
        &self.compiled.scenario.roles[self.role_of(client) as usize]
    }

    /// Whether the client has neither ended nor crashed.
    pub(crate) fn is_live(&self, client: u32) -> bool {
        self.client(client).crash.is_none() && !self.client(client).node.main.act.is_end()
    }

    pub(crate) fn live_clients(&self) -> impl Iterator<Item = u32> {
        (0..self.client_count()).filter(|&client| self.is_live(client))
    }

    /// The threads that a client is running, the main one first.
    pub fn threads_of(&self, client: u32) -> impl Iterator<Item = ThreadId> {
        let threads = self.client(client).node.threads().filter(move |_| self.is_live(client));
        threads.map(move |(thread, _)| ThreadId { client, thread })
    }

    pub(crate) fn live_threads(&self) -> impl Iterator<Item = ThreadId> {
        (0..self.client_count()).flat_map(|client| self.threads_of(client))
    }

    /// What a thread waits to do, if it is running.
    pub(crate) fn act_of(&self, id: ThreadId) -> Option<&Act> {
        Some(&self.client(id.client).node.thread(id.thread).filter(|_| self.is_live(id.client))?.act)
    }

    pub(super) fn thread(&self, id: ThreadId) -> &Thread {
        &self.client(id.client).threads[id.thread as usize]
    }

    pub(super) fn thread_mut(&mut self, id: ThreadId) -> &mut Thread {
        &mut self.client_mut(id.client).threads[id.thread as usize]
    }

    /// When a thread's sleep ends, or its wait for a message.
    pub(super) fn wakes_at(&self, id: ThreadId) -> Option<u64> {
        if let Wait::Until(time) = self.thread(id).wait { Some(time) } else { None }
    }

    /// The client's first thread that waits for an [`Action::Input`](super::Action::Input).
    pub(super) fn asking_thread(&self, client: u32) -> Option<ThreadId> {
        self.threads_of(client).find(|&id| self.readiness(id) == Readiness::Asking)
    }

    pub(crate) fn is_asking(&self, client: u32) -> bool {
        self.asking_thread(client).is_some()
    }

    pub(crate) fn is_ready(&self, id: ThreadId) -> bool {
        self.readiness(id) == Readiness::Ready
    }

    pub(super) fn readiness(&self, id: ThreadId) -> Readiness {
        let Some(act) = self.act_of(id) else { return Readiness::Gone };
        let has_news = |own: &Connection| !own.inbox.is_empty() || own.is_broken || self.view(own).is_none();
        match (act, &self.thread(id).wait) {
            (Act::Read, _) => Readiness::Asking,
            (_, Wait::Reply) if self.is_timing_out(id) => Readiness::Ready,
            (_, Wait::Reply) => Readiness::Waiting(self.timer_of(id).map(|(_, deadline)| deadline)),
            (Act::Receive { .. }, _) if self.connection_of(id).is_some_and(has_news) => Readiness::Ready,
            (_, &Wait::Until(time)) if time > self.now() => Readiness::Waiting(Some(time)),
            (Act::Receive { timeout: None, .. }, _) => Readiness::Waiting(None),
            _ => Readiness::Ready,
        }
    }
}

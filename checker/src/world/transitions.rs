//! The transitions that a world allows. The search, the judge and Play all take them from here.

use redstep_protocol::{START_MS, Text, ThreadId, Way, text};

use super::client::{Crash, Readiness};
use super::{Action, World};
use crate::program::Act;

/// How many faults of each kind have happened, crashes apart.
#[derive(Clone, Copy, Default, Hash)]
pub(super) struct FaultCounts {
    pub drops: u32,
    pub restarts: u32,
    pub failovers: u32,
    pub evictions: u32,
}

impl FaultCounts {
    pub fn may_have_broken_connections(self) -> bool {
        self.drops + self.restarts + self.failovers > 0
    }
}

impl Action {
    /// A step of this thread.
    pub fn step(thread: ThreadId, way: Way) -> Self {
        match (thread.thread, way) {
            (0, Way::Plainly) => Self::Step(thread.client),
            _ => Self::Turn { thread, way, picks: None },
        }
    }

    /// The thread that steps in it, and how.
    pub fn as_step(&self) -> Option<(ThreadId, Way)> {
        match *self {
            Self::Step(client) => Some((ThreadId::main(client), Way::Plainly)),
            Self::Turn { thread, way, .. } => Some((thread, way)),
            _ => None,
        }
    }

    /// The same step or redraw with these outcomes for its random draws. Any other action stays as it is.
    pub fn with_picks(&self, picks: Vec<u32>) -> Self {
        match (self, self.as_step()) {
            (&Self::Redraw { client, .. }, _) => Self::Redraw { client, picks },
            (_, Some((thread, way))) => Self::Turn { thread, way, picks: Some(picks) },
            _ => self.clone(),
        }
    }

    /// The same step with its draws left to the seed.
    pub(crate) fn without_picks(&self) -> Self {
        self.as_step().map_or_else(|| self.clone(), |(thread, way)| Self::step(thread, way))
    }

    /// Nobody can count on a fault to happen, so one never shows that a wait can end.
    pub fn is_fault(&self) -> bool {
        self.is_drop()
            || matches!(self, Self::Crash(_) | Self::Restart(_) | Self::Failover(_) | Self::Evict { .. })
    }

    fn is_drop(&self) -> bool {
        matches!(self, Self::Cut { .. } | Self::Turn { way: Way::LosingCommand | Way::LosingReply, .. })
    }

    /// The client that takes it or suffers it.
    pub fn client(&self) -> Option<u32> {
        match *self {
            Self::Step(client)
            | Self::Turn { thread: ThreadId { client, .. }, .. }
            | Self::Crash(client)
            | Self::Input(client, _)
            | Self::Cut { client, .. }
            | Self::Redraw { client, .. } => Some(client),
            _ => None,
        }
    }

    /// The server that it happens to, or that it moves a console to.
    pub fn server(&self) -> Option<u32> {
        match *self {
            Self::Replicate(server)
            | Self::Restart(server)
            | Self::Failover(server)
            | Self::Evict { server, .. }
            | Self::Attach { server, .. } => Some(server),
            _ => None,
        }
    }

    /// The milliseconds that it lets pass.
    pub fn elapsed(&self) -> Option<u64> {
        if let Self::Advance(millis) | Self::AdvanceToTie(millis) = *self { Some(millis) } else { None }
    }
}

impl World {
    /// Everything that may happen next without time passing.
    pub fn enabled(&self) -> Vec<Action> {
        [self.enabled_steps(), self.enabled_faults()].concat()
    }

    /// What happens in a run without faults.
    pub fn enabled_steps(&self) -> Vec<Action> {
        let mut steps = Vec::new();
        for id in self.live_threads().filter(|&id| self.is_ready(id)) {
            match self.options_of(id).len() as u32 {
                0 => steps.push(Action::step(id, Way::Plainly)),
                options => steps.extend((0..options).map(|option| Action::step(id, Way::Choosing(option)))),
            }
        }
        let takers =
            self.lagging_replicas().filter(|&replica| self.engine_of(replica).busy_client().is_none());
        steps.extend(takers.map(Action::Replicate));
        steps
    }

    /// The arguments of `choose`, as Lua would write them, if that is where the thread is.
    pub fn options_of(&self, id: ThreadId) -> &[String] {
        if let Some(Act::Choose(options)) = self.act_of(id) { options } else { &[] }
    }

    /// The faults that the scenario still allows.
    pub fn enabled_faults(&self) -> Vec<Action> {
        let (explore, used) = (self.scenario().explore, self.faults);
        let mut faults = Vec::new();
        if self.kills() < explore.crashes {
            faults.extend(self.live_clients().map(Action::Crash));
        }
        for client in self.live_clients().filter(|_| used.drops < explore.drops) {
            for id in self.threads_of(client).filter(|&id| self.may_lose(id)) {
                faults.extend([Way::LosingCommand, Way::LosingReply].map(|way| Action::step(id, way)));
            }
            faults.extend(self.cuttable(client).map(|own| Action::Cut { client, connection: own.number }));
        }
        for server in self.running_servers() {
            faults.extend((used.restarts < explore.restarts).then_some(Action::Restart(server)));
            if used.failovers < explore.failovers && self.primary_of(server).is_some() {
                faults.push(Action::Failover(server));
            }
            if used.evictions < explore.evictions {
                for (db, database) in self.engine_of(server).databases().iter().enumerate() {
                    let keys = database.entries().iter().filter(|(key, _)| self.may_evict(server, db, key));
                    faults.extend(keys.map(|(key, _)| Action::Evict { server, db, key: key.clone() }));
                }
            }
        }
        faults
    }

    /// Whether it matters when, between two deadlines, a fault or a write to a replica comes. Nothing wakes a
    /// thread that sleeps. A crash wakes nobody, but it stops a poller that `is_writing` in between, and a
    /// poller may notice a subscriber go.
    pub(crate) fn may_be_surprised(&self, is_writing: bool) -> bool {
        let is_polled = || self.live_threads().any(|id| self.is_ready(id));
        let matters = |fault: &Action| match *fault {
            Action::Crash(client) => is_writing || self.subscriptions(client) > 0 && is_polled(),
            _ => true,
        };
        self.live_threads().any(|id| !matches!(self.act_of(id), Some(Act::Sleep(_))))
            && (self.lagging_replicas().next().is_some() || self.enabled_faults().iter().any(matters))
    }

    /// The crashes that count against `[explore]`. A client that dies of a drop has used up the drop.
    pub(super) fn kills(&self) -> u32 {
        self.clients.iter().filter(|client| client.crash == Some(Crash::Killed)).count() as u32
    }

    /// The time at which the search's clock ends.
    pub fn horizon(&self) -> Option<u64> {
        self.scenario().explore.horizon.map(|seconds| (START_MS + (seconds * 1e3).round()) as u64)
    }

    /// Refuses an action that the scenario's `[explore]` does not allow here.
    pub fn permits(&self, action: &Action) -> Result<(), Text> {
        let (explore, used) = (self.scenario().explore, self.faults);
        let (used, most, en, zh) = match action {
            Action::Crash(_) => (self.kills(), explore.crashes, "crashes more clients", "崩溃的客户端"),
            Action::Restart(_) => (used.restarts, explore.restarts, "has more restarts", "重启的次数"),
            Action::Failover(_) => {
                (used.failovers, explore.failovers, "has more failovers", "故障转移的次数")
            }
            Action::Evict { .. } => (used.evictions, explore.evictions, "evicts more keys", "被淘汰的键"),
            _ if action.is_drop() => (used.drops, explore.drops, "breaks more connections", "断开的连接"),
            _ => return action.elapsed().map_or(Ok(()), |millis| self.permits_wait(millis)),
        };
        if used >= most {
            return Err(text!(
                "This run {en} than the {most} that the exercise allows.",
                "这次运行中{zh}超过了练习允许的上限（{most}）。"
            ));
        }
        Ok(())
    }

    fn permits_wait(&self, millis: u64) -> Result<(), Text> {
        let explore = self.scenario().explore;
        if millis > 0 && !explore.pauses && self.would_stall(millis) {
            return Err(Text::new(
                "This run moves the clock while a client is ready, which the exercise does not allow.",
                "这次运行在仍有客户端就绪时推进了时钟，而本练习不允许这样做。",
            ));
        }
        if self.stall_limit().is_some_and(|limit| self.now().saturating_add(millis) > limit) {
            let seconds = explore.max_pause.unwrap_or_default();
            return Err(text!(
                "This run keeps a ready client waiting for longer than the {seconds} s that the exercise allows.",
                "这次运行让就绪的客户端等待了超过 {seconds} 秒，而本练习不允许这样做。"
            ));
        }
        Ok(())
    }

    /// Whether a wait holds up work, or runs into a deadline that a client without sleeps would have put off.
    fn would_stall(&self, millis: u64) -> bool {
        let deadline =
            self.next_deadline().filter(|at| (2..=millis).contains(&at.saturating_sub(self.now())));
        if !self.has_work_waiting() {
            return deadline.is_some() && self.next_stop(deadline).writes;
        }
        let leaves_circle = |deadline: u64| {
            let mut later = self.probe();
            later.advance(deadline - 1 - self.now());
            !later.only_goes_in_circles()
        };
        !self.only_goes_in_circles() || deadline.is_some_and(leaves_circle)
    }

    /// Refuses an action that cannot be taken here, whatever `[explore]` says.
    pub(super) fn admit(&self, action: &Action) -> Result<(), Text> {
        match (action.client(), action.server()) {
            (Some(client), _) if client >= self.client_count() => {
                Err(Text::new("There is no such client.", "没有这个客户端。"))
            }
            (_, Some(server)) if server >= self.server_count() => {
                Err(Text::new("There is no such server.", "没有这台服务器。"))
            }
            (Some(client), _) => self.admit_for_client(action, client),
            (_, Some(server)) => self.admit_for_server(action, server),
            _ => Ok(()),
        }
    }

    fn admit_for_client(&self, action: &Action, client: u32) -> Result<(), Text> {
        let name = self.client_name(client);
        match *action {
            Action::Redraw { .. } if self.may_redraw(client) => Ok(()),
            Action::Redraw { .. } => Err(text!(
                "{name} has no first draws to make again.",
                "{name} 没有可以重新抽取的初始随机数。"
            )),
            _ if !self.is_live(client) => Err(text!("{name} has already ended.", "{name} 已经结束了。")),
            Action::Input(..) if !self.is_asking(client) => {
                Err(text!("{name} is not asking for input.", "{name} 没有在等待输入。"))
            }
            Action::Cut { connection, .. } if self.cuttable(client).all(|own| own.number != connection) => {
                Err(text!(
                    "{name} has no such connection that is blocked or subscribed.",
                    "{name} 没有这样一个处于阻塞或订阅状态的连接。"
                ))
            }
            _ => action.as_step().map_or(Ok(()), |(id, way)| self.admit_step(id, way)),
        }
    }

    fn admit_step(&self, id: ThreadId, way: Way) -> Result<(), Text> {
        let (name, options) = (self.client_name(id.client), self.options_of(id));
        match (self.readiness(id), way) {
            (Readiness::Gone, _) => Err(text!("{name} has no such thread.", "{name} 没有这个线程。")),
            (Readiness::Waiting(_) | Readiness::Asking, _) => Err(text!(
                "{name} is waiting, and has no step to take.",
                "{name} 正在等待，没有可执行的步骤。"
            )),
            (_, Way::Choosing(option)) if (option as usize) < options.len() => Ok(()),
            _ if !options.is_empty() => {
                let options = options.join(", ");
                Err(text!(
                    "{name} has to choose one of: {options}.",
                    "{name} 需要从这些值中选择一个：{options}。"
                ))
            }
            (_, Way::Choosing(_)) => Err(text!("{name} has nothing to choose.", "{name} 现在不需要做选择。")),
            (_, Way::LosingCommand | Way::LosingReply) if !self.may_lose(id) => Err(text!(
                "{name} is not about to send a command to Redis.",
                "{name} 的下一步不是向 Redis 发送命令。"
            )),
            _ => Ok(()),
        }
    }

    fn admit_for_server(&self, action: &Action, server: u32) -> Result<(), Text> {
        let name = self.server_name(server);
        match action {
            Action::Attach { .. } => Ok(()),
            _ if self.resolve(server) != server => Err(text!("`{name}` has failed.", "`{name}` 已经宕机。")),
            Action::Replicate(_) | Action::Failover(_) if self.primary_of(server).is_none() => {
                Err(text!("`{name}` is not a replica.", "`{name}` 不是副本。"))
            }
            Action::Replicate(_) if self.in_flight(server).len() == 0 => {
                Err(text!("No write is on its way to `{name}`.", "没有正在发往 `{name}` 的写入。"))
            }
            Action::Replicate(_) if self.engine_of(server).busy_client().is_some() => {
                Err(text!("`{name}` is busy with a script.", "`{name}` 正忙于执行脚本。"))
            }
            Action::Evict { db, key, .. } if !self.may_evict(server, *db, key) => Err(Text::new(
                "That key cannot be evicted: it is missing, on a replica, or spared by a volatile-* policy.",
                "无法淘汰这个键：它不存在、位于副本上，或者 volatile-* 策略不会淘汰它。",
            )),
            _ => Ok(()),
        }
    }
}

//! Where each lifeline stands. The servers are in the middle, with half of the clients on each side.

use leptos::prelude::*;
use redstep_protocol::Actor;

use crate::ui::{actor_class, names};

// Distances are in half lanes.
const LANE: u32 = 2;
const MARGIN: u32 = 1;
/// Wider than a lane, as every arrow's label crosses it.
const TO_REDIS: u32 = 4;
const BETWEEN_SERVERS: u32 = 3;

/// With more lanes than this, their names stand on two levels so that they do not collide.
const ROOMY_LANES: usize = 3;
/// With more than this, clients that share a program go by their letters.
const NAMED_LANES: usize = 7;

#[derive(PartialEq)]
pub(super) struct Columns {
    lanes: Vec<(Actor, String)>,
    /// Their names, with the database's last. Never empty.
    servers: Vec<String>,
    /// How many lanes are left of the servers.
    left: u32,
}

impl Columns {
    pub(super) fn new(lanes: Vec<(Actor, String)>, mut servers: Vec<String>) -> Self {
        if servers.is_empty() {
            servers.push("Redis".to_owned());
        }
        // Consoles join on the right, so the clients stay on their side when one does.
        let clients = lanes.iter().filter(|(actor, _)| matches!(actor, Actor::Client(_))).count();
        let sharing = if clients == 0 { lanes.len() } else { clients };
        Self { left: (sharing as u32).div_ceil(2).max(1), lanes, servers }
    }

    pub(super) fn server(&self, server: u32) -> u32 {
        let gap = if self.servers.len() > ROOMY_LANES { LANE } else { BETWEEN_SERVERS };
        MARGIN + (self.left - 1) * LANE + TO_REDIS + server * gap
    }

    fn last_server(&self) -> u32 {
        self.server(self.servers.len() as u32 - 1)
    }

    pub(super) fn of(&self, actor: Actor) -> u32 {
        self.lanes
            .iter()
            .position(|(other, _)| *other == actor)
            .map_or(self.server(0), |index| self.lane(index as u32))
    }

    pub(super) fn name(&self, actor: Actor) -> &str {
        self.lanes.iter().find(|(other, _)| *other == actor).map_or("", |(_, name)| name)
    }

    /// The diagram's width, for CSS to divide by.
    pub(super) fn span(&self) -> String {
        let last = self.lane((self.lanes.len() as u32).saturating_sub(1));
        (last.max(self.last_server() + LANE) + MARGIN).to_string()
    }

    pub(super) fn heads(&self) -> AnyView {
        let heads = self.each(&|class, x, name| {
            let shown =
                names::letter(name).filter(|_| self.lanes.len() > NAMED_LANES && class != "actor-console");
            placed(["lane-head ", class].concat(), x, x, shown.unwrap_or(name).to_owned().into_any())
        });
        let class = if self.lanes.len() + self.servers.len() - 1 > ROOMY_LANES {
            "diagram-heads staggered"
        } else {
            "diagram-heads"
        };
        view! { <div class=class><div class="track">{heads}</div></div> }.into_any()
    }

    pub(super) fn lifelines(&self) -> AnyView {
        let lines = self.each(&|_, x, _| placed("lifeline".to_owned(), x, x, ().into_any()));
        view! { <div class="track">{lines}</div> }.into_any()
    }

    fn lane(&self, index: u32) -> u32 {
        match index.checked_sub(self.left) {
            None => MARGIN + index * LANE,
            Some(right) => self.last_server() + TO_REDIS + right * LANE,
        }
    }

    fn each(&self, draw: &dyn Fn(&str, u32, &str) -> AnyView) -> Vec<AnyView> {
        let lanes = (0..)
            .zip(&self.lanes)
            .map(|(index, (actor, name))| draw(&actor_class(*actor), self.lane(index), name));
        let servers =
            (0..).zip(&self.servers).map(|(server, name)| draw("actor-console", self.server(server), name));
        lanes.chain(servers).collect()
    }
}

/// An element that CSS stretches between, or centres between, two places on the track.
pub(super) fn placed(class: String, from: u32, to: u32, content: AnyView) -> AnyView {
    view! {
        <div class=class style=("--from", from.min(to).to_string()) style=("--to", from.max(to).to_string())>
            {content}
        </div>
    }
    .into_any()
}

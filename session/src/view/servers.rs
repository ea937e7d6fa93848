//! How each server stands.

use redstep_checker::World;
use redstep_protocol::{ServerRole, ServerState};

use crate::history::write_label;

/// The oldest writes on their way to a replica that the page lists.
const WRITES_SHOWN: usize = 20;

pub(super) fn servers(world: &World) -> Vec<ServerState> {
    let state = |(engine, server): (&redstep::Engine, u32)| ServerState {
        name: world.server_name(server).into(),
        role: role(world, server),
        keys: engine.databases().iter().map(|database| database.entries().len() as u32).sum(),
        behind: world.in_flight(server).len() as u32,
        in_flight: (world.in_flight(server).take(WRITES_SHOWN))
            .map(|cause| write_label(cause, world.scenario()))
            .collect(),
    };
    world.engines().zip(0..).map(state).collect()
}

fn role(world: &World, server: u32) -> ServerRole {
    match world.primary_of(server) {
        Some(primary) => ServerRole::ReplicaOf(primary),
        None if world.database() == Some(server) => {
            let (reads, writes) = world.database_load();
            ServerRole::Database { reads, writes }
        }
        None if world.resolve(server) != server => ServerRole::ReplacedBy(world.resolve(server)),
        None if world.scenario().servers.iter().any(|other| other.replica_of.is_some()) => {
            ServerRole::Primary
        }
        None => ServerRole::Alone,
    }
}

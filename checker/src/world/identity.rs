//! When two worlds are the same state.

use std::hash::Hash;

use redstep::inspect::hash_reply;
use redstep_base::fingerprint::{Fingerprint, Fingerprinter};

use super::World;
use super::client::Wait;
use super::connections::Connection;
use crate::program::{Act, Sight};

/// What counts as part of a state, beyond what always does.
#[derive(Clone, Copy, Default)]
pub(crate) struct Detail {
    pub clock: bool,
    /// The numbers of connections.
    pub identities: bool,
}

impl World {
    /// Equal only for worlds with the same future, give or take which client is which.
    pub(crate) fn fingerprint(&self, detail: Detail) -> Fingerprint {
        let mut state = Fingerprinter::default();
        for server in &self.servers {
            server.engine.hash_data(&mut state);
            server.engine.hash_server(&mut state);
            server.hash_links(&mut state);
        }
        for server in (0..self.server_count()).filter(|_| detail.identities) {
            self.engine_of(server).hash_identities(&mut state);
        }
        (self.faults, self.kills(), self.visible_load()).hash(&mut state);
        // A sum is the same when two clients swap places.
        let clients = (0..self.client_count()).map(|client| self.client_fingerprint(client, detail));
        let clients = clients.fold(0, Fingerprint::wrapping_add);
        (clients, self.facts.fingerprint, self.crashes(), self.finished(), detail.clock.then(|| self.now()))
            .hash(&mut state);
        state.fingerprint()
    }

    /// Equal only for clients that could swap places without anything noticing.
    pub(crate) fn client_fingerprint(&self, number: u32, detail: Detail) -> Fingerprint {
        let mut state = self.hash_client(number);
        let client = self.client(number);
        (client.facts, self.may_redraw(number), self.compiled.sight.contains(Sight::NAMES).then_some(number))
            .hash(&mut state);
        self.threads_of(number).for_each(|id| self.stalled_for(id).hash(&mut state));
        for connection in &client.connections {
            self.engine_of(connection.server).hash_turn(connection.id, &mut state);
            detail.identities.then_some(connection.id).hash(&mut state);
        }
        state.fingerprint()
    }

    /// What belongs to a client alone.
    pub(super) fn hash_client(&self, number: u32) -> Fingerprinter {
        let (client, role) = (self.client(number), self.role(number));
        let mut state = Fingerprinter::default();
        let matters = client.crash.is_none() && client.node.main.act != Act::Done;
        matters.hash(&mut state);
        if !matters {
            return state;
        }
        (client.node.fingerprint, role.daemon, &role.input[client.inputs_read..]).hash(&mut state);
        for id in self.threads_of(number) {
            let wait = &self.thread(id).wait;
            std::mem::discriminant(wait).hash(&mut state);
            match wait {
                Wait::Answered(reply) => hash_reply(reply, &mut state),
                Wait::Until(time) => time.saturating_sub(self.now()).hash(&mut state),
                Wait::Nothing | Wait::Reply => {}
            }
        }
        client.connections.len().hash(&mut state);
        for connection in &client.connections {
            let Connection { number, server, id, inbox, awaiting, is_broken } = connection;
            (number, server, awaiting, is_broken, inbox.len()).hash(&mut state);
            inbox.iter().for_each(|message| hash_reply(message, &mut state));
            self.engine_of(*server).hash_connection(*id, &mut state);
        }
        state
    }
}

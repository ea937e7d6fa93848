//! When two worlds are the same state.

use std::hash::Hash;

use redstep::inspect::hash_reply;
use redstep_base::fingerprint::{Fingerprint, Fingerprinter};

use super::World;
use super::client::Wait;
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
        self.engine.hash_data(&mut state);
        self.engine.hash_server(&mut state);
        if detail.identities {
            self.engine.hash_identities(&mut state);
        }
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
        for connection in &client.connections {
            self.engine.hash_turn(connection.id, &mut state);
            detail.identities.then_some(connection.id).hash(&mut state);
        }
        state.fingerprint()
    }

    /// What belongs to a client alone.
    pub(super) fn hash_client(&self, number: u32) -> Fingerprinter {
        let (client, role) = (self.client(number), self.role(number));
        let mut state = Fingerprinter::default();
        let matters = !client.crashed && client.node.act != Act::Done;
        matters.hash(&mut state);
        if !matters {
            return state;
        }
        (client.node.fingerprint, role.daemon, &role.input[client.inputs_read..]).hash(&mut state);
        std::mem::discriminant(&client.wait).hash(&mut state);
        match &client.wait {
            Wait::Answered(reply) => hash_reply(reply, &mut state),
            Wait::Until(time) => time.saturating_sub(self.now()).hash(&mut state),
            Wait::Nothing | Wait::Reply(_) => {}
        }
        client.connections.len().hash(&mut state);
        for connection in &client.connections {
            (connection.number, connection.inbox.len()).hash(&mut state);
            connection.inbox.iter().for_each(|message| hash_reply(message, &mut state));
            self.engine.hash_connection(connection.id, &mut state);
        }
        state
    }
}

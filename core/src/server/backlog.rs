//! Bounds on the bytes that wait: Redis's buffer limits for each connection, and one for all connections together.

use super::{Peer, Server};
use crate::ClientId;

/// With more than this waiting on all connections, in both directions, the one with the most is closed.
pub const BACKLOG_BYTES: usize = 512 * 1024 * 1024;
/// The output that may wait for a client that has yet to give a password: Redis's fixed buffer, and a little more.
const STRANGER_OUTPUT_BYTES: usize = 17 * 1024;

impl Server {
    /// Closes a connection whose input and open transaction together pass `client-query-buffer-limit`.
    pub(super) fn admit_input(&mut self, client: ClientId, bytes: usize) -> bool {
        let transaction = self.engine.client(client).and_then(|client| client.transaction.as_ref());
        let bytes = bytes as u64 + transaction.map_or(0, |transaction| transaction.bytes);
        let fits = bytes <= self.engine.config.settings().client_query_buffer_limit as u64;
        if !fits {
            self.engine.stats.input_limit_disconnections += 1;
            self.disconnect(client);
        }
        fits
    }

    /// Tells the engine what waits on each connection, for CLIENT LIST to show.
    pub(super) fn report_backlogs(&mut self) {
        for (&id, peer) in self.peers.iter() {
            if let Some(client) = self.engine.client_mut(id) {
                (client.unread_bytes, client.unwritten_bytes) = (peer.requests.unread(), peer.unwritten());
            }
        }
    }

    /// Call this after a connection's input or output has changed.
    pub(super) fn enforce_limits(&mut self, client: ClientId) {
        let Some(peer) = self.peers.get_mut(&client) else { return };
        self.backlog = self.backlog + peer.backlog() - peer.counted;
        peer.counted = peer.backlog();

        let limits = &self.engine.config.settings().output_limits;
        let floods = peer.unwritten() > STRANGER_OUTPUT_BYTES && self.engine.is_stranger(client);
        if floods || peer.is_over_soft_limit() || limits.could_apply_to(peer.unwritten() as u64) {
            let is_subscriber =
                self.engine.client(client).is_some_and(|client| !client.subscribed.is_empty());
            let is_broken =
                peer.breaks(if is_subscriber { limits.pubsub } else { limits.normal }, self.engine.now());
            if floods || is_broken {
                self.engine.stats.output_limit_disconnections += 1;
                self.shed(client);
            } else if peer.is_over_soft_limit() {
                self.over_soft_limit.insert(client);
            }
        }
        while self.backlog > BACKLOG_BYTES {
            let Some((&largest, _)) = self.peers.iter().max_by_key(|(_, peer)| peer.counted) else { break };
            self.shed(largest);
        }
    }

    /// Time alone can take a connection past its soft limit.
    pub(super) fn enforce_soft_limits(&mut self) {
        std::mem::take(&mut self.over_soft_limit).into_iter().for_each(|client| self.enforce_limits(client));
    }

    /// Frees all that a connection holds. Its next turn tells the host.
    fn shed(&mut self, client: ClientId) {
        let Some(peer) = self.peers.get_mut(&client) else { return };
        self.backlog -= peer.counted;
        let closing = peer.closing;
        *peer = Peer::new(&self.engine.limits);
        (peer.overloaded, peer.closing) = (true, closing);
        self.active.insert(client);
        self.disconnect(client);
    }
}

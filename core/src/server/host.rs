//! What a test that hosts a server may do to it, without being one of its clients.

use std::time::Duration;

use super::Server;

impl Server {
    /// Ends a busy script and removes every key. Scripts, settings and connections stay.
    pub fn clear(&mut self) {
        let mut events = self.engine.stop_script();
        for db in 0..self.engine.databases.len() {
            self.engine.empty_database(db);
        }
        self.engine.invalidate_everything();
        // Wakes the clients that were blocked on a stream's group.
        events.extend(self.engine.advance(Duration::ZERO));
        self.deliver(events);
    }

    /// Steps the clock back, as when a machine's time is set. Deadlines stay where they are.
    pub fn set_back(&mut self, milliseconds: u64) {
        let clock = &mut self.engine.clock;
        clock.micros = clock.micros.saturating_sub(milliseconds.saturating_mul(1000));
    }

    /// Whether time alone could send something to one of the connections.
    pub fn is_awaited(&self) -> bool {
        self.peers.keys().any(|&id| {
            self.engine.is_waiting(id)
                || self.engine.tracking(id).is_some()
                || self.engine.client(id).is_some_and(|client| !client.subscribed.is_empty())
        })
    }
}

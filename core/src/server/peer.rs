//! One connection: what has been read from it, and what waits to be written.

use std::collections::VecDeque;
use std::io::{ErrorKind, Write};

use super::RequestParser;
use crate::{Limits, Reply};

/// An emptied output buffer keeps this much room.
const KEPT_BYTES: usize = 64 * 1024;
/// A client with this much unread output has its next commands held back.
const HOLD_BACK_BYTES: usize = 64 * 1024 * 1024;
/// A client with more than this waiting in either direction is disconnected.
pub const BACKLOG_BYTES: usize = 512 * 1024 * 1024;

pub(super) struct Peer {
    pub requests: RequestParser,
    /// The client has sent all that it ever will.
    pub input_ended: bool,
    /// The engine has let go of the client. The connection stays until its output is written.
    pub closing: bool,
    output: VecDeque<u8>,
    /// Writing has failed, so output is thrown away.
    deaf: bool,
}

impl Peer {
    pub fn new(limits: &Limits) -> Self {
        let requests = RequestParser::new(limits);
        Self { requests, input_ended: false, closing: false, output: VecDeque::new(), deaf: false }
    }

    pub fn send(&mut self, reply: &Reply) {
        if !self.deaf && !self.is_overloaded() {
            let mut bytes = Vec::new();
            reply.encode(&mut bytes);
            self.output.extend(bytes);
        }
    }

    /// Writes as much as `out` takes.
    pub fn flush(&mut self, out: &mut dyn Write) {
        while self.has_output() {
            match out.write(self.output.as_slices().0) {
                Ok(count) => drop(self.output.drain(..count)),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                Err(_) => (self.deaf, self.output) = (true, VecDeque::new()),
            }
        }
        self.output.shrink_to(KEPT_BYTES);
    }

    pub fn has_output(&self) -> bool {
        !self.output.is_empty()
    }

    pub fn is_held_back(&self) -> bool {
        self.output.len() >= HOLD_BACK_BYTES
    }

    pub fn is_overloaded(&self) -> bool {
        self.output.len().max(self.requests.unread()) > BACKLOG_BYTES
    }
}

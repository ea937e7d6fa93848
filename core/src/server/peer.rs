//! One connection: what has been read from it, and what waits to be written.

use std::io::{ErrorKind, Write};

use super::RequestParser;
use crate::engine::config::OutputLimit;
use crate::{Limits, Reply};

/// An emptied output buffer keeps this much room.
const KEPT_BYTES: usize = 64 * 1024;
/// A client with this much unread output has its next commands held back.
const HOLD_BACK_BYTES: usize = 64 * 1024 * 1024;

pub(super) struct Peer {
    pub requests: RequestParser,
    /// The client has sent all that it ever will.
    pub input_ended: bool,
    /// The engine has let go of the client. The connection stays until its output is written.
    pub closing: bool,
    /// Too much was waiting, and all of it has been thrown away.
    pub overloaded: bool,
    output: Vec<u8>,
    /// How much of `output` has been written.
    written: usize,
    /// Writing has failed, so output is thrown away.
    deaf: bool,
    /// Its share of the server's backlog, when that was last added up.
    pub counted: usize,
    over_soft_limit_since: Option<u64>,
}

impl Peer {
    pub fn new(limits: &Limits) -> Self {
        Self {
            requests: RequestParser::new(limits),
            input_ended: false,
            closing: false,
            overloaded: false,
            output: Vec::new(),
            written: 0,
            deaf: false,
            counted: 0,
            over_soft_limit_since: None,
        }
    }

    pub fn send(&mut self, reply: &Reply) {
        if !self.deaf && !self.overloaded {
            reply.encode(&mut self.output);
        }
    }

    /// Writes as much as `out` takes.
    pub fn flush(&mut self, out: &mut dyn Write) {
        while self.unwritten() > 0 {
            match out.write(&self.output[self.written..]) {
                Ok(count) => self.written += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(_) => (self.deaf, self.written) = (true, self.output.len()),
            }
        }
        // Waiting until half is written keeps the moving of bytes linear.
        if self.written >= self.unwritten() {
            self.output.drain(..std::mem::take(&mut self.written));
            self.output.shrink_to(KEPT_BYTES.max(2 * self.output.len()));
        }
    }

    pub fn unwritten(&self) -> usize {
        self.output.len() - self.written
    }

    /// The bytes that wait in either direction.
    pub fn backlog(&self) -> usize {
        self.unwritten() + self.requests.held()
    }

    pub fn is_held_back(&self) -> bool {
        self.unwritten() >= HOLD_BACK_BYTES
    }

    /// Whether its output has reached the hard limit, or has stayed at the soft one for too long.
    pub fn breaks(&mut self, limit: OutputLimit, now: u64) -> bool {
        let reaches = |bytes| bytes > 0 && self.unwritten() as u64 >= bytes;
        let is_over_hard_limit = reaches(limit.hard_bytes);
        self.over_soft_limit_since =
            reaches(limit.soft_bytes).then(|| self.over_soft_limit_since.unwrap_or(now));
        is_over_hard_limit
            || self
                .over_soft_limit_since
                .is_some_and(|since| now.saturating_sub(since) / 1000 > limit.soft_seconds)
    }

    pub fn is_over_soft_limit(&self) -> bool {
        self.over_soft_limit_since.is_some()
    }
}

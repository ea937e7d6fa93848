//! One socket, with what has been read from it and what waits to be written.

use std::collections::VecDeque;
use std::io::{ErrorKind, Read, Write};

use mio::net::TcpStream;
use redstep::console::RequestParser;
use redstep::{ClientId, Limits, Reply};

/// Bytes read from one connection before the others have their turn.
pub const TURN_BYTES: usize = 64 * 1024;
/// A client with this much unread output has its next commands held back.
const HOLD_BACK_BYTES: usize = 64 * 1024 * 1024;
/// A client with more than this waiting in either direction is disconnected.
pub const BACKLOG_BYTES: usize = 512 * 1024 * 1024;

pub struct Peer {
    pub client: ClientId,
    pub stream: TcpStream,
    pub requests: RequestParser,
    /// The socket may have input. It reports only changes, so this is remembered.
    pub readable: bool,
    /// The client has sent all that it ever will.
    pub input_ended: bool,
    /// The engine has let go of the client. The socket stays until its output is written.
    pub closing: bool,
    output: VecDeque<u8>,
    /// Writing has failed, so output is thrown away.
    deaf: bool,
}

impl Peer {
    pub fn new(client: ClientId, stream: TcpStream) -> Self {
        let requests = RequestParser::new(&Limits::default());
        let output = VecDeque::new();
        Self {
            client,
            stream,
            requests,
            readable: true,
            input_ended: false,
            closing: false,
            output,
            deaf: false,
        }
    }

    /// Reads one turn's worth.
    pub fn read(&mut self, buffer: &mut [u8]) {
        match self.stream.read(buffer) {
            Ok(count @ 1..) if !self.closing => self.requests.feed(&buffer[..count]),
            Ok(1..) => {}
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => self.readable = false,
            Ok(0) | Err(_) => (self.readable, self.input_ended) = (false, true),
        }
    }

    pub fn send(&mut self, reply: &Reply) {
        if !self.deaf && !self.is_overloaded() {
            let mut bytes = Vec::new();
            reply.encode(&mut bytes);
            self.output.extend(bytes);
        }
    }

    /// Writes as much as the socket takes.
    pub fn flush(&mut self) {
        while self.has_output() {
            match self.stream.write(self.output.as_slices().0) {
                Ok(count) => drop(self.output.drain(..count)),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                Err(_) => (self.deaf, self.output) = (true, VecDeque::new()),
            }
        }
        self.output.shrink_to(TURN_BYTES);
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

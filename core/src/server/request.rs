//! Commands as clients send them over RESP: arrays of bulk strings, or inline as typed.

use crate::engine::number::parse_integer;
use crate::words::split_line;
use crate::{Bytes, Limits, Reply};

/// Redis's bounds on a line, on the arguments of a command, and on one argument.
const LINE_BYTES: usize = 64 * 1024;
const ARGUMENTS: i64 = i32::MAX as i64;
const BULK_BYTES: i64 = 512 * 1024 * 1024;
/// The last two again, for a client that has yet to give a password.
const STRANGER_ARGUMENTS: i64 = 10;
const STRANGER_BULK_BYTES: i64 = 16 * 1024;
/// What an argument costs besides its bytes.
const ARGUMENT_OVERHEAD: u64 = 32;

/// Input after which the connection must be closed.
#[derive(Clone, Debug, PartialEq)]
pub struct ProtocolError {
    /// To be sent first.
    pub reply: Reply,
}

fn protocol_error(problem: impl AsRef<[u8]>) -> ProtocolError {
    ProtocolError { reply: Reply::Error([b"ERR Protocol error: ", problem.as_ref()].concat().into()) }
}

/// Turns the bytes of one connection, however they are cut up, into commands.
pub struct RequestParser {
    buffer: Vec<u8>,
    /// How much of `buffer` has been read.
    at: usize,
    command: Vec<Bytes>,
    missing_arguments: i64,
    command_bytes: u64,
    most_command_bytes: u64,
    /// `proto-max-bulk-len`.
    pub(super) most_bulk_bytes: i64,
    pub(super) is_stranger: bool,
}

impl RequestParser {
    /// One command may be as large as all the data that `limits` allows.
    pub fn new(limits: &Limits) -> Self {
        Self {
            buffer: Vec::new(),
            at: 0,
            command: Vec::new(),
            missing_arguments: 0,
            command_bytes: 0,
            most_command_bytes: limits.data_bytes,
            most_bulk_bytes: BULK_BYTES,
            is_stranger: false,
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        if self.at >= self.buffer.len() / 2 {
            self.buffer = self.buffer.split_off(self.at);
            self.at = 0;
        }
        self.buffer.extend_from_slice(bytes);
    }

    /// Bytes that were fed and are not yet part of a command.
    pub fn unread(&self) -> usize {
        self.buffer.len() - self.at
    }

    /// Those, and the part of a command that has been read.
    pub(super) fn held(&self) -> usize {
        self.unread() + self.command_bytes as usize
    }

    /// The next whole command, which is never empty, or `None` until more is fed.
    pub fn next_command(&mut self) -> Result<Option<Vec<Bytes>>, ProtocolError> {
        while self.missing_arguments > 0 || self.command.is_empty() {
            let used = match self.buffer.get(self.at) {
                None => None,
                Some(_) if self.missing_arguments > 0 => self.read_argument()?,
                Some(b'*') => self.read_count()?,
                Some(_) => self.read_inline()?,
            };
            let Some(used) = used else { return Ok(None) };
            self.at += used;
        }
        self.command_bytes = 0;
        Ok(Some(std::mem::take(&mut self.command)))
    }

    // Each of the readers returns how many bytes it used, or `None` if it needs more.

    fn read_inline(&mut self) -> Result<Option<usize>, ProtocolError> {
        let Some(line) = self.line(b'\n', "too big inline request")? else { return Ok(None) };
        let used = line.len() + 1;
        self.command = split_line(line).map_err(|_| protocol_error("unbalanced quotes in request"))?;
        Ok(Some(used))
    }

    fn read_count(&mut self) -> Result<Option<usize>, ProtocolError> {
        let Some(line) = self.line(b'\r', "too big mbulk count string")? else { return Ok(None) };
        let used = line.len() + 2;
        let count = parse_integer(&line[1..]).filter(|&count| count <= ARGUMENTS);
        let count = count.ok_or_else(|| protocol_error("invalid multibulk length"))?;
        if self.is_stranger && count > STRANGER_ARGUMENTS {
            return Err(protocol_error("unauthenticated multibulk length"));
        }
        self.missing_arguments = count;
        Ok(Some(used))
    }

    fn read_argument(&mut self) -> Result<Option<usize>, ProtocolError> {
        let Some(line) = self.line(b'\r', "too big bulk count string")? else { return Ok(None) };
        let [b'$', length @ ..] = line else {
            let found = line.first().filter(|&&found| found != b'\n').unwrap_or(&b' ');
            return Err(protocol_error([b"expected '$', got '", &[*found][..], b"'"].concat()));
        };
        let length = parse_integer(length).filter(|length| (0..=self.most_bulk_bytes).contains(length));
        let length = length.ok_or_else(|| protocol_error("invalid bulk length"))?;
        if self.is_stranger && length > STRANGER_BULK_BYTES {
            return Err(protocol_error("unauthenticated bulk length"));
        }
        let command_bytes = self.command_bytes + length as u64 + ARGUMENT_OVERHEAD;
        if command_bytes > self.most_command_bytes {
            let limit = self.most_command_bytes;
            let text = format!("REDSTEP a command is larger than Redstep's limit of {limit} bytes");
            return Err(ProtocolError { reply: Reply::Error(text.into()) });
        }
        let (start, length) = (line.len() + 2, length as usize);
        let Some(argument) = self.buffer[self.at + start..].get(..length + 2) else { return Ok(None) };
        self.command.push(argument[..length].into());
        self.command_bytes = command_bytes;
        self.missing_arguments -= 1;
        Ok(Some(start + length + 2))
    }

    /// The unread bytes before `end`, once all of the line break has arrived.
    fn line(&self, end: u8, too_big: &str) -> Result<Option<&[u8]>, ProtocolError> {
        let unread = &self.buffer[self.at..];
        // Redis's search ends at a zero byte, so binary noise is refused rather than run.
        match unread.iter().take_while(|&&byte| byte != 0).position(|&byte| byte == end) {
            Some(length) => Ok((end == b'\n' || length + 1 < unread.len()).then(|| &unread[..length])),
            None if unread.len() > LINE_BYTES => Err(protocol_error(too_big)),
            None => Ok(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::{format_command, format_reply};

    fn parse(input: &[u8], piece: usize) -> Vec<String> {
        let mut parser = RequestParser::new(&Limits::default());
        let mut found = Vec::new();
        for piece in input.chunks(piece) {
            parser.feed(piece);
            while let Some(next) = parser.next_command().transpose() {
                match next {
                    Ok(command) => found.push(format_command(&command)),
                    Err(error) => return [found, vec![format_reply(&error.reply)]].concat(),
                }
            }
        }
        found
    }

    #[test]
    fn commands_survive_any_cutting() {
        let input = b"*2\r\n$3\r\nGET\r\n$2\r\n\r\n\r\n*0\r\n*-1\r\n\r\nSET k 'a b'\r\nPING\n*1\r\n$0\r\n\r\n*1\r\n$4\r\nPI";
        for piece in 1..=input.len() {
            assert_eq!(parse(input, piece), [r#"GET "\r\n""#, r#"SET k "a b""#, "PING", r#""""#]);
        }
    }

    #[test]
    fn a_huge_command_is_refused_before_it_arrives() {
        assert!(parse(b"*1\r\n$500000000\r\n", 1)[0].starts_with("(error) REDSTEP"));
    }
}

//! Real Redis as a [`Server`].

mod process;

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

pub use process::RedisProcess;
use redstep::console::{format_reply, split_line};
use redstep::{Bytes, Reply};

use crate::frame::read_frame;
use crate::runner::{Identity, Server};

const PATIENCE: Duration = Duration::from_secs(120);

/// A fresh redis-server, and the connections that a transcript has opened to it.
pub struct RealRedis {
    process: RedisProcess,
    /// The harness's own connection, which is kept out of MONITOR's output.
    control: Connection,
    connections: Vec<Connection>,
    last_id: u64,
    /// The last command may have been a flush.
    flushing: bool,
}

impl RealRedis {
    pub fn start() -> Self {
        let process = RedisProcess::start();
        let mut control = Connection::open(process.port).unwrap();
        let Ok(Reply::Integer(last_id)) = control.ask("CLIENT ID") else { panic!("Redis gave no client id") };
        Self { process, control, connections: Vec::new(), last_id: last_id as u64, flushing: false }
    }

    /// Returns nothing once the server has shut down.
    pub fn ask(&mut self, line: &str) -> Option<Reply> {
        self.control.ask(line).ok().or_else(|| {
            // CLIENT KILL can hit this connection too.
            self.control = Connection::open(self.process.port).ok()?;
            self.last_id += 1;
            self.control.ask(line).ok()
        })
    }

    /// Redis frees the data in another thread, and blocks the caller until that is done.
    fn is_flushing(&mut self) -> bool {
        let Some(Reply::Bulk(clients)) = self.ask("CLIENT LIST") else { return false };
        clients.to_text().lines().any(|client| {
            client.contains(" cmd=flush")
                && client.split(' ').any(|field| field.starts_with("flags=") && field.contains('b'))
        })
    }

    /// Redis times the uses of keys by a clock that it reads `hz` times a second. Waiting for that is
    /// quick only at the highest rate, so a test that depends on it says so by setting `hz` to 500.
    fn await_lru_clock(&mut self) {
        let reading = format!("\nlru_clock:{}\r", self.process.now / 1000 % (1 << 24));
        while let Some(Reply::Bulk(info)) = self.ask("INFO server") {
            if !info.to_text().contains("\nconfigured_hz:500\r") || info.to_text().contains(&reading) {
                return;
            }
        }
    }

    /// Redis finds what has expired by sampling, sooner or later. A scan removes all such keys now,
    /// and HRANDFIELD all such fields of a hash.
    fn remove_expired_keys(&mut self) {
        let Some(Reply::Bulk(info)) = self.ask("INFO keyspace") else { return };
        for line in info.to_text().lines() {
            if let Some((database, _)) = line.strip_prefix("db").and_then(|line| line.split_once(':')) {
                self.ask(&format!("SELECT {database}"));
                let Some(Reply::Array(batch)) = self.ask("SCAN 0 COUNT 1000000") else { continue };
                let Some(Reply::Array(keys)) = batch.last().filter(|_| !line.ends_with("subexpiry=0")) else {
                    continue;
                };
                for key in keys {
                    self.ask(&format!("HRANDFIELD {}", format_reply(key)));
                }
            }
        }
    }
}

impl Server for RealRedis {
    fn is_redstep(&self) -> bool {
        false
    }

    fn connect(&mut self) -> Identity {
        let connection = Connection::open(self.process.port).expect("Redis is running");
        self.last_id += 1;
        let identity = Identity { id: self.last_id, address: connection.address.clone() };
        self.connections.push(connection);
        self.settle();
        identity
    }

    fn send(&mut self, connection: usize, command: &[Bytes]) {
        self.flushing = command[0].to_ascii_lowercase().starts_with(b"flush");
        // A closed connection shows in `receive`.
        let connection = &mut self.connections[connection];
        let _ = connection.stream.set_nonblocking(false);
        let _ = connection.send(command);
        let _ = connection.stream.set_nonblocking(true);
    }

    fn close(&mut self, connection: usize) {
        let _ = self.connections[connection].stream.shutdown(Shutdown::Both);
    }

    fn advance(&mut self, milliseconds: u64) {
        self.process.advance(milliseconds);
        self.await_lru_clock();
        self.remove_expired_keys();
    }

    /// Each round trip takes Redis once more round its event loop. The first turn reads what was sent,
    /// and the second shows that the first has written everything out.
    fn settle(&mut self) {
        if std::mem::take(&mut self.flushing) {
            self.settle();
            while self.is_flushing() {}
        }
        for _ in 0..2 {
            if matches!(self.ask("PING"), Some(Reply::Error(_))) {
                // A busy script notices SCRIPT KILL only when it resumes.
                thread::sleep(Duration::from_millis(20));
                self.ask("PING");
            }
        }
    }

    fn receive(&mut self, connection: usize, into: &mut Vec<u8>) -> bool {
        let mut bytes = Vec::new();
        let mut open = self.connections[connection].drain(&mut bytes);
        let own_line = format!(" {}] ", self.control.address);
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let start = bytes.len() - rest.len();
            match read_frame(&mut rest) {
                Some(frame @ Reply::Status(_)) if format_reply(&frame).contains(&own_line) => {}
                Some(_) => into.extend_from_slice(&bytes[start..bytes.len() - rest.len()]),
                None if open => {
                    // A large reply takes several turns to write.
                    let before = bytes.len();
                    let deadline = Instant::now() + PATIENCE;
                    while open && bytes.len() == before {
                        assert!(Instant::now() < deadline, "Redis left a reply unfinished");
                        self.settle();
                        open = self.connections[connection].drain(&mut bytes);
                    }
                    rest = &bytes[start..];
                }
                None => break,
            }
        }
        open
    }
}

struct Connection {
    stream: TcpStream,
    address: String,
}

impl Connection {
    fn open(port: u16) -> io::Result<Self> {
        let stream = TcpStream::connect(("127.0.0.1", port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        Ok(Self { address: stream.local_addr()?.to_string(), stream })
    }

    fn send(&mut self, command: &[Bytes]) -> io::Result<()> {
        let mut request = Vec::new();
        Reply::Array(command.iter().map(Reply::from).collect()).encode(&mut request);
        self.stream.write_all(&request)
    }

    fn ask(&mut self, line: &str) -> io::Result<Reply> {
        self.send(&split_line(line).expect("the harness quotes its commands"))?;
        let (mut bytes, mut chunk) = (Vec::new(), [0; 4096]);
        loop {
            match self.stream.read(&mut chunk) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => panic!("Redis stopped answering"),
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                count => bytes.extend_from_slice(&chunk[..count?]),
            }
            if let Some(reply) = read_frame(&mut &bytes[..]) {
                return Ok(reply);
            }
        }
    }

    /// Reads a non-blocking connection, and says whether the connection is still open.
    fn drain(&mut self, into: &mut Vec<u8>) -> bool {
        self.stream.read_to_end(into).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }
}

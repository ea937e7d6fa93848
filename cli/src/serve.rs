//! `redstep serve`: sockets around the engine's server, in one thread and one event loop.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use mio::net::{TcpListener, TcpStream};
use mio::{Events, Interest, Poll, Token};
use redstep::server::{BACKLOG_BYTES, Server, Status};
use redstep::{Bytes, ClientId, Event};

use crate::clock::{RealClock, until_next_deadline};

/// No client has this number.
const LISTENER: Token = Token(0);
/// The wait before accepting again when the process has run out of file descriptors.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);
/// Bytes read from one connection before the others have their turn.
const TURN_BYTES: usize = 64 * 1024;

#[derive(clap::Args)]
pub struct Arguments {
    /// The port to listen on; 0 takes a free one
    #[arg(long, short, default_value_t = 6379)]
    port: u16,
    /// A virtual clock stands still until a client sends REDSTEP ADVANCE
    #[arg(long, value_enum, default_value_t = Clock::Real)]
    clock: Clock,
    /// The password that clients must give to AUTH
    #[arg(long, value_name = "PASSWORD")]
    requirepass: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Clock {
    Real,
    Virtual,
}

struct EventLoop {
    server: Server,
    /// `None` while time moves only on request.
    clock: Option<RealClock>,
    poll: Poll,
    listener: TcpListener,
    may_accept: bool,
    sockets: HashMap<Token, (ClientId, TcpStream)>,
    /// Sockets that may have input. They report only changes, so this is remembered.
    readable: BTreeSet<Token>,
    /// Sockets whose input has an end, which is reported only once.
    hung_up: BTreeSet<Token>,
    read_buffer: Vec<u8>,
}

/// Serves until a client sends SHUTDOWN.
pub fn run(arguments: &Arguments) -> io::Result<()> {
    let address = SocketAddr::from((Ipv4Addr::LOCALHOST, arguments.port));
    let mut listener = TcpListener::bind(address)
        .map_err(|error| io::Error::new(error.kind(), format!("cannot listen on {address}: {error}")))?;
    let poll = Poll::new()?;
    poll.registry().register(&mut listener, LISTENER, Interest::READABLE)?;
    // The server is of use even if nobody reads this.
    let _ = writeln!(io::stdout(), "Ready to accept connections on {}", listener.local_addr()?);
    let (clock, mut engine) = RealClock::start();
    if let Some(password) = &arguments.requirepass {
        let client = engine.connect().map_err(io::Error::other)?;
        engine.execute(client, &["CONFIG", "SET", "requirepass", password].map(Bytes::from));
        engine.disconnect(client);
    }
    let mut event_loop = EventLoop {
        server: Server::new(engine),
        clock: (arguments.clock == Clock::Real).then_some(clock),
        poll,
        listener,
        may_accept: false,
        sockets: HashMap::new(),
        readable: BTreeSet::new(),
        hung_up: BTreeSet::new(),
        read_buffer: vec![0; TURN_BYTES],
    };
    let mut events = Events::with_capacity(1024);
    while !event_loop.server.take_events().contains(&Event::Shutdown) {
        event_loop.turn(&mut events)?;
    }
    event_loop.server.take_active().into_iter().for_each(|client| event_loop.attend(token(client)));
    Ok(())
}

fn token(client: ClientId) -> Token {
    Token(client.number() as usize)
}

fn elapsed(clock: &mut Option<RealClock>) -> Duration {
    clock.as_mut().map_or(Duration::ZERO, RealClock::elapsed)
}

impl EventLoop {
    fn turn(&mut self, events: &mut Events) -> io::Result<()> {
        let waits = [
            (self.server.has_active() || !self.readable.is_empty()).then_some(Duration::ZERO),
            self.may_accept.then_some(ACCEPT_RETRY),
            self.clock.as_ref().and(until_next_deadline(self.server.engine())),
        ];
        match self.poll.poll(events, waits.into_iter().flatten().min()) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            result => result?,
        }
        self.server.advance(elapsed(&mut self.clock));
        // Sockets are served in the order in which their input arrived.
        let mut earlier = self.readable.clone();
        earlier.extend(self.server.take_active().into_iter().map(token));
        let mut turns = Vec::from_iter(earlier);
        for event in events.iter() {
            self.may_accept |= event.token() == LISTENER;
            if self.sockets.contains_key(&event.token()) {
                let has_hung_up = event.is_read_closed() || event.is_error();
                if has_hung_up {
                    self.hung_up.insert(event.token());
                }
                if event.is_readable() || has_hung_up {
                    self.readable.insert(event.token());
                }
                turns.push(event.token());
            }
        }
        turns.into_iter().for_each(|token| self.attend(token));
        self.accept();
        Ok(())
    }

    fn accept(&mut self) {
        while self.may_accept {
            match self.listener.accept() {
                // A connection that fails so early is simply dropped.
                Ok((stream, address)) => _ = self.admit(stream, address),
                Err(error) => return self.may_accept = error.kind() != ErrorKind::WouldBlock,
            }
        }
    }

    fn admit(&mut self, mut stream: TcpStream, address: SocketAddr) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let client = match self.server.accept(&address.to_string(), &stream.local_addr()?.to_string()) {
            Ok(client) => client,
            Err(limit) => return stream.write_all(format!("-{limit}\r\n").as_bytes()),
        };
        let interests = Interest::READABLE | Interest::WRITABLE;
        let registered = self.poll.registry().register(&mut stream, token(client), interests);
        registered.inspect_err(|_| self.server.abort(client))?;
        self.sockets.insert(token(client), (client, stream));
        Ok(())
    }

    /// Gives one socket its turn: read, run, write, and close if that is due.
    fn attend(&mut self, token: Token) {
        let Some((client, stream)) = self.sockets.get_mut(&token) else { return };
        if self.readable.contains(&token) {
            match stream.read(&mut self.read_buffer) {
                Ok(count @ 1..) => {
                    self.server.receive(*client, &self.read_buffer[..count]);
                    // On Linux a short read has emptied the socket, which saves a read and a poll.
                    if cfg!(target_os = "linux") && count < TURN_BYTES && !self.hung_up.contains(&token) {
                        self.readable.remove(&token);
                    }
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => _ = self.readable.remove(&token),
                Ok(0) | Err(_) => {
                    self.readable.remove(&token);
                    self.server.end_input(*client);
                }
            }
        }
        let status = self.server.attend(*client, stream, &mut || elapsed(&mut self.clock));
        if status == Status::Overloaded {
            let _ = writeln!(
                io::stderr(),
                "Closed client {}: over client-output-buffer-limit, or over Redstep's limit of {BACKLOG_BYTES} \
                 bytes waiting",
                token.0
            );
        }
        if status != Status::Open {
            self.sockets.remove(&token);
            self.hung_up.remove(&token);
            self.readable.remove(&token);
        }
    }
}

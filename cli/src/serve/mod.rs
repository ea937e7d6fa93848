//! `redstep serve`: the engine behind RESP, in one thread and one event loop.

mod peer;

use std::collections::{BTreeSet, HashMap};
use std::io::{self, ErrorKind, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use mio::net::{TcpListener, TcpStream};
use mio::{Events, Interest, Poll, Token};
use redstep::{Bytes, ClientId, Engine, Event};

use crate::clock::{RealClock, until_next_deadline};
use peer::{BACKLOG_BYTES, Peer, TURN_BYTES};

/// No client has this number.
const LISTENER: Token = Token(0);
/// The wait before accepting again when the process has run out of file descriptors.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Arguments {
    /// The port to listen on; 0 takes a free one
    #[arg(long, short, default_value_t = 6379)]
    port: u16,
}

struct Server {
    engine: Engine,
    clock: RealClock,
    poll: Poll,
    listener: TcpListener,
    may_accept: bool,
    peers: HashMap<Token, Peer>,
    /// Peers that may have something to read, run or write.
    active: BTreeSet<Token>,
    read_buffer: Vec<u8>,
    has_shut_down: bool,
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
    let (clock, engine) = RealClock::start();
    let mut server = Server {
        engine,
        clock,
        poll,
        listener,
        may_accept: false,
        peers: HashMap::new(),
        active: BTreeSet::new(),
        read_buffer: vec![0; TURN_BYTES],
        has_shut_down: false,
    };
    let mut events = Events::with_capacity(1024);
    while !server.has_shut_down {
        server.turn(&mut events)?;
    }
    server.peers.values_mut().for_each(Peer::flush);
    Ok(())
}

fn token(client: ClientId) -> Token {
    Token(client.number() as usize)
}

impl Server {
    fn turn(&mut self, events: &mut Events) -> io::Result<()> {
        let waits = [
            (!self.active.is_empty()).then_some(Duration::ZERO),
            self.may_accept.then_some(ACCEPT_RETRY),
            until_next_deadline(&self.engine),
        ];
        match self.poll.poll(events, waits.into_iter().flatten().min()) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            result => result?,
        }
        self.catch_up();
        // Sockets are served in the order in which their input arrived.
        let mut turns: Vec<Token> = std::mem::take(&mut self.active).into_iter().collect();
        for event in events.iter() {
            self.may_accept |= event.token() == LISTENER;
            if let Some(peer) = self.peers.get_mut(&event.token()) {
                peer.readable |= event.is_readable() || event.is_read_closed() || event.is_error();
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
        let client = match self.engine.connect_from(&address.to_string(), &stream.local_addr()?.to_string()) {
            Ok(client) => client,
            Err(limit) => return stream.write_all(format!("-{limit}\r\n").as_bytes()),
        };
        let registered = self.poll.registry().register(
            &mut stream,
            token(client),
            Interest::READABLE | Interest::WRITABLE,
        );
        registered.inspect_err(|_| _ = self.engine.disconnect(client))?;
        self.peers.insert(token(client), Peer::new(client, stream));
        Ok(())
    }

    /// Gives one peer its turn: read, run, write, and close if that is due.
    fn attend(&mut self, token: Token) {
        let Some(peer) = self.peers.get_mut(&token) else { return };
        if peer.readable {
            peer.read(&mut self.read_buffer);
        }
        while let Some(command) = self.next_command(token) {
            self.catch_up();
            let events = self.engine.execute(self.peers[&token].client, &command);
            self.deliver(events);
        }
        let Some(peer) = self.peers.get_mut(&token) else { return };
        let (was_held_back, overloaded) = (peer.is_held_back(), peer.is_overloaded());
        peer.flush();
        if peer.readable || was_held_back && !peer.is_held_back() {
            self.active.insert(token);
        } else {
            self.active.remove(&token);
        }
        if overloaded {
            let _ = writeln!(
                io::stderr(),
                "Closed client {}: over Redstep's limit of {BACKLOG_BYTES} bytes waiting",
                token.0
            );
        }
        if overloaded || peer.input_ended && !was_held_back {
            self.disconnect(token);
        }
        if overloaded || self.peers.get(&token).is_some_and(|peer| peer.closing && !peer.has_output()) {
            self.peers.remove(&token);
        }
    }

    /// The peer's next command, if it has a whole one and may run it now.
    fn next_command(&mut self, token: Token) -> Option<Vec<Bytes>> {
        let peer = self.peers.get_mut(&token)?;
        if peer.closing || peer.is_held_back() || self.engine.is_waiting(peer.client) {
            return None;
        }
        match peer.requests.next_command() {
            Ok(Some(command)) if is_http(&command[0]) => {}
            Ok(command) => return command,
            Err(error) => peer.send(&error.reply),
        }
        self.disconnect(token);
        None
    }

    fn disconnect(&mut self, token: Token) {
        if let Some(peer) = self.peers.get_mut(&token).filter(|peer| !peer.closing) {
            peer.closing = true;
            let events = self.engine.disconnect(peer.client);
            self.deliver(events);
        }
    }

    fn catch_up(&mut self) {
        let events = self.clock.catch_up(&mut self.engine);
        self.deliver(events);
    }

    fn deliver(&mut self, events: Vec<Event>) {
        for event in events {
            let (client, output) = match event {
                Event::Reply { client, reply } | Event::Push { client, frame: reply } => {
                    (client, Some(reply))
                }
                Event::Closed { client } => (client, None),
                other => {
                    self.has_shut_down |= other == Event::Shutdown;
                    continue;
                }
            };
            let Some(peer) = self.peers.get_mut(&token(client)) else { continue };
            match output {
                Some(reply) => peer.send(&reply),
                None => peer.closing = true,
            }
            self.active.insert(token(client));
        }
    }
}

/// Any web page can make a browser post to a loopback port. Like Redis, hang up before the body is run.
fn is_http(name: &[u8]) -> bool {
    name.eq_ignore_ascii_case(b"post") || name.eq_ignore_ascii_case(b"host:")
}

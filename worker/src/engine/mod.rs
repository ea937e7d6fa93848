//! The npm package's engine: one to a WebAssembly instance, driven by `worker/package`.
//!
//! The two exports pass only numbers, and the caller writes and reads this module's memory itself.
//! Converting each argument with wasm-bindgen would cost several times what a command does.

mod wire;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

use redstep::{Bytes, ClientId, Engine, Event, Limits};
use wire::{Connection, Request, Response};

thread_local!(static HOST: RefCell<Host> = RefCell::default());

#[cfg(target_arch = "wasm32")]
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// The stopwatch that Lua is watched with. Safe, since the import is checked against this type.
    safe fn milliseconds() -> f64;
}

/// Makes room for a request, and returns where to write it.
#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    HOST.with_borrow_mut(|host| {
        host.request = vec![0; length];
        host.request.as_mut_ptr()
    })
}

/// Carries out the request, and returns where its response is.
#[unsafe(no_mangle)]
extern "C" fn respond(length: usize) -> *const u8 {
    HOST.with_borrow_mut(|host| host.respond(length).as_ptr())
}

#[derive(Default)]
struct Host {
    engine: Option<Engine>,
    /// JavaScript numbers its own connections, since it cannot wait for a worker to do so.
    clients: BTreeMap<Connection, ClientId>,
    connections: BTreeMap<ClientId, Connection>,
    request: Vec<u8>,
    arguments: Vec<Bytes>,
    response: Response,
}

impl Host {
    fn respond(&mut self, length: usize) -> &[u8] {
        let (request, connection) = wire::read_request(&self.request[..length], &mut self.arguments);
        let engine = self.engine.get_or_insert_with(|| start(&self.arguments));
        let client = self.clients.get(&connection).copied();
        self.response.begin();

        let events = match (request, client) {
            (Request::Execute, Some(client)) => engine.execute(client, &self.arguments),
            (Request::Advance, _) => {
                engine.advance(Duration::from_millis(number(&self.arguments, 0).unwrap_or_default()))
            }
            (Request::StopScript, _) => engine.stop_script(),
            (Request::Connect, _) => {
                match engine.connect() {
                    Ok(client) => {
                        self.clients.insert(connection, client);
                        self.connections.insert(client, connection);
                    }
                    Err(refusal) => self.response.closed(connection, &refusal.to_string()),
                }
                Vec::new()
            }
            (Request::Disconnect, Some(client)) => {
                let mut events = engine.disconnect(client);
                events.push(Event::Closed { client });
                events
            }
            // In a worker, a request can cross with the news that its connection has closed.
            (Request::Start, _) | (Request::Execute | Request::Disconnect, None) => Vec::new(),
        };
        let (now, deadline) = (engine.now(), engine.next_deadline());
        self.arguments.clear();
        self.report(&events);
        self.response.finish(now, deadline)
    }

    /// Pushes go first, so that listeners have heard a message by the time its PUBLISH settles.
    fn report(&mut self, events: &[Event]) {
        for event in events {
            if let Event::Push { client, frame } = event
                && let Some(&connection) = self.connections.get(client)
            {
                self.response.push(connection, frame);
            }
        }
        for event in events {
            match event {
                Event::Reply { client, reply } => {
                    if let Some(&connection) = self.connections.get(client) {
                        self.response.reply(connection, reply);
                    }
                }
                Event::Closed { client } => {
                    if let Some(connection) = self.connections.remove(client) {
                        self.clients.remove(&connection);
                        self.response.closed(connection, "");
                    }
                }
                _ => {}
            }
        }
    }
}

/// The settings are the starting time, the seed and the limits. An empty one keeps its default.
fn start(settings: &[Bytes]) -> Engine {
    #[cfg(target_arch = "wasm32")]
    redstep::watch_scripts(|| milliseconds());
    let mut limits = Limits::default();
    let Limits { data_bytes, value_bytes, reply_bytes, lua_bytes, script_budget, clients, .. } = &mut limits;
    for (limit, index) in
        [data_bytes, value_bytes, reply_bytes, lua_bytes, script_budget, clients].into_iter().zip(2..)
    {
        *limit = number(settings, index).unwrap_or(*limit);
    }
    let engine = Engine::with_limits(number(settings, 1).unwrap_or_default(), limits);
    let now = number(settings, 0).unwrap_or(engine.now());
    engine.starting_at(now)
}

fn number(arguments: &[Bytes], index: usize) -> Option<u64> {
    str::from_utf8(arguments.get(index)?).ok()?.parse().ok()
}

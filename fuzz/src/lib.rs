//! What the targets share. `docs/testing.md` says how to run them.

use std::cell::RefCell;

use redstep_session::{Session};
use redstep::{Bytes, Engine, Event, Limits, Reply};
use redstep_protocol::{Pane, Request, Window};

/// Small enough that an input which reaches a limit is still quick.
pub fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.data_bytes = 4 << 20;
    limits.value_bytes = 1 << 20;
    limits.reply_bytes = 2 << 20;
    limits.lua_bytes = 16 << 20;
    limits.script_budget = 200_000;
    limits
}

/// A clone of one engine, since starting a Lua VM would take most of a run's time.
pub fn engine() -> Engine {
    thread_local!(static ENGINE: RefCell<Option<Engine>> = const { RefCell::new(None) });
    let start = || {
        let mut engine = Engine::with_limits(1, limits());
        let client = engine.connect().unwrap();
        engine.execute(client, &["EVAL", "return 1", "0"].map(Bytes::from));
        engine.disconnect(client);
        engine
    };
    ENGINE.with_borrow_mut(|engine| engine.get_or_insert_with(start).clone())
}

/// Runs a script that returns a string when it sees something wrong, and otherwise nothing.
pub fn check_script(script: &str, arguments: &[&[u8]]) {
    let mut engine = engine();
    let client = engine.connect().unwrap();
    let words = [&b"EVAL"[..], script.as_bytes(), b"0"].into_iter().chain(arguments.iter().copied());
    for event in engine.execute(client, &words.map(Bytes::from).collect::<Vec<_>>()) {
        match event {
            Event::Reply { reply: Reply::Nil, .. } => {}
            Event::Reply { reply: Reply::Error(error), .. } if error.starts_with(b"REDSTEP") => {}
            other => panic!("{other:?}"),
        }
    }
}

/// Sends requests to a session that draws every pane, and does the start of their background work.
pub fn drive(requests: impl IntoIterator<Item = Request>) {
    const SLICES: usize = 4;
    thread_local!(static NOW: std::cell::Cell<f64> = const { std::cell::Cell::new(0.0) });
    let mut session = Session::new(|| NOW.replace(NOW.get() + 1.0));
    let panes = [Pane::Clients, Pane::Timeline, Pane::Keys, Pane::Monitor, Pane::Console(0)];
    let watches = panes.map(|pane| Request::Watch { pane, window: Window { first: None, count: 5 } });
    for request in watches.into_iter().chain(requests) {
        session.handle(request);
        for _ in 0..SLICES {
            if session.has_work() {
                session.work();
            }
        }
    }
}

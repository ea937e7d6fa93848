//! The npm package's engine: one to a WebAssembly instance, driven by `worker/package`.
//!
//! The exports pass only numbers, and the caller writes and reads this module's memory itself.
//! Converting each argument with wasm-bindgen would cost several times what a command does.

mod copies;
#[cfg(target_arch = "wasm32")]
mod headroom;
mod host;
mod wire;

use std::cell::RefCell;

use copies::Copies;
use host::Host;
use redstep::Bytes;
use wire::{Request, Response};

thread_local!(static MODULE: RefCell<Module> = RefCell::default());

#[derive(Default)]
struct Module {
    request: Vec<u8>,
    arguments: Vec<Bytes>,
    response: Response,
    host: Option<Host>,
    copies: Copies,
}

#[cfg(target_arch = "wasm32")]
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// The stopwatch that Lua is watched with. Safe, since the import is checked against this type.
    safe fn milliseconds() -> f64;
}

/// Makes room for a request, and returns where to write it.
#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    #[cfg(target_arch = "wasm32")]
    redstep::watch_scripts(|| milliseconds());
    MODULE.with_borrow_mut(|module| {
        module.request = vec![0; length];
        module.request.as_mut_ptr()
    })
}

/// Carries out a request to the engine, and returns where its response is.
#[unsafe(no_mangle)]
extern "C" fn respond(length: usize) -> *const u8 {
    MODULE.with_borrow_mut(|Module { request, arguments, response, host, .. }| {
        let (kind, connection) = wire::read_request(&request[..length], arguments);
        let host = host.get_or_insert_with(|| Host::start(arguments));
        response.begin();
        host.carry_out(Request::ALL[kind], connection, arguments, response);
        arguments.clear();
        #[cfg(target_arch = "wasm32")]
        headroom::keep();
        host.finish(response).as_ptr()
    })
}

/// Carries out a request of `findRace`. Its response has one reply.
#[unsafe(no_mangle)]
extern "C" fn explore(length: usize) -> *const u8 {
    MODULE.with_borrow_mut(|Module { request, arguments, response, copies, .. }| {
        let (kind, copy) = wire::read_request(&request[..length], arguments);
        response.begin();
        response.reply(copy, &copies.carry_out(copies::Request::ALL[kind], copy, arguments));
        arguments.clear();
        response.finish(0, None, false).as_ptr()
    })
}

//! Which server a console talks to.

use leptos::prelude::*;
use redstep_protocol::{Request, ServerRole, ServerState};

use crate::app::use_app;
use crate::ui::html::{live, nothing};
use crate::ui::select;

/// The server of a console that has yet to be used.
pub(super) fn first(servers: &[ServerState]) -> Option<u32> {
    match servers.first()?.role {
        ServerRole::ReplacedBy(successor) => Some(successor),
        _ => Some(0),
    }
}

/// A list of the servers that are running. Where there has only ever been one, it is left out.
pub(super) fn chooser() -> AnyView {
    let app = use_app();
    let session = app.session;
    let choices = Memo::new(move |_| {
        let (servers, console) = (session.servers.read(), app.consoles.active.get());
        let first = first(&servers)?;
        let current =
            session.consoles.read().iter().find(|other| other.id == console).map_or(first, |own| own.server);
        let running = (0u32..).zip(servers.iter()).filter(|(_, server)| {
            !matches!(server.role, ServerRole::ReplacedBy(_) | ServerRole::Database { .. })
        });
        let running: Vec<_> = running.map(|(number, server)| (number, server.name.clone())).collect();
        (session.model.read().servers.len() > 1).then_some((console, current, running))
    });
    live(move || {
        let Some((console, current, running)) = choices.get() else { return nothing() };
        let (numbers, names): (Vec<_>, _) = running.into_iter().unzip();
        let chosen = numbers.iter().position(|&number| number == current).unwrap_or(0);
        let attach = move |option: usize| session.act(Request::Attach { console, server: numbers[option] });
        select(t!("This console's server", "此控制台连接的服务器"), names, chosen, Box::new(attach))
    })
}

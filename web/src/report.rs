//! What an embedded app tells the page around it.

use leptos::prelude::*;
use serde::Serialize;

use crate::session::{Phase, Session};

/// `host/wasm.d.ts` describes each field.
#[derive(Serialize)]
pub(crate) struct Report {
    step: u32,
    page: u32,
    pages: u32,
    broken: Vec<String>,
    finished: bool,
    solved: bool,
}

impl Report {
    /// `None` until the session is open. Reads the signals that it is made from.
    pub(crate) fn of(session: Session) -> Option<Self> {
        let (model, states) = (session.model.read(), session.properties.read());
        let broken =
            model.properties.iter().zip(states.iter()).filter(|(_, state)| state.broken_at.is_some());
        let pages = session.outline.read().as_ref().map_or(0, |outline| outline.guide.len() as u32);
        (*session.phase.read() == Phase::Open).then(|| Self {
            step: session.position.get(),
            page: pages.min(session.choices.read().page + 1),
            pages,
            broken: broken.map(|(property, _)| property.name.en.clone()).collect(),
            finished: session.status.read().finished,
            solved: session.is_solved(),
        })
    }
}

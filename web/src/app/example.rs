//! The state of a runnable example in someone else's page.

use leptos::prelude::*;

/// The commands that the page's author wrote, and what the reader has made of them.
#[derive(Clone, Copy)]
pub(crate) struct Example {
    pub(crate) original: StoredValue<String>,
    pub(crate) edited: RwSignal<String>,
}

impl Example {
    pub(crate) fn new(commands: String) -> Self {
        Self { edited: RwSignal::new(commands.clone()), original: StoredValue::new(commands) }
    }
}

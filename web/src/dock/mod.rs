//! The dark strip at the foot of the page: consoles, MONITOR and the script stepper.

use leptos::prelude::*;

#[component]
pub(crate) fn Dock() -> impl IntoView {
    view! { <section class="dock terminal"><Consoles /></section> }
}

#[component]
pub(crate) fn Consoles() -> impl IntoView {
    crate::ui::heading(t!("Console", "控制台"))
}

//! Keys and channels, drawn.

use leptos::prelude::*;

#[component]
pub(crate) fn Keys() -> impl IntoView {
    view! { <section class="keys">{crate::ui::heading(t!("Keys", "键"))}</section> }
}

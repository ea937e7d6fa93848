//! Editing the lesson's code.

use leptos::prelude::*;

#[component]
pub(crate) fn Editor() -> impl IntoView {
    view! { <section class="editor card">{crate::ui::heading(t!("Code", "代码"))}</section> }
}

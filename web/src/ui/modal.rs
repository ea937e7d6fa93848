//! A modal dialog. The browser's own element traps the focus, closes on Escape and gives the focus back.

use leptos::html::Dialog;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::button;

/// Draws `body` afresh each time that `open` becomes true.
pub(crate) fn modal(
    open: RwSignal<bool>,
    class: &'static str,
    title: &'static str,
    body: fn() -> AnyView,
) -> AnyView {
    let dialog = NodeRef::<Dialog>::new();
    Effect::new(move || match (dialog.get(), open.get()) {
        (Some(dialog), true) => {
            _ = dialog.show_modal();
            // A question is answered before the dialog is closed, though its ✕ comes first.
            let field = dialog.query_selector("label > input").ok().flatten();
            field.iter().for_each(|field| _ = field.unchecked_ref::<web_sys::HtmlElement>().focus());
        }
        (Some(dialog), false) => dialog.close(),
        (None, _) => {}
    });
    let close_on_backdrop = move |event: web_sys::MouseEvent| {
        if event.target() == event.current_target() {
            open.set(false);
        }
    };
    view! {
        <dialog
            node_ref=dialog
            class=class
            aria-label=title
            on:close=move |_: web_sys::Event| open.set(false)
            on:mousedown=close_on_backdrop
        >
            <div class="dialog-body stack">
                <div class="row">
                    <h2 class="dialog-title">{title}</h2>
                    {button("✕", move || open.set(false)).class("button quiet icon-only").name(t!("Close", "关闭")).view()}
                </div>
                {move || if open.get() { untrack(body) } else { ().into_any() }}
            </div>
        </dialog>
    }
    .into_any()
}

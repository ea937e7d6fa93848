//! A row of tabs, with the arrow keys that people expect of one.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent};

pub(super) fn tab(content: Vec<AnyView>, selected: bool, choose: Box<dyn Fn()>) -> AnyView {
    view! {
        <button
            type="button"
            class="tab"
            role="tab"
            aria-selected=if selected { "true" } else { "false" }
            tabindex=if selected { "0" } else { "-1" }
            on:click=move |_| choose()
        >
            {content}
        </button>
    }
    .into_any()
}

pub(super) fn tab_list(name: &'static str, tabs: AnyView) -> AnyView {
    view! { <div class="tabs" role="tablist" aria-label=name on:keydown=move_along>{tabs}</div> }.into_any()
}

fn move_along(event: KeyboardEvent) {
    let tab: Element = event_target(&event);
    let Some(list) = tab.parent_element() else { return };
    let next = match event.key().as_str() {
        "ArrowRight" => tab.next_element_sibling().or_else(|| list.first_element_child()),
        "ArrowLeft" => tab.previous_element_sibling().or_else(|| list.last_element_child()),
        "Home" => list.first_element_child(),
        "End" => list.last_element_child(),
        _ => None,
    };
    if let Some(next) = next.map(Element::unchecked_into::<HtmlElement>) {
        event.prevent_default();
        next.click();
        _ = next.focus();
    }
}

//! A line of text with its label.

use leptos::attr::custom::custom_attribute;
use leptos::prelude::*;

pub(crate) fn text_field(label: &'static str, text: RwSignal<String>) -> AnyView {
    view! {
        <label class="row">
            {label}
            <input
                class="field spacer"
                spellcheck="false"
                autocapitalize="off"
                {..custom_attribute("autocorrect", "off")}
                prop:value=move || text.get()
                on:input=move |event| text.set(event_target_value(&event))
            />
        </label>
    }
    .into_any()
}

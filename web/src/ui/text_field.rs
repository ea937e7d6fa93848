//! Fields for text.

use leptos::attr::Attribute;
use leptos::attr::custom::custom_attribute;
use leptos::prelude::*;

/// Attributes that keep a phone from changing what is typed. Every field for text needs them.
pub(crate) fn as_typed() -> impl Attribute {
    let off = |help| custom_attribute(help, "off");
    (off("autocorrect"), off("autocapitalize"), custom_attribute("spellcheck", "false"))
}

/// A line of text with its label.
pub(crate) fn text_field(label: &'static str, text: RwSignal<String>) -> AnyView {
    view! {
        <label class="row">
            {label}
            <input
                class="field spacer"
                {..as_typed()}
                prop:value=move || text.get()
                on:input=move |event| text.set(event_target_value(&event))
            />
        </label>
    }
    .into_any()
}

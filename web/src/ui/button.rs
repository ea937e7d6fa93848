//! Buttons. They are built from boxed closures, so the page's many buttons share one copy of the code.

use std::sync::Arc;

use leptos::prelude::*;

type Flag = Arc<dyn Fn() -> bool + Send + Sync>;

#[must_use]
pub(crate) struct Button {
    text: String,
    class: &'static str,
    name: Option<String>,
    tip: Option<String>,
    enabled: Option<Flag>,
    pressed: Option<Flag>,
    on_click: Box<dyn Fn()>,
}

pub(crate) fn button(text: impl Into<String>, on_click: impl Fn() + 'static) -> Button {
    Button::new(text.into(), Box::new(on_click))
}

impl Button {
    fn new(text: String, on_click: Box<dyn Fn()>) -> Self {
        Self { text, class: "button", name: None, tip: None, enabled: None, pressed: None, on_click }
    }

    /// Replaces the default class, `button`.
    pub(crate) fn class(self, class: &'static str) -> Self {
        Self { class, ..self }
    }

    /// The name that assistive technology and the tooltip give, where the text alone says too little.
    pub(crate) fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    pub(crate) fn tip(self, tip: impl Into<String>) -> Self {
        Self { tip: Some(tip.into()), ..self }
    }

    /// A disabled button keeps the focus, so pressing Step until the run ends does not lose one's place.
    pub(crate) fn enabled(self, enabled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { enabled: Some(Arc::new(enabled)), ..self }
    }

    pub(crate) fn pressed(self, pressed: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { pressed: Some(Arc::new(pressed)), ..self }
    }

    pub(crate) fn view(self) -> AnyView {
        let Self { text, class, name, tip, enabled, pressed, on_click } = self;
        let is_disabled = move || enabled.as_ref().is_some_and(|enabled| !enabled());
        let blocks_click = is_disabled.clone();
        let title = tip.or_else(|| name.clone());
        view! {
            <button
                type="button"
                class=class
                title=title
                aria-label=name
                aria-disabled=move || is_disabled().then_some("true")
                aria-pressed=move || pressed.as_ref().map(|pressed| if pressed() { "true" } else { "false" })
                on:click=move |_| {
                    if !blocks_click() {
                        on_click();
                    }
                }
            >
                {text}
            </button>
        }
        .into_any()
    }
}

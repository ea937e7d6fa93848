//! Following an element's size.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::ResizeObserver;

struct Observing {
    observer: ResizeObserver,
    _callback: Closure<dyn Fn(JsValue)>,
}

impl Drop for Observing {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

/// Calls `resized` once the element is laid out, and whenever its size changes.
pub(crate) fn on_resize(element: NodeRef<Div>, resized: Box<dyn Fn()>) {
    let callback = Closure::<dyn Fn(JsValue)>::new(move |_| resized());
    let Ok(observer) = ResizeObserver::new(callback.as_ref().unchecked_ref()) else { return };
    let observing = Observing { observer, _callback: callback };
    Effect::new(move || {
        let Observing { observer, .. } = &observing;
        if let Some(element) = element.get() {
            observer.observe(&element);
        }
    });
}

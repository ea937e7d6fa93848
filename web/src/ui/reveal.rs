//! Scrolling things into view.

use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen]
extern "C" {
    type Scrollable;

    #[wasm_bindgen(method, js_name = scrollIntoView)]
    fn scroll_into_view(this: &Scrollable, options: &JsValue);
}

/// The first element under `root` that matches.
pub(crate) fn find(root: &Element, selector: &str) -> Option<Element> {
    root.query_selector(selector).ok().flatten()
}

/// Scrolls whatever holds `element`, the window included, no further than is needed to show it.
pub(crate) fn reveal(element: &Element) {
    // Of an element that does not fit, the start matters most. Coming from below leaves that on show.
    let is_above = element.get_bounding_client_rect().top() < 0.0;
    let options = js_sys::Object::new();
    _ = js_sys::Reflect::set(&options, &"block".into(), &if is_above { "start" } else { "nearest" }.into());
    element.unchecked_ref::<Scrollable>().scroll_into_view(&options);
}

/// Scrolls only `scroller`, so that `element` is in it with `margin` pixels to spare, or else its start is.
pub(crate) fn keep_in_view(scroller: &Element, element: &Element, margin: f64) {
    let (outer, inner) = (scroller.get_bounding_client_rect(), element.get_bounding_client_rect());
    let margin = margin.min((outer.height() - inner.height()) / 2.0).max(0.0);
    let shift = (inner.bottom() + margin - outer.bottom()).max(0.0).min(inner.top() - margin - outer.top());
    scroller.set_scroll_top(scroller.scroll_top() + shift.round() as i32);
}

//! Keeping the keyboard's place. When the focused element is removed or hidden, a browser gives the focus to
//! the body, and Tab starts again from the top of the page.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen]
extern "C" {
    type MutationObserver;

    #[wasm_bindgen(constructor)]
    fn new(changed: &Closure<dyn Fn(JsValue)>) -> MutationObserver;
    #[wasm_bindgen(method)]
    fn observe(this: &MutationObserver, target: &Element, options: &JsValue);
    #[wasm_bindgen(method)]
    fn disconnect(this: &MutationObserver);

    type Focusable;

    #[wasm_bindgen(method)]
    fn focus(this: &Focusable, options: &JsValue);
}

/// The element that has the focus, then each that holds it. A removed element has forgotten those.
type Trail = Rc<RefCell<Vec<Element>>>;

struct Watching {
    observer: MutationObserver,
    _callbacks: [Closure<dyn Fn(JsValue)>; 3],
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

/// Whenever the focused element under `root` goes, gives the focus to the nearest that held it.
pub(crate) fn keep_focus_within(root: NodeRef<Div>) {
    Effect::new(move || _ = root.get().map(|root| StoredValue::new_local(watch(&root))));
}

fn watch(root: &Element) -> Watching {
    let trail = Trail::default();
    let callback = |handle: fn(&Trail, JsValue)| {
        let trail = trail.clone();
        Closure::<dyn Fn(JsValue)>::new(move |event| handle(&trail, event))
    };
    let (entered, left, changed) = (callback(note_entry), callback(note_leaving), callback(restore));
    _ = root.add_event_listener_with_callback("focusin", entered.as_ref().unchecked_ref());
    _ = root.add_event_listener_with_callback("focusout", left.as_ref().unchecked_ref());
    let observer = MutationObserver::new(&changed);
    observer
        .observe(root, &options(r#"{"subtree":true,"childList":true,"attributeFilter":["hidden","open"]}"#));
    Watching { observer, _callbacks: [entered, left, changed] }
}

fn options(json: &str) -> JsValue {
    js_sys::JSON::parse(json).unwrap_or_default()
}

fn is_shown(element: &Element) -> bool {
    element.is_connected()
        && matches!(element.closest("[hidden], details:not([open]) > :not(summary)"), Ok(None))
}

fn note_entry(trail: &Trail, event: JsValue) {
    let focused: Element = event_target(&event.unchecked_into::<web_sys::Event>());
    trail.replace(std::iter::successors(Some(focused), |element| element.parent_element()).collect());
}

/// Removal can look like leaving, so what happened is settled a moment later.
fn note_leaving(trail: &Trail, _: JsValue) {
    let trail = trail.clone();
    request_animation_frame(move || {
        let has_left = |focused: &Element| is_shown(focused) && focused.matches(":focus") == Ok(false);
        if trail.borrow().first().is_some_and(has_left) {
            trail.take();
        }
    });
}

fn restore(trail: &Trail, _: JsValue) {
    if trail.borrow().first().is_none_or(is_shown) {
        return;
    }
    let trail = trail.take();
    let is_elsewhere = document().active_element().is_some_and(|active| active.tag_name() != "BODY");
    if is_elsewhere && trail[0].matches(":focus") != Ok(true) {
        return;
    }
    if let Some(holder) = trail.iter().find(|element| is_shown(element)) {
        if !holder.has_attribute("tabindex") {
            _ = holder.set_attribute("tabindex", "-1");
        }
        holder.unchecked_ref::<Focusable>().focus(&options(r#"{"preventScroll":true}"#));
    }
}

//! The page's session. `host/worker.ts` has the loop that drives it.

use redstep_protocol::{Message, Update};
use redstep_session::Session;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

#[wasm_bindgen]
pub struct WorkerSession(Session);

#[wasm_bindgen]
impl WorkerSession {
    pub fn start() -> Self {
        // Left to abort, a panic would be a bare trap without its message.
        std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
        Self(Session::new(now))
    }

    /// Takes a `Request` and gives a `Message`.
    pub fn handle(&mut self, request: JsValue) -> Result<JsValue, JsValue> {
        message(self.0.handle(serde_wasm_bindgen::from_value(request)?))
    }

    #[wasm_bindgen(js_name = hasWork)]
    pub fn has_work(&self) -> bool {
        self.0.has_work()
    }

    pub fn work(&mut self) -> Result<JsValue, JsValue> {
        message(self.0.work())
    }
}

fn message(update: Update) -> Result<JsValue, JsValue> {
    Ok(serde_wasm_bindgen::to_value(&Message::Update(Box::new(update)))?)
}

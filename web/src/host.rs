//! What the page needs from whatever it is mounted in. `host/host.ts` has the other side.

use js_sys::{Function, Promise};
use redstep_protocol::Text;
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Host;

    #[wasm_bindgen(method, js_name = lessons)]
    fn lessons_promise(this: &Host) -> Promise;
    #[wasm_bindgen(method, js_name = lessonText)]
    fn lesson_text_promise(this: &Host, name: &str) -> Promise;
    #[wasm_bindgen(method, js_name = copy)]
    fn copy_promise(this: &Host, text: &str) -> Promise;
    #[wasm_bindgen(method, js_name = pack)]
    fn pack_promise(this: &Host, text: &str) -> Promise;
    #[wasm_bindgen(method, js_name = unpack)]
    fn unpack_promise(this: &Host, packed: &str) -> Promise;
    /// What tells a teacher's hand-out from others. The site has none.
    #[wasm_bindgen(method, getter)]
    pub(crate) fn handout(this: &Host) -> Option<String>;
    #[wasm_bindgen(method, js_name = loadEditor)]
    pub(crate) fn load_editor(this: &Host) -> Promise;
    #[wasm_bindgen(method, js_name = startWorker)]
    pub(crate) fn start_worker(
        this: &Host,
        on_message: &Closure<dyn Fn(JsValue)>,
        on_unavailable: &Closure<dyn Fn(JsValue)>,
    ) -> Worker;
    #[wasm_bindgen(method)]
    pub(crate) fn download(this: &Host, file_name: &str, text: &str);
    #[wasm_bindgen(method, js_name = showTeacherPage)]
    pub(crate) fn show_teacher_page(this: &Host, parent: &web_sys::HtmlElement, chinese: bool);
    /// False in the single file.
    #[wasm_bindgen(method, getter, js_name = offersDownload)]
    pub(crate) fn offers_download(this: &Host) -> bool;
    /// The address that a link's fragment is added to.
    #[wasm_bindgen(method, js_name = siteAddress)]
    pub(crate) fn site_address(this: &Host) -> String;
    /// The reader's languages, best first.
    #[wasm_bindgen(method)]
    pub(crate) fn languages(this: &Host) -> Vec<String>;
    /// Reports at once and on every change, until the returned function is called.
    #[wasm_bindgen(method, js_name = watchDarkMode)]
    pub(crate) fn watch_dark_mode(this: &Host, report: &Closure<dyn Fn(JsValue)>) -> Function;

    pub(crate) type Worker;

    #[wasm_bindgen(method)]
    pub(crate) fn post(this: &Worker, request: JsValue);
    #[wasm_bindgen(method)]
    pub(crate) fn stop(this: &Worker);
    /// False while the engine is still downloading.
    #[wasm_bindgen(method, getter)]
    pub(crate) fn started(this: &Worker) -> bool;

    #[wasm_bindgen(js_name = String)]
    pub(crate) fn describe(error: JsValue) -> String;
}

/// A lesson in the course's table of contents.
#[derive(Clone, Deserialize)]
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) title: Text,
    pub(crate) topic: Text,
    pub(crate) summary: Text,
}

impl Host {
    pub(crate) async fn lessons(&self) -> Result<Vec<Entry>, String> {
        let lessons = JsFuture::from(self.lessons_promise()).await.map_err(describe)?;
        serde_wasm_bindgen::from_value(lessons).map_err(|error| describe(error.into()))
    }

    /// `None` when there is no such lesson.
    pub(crate) async fn lesson_text(&self, name: &str) -> Result<Option<String>, String> {
        Ok(JsFuture::from(self.lesson_text_promise(name)).await.map_err(describe)?.as_string())
    }

    /// `text` gzipped, in base64.
    pub(crate) async fn pack(&self, text: &str) -> Option<String> {
        JsFuture::from(self.pack_promise(text)).await.ok()?.as_string()
    }

    /// `None` when `packed` is damaged or too large.
    pub(crate) async fn unpack(&self, packed: &str) -> Option<String> {
        JsFuture::from(self.unpack_promise(packed)).await.ok()?.as_string()
    }

    /// Whether the browser let us write to the clipboard.
    pub(crate) async fn copy(&self, text: &str) -> bool {
        JsFuture::from(self.copy_promise(text)).await.is_ok()
    }
}

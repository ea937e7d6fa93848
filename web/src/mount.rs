//! The crate's interface to JavaScript.

use std::any::Any;
use std::rc::Rc;

use leptos::prelude::*;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::app::{App, Layout, Theme};
use crate::frame::Frame;
use crate::host::Host;
use crate::i18n::Language;
use crate::session::Session;

/// `host/wasm.d.ts` describes each option.
#[derive(Deserialize)]
pub(crate) struct Options {
    layout: Layout,
    language: Option<String>,
    theme: Option<String>,
    console: Option<u32>,
}

/// A running app. Freeing it removes the app, and ends its worker unless another app shares that.
#[wasm_bindgen]
pub struct Mounted {
    app: App,
    // Fields drop in order: the view must go before the session that it reads.
    _view: Box<dyn Any>,
    _app_owner: Owner,
    _session_owner: Rc<Owner>,
}

/// Draws the whole site inside `element`, on an engine of its own.
#[wasm_bindgen]
pub fn mount(element: web_sys::HtmlElement, host: Host, options: JsValue) -> Result<Mounted, JsValue> {
    report_panics();
    let owner = Rc::new(Owner::new());
    let session = owner.with(|| Session::new(host, true));
    Ok(Mounted::new(element, session, owner, &serde_wasm_bindgen::from_value(options)?))
}

pub(crate) fn report_panics() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}

#[wasm_bindgen]
impl Mounted {
    #[wasm_bindgen(js_name = takeTyping)]
    pub fn take_typing(&self, text: String) {
        self.app.consoles.suggest(text);
    }

    #[wasm_bindgen(js_name = setLanguage)]
    pub fn set_language(&self, tag: &str) {
        self.app.language.set(Language::from_tag(tag).unwrap_or(Language::English));
    }

    #[wasm_bindgen(js_name = setTheme)]
    pub fn set_theme(&self, name: &str) {
        self.app.theme.set(Theme::from_name(name));
    }
}

impl Mounted {
    pub(crate) fn new(
        element: web_sys::HtmlElement,
        session: Session,
        owner: Rc<Owner>,
        options: &Options,
    ) -> Self {
        let app_owner = Owner::new();
        let language = options.language.as_deref().and_then(Language::from_tag);
        let theme = options.theme.as_deref().and_then(Theme::from_name);
        let app = app_owner.with(|| App::new(session, options.layout, language, theme));
        app.consoles.show(options.console.unwrap_or(0));
        let view = leptos::mount::mount_to(element, move || {
            provide_context(app);
            provide_context(app.language);
            Frame()
        });
        Self { app, _view: Box::new(view), _app_owner: app_owner, _session_owner: owner }
    }
}

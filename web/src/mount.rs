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
use crate::report::Report;
use crate::session::{Session, Source};

/// `host/wasm.d.ts` describes each option.
#[derive(Deserialize)]
struct Options {
    layout: Layout,
    lesson: Option<String>,
    variant: Option<String>,
    language: Option<String>,
    theme: Option<String>,
    commands: Option<String>,
    console: Option<u32>,
}

/// A running app. Freeing it removes the app, and ends its worker unless another app shares that.
#[wasm_bindgen]
pub struct Mounted {
    app: App,
    // Fields drop in order: the view must go before the session that it reads.
    _view: Box<dyn Any>,
    app_owner: Owner,
    session_owner: Rc<Owner>,
}

/// Draws an app with an engine of its own inside `element`, which may be in a shadow root.
#[wasm_bindgen]
pub fn mount(element: web_sys::HtmlElement, host: Host, options: JsValue) -> Result<Mounted, JsValue> {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
    let options: Options = serde_wasm_bindgen::from_value(options)?;
    let owner = Rc::new(Owner::new());
    let session = owner.with(|| Session::new(host, options.layout == Layout::Site));
    let mounted = Mounted::new(element, session, owner, &options);
    if options.layout != Layout::Site {
        session.open(options.lesson.map_or(Source::Sandbox, Source::Lesson), options.variant);
    }
    Ok(mounted)
}

#[wasm_bindgen]
impl Mounted {
    /// Draws another app on this one's engine. If it has a lesson, the engine starts over with that.
    #[wasm_bindgen(js_name = mountSharing)]
    pub fn mount_sharing(&self, element: web_sys::HtmlElement, options: JsValue) -> Result<Mounted, JsValue> {
        let options: Options = serde_wasm_bindgen::from_value(options)?;
        let mounted = Self::new(element, self.app.session, self.session_owner.clone(), &options);
        if let Some(lesson) = options.lesson {
            self.app.session.open(Source::Lesson(lesson), options.variant);
        }
        Ok(mounted)
    }

    /// Calls `listener` once the session is open, and whenever its progress may have changed.
    pub fn watch(&self, listener: js_sys::Function) {
        let session = self.app.session;
        self.app_owner.with(|| {
            Effect::new(move || {
                let report =
                    Report::of(session).and_then(|report| serde_wasm_bindgen::to_value(&report).ok());
                report.map(|report| listener.call1(&JsValue::UNDEFINED, &report));
            })
        });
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
    fn new(element: web_sys::HtmlElement, session: Session, owner: Rc<Owner>, options: &Options) -> Self {
        let app_owner = Owner::new();
        let language = options.language.as_deref().and_then(Language::from_tag);
        let theme = options.theme.as_deref().and_then(Theme::from_name);
        let commands = options.commands.clone().unwrap_or_default();
        let app = app_owner.with(|| App::new(session, options.layout, language, theme, commands));
        app.consoles.show(options.console.unwrap_or(0));
        let view = leptos::mount::mount_to(element, move || {
            provide_context(app);
            provide_context(app.language);
            Frame()
        });
        Self { app, _view: Box::new(view), app_owner, session_owner: owner }
    }
}

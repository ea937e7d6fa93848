//! The browser's storage, which may be full or blocked at any moment.

use leptos::prelude::window;
use wasm_bindgen::JsValue;

/// The number is the version of the layout of keys. Saved runs carry a version of their own.
const PREFIX: &str = "redstep:1:";

#[derive(Clone, Copy)]
pub(crate) enum Storage {
    /// Shared by all tabs, and kept.
    Browser,
    /// This tab's own; survives a reload.
    Tab,
}

pub(crate) enum WriteError {
    Full,
    Blocked,
}

impl Storage {
    pub(crate) fn read(self, key: &str) -> Option<String> {
        self.area()?.get_item(&full_key(key)).ok()?
    }

    pub(crate) fn write(self, key: &str, value: &str) -> Result<(), WriteError> {
        self.area().ok_or(WriteError::Blocked)?.set_item(&full_key(key), value).map_err(|error| {
            let name = js_sys::Reflect::get(&error, &JsValue::from_str("name")).unwrap_or_default();
            if name == "QuotaExceededError" { WriteError::Full } else { WriteError::Blocked }
        })
    }

    /// For what is only a convenience, such as a preference: failing to keep it loses no work.
    pub(crate) fn remember(self, key: &str, value: &str) {
        _ = self.write(key, value);
    }

    pub(crate) fn remove(self, key: &str) {
        if let Some(area) = self.area() {
            _ = area.remove_item(&full_key(key));
        }
    }

    fn area(self) -> Option<web_sys::Storage> {
        match self {
            Self::Browser => window().local_storage(),
            Self::Tab => window().session_storage(),
        }
        .ok()?
    }
}

fn full_key(key: &str) -> String {
    [PREFIX, key].concat()
}

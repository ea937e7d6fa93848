//! The browser's storage, which may be full or blocked at any moment.

pub(crate) mod backup;
mod scope;
pub(crate) mod versions;
pub(crate) mod work;

use leptos::prelude::window;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;

use scope::Scope;
pub(crate) use scope::{NAME_KEY, Person, choose_person, delete_own_work, enter, has_person_changed, people};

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
        self.read_full(&full_key(key))
    }

    pub(crate) fn write(self, key: &str, value: &str) -> Result<(), WriteError> {
        self.write_full(&full_key(key), value)
    }

    fn write_full(self, full_key: &str, value: &str) -> Result<(), WriteError> {
        self.area().ok_or(WriteError::Blocked)?.set_item(full_key, value).map_err(|error| {
            let name = js_sys::Reflect::get(&error, &JsValue::from_str("name")).unwrap_or_default();
            if name == "QuotaExceededError" { WriteError::Full } else { WriteError::Blocked }
        })
    }

    /// For what is only a convenience, such as a preference: failing to keep it loses no work.
    pub(crate) fn remember(self, key: &str, value: &str) {
        _ = self.write(key, value);
    }

    pub(crate) fn remove(self, key: &str) {
        self.remove_full(&full_key(key));
    }

    /// The keys that [`read`](Self::read) finds something under.
    fn keys(self) -> Vec<String> {
        let own = |full: String| Some(Scope::parse(&full)?.1.to_owned()).filter(|key| full_key(key) == full);
        self.full_keys().into_iter().filter_map(own).collect()
    }

    fn full_keys(self) -> Vec<String> {
        let Some(area) = self.area() else { return Vec::new() };
        (0..area.length().unwrap_or(0)).filter_map(|index| area.key(index).ok()?).collect()
    }

    fn read_full(self, full_key: &str) -> Option<String> {
        self.area()?.get_item(full_key).ok()?
    }

    fn remove_full(self, full_key: &str) {
        if let Some(area) = self.area() {
            _ = area.remove_item(full_key);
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
    Scope::current().full_key(key)
}

pub(crate) fn to_json(value: &impl Serialize) -> Option<String> {
    js_sys::JSON::stringify(&serde_wasm_bindgen::to_value(value).ok()?).ok().map(String::from)
}

pub(crate) fn from_json<T: DeserializeOwned>(json: &str) -> Option<T> {
    serde_wasm_bindgen::from_value(js_sys::JSON::parse(json).ok()?).ok()
}

//! The libraries that are loaded, found by their names and by those of their functions.

use redstep_base::collections::{Dict, SortedMap};

use super::library::Loaded;
use crate::engine::commands::prelude::*;
use crate::limits::SCRIPT_BYTES;

/// Rises with each library that is loaded.
pub(super) type Serial = u64;

#[derive(Clone, Default)]
pub(super) struct Libraries {
    loaded: SortedMap<Serial, Loaded>,
    by_name: Dict<Serial>,
    /// Each function's library and position in it, by its name in lower case.
    by_function: Dict<(Serial, usize)>,
    function_count: usize,
    bytes: u64,
}

impl Libraries {
    /// In the order of loading.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Loaded> {
        self.loaded.iter().map(|(_, loaded)| loaded)
    }

    pub fn function_count(&self) -> usize {
        self.function_count
    }

    pub fn get_mut(&mut self, serial: Serial) -> &mut Loaded {
        self.loaded.get_mut(&serial).expect("no script can unload a library")
    }

    /// Function names match in any letter case; library names do not.
    pub fn find_function(&self, name: &[u8]) -> Option<(Serial, &Loaded, usize)> {
        let &(serial, position) = self.by_function.get(&name.to_ascii_lowercase())?;
        Some((serial, self.loaded.get(&serial)?, position))
    }

    pub fn add(&mut self, new: Loaded) -> Result<()> {
        let library = &new.library;
        if self.by_name.get(&library.name).is_some() {
            return Err(CommandError::quoting("ERR Library {} already exists", &[&library.name]));
        }
        if let Some(twin) =
            library.functions.iter().find(|function| self.find_function(&function.name).is_some())
        {
            return Err(CommandError::quoting("ERR Function {} already exists", &[&twin.name]));
        }
        if self.bytes + library.code.len() as u64 > SCRIPT_BYTES {
            return Err(CommandError::limit("the libraries", SCRIPT_BYTES, "bytes"));
        }
        let serial = self.loaded.last().map_or(0, |(last, _)| last + 1);
        // Backwards, so that the first of two names that differ only in case is the one found.
        for (position, function) in library.functions.iter().enumerate().rev() {
            self.by_function.insert(&function.name.to_ascii_lowercase().into(), (serial, position));
        }
        self.by_name.insert(&library.name, serial);
        self.function_count += library.functions.len();
        self.bytes += library.code.len() as u64;
        self.loaded.insert(serial, new);
        Ok(())
    }

    /// Says whether there was such a library.
    pub fn remove(&mut self, name: &[u8]) -> bool {
        let removed = self.by_name.remove(name).and_then(|serial| self.loaded.remove(&serial));
        let Some(Loaded { library, .. }) = removed else { return false };
        for function in &library.functions {
            self.by_function.remove(&function.name.to_ascii_lowercase());
        }
        self.function_count -= library.functions.len();
        self.bytes -= library.code.len() as u64;
        true
    }
}

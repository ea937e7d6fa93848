//! What steps and properties turn out to depend on.

use std::cell::Ref;

use redstep::Bytes;
use redstep::inspect::{Access, Resource, Reveals};
use rustc_hash::FxHashSet;

use super::World;
use crate::program::Reading;

/// The keys and channels that were used, each with the number of its server.
pub(crate) type Footprint = Vec<(usize, Access)>;

/// What a scenario's properties have read, in any of its worlds.
#[derive(Default)]
pub(crate) struct PropertyUsage {
    pub always: Reveals,
    pub finally: Reveals,
    /// The keys and the kinds of fact that `always` properties have read.
    pub keys: FxHashSet<Resource>,
    pub watched_kinds: Vec<Bytes>,
    pub watches_crashes: bool,
    /// Each kind of fact that any property has asked for.
    pub kinds: Vec<Bytes>,
    /// The properties that have returned a number.
    pub numeric: Vec<usize>,
}

impl PropertyUsage {
    pub(super) fn note(&mut self, property: usize, finally: bool, reading: Reading) {
        fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
            if !list.contains(&item) {
                list.push(item);
            }
        }
        if reading.is_number {
            add(&mut self.numeric, property);
        }
        for kind in reading.kinds {
            if !finally {
                add(&mut self.watched_kinds, kind.clone());
            }
            add(&mut self.kinds, kind);
        }
        if finally {
            self.finally |= reading.reveals;
        } else {
            self.always |= reading.reveals;
            self.watches_crashes |= reading.crashes;
            self.keys.extend(reading.footprint.into_iter().map(|access| access.resource));
        }
    }
}

impl World {
    pub(crate) fn property_usage(&self) -> Ref<'_, PropertyUsage> {
        self.compiled.usage.borrow()
    }

    /// What the commands and programs that ran since the last call have depended on.
    pub(crate) fn take_reveals(&mut self) -> Reveals {
        self.engine.take_reveals()
    }

    pub(crate) fn start_footprint(&mut self) {
        self.engine.start_footprint();
    }

    pub(crate) fn take_footprint(&mut self) -> Footprint {
        self.engine.take_footprint().into_iter().map(|access| (0, access)).collect()
    }
}

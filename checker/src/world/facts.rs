//! What programs have recorded for properties to read.

use std::fmt;
use std::hash::Hash;

use redstep::Bytes;
use redstep_base::collections::{SortedMap, Tree};
use redstep_base::fingerprint::{Fingerprint, Fingerprinter, Masked, fingerprint};

use crate::program::Sight;

#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    pub client: u32,
    pub kind: Bytes,
    pub value: Option<Bytes>,
    pub time: u64,
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.kind.to_text())?;
        self.value.iter().try_for_each(|value| write!(f, " {}", value.to_text()))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Facts {
    list: Tree<Fact>,
    /// By kind, and by kind and value.
    counts: SortedMap<(Bytes, Option<Bytes>), u32>,
    /// Stands for as much of the facts as the properties can see.
    fingerprint: Fingerprint,
    /// The same for those without a token, and each of the others.
    without_tokens: Fingerprint,
    with_tokens: Tree<Masked>,
}

impl Facts {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Fact> {
        self.list.iter()
    }

    pub fn count(&self, kind: &Bytes, value: Option<&Bytes>) -> u32 {
        self.counts.get(&(kind.clone(), value.cloned())).copied().unwrap_or(0)
    }

    pub(super) fn fingerprint(&self, leaves_out_tokens: bool) -> Fingerprint {
        if leaves_out_tokens { self.without_tokens } else { self.fingerprint }
    }

    pub(super) fn with_tokens(&self) -> impl Iterator<Item = &Masked> {
        self.with_tokens.iter()
    }

    pub(super) fn add(&mut self, fact: Fact, sight: Sight) {
        let seen = (
            (&fact.kind, &fact.value),
            sight.contains(Sight::ORDER).then(|| self.count(&fact.kind, None)),
            sight.contains(Sight::TIMES).then_some(fact.time),
            sight.contains(Sight::NAMES).then_some(fact.client),
        );
        // A sum does not depend on the order of its terms.
        self.fingerprint = self.fingerprint.wrapping_add(fingerprint(seen));
        let mut state = Fingerprinter::masking(true);
        seen.hash(&mut state);
        match state.masked() {
            masked if masked.tokens.is_empty() => {
                self.without_tokens = self.without_tokens.wrapping_add(masked.shape)
            }
            masked => self.with_tokens.push(masked),
        }
        for value in [None].into_iter().chain(fact.value.as_ref().map(Some)) {
            self.counts.insert((fact.kind.clone(), value.cloned()), self.count(&fact.kind, value) + 1);
        }
        self.list.push(fact);
    }
}

//! What the page needs to know of one server's keys that its engine does not keep.

use redstep::inspect::{Observation, Value};
use redstep::{Bytes, Engine};
use redstep_base::Order;
use redstep_base::collections::SortedMap;

/// A key's name and database, in the order in which keys are listed.
pub(crate) type Name = (Bytes, usize);

#[derive(Clone, Default)]
pub(crate) struct Keyspace {
    /// Every key, and those that the last step removed.
    pub names: SortedMap<Name, Option<Lifetime>>,
    /// The keys that have changed since the last step began.
    pub touched: SortedMap<Name, ()>,
}

/// When a key's expiry was set, and to what.
#[derive(Clone, Copy)]
pub(crate) struct Lifetime {
    pub since: u64,
    pub at: u64,
}

impl Keyspace {
    pub(super) fn of(engine: &Engine) -> Self {
        let mut keyspace = Self::default();
        keyspace.list_all_keys(engine);
        keyspace
    }

    /// Forgets what the last step changed, and the keys that it removed.
    pub(super) fn begin_step(&mut self, engine: &Engine) {
        for (name, ()) in std::mem::take(&mut self.touched).iter() {
            if engine.databases()[name.1].get(&name.0).is_none() {
                self.names.remove(name);
            }
        }
    }

    /// Takes in an engine's journal, and gives about how many bytes were overwritten or removed.
    pub(super) fn follow<'a>(
        &mut self,
        before: &Engine,
        after: &Engine,
        observations: impl Iterator<Item = &'a Observation>,
    ) -> u64 {
        let (mut replaced, mut changed, mut discarded) = (false, Vec::new(), 0);
        for observation in observations {
            match observation {
                Observation::Changed { db, key } => changed.push((key.clone(), *db)),
                Observation::Replaced => replaced = true,
                _ => {}
            }
        }
        if replaced {
            discarded += before.databases().iter().map(|database| database.bytes()).sum::<u64>();
            self.list_all_keys(after);
        }
        changed.order();
        changed.dedup();
        for name in changed {
            let entry = after.databases()[name.1].get(&name.0);
            if let Some(old) = before.databases()[name.1].get(&name.0) {
                // A collection shares what it keeps with its next version; a string shares nothing.
                let kept = entry.filter(|entry| !matches!(entry.value, Value::String(_)));
                discarded += old.bytes.saturating_sub(kept.map_or(0, |entry| entry.bytes));
            }
            self.names.insert(name.clone(), self.lifetime(&name, after));
            self.touched.insert(name, ());
        }
        discarded
    }

    fn lifetime(&self, name: &Name, engine: &Engine) -> Option<Lifetime> {
        let at = engine.databases()[name.1].get(&name.0)?.expires_at?;
        let known = self.names.get(name).copied().flatten().filter(|lifetime| lifetime.at == at);
        known.or(Some(Lifetime { since: engine.now().min(at), at }))
    }

    fn list_all_keys(&mut self, engine: &Engine) {
        let mut names = Vec::new();
        for (db, database) in engine.databases().iter().enumerate() {
            names.extend(database.entries().iter().map(|(key, _)| (key.clone(), db)));
        }
        names.order();
        let mut listed = SortedMap::default();
        for name in names {
            let lifetime = self.lifetime(&name, engine);
            listed.insert(name, lifetime);
        }
        self.names = listed;
    }
}

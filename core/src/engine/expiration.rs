//! Removing the keys, and the parts of values, whose time has passed.

use std::rc::Rc;

use super::Engine;
use super::notify::Class;
use super::values::Value;
use crate::Bytes;

/// Something that expires. Of those with one time, whole keys go first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Expiry<'a> {
    /// The last millisecond at which it exists.
    pub at: u64,
    is_part: bool,
    db: usize,
    key: &'a Bytes,
}

impl Engine {
    pub(super) fn next_expiry(&self) -> Option<Expiry<'_>> {
        let expiring = self.databases.iter().enumerate().filter(|(_, database)| database.has_expiries());
        let firsts = expiring.flat_map(|(db, database)| {
            let key = database.expiries().first().map(|((at, key), ())| Expiry {
                at: *at,
                is_part: false,
                db,
                key,
            });
            let part =
                database.part_expiries().first().map(|(key, at)| Expiry { at, is_part: true, db, key });
            key.into_iter().chain(part)
        });
        firsts.min()
    }

    pub(super) fn remove_expired(&mut self) {
        while let Some(Expiry { is_part, db, key, .. }) =
            self.next_expiry().filter(|expiry| expiry.at < self.now())
        {
            let key = key.clone();
            if is_part { self.expire_parts(db, &key) } else { self.expire_key(db, &key) }
        }
    }

    fn expire_key(&mut self, db: usize, key: &Bytes) {
        self.database_mut(db).remove(key);
        self.stats.expired_keys += 1;
        self.key_changed(db, key);
        self.notify(db, Class::Expired, "expired", key);
    }

    fn expire_parts(&mut self, db: usize, key: &Bytes) {
        let now = self.now();
        let database = self.database_mut(db);
        let fields = match database.value_mut(key) {
            Some(Value::Hash(hash)) => Rc::make_mut(hash).remove_expired(now),
            Some(Value::Stream(stream)) => {
                Rc::make_mut(stream).producers.remove_expired(now);
                0
            }
            _ => 0,
        };
        let is_spent = database.measure(key).is_some_and(|value| value.stored().is_spent());
        if fields > 0 {
            self.stats.expired_fields += fields as u64;
            self.key_changed(db, key);
            self.notify(db, Class::Hash, "hexpired", key);
        }
        if is_spent {
            self.database_mut(db).remove(key);
            self.notify(db, Class::Generic, "del", key);
        }
    }
}

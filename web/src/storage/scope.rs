//! Whose storage a key is in.
//!
//! Browsers may give all files opened from disk one storage, and classmates may share one browser. So a
//! key's prefix names its hand-out and its person. The site's first person has the plain prefix.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::Storage;

/// The number is the version of the layout of keys. Saved runs carry a version of their own.
const ROOT: &str = "redstep:1";
const PERSON_KEY: &str = "person";
pub(crate) const NAME_KEY: &str = "student";
/// `classroom/own-lessons.ts` keeps these.
pub(super) const OWN_LESSON: &str = "own-lesson:";
const SHARED_BY_ALL: [&str; 4] = ["language", "theme", "text", PERSON_KEY];

#[derive(Clone, Default, PartialEq)]
pub(super) struct Scope {
    /// Empty for the site and the file that has the whole course.
    pub handout: String,
    pub person: u32,
}

thread_local! {
    /// Fixed while the page lasts, so that a change of person in another tab cannot mix two people's work.
    static CURRENT: RefCell<Scope> = RefCell::default();
}

/// Uses this hand-out's storage from now on, as the person who last used the browser.
pub(crate) fn enter(handout: String) {
    CURRENT.set(Scope { handout, person: latest_person() });
}

/// Whether another tab has chosen someone else since this page was loaded.
pub(crate) fn has_person_changed() -> bool {
    latest_person() != Scope::current().person
}

fn latest_person() -> u32 {
    Storage::Browser.read(PERSON_KEY).and_then(|number| number.parse().ok()).unwrap_or(0)
}

impl Scope {
    pub fn current() -> Self {
        CURRENT.with_borrow(Self::clone)
    }

    pub fn full_key(&self, key: &str) -> String {
        let (handout, person) = match key {
            _ if SHARED_BY_ALL.contains(&key) => ("", 0),
            NAME_KEY => ("", self.person),
            _ if key.starts_with(OWN_LESSON) => (&*self.handout, 0),
            _ => (&*self.handout, self.person),
        };
        if (handout, person) == ("", 0) {
            format!("{ROOT}:{key}")
        } else {
            format!("{ROOT}/{handout}/{person}:{key}")
        }
    }

    /// The scope and the key that `full_key` stands for, if it is Redstep's.
    pub fn parse(full_key: &str) -> Option<(Self, &str)> {
        let (scope, key) = full_key.strip_prefix(ROOT)?.split_once(':')?;
        if scope.is_empty() {
            return Some((Self::default(), key));
        }
        let (handout, person) = scope.strip_prefix('/')?.split_once('/')?;
        Some((Self { handout: handout.to_owned(), person: person.parse().ok()? }, key))
    }
}

/// Someone who has worked in this browser.
pub(crate) struct Person {
    pub number: u32,
    /// The name on their handed-in work, which may be empty.
    pub name: String,
    pub is_current: bool,
}

pub(crate) fn people() -> Vec<Person> {
    let current = Scope::current().person;
    let full_keys = Storage::Browser.full_keys();
    let known = full_keys.iter().filter_map(|full_key| owner(full_key)).chain([current]);
    let person = |number| Person {
        number,
        name: Storage::Browser.read_full(&name_key(number)).unwrap_or_default(),
        is_current: number == current,
    };
    known.collect::<BTreeSet<_>>().into_iter().map(person).collect()
}

/// Takes effect when the page is loaded again. An empty name leaves them the one that they have.
pub(crate) fn choose_person(number: u32, name: &str) -> Result<(), super::WriteError> {
    if !name.is_empty() {
        Storage::Browser.write_full(&name_key(number), name)?;
    }
    Storage::Browser.write(PERSON_KEY, &number.to_string())
}

/// Deletes the current person's work, in every hand-out.
pub(crate) fn delete_own_work() {
    let person = Scope::current().person;
    for storage in [Storage::Browser, Storage::Tab] {
        let own = storage.full_keys().into_iter().filter(|full_key| owner(full_key) == Some(person));
        own.for_each(|full_key| storage.remove_full(&full_key));
    }
}

fn name_key(person: u32) -> String {
    Scope { person, ..Scope::default() }.full_key(NAME_KEY)
}

/// The keys and values that the current person has in other hand-outs.
pub(super) fn items_elsewhere() -> Vec<(String, String)> {
    let current = Scope::current();
    let item = |full_key: String| {
        let (scope, key) = Scope::parse(&full_key)?;
        let is_theirs = scope.person == current.person && scope != current;
        Some((is_theirs.then(|| key.to_owned())?, Storage::Browser.read_full(&full_key)?))
    };
    Storage::Browser.full_keys().into_iter().filter_map(item).collect()
}

fn owner(full_key: &str) -> Option<u32> {
    let (scope, key) = Scope::parse(full_key)?;
    is_personal(key).then_some(scope.person)
}

pub(super) fn is_personal(key: &str) -> bool {
    !SHARED_BY_ALL.contains(&key) && !key.starts_with(OWN_LESSON)
}

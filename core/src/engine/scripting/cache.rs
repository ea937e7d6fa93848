//! The scripts that EVALSHA can name.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use redstep_lua::Handle;

use super::shebang::Flags;
use crate::Bytes;
use crate::engine::collections::Dict;

/// Redis keeps this many of the scripts that came by EVAL, and all that came by SCRIPT LOAD.
const EVAL_SCRIPTS_KEPT: usize = 500;

pub(super) struct Script {
    pub sha: Bytes,
    pub body: Bytes,
    pub flags: Option<Flags>,
    pub function: Handle,
}

#[derive(Clone)]
struct Entry {
    script: Rc<Script>,
    /// When it last ran, if it may be evicted.
    used_at: Option<u64>,
}

#[derive(Clone, Default)]
pub(super) struct Cache {
    entries: Dict<Entry>,
    evictable: usize,
    uses: u64,
    bytes: u64,
}

impl Cache {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn get(&self, sha: &[u8]) -> Option<&Script> {
        self.entries.get(sha).map(|entry| &*entry.script)
    }

    pub fn contains(&self, sha: &[u8]) -> bool {
        self.get(sha).is_some()
    }

    /// Gives a script that is about to run.
    pub fn take_turn(&mut self, sha: &[u8]) -> Option<Rc<Script>> {
        let Entry { script, used_at } = self.entries.get(sha)?.clone();
        if used_at.is_some_and(|used_at| used_at != self.uses) {
            self.uses += 1;
            self.entries.get_mut(sha)?.used_at = Some(self.uses);
        }
        Some(script)
    }

    /// Adds a new script, and says whether an old one had to go.
    pub fn add(&mut self, script: Rc<Script>, evictable: bool) -> bool {
        let is_full = evictable && self.evictable == EVAL_SCRIPTS_KEPT;
        if is_full {
            let candidates =
                self.entries.iter().filter_map(|(_, entry)| Some((entry.used_at?, &entry.script)));
            if let Some(oldest) =
                candidates.min_by_key(|(used_at, _)| *used_at).map(|(_, script)| script.clone())
            {
                self.entries.remove(&oldest.sha);
                self.bytes -= oldest.body.len() as u64;
            }
        }
        self.evictable += usize::from(evictable && !is_full);
        self.uses += 1;
        self.bytes += script.body.len() as u64;
        self.entries.insert(&script.sha.clone(), Entry { script, used_at: evictable.then_some(self.uses) });
        is_full
    }
}

/// The order of use shows only once the cache is full, and is left out until then.
impl Hash for Cache {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.len().hash(state);
        for (sha, entry) in self.entries.iter() {
            (sha, entry.used_at.filter(|_| self.evictable == EVAL_SCRIPTS_KEPT)).hash(state);
        }
    }
}

/// A SHA-1 in lower-case hexadecimal.
type Digest = [u8; 40];

/// The digests of recent scripts, by length. Comparing a script is far quicker than hashing it again.
#[derive(Default)]
pub(super) struct Digests(RefCell<[Option<(Bytes, Digest)>; 32]>);

impl Digests {
    pub fn of(&self, body: &Bytes) -> Digest {
        const LONGEST_KEPT: usize = 64 * 1024;
        let mut recent = self.0.borrow_mut();
        match &mut recent[body.len() % 32] {
            Some((known, digest)) if known == body => *digest,
            _ if body.len() > LONGEST_KEPT => sha1_hex(body),
            slot => slot.insert((body.clone(), sha1_hex(body))).1,
        }
    }
}

pub(super) fn sha1_hex(text: &[u8]) -> Digest {
    let digest = sha1_smol::Sha1::from(text).digest().bytes();
    std::array::from_fn(|at| b"0123456789abcdef"[usize::from(digest[at / 2] >> (4 - at % 2 * 4) & 15)])
}

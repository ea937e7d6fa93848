//! A short list of earlier versions for each page: work that was set aside, or that other work replaced.

use redstep_protocol::limits::EARLIER_VERSIONS;

use super::scope::items_elsewhere;
use super::work::{continues, has_code, stamp};
use super::{Storage, WriteError};

#[derive(Clone)]
pub(crate) struct Version {
    pub work: String,
    /// When it was set aside, in Unix milliseconds, if that is known.
    pub time: Option<u64>,
    /// Its key, or `None` if it belongs to another hand-out, which keeps it.
    pub key: Option<String>,
}

/// The earlier versions of the work under `key`, newest first.
pub(crate) fn earlier(key: &str) -> Vec<Version> {
    // The first release kept a single one.
    let (spare, prefix) = (["spare:", key].concat(), ["earlier:", key, "@"].concat());
    let version = |key: String| {
        let time = if key == spare { None } else { Some(key.strip_prefix(&prefix)?.parse().ok()?) };
        Some(Version { work: Storage::Browser.read(&key)?, time, key: Some(key) })
    };
    let mut versions = Vec::new();
    for version in Storage::Browser.keys().into_iter().filter_map(version) {
        versions.insert(versions.partition_point(|other: &Version| other.time > version.time), version);
    }
    versions
}

/// This person's work under `key` in other hand-outs, such as the one that a teacher has since corrected.
pub(crate) fn elsewhere(key: &str) -> Vec<Version> {
    let found = items_elsewhere().into_iter().filter(|(other, _)| other == key);
    found.map(|(_, work)| Version { work, time: None, key: None }).collect()
}

/// Adds `work` to the earlier versions under `key`.
pub(crate) fn keep(key: &str, work: &str) -> Result<(), WriteError> {
    let mut versions = earlier(key);
    if versions.iter().any(|version| continues(&version.work, work)) {
        return Ok(());
    }
    let after_newest =
        versions.first().and_then(|newest| newest.time).map_or(0, |time| time.saturating_add(1));
    let time = after_newest.max(js_sys::Date::now() as u64);
    Storage::Browser.write(&format!("earlier:{key}@{time}"), work)?;
    versions.extract_if(.., |version| continues(work, &version.work)).for_each(|version| version.delete());
    if versions.len() >= EARLIER_VERSIONS {
        // The longest stays, and code outlasts mere runs, so that no number of idle restarts pushes out real work.
        let longest = (0..versions.len()).max_by_key(|index| versions[*index].work.len());
        let others = (0..versions.len()).filter(|index| Some(*index) != longest);
        if let Some(oldest) = others.max_by_key(|index| !has_code(&versions[*index].work)) {
            versions[oldest].delete();
        }
    }
    Ok(())
}

/// Makes `work` the shared copy under `key`, or leaves none. What was there, and `own`, become earlier
/// versions. If storage refuses, the shared copy stays.
pub(crate) fn replace(key: &str, work: Option<&str>, own: Option<String>) -> Result<(), WriteError> {
    let shared = Storage::Browser.read(key);
    // Removing it first makes room in a full storage.
    Storage::Browser.remove(key);
    let mut displaced = shared.iter().chain(&own).filter(|old| Some(stamp(old)) != work.map(stamp));
    let outcome = displaced
        .try_for_each(|old| keep(key, old))
        .and_then(|()| work.map_or(Ok(()), |work| Storage::Browser.write(key, work)));
    if let (Err(_), Some(shared)) = (&outcome, &shared) {
        Storage::Browser.remember(key, shared);
    }
    outcome
}

impl Version {
    pub(crate) fn delete(&self) {
        self.key.iter().for_each(|key| Storage::Browser.remove(key));
    }

    /// Undoes [`delete`](Self::delete).
    pub(crate) fn put_back(&self) {
        self.key.iter().for_each(|key| Storage::Browser.remember(key, &self.work));
    }
}

//! One page's work as it is stored: a saved run, and after it any code that the worker had yet to see.

const DRAFT: &str = "\ndraft ";

pub(crate) fn with_draft(run: String, draft: Option<String>) -> String {
    draft.into_iter().fold(run, |run, draft| run + DRAFT + &draft)
}

/// The saved run, and the draft as JSON.
pub(crate) fn split(work: &str) -> (&str, Option<&str>) {
    work.rsplit_once(DRAFT).map_or((work, None), |(run, draft)| (run, Some(draft)))
}

/// A run, or its last line, without the time since its last step. The clock moving is nobody's work.
pub(crate) fn without_clock(run: &str) -> &str {
    run.rsplit_once(' ').map_or(run, |(rest, _)| rest)
}

/// Equal for two copies of the same work.
pub(crate) fn stamp(work: &str) -> u64 {
    let (run, draft) = split(work);
    hash(without_clock(run)) ^ hash(draft.unwrap_or_default())
}

/// Not the standard hasher, which may change with Rust and so lose track of saved work.
pub(crate) fn hash(text: &str) -> u64 {
    text.bytes().fold(0, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Whether `later` has all that `earlier` has, so that keeping both would be no use.
pub(super) fn continues(later: &str, earlier: &str) -> bool {
    let (run, draft) = split(earlier);
    let steps = run.rfind('\n').map_or(run, |end| &run[..=end]);
    later.starts_with(steps) && (draft.is_none() || draft == split(later).1)
}

/// Whether it has a tab in which the learner may have written code.
pub(super) fn has_code(work: &str) -> bool {
    ["\ntab exercise ", "\ntab copy ", DRAFT].iter().any(|start| work.contains(start))
}

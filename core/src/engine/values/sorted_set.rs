#[derive(Clone, Default, std::hash::Hash)]
pub(crate) struct SortedSet;

impl super::Stored for SortedSet {
    fn bytes(&self) -> u64 {
        0
    }

    fn encoding(&self) -> &'static str {
        ""
    }
}

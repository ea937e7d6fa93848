#[derive(Clone, Default, std::hash::Hash)]
pub(crate) struct Hash;

impl super::Stored for Hash {
    fn bytes(&self) -> u64 {
        0
    }

    fn encoding(&self) -> &'static str {
        ""
    }
}

#[derive(Clone, Default, std::hash::Hash)]
pub(crate) struct Set;

impl super::Stored for Set {
    fn bytes(&self) -> u64 {
        0
    }

    fn encoding(&self) -> &'static str {
        ""
    }
}

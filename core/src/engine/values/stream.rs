#[derive(Clone, Default, std::hash::Hash)]
pub(crate) struct Stream;

impl super::Stored for Stream {
    fn bytes(&self) -> u64 {
        0
    }

    fn encoding(&self) -> &'static str {
        ""
    }
}

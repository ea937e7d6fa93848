#[derive(Clone, Default, std::hash::Hash)]
pub(crate) struct List;

impl super::Stored for List {
    fn bytes(&self) -> u64 {
        0
    }

    fn encoding(&self) -> &'static str {
        ""
    }
}

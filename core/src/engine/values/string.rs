#[derive(Clone, Default, std::hash::Hash)]
pub(crate) struct Str;

impl super::Stored for Str {
    fn bytes(&self) -> u64 {
        0
    }

    fn encoding(&self) -> &'static str {
        ""
    }
}

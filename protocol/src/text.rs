//! Words for people, in both languages.

crate::data! {
    /// Prose in English and Simplified Chinese. Untranslated prose has the same words in both.
    #[derive(Default, Eq, Hash)]
    pub struct Text {
        pub en: String,
        pub zh: String,
    }

    /// A mistake in something that the user wrote or opened.
    #[derive(Default, Eq)]
    pub struct Problem {
        pub message: Text,
        /// From 1; 0 when the mistake has no place.
        pub line: u32,
        /// From 1, in characters; 0 when only the line is known.
        pub column: u32,
    }
}

impl Text {
    pub fn new(en: impl Into<String>, zh: impl Into<String>) -> Self {
        Self { en: en.into(), zh: zh.into() }
    }

    /// Words that read the same in every language, such as a name or one of Redis's errors.
    pub fn same(words: &str) -> Self {
        Self::new(words, words)
    }
}

impl From<Text> for Problem {
    fn from(message: Text) -> Self {
        Self { message, line: 0, column: 0 }
    }
}

/// A [`Text`] from two format strings.
#[macro_export]
macro_rules! text {
    ($en:literal, $zh:literal $(,)?) => {
        $crate::Text { en: std::fmt::format(format_args!($en)), zh: std::fmt::format(format_args!($zh)) }
    };
}

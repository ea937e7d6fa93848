//! English and Simplified Chinese. Both wordings stand side by side where they are used, so a missing
//! translation does not compile.

use leptos::prelude::*;
use redstep_protocol::Text;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Language {
    English,
    Chinese,
}

impl Language {
    /// The language of the app being drawn. Changing it redraws the whole app, so this is not tracked.
    pub(crate) fn current() -> Self {
        use_context::<RwSignal<Self>>().map_or(Self::English, |language| language.get_untracked())
    }

    /// The language that a BCP 47 tag asks for, if we have it.
    pub(crate) fn from_tag(tag: &str) -> Option<Self> {
        match tag.get(..2)?.to_ascii_lowercase().as_str() {
            "en" => Some(Self::English),
            "zh" => Some(Self::Chinese),
            _ => None,
        }
    }

    pub(crate) fn tag(self) -> &'static str {
        self.pick("en", "zh-CN")
    }

    pub(crate) fn pick<'a>(self, en: &'a str, zh: &'a str) -> &'a str {
        match self {
            Self::English => en,
            Self::Chinese => zh,
        }
    }
}

/// Prose from the worker, in the current language.
pub(crate) fn say(text: &Text) -> String {
    Language::current().pick(&text.en, &text.zh).to_owned()
}

macro_rules! assert_translated {
    ($en:literal, $zh:literal) => {
        const _: () = assert!(!$en.is_empty() && !$zh.is_ascii(), "needs English, then Chinese");
    };
}

/// `t!("Step", "单步")`: fixed words in the current language.
macro_rules! t {
    ($en:literal, $zh:literal $(,)?) => {{
        assert_translated!($en, $zh);
        $crate::i18n::Language::current().pick($en, $zh)
    }};
}

/// `tf!("step {n}", "第 {n} 步")`: formatted words in the current language.
macro_rules! tf {
    ($en:literal, $zh:literal $(, $argument:expr)* $(,)?) => {{
        assert_translated!($en, $zh);
        match $crate::i18n::Language::current() {
            $crate::i18n::Language::English => format!($en $(, $argument)*),
            $crate::i18n::Language::Chinese => format!($zh $(, $argument)*),
        }
    }};
}

/// Formatted words in both languages, for a message that is kept and drawn later.
macro_rules! text {
    ($en:literal, $zh:literal $(,)?) => {{
        assert_translated!($en, $zh);
        redstep_protocol::Text { en: format!($en), zh: format!($zh) }
    }};
}

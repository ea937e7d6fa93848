//! `client-output-buffer-limit` as numbers. A limit of 0 bytes is none.

#[derive(Clone, Copy, Default, Hash)]
pub(crate) struct OutputLimits {
    pub normal: OutputLimit,
    pub pubsub: OutputLimit,
}

#[derive(Clone, Copy, Default, Hash)]
pub(crate) struct OutputLimit {
    pub hard_bytes: u64,
    pub soft_bytes: u64,
    pub soft_seconds: u64,
}

impl OutputLimits {
    /// Reads the setting as it reads back, with a name and three numbers for each class.
    pub(super) fn parse(setting: &str) -> Self {
        let of = |class: &str| {
            let mut words = setting.split(' ').skip_while(|&word| word != class).skip(1);
            let mut number = || words.next().and_then(|word| word.parse().ok()).unwrap_or(0);
            OutputLimit { hard_bytes: number(), soft_bytes: number(), soft_seconds: number() }
        };
        Self { normal: of("normal"), pubsub: of("pubsub") }
    }

    /// Whether this much output reaches a limit of either class.
    pub fn could_apply_to(&self, bytes: u64) -> bool {
        let Self { normal, pubsub } = self;
        [normal.hard_bytes, normal.soft_bytes, pubsub.hard_bytes, pubsub.soft_bytes]
            .iter()
            .any(|limit| (1..=bytes).contains(limit))
    }
}

//! What the race finder may do besides stepping clients.

crate::data! {
    #[derive(Copy, Default)]
    pub struct Explore {
        /// How many clients may die.
        pub crashes: u32,
        /// Whether time may pass while clients are ready.
        pub pauses: bool,
        /// Seconds at which the search's clock ends.
        pub horizon: Option<f64>,
        /// With `pauses`, the longest that a ready client waits for one step, in seconds.
        pub max_pause: Option<f64>,
        /// How many connections may break.
        pub drops: u32,
        /// How many times a server may restart, empty.
        pub restarts: u32,
        /// How many replicas may be promoted.
        pub failovers: u32,
        /// How many keys may vanish.
        pub evictions: u32,
    }
}

/// One field of [`Explore`].
pub enum Setting<'a> {
    Count(&'a mut u32),
    Switch(&'a mut bool),
    Seconds(&'a mut Option<f64>),
}

impl Explore {
    /// Each field under its name in lesson files and saved runs, which read and write them from this list.
    pub fn settings(&mut self) -> Vec<(&'static str, Setting<'_>)> {
        let Self { crashes, pauses, horizon, max_pause, drops, restarts, failovers, evictions } = self;
        vec![
            ("crashes", Setting::Count(crashes)),
            ("pauses", Setting::Switch(pauses)),
            ("horizon", Setting::Seconds(horizon)),
            ("max_pause", Setting::Seconds(max_pause)),
            ("drops", Setting::Count(drops)),
            ("restarts", Setting::Count(restarts)),
            ("failovers", Setting::Count(failovers)),
            ("evictions", Setting::Count(evictions)),
        ]
    }

    /// The name and value of each setting that is not at its default.
    pub fn written(mut self) -> Vec<(&'static str, String)> {
        let written = |(name, setting)| match setting {
            Setting::Count(count) => (*count > 0).then(|| (name, count.to_string())),
            Setting::Switch(on) => on.then(|| (name, "true".into())),
            Setting::Seconds(seconds) => seconds.map(|seconds| (name, seconds.to_string())),
        };
        self.settings().into_iter().filter_map(written).collect()
    }
}

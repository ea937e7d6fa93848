#![no_main]

use redstep::console::split_paste;
use redstep_protocol::{Format, Open, Request};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if split_paste(text).is_ok_and(|entries| !entries.is_empty()) {
        let lesson = Some("format = 1\ntitle = 'Fuzz'\nbudget = 100000".into());
        redstep_fuzz::drive([
            Request::Open(Open { lesson, ..Open::default() }),
            Request::Type { console: 0, text: text.into() },
            Request::Back,
            Request::Export(Format::RedisCli),
        ]);
    }
});

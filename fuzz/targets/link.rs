#![no_main]

use redstep_session::{Work};
use redstep_protocol::{Format, Open, Request, ScriptId};

// A link's checksum would stop nearly every mutation, but the same reader takes its text unpacked.
libfuzzer_sys::fuzz_target!(|text: &str| {
    // Without a low budget, most of the time would go to endless scripts.
    if Work::read(text).is_ok_and(|work| work.scenario.budget.is_some_and(|budget| budget <= 1_000_000)) {
        redstep_fuzz::drive([
            Request::Open(Open { run: Some(text.into()), ..Open::default() }),
            Request::OpenTrace(ScriptId { step: 6, nth: 0 }),
            Request::Back,
            Request::RestoreBranch(0),
            Request::Step,
            Request::Export(Format::Link),
        ]);
    }
});

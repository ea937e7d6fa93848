//! Every file in `transcripts/`, on the engine and on real Redis. On wasm, the engine runs in a worker.

use redstep_tests::{Redstep, Server, Transcript, check};

#[cfg(target_family = "wasm")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_dedicated_worker);

fn run<S: Server>(text: &str, start: fn(&Transcript) -> S) {
    let transcript: Transcript = text.parse().unwrap();
    if let Err(differences) = check(&transcript, &mut start(&transcript)) {
        panic!("\n{differences}");
    }
}

macro_rules! transcript {
    ($name:ident, $path:literal) => {
        mod $name {
            const TEXT: &str = include_str!($path);

            #[cfg_attr(not(target_family = "wasm"), test)]
            #[cfg_attr(target_family = "wasm", wasm_bindgen_test::wasm_bindgen_test)]
            fn on_engine() {
                crate::run(TEXT, |transcript| crate::Redstep::start(transcript.limits));
            }

            #[cfg(not(target_family = "wasm"))]
            #[test]
            fn on_redis() {
                crate::run(TEXT, |_| redstep_tests::RealRedis::start());
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/transcripts.rs"));

#[cfg(not(target_family = "wasm"))]
#[test]
fn generated_commands_get_the_same_answers() {
    redstep_tests::compare_with_redis(30_000, 0, None, |transcript| panic!("\n{transcript}"));
}

#[cfg(not(target_family = "wasm"))]
#[test]
fn commands_have_the_same_categories_and_use_their_keys_alike() {
    let differences = redstep_tests::compare_table_with_redis();
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
}

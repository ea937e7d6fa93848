//! The session, driven as the page drives it. These run natively and as WebAssembly.

#[cfg(target_family = "wasm")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_dedicated_worker);

macro_rules! tests {
    ($($test:item)*) => {$(
        #[cfg_attr(not(target_family = "wasm"), test)]
        #[cfg_attr(target_family = "wasm", wasm_bindgen_test::wasm_bindgen_test)]
        $test
    )*};
}

mod consoles;
mod determinism;
mod failures;
mod grading;
mod keeping;
mod keys;
mod lessons;
mod page;
mod saving;
mod time_travel;

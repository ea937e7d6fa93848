//! The engine behind wasm-bindgen.

//! Lists the transcripts, so that each is a test, and builds the clock that real Redis is given.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed=transcripts");
    let mut list = String::new();
    for entry in fs::read_dir("transcripts")? {
        let path = entry?.path().canonicalize()?;
        if path.extension().is_some_and(|extension| extension == "redis") {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().replace(['-', '.'], "_");
            writeln!(list, "transcript!(r#{name}, {path:?});")?;
        }
    }
    fs::write(out.join("transcripts.rs"), list)?;

    if env::var("CARGO_CFG_TARGET_FAMILY")? != "wasm" {
        println!("cargo::rerun-if-changed=src/redis/clock.c");
        let mut compiler = cc::Build::new().get_compiler().to_command();
        compiler.args(["-shared", "src/redis/clock.c", "-o"]).arg(out.join("clock.so"));
        assert!(compiler.status()?.success(), "clock.c did not compile");
    }
    Ok(())
}

//! Records and checks single transcripts.

#[cfg(target_family = "wasm")]
fn main() {}

#[cfg(not(target_family = "wasm"))]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use redstep_tests::{RealRedis, Transcript, record};
    for path in std::env::args().skip(2) {
        let mut transcript: Transcript = std::fs::read_to_string(&path)?.parse()?;
        record(&mut transcript, &mut RealRedis::start());
        std::fs::write(path, transcript.to_string())?;
    }
    Ok(())
}

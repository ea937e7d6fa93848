//! Records and checks single transcripts.

#[cfg(target_family = "wasm")]
fn main() {}

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    use std::error::Error;
    use std::fs;

    use redstep_tests::{RealRedis, Redstep, Transcript, check, record};

    fn read(path: &str) -> Result<Transcript, Box<dyn Error>> {
        Ok(fs::read_to_string(path)?.parse()?)
    }

    fn record_file(path: &str) -> Result<(), Box<dyn Error>> {
        let mut transcript = read(path)?;
        record(&mut transcript, &mut RealRedis::start());
        Ok(fs::write(path, transcript.to_string())?)
    }

    fn check_file(path: &str) -> Result<(), Box<dyn Error>> {
        let transcript = read(path)?;
        Ok(check(&transcript, &mut Redstep::start(transcript.limits))?)
    }

    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let each = |paths: &[String], run: fn(&str) -> Result<(), Box<dyn Error>>| {
        paths
            .iter()
            .filter(|path| run(path).inspect_err(|error| println!("{path}\n{error}")).is_err())
            .count()
    };
    let failures = match arguments.split_first() {
        Some((mode, paths @ [_, ..])) if mode == "record" => each(paths, record_file),
        Some((mode, paths @ [_, ..])) if mode == "check" => each(paths, check_file),
        _ => {
            eprintln!("usage: transcript record FILE... | check FILE...");
            1
        }
    };
    u8::from(failures > 0).into()
}

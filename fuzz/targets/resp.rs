#![no_main]

use redstep::Bytes;
use redstep::console::RequestParser;

/// The commands up to the first error, and whether there was one.
fn parse(bytes: &[u8], chunk: usize) -> (Vec<Vec<Bytes>>, bool) {
    let mut parser = RequestParser::new(&redstep_fuzz::limits());
    let mut commands = Vec::new();
    for chunk in bytes.chunks(chunk) {
        parser.feed(chunk);
        loop {
            match parser.next_command() {
                Ok(Some(command)) => commands.push(command),
                Ok(None) => break,
                Err(_) => return (commands, true),
            }
        }
    }
    (commands, false)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert_eq!(parse(bytes, usize::MAX), parse(bytes, 1 + bytes.len() % 7));
});

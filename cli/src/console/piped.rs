//! The console on piped input: what `redis-cli --no-raw` prints, and nothing else.

use std::io::{self, BufRead, BufReader, BufWriter, Write};

use redstep::console::{Input, print_answer};

use super::connection::{Connection, Received};
use super::{CLEAR_SCREEN, localised, read_input};

pub fn run() -> io::Result<()> {
    let (mut input, mut out) = (BufReader::new(io::stdin()), BufWriter::new(io::stdout()));
    let mut connection = Connection::open();
    let mut line = Vec::new();
    // redis-cli reads no more input after MONITOR.
    while !connection.mode().monitoring && input.read_until(b'\n', &mut line)? > 0 {
        match read_input(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line)) {
            Input::Blank => {}
            Input::Quit => break,
            Input::Clear => write!(out, "{CLEAR_SCREEN}")?,
            Input::Invalid { message, .. } if !message.is_empty() => writeln!(out, "{message}")?,
            Input::Help(note) | Input::Invalid { note, .. } => writeln!(out, "{}", localised(&note))?,
            Input::Command { command, repeat } => {
                for _ in 0..repeat {
                    connection.send(&command);
                    if connection.is_waiting() {
                        connection.skip_wait();
                    }
                    for received in connection.take_received() {
                        out.write_all(&match received {
                            Received::Reply(reply) => print_answer(&command, &reply),
                            Received::Push(frame) => print_answer(&[], &frame),
                        })?;
                    }
                }
            }
        }
        line.clear();
        // Whoever writes the input may be waiting for this reply.
        if !input.buffer().contains(&b'\n') {
            out.flush()?;
        }
    }
    out.flush()
}

//! Stand-ins for the standard library under Node. `worker/command/host.ts` has the other side.

use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::path::Path;
use std::process::Termination;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "redstep:host")]
extern "C" {
    #[wasm_bindgen(js_name = commandLine)]
    pub fn arguments() -> Vec<String>;
    #[wasm_bindgen(catch, js_name = readFile)]
    fn read_file(path: &str) -> Result<Vec<u8>, NodeError>;
    #[wasm_bindgen(catch, js_name = writeFile)]
    fn write_text(path: &str, text: &str) -> Result<(), NodeError>;
    #[wasm_bindgen(catch, js_name = writeStream)]
    fn write_stream(descriptor: u32, bytes: &[u8]) -> Result<usize, NodeError>;
    #[wasm_bindgen(js_name = setExitStatus)]
    fn set_exit_status(status: u8);

    pub type NodeError;
    #[wasm_bindgen(method, getter)]
    fn code(this: &NodeError) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn message(this: &NodeError) -> String;
}

impl From<NodeError> for io::Error {
    fn from(error: NodeError) -> Self {
        let kind = match error.code().as_deref() {
            Some("EPIPE") => ErrorKind::BrokenPipe,
            // A full pipe. `write_all` tries again.
            Some("EAGAIN") => ErrorKind::Interrupted,
            _ => ErrorKind::Other,
        };
        Self::new(kind, error.message())
    }
}

pub struct File(Cursor<Vec<u8>>);

impl File {
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        Ok(Self(Cursor::new(read_file(&path.as_ref().to_string_lossy())?)))
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

pub fn write_file(path: &Path, text: &str) -> io::Result<()> {
    Ok(write_text(&path.to_string_lossy(), text)?)
}

pub struct Stream(u32);

pub fn stdout() -> Stream {
    Stream(1)
}

pub fn stderr() -> Stream {
    Stream(2)
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(write_stream(self.0, bytes)?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct ExitCode(u8);

impl ExitCode {
    pub const SUCCESS: Self = Self(0);
    pub const FAILURE: Self = Self(1);
}

impl From<u8> for ExitCode {
    fn from(status: u8) -> Self {
        Self(status)
    }
}

impl Termination for ExitCode {
    fn report(self) -> std::process::ExitCode {
        set_exit_status(self.0);
        self.0.into()
    }
}

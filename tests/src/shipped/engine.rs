//! The npm package's WebAssembly module as a [`Server`]. `tests/shipped/pipe.mjs` hosts it in Node.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use redstep::{Bytes, Limits};

use crate::runner::{Identity, Server};

const HOST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shipped/pipe.mjs");

pub struct Shipped {
    node: Child,
    answers: BufReader<ChildStdout>,
    connections: u64,
}

impl Shipped {
    /// `module` is the path of `redstep.wasm`.
    pub fn start(module: &str, limits: Limits) -> Self {
        let Limits { data_bytes, value_bytes, reply_bytes, lua_bytes, script_budget, clients, .. } = limits;
        let limits = [data_bytes, value_bytes, reply_bytes, lua_bytes, script_budget, clients];
        let mut node = Command::new("node")
            .args([HOST, module])
            .args(limits.map(|limit| limit.to_string()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("node is on PATH");
        Self { answers: BufReader::new(node.stdout.take().expect("a pipe")), node, connections: 0 }
    }

    fn tell(&mut self, line: &str) {
        writeln!(self.node.stdin.as_ref().expect("a pipe"), "{line}").expect("Node is listening");
    }
}

impl Server for Shipped {
    fn is_redstep(&self) -> bool {
        true
    }

    fn connect(&mut self) -> Identity {
        let (connection, id) = (self.connections, self.connections + 1);
        let address = format!("127.0.0.1:{}", 50_000 + id);
        self.tell(&format!("connect {connection} {address}"));
        self.connections += 1;
        Identity { id, address }
    }

    fn send(&mut self, connection: usize, command: &[Bytes]) {
        let mut request = Vec::new();
        redstep::Reply::Array(command.iter().cloned().map(redstep::Reply::Bulk).collect())
            .encode(&mut request);
        self.tell(&format!("send {connection} {}", hex::encode(request)));
    }

    fn close(&mut self, connection: usize) {
        self.tell(&format!("close {connection}"));
    }

    fn advance(&mut self, milliseconds: u64) {
        self.tell(&format!("advance 0 {milliseconds}"));
    }

    fn receive(&mut self, connection: usize, into: &mut Vec<u8>) -> bool {
        self.tell(&format!("receive {connection}"));
        let mut line = String::new();
        self.answers.read_line(&mut line).expect("an answer");
        let (state, bytes) = line.split_once(' ').expect("Node is still running");
        into.extend(hex::decode(bytes.trim()).expect("hexadecimal"));
        state == "open"
    }
}

impl Drop for Shipped {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        _ = self.node.wait();
    }
}

//! A redis-server of the test's own, on loopback, with a clock that the test moves.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::fs::FileExt;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

/// Where the engine's clock starts too.
const START: u64 = 1_700_000_000_000;
const VERSION: &str = "version=8.8.";

/// Stops the server when dropped.
pub struct RedisProcess {
    pub port: u16,
    child: Child,
    clock: File,
    pub(super) now: u64,
    _directory: TempDir,
}

impl RedisProcess {
    pub fn start() -> Self {
        // Another process can take a free port before Redis binds it.
        (0..5).find_map(|_| Self::try_start()).expect("redis-server did not start")
    }

    fn try_start() -> Option<Self> {
        let directory = TempDir::new().unwrap();
        let (library, clock) = (directory.path().join("clock.so"), directory.path().join("clock"));
        fs::write(&library, include_bytes!(concat!(env!("OUT_DIR"), "/clock.so"))).unwrap();
        fs::write(&clock, START.to_ne_bytes()).unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let child = Command::new("redis-server")
            .args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""])
            .args(["--enable-debug-command", "local"])
            .current_dir(&directory)
            .env("LD_PRELOAD", library)
            .env("REDSTEP_CLOCK", &clock)
            // Lua's `<` and SORT ALPHA follow the locale.
            .env("LC_ALL", "C")
            .stdout(Stdio::piped())
            .spawn()
            .expect("redis-server must be on PATH; ./dev test installs it");
        let clock = File::options().write(true).open(clock).unwrap();
        let mut process = Self { port, child, clock, now: START, _directory: directory };
        let mut log = BufReader::new(process.child.stdout.take()?).lines().map_while(Result::ok);
        let version = log.find(|line| line.contains("version="))?;
        assert!(version.contains(VERSION), "the tests need Redis 8.8, but found: {version}");
        log.find(|line| line.contains("Ready to accept connections")).and(Some(process))
    }

    pub(super) fn advance(&mut self, milliseconds: u64) {
        self.now += milliseconds;
        self.clock.write_all_at(&self.now.to_ne_bytes(), 0).unwrap();
    }
}

impl Drop for RedisProcess {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

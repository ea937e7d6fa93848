//! Seeded runs: the same on every platform, and after any rewinding or replay.

use redstep_protocol::*;

use crate::page::{Page, SHOP, Screen};

/// Replies that could depend on a hasher, an address, the width of a pointer or the C library.
const COMMANDS: &[&str] = &[
    "SADD set # m# #0",
    "SPOP set",
    "SRANDMEMBER set -3",
    "HSET hash f# #",
    "HRANDFIELD hash 2 WITHVALUES",
    "SET k# # PX #00",
    "RANDOMKEY",
    "SCAN 0 COUNT 4",
    "KEYS *",
    "INCRBYFLOAT float 0.#",
    "ZADD zset #.1 m#",
    "BZPOPMIN zset 0.#1",
    "RPUSH jobs #",
    "BLPOP jobs 0.#1",
    "XADD stream MAXLEN 5 * n #",
    "MEMORY USAGE hash",
    "INCRBY stock #",
    r#"EVAL "return {math.random(1000), tostring({}), tostring(0/0), 2^53 + #, tostring(math.exp(#))}" 0"#,
    r#"EVAL "return cjson.encode({a=1, b={#}, c='x', dd=0.1, e#=true})" 0"#,
    r#"EVAL "return struct.pack('Bc0Lc0', 2, 'id', #, 'jobs-and-more')" 0"#,
    r##"FUNCTION LOAD "#!lua name=lib\nlocal n = 0 redis.register_function('next', function() n = n + 1 return n end)""##,
    "FCALL next 0",
    r#"EVAL "while true do end" 0"#,
    "SCRIPT KILL",
    "SCRIPT KILL",
];
const ACTIONS: usize = 300;
/// What the native build gave for seeds 1 to 3. A change means that old links may replay differently.
const DIGESTS: [u64; 3] = [15543363571408000402, 17319629651687082836, 6610335178097830880];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn request(&mut self) -> Request {
        match self.below(12) {
            0 => Request::StepClient(self.below(6) as u32),
            1 => Request::Advance(self.below(6000) as f64),
            2 => Request::Tick(self.below(300) as f64),
            _ => {
                let command = COMMANDS[self.below(COMMANDS.len())].replace("#!", "\0");
                let text = command.replace('#', &self.below(10).to_string()).replace('\0', "#!");
                Request::Type { console: self.below(3) as u32, text }
            }
        }
    }
}

/// A run, and what was on show after each of its steps.
fn seeded_run(seed: u32) -> (Page, Vec<Screen>) {
    let mut page = Page::lesson(SHOP);
    page.send(Request::Parameter { index: 1, value: 6.0 });
    page.send(Request::Seed(seed));
    let mut random = Random(seed.into());
    let mut screens = vec![page.screen.clone()];
    while screens.len() <= ACTIONS {
        page.start(random.request());
        if page.screen.status.length as usize == screens.len() {
            screens.push(page.screen.clone());
        }
    }
    (page, screens)
}

/// What is on show at a step, apart from what tells of later ones.
fn present(screen: &Screen) -> Screen {
    let status = Status { length: 0, can_step: true, ..screen.status.clone() };
    Screen { status, lanes: Vec::new(), timeline: Rows::default(), ..screen.clone() }
}

/// FNV-1a of what Redis did and said.
fn digest(screens: &[Screen]) -> u64 {
    let monitor = screens.iter().flat_map(|screen| &screen.monitor.rows).map(|line| &line.text);
    let consoles = screens.iter().flat_map(|screen| screen.lines.values()).flat_map(|lines| &lines.rows);
    let bytes = monitor.chain(consoles.map(|line| &line.text)).flat_map(|text| text.bytes());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

tests! {
    fn every_platform_gives_the_same_history() {
        assert_eq!([1, 2, 3].map(|seed| digest(&seeded_run(seed).1)), DIGESTS);
    }

    fn rewinding_and_replaying_change_nothing() {
        for seed in 4..7 {
            let (mut page, screens) = seeded_run(seed);
            let mut random = Random(seed.into());
            let backwards = (0..=ACTIONS).rev();
            for position in backwards.chain((0..100).map(|_| random.below(ACTIONS))).chain([ACTIONS]) {
                page.send(Request::Seek(position as u32));
                assert_eq!(present(&page.screen), present(&screens[position]), "seed {seed}, step {position}");
            }
            assert_eq!(Page::resume(Some(SHOP), &page.export(Format::Link)).screen, screens[ACTIONS]);
            page.send(Request::Reset);
            page.send(Request::RestoreBranch(0));
            assert_eq!(page.screen, screens[ACTIONS]);
        }
    }
}

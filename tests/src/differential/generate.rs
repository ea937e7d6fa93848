//! Random multi-client sequences, built from the syntax in the command table.

use fastrand::Rng;
use redstep::Bytes;
use redstep::console::split_line;
use redstep::console::syntax::{self, Part};
use redstep::table::{self, Command, Group};

use super::values::{KEYS, ODD, value};
use crate::transcript::Action;

const CLIENTS: &[&str] = &["A", "B", "C", "D"];
/// Stands for Redis's answer to the latest DUMP.
pub const REDIS_PAYLOAD: &str = "{dump}";
/// Stands for the other server's answer to it.
pub const OTHERS_PAYLOAD: &str = "{other's dump}";
const ACTIONS: usize = 300;
/// Runs the command that follows it from a script.
pub const THROUGH_SCRIPT: [&str; 2] = ["return redis.pcall(unpack(ARGV))", "return redis.call(unpack(ARGV))"];

/// The other commands of their groups report on the host, or change it.
const SERVER_COMMANDS: &str = "dbsize flushall flushdb swapdb time echo hello ping quit reset select monitor \
                               client|getname client|setname client|reply client|tracking client|caching \
                               client|trackinginfo client|getredir acl|setuser acl|getuser acl|deluser acl|list";
/// These answer with facts about Redis's own memory or files.
const NOT_COMPARABLE: &str = "object|refcount object|idletime object|freq function|dump function|restore \
                              function|stats script|debug wait waitaof";

/// Some data to start from, since few random commands create any.
const SETUP: &[&str] = &[
    "MSET v1 10 v2 hello",
    "RPUSH l1 1 2 a b a 10",
    "HSET h1 a 1 b 1.5 c x",
    "SADD s1 1 2 10",
    "SADD s2 a b 1 2",
    "ZADD z1 1 a 2 b 2 c 3 d",
    "ZADD z2 0 a 0 b 0 ab 0 1",
    "HSETEX h2 PX 2000 FIELDS 2 a 1 ab 2",
    "PFADD p1 a b c d e f g h i j k l",
    "GEOADD g1 116.4 39.9 a 116.41 39.91 b 116.39 39.92 c 121.47 31.23 d -179.9 70 1 2 48 2",
    "XADD x1 1-1 a 1",
    "XADD x1 2-1 b 2",
    "XGROUP CREATE x1 g1 0 MKSTREAM",
    "XREADGROUP GROUP g1 alice COUNT 2 STREAMS x1 >",
    "XGROUP CREATE x2 g1 $ MKSTREAM",
];
/// Makes small values cross the sizes at which Redis changes their encoding.
const SMALL_ENCODINGS: &str = "CONFIG SET list-max-listpack-size 6 set-max-intset-entries 4 set-max-listpack-entries 5 \
                               hash-max-listpack-entries 4 zset-max-listpack-entries 4 stream-node-max-entries 2 \
                               hll-sparse-max-bytes 60";
/// ACL DRYRUN tries commands against one of these.
const USERS: &[&str] = &[
    "ACL SETUSER u1 +@all %R~*1 %W~*2 &c1 &n?ws",
    "ACL SETUSER u1 +@all %W~*1 %R~*2 &c*",
    "ACL SETUSER u1 +@read +@pubsub ~*1 \"(+@write -@slow ~*2 &news)\"",
];
const VIEWS: &[&str] = &[
    "PTTL {}",
    "OBJECT ENCODING {}",
    "GET {}",
    "LRANGE {} 0 -1",
    "HGETALL {}",
    "HPTTL {} FIELDS 5 a b c d ab",
    "SMEMBERS {}",
    "ZRANGE {} 0 -1 WITHSCORES",
    "XINFO STREAM {} FULL",
];

/// The sequence for `seed`. It dwells on two groups of commands, or on the group named `focus`.
pub fn sequence(seed: u64, focus: Option<&str>) -> Vec<Action> {
    let mut rng = Rng::with_seed(seed);
    let commands = comparable_commands();
    let groups = [0, 1].map(|_| focus.unwrap_or(pick(&mut rng, &commands).group.name()));
    let focused: Vec<_> =
        commands.iter().copied().filter(|command| groups.contains(&command.group.name())).collect();
    assert!(!focused.is_empty(), "no group is called {}", groups[0]);

    let mut actions = Vec::from_iter((rng.u8(..3) == 0).then(|| send("A", SMALL_ENCODINGS)));
    actions.extend(SETUP.iter().filter(|_| rng.u8(..4) > 0).map(|line| send("A", line)));
    actions.push(send("A", USERS[rng.usize(..USERS.len())]));
    let observers: [&[(&str, &str)]; 5] = [
        &[("T", "HELLO 3"), ("T", "CLIENT TRACKING ON BCAST")],
        &[("B", "HELLO 3"), ("B", "CLIENT TRACKING ON")],
        &[("A", "HELLO 3")],
        &[("M", "MONITOR")],
        &[("N", "CONFIG SET notify-keyspace-events KAn"), ("N", "PSUBSCRIBE __key*__:*")],
    ];
    actions.extend(
        observers.iter().filter(|_| rng.bool()).copied().flatten().map(|(client, line)| send(client, line)),
    );
    for _ in 0..ACTIONS {
        let client = pick(&mut rng, CLIENTS);
        if rng.u16(..400) == 0 {
            // No key fits, so both servers evict every key that has an expiry.
            let settings = ["maxmemory-policy volatile-random maxmemory 1", "maxmemory 0"];
            actions.extend(settings.map(|settings| send("Z", &format!("CONFIG SET {settings}"))));
        }
        actions.push(match rng.u8(..100) {
            // No sum of these lands exactly on a timeout, which the engine ends a millisecond sooner.
            0..2 => Action::Advance { milliseconds: pick(&mut rng, &[101, 1009]) },
            2..4 => Action::Close { client: client.into() },
            4 => send(client, "MULTI"),
            5..8 => send(client, "EXEC"),
            8 => send(client, &format!("WATCH {}", pick(&mut rng, KEYS))),
            9..12 => send(client, pick(&mut rng, SETUP)),
            roll => {
                let command = pick(&mut rng, if roll < 30 { &commands } else { &focused });
                Action::Send { client: client.into(), command: words(&mut rng, command) }
            }
        });
    }
    let views = |key| VIEWS.iter().map(move |view| send("Z", &view.replace("{}", key)));
    actions.extend(KEYS.iter().copied().flat_map(views));
    // Then the servers exchange their data, where no monitor shows the payloads.
    actions.extend(CLIENTS.iter().chain(&["M"]).map(|&client| Action::Close { client: client.into() }));
    for key in KEYS.iter().copied().filter(|_| rng.u8(..3) == 0) {
        let restore = format!("RESTORE {key} 0 \"{OTHERS_PAYLOAD}\" REPLACE");
        actions
            .extend([send("Z", &format!("DUMP {key}")), send("Z", &restore)].into_iter().chain(views(key)));
    }
    actions
}

/// Asks for the ACL categories of every command, and for how a call of it uses its keys.
pub fn table_questions() -> Vec<Action> {
    const CATEGORIES: &str = "return redis.call('command', 'info', ARGV[1])[1][7]";
    let (mut rng, mut actions) = (Rng::with_seed(0), Vec::new());
    // Redis has no subcommands of DEBUG in its table.
    for command in leaves().filter(|command| !command.name.starts_with("debug|")) {
        actions.push(send("A", &format!("EVAL \"{CATEGORIES}\" 0 {}", command.name)));
        for _ in 0..if command.syntax.contains('[') { 4 } else { 1 } {
            let mut writer =
                Writer { list_length: rng.usize(1..=3), rng: &mut rng, command, arguments: Vec::new() };
            writer.write(&syntax::parse(command.syntax));
            let words =
                ["COMMAND", "GETKEYSANDFLAGS"].into_iter().chain(command.name.split('|')).map(Bytes::from);
            let command = words.chain(writer.arguments.into_iter().map(Bytes::from)).collect();
            actions.push(Action::Send { client: "A".into(), command });
        }
    }
    actions
}

fn leaves() -> impl Iterator<Item = &'static Command> {
    table::all().flat_map(|command| match command.subcommands {
        [] => std::slice::from_ref(command),
        subcommands => subcommands,
    })
}

fn comparable_commands() -> Vec<&'static Command> {
    let is_in = |list: &str, command: &Command| list.split(' ').any(|name| name == command.name);
    let is_comparable = |command: &&Command| match command.group {
        Group::Server | Group::Connection => is_in(SERVER_COMMANDS, command),
        _ => !is_in(NOT_COMPARABLE, command) && !command.name.ends_with("|help"),
    };
    leaves().filter(is_comparable).collect()
}

fn send(client: &str, line: &str) -> Action {
    Action::Send { client: client.into(), command: split_line(line).expect("a well-quoted line") }
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

/// A call of `command`; one in five is spoilt.
fn words(rng: &mut Rng, command: &Command) -> Vec<Bytes> {
    let parts = syntax::parse(command.syntax);
    let mut writer = Writer { list_length: rng.usize(1..=3), rng, command, arguments: Vec::new() };
    writer.write(&parts);
    if writer.rng.u8(..5) == 0 {
        writer.spoil(&parts);
    }
    let Writer { rng, arguments, .. } = writer;
    let script = ["EVAL", pick(rng, &THROUGH_SCRIPT), "0"];
    let script = if rng.u8(..12) == 0 && command.group != Group::Scripting { &script[..] } else { &[] };
    let wrapper = if rng.u8(..16) == 0 { &["ACL", "DRYRUN", "u1"] } else { script };
    let name = if rng.bool() { command.title() } else { command.title().to_lowercase() };
    wrapper
        .iter()
        .copied()
        .chain(name.split(' '))
        .chain(arguments.iter().map(String::as_str))
        .map(Bytes::from)
        .collect()
}

struct Writer<'a> {
    rng: &'a mut Rng,
    command: &'a Command,
    /// All the lists of one call are equally long, as `numkeys`, WEIGHTS and STREAMS need.
    list_length: usize,
    arguments: Vec<String>,
}

impl Writer<'_> {
    fn write(&mut self, parts: &[Part]) {
        for part in parts {
            match part {
                Part::Keyword(word) => self.arguments.push((*word).into()),
                Part::Value("numkeys" | "numfields" | "numids") => {
                    self.arguments.push(self.list_length.to_string())
                }
                Part::Value(name) => self.arguments.push(value(self.rng, self.command, name)),
                Part::Group { optional, repeats, choices, .. } => {
                    let times = match (optional, repeats) {
                        (_, true) => self.list_length - usize::from(*optional),
                        (true, false) => usize::from(self.rng.u8(..5) < 2),
                        (false, false) => 1,
                    };
                    for _ in 0..times {
                        let choice = self.rng.usize(..choices.len());
                        self.write(&choices[choice]);
                    }
                }
            }
        }
    }

    fn spoil(&mut self, parts: &[Part]) {
        let count = self.arguments.len();
        let at = self.rng.usize(..count.max(1));
        match self.rng.u8(..8) {
            _ if count == 0 => self.arguments.push(pick(self.rng, ODD).into()),
            0 => drop(self.arguments.remove(at)),
            1 => self.arguments.truncate(at),
            2 => self.arguments.swap(at, self.rng.usize(..count)),
            3 => self.arguments.insert(at + 1, pick(self.rng, ODD).into()),
            // Repeats an option, or adds one that conflicts.
            4 => {
                let from = self.rng.usize(..parts.len());
                self.write(&parts[from..]);
            }
            _ => self.arguments[at] = pick(self.rng, ODD).into(),
        }
    }
}

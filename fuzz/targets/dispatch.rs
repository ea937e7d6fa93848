#![no_main]

use std::sync::LazyLock;
use std::time::Duration;

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use redstep::{Bytes, ClientId, Engine, Event, Reply, table};

const SETUP: [&str; 8] = [
    "SET string 10 EX 100",
    "RPUSH list 3 1 2",
    "HSET hash a 1 b x",
    "SADD set 1 2 3",
    "ZADD zset 1 a 2 b",
    "XADD stream 1-1 a 1",
    "XGROUP CREATE stream a 0",
    "XREADGROUP GROUP a b STREAMS stream >",
];
const WORDS: &str = "string list hash set zset stream none a b 0 1 2 3 -1 -2 0.5 (1 [a - + * $ > ~ 1-1 0-0 inf -inf nan \
    1e308 u8 i64 #1 2147483648 4294967296 9223372036854775807 -9223372036854775808 18446744073709551615 \
    return(redis.call(unpack(ARGV))) repeat;until(false)";

/// Each command's name, and the options that its syntax mentions.
static COMMANDS: LazyLock<Vec<(Vec<&str>, Vec<&str>)>> = LazyLock::new(|| {
    let is_option = |word: &&str| !word.is_empty() && word.bytes().all(|byte| !byte.is_ascii_lowercase());
    let describe = |command: &table::Command| {
        let options = command.syntax.split([' ', '[', ']', '|', '<', '>', '.']).filter(is_option);
        (command.name.split('|').collect(), options.collect())
    };
    table::all().flat_map(|command| command.subcommands.iter().chain([command])).map(describe).collect()
});

fn command(input: &mut Unstructured) -> Result<Vec<Bytes>> {
    static COMMON: LazyLock<Vec<&str>> = LazyLock::new(|| WORDS.split(' ').collect());
    let (name, options) = input.choose(&COMMANDS)?;
    let mut argv: Vec<Bytes> = name.iter().map(|&word| word.into()).collect();
    for _ in 0..input.int_in_range(0..=9)? {
        argv.push(match input.int_in_range(0..=7)? {
            0 => {
                let length = input.int_in_range(0..=24)?;
                input.bytes(length)?.into()
            }
            1 | 2 if !options.is_empty() => (*input.choose(options)?).into(),
            _ => (*input.choose(&COMMON)?).into(),
        });
    }
    Ok(argv)
}

fn play(engine: &mut Engine, clients: &[ClientId], input: &mut Unstructured) -> Result<()> {
    while !input.is_empty() {
        let client = *input.choose(clients)?;
        match input.int_in_range(0..=31)? {
            0 => engine.disconnect(client),
            1 => engine.advance(Duration::from_millis(input.arbitrary::<u32>()?.into())),
            2..=5 => {
                let script = ["EVAL", "return redis.pcall(unpack(ARGV))", "0"].map(Bytes::from);
                engine.execute(client, &[&script[..], &command(input)?].concat())
            }
            _ => engine.execute(client, &command(input)?),
        };
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut engine = redstep_fuzz::engine();
    let clients = [(); 3].map(|()| engine.connect().unwrap());
    for line in SETUP {
        engine.execute(clients[0], &line.split(' ').map(Bytes::from).collect::<Vec<_>>());
    }
    _ = play(&mut engine, &clients, &mut Unstructured::new(bytes));

    // Whatever happened, the next command is answered.
    clients.iter().for_each(|&client| _ = engine.disconnect(client));
    engine.stop_script();
    let Ok(client) = engine.connect() else { return };
    let pong = Event::Reply { client, reply: Reply::Status("PONG".into()) };
    assert_eq!(engine.execute(client, &["PING".into()]), [pong]);
});

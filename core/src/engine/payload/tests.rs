//! Payloads that no server wrote. Real ones are exchanged with Redis by the differential test.

use std::time::Duration;

use super::packed::Listpack;
use super::writer::Writer;
use crate::{Bytes, ClientId, Engine, Event, Limits, Reply};

const SETUP: &[&str] = &[
    "SET string 70000",
    "RPUSH list a 300 -5000 9000000000",
    "SADD intset 1 70000",
    "SADD set a b",
    "ZADD zset 1.5 a inf b",
    "HSETEX hash EX 5 FIELDS 2 a 1 b 2",
    "CONFIG SET hash-max-listpack-entries 1 zset-max-listpack-entries 1 stream-node-max-entries 2",
    "ZADD skiplist 1.5 a 2 b",
    "HSETEX table EX 5 FIELDS 2 a 1 b 2",
    "XADD stream 1-1 a 1",
    "XADD stream 1-2 b 2 c 3",
    "XADD stream 2-1 a 4",
    "XADD stream IDMP p 1 * a 5",
    "XGROUP CREATE stream g 0",
    "XREADGROUP GROUP g alice COUNT 3 STREAMS stream >",
    "XNACK stream g FAIL IDS 1 1-1",
    "XDEL stream 1-2",
];
/// These lean on what a sound value promises.
const USES: &[&str] = &[
    "DUMP k",
    "SORT k ALPHA",
    "ZPOPMIN k",
    "HTTL k FIELDS 1 a",
    "HGETALL k",
    "XINFO STREAM k FULL",
    "XINFO CONSUMERS k g",
    "XPENDING k g - + 9",
    "XREADGROUP GROUP g bob CLAIM 1 BLOCK 1 STREAMS k >",
    "XNACK k g SILENT IDS 1 2-1",
    "XAUTOCLAIM k g bob 0 0",
    "XADD k IDMP p 2 * a 1",
    "XTRIM k MINID 2 ACKED",
    "XTRIM k MAXLEN 0 DELREF",
];

fn run(engine: &mut Engine, client: ClientId, line: &str, payload: Option<&[u8]>) -> Option<Reply> {
    let argv: Vec<Bytes> = line.split(' ').map(Bytes::from).chain(payload.map(Bytes::from)).collect();
    match engine.execute(client, &argv).into_iter().next()? {
        Event::Reply { reply, .. } => Some(reply),
        _ => None,
    }
}

fn sealed(body: &[u8]) -> Vec<u8> {
    let mut writer = Writer::default();
    writer.raw(body);
    writer.finish()
}

#[test]
fn a_damaged_payload_is_refused_or_gives_a_sound_value() {
    let mut engine = Engine::new(1);
    let client = engine.connect().unwrap();
    SETUP
        .iter()
        .for_each(|line| assert!(!matches!(run(&mut engine, client, line, None), Some(Reply::Error(_)))));
    let (mut accepted, mut refused) = (0, 0);
    for key in ["string", "list", "intset", "set", "zset", "hash", "skiplist", "table", "stream"] {
        let Some(Reply::Bulk(payload)) = run(&mut engine, client, &format!("DUMP {key}"), None) else {
            panic!()
        };
        let body = super::open(&payload).unwrap();
        for at in 0..body.len() {
            let with = |bytes: &[u8]| [&body[..at], bytes, &body[at + 1..]].concat();
            let changed = [0, 0x7f, 0x80, 0xc3, 0xff, body[at] ^ 1, body[at] ^ 2].map(|byte| with(&[byte]));
            let resized = [body[..at].to_vec(), with(&[]), with(b"\x81\xff\xff\xff\xff\xff\xff\xff\xff")];
            for damaged in changed.iter().chain(&resized) {
                let mut engine = engine.clone();
                if run(&mut engine, client, "RESTORE k 0", Some(&sealed(damaged))) != Some(Reply::ok()) {
                    refused += 1;
                    continue;
                }
                accepted += 1;
                for line in USES {
                    run(&mut engine, client, line, None);
                    engine.advance(Duration::from_millis(1));
                }
                engine.advance(Duration::from_secs(100_000));
                run(&mut engine, client, "DEL k", None);
            }
        }
    }
    assert!(accepted > 500 && refused > 500, "{accepted} accepted, {refused} refused");
}

#[test]
fn a_small_payload_cannot_take_more_than_the_data_limit() {
    // A list of a million zeros: the first is literal, and the rest repeat it, 132 at a time.
    const REPEATS: usize = 8000;
    let listpack = Listpack::of(&vec![Bytes::from("0"); 1 + 132 * REPEATS]);
    let packed = [&[7], &listpack[..8], &[0xe0, 255, 1].repeat(REPEATS), &[0, 0xff]].concat();
    let mut writer = Writer::default();
    writer.raw(&[18, 1, 2, 0xc3]);
    writer.count(packed.len());
    writer.count(listpack.len());
    writer.raw(&packed);
    let payload = writer.finish();
    // One limit is too small for the expanded bytes, and the other for the list.
    for data_bytes in [1 << 20, 4 << 20] {
        let mut engine = Engine::with_limits(1, Limits { data_bytes, ..Limits::default() });
        let client = engine.connect().unwrap();
        let refusal = format!("REDSTEP the stored data would exceed Redstep's limit of {data_bytes} bytes");
        assert_eq!(
            run(&mut engine, client, "RESTORE k 0", Some(&payload)),
            Some(Reply::Error(refusal.into()))
        );
    }
}

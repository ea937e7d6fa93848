//! The parts of DEBUG that the test suites of Redis and its clients lean on.

use std::hash::{Hash, Hasher};

use sha1_smol::Sha1;

use super::prelude::*;
use crate::engine::context::Origin;
use crate::engine::slowlog::WORK_PER_MICROSECOND;

const GROUP: Group = Group::Server;
const FLAGS: u32 = ADMIN | NOSCRIPT | ANY_TIME;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[GROUP.container("debug", &[
    GROUP.command("debug|protocol", 3, FLAGS, Sees::History, protocol).syntax("type")
        .about("Give a sample reply of one RESP3 type.", "返回某种 RESP3 类型的示例回复。"),
    GROUP.command("debug|set-disable-deny-scripts", 3, FLAGS, Sees::History, allow_in_scripts).syntax("0|1")
        .about("With 1, let scripts call DEBUG.", "设为 1 时，允许脚本调用 DEBUG。"),
    GROUP.command("debug|sleep", 3, FLAGS, Sees::History, sleep).syntax("seconds")
        .about("Keep this connection waiting. Others go on.", "让当前连接等待一段时间，其他连接不受影响。"),
    GROUP.command("debug|digest-value", -2, FLAGS, Sees::History, digest_values).syntax("[key [key ...]]")
        .about("Hash values as they are stored, to see whether they change.", "计算值的摘要，用来判断它是否变化。"),
    ignored("debug|reload", -2).syntax("[option [option ...]]"),
    ignored("debug|set-active-expire", 3).syntax("0|1"),
    ignored("debug|dict-resizing", 3).syntax("0|1"),
    ignored("debug|quicklist-packed-threshold", 3).syntax("size"),
    ignored("debug|replybuffer", 4).syntax("setting value"),
    GROUP.help("debug|help"),
]).about("Help test suites along.", "供测试套件使用的辅助命令。")];

/// These act on machinery that Redis has and Redstep has not, and leave the data as it is.
const fn ignored(name: &'static str, arity: i8) -> Command {
    GROUP
        .command(name, arity, FLAGS, Sees::Keys, |_, _| Ok(Reply::ok()))
        .about("Accepted, and does nothing.", "接受该命令，但不做任何事。")
}

fn allow_in_scripts(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    ctx.engine.config.scripts_may_debug = !args.next()?.is("0");
    Ok(Reply::ok())
}

fn protocol(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let numbers = || (0..3).map(Reply::Integer);
    Ok(match &args.next()?.to_ascii_lowercase()[..] {
        b"string" => Reply::bulk("Hello World"),
        b"integer" => Reply::Integer(12345),
        b"double" => Reply::Double(3141.0 / 1000.0),
        b"bignum" => Reply::BigNumber("1234567999999999999999999999999999999".into()),
        b"null" => Reply::Null,
        b"array" => Reply::Array(numbers().collect()),
        b"set" => Reply::Set(numbers().collect()),
        b"map" => Reply::Map(numbers().zip([false, true, false].map(Reply::Boolean)).collect()),
        b"attrib" => Reply::bulk("Some real reply following the attribute"),
        b"push" if !ctx.resp3() || ctx.origin == Origin::Script => {
            return Err("ERR RESP2 is not supported by this command".into());
        }
        b"push" => Reply::Frames(vec![
            Reply::bulk("Some real reply following the push reply"),
            Reply::Push(vec![Reply::bulk("server-cpu-usage"), Reply::Integer(42)]),
        ]),
        b"verbatim" => Reply::text("This is a verbatim\nstring".into()),
        b"true" => Reply::Boolean(true),
        b"false" => Reply::Boolean(false),
        _ => {
            return Err("ERR Wrong protocol type name. Please use one of the following: \
                        string|integer|double|bignum|null|array|set|map|attrib|push|verbatim|true|false"
                .into());
        }
    })
}

fn sleep(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    // As in Redis, a time that makes no sense counts as none.
    if let Ok(Some(deadline)) = ctx.deadline_in_seconds(args.next()?) {
        ctx.work += (deadline - ctx.now()).min(u32::MAX.into()) * 1000 * WORK_PER_MICROSECOND;
        ctx.block(&[], Awaited::List, Some(deadline))?;
    }
    Ok(Reply::ok())
}

fn digest_values(ctx: &mut Context, args: Args) -> Result<Reply> {
    let entries = args.rest().iter().filter_map(|key| ctx.entry(key));
    ctx.charge_ahead(entries.map(|entry| entry.bytes).sum())?;
    Ok(Reply::array(args.rest().iter().map(|key| {
        let Some(entry) = ctx.entry(key) else { return Reply::status(&"0".repeat(40)) };
        let mut digest = Digest(Sha1::new());
        (&entry.value, entry.expires_at.is_some()).hash(&mut digest);
        Reply::status(&digest.0.digest().to_string())
    })))
}

struct Digest(Sha1);

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    /// Lengths and enum tags must hash alike with 32-bit and 64-bit pointers.
    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn finish(&self) -> u64 {
        self.0.digest().bytes().iter().fold(0, |hash, &byte| hash << 8 | u64::from(byte))
    }
}

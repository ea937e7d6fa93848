//! Commands for keys of any type.

use super::connection::database_index;
use super::prelude::*;
use crate::engine::database::Entry;
use crate::engine::eviction::Ranking;
use crate::engine::glob;

const GROUP: Group = Group::Generic;
const SAME_KEY: CommandError = CommandError::new("ERR source and destination objects are the same");

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("del", -2, WRITE, Sees::Keys, del).keys(1, -1, 1).syntax("key [key ...]")
        .about("Delete keys, and count those that existed.", "删除键，返回实际删除的数量。"),
    GROUP.command("unlink", -2, WRITE | FAST, Sees::Keys, del).keys(1, -1, 1).syntax("key [key ...]")
        .about("Delete keys, as DEL does.", "删除键，效果与 DEL 相同。"),
    GROUP.command("exists", -2, READONLY | FAST, Sees::Keys, exists).keys(1, -1, 1).syntax("key [key ...]")
        .about("Count how many of these keys exist.", "统计这些键里有几个存在。"),
    GROUP.command("touch", -2, READONLY | FAST, Sees::Keys, exists).keys(1, -1, 1).syntax("key [key ...]")
        .about("Mark keys as just used, and count those that exist.", "把键标记为刚被访问过，返回存在的数量。"),
    GROUP.command("type", 2, READONLY | FAST, Sees::Keys, key_type).key().syntax("key")
        .about("Say what a key holds.", "返回键的类型。"),
    GROUP.command("keys", 2, READONLY | DANGEROUS, Sees::Keyspace, keys).syntax("pattern")
        .about("List every key that matches a pattern.", "列出所有匹配模式的键。"),
    GROUP.command("randomkey", 1, READONLY, Sees::Keyspace, randomkey)
        .about("Pick a key at random.", "随机选取一个键。"),
    GROUP.command("rename", 3, WRITE, Sees::Keys, |ctx, args| rename(ctx, args, true).map(|_| Reply::ok())).keys(1, 2, 1).syntax("key newkey")
        .about("Rename a key, replacing any key of the new name.", "重命名键，并覆盖同名的键。"),
    GROUP.command("renamenx", 3, WRITE | FAST, Sees::Keys, |ctx, args| rename(ctx, args, false).map(Reply::from)).keys(1, 2, 1).syntax("key newkey")
        .about("Rename a key unless the new name is taken.", "仅在新名字未被占用时重命名键。"),
    GROUP.command("copy", -3, WRITE | DENYOOM, Sees::Keys, copy).keys(1, 2, 1).syntax("source destination [DB destination-db] [REPLACE]")
        .about("Copy a key with its expiry.", "复制键及其过期时间。"),
    GROUP.command("move", 3, WRITE | FAST, Sees::Keys, move_key).key().syntax("key db")
        .about("Move a key to another database.", "把键移到另一个数据库。"),
    GROUP.container("object", &[
        GROUP.command("object|encoding", 3, READONLY, Sees::History, encoding).keys(2, 2, 1).syntax("key")
            .about("Say how Redis would lay the value out.", "返回 Redis 存储这个值所用的编码。"),
        GROUP.command("object|refcount", 3, READONLY, Sees::History, |ctx, mut args| Ok(ctx.entry(args.next()?).map(|_| 1_i64).into()))
            .keys(2, 2, 1).syntax("key")
            .about("Count the references to a value, which is always 1.", "返回值的引用计数，始终为 1。"),
        GROUP.command("object|idletime", 3, READONLY, Sees::History, idle_time).keys(2, 2, 1).syntax("key")
            .about("Give the seconds since a key was last used.", "返回键自上次被访问以来的秒数。"),
        GROUP.command("object|freq", 3, READONLY, Sees::History, frequency).keys(2, 2, 1).syntax("key")
            .about("Give the counter that the LFU policies evict by.", "返回 LFU 淘汰策略所依据的访问计数。"),
        GROUP.help("object|help"),
    ]).about("Look at how a value is stored.", "查看值的存储方式。"),
    Group::Server.container("memory", &[
        Group::Server.command("memory|usage", -3, READONLY, Sees::History, memory_usage).keys(2, 2, 1).syntax("key [SAMPLES count]")
            .about("Give the bytes that a key counts for in Redstep.", "返回键在 Redstep 中占用的字节数。"),
        Group::Server.help("memory|help"),
    ]).about("Look at memory use.", "查看内存使用情况。"),
];

fn del(ctx: &mut Context, args: Args) -> Result<Reply> {
    Ok(args.rest().iter().filter(|key| ctx.delete(key)).count().into())
}

fn exists(ctx: &mut Context, args: Args) -> Result<Reply> {
    Ok(args.rest().iter().filter_map(|key| ctx.entry(key)).count().into())
}

fn key_type(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    Ok(Reply::status(ctx.entry(args.next()?).map_or("none", |entry| entry.value.type_name())))
}

fn keys(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let pattern = args.next()?;
    ctx.charge(ctx.database().entries().len().saturating_mul(8));
    let keys = ctx.database().entries().iter().map(|(key, _)| key);
    Ok(Reply::array(keys.filter(|key| pattern.is("*") || glob::matches(pattern, key))))
}

fn randomkey(ctx: &mut Context, _: Args) -> Result<Reply> {
    let count = ctx.database().entries().len();
    let position = ctx.engine.random.draw(count);
    Ok(ctx.database().entries().nth(position).map(|(key, _)| key).into())
}

/// Puts an entry at a key that counts as new even if it was taken.
fn place(ctx: &mut Context, key: &Bytes, entry: Entry) {
    ctx.remove(key);
    ctx.insert(key, entry.value, entry.expires_at);
}

fn rename(ctx: &mut Context, mut args: Args, replace: bool) -> Result<bool> {
    let (from, to) = (args.next()?, args.next()?);
    let entry = ctx.entry(from).cloned().ok_or(NO_SUCH_KEY)?;
    if from == to || (!replace && ctx.entry(to).is_some()) {
        return Ok(false);
    }
    ctx.reserve(to.len().saturating_sub(from.len()) as u64)?;
    ctx.remove(from);
    place(ctx, to, entry);
    ctx.changed(Class::Generic, "rename_from", from, 0);
    ctx.changed(Class::Generic, "rename_to", to, 1);
    Ok(true)
}

fn parse_database(args: &mut Args) -> Result<usize> {
    database_index(args.integer_between(i32::MIN.into(), i32::MAX.into())?)
}

fn in_database<T>(ctx: &mut Context, db: usize, act: impl FnOnce(&mut Context) -> T) -> T {
    let own = std::mem::replace(&mut ctx.db, db);
    let result = act(ctx);
    ctx.db = own;
    result
}

fn copy(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (from, to) = (args.next()?, args.next()?);
    let (mut db, mut replace) = (ctx.db, false);
    while !args.is_empty() {
        if args.eat("replace") {
            replace = true;
        } else if args.eat_with("db", 1) {
            db = parse_database(&mut args)?;
        } else {
            return Err(SYNTAX);
        }
    }
    if db == ctx.db && from == to {
        return Err(SAME_KEY);
    }
    let is_free = replace || ctx.engine.databases[db].get(to).is_none();
    let Some(entry) = ctx.entry(from).filter(|_| is_free).cloned() else { return Ok(false.into()) };
    ctx.reserve(entry.bytes)?;
    // The copy shares its contents until one side changes, and that costs as much as copying now.
    ctx.charge((entry.bytes / 8) as usize);
    in_database(ctx, db, |ctx| {
        place(ctx, to, entry);
        ctx.changed(Class::Generic, "copy_to", to, 1);
    });
    Ok(true.into())
}

fn move_key(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, db) = (args.next()?, parse_database(&mut args)?);
    if db == ctx.db {
        return Err(SAME_KEY);
    }
    let is_free = ctx.engine.databases[db].get(key).is_none();
    let Some(entry) = is_free.then(|| ctx.remove(key)).flatten() else { return Ok(false.into()) };
    in_database(ctx, db, |ctx| place(ctx, key, entry));
    ctx.changed(Class::Generic, "move_from", key, 0);
    in_database(ctx, db, |ctx| ctx.changed(Class::Generic, "move_to", key, 1));
    Ok(true.into())
}

fn encoding(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    /// Redis embeds a string when it fits in one cache line with its key and their headers.
    const EMBEDDED_BYTES: u64 = 41;
    let key = args.next()?;
    let encoding = ctx.entry(key).map(|entry| entry.value.stored()).map(|stored| match stored.encoding() {
        "embstr" if key.len() as u64 + stored.bytes() > EMBEDDED_BYTES => "raw",
        encoding => encoding,
    });
    Ok(encoding.map(Reply::bulk).into())
}

/// Redis keeps either a time or a counter with each key, as the policy needs.
fn untracked(reason: &str) -> CommandError {
    format!(
        "ERR An LFU maxmemory policy is {reason} not tracked. Please note that when switching between policies at \
         runtime LRU and LFU data will take some time to adjust."
    )
    .into()
}

fn idle_time(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let Some(entry) = ctx.entry(args.next()?) else { return Ok(Reply::Nil) };
    match ctx.engine.policy().ranking {
        Ranking::Frequency => Err(untracked("selected, idle time")),
        _ => Ok(ctx.engine.idle_seconds(entry.usage).into()),
    }
}

fn frequency(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let Some(entry) = ctx.entry(args.next()?) else { return Ok(Reply::Nil) };
    match ctx.engine.policy().ranking {
        Ranking::Frequency => Ok(Reply::Integer(ctx.engine.frequency(entry.usage).into())),
        _ => Err(untracked("not selected, access frequency")),
    }
}

fn memory_usage(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    while !args.is_empty() {
        if !args.eat_with("samples", 1) || args.integer()? < 0 {
            return Err(SYNTAX);
        }
    }
    Ok(ctx.entry(key).map(|entry| entry.bytes).into())
}

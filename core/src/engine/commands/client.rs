//! CLIENT and its subcommands.

use super::prelude::*;
use super::tracking;
use crate::engine::client::{Client, Replies};
use crate::engine::number::parse_integer;
use crate::engine::pubsub::Topic;
use crate::engine::tracking::Mode;
use crate::{ClientId, Engine};

const GROUP: Group = Group::Connection;
const OWN: u32 = NOSCRIPT | ANY_TIME;
const OTHERS: u32 = OWN | ADMIN;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[GROUP.container("client", &[
    GROUP.command("client|id", 2, OWN, Sees::Identity, |ctx, _| Ok(ctx.client.number().into()))
        .about("Give this connection's number.", "返回当前连接的编号。"),
    GROUP.command("client|getname", 2, OWN, Sees::Keys, getname)
        .about("Give this connection's name.", "返回当前连接的名字。"),
    GROUP.command("client|setname", 3, OWN, Sees::Keys, |ctx, mut args| set_name(ctx, args.next()?)).syntax("connection-name")
        .about("Name this connection.", "给当前连接命名。"),
    GROUP.command("client|setinfo", 4, OWN, Sees::Keys, setinfo).syntax("LIB-NAME libname|LIB-VER libver")
        .about("Say which client library this is.", "登记所用的客户端库。"),
    GROUP.command("client|info", 2, OWN, Sees::History, |ctx, _| Ok(listing(ctx.engine, &[ctx.client])))
        .about("Describe this connection.", "描述当前连接。"),
    GROUP.command("client|list", -2, OTHERS, Sees::History, list)
        .syntax("[TYPE NORMAL|MASTER|REPLICA|PUBSUB] [ID client-id [client-id ...]]")
        .about("Describe the connections.", "列出所有连接。"),
    GROUP.command("client|kill", -3, OTHERS, Sees::History, kill)
        .syntax("[ID client-id] [TYPE NORMAL|MASTER|REPLICA|PUBSUB] [USER username] [ADDR ip:port] [LADDR ip:port] \
                 [SKIPME YES|NO] [MAXAGE maxage]")
        .about("Close the connections that match.", "关闭符合条件的连接。"),
    GROUP.command("client|reply", 3, OWN, Sees::Keys, reply).syntax("ON|OFF|SKIP")
        .about("Turn this connection's replies on or off.", "开启或关闭当前连接的回复。"),
    GROUP.command("client|unblock", -3, OTHERS, Sees::Identity, unblock).syntax("client-id [TIMEOUT|ERROR]")
        .about("End another connection's wait.", "结束另一个连接的阻塞等待。"),
    GROUP.command("client|no-evict", 3, OTHERS, Sees::Keys, |ctx, args| switch(&mut ctx.connection()?.no_evict, args)).syntax("ON|OFF")
        .about("Set a flag that CLIENT LIST shows as e.", "设置标志，CLIENT LIST 中显示为 e。"),
    GROUP.command("client|no-touch", 3, OWN, Sees::Keys, |ctx, args| switch(&mut ctx.connection()?.no_touch, args)).syntax("ON|OFF")
        .about("Keep this connection's commands from counting as uses of keys.", "让当前连接的命令不计入键的访问记录。"),
    GROUP.command("client|pause", -3, OTHERS, Sees::Server, pause).syntax("timeout [WRITE|ALL]")
        .about("Make all commands, or only writes, wait for some milliseconds.", "让所有命令或仅写命令等待若干毫秒。"),
    GROUP.command("client|unpause", 2, OTHERS, Sees::Server, unpause)
        .about("End a pause of writes early.", "提前结束对写命令的暂停。"),
    GROUP.command("client|tracking", -3, OWN, Sees::Depends(reveals::tracking), tracking::tracking)
        .syntax("ON|OFF [REDIRECT client-id] [PREFIX prefix [PREFIX prefix ...]] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]")
        .about("Be told when keys that this connection may have cached change.", "开启客户端缓存：读过的键发生变化时收到通知。"),
    GROUP.command("client|caching", 3, OWN, Sees::Keys, tracking::caching).syntax("YES|NO")
        .about("Say whether the keys of the next command are tracked.", "指定是否跟踪下一条命令读取的键。"),
    GROUP.command("client|getredir", 2, OWN, Sees::Identity, tracking::redirect)
        .about("Give the connection that gets this one's invalidations.", "返回替当前连接接收失效通知的连接编号。"),
    GROUP.command("client|trackinginfo", 2, OWN, Sees::Identity, tracking::info)
        .about("Describe this connection's tracking.", "查看当前连接的键跟踪设置。"),
    GROUP.help("client|help"),
]).about("Inspect and manage connections.", "查看和管理连接。")];

fn getname(ctx: &mut Context, _: Args) -> Result<Reply> {
    Ok(Some(&ctx.connection()?.name).filter(|name| !name.is_empty()).into())
}

/// CLIENT LIST separates its fields with spaces, so they may hold none.
fn check_label(label: &Bytes, what: &[u8]) -> Result<Bytes> {
    if label.iter().all(u8::is_ascii_graphic) {
        Ok(label.clone())
    } else {
        Err(CommandError::quoting("ERR {} cannot contain spaces, newlines or special characters.", &[what]))
    }
}

pub(super) fn check_name(name: &Bytes) -> Result<Bytes> {
    check_label(name, b"Client names")
}

fn set_name(ctx: &mut Context, name: &Bytes) -> Result<Reply> {
    ctx.connection()?.name = check_name(name)?;
    Ok(Reply::ok())
}

fn setinfo(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (attribute, client) = (args.next()?, ctx.connection()?);
    let field = match attribute {
        _ if attribute.is("lib-name") => &mut client.library_name,
        _ if attribute.is("lib-ver") => &mut client.library_version,
        _ => return Err(CommandError::quoting("ERR Unrecognized option '{}'", &[attribute])),
    };
    *field = check_label(args.next()?, attribute)?;
    Ok(Reply::ok())
}

fn switch(flag: &mut bool, mut args: Args) -> Result<Reply> {
    *flag = args.choose(&[("on", true), ("off", false)]).ok_or(SYNTAX)?;
    Ok(Reply::ok())
}

fn reply(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let mode = args
        .choose(&[("on", Replies::On), ("off", Replies::Off), ("skip", Replies::SkipNext)])
        .ok_or(SYNTAX)?;
    let client = ctx.connection()?;
    if (client.replies, mode) != (Replies::Off, Replies::SkipNext) {
        client.replies = mode;
    }
    Ok(Reply::ok())
}

fn unblock(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    if args.len() > 2 {
        return Err(ctx.bad_subcommand());
    }
    let id = args.next()?;
    let with_error = !args.is_empty()
        && args
            .choose(&[("timeout", false), ("error", true)])
            .ok_or("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR")?;
    let error = with_error.then(|| CommandError::new("UNBLOCKED client unblocked via CLIENT UNBLOCK").into());
    Ok(ctx.engine.unblock(ClientId(id.integer()? as u64), error).into())
}

fn pause(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let timeout = args.next()?;
    let only_writes = ctx.at_most_one(args)?.is_some()
        && args
            .choose(&[("write", true), ("all", false)])
            .ok_or("ERR CLIENT PAUSE mode must be WRITE or ALL")?;
    let until = ctx.deadline_in_millis(timeout)?;
    ctx.engine.pause(until.unwrap_or(0), only_writes);
    Ok(Reply::ok())
}

fn unpause(ctx: &mut Context, _: Args) -> Result<Reply> {
    ctx.engine.unpause();
    Ok(Reply::ok())
}

type Filter<'a> = Box<dyn Fn(ClientId, &Client) -> bool + 'a>;

fn of_type(name: &Bytes) -> Result<Filter<'static>> {
    let subscribed = match name {
        _ if name.is("normal") => Some(false),
        _ if name.is("pubsub") => Some(true),
        _ if name.is("master") || name.is("replica") || name.is("slave") => None,
        _ => return Err(CommandError::quoting("ERR Unknown client type '{}'", &[name])),
    };
    Ok(Box::new(move |_, client| subscribed == Some(!client.subscribed.is_empty())))
}

fn matching(engine: &Engine, filters: &[Filter]) -> Vec<ClientId> {
    let matches =
        engine.clients.iter().filter(|(id, client)| filters.iter().all(|filter| filter(*id, client)));
    matches.map(|&(id, _)| id).collect()
}

fn list(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let ids = if args.len() == 2 && args.eat("type") {
        matching(ctx.engine, &[of_type(args.next()?)?])
    } else if args.eat_with("id", 1) {
        let ids = args.rest().iter().map(|id| parse_integer(id).map(|id| ClientId(id as u64)));
        ids.collect::<Option<_>>().ok_or("ERR Invalid client ID")?
    } else {
        args.finish()?;
        matching(ctx.engine, &[])
    };
    Ok(listing(ctx.engine, &ids))
}

fn kill(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let by_address_alone = args.len() == 1;
    let mut filters: Vec<Filter> = Vec::new();
    let mut spare_caller = !by_address_alone;
    while !args.is_empty() {
        if by_address_alone || args.eat_with("addr", 1) {
            let address = args.next()?;
            filters.push(Box::new(move |_, client| client.address == *address));
        } else if args.eat_with("laddr", 1) {
            let address = args.next()?;
            filters.push(Box::new(move |_, client| client.local_address == *address));
        } else if args.eat_with("id", 1) {
            let wanted = args.at_least(1, "ERR client-id should be greater than 0")?;
            filters.push(Box::new(move |id, _| id.number() == wanted as u64));
        } else if args.eat_with("type", 1) {
            filters.push(of_type(args.next()?)?);
        } else if args.eat_with("maxage", 1) {
            let age = args.at_least(i64::MIN, "ERR maxage is not an integer or out of range")?;
            let age = u64::try_from(age)
                .ok()
                .filter(|&age| age > 0)
                .ok_or("ERR maxage should be greater than 0")?;
            let now = ctx.now();
            filters.push(Box::new(move |_, client| now.saturating_sub(client.connected_at) / 1000 >= age));
        } else if args.eat_with("user", 1) {
            let user = args.next()?;
            ctx.engine
                .acl
                .user(user)
                .ok_or_else(|| CommandError::quoting("ERR No such user '{}'", &[user]))?;
            filters.push(Box::new(move |_, client| client.user == *user));
        } else if args.eat_with("skipme", 1) {
            spare_caller = args.choose(&[("yes", true), ("no", false)]).ok_or(SYNTAX)?;
        } else {
            return Err(SYNTAX);
        }
    }
    let mut doomed = matching(ctx.engine, &filters);
    doomed.retain(|&id| !spare_caller || id != ctx.client);
    ctx.kill(&doomed);
    match (by_address_alone, doomed.len()) {
        (true, 0) => Err("ERR No such client".into()),
        (true, _) => Ok(Reply::ok()),
        (false, count) => Ok(count.into()),
    }
}

fn listing(engine: &Engine, ids: &[ClientId]) -> Reply {
    Reply::text(ids.iter().filter_map(|&id| Some(engine.describe_client(id)? + "\n")).collect())
}

impl Engine {
    /// A line of CLIENT LIST.
    pub(crate) fn describe_client(&self, id: ClientId) -> Option<String> {
        Some(describe(self, id, self.client(id)?))
    }
}

fn describe(engine: &Engine, id: ClientId, client: &Client) -> String {
    let flags = [
        ('O', engine.monitors.contains(&id)),
        ('P', !client.subscribed.is_empty()),
        ('x', client.transaction.is_some()),
        ('b', client.blocked.is_some() || engine.place_in_pause(id).is_some()),
        ('t', client.tracking.is_some()),
        ('R', client.tracking.as_ref().is_some_and(|tracking| tracking.redirect_is_broken)),
        ('B', client.tracking.as_ref().is_some_and(|tracking| tracking.mode == Mode::Broadcast)),
        ('d', client.watching.broken),
        ('e', client.no_evict),
        ('T', client.no_touch),
    ];
    let flags: String = flags.into_iter().filter_map(|(letter, set)| set.then_some(letter)).collect();
    let seconds_since = |time: u64| engine.now().saturating_sub(time) / 1000;
    let subscriptions = |topic| client.subscribed.to(topic).len();
    format!(
        "id={number} addr={} laddr={} fd={number} name={} age={} idle={} flags={} db={} sub={} psub={} ssub={} \
         multi={} watch={} qbuf={} qbuf-free=0 argv-mem=0 multi-mem=0 rbs=0 rbp=0 obl=0 oll=0 omem={output} omem-shared=0 \
         omem-unshared={output} tot-mem=0 events=r cmd={} user={} redir={} resp={} lib-name={} lib-ver={} io-thread=0 \
         tot-net-in=0 tot-net-out=0 tot-cmds={} read-events=0 avg-pipeline-len-sum=0 avg-pipeline-len-cnt=0",
        client.address.to_text(),
        client.local_address.to_text(),
        client.name.to_text(),
        seconds_since(client.connected_at),
        seconds_since(client.active_at),
        if flags.is_empty() { "N" } else { &flags },
        client.db,
        subscriptions(Topic::Channel),
        subscriptions(Topic::Pattern),
        subscriptions(Topic::Shard),
        client.transaction.as_ref().map_or(-1, |transaction| transaction.queued.len() as i64),
        client.watching.keys.len(),
        client.unread_bytes,
        client.last_command.map_or("NULL", |command| command.name),
        client.user.to_text(),
        tracking::redirect_number(client.tracking.as_ref()),
        client.protocol as u8,
        client.library_name.to_text(),
        client.library_version.to_text(),
        client.commands,
        number = id.number(),
        output = client.unwritten_bytes,
    )
}

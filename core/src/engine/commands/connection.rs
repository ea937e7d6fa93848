//! Commands about the connection itself.

use super::client::check_name;
use super::prelude::*;
use crate::engine::acl::DEFAULT_USER;
use crate::engine::client::Replies;
use crate::engine::context::Origin;
use crate::engine::database::DATABASES;
use crate::engine::number::parse_integer;
use crate::engine::{Protocol, REDIS_VERSION};

const GROUP: Group = Group::Connection;
const HANDSHAKE: u32 = NOSCRIPT | ANY_TIME | FAST | NO_AUTH | ALLOW_BUSY;
const ESCAPE: u32 = HANDSHAKE | WHILE_SUBSCRIBED | NOT_QUEUED;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("ping", -1, FAST | WHILE_SUBSCRIBED, Sees::Keys, ping).syntax("[message]")
        .about("Check that the server answers.", "检查服务器是否响应。"),
    GROUP.command("echo", 2, ANY_TIME | FAST, Sees::Keys, |_, mut args| Ok(args.next()?.into())).syntax("message")
        .about("Send a message back.", "原样返回消息。"),
    GROUP.command("select", 2, ANY_TIME | FAST, Sees::Keys, select).syntax("index")
        .about("Switch to another of the 16 databases.", "切换到 16 个数据库中的另一个。"),
    GROUP.command("hello", -1, HANDSHAKE, Sees::Identity, hello).syntax("[protover [AUTH username password] [SETNAME clientname]]")
        .about("Choose RESP2 or RESP3, and describe the server.", "选择 RESP2 或 RESP3 协议，并返回服务器信息。"),
    GROUP.command("auth", -2, HANDSHAKE, Sees::Server, auth).syntax("[username] password")
        .about("Sign in as a user, or as default.", "以某个用户的身份登录，不写用户名则是 default。"),
    GROUP.command("reset", 1, ESCAPE, Sees::Server, reset)
        .about("Make this connection as good as new.", "把当前连接恢复到初始状态。"),
    GROUP.command("quit", -1, ESCAPE, Sees::Keys, quit)
        .about("Close this connection.", "关闭当前连接。"),
];

fn ping(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let message = args.optional();
    args.finish().map_err(|_| CommandError::arity("ping"))?;
    if !ctx.resp3() && ctx.origin != Origin::Script && !ctx.connection()?.subscribed.is_empty() {
        return Ok(Reply::pair(Reply::bulk("pong"), message.cloned().unwrap_or_default()));
    }
    Ok(message.map_or_else(|| Reply::status("PONG"), Reply::from))
}

/// Checks a database's number.
pub(super) fn database_index(number: i64) -> Result<usize> {
    Ok(usize::try_from(number).ok().filter(|&db| db < DATABASES).ok_or("ERR DB index is out of range")?)
}

fn select(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    ctx.db = database_index(args.integer_between(i32::MIN.into(), i32::MAX.into())?)?;
    if ctx.origin != Origin::Script {
        ctx.connection()?.db = ctx.db;
    }
    Ok(Reply::ok())
}

fn hello(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let protocol = match args.optional().map(|version| parse_integer(version)) {
        None => ctx.protocol,
        Some(Some(2)) => Protocol::Resp2,
        Some(Some(3)) => Protocol::Resp3,
        Some(Some(_)) => return Err("NOPROTO unsupported protocol version".into()),
        Some(None) => return Err("ERR Protocol version is not an integer or out of range".into()),
    };
    let (mut credentials, mut name) = (None, None);
    while !args.is_empty() {
        if args.eat_with("auth", 2) {
            credentials = Some((args.next()?, args.next()?));
        } else if args.eat_with("setname", 1) {
            name = Some(check_name(args.next()?)?);
        } else {
            return Err(CommandError::quoting("ERR Syntax error in HELLO option '{}'", &[args.next()?]));
        }
    }
    if let Some((user, password)) = credentials {
        ctx.sign_in(user, password)?;
    }
    if !ctx.connection()?.signed_in {
        return Err("NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO \
                    <proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP \
                    protocol version at the same time"
            .into());
    }
    if let Some(name) = name {
        ctx.connection()?.name = name;
    }
    ctx.protocol = protocol;
    ctx.connection()?.protocol = protocol;
    Ok(Reply::fields(vec![
        ("server", Reply::bulk("redis")),
        ("version", Reply::bulk(REDIS_VERSION)),
        ("proto", Reply::Integer(protocol as i64)),
        ("id", ctx.client.number().into()),
        ("mode", Reply::bulk("standalone")),
        ("role", Reply::bulk(if ctx.engine.is_replica() { "replica" } else { "master" })),
        ("modules", Reply::Array(Vec::new())),
    ]))
}

fn auth(ctx: &mut Context, args: Args) -> Result<Reply> {
    match args.rest() {
        [_] if ctx.engine.acl.default_user().no_password => {
            return Err(
                "ERR AUTH <password> called without any password configured for the default user. Are you \
                        sure your configuration is correct?"
                    .into(),
            );
        }
        [password] => ctx.sign_in(&DEFAULT_USER.into(), password)?,
        [user, password] => ctx.sign_in(user, password)?,
        _ => return Err(SYNTAX),
    }
    Ok(Reply::ok())
}

fn reset(ctx: &mut Context, _: Args) -> Result<Reply> {
    ctx.engine.release(ctx.client);
    (ctx.db, ctx.protocol) = (0, Protocol::Resp2);
    let signed_in = ctx.engine.acl.admits_anyone();
    let client = ctx.connection()?;
    (client.user, client.signed_in) = (DEFAULT_USER.into(), signed_in);
    (client.db, client.protocol) = (0, Protocol::Resp2);
    // A pending CLIENT REPLY SKIP still swallows this reply.
    if client.replies == Replies::Off {
        client.replies = Replies::On;
    }
    (client.transaction, client.name) = (None, Bytes::default());
    (client.no_evict, client.no_touch) = (false, false);
    Ok(Reply::status("RESET"))
}

fn quit(ctx: &mut Context, _: Args) -> Result<Reply> {
    ctx.connection()?.closing = true;
    Ok(Reply::ok())
}

//! Subscribing, publishing, and asking who listens.

use super::prelude::*;
use crate::engine::glob;
use crate::engine::pubsub::Topic::{self, Channel, Pattern, Shard};

const GROUP: Group = Group::PubSub;
const LEAVE: u32 = PUBSUB | NOSCRIPT | ANY_TIME | WHILE_SUBSCRIBED;
const JOIN: u32 = LEAVE | DENYOOM;
const QUERY: u32 = PUBSUB | ANY_TIME;
const SEND: u32 = QUERY | FAST | MAY_REPLICATE;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("subscribe", -2, JOIN, Sees::Keys, |ctx, args| subscribe(ctx, args, Channel)).syntax("channel [channel ...]")
        .about("Listen to channels.", "订阅频道。"),
    GROUP.command("psubscribe", -2, JOIN, Sees::Keyspace, |ctx, args| subscribe(ctx, args, Pattern)).syntax("pattern [pattern ...]")
        .about("Listen to every channel that matches a pattern.", "订阅所有匹配模式的频道。"),
    GROUP.command("ssubscribe", -2, JOIN, Sees::Keys, |ctx, args| subscribe(ctx, args, Shard)).keys(1, -1, 1)
        .syntax("shardchannel [shardchannel ...]")
        .about("Listen to shard channels.", "订阅分片频道。"),
    GROUP.command("unsubscribe", -1, LEAVE, Sees::Depends(reveals::leaving), |ctx, args| unsubscribe(ctx, args, Channel)).syntax("[channel [channel ...]]")
        .about("Leave these channels, or all of them.", "退订指定频道，或全部频道。"),
    GROUP.command("punsubscribe", -1, LEAVE, Sees::Keyspace, |ctx, args| unsubscribe(ctx, args, Pattern)).syntax("[pattern [pattern ...]]")
        .about("Leave these patterns, or all of them.", "退订指定模式，或全部模式。"),
    GROUP.command("sunsubscribe", -1, LEAVE, Sees::Depends(reveals::leaving), |ctx, args| unsubscribe(ctx, args, Shard)).keys(1, -1, 1)
        .syntax("[shardchannel [shardchannel ...]]")
        .about("Leave these shard channels, or all of them.", "退订指定分片频道，或全部分片频道。"),
    GROUP.command("publish", 3, SEND, Sees::Keys, |ctx, args| publish(ctx, args, Channel)).syntax("channel message")
        .about("Send a message to whoever listens now, and count them.", "把消息发给此刻的订阅者，返回收到的数量。"),
    GROUP.command("spublish", 3, SEND, Sees::Keys, |ctx, args| publish(ctx, args, Shard)).key().syntax("shardchannel message")
        .about("Send a message to a shard channel's listeners.", "把消息发给分片频道的订阅者。"),
    GROUP.container("pubsub", &[
        GROUP.command("pubsub|channels", -2, QUERY, Sees::Keyspace, |ctx, args| channels(ctx, args, Channel)).syntax("[pattern]")
            .about("List the channels that have listeners.", "列出有订阅者的频道。"),
        GROUP.command("pubsub|numsub", -2, QUERY, Sees::Server, |ctx, args| numsub(ctx, args, Channel)).syntax("[channel [channel ...]]")
            .about("Count each channel's listeners, leaving out patterns.", "统计各频道的订阅者，不含模式订阅。"),
        GROUP.command("pubsub|numpat", 2, QUERY, Sees::Server, |ctx, _| Ok(ctx.engine.listeners(Pattern).len().into()))
            .about("Count the different patterns that have listeners.", "统计被订阅的不同模式。"),
        GROUP.command("pubsub|shardchannels", -2, QUERY, Sees::Keyspace, |ctx, args| channels(ctx, args, Shard)).syntax("[pattern]")
            .about("List the shard channels that have listeners.", "列出有订阅者的分片频道。"),
        GROUP.command("pubsub|shardnumsub", -2, QUERY, Sees::Server, |ctx, args| numsub(ctx, args, Shard))
            .syntax("[shardchannel [shardchannel ...]]")
            .about("Count each shard channel's listeners.", "统计各分片频道的订阅者。"),
        GROUP.help("pubsub|help"),
    ]).about("Ask who is listening.", "查看订阅情况。"),
];

fn confirmation(ctx: &mut Context, topic: Topic, name: Option<&Bytes>) -> Result<Reply> {
    let count = ctx.connection()?.subscribed.count(topic);
    Ok(Reply::Push(vec![Reply::bulk(ctx.command.name), name.into(), count.into()]))
}

/// Changes each subscription in turn, with a confirmation for each.
fn confirm_each(
    ctx: &mut Context,
    topic: Topic,
    names: &[Bytes],
    change: fn(&mut crate::Engine, crate::ClientId, Topic, &Bytes),
) -> Result<Reply> {
    let mut frames = Vec::new();
    for name in names {
        change(ctx.engine, ctx.client, topic, name);
        frames.push(confirmation(ctx, topic, Some(name))?);
    }
    match frames.len() {
        0 => confirmation(ctx, topic, None),
        1 => Ok(frames.remove(0)),
        _ => Ok(Reply::Frames(frames)),
    }
}

fn subscribe(ctx: &mut Context, args: Args, topic: Topic) -> Result<Reply> {
    if topic == Shard && !ctx.may_block() {
        return Err("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client".into());
    }
    confirm_each(ctx, topic, args.rest(), crate::Engine::subscribe)
}

fn unsubscribe(ctx: &mut Context, args: Args, topic: Topic) -> Result<Reply> {
    let names: Vec<Bytes> = if args.is_empty() {
        ctx.connection()?.subscribed.to(topic).cloned().collect()
    } else {
        args.rest().to_vec()
    };
    confirm_each(ctx, topic, &names, crate::Engine::unsubscribe)
}

fn publish(ctx: &mut Context, mut args: Args, topic: Topic) -> Result<Reply> {
    ctx.charge(ctx.engine.listeners(Pattern).len() * 8);
    let (channel, message) = (args.next()?, args.next()?);
    ctx.engine.replicate_message(ctx.client, topic, channel, message);
    Ok(ctx.engine.publish(topic, channel, message).into())
}

fn channels(ctx: &mut Context, mut args: Args, topic: Topic) -> Result<Reply> {
    let pattern = args.optional();
    args.finish().map_err(|_| ctx.bad_subcommand())?;
    ctx.charge(ctx.engine.listeners(topic).len() * 8);
    let names = ctx.engine.listeners(topic).iter().map(|(name, _)| name);
    Ok(Reply::array(names.filter(|name| pattern.is_none_or(|pattern| glob::matches(pattern, name)))))
}

fn numsub(ctx: &mut Context, args: Args, topic: Topic) -> Result<Reply> {
    let count = |name| ctx.engine.listeners(topic).get(name).map_or(0, |listeners| listeners.len());
    Ok(Reply::array(args.rest().iter().flat_map(|name| [Reply::from(name), count(name).into()])))
}

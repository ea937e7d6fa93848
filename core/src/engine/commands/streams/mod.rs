//! Streams and their consumer groups.

mod claim;
mod delete;
mod groups;
mod idempotence;
mod info;
mod read;
mod release;
mod write;

use super::prelude::*;
use crate::engine::values::stream::{Fields, References, StreamId};

const GROUP: Group = Group::Stream;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("xadd", -5, WRITE | DENYOOM | FAST, Sees::Depends(reveals::stream), write::xadd).key()
        .syntax("key [NOMKSTREAM] [KEEPREF|DELREF|ACKED] [IDMPAUTO producer|IDMP producer request] \
                 [MAXLEN|MINID [=|~] threshold [LIMIT count]] *|id field value [field value ...]")
        .about("Append an entry, and give its ID.", "追加一条消息，并返回它的 ID。"),
    GROUP.command("xtrim", -4, WRITE, Sees::Keys, write::xtrim).key()
        .syntax("key MAXLEN|MINID [=|~] threshold [LIMIT count] [KEEPREF|DELREF|ACKED]")
        .about("Drop the oldest entries.", "丢弃最早的消息。"),
    GROUP.command("xdel", -3, WRITE | FAST, Sees::Keys, delete::xdel).key().syntax("key id [id ...]")
        .about("Delete entries by ID.", "按 ID 删除消息。"),
    GROUP.command("xdelex", -5, WRITE | FAST, Sees::Keys, |ctx, args| delete::delete(ctx, args, false)).key()
        .syntax("key [KEEPREF|DELREF|ACKED] IDS numids id [id ...]")
        .about("Delete entries, with a rule for those that groups still need.", "删除消息，并指定如何处理消费组尚未确认的消息。"),
    GROUP.command("xackdel", -6, WRITE | FAST, Sees::Keys, |ctx, args| delete::delete(ctx, args, true)).key()
        .syntax("key group [KEEPREF|DELREF|ACKED] IDS numids id [id ...]")
        .about("Mark pending entries as done, and delete them.", "确认消息已处理完毕，并删除它们。"),
    GROUP.command("xnack", -7, WRITE | FAST, Sees::Keys, release::xnack).key()
        .syntax("key group SILENT|FAIL|FATAL IDS numids id [id ...] [RETRYCOUNT count] [FORCE]")
        .about("Give pending entries back, for anyone to claim at once.", "退回未确认的消息，让其他消费者可以立即接管。"),
    GROUP.command("xcfgset", -2, WRITE | FAST, Sees::Keys, idempotence::xcfgset).key()
        .syntax("key [IDMP-DURATION duration] [IDMP-MAXSIZE size]")
        .about("Set for how many seconds and requests XADD's IDMP remembers.", "设置 XADD 的 IDMP 去重记录保留多少秒、多少条。"),
    GROUP.command("xidmprecord", 5, WRITE | DENYOOM | FAST, Sees::Clock, idempotence::xidmprecord).key()
        .syntax("key producer request id")
        .about("Note that a producer's request made an entry.", "记录某条消息来自生产者的哪个请求。"),
    GROUP.command("xsetid", -3, WRITE | DENYOOM | FAST, Sees::Keys, write::xsetid).key()
        .syntax("key last-id [ENTRIESADDED entries-added] [MAXDELETEDID max-deleted-id]")
        .about("Set the ID that new entries must exceed.", "设置最后的 ID，新消息必须比它大。"),
    GROUP.command("xlen", 2, READONLY | FAST, Sees::Keys, read::xlen).key().syntax("key")
        .about("Count the entries.", "统计消息的数量。"),
    GROUP.command("xrange", -4, READONLY, Sees::Keys, |ctx, args| read::range(ctx, args, false)).key().syntax("key start end [COUNT count]")
        .about("Read the entries between two IDs.", "读取两个 ID 之间的消息。"),
    GROUP.command("xrevrange", -4, READONLY, Sees::Keys, |ctx, args| read::range(ctx, args, true)).key().syntax("key end start [COUNT count]")
        .about("Read the entries between two IDs, newest first.", "从新到旧读取两个 ID 之间的消息。"),
    GROUP.command("xread", -4, READONLY | BLOCKING, Sees::Keys, read::xread).movable_keys(Keys::Streams)
        .syntax("[COUNT count] [BLOCK milliseconds] STREAMS key [key ...] id [id ...]")
        .about("Read the entries after an ID, or wait for some.", "读取某个 ID 之后的消息，或等待新消息。"),
    GROUP.command("xreadgroup", -7, WRITE | BLOCKING, Sees::Depends(reveals::stream), read::xread).movable_keys(Keys::Streams)
        .syntax("GROUP group consumer [COUNT count] [BLOCK milliseconds] [CLAIM min-idle-time] [NOACK] \
                 STREAMS key [key ...] id [id ...]")
        .about("Take a group's new entries (>), or reread one's pending ones.", "领取消费组的新消息（>），或重读自己未确认的消息。"),
    GROUP.command("xack", -4, WRITE | FAST, Sees::Keys, claim::xack).key().syntax("key group id [id ...]")
        .about("Mark pending entries as done.", "确认消息已处理完毕。"),
    GROUP.command("xpending", -3, READONLY, Sees::Depends(reveals::stream), claim::xpending).key()
        .syntax("key group [[IDLE min-idle-time] start end count [consumer]]")
        .about("Show what was delivered and not acknowledged.", "查看已投递但未确认的消息。"),
    GROUP.command("xclaim", -6, WRITE | FAST, Sees::Clock, claim::xclaim).key()
        .syntax("key group consumer min-idle-time id [id ...] [IDLE ms] [TIME unix-time-milliseconds] [RETRYCOUNT count] \
                 [FORCE] [JUSTID] [LASTID lastid]")
        .about("Take over these pending entries if they have lain idle.", "接管指定的、闲置已久的未确认消息。"),
    GROUP.command("xautoclaim", -6, WRITE | FAST, Sees::Clock, claim::xautoclaim).key()
        .syntax("key group consumer min-idle-time start [COUNT count] [JUSTID]")
        .about("Find and take over pending entries that have lain idle.", "查找并接管闲置已久的未确认消息。"),
    GROUP.container("xgroup", &[
        GROUP.command("xgroup|create", -5, WRITE | DENYOOM, Sees::Keys, groups::create).keys(2, 2, 1)
            .syntax("key group id|$ [MKSTREAM] [ENTRIESREAD entries-read]")
            .about("Start a group that reads after an ID.", "创建消费组，从某个 ID 之后开始读取。"),
        GROUP.command("xgroup|setid", -5, WRITE, Sees::Keys, groups::setid).keys(2, 2, 1).syntax("key group id|$ [ENTRIESREAD entries-read]")
            .about("Move a group's reading position.", "移动消费组的读取位置。"),
        GROUP.command("xgroup|destroy", 4, WRITE, Sees::Keys, groups::destroy).keys(2, 2, 1).syntax("key group")
            .about("Delete a group.", "删除消费组。"),
        GROUP.command("xgroup|createconsumer", 5, WRITE | DENYOOM, Sees::Keys, groups::createconsumer).keys(2, 2, 1).syntax("key group consumer")
            .about("Add a consumer to a group.", "向消费组添加消费者。"),
        GROUP.command("xgroup|delconsumer", 5, WRITE, Sees::Keys, groups::delconsumer).keys(2, 2, 1).syntax("key group consumer")
            .about("Remove a consumer and forget its pending entries.", "移除消费者，并丢弃它未确认的记录。"),
        GROUP.help("xgroup|help"),
    ]).about("Manage consumer groups.", "管理消费组。"),
    GROUP.container("xinfo", &[
        GROUP.command("xinfo|stream", -3, READONLY, Sees::Depends(reveals::stream), info::stream).keys(2, 2, 1).syntax("key [FULL [COUNT count]]")
            .about("Describe a stream.", "描述一个流。"),
        GROUP.command("xinfo|groups", 3, READONLY, Sees::Spelling, info::groups).keys(2, 2, 1).syntax("key")
            .about("Describe a stream's groups.", "描述流的各个消费组。"),
        GROUP.command("xinfo|consumers", 4, READONLY, Sees::History, info::consumers).keys(2, 2, 1).syntax("key group")
            .about("Describe a group's consumers.", "描述消费组里的各个消费者。"),
        GROUP.help("xinfo|help"),
    ]).about("Inspect streams, groups and consumers.", "查看流、消费组和消费者。"),
];

/// An entry that is pending but deleted has no fields.
fn entry_reply(id: StreamId, fields: Option<&Fields>) -> Reply {
    Reply::pair(id, fields.map_or(Reply::NilArray, |fields| Reply::array(fields.iter())))
}

fn entries_reply(entries: &mut dyn Iterator<Item = &(StreamId, Fields)>) -> Reply {
    Reply::array(entries.map(|(id, fields)| entry_reply(*id, Some(fields))))
}

fn parse_ids(words: &[Bytes]) -> Result<Vec<StreamId>> {
    words.iter().map(|word| StreamId::parse(word)).collect()
}

/// Takes the next word if it is the first of KEEPREF, DELREF and ACKED, and says whether it was.
fn parse_references(args: &mut Args, references: &mut Option<References>) -> bool {
    if references.is_some() {
        return false;
    }
    *references = args.choose(&[
        ("keepref", References::Keep),
        ("delref", References::Delete),
        ("acked", References::Respect),
    ]);
    references.is_some()
}

/// A COUNT for which zero or less means all.
fn count_or_all(count: i64) -> usize {
    if count > 0 { to_size(count) } else { usize::MAX }
}

//! What a command does with each of its keys. ACL rules and COMMAND GETKEYSANDFLAGS go by it.

use super::{Command, Group, flag};
use crate::Bytes;

/// Redis's flags for one key, separated by spaces.
#[derive(Clone, Copy)]
pub(crate) struct KeyUse(pub &'static str);

const READ: &str = "RO access";
const CHANGE: &str = "RW access update";
const TAKE: &str = "RW access delete";
const OVERWRITE: &str = "OW update";

/// The use of the first key and of the others, and the commands with those uses. Any other command
/// has `READ` if it is read-only, and `CHANGE` if not.
const USES: &[(&str, &str, &str)] = &[
    (READ, READ, "xreadgroup"),
    (READ, OVERWRITE, "copy sort georadius georadiusbymember"),
    (
        "RO",
        "RO",
        "exists hexists hlen hstrlen llen memory|usage object|encoding object|freq object|idletime object|refcount \
         scard sismember strlen touch type watch xlen zcard",
    ),
    (
        TAKE,
        TAKE,
        "blmpop blpop brpop bzmpop bzpopmax bzpopmin getdel hgetdel lmpop lpop rpop spop zmpop zpopmax zpopmin",
    ),
    (TAKE, "RW insert", "blmove brpoplpush lmove rpoplpush smove"),
    (TAKE, OVERWRITE, "rename"),
    (TAKE, "OW insert", "renamenx"),
    (OVERWRITE, OVERWRITE, "mset msetex psetex restore set setex"),
    (
        OVERWRITE,
        READ,
        "bitop geosearchstore sdiffstore sinterstore sunionstore zdiffstore zinterstore zrangestore zunionstore",
    ),
    ("OW insert", "OW insert", "msetnx setnx"),
    (
        "RW update",
        "",
        "expire expireat geoadd hexpire hexpireat hmset hpersist hpexpire hpexpireat hset hsetex lset persist pexpire \
         pexpireat setrange xack xadd xcfgset xclaim xgroup|setid xidmprecord xnack xsetid zadd",
    ),
    (
        "RW insert",
        "",
        "append hsetnx linsert lpush lpushx pfadd rpush rpushx sadd xgroup|create xgroup|createconsumer",
    ),
    (
        "RW delete",
        "",
        "hdel lrem ltrim srem xautoclaim xdel xdelex xgroup|delconsumer xgroup|destroy xtrim zrem zremrangebylex \
         zremrangebyrank zremrangebyscore",
    ),
    ("RW update delete", "", "xackdel"),
    ("RM delete", "RM delete", "del delex unlink"),
    ("RW access", "RW access", "pfcount pfdebug"),
    ("RW access insert", READ, "pfmerge"),
];

impl KeyUse {
    /// Whether the caller learns what the key holds, which takes the permission to read.
    pub fn reads(self) -> bool {
        self.0.contains("access")
    }

    pub fn writes(self) -> bool {
        ["insert", "update", "delete"].iter().any(|word| self.0.contains(word))
    }
}

impl Command {
    /// The use of each key that `keys.of(argv)` gives, in turn and without end.
    pub(crate) fn key_uses(&self, argv: &[Bytes]) -> impl Iterator<Item = KeyUse> + use<> {
        let has = |from: usize, option: &str| argv.iter().skip(from).any(|word| word.is(option));
        let has_condition = |from| ["ifeq", "ifne", "ifdeq", "ifdne"].iter().any(|option| has(from, option));
        let listed = || USES.iter().find(|(_, _, names)| names.split(' ').any(|name| name == self.name));
        let (first, others) = match self.name {
            _ if self.group == Group::PubSub => ("not_key", "not_key"),
            "set" if has(3, "get") => (CHANGE, ""),
            "bitfield" if only_gets(argv.get(2..).unwrap_or_default()) => (READ, ""),
            "set" if has_condition(3) => ("RW update", ""),
            "delex" if has_condition(2) => ("RW delete", ""),
            _ => match listed() {
                Some(&(first, others, _)) => (first, others),
                None if self.is(flag::READONLY) => (READ, READ),
                None => (CHANGE, CHANGE),
            },
        };
        std::iter::once(first).chain(std::iter::repeat(others)).map(KeyUse)
    }
}

/// Whether BITFIELD's operations are well-formed and change nothing.
fn only_gets(mut operations: &[Bytes]) -> bool {
    loop {
        operations = match operations {
            [] => return true,
            [word, _, _, rest @ ..] if word.is("get") => rest,
            [word, _, rest @ ..] if word.is("overflow") => rest,
            _ => return false,
        };
    }
}

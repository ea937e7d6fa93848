//! Commands that Redis has and Redstep does not.

use crate::Bytes;
use crate::engine::CommandError;

/// Each topic, and its commands separated by spaces.
pub(crate) const LEFT_OUT: &[(&str, &str)] = &[
    ("cluster", "asking cluster migrate readonly readwrite restore-asking trimslots"),
    ("replication", "failover psync replconf replicaof slaveof sync waitaof"),
    ("persistence", "bgrewriteaof bgsave config|rewrite dump lastsave restore save"),
    ("ACL", "acl"),
    ("modules", "module"),
    (
        "geo",
        "geoadd geodist geohash geopos georadius georadius_ro georadiusbymember georadiusbymember_ro geosearch \
         geosearchstore",
    ),
    ("HyperLogLog", "pfadd pfcount pfdebug pfmerge pfselftest"),
    (
        "hash-field expiry",
        "hexpire hexpireat hexpiretime hgetex hpersist hpexpire hpexpireat hpexpiretime hpttl hsetex httl",
    ),
    ("client-side caching", "client|caching client|getredir client|tracking client|trackinginfo"),
    (
        "server operations",
        "client|pause client|unpause debug|digest debug|htstats debug|htstats-key debug|listpack debug|loadaof \
         debug|object debug|populate debug|quicklist debug|sdslen debug|stringmatch-len hotkeys latency lolwut memory|doctor memory|malloc-stats memory|purge \
         memory|stats script|debug slowlog",
    ),
    (
        "newer than Redis 7.4",
        "arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget armset arnext \
         arop arring arscan arseek arset delex digest hgetdel increx msetex vadd vcard vdim vemb vgetattr vinfo \
         vismember vlinks vrandmember vrange vrem vsetattr vsim xackdel xcfgset xdelex xidmprecord xnack",
    ),
];

/// The error for `argv`, if it names a command that is left out.
pub(super) fn refusal(argv: &[Bytes]) -> Option<CommandError> {
    let is_named = |name: &&str| {
        let mut words = argv.iter();
        name.split('|').all(|part| words.next().is_some_and(|word| word.is(part)))
    };
    LEFT_OUT.iter().find_map(|(topic, names)| {
        let name = names.split(' ').find(is_named)?;
        Some(format!("ERR '{name}' is a Redis command that Redstep does not support ({topic})").into())
    })
}

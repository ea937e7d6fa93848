//! Commands that Redis has and Redstep does not.

use crate::Bytes;

/// Each topic, and its commands separated by spaces.
pub(crate) const LEFT_OUT: &[(&str, &str)] = &[
    ("cluster", "asking cluster migrate readonly readwrite restore-asking trimslots"),
    ("replication", "failover psync replconf replicaof slaveof sync waitaof"),
    ("persistence", "bgrewriteaof bgsave config|rewrite lastsave save"),
    ("modules", "module"),
    (
        "server operations",
        "debug|digest debug|htstats debug|htstats-key debug|listpack debug|loadaof \
         debug|object debug|populate debug|quicklist debug|sdslen debug|stringmatch-len hotkeys latency lolwut memory|doctor memory|malloc-stats memory|purge \
         memory|stats pfselftest script|debug",
    ),
    (
        "arrays",
        "arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget armset arnext \
         arop arring arscan arseek arset",
    ),
    (
        "vector sets",
        "vadd vcard vdim vemb vgetattr vinfo vismember vlinks vrandmember vrange vrem vsetattr vsim",
    ),
];

/// What a module's commands start with, and the module.
pub(crate) const MODULES: &[(&str, &str)] = &[
    ("JSON.", "RedisJSON"),
    ("FT.", "RediSearch"),
    ("TS.", "RedisTimeSeries"),
    ("BF.", "RedisBloom"),
    ("CF.", "RedisBloom"),
    ("CMS.", "RedisBloom"),
    ("TOPK.", "RedisBloom"),
    ("TDIGEST.", "RedisBloom"),
];

/// Why `argv` cannot run, if it names a command that is left out.
pub(super) fn reason(argv: &[Bytes]) -> Option<String> {
    let is_named = |name: &str| {
        let mut words = argv.iter();
        name.split('|').all(|part| words.next().is_some_and(|word| word.is(part)))
    };
    if let Some((topic, _)) = LEFT_OUT.iter().find(|(_, names)| names.split(' ').any(is_named)) {
        return Some(format!("Redis has it, but Redstep leaves it out ({topic})"));
    }
    let name = argv.first()?;
    let is_start =
        |start: &str| name.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()));
    let (_, module) = MODULES.iter().find(|(start, _)| is_start(start))?;
    Some(format!("it belongs to the {module} module, and Redstep has no modules"))
}

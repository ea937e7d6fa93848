//! The parameters that CONFIG knows, with Redis's defaults.

use super::Settings;
use super::kind::Kind::{self, *};
use crate::engine::eviction::POLICY_NAMES;
use crate::engine::values::stream::producers::{MOST_RECORDS, MOST_SECONDS};

pub(crate) struct Parameter {
    /// Its name, then any older name after a space.
    pub names: &'static str,
    pub default: &'static str,
    pub kind: Kind,
    pub setting: Option<fn(&mut Settings) -> &mut i64>,
}

const fn stored(names: &'static str, default: &'static str, kind: Kind) -> Parameter {
    Parameter { names, default, kind, setting: None }
}

const fn used(
    names: &'static str,
    default: &'static str,
    kind: Kind,
    setting: fn(&mut Settings) -> &mut i64,
) -> Parameter {
    Parameter { names, default, kind, setting: Some(setting) }
}

const LONG: Kind = Integer(0, i64::MAX);
const INT: Kind = Integer(0, i32::MAX as i64);
const SIGNED_INT: Kind = Integer(i32::MIN as i64, i32::MAX as i64);
const MEGABYTE: i64 = 1 << 20;

pub(crate) static PARAMETERS: &[Parameter] = &[
    used("busy-reply-threshold lua-time-limit", "5000", LONG, |s| &mut s.busy_reply_threshold),
    used("notify-keyspace-events", "", EventClasses, |s| &mut s.notify_keyspace_events),
    used("maxmemory", "0", Memory(0), |s| &mut s.maxmemory),
    used("lfu-decay-time", "1", INT, |s| &mut s.lfu_decay_time),
    used("lfu-log-factor", "10", INT, |s| &mut s.lfu_log_factor),
    used("maxmemory-policy", "noeviction", Choice(POLICY_NAMES), |s| &mut s.maxmemory_policy),
    used("maxmemory-samples", "5", Integer(1, 64), |s| &mut s.maxmemory_samples),
    used("acllog-max-len", "128", LONG, |s| &mut s.acllog_max_len),
    used("tracking-table-max-keys", "1000000", LONG, |s| &mut s.tracking_table_max_keys),
    used("slowlog-log-slower-than", "10000", Integer(-1, i64::MAX), |s| &mut s.slowlog_log_slower_than),
    used("slowlog-max-len", "128", LONG, |s| &mut s.slowlog_max_len),
    used("slowlog-entry-max-argc", "32", Integer(2, i32::MAX as i64), |s| &mut s.slowlog_entry_max_argc),
    used("slowlog-entry-max-string-len", "128", Integer(1, i64::MAX), |s| {
        &mut s.slowlog_entry_max_string_len
    }),
    used("proto-max-bulk-len", "536870912", Memory(MEGABYTE), |s| &mut s.proto_max_bulk_len),
    used("hash-max-listpack-entries hash-max-ziplist-entries", "512", LONG, |s| {
        &mut s.hash_max_listpack_entries
    }),
    used("hash-max-listpack-value hash-max-ziplist-value", "64", Memory(0), |s| {
        &mut s.hash_max_listpack_value
    }),
    used("list-max-listpack-size list-max-ziplist-size", "-2", SIGNED_INT, |s| &mut s.list_max_listpack_size),
    used("set-max-intset-entries", "512", LONG, |s| &mut s.set_max_intset_entries),
    used("set-max-listpack-entries", "128", LONG, |s| &mut s.set_max_listpack_entries),
    used("set-max-listpack-value", "64", LONG, |s| &mut s.set_max_listpack_value),
    used("zset-max-listpack-entries zset-max-ziplist-entries", "128", LONG, |s| {
        &mut s.zset_max_listpack_entries
    }),
    used("zset-max-listpack-value zset-max-ziplist-value", "64", Memory(0), |s| {
        &mut s.zset_max_listpack_value
    }),
    used("stream-node-max-entries", "100", LONG, |s| &mut s.stream_node_max_entries),
    used("stream-node-max-bytes", "4096", Memory(0), |s| &mut s.stream_node_max_bytes),
    used("stream-idmp-duration", "100", Integer(1, MOST_SECONDS), |s| &mut s.stream_idmp_duration),
    used("stream-idmp-maxsize", "100", Integer(1, MOST_RECORDS), |s| &mut s.stream_idmp_maxsize),
    used("hll-sparse-max-bytes", "3000", Memory(0), |s| &mut s.hll_sparse_max_bytes),
    stored("acl-pubsub-default", "resetchannels", Choice("allchannels, resetchannels")),
    stored("aclfile", "", Immutable),
    stored("active-expire-effort", "1", Integer(1, 10)),
    stored("activedefrag", "no", Flag),
    stored("activerehashing", "yes", Flag),
    stored("aof-use-rdb-preamble", "yes", Flag),
    stored("appendfsync", "everysec", Choice("everysec, always, no")),
    stored("appendonly", "no", Flag),
    stored("auto-aof-rewrite-min-size", "67108864", Memory(0)),
    stored("auto-aof-rewrite-percentage", "100", INT),
    stored("bind", "127.0.0.1", Immutable),
    stored(
        "client-output-buffer-limit",
        "normal 0 0 0 slave 268435456 67108864 60 pubsub 33554432 8388608 60",
        BufferLimits,
    ),
    used("client-query-buffer-limit", "1073741824", Memory(MEGABYTE), |s| &mut s.client_query_buffer_limit),
    stored("cluster-enabled", "no", Immutable),
    stored("daemonize", "no", Immutable),
    stored("databases", "16", Immutable),
    stored("dbfilename", "dump.rdb", Immutable),
    stored("dynamic-hz", "yes", Flag),
    stored("hz", "10", INT),
    stored("io-threads", "1", Immutable),
    stored("latency-monitor-threshold", "0", LONG),
    stored("latency-tracking", "yes", Flag),
    stored("latency-tracking-info-percentiles", "50 99 99.9", Percentiles),
    stored("lazyfree-lazy-eviction", "no", Flag),
    stored("lazyfree-lazy-expire", "no", Flag),
    stored("lazyfree-lazy-server-del", "no", Flag),
    stored("lazyfree-lazy-user-del", "no", Flag),
    stored("lazyfree-lazy-user-flush", "no", Flag),
    stored("list-compress-depth", "0", INT),
    stored("locale-collate", "", Text),
    stored("loglevel", "notice", Choice("debug, verbose, notice, warning, nothing")),
    used("maxclients", "10000", Integer(1, u32::MAX as i64), |s| &mut s.maxclients),
    stored("maxmemory-clients", "0", MemoryOrPercent),
    stored("maxmemory-eviction-tenacity", "10", Integer(0, 100)),
    used("min-replicas-max-lag min-slaves-max-lag", "10", INT, |s| &mut s.min_replicas_max_lag),
    used("min-replicas-to-write min-slaves-to-write", "0", INT, |s| &mut s.min_replicas_to_write),
    stored("port", "6379", Immutable),
    stored("propagation-error-behavior", "ignore", Choice("ignore, panic, panic-on-replicas")),
    stored("protected-mode", "yes", Flag),
    stored("rdbcompression", "yes", Flag),
    stored("repl-backlog-size", "1048576", Memory(1)),
    stored("repl-ping-replica-period repl-ping-slave-period", "10", Integer(1, i32::MAX as i64)),
    stored("repl-timeout", "60", Integer(1, i32::MAX as i64)),
    stored("replica-read-only slave-read-only", "yes", Flag),
    stored("replica-serve-stale-data slave-serve-stale-data", "yes", Flag),
    stored("requirepass", "", Text),
    stored("sanitize-dump-payload", "no", Choice("no, yes, clients")),
    stored("save", "3600 1 300 100 60 10000", SavePoints),
    stored("stop-writes-on-bgsave-error", "yes", Flag),
    stored("tcp-keepalive", "300", INT),
    stored("timeout", "0", INT),
];

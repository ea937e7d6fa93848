//! INFO.

use super::prelude::*;
use crate::Engine;
use crate::engine::REDIS_VERSION;
use crate::engine::acl::Reason;
use crate::engine::client::Client;
use crate::engine::pubsub::Topic;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    Group::Server.command("info", -1, ANY_TIME | DANGEROUS, Sees::History, info).syntax("[section [section ...]]")
        .about("Report on the server, its clients, counters and keyspace.", "报告服务器、客户端、统计数字和键空间的情况。"),
];

type Section = (&'static str, fn(&Engine, &mut Report));

const SECTIONS: &[Section] = &[
    ("Server", server),
    ("Clients", clients),
    ("Memory", memory),
    ("Persistence", persistence),
    ("Stats", stats),
    ("Replication", |engine, report| {
        super::replication::info(engine).iter().for_each(|line| report.line(line))
    }),
    ("Modules", |_, _| {}),
    ("Commandstats", commandstats),
    ("Errorstats", errorstats),
    ("Cluster", |_, report| report.fixed("cluster_enabled:0")),
    ("Keyspace", keyspace),
];

#[derive(Default)]
struct Report(String);

impl Report {
    fn line(&mut self, line: &str) {
        self.0.extend([line, "\r\n"]);
    }

    /// Fields that never change here, separated by spaces.
    fn fixed(&mut self, fields: &str) {
        fields.split(' ').for_each(|field| self.line(field));
    }

    fn numbers(&mut self, fields: &[(&str, u64)]) {
        fields.iter().for_each(|(name, number)| self.line(&format!("{name}:{number}")));
    }
}

fn info(ctx: &mut Context, args: Args) -> Result<Reply> {
    let asked = |name: &str| args.rest().iter().any(|word| word.is(name));
    let mut report = Report::default();
    for &(title, fill) in SECTIONS {
        let by_default = title != "Commandstats" && (args.is_empty() || asked("default"));
        if by_default || asked(title) || asked("all") || asked("everything") {
            report.line(&format!("{}# {title}", if report.0.is_empty() { "" } else { "\r\n" }));
            fill(ctx.engine, &mut report);
        }
    }
    ctx.charge(ctx.engine.clients.len() * 16 + ctx.engine.waiters.queues.len() * 4);
    Ok(Reply::text(report.0))
}

fn server(engine: &Engine, report: &mut Report) {
    let uptime = engine.now().saturating_sub(engine.clock.started_at) / 1000;
    report.line(&format!("redis_version:{REDIS_VERSION}"));
    report.fixed(concat!(
        "redstep_version:",
        env!("CARGO_PKG_VERSION"),
        " redis_mode:standalone arch_bits:64"
    ));
    report.numbers(&[
        ("server_time_usec", engine.clock.micros),
        ("uptime_in_seconds", uptime),
        ("uptime_in_days", uptime / 86_400),
    ]);
}

fn clients(engine: &Engine, report: &mut Report) {
    let count =
        |test: fn(&Client) -> bool| engine.clients.iter().filter(|(_, client)| test(client)).count() as u64;
    let awaited_keys = |test: fn(Awaited) -> bool| {
        let waiters = engine.waiters.queues.iter();
        let waiters = waiters.filter(|(_, id)| {
            engine.client(*id).and_then(|c| c.blocked.as_ref()).is_some_and(|b| test(b.awaited))
        });
        let mut keys: Vec<_> = waiters.map(|(place, _)| (place.db, &place.key)).collect();
        keys.dedup();
        keys.len() as u64
    };
    let mut watched_keys: Vec<_> = engine.watches.iter().map(|((db, key, _), ())| (db, key)).collect();
    watched_keys.dedup();
    report.numbers(&[
        ("connected_clients", engine.clients.len() as u64),
        ("maxclients", engine.limits.clients.min(engine.config.settings().maxclients as u64)),
        (
            "blocked_clients",
            (engine.waiters.count + engine.pause.as_ref().map_or(0, |pause| pause.postponed.len())) as u64,
        ),
        ("tracking_clients", engine.trackers.clients.len() as u64),
        ("pubsub_clients", count(|client| !client.subscribed.is_empty())),
        ("watching_clients", count(|client| !client.watching.keys.is_empty() || client.watching.broken)),
        (
            "clients_in_timeout_table",
            count(|client| client.blocked.as_ref().is_some_and(|b| b.deadline.is_some())),
        ),
        ("total_watched_keys", watched_keys.len() as u64),
        ("total_blocking_keys", awaited_keys(|_| true)),
        ("total_blocking_keys_on_nokey", awaited_keys(|awaited| awaited == Awaited::Group)),
    ]);
}

fn memory(engine: &Engine, report: &mut Report) {
    let [scripts, functions, libraries] = engine.scripts.counts();
    let hundredths = engine.used_memory() * 100 / (1 << 20);
    report.numbers(&[("used_memory", engine.used_memory())]);
    report.line(&format!("used_memory_human:{}.{:02}M", hundredths / 100, hundredths % 100));
    report.numbers(&[
        ("used_memory_dataset", engine.data_bytes()),
        ("number_of_cached_scripts", scripts),
        ("number_of_functions", functions),
        ("number_of_libraries", libraries),
        ("maxmemory", engine.config.settings().maxmemory as u64),
    ]);
    report.line(&format!("maxmemory_policy:{}", engine.config.named("maxmemory-policy")));
    report.fixed("mem_not_counted_for_evict:0 lazyfree_pending_objects:0");
}

fn persistence(engine: &Engine, report: &mut Report) {
    report.fixed("loading:0 async_loading:0");
    report.numbers(&[("rdb_changes_since_last_save", engine.stats.changes)]);
    report.fixed("rdb_bgsave_in_progress:0 aof_enabled:0 aof_rewrite_in_progress:0 aof_rewrite_scheduled:0");
}

fn stats(engine: &Engine, report: &mut Report) {
    let names = |topic| engine.listeners(topic).len() as u64;
    report.numbers(&[
        ("total_connections_received", engine.stats.connections),
        ("total_commands_processed", engine.stats.calls),
        ("expired_subkeys", engine.stats.expired_fields),
        ("expired_keys", engine.stats.expired_keys),
        ("evicted_keys", engine.stats.evicted_keys),
        ("evicted_scripts", engine.stats.evicted_scripts),
        ("keyspace_hits", engine.stats.hits),
        ("keyspace_misses", engine.stats.misses),
        ("pubsub_channels", names(Topic::Channel)),
        ("pubsub_patterns", names(Topic::Pattern)),
        ("pubsubshard_channels", names(Topic::Shard)),
        ("tracking_total_keys", engine.trackers.readers.len() as u64),
        (
            "tracking_total_items",
            engine.clients.iter().map(|(_, client)| client.tracked_keys.len() as u64).sum(),
        ),
        ("tracking_total_prefixes", engine.trackers.prefixes.len() as u64),
        ("total_error_replies", engine.stats.errors),
        ("client_query_buffer_limit_disconnections", engine.stats.input_limit_disconnections),
        ("client_output_buffer_limit_disconnections", engine.stats.output_limit_disconnections),
        ("acl_access_denied_auth", engine.stats.denials[Reason::Auth as usize]),
        ("acl_access_denied_cmd", engine.stats.denials[Reason::Command as usize]),
        ("acl_access_denied_key", engine.stats.denials[Reason::Key as usize]),
        ("acl_access_denied_channel", engine.stats.denials[Reason::Channel as usize]),
    ]);
}

fn commandstats(engine: &Engine, report: &mut Report) {
    for stats in engine.stats.commands() {
        // Commands take no virtual time.
        report.line(&format!(
            "cmdstat_{}:calls={},usec=0,usec_per_call=0.00,rejected_calls={},failed_calls={}",
            stats.name, stats.calls, stats.rejected, stats.failed
        ));
    }
}

fn errorstats(engine: &Engine, report: &mut Report) {
    for (code, count) in engine.stats.errors_by_code.iter() {
        report.line(&format!("errorstat_{}:count={count}", code.to_text().replace(['#', ':'], "_")));
    }
}

fn keyspace(engine: &Engine, report: &mut Report) {
    for (db, database) in
        engine.databases.iter().enumerate().filter(|(_, database)| !database.entries().is_empty())
    {
        let (keys, expires) = (database.entries().len(), database.expiries().len());
        let is_hash = |key: &[u8]| database.get(key).is_some_and(|entry| entry.value.type_name() == "hash");
        let hashes = database.part_expiries().iter().filter(|(key, _)| is_hash(key)).count();
        report.line(&format!("db{db}:keys={keys},expires={expires},avg_ttl=0,subexpiry={hashes}"));
    }
}

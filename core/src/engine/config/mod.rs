//! What CONFIG GET and CONFIG SET hold.

mod kind;
mod output_limits;
mod parameters;

use std::rc::Rc;

pub(crate) use output_limits::{OutputLimit, OutputLimits};
pub(crate) use parameters::{PARAMETERS, Parameter};

use super::collections::SortedMap;
use kind::Kind;

/// The parameters that change what the engine does. The others are only stored.
#[derive(Clone, Copy, Default, Hash)]
pub struct Settings {
    pub busy_reply_threshold: i64,
    pub notify_keyspace_events: i64,
    pub maxmemory: i64,
    /// Its position among the choices.
    pub maxmemory_policy: i64,
    pub maxmemory_samples: i64,
    pub lfu_decay_time: i64,
    pub lfu_log_factor: i64,
    pub acllog_max_len: i64,
    pub tracking_table_max_keys: i64,
    pub slowlog_log_slower_than: i64,
    pub slowlog_max_len: i64,
    pub slowlog_entry_max_argc: i64,
    pub slowlog_entry_max_string_len: i64,
    pub(crate) output_limits: OutputLimits,
    pub maxclients: i64,
    pub client_query_buffer_limit: i64,
    pub proto_max_bulk_len: i64,
    pub min_replicas_to_write: i64,
    pub min_replicas_max_lag: i64,
    pub hash_max_listpack_entries: i64,
    pub hash_max_listpack_value: i64,
    pub list_max_listpack_size: i64,
    pub set_max_intset_entries: i64,
    pub set_max_listpack_entries: i64,
    pub set_max_listpack_value: i64,
    pub zset_max_listpack_entries: i64,
    pub zset_max_listpack_value: i64,
    pub stream_node_max_entries: i64,
    pub stream_node_max_bytes: i64,
    pub stream_idmp_duration: i64,
    pub stream_idmp_maxsize: i64,
    pub hll_sparse_max_bytes: i64,
}

#[derive(Clone, Hash)]
pub(crate) struct Config {
    settings: Rc<Settings>,
    /// The parameters that were set, as they read back.
    changed: SortedMap<&'static str, String>,
    /// Set by DEBUG SET-DISABLE-DENY-SCRIPTS.
    pub scripts_may_debug: bool,
}

impl Default for Config {
    fn default() -> Self {
        let mut settings = Settings::default();
        PARAMETERS.iter().for_each(|parameter| apply(&mut settings, parameter, parameter.default));
        Self { settings: Rc::new(settings), changed: SortedMap::default(), scripts_may_debug: false }
    }
}

impl Config {
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn get(&self, parameter: &Parameter) -> &str {
        self.changed.get(&parameter.names).map_or(parameter.default, String::as_str)
    }

    pub fn named(&self, name: &str) -> &str {
        PARAMETERS
            .iter()
            .find(|parameter| parameter.names == name)
            .map_or("", |parameter| self.get(parameter))
    }

    /// On failure, gives the reason in Redis's words.
    pub fn set(&mut self, parameter: &'static Parameter, value: &[u8]) -> Result<(), String> {
        let typed = String::from_utf8_lossy(value);
        let value = parameter.kind.normalise(&typed, self.get(parameter))?;
        // Some event classes are in force although they do not read back.
        let in_force = if matches!(parameter.kind, Kind::EventClasses) { &*typed } else { &value };
        apply(Rc::make_mut(&mut self.settings), parameter, in_force);
        self.changed.insert(parameter.names, value);
        Ok(())
    }
}

fn apply(settings: &mut Settings, parameter: &Parameter, value: &str) {
    if matches!(parameter.kind, Kind::BufferLimits) {
        settings.output_limits = OutputLimits::parse(value);
    } else if let Some(setting) = parameter.setting {
        *setting(settings) = match parameter.kind {
            Kind::EventClasses => super::notify::parse_classes(value.as_bytes()).unwrap_or(0),
            Kind::Choice(words) => words.split(", ").take_while(|&word| word != value).count() as i64,
            _ => value.parse().unwrap_or(i64::MAX),
        };
    }
}

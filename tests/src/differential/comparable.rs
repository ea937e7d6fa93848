//! Leaves out the steps on which the two servers may rightly disagree. Each rule here is a row of
//! `docs/differences.md`, or one of Redstep's limits.

use std::collections::BTreeSet;

use redstep::console::format_reply;
use redstep::{Bytes, Reply};

use super::leeway::{Leeway, called, command_name};
use crate::Redstep;
use crate::runner::Runner;
use crate::transcript::Action;

const HAS_ONE_SCORE: &str =
    "local all = redis.call('zrange', KEYS[1], 0, -1, 'withscores') return all[2] == all[#all]";

/// How far the answers to `action` may differ, or nothing if it must be left out.
/// Decides by trying things out on copies of the engine.
pub fn leeway(engine: &Runner<Redstep>, action: &Action) -> Option<Leeway> {
    let (client, command) = match action {
        Action::Send { client, command } => (client, command),
        // Redis wakes them late, which shows in the idle times that they get.
        Action::Advance { .. } if engine.server.inspect().has_claimers() => return None,
        Action::Advance { milliseconds } if merges_expiries(engine.server, *milliseconds) => return None,
        _ => return Some(Leeway::of(action)),
    };
    let step = Step {
        engine: engine.server,
        connection: engine.find(client),
        command,
        name: command_name(action),
        words: called(command),
    };
    // A blocked client would run it later, at a time that differs.
    let pong = step.ask(&["PING".into()])?;
    // Its reply is inside EXEC's or silenced by CLIENT REPLY, so nothing can be allowed for.
    let is_hidden = pong == Reply::Status("QUEUED".into()) || pong == Reply::Frames(Vec::new());
    let leeway = match Leeway::of(action) {
        _ if step.keeps_order() => Leeway::None,
        _ if step.flushes_own_cache() => Leeway::Order,
        leeway => leeway,
    };
    let differs = step.strands_waiters()
        || step.disturbs_monitor()
        || step.has_open_order(is_hidden)
        || step.breaks_protocol(is_hidden)
        || step.stores_expired_data()
        || step.meets_limit(is_hidden)
        || (is_hidden && leeway != Leeway::None);
    (!differs).then_some(leeway)
}

/// Whether one key would lose fields and then more. Redis, whose clock jumps, sends one event for all that.
/// It also groups the invalidations of several keys that expire in its own way.
fn merges_expiries(engine: &Redstep, milliseconds: u64) -> bool {
    let (mut thinned, mut invalidated) = (BTreeSet::new(), false);
    engine.preview_advance(milliseconds).iter().any(|frame| {
        let (Reply::Array(parts) | Reply::Push(parts)) = frame else { return false };
        if parts[0] == Reply::Bulk("invalidate".into()) {
            let is_several = matches!(&parts[1], Reply::Array(keys) if keys.len() > 1);
            return std::mem::replace(&mut invalidated, true) || is_several;
        }
        let [.., Reply::Bulk(channel), Reply::Bulk(event)] = &parts[..] else { return false };
        match &event[..] {
            b"hexpired" => !thinned.insert(channel.clone()),
            b"expired" => thinned.contains(channel),
            _ => false,
        }
    })
}

struct Step<'a> {
    engine: &'a Redstep,
    connection: Option<usize>,
    command: &'a [Bytes],
    /// Of the command itself, even if a script calls it.
    name: String,
    words: &'a [Bytes],
}

impl Step<'_> {
    fn ask(&self, command: &[Bytes]) -> Option<Reply> {
        self.engine.preview(self.connection, command)
    }

    fn has(&self, word: &str) -> bool {
        self.words.iter().any(|other| &other[..] == word.as_bytes())
    }

    fn after(&self, option: &str) -> impl Iterator<Item = &Bytes> {
        self.words.windows(2).filter(move |pair| &pair[0][..] == option.as_bytes()).map(|pair| &pair[1])
    }

    /// Whether its key is known to be no hash table.
    fn is_on_small_value(&self) -> bool {
        let key = self.words.get(1).cloned().unwrap_or_default();
        matches!(self.ask(&["OBJECT".into(), "ENCODING".into(), key]), Some(Reply::Bulk(name)) if &name[..] != b"hashtable")
    }

    fn keeps_order(&self) -> bool {
        matches!(&*self.name, "smembers" | "hgetall" | "hkeys" | "hvals") && self.is_on_small_value()
    }

    /// Redis sends this invalidation before the reply if it frees the data in another thread.
    fn flushes_own_cache(&self) -> bool {
        self.name.starts_with("flush")
            && matches!(self.ask(&["CLIENT".into(), "GETREDIR".into()]), Some(Reply::Integer(0..)))
    }

    /// Redis does not wake a key's waiters when a stored result replaces a value of another type.
    fn strands_waiters(&self) -> bool {
        let has_waiters = || {
            let info = self.engine.preview(None, &["INFO".into(), "clients".into()]);
            !format_reply(&info.unwrap_or(Reply::Nil)).contains("\\nblocked_clients:0")
        };
        (self.name.ends_with("store") || self.has("STORE") || self.has("STOREDIST")) && has_waiters()
    }

    /// Redis mixes a monitor's own MONITOR lines into the replies of its scripts and transactions, and
    /// drops its error for a wrong password if such a line is waiting to be sent.
    fn disturbs_monitor(&self) -> bool {
        let name = self.command[0].to_text().to_lowercase();
        let is_monitor = || {
            self.ask(&["CLIENT".into(), "INFO".into()])
                .is_some_and(|info| format_reply(&info).contains("flags=O"))
        };
        (["multi", "eval", "fcall"].iter().any(|start| name.starts_with(start)) || self.has("AUTH"))
            && is_monitor()
    }

    fn has_open_order(&self, is_hidden: bool) -> bool {
        if self.name.starts_with("sort") {
            let is_weightless = self.after("BY").any(|pattern| !pattern.contains(&b'*'));
            return if is_weightless {
                !self.is_on_small_value()
            } else {
                self.has("BY") && self.has("ALPHA")
            };
        }
        if self.name.starts_with("geo") && self.has("COUNT") {
            return is_hidden || self.sorts_partly();
        }
        // Ranges by member are defined only where all scores are equal.
        let is_lexical = self.name.contains("lex") && self.name.starts_with('z') || self.has("BYLEX");
        let key = self.words.get(if self.name == "zrangestore" { 2 } else { 1 }).filter(|_| is_lexical);
        key.is_some_and(|key| {
            let answer = self.ask(&["EVAL".into(), HAS_ONE_SCORE.into(), "1".into(), key.clone()]);
            is_hidden || matches!(answer, Some(Reply::Nil | Reply::Null))
        })
    }

    /// Redis's partial sort, which it uses for seven members or more, does not keep the order of ties.
    fn sorts_partly(&self) -> bool {
        let key =
            self.words.get(if self.name == "geosearchstore" { 2 } else { 1 }).cloned().unwrap_or_default();
        matches!(self.ask(&["ZCARD".into(), key]), Some(Reply::Integer(7..)))
    }

    fn breaks_protocol(&self, is_hidden: bool) -> bool {
        match &*self.name {
            // It lets a line break into its errors.
            "function" => self.has("a\r\nb"),
            // It answers twice.
            "set" => {
                self.has("GET")
                    && self.after("IFDEQ").chain(self.after("IFDNE")).any(|digest| digest.len() != 16)
            }
            // EXEC's reply breaks if it is silenced half way, and a QUIT that has no reply is put off.
            "client" | "quit" => is_hidden,
            // Confirmations get out of a silenced EXEC.
            name if name.ends_with("subscribe") => {
                self.ask(&["PING".into()]) == Some(Reply::Frames(Vec::new()))
                    && self.connection.is_some_and(|connection| self.engine.is_in_transaction(connection))
            }
            _ => false,
        }
    }

    /// What has expired goes at once from the engine, and from Redis when it next looks.
    fn stores_expired_data(&self) -> bool {
        let is_past = |time: &Bytes, millis| {
            time.to_text().parse().is_ok_and(|time: i128| time * millis <= self.engine.inspect().now().into())
        };
        // Generated IDs are mostly far older than producers' records are kept.
        let is_old = |id: &Bytes| !id.starts_with(b"17");
        self.name == "xidmprecord" && self.words.get(4).is_some_and(is_old)
            || self.name == "xcfgset" && self.after("IDMP-DURATION").any(|seconds| &seconds[..] == b"1")
            || self.name == "msetex"
                && (self.after("EXAT").any(|time| is_past(time, 1000))
                    || self.after("PXAT").any(|time| is_past(time, 1)))
    }

    fn meets_limit(&self, is_hidden: bool) -> bool {
        let reply = self.engine.preview(self.connection.filter(|_| !is_hidden), self.command);
        matches!(reply, Some(Reply::Error(text)) if text.to_text().contains("REDSTEP"))
    }
}

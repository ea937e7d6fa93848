//! Leaves out the steps on which the two servers may rightly disagree.

use redstep::console::format_reply;
use redstep::{Bytes, Reply};

use super::leeway::{Leeway, called, command_name};
use crate::Redstep;
use crate::runner::Runner;
use crate::transcript::Action;

const HAS_ONE_SCORE: &str =
    "local all = redis.call('zrange', KEYS[1], 0, -1, 'withscores') return all[2] == all[#all]";

/// Decides by trying things out on copies of the engine.
pub fn is_comparable(engine: &Runner<Redstep>, action: &Action) -> bool {
    let Action::Send { client, command } = action else { return true };
    let name = command_name(action);
    let connection = engine.find(client);
    let preview = |command: &[Bytes]| engine.server.preview(connection, command);
    let meets_limit = |reply| matches!(reply, Some(Reply::Error(text)) if text.to_text().contains("REDSTEP"));
    let about = |words: [&str; 2]| {
        format_reply(&engine.server.preview(None, &words.map(Bytes::from)).unwrap_or(Reply::Nil))
    };
    // Redis does not wake a key's waiters when a stored result replaces a value of another type.
    let stores = name.ends_with("store") || name == "sort";
    if stores && !about(["INFO", "clients"]).contains("\\nblocked_clients:0") {
        return false;
    }
    // Redis mixes a monitor's own MONITOR lines into the replies of its scripts and transactions.
    let is_monitor = || {
        preview(&["CLIENT".into(), "INFO".into()]).is_some_and(|info| format_reply(&info).contains("flags=O"))
    };
    // It also drops the error for a wrong password if one of those lines is waiting to be sent.
    let is_disturbed =
        ["multi", "eval", "fcall", "auth", "hello"].iter().any(|start| name.starts_with(start));
    if is_disturbed && is_monitor() {
        return false;
    }
    let has = |word: &str| command.iter().any(|other| &other[..] == word.as_bytes());
    // Redis leaves open the order of equal text weights, and FUNCTION lets a line break into its errors.
    if has("BY") && has("ALPHA") || name == "function" && has("a\r\nb") {
        return false;
    }
    // Without weights a large set is in hash-table order, and Redis wraps a huge index round.
    let is_unsorted =
        name.starts_with("sort") && has("BY") && !command.iter().any(|word| word.contains(&b'*'));
    let is_on_set = || {
        let key = called(command).get(1).cloned().unwrap_or_else(|| "".into());
        engine.server.preview(None, &["TYPE".into(), key]) == Some(Reply::Status("set".into()))
    };
    if is_unsorted && is_on_set() || name == "lset" && has("-9223372036854775807") {
        return false;
    }
    let lexical_key = lexical_key(&name, called(command));
    match preview(&["PING".into()]) {
        // A blocked client would run it later, at a time that differs.
        None => false,
        Some(reply) if reply == Reply::Status("QUEUED".into()) || reply == Reply::Frames(Vec::new()) => {
            // The reply is hidden, inside EXEC's or by CLIENT REPLY, so nothing can be allowed for. Redis
            // breaks EXEC's reply if it is silenced half way, and puts off a QUIT that has no reply.
            Leeway::of(action) == Leeway::None
                && lexical_key.is_none()
                && !matches!(&*name, "client" | "quit")
                && !meets_limit(engine.server.preview(None, command))
        }
        Some(_) => {
            // Ranges by member are defined only where all scores are equal.
            let is_defined = |key: &Bytes| {
                let answer = preview(&["EVAL".into(), HAS_ONE_SCORE.into(), "1".into(), key.clone()]);
                !matches!(answer, Some(Reply::Nil | Reply::Null))
            };
            lexical_key.is_none_or(is_defined) && !meets_limit(preview(command))
        }
    }
}

fn lexical_key<'a>(name: &str, command: &'a [Bytes]) -> Option<&'a Bytes> {
    let is_lexical = name.contains("lex") || command.iter().any(|word| &word[..] == b"BYLEX");
    command.get(if name == "zrangestore" { 2 } else { 1 }).filter(|_| is_lexical)
}

//! The commands in whatever was pasted: plain lines, a terminal's transcript, or a MONITOR log.

use super::input::is_redis_cli;
use super::{Note, SplitError, format_command, note, split_line};
use crate::engine::table;
use crate::limits::{PASTE_BYTES, PASTE_COMMANDS};
use crate::words::command_end;

/// One command of a paste.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// For [`interpret`](super::interpret). It may hold line breaks inside quotes.
    pub line: String,
    /// In a MONITOR log, the address of the connection that sent it.
    pub client: Option<String>,
    /// In a MONITOR log, the milliseconds since the entry before.
    pub after_ms: u64,
}

/// The commands in `text`, without prompts, replies, comments and blank lines.
pub fn split_paste(text: &str) -> Result<Vec<Entry>, Note> {
    if text.len() > PASTE_BYTES {
        return Err(note!(
            "Nothing was run: Redstep takes at most {PASTE_BYTES} bytes in one paste.",
            "未执行任何命令：Redstep 一次最多接受 {PASTE_BYTES} 字节的粘贴内容。",
        ));
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let log: Vec<LogLine> = text.lines().filter_map(LogLine::parse).collect();
    let entries = if log.is_empty() { typed_commands(&text) } else { logged_commands(&log)? };
    if entries.len() > PASTE_COMMANDS {
        return Err(note!(
            "Nothing was run: Redstep takes at most {PASTE_COMMANDS} commands in one paste.",
            "未执行任何命令：Redstep 一次最多接受 {PASTE_COMMANDS} 条粘贴的命令。",
        ));
    }
    Ok(entries)
}

fn typed_commands(text: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut reader = Reader { rest: text, unjoinable: 0 };
    // Replies start once a prompt has been seen, or at once if the selection missed only the first prompt.
    let has_prompts = text.lines().any(|line| after_prompt(line).is_some());
    let mut seen_prompt = false;
    while !reader.rest.is_empty() {
        let line = reader.rest.lines().next().unwrap_or_default();
        let prompted = after_prompt(line);
        seen_prompt |= prompted.is_some();
        let is_output = has_prompts && prompted.is_none() && (seen_prompt || !starts_a_command(line));
        let command = prompted.unwrap_or(line).trim_start();
        if is_output
            || command.is_empty()
            || ["#", "//", "--", "```"].iter().any(|mark| command.starts_with(mark))
        {
            reader.take(line.len());
        } else {
            reader.rest = &reader.rest[line.len() - command.len()..];
            entries.push(Entry {
                line: reader.take_command().trim_end_matches([' ', '\t', '\n']).into(),
                client: None,
                after_ms: 0,
            });
        }
    }
    entries
}

struct Reader<'a> {
    rest: &'a str,
    /// While more than this is left, a search for a closing quote is known to fail.
    unjoinable: usize,
}

impl<'a> Reader<'a> {
    /// Takes `length` bytes and the line break after them.
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.strip_prefix('\n').unwrap_or(rest);
        taken
    }

    /// Takes a line, and the following ones while a quote is open. If its quotes are broken, the command
    /// ends where the next one seems to start, so that the lines of a script give one error and not many.
    fn take_command(&mut self) -> &'a str {
        let line = self.rest.lines().next().unwrap_or_default();
        if !matches!(split_line(line), Err(SplitError::UnclosedQuote(_))) {
            return self.take(line.len());
        }
        if self.unjoinable == 0 || self.rest.len() < self.unjoinable {
            match command_end(self.rest.as_bytes()) {
                Ok(end) if !self.rest[..end].lines().skip(1).any(has_named_prompt) => return self.take(end),
                Ok(end) | Err(SplitError::TextAfterQuote(end)) => self.unjoinable = self.rest.len() - end + 1,
                Err(SplitError::UnclosedQuote(_)) => self.unjoinable = 1,
            }
        }
        let is_transcript_line =
            |line: &str| after_prompt(line).is_some() || line.starts_with("Invalid argument");
        let more = self.rest.split_inclusive('\n').skip(1);
        let more = more.take_while(|line| !starts_a_command(line) && !is_transcript_line(line));
        let length = line.len() + 1 + more.map(str::len).sum::<usize>();
        self.take(length.min(self.rest.len()))
    }
}

fn starts_a_command(line: &str) -> bool {
    let word = line.split_whitespace().next().unwrap_or_default().as_bytes();
    table::find(word).is_some() || is_redis_cli(word)
}

fn has_named_prompt(line: &str) -> bool {
    after_prompt(line).is_some() && !line.trim_start().starts_with('>')
}

/// What follows a prompt such as `127.0.0.1:6379[1](TX)> `, `redis> `, `> `, or a shell's before redis-cli.
fn after_prompt(line: &str) -> Option<&str> {
    let line = line.trim_start();
    if starts_a_command(line) {
        return None;
    }
    after_redis_prompt(line).or_else(|| {
        let (shell, command) = line.split_once("$ ").or_else(|| line.split_once("# "))?;
        let is_shell = shell.contains('@') || shell.is_empty() && line.starts_with('$');
        (is_shell && is_redis_cli(command.split_whitespace().next()?.as_bytes())).then_some(command)
    })
}

fn after_redis_prompt(line: &str) -> Option<&str> {
    let (prompt, command) = line.split_once('>')?;
    let mut name = prompt.strip_prefix("redis ").unwrap_or(prompt).trim_end();
    for mode in ["(subscribed mode)", "(TX)"] {
        name = name.strip_suffix(mode).unwrap_or(name);
    }
    if name.ends_with(']') {
        name = name.rsplit_once('[')?.0;
    }
    let is_address = name.rsplit_once(':').is_some_and(|(host, port)| {
        port.parse::<u16>().is_ok() && host.chars().all(|c| c.is_alphanumeric() || ".-_:[]".contains(c))
    });
    let is_name = ["", "redis", "redis-cli", "redstep", "valkey", "not connected"].contains(&name);
    (is_address || is_name || name.starts_with('/') && !name.contains(' '))
        .then(|| command.trim_start_matches(['\u{a0}', ' ']))
}

/// `1798214634.390240 [0 127.0.0.1:60944] "BLPOP" "orders" "0"`
struct LogLine<'a> {
    milliseconds: u64,
    database: &'a str,
    client: &'a str,
    command: &'a str,
}

impl<'a> LogLine<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (time, rest) = line.trim().trim_start_matches('+').split_once(" [")?;
        let (seconds, fraction) = time.split_once('.')?;
        let thousandths: u64 = fraction.get(..3)?.parse().ok()?;
        let (origin, command) = rest.split_once("] ")?;
        let (database, client) = origin.split_once(' ')?;
        let milliseconds = seconds.parse::<u64>().ok()?.checked_mul(1000)?.checked_add(thousandths)?;
        Some(Self { milliseconds, database, client, command })
    }
}

/// What a script did is left out, since running the script does it again.
fn logged_commands(log: &[LogLine]) -> Result<Vec<Entry>, Note> {
    let mut entries = Vec::new();
    let mut databases = std::collections::BTreeMap::new();
    let mut clock = None;
    for logged in log.iter().filter(|logged| logged.client != "lua") {
        let before = clock.unwrap_or(logged.milliseconds);
        clock = Some(before.max(logged.milliseconds));
        let mut after_ms = logged.milliseconds.saturating_sub(before);
        let mut add = |line| {
            entries.push(Entry {
                line,
                client: Some(logged.client.into()),
                after_ms: std::mem::take(&mut after_ms),
            });
        };
        let command = split_line(logged.command).unwrap_or_default();
        // The log may start after a client chose its database. SELECT is logged under the new one.
        let database = databases.insert(logged.client, logged.database).unwrap_or("0");
        if database != logged.database && !command.first().is_some_and(|name| name.is("select")) {
            add(format!("SELECT {}", logged.database));
        }
        add(if command.is_empty() { logged.command.into() } else { format_command(&command) });
    }
    if entries.is_empty() {
        return Err(note!(
            "Nothing was run: lines marked [0 lua] are what a script did. Paste the EVAL line above them too.",
            "未执行任何命令：带 [0 lua] 的行是脚本执行的命令。请连同它们上方的 EVAL 行一起粘贴。",
        ));
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let show = |entry: &Entry| match &entry.client {
            Some(client) => format!("+{} {client} {}", entry.after_ms, entry.line),
            None => entry.line.clone(),
        };
        for text in [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            assert_eq!(split_paste(&text).unwrap().iter().map(show).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn plain_lines() {
        check(
            "```redis\n# note\nSET a 1\n\n  SET b a:1>2\nnonsense\n```\n",
            &["SET a 1", "SET b a:1>2", "nonsense"],
        );
        check("EVAL '\n-- why\n\nreturn 1' 0\nGET a", &["EVAL '\n-- why\n\nreturn 1' 0", "GET a"]);
    }

    #[test]
    fn broken_quotes_cost_only_their_own_command() {
        check("SET a \"x\nSET b \"y\"\nGET a", &["SET a \"x", "SET b \"y\"", "GET a"]);
        check("EVAL 'local a\nreturn a 0\nGET a\n", &["EVAL 'local a\nreturn a 0", "GET a"]);
        check("redis> SET a \"x\nInvalid argument(s)\nredis> SET a x\"\n", &["SET a \"x", "SET a x\""]);
    }

    #[test]
    fn transcripts_lose_their_prompts_and_replies() {
        check(
            "$ redis-cli\n127.0.0.1:6379> TYPE s\nset\n127.0.0.1:6379>multi\nOK\n127.0.0.1:6379[2](TX)> GET k\n\
             1) \"a> b\"\n(1.06s)\nredis 10.0.0.1:7000> PING\n> ECHO 'a\nb'\n[root@box ~]# redis-cli GET x\n\
             [::1]:6379> DBSIZE\n127.0.0.1:6379> ",
            &["redis-cli", "TYPE s", "multi", "GET k", "PING", "ECHO 'a\nb'", "redis-cli GET x", "DBSIZE"],
        );
        check("SET a 1\nOK\n127.0.0.1:6379> GET a\n\"1\"", &["SET a 1", "GET a"]);
    }

    #[test]
    fn monitor_logs_keep_their_clients_and_times() {
        check(
            r#"127.0.0.1:6379> monitor
OK
1798214632.503044 [0 127.0.0.1:1] "BLPOP" "\xe9\x98\x9f" "0"
1798214634.390240 [3 [::1]:2] "EVAL" "return redis.call('incr','n')" "0"
1798214634.390300 [3 lua] "incr" "n"
1798214634.391000 [1 [::1]:2] "select" "1""#,
            &[
                "+0 127.0.0.1:1 BLPOP 队 0",
                "+1887 [::1]:2 SELECT 3",
                r#"+0 [::1]:2 EVAL "return redis.call('incr','n')" 0"#,
                "+1 [::1]:2 select 1",
            ],
        );
        assert!(split_paste(r#"1.000000 [0 lua] "incr" "n""#).is_err());
    }

    #[test]
    fn large_pastes_are_refused_whole() {
        let refusal = |text: String| split_paste(&text).err().unwrap().en;
        assert!(refusal("x".repeat(PASTE_BYTES + 1)).contains("bytes"));
        assert!(refusal("GET a\\\"\n".repeat(PASTE_COMMANDS + 1)).contains("commands"));
    }
}

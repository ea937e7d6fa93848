//! How far the two servers' answers to a command may differ.

use redstep::Bytes;

use super::generate::THROUGH_SCRIPT;
use crate::transcript::Action;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leeway {
    None,
    /// The order is that of a hash table, or of expiry's sampling.
    Order,
    /// The choice is random, or the bytes of a payload differ, so only errors and the shape of the reply must agree.
    Choice,
    /// The reply describes the server, so only errors must agree.
    Content,
}

const BY_HASH_TABLE: &str = "keys smembers sinter sunion sdiff hgetall hkeys hvals pubsub unsubscribe punsubscribe \
                             sunsubscribe function config @advance";
const BY_CHANCE: &str = "dump srandmember hrandfield zrandmember randomkey";
const BY_SERVER: &str = "hello scan sscan hscan zscan";

impl Leeway {
    pub fn of(action: &Action) -> Self {
        let name = command_name(action);
        if tidy_up(action).is_some() {
            return Self::Choice;
        }
        let lists = [(BY_HASH_TABLE, Self::Order), (BY_CHANCE, Self::Choice), (BY_SERVER, Self::Content)];
        lists
            .iter()
            .find(|(list, _)| list.split(' ').any(|listed| listed == name))
            .map_or(Self::None, |found| found.1)
    }

    pub fn allows(self, ours: &[String], theirs: &[String]) -> bool {
        self.essence(ours) == self.essence(theirs)
    }

    fn essence(self, lines: &[String]) -> Vec<&str> {
        let lines = lines.iter().map(String::as_str);
        match self {
            Self::None => lines.collect(),
            Self::Order => {
                let mut items: Vec<&str> = lines.flat_map(|line| line.split_whitespace()).collect();
                items.retain(|item| !item.ends_with('<'));
                items.sort_unstable();
                items
            }
            Self::Choice => {
                lines.map(|line| line.split(['"']).next().unwrap_or(line)).map(without_double).collect()
            }
            Self::Content => lines.filter(|line| line.contains("(error)")).collect(),
        }
    }
}

fn without_double(line: &str) -> &str {
    line.split("(double)").next().unwrap_or(line)
}

/// What must follow `action` for the servers to hold the same data again.
pub fn tidy_up(action: &Action) -> Option<Action> {
    let Action::Send { client, command } = action else { return None };
    let words = called(command);
    // A stored distance's last digits depend on the C library.
    let after_storedist = words.iter().rposition(|word| &word[..] == b"STOREDIST").map(|at| at + 1);
    let key = match &*command_name(action) {
        "spop" => words.get(1),
        "geosearchstore" => after_storedist.and(words.get(1)),
        _ => words.get(after_storedist?),
    };
    Some(Action::Send { client: client.clone(), command: vec!["DEL".into(), key?.clone()] })
}

/// In lower case, and looking through a script that only calls it.
pub fn command_name(action: &Action) -> String {
    match action {
        Action::Send { command, .. } => called(command)[0].to_text().to_lowercase(),
        Action::Advance { .. } => "@advance".into(),
        Action::Close { .. } => "@close".into(),
    }
}

pub fn called(command: &[Bytes]) -> &[Bytes] {
    let is_wrapped =
        command.len() > 3 && THROUGH_SCRIPT.iter().any(|script| script.as_bytes() == &command[1][..]);
    if is_wrapped { &command[3..] } else { command }
}

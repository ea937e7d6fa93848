//! The words for the steps that threads, servers and their failures add to a saved run.

use redstep::Bytes;
use redstep_checker::Action;
use redstep_protocol::limits::CONSOLES;
use redstep_protocol::{ThreadId, Way};

const WAYS: [(Way, &str); 3] =
    [(Way::Plainly, "step"), (Way::LosingCommand, "lose-command"), (Way::LosingReply, "lose-reply")];

/// `None` for an action of another kind.
pub(super) fn write(action: &Action) -> Option<Vec<Bytes>> {
    let words = |keyword: &str, numbers: &[u32]| {
        let numbers = numbers.iter().map(|number| number.to_string().into());
        [keyword.into()].into_iter().chain(numbers).collect::<Vec<Bytes>>()
    };
    Some(match *action {
        Action::Turn { thread: ThreadId { client, thread }, way, ref picks } => {
            let mut line = words("turn", &[client, thread]);
            line.push(match way {
                Way::Choosing(option) => option.to_string().into(),
                _ => WAYS.iter().find(|(other, _)| *other == way)?.1.into(),
            });
            line.extend(picks.iter().flat_map(|picks| words("picks", picks)));
            line
        }
        Action::Attach { console, server } => words("attach", &[console, server]),
        Action::Cut { client, connection } => words("cut", &[client, connection]),
        Action::Replicate(server) => words("deliver", &[server]),
        Action::Restart(server) => words("restart", &[server]),
        Action::Failover(server) => words("failover", &[server]),
        Action::Evict { server, db, ref key } => {
            [words("evict", &[server, db as u32]), vec![key.clone()]].concat()
        }
        _ => return None,
    })
}

pub(super) fn read(keyword: &str, words: &[Bytes]) -> Option<Action> {
    let number = |word: &Bytes| word.to_text().parse::<u32>().ok();
    Some(match (keyword, words) {
        ("turn", [client, thread, way, rest @ ..]) => {
            let named = WAYS.iter().find(|(_, word)| word.as_bytes() == &**way).map(|(way, _)| *way);
            let picks = match rest {
                [] => None,
                [word, picks @ ..] if &**word == b"picks" => {
                    Some(picks.iter().map(number).collect::<Option<_>>()?)
                }
                _ => return None,
            };
            let thread = ThreadId { client: number(client)?, thread: number(thread)? };
            Action::Turn { thread, way: named.or(number(way).map(Way::Choosing))?, picks }
        }
        ("attach", [console, server]) => Action::Attach {
            console: number(console).filter(|&console| console < CONSOLES)?,
            server: number(server)?,
        },
        ("cut", [client, connection]) => {
            Action::Cut { client: number(client)?, connection: number(connection)? }
        }
        ("deliver", [server]) => Action::Replicate(number(server)?),
        ("restart", [server]) => Action::Restart(number(server)?),
        ("failover", [server]) => Action::Failover(number(server)?),
        ("evict", [server, db, key]) => {
            Action::Evict { server: number(server)?, db: number(db)? as usize, key: key.clone() }
        }
        _ => return None,
    })
}

//! The store outside Redis. It is one more engine, whose keys are its rows, and it never fails.

use redstep::inspect::Reveals;
use redstep::{Bytes, Engine, Event, Reply};

use super::World;
use crate::program::{Query, Sight};

/// How many queries of each of [`Query::KINDS`] the database has had.
pub(crate) type Load = [u32; Query::KINDS.len()];

pub(super) fn fill(mut engine: Engine, rows: &[(String, String)]) -> Engine {
    for (key, value) in rows {
        run(&mut engine, &["SET".into(), key.as_str().into(), value.as_str().into()]);
    }
    engine
}

fn run(engine: &mut Engine, argv: &[Bytes]) -> Reply {
    let connection = engine.connect().expect("nobody else connects to the database");
    let events = engine.execute(connection, argv);
    engine.disconnect(connection);
    let reply = |event| if let Event::Reply { reply, .. } = event { Some(reply) } else { None };
    events.into_iter().find_map(reply).unwrap_or(Reply::Nil)
}

impl World {
    /// The database's number among the servers, if there is one.
    pub fn database(&self) -> Option<u32> {
        self.scenario().database.as_ref().map(|_| self.server_count())
    }

    /// How many reads the database has had, and how many writes.
    pub fn database_load(&self) -> (u32, u32) {
        let [reads, writes @ ..] = self.load;
        (reads, writes.iter().sum())
    }

    /// As much of the load as properties can see. The rest is no part of a state, so that a client that
    /// polls the database goes round in a circle.
    pub(super) fn visible_load(&self) -> Option<Load> {
        self.compiled.sight.contains(Sight::QUERIES).then_some(self.load)
    }

    /// A read gives the row or nil, and a write says whether it happened.
    pub(super) fn query(&mut self, query: &Query) -> Reply {
        self.load[query.kind()] += 1;
        if self.visible_load().is_some() {
            self.reveals |= Reveals::SERVER;
        }
        let Some(database) = self.database() else { return Reply::Nil };
        let engine = self.engine_mut_of(database);
        let mut command = |name: &str, value: Option<&Bytes>| {
            run(
                engine,
                &[name.into(), query.key().clone()].into_iter().chain(value.cloned()).collect::<Vec<_>>(),
            )
        };
        let written = match query {
            Query::Get(_) => return command("GET", None),
            Query::Delete(_) => return Reply::Boolean(command("DEL", None) == Reply::Integer(1)),
            Query::Set(_, value) => command("SET", Some(value)),
            Query::SetIf { expected, value, .. } => {
                if command("GET", None) != expected.clone().map_or(Reply::Nil, Reply::Bulk) {
                    return Reply::Boolean(false);
                }
                command("SET", Some(value))
            }
        };
        if let Reply::Error(_) = written { written } else { Reply::Boolean(true) }
    }
}

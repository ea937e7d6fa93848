//! What a command handler sees of the server.

use super::client::Client;
use super::config::Settings;
use super::database::{Database, Entry};
use super::error::{CommandError, Result, WRONG_TYPE};
use super::notify::Class;
use super::table::Command;
use super::values::{Typed, Value};
use super::{Args, ClientId, Engine, Protocol, Reply};
use crate::Bytes;
use crate::limits::MAX_COMMAND_WORK;

pub(crate) struct Context<'a> {
    pub engine: &'a mut Engine,
    pub client: ClientId,
    /// The database that keys refer to. SELECT changes it; MOVE and COPY borrow it.
    pub db: usize,
    pub protocol: Protocol,
    pub origin: Origin,
    pub command: &'static Command,
    /// The whole request, name included.
    pub argv: &'a [Bytes],
    /// Work done beyond reading the arguments and writing the reply, in Lua instructions.
    pub work: u64,
}

/// Who is running the command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Client,
    /// A blocked command, tried again because one of its keys changed.
    Wake,
    Transaction,
    Script,
}

impl Context<'_> {
    pub fn now(&self) -> u64 {
        self.engine.now()
    }

    pub fn resp3(&self) -> bool {
        self.protocol == Protocol::Resp3
    }

    pub fn settings(&self) -> Settings {
        *self.engine.config.settings()
    }

    /// Counts work against the budget of the calling script. One element visited is about 4.
    pub fn charge(&mut self, work: usize) {
        self.spend(work as u64);
    }

    /// Charges for work that is still to do, and refuses what would take many seconds.
    pub fn charge_ahead(&mut self, work: u64) -> Result<()> {
        if work > MAX_COMMAND_WORK {
            return Err(CommandError::limit("one command's work", MAX_COMMAND_WORK, "instructions"));
        }
        self.spend(work);
        Ok(())
    }

    fn spend(&mut self, work: u64) {
        self.work += work;
        // A search paces itself by this. A script's VM counts what its commands spend.
        if self.origin != Origin::Script {
            redstep_lua::count_work(work);
        }
    }

    /// The caller's connection. It is gone only if it closed under its own busy transaction.
    pub fn connection(&mut self) -> Result<&mut Client> {
        Ok(self.engine.client_mut(self.client).ok_or("ERR the connection is closed")?)
    }

    pub fn database(&self) -> &Database {
        &self.engine.databases[self.db]
    }

    fn database_mut(&mut self) -> &mut Database {
        self.engine.database_mut(self.db)
    }

    pub fn entry(&self, key: &[u8]) -> Option<&Entry> {
        self.database().get(key)
    }

    pub fn get<T: Typed>(&self, key: &[u8]) -> Result<Option<&T>> {
        self.entry(key).map(|entry| T::of(&entry.value).ok_or(WRONG_TYPE)).transpose()
    }

    /// After changing the value, call `changed`.
    pub fn get_mut<T: Typed>(&mut self, key: &[u8]) -> Result<Option<&mut T>> {
        self.database_mut().value_mut(key).map(|value| T::of_mut(value).ok_or(WRONG_TYPE)).transpose()
    }

    /// Call this only once nothing can fail, or an empty value stays behind.
    pub fn get_or_create<T: Typed>(&mut self, key: &Bytes) -> Result<&mut T> {
        if self.entry(key).is_none() {
            self.insert(key, T::default().into(), None);
        }
        self.get_mut(key)?.ok_or(WRONG_TYPE)
    }

    /// Replaces whatever the key held, and gives that. Call `changed` afterwards.
    pub fn insert(&mut self, key: &Bytes, value: Value, expires_at: Option<u64>) -> Option<Entry> {
        let usage = self.engine.first_use();
        let old = self.database_mut().insert(key, value, expires_at, usage);
        if old.is_none() {
            self.notify(Class::New, "new", key);
        }
        old
    }

    /// Call `changed` afterwards.
    pub fn remove(&mut self, key: &Bytes) -> Option<Entry> {
        self.database_mut().remove(key)
    }

    /// Call `changed` afterwards.
    pub fn set_expiry(&mut self, key: &Bytes, expires_at: Option<u64>) {
        self.database_mut().set_expiry(key, expires_at);
    }

    /// Removes the key as DEL does, and says whether it was there.
    pub fn delete(&mut self, key: &Bytes) -> bool {
        let existed = self.remove(key).is_some();
        if existed {
            self.changed(Class::Generic, "del", key, 1);
        }
        existed
    }

    /// Puts a computed value at `key`, or deletes the key if the value is empty.
    pub fn store(&mut self, class: Class, event: &str, key: &Bytes, value: Value) -> Result<()> {
        if value.stored().is_spent() {
            self.delete(key);
        } else {
            self.reserve(value.stored().bytes())?;
            self.insert(key, value, None);
            self.changed(class, event, key, 1);
        }
        Ok(())
    }

    /// Reports a write: breaks WATCHes, readies waiters, sends `event`, adds `changes` to INFO's
    /// count, and removes the key if its collection is now empty.
    pub fn changed(&mut self, class: Class, event: &str, key: &Bytes, changes: usize) {
        let spent = self.database_mut().measure(key).is_some_and(|value| value.stored().is_spent());
        self.engine.note_write(self.db, key);
        self.engine.key_changed(self.db, key);
        self.engine.stats.changes += changes as u64;
        self.notify(class, event, key);
        if spent {
            self.remove(key);
            self.notify(Class::Generic, "del", key);
        }
    }

    /// Reports a write of `count` elements, unless that is none, and gives the count as a reply.
    pub fn changed_if_any(&mut self, class: Class, event: &str, key: &Bytes, count: usize) -> Reply {
        if count > 0 {
            self.changed(class, event, key, count);
        }
        count.into()
    }

    /// Reports a write that WATCH does not see, such as one to a consumer group.
    pub fn changed_quietly(&mut self, key: &Bytes, changes: usize) {
        self.database_mut().measure(key);
        self.engine.observe_change(self.db, key);
        self.engine.stats.changes += changes as u64;
    }

    /// Sends a keyspace notification and nothing else.
    pub fn notify(&mut self, class: Class, event: &str, key: &Bytes) {
        self.engine.notify(self.db, class, event, key);
    }

    /// Checks the data limit for a command that stores more than its arguments.
    pub fn reserve(&self, bytes: u64) -> Result<()> {
        self.engine.check_data_size(bytes)
    }

    /// Checks that a string may grow to `bytes`.
    pub fn check_value_size(&self, bytes: u64) -> Result<()> {
        if bytes > self.settings().proto_max_bulk_len as u64 {
            return Err("ERR string exceeds maximum allowed size (proto-max-bulk-len)".into());
        }
        self.engine.check_value_size(bytes)
    }

    /// Checks a reply's size before it is built; each element weighs 16 bytes and its text.
    pub fn check_reply_size(&self, bytes: u64) -> Result<()> {
        self.engine.check_reply_size(bytes)
    }

    /// The one argument that a subcommand may have.
    pub fn at_most_one<'a>(&self, mut args: Args<'a>) -> Result<Option<&'a Bytes>> {
        if args.len() > 1 { Err(self.bad_subcommand()) } else { Ok(args.optional()) }
    }

    /// Closes connections. The caller's own is answered first.
    pub fn kill(&mut self, clients: &[ClientId]) {
        for &id in clients {
            match self.engine.client_mut(id) {
                Some(caller) if id == self.client => caller.closing = true,
                _ => self.engine.close(id),
            }
        }
    }

    /// For a subcommand whose arguments make no sense.
    pub fn bad_subcommand(&self) -> CommandError {
        let words = [&*self.argv[1], &self.argv[0].to_ascii_uppercase()];
        CommandError::quoting(
            "ERR unknown subcommand or wrong number of arguments for '{}'. Try {} HELP.",
            &words,
        )
    }
}

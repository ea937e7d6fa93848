//! Users, signing in, and what each user may do.

mod log;
mod selector;
mod user;

use std::hash::{Hash, Hasher};
use std::rc::Rc;

pub(crate) use log::Reason;
use log::{Log, Refusal};
use redstep_base::collections::SortedMap;
pub(crate) use selector::{Selector, has_space};
pub(crate) use user::User;

use super::context::Origin;
use super::error::{CommandError, Result};
use super::pubsub::Topic;
use super::reveals::Reveals;
use super::table::{Command, flag};
use super::{ClientId, Context, Engine};
use crate::Bytes;

pub(crate) const DEFAULT_USER: &str = "default";

#[derive(Clone)]
pub(crate) struct Acl {
    users: SortedMap<Bytes, Rc<User>>,
    /// The only user is `default`, as it is on a new server, so there is nothing to check.
    is_open: bool,
    pub log: Log,
}

/// Why a user may not run a command. A key or channel comes with its position among the command's.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Denial {
    Command,
    Key(usize, Bytes),
    Channel(usize, Bytes),
}

impl Default for Acl {
    fn default() -> Self {
        let mut users = SortedMap::default();
        users.insert(DEFAULT_USER.into(), Rc::new(User::unrestricted()));
        Self { users, is_open: true, log: Log::default() }
    }
}

/// The log is left out, since only ACL LOG shows it.
impl Hash for Acl {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (!self.is_open).then_some(&self.users).hash(state);
    }
}

impl Acl {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn users(&self) -> impl Iterator<Item = (&Bytes, &User)> {
        self.users.iter().map(|(name, user)| (name, &**user))
    }

    pub fn user(&self, name: &Bytes) -> Option<&User> {
        self.users.get(name).map(Rc::as_ref)
    }

    pub fn default_user(&self) -> &User {
        self.user(&DEFAULT_USER.into()).expect("the default user cannot be removed")
    }

    /// Whether a new connection is signed in from the start.
    pub fn admits_anyone(&self) -> bool {
        self.is_open || self.default_user().needs_no_sign_in()
    }

    fn note_change(&mut self) {
        self.is_open = self.users.len() == 1 && *self.default_user() == User::unrestricted();
    }

    pub fn require_password(&mut self, password: &[u8]) {
        let mut user = self.default_user().clone();
        user.require_password(password);
        self.users.insert(DEFAULT_USER.into(), Rc::new(user));
        self.note_change();
    }
}

impl Denial {
    /// As ACL DRYRUN words it.
    pub fn explain(&self, user: &[u8], command: &Command) -> CommandError {
        let (template, object) = match self {
            Self::Command => {
                ("User {} has no permissions to run the '{}' command", command.name_in_redis().as_bytes())
            }
            Self::Key(_, key) => ("User {} has no permissions to access the '{}' key", &key[..]),
            Self::Channel(_, channel) => {
                ("User {} has no permissions to access the '{}' channel", &channel[..])
            }
        };
        CommandError::quoting(template, &[user, object])
    }

    /// The caller is not told which key or channel was at fault.
    fn error(&self, user: &[u8], command: &Command, origin: Origin) -> CommandError {
        let (reason, in_transaction) = match self {
            Self::Command => (self.explain(user, command), "execute the command or subcommand"),
            Self::Key(..) => ("No permissions to access a key".into(), "touch the specified keys"),
            Self::Channel(..) => {
                ("No permissions to access a channel".into(), "access one of the channels used as arguments")
            }
        };
        match origin {
            Origin::Client | Origin::Wake => CommandError::quoting("NOPERM {}", &[reason.text()]),
            Origin::Script => CommandError::quoting("ERR ACL failure in script: {}", &[reason.text()]),
            Origin::Transaction => CommandError::quoting(
                "NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. \
                 This command is no longer allowed for the following reason: no permission to {}",
                &[in_transaction.as_bytes()],
            ),
        }
    }
}

impl Engine {
    /// `None` where nothing is checked: on an open server, and for the host's own looks at the data.
    fn user_of(&self, id: ClientId) -> Option<&User> {
        if self.acl.is_open { None } else { self.acl.user(&self.client(id)?.user) }
    }

    /// Whether the client has yet to give a password.
    pub(crate) fn is_stranger(&self, id: ClientId) -> bool {
        !self.acl.admits_anyone() && self.client(id).is_some_and(|client| !client.signed_in)
    }

    pub(crate) fn check_signed_in(&self, id: ClientId, command: &Command) -> Result<()> {
        if self.is_stranger(id) && !command.is(flag::NO_AUTH) {
            Err("NOAUTH Authentication required.".into())
        } else {
            Ok(())
        }
    }

    /// What `redis.acl_check_cmd` answers.
    pub(crate) fn is_permitted(&self, id: ClientId, command: &Command, argv: &[Bytes]) -> bool {
        self.user_of(id).is_none_or(|user| user.check(command, argv).is_ok())
    }

    /// The work of checking one command, in Lua instructions.
    pub(super) fn permission_work(&self, id: ClientId, argv: &[Bytes]) -> u64 {
        self.user_of(id).map_or(0, |user| 4 * user.size() as u64 * argv.len() as u64)
    }

    /// Checks a command against the client's user, and logs a refusal.
    pub(super) fn authorize(
        &mut self,
        id: ClientId,
        origin: Origin,
        command: &Command,
        argv: &[Bytes],
    ) -> Result<()> {
        let Some(Err(denial)) = self.user_of(id).map(|user| user.check(command, argv)) else { return Ok(()) };
        let user = self.client(id).map(|client| client.user.clone()).unwrap_or_default();
        self.reveals |= Reveals::SPELLING;
        let error = denial.error(&user, command, origin);
        let (reason, object) = match denial {
            Denial::Command => (Reason::Command, command.name_in_redis().into()),
            Denial::Key(_, key) => (Reason::Key, key),
            Denial::Channel(_, channel) => (Reason::Channel, channel),
        };
        self.log_refusal(id, Refusal { reason, context: self.log_context(id, origin), object, user });
        Err(error)
    }

    fn log_context(&self, id: ClientId, origin: Origin) -> &'static str {
        let is_queuing = self.client(id).is_some_and(|client| client.transaction.is_some());
        match origin {
            Origin::Script => "lua",
            _ if is_queuing || origin == Origin::Transaction => "multi",
            _ => "toplevel",
        }
    }
}

impl Context<'_> {
    pub fn sign_in(&mut self, name: &Bytes, password: &[u8]) -> Result<()> {
        if !self.engine.acl.user(name).is_some_and(|user| user.accepts(password)) {
            let context = self.engine.log_context(self.client, self.origin);
            let refusal =
                Refusal { reason: Reason::Auth, context, object: self.argv[0].clone(), user: name.clone() };
            self.engine.log_refusal(self.client, refusal);
            return Err("WRONGPASS invalid username-password pair or user is disabled.".into());
        }
        let client = self.connection()?;
        (client.user, client.signed_in) = (name.clone(), true);
        Ok(())
    }

    /// SORT's patterns can reach any key, so they need one selector that allows the command and all reads.
    pub fn may_read_every_key(&self) -> bool {
        let suffices = |selector: &Selector| {
            selector.reads_every_key() && selector.check(self.command, self.argv).is_ok()
        };
        self.engine.user_of(self.client).is_none_or(|user| user.all_selectors().any(suffices))
    }

    /// Adds or replaces a user, and closes its connections that listen where they no longer may.
    pub fn set_user(&mut self, name: &Bytes, user: User) {
        let may_listen = |topic, channel| {
            user.all_selectors().any(|selector| selector.allows_channel(channel, topic == Topic::Pattern))
        };
        let trespassers = self.engine.clients.iter().filter(|(_, client)| {
            let is_barred =
                |&topic: &Topic| !client.subscribed.to(topic).all(|channel| may_listen(topic, channel));
            client.user == *name && [Topic::Channel, Topic::Pattern, Topic::Shard].iter().any(is_barred)
        });
        let trespassers: Vec<ClientId> = trespassers.map(|&(id, _)| id).collect();
        self.kill(&trespassers);
        self.engine.acl.users.insert(name.clone(), Rc::new(user));
        self.engine.acl.note_change();
    }

    /// Removes a user with its connections, and says whether there was one.
    pub fn remove_user(&mut self, name: &Bytes) -> bool {
        let own = self.engine.clients.iter().filter(|(_, client)| client.user == *name);
        self.kill(&own.map(|&(id, _)| id).collect::<Vec<_>>());
        let existed = self.engine.acl.users.remove(name).is_some();
        self.engine.acl.note_change();
        existed
    }
}

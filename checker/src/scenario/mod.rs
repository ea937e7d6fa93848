//! Everything that decides the outcome of a run, and no prose but labels.

mod lines;
mod servers;

use redstep::Bytes;
use redstep_protocol::{Explore, Mistake, Part, Problem, Property, Script, Server, Text, text};

use crate::limits::PROGRAM_CLIENTS;
use crate::program::syntax_problem;

/// What a [`World`](super::World) runs and a [`Search`](super::Search) explores.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    /// Console lines, in which `${name}` stands for a parameter.
    pub setup: String,
    pub scripts: Vec<Script>,
    /// Empty for one server without a name.
    pub servers: Vec<Server>,
    /// The first rows of a store outside Redis, if there is one.
    pub database: Option<Vec<(String, String)>>,
    pub roles: Vec<Role>,
    pub properties: Vec<Property>,
    pub parameters: Vec<Parameter>,
    pub explore: Explore,
    /// Lowers the work after which a script counts as endless.
    pub budget: Option<u64>,
    pub seed: u32,
}

/// A program and the clients that run it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Role {
    pub name: String,
    pub program: String,
    pub count: Amount,
    /// May end blocked, subscribed or polling.
    pub daemon: bool,
    /// What `io.read` gives first.
    pub input: Vec<String>,
}

/// A position in [`Scenario::roles`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RoleIndex(u32);

impl RoleIndex {
    pub fn new(position: u32) -> Self {
        Self(position)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One of a role's clients.
pub struct Member {
    pub name: String,
    /// An index into [`Scenario::roles`].
    pub role: u32,
    /// From 1, within its role.
    pub index: u32,
}

/// A number that may follow a parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Amount {
    Fixed(u32),
    Parameter(String),
}

impl Default for Amount {
    fn default() -> Self {
        Self::Fixed(1)
    }
}

/// A whole number that the learner can change.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub label: Text,
    pub value: i64,
    pub min: i64,
    pub max: i64,
}

impl Scenario {
    /// The number that `amount` stands for. A missing or negative parameter gives 0.
    pub fn amount(&self, amount: &Amount) -> u32 {
        match amount {
            Amount::Fixed(number) => *number,
            Amount::Parameter(name) => {
                let parameter = self.parameters.iter().find(|parameter| parameter.name == *name);
                parameter.map_or(0, |parameter| parameter.value.clamp(0, u32::MAX.into()) as u32)
            }
        }
    }

    /// Gives the named parameters these values.
    pub fn with_values(mut self, values: &[(String, i64)]) -> Self {
        for parameter in &mut self.parameters {
            if let Some((_, value)) = values.iter().find(|(name, _)| *name == parameter.name) {
                parameter.value = *value;
            }
        }
        self
    }

    /// A command for people to read, with `<NAME>` for the source of one of the scenario's scripts.
    pub fn with_script_name(&self, argv: &[Bytes]) -> Vec<Bytes> {
        let mut shown = argv.to_vec();
        if let Some(source) = shown.get_mut(1)
            && let Some(script) = self.scripts.iter().find(|script| **source == *script.source.as_bytes())
        {
            *source = format!("<{}>", script.name).into();
        }
        shown
    }

    /// Every text that may hold Lua.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &str> {
        let programs = self.roles.iter().map(|role| &role.program);
        let scripts = self.scripts.iter().map(|script| &script.source);
        let properties = self.properties.iter().map(|property| &property.source);
        programs.chain(scripts).chain(properties).chain([&self.setup]).map(String::as_str)
    }

    /// `setup` with its parameters filled in.
    pub fn setup_lines(&self) -> String {
        self.parameters.iter().fold(self.setup.clone(), |setup, parameter| {
            setup.replace(&format!("${{{}}}", parameter.name), &parameter.value.to_string())
        })
    }

    /// Its clients, in order. Any beyond the limit are left out.
    pub fn clients(&self) -> Vec<Member> {
        let members = self.roles.iter().zip(0..).flat_map(|(role, number)| {
            (1..=self.amount(&role.count)).map(move |index| Member {
                name: role.client_name(index),
                role: number,
                index,
            })
        });
        members.take(PROGRAM_CLIENTS as usize).collect()
    }

    pub fn crowd_problem(&self) -> Option<Problem> {
        let total: u64 = self.roles.iter().map(|role| u64::from(self.amount(&role.count))).sum();
        (total > PROGRAM_CLIENTS.into()).then(|| {
            Problem::from(text!(
                "{total} clients are over Redstep's limit of {PROGRAM_CLIENTS}.",
                "{total} 个客户端超过了 Redstep 的限制（{PROGRAM_CLIENTS} 个）。"
            ))
        })
    }

    /// What keeps it from running, as far as that shows without running anything. A script that does
    /// not compile is no obstacle: Redis says so when it is sent.
    pub fn mistakes(&self) -> Vec<Mistake> {
        let programs =
            self.roles.iter().zip(0..).map(|(role, number)| (Part::Program(number), &role.program));
        let properties = self
            .properties
            .iter()
            .zip(0..)
            .map(|(property, number)| (Part::Property(number), &property.source));
        let syntax = programs
            .chain(properties)
            .filter_map(|(part, source)| Some(Mistake { part, problem: syntax_problem(source)? }));
        let servers = self
            .server_problems()
            .map(|(_, message)| message)
            .chain(self.row_problem())
            .map(|message| Mistake { part: Part::Setup, problem: message.into() });
        syntax
            .chain(servers)
            .chain(self.crowd_problem().map(|problem| Mistake { part: Part::Program(0), problem }))
            .collect()
    }
}

impl Role {
    fn client_name(&self, index: u32) -> String {
        match u8::try_from(index) {
            _ if self.count == Amount::Fixed(1) => self.name.clone(),
            Ok(letter @ 1..=26) => format!("{} {}", self.name, char::from(b'A' + letter - 1)),
            _ => format!("{} {index}", self.name),
        }
    }
}

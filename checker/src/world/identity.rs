//! When two worlds are the same state.

use std::hash::Hash;

use redstep::inspect::hash_reply;
use redstep_base::Order;
use redstep_base::fingerprint::{Fingerprint, Fingerprinter, Masked, fingerprint};
use redstep_base::token::Token;

use super::client::Wait;
use super::connections::Connection;
use super::{Action, World};
use crate::program::{Act, Sight};

/// What counts as part of a state, beyond what always does. By default no two clients are alike.
#[derive(Clone, Copy, Default)]
pub(crate) struct Detail {
    pub clock: bool,
    /// The numbers of connections.
    pub identities: bool,
    /// Clients and like replicas may swap places, and with `renames_tokens` so may the strings from `token()`.
    pub symmetry: bool,
    pub renames_tokens: bool,
    /// Even so, a client that started unlike all others keeps its place.
    pub pins_unique_clients: bool,
    /// If over 1, sleeps are rounded up to this many milliseconds.
    pub sleep_grain: u64,
    /// The order of the expiring keys' names, by which a zone lists them.
    pub expiry_order: bool,
}

pub(crate) struct Identity {
    /// Equal only for worlds with the same future, give or take what `Detail` lets swap.
    pub fingerprint: Fingerprint,
    /// In the order in which they correspond to those of an equal world.
    pub clients: Vec<u32>,
    /// Those that could swap places with an earlier one, and leave this very world as it is.
    pub twins: Vec<Member>,
}

/// What may swap places with another of its kind.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Member {
    Client(u32),
    Replica(u32),
    /// One that holds a token.
    Fact,
}

struct Part {
    member: Member,
    masked: Masked,
    /// Its shape, and which of its tokens are the same as each other or as those on the servers.
    rank: Fingerprint,
}

impl World {
    /// Tokens are numbered as they are met, so that two worlds agree if renaming tokens makes one the
    /// other. The parts are sorted first, which makes that likely; a wrong order only misses a merge.
    pub(crate) fn identify(&self, mut detail: Detail) -> Identity {
        detail.renames_tokens &= self.live_clients().all(|client| self.client(client).node.masked.is_some());
        let Masked { shape, tokens: shared } = self.hash_shared(detail).masked();
        let mut state = Fingerprinter::default();
        let mut names = Vec::new();
        (shape, number(&shared, &mut names)).hash(&mut state);

        let clients = (0..self.client_count())
            .map(|client| (Member::Client(client), self.hash_member(client, detail).masked()));
        let replicas =
            (0..self.server_count()).filter(|&server| self.is_like_replica(server, detail)).map(|server| {
                let mut state = Fingerprinter::masking(detail.renames_tokens);
                self.hash_server(server, &mut state);
                (Member::Replica(server), state.masked())
            });
        let facts = self
            .facts
            .with_tokens()
            .filter(|_| detail.renames_tokens)
            .map(|fact| (Member::Fact, fact.clone()));
        let part = |(member, masked): (Member, Masked)| {
            let rank = match masked.tokens.is_empty() {
                true => masked.shape,
                false => fingerprint((masked.shape, number(&masked.tokens, &mut names.clone()))),
            };
            Part { member, masked, rank }
        };
        let mut parts: Vec<_> = clients.chain(replicas).chain(facts).map(part).collect();
        parts.order_by_key(|part| part.rank);

        let on_servers = names.len();
        for part in &parts {
            (part.masked.shape, number(&part.masked.tokens, &mut names)).hash(&mut state);
        }
        let keeps_to_itself = |part: &Part| {
            let holders = |token| parts.iter().filter(|other| other.masked.tokens.contains(token)).count();
            part.masked.tokens.iter().all(|token| names[..on_servers].contains(token) || holders(token) == 1)
        };
        let pairs =
            parts.windows(2).filter(|pair| pair[0].rank == pair[1].rank && pair.iter().all(keeps_to_itself));
        let client = |part: &Part| if let Member::Client(client) = part.member { Some(client) } else { None };
        Identity {
            fingerprint: state.fingerprint(),
            twins: pairs.map(|pair| pair[1].member).collect(),
            clients: parts.iter().filter_map(client).collect(),
        }
    }

    /// What belongs to no client.
    fn hash_shared(&self, detail: Detail) -> Fingerprinter {
        let mut state = Fingerprinter::masking(detail.renames_tokens);
        for server in (0..self.servers.len() as u32).filter(|&server| !self.is_like_replica(server, detail)) {
            server.hash(&mut state);
            self.hash_server(server, &mut state);
        }
        for server in (0..self.server_count()).filter(|_| detail.identities) {
            self.engine_of(server).hash_identities(&mut state);
        }
        if detail.expiry_order {
            let mut timers: Vec<_> = self.expiries().map(|(timer, _)| timer).collect();
            timers.order();
            timers.hash(&mut state);
        }
        (self.faults, self.kills(), self.visible_load(), self.crashes(), self.finished()).hash(&mut state);
        (self.facts.fingerprint(detail.renames_tokens), detail.clock.then(|| self.now())).hash(&mut state);
        state
    }

    fn hash_server(&self, server: u32, state: &mut Fingerprinter) {
        self.engine_of(server).hash_data(state);
        self.engine_of(server).hash_server(state);
        self.servers[server as usize].hash_links(state);
    }

    /// Code that never names a replica meets it only through WAIT, which counts, or as its primary's
    /// successor. Until it is promoted, it can therefore swap places with any other such replica.
    fn is_like_replica(&self, server: u32, detail: Detail) -> bool {
        detail.symmetry
            && !detail.identities
            && self.compiled.unnamed_servers.contains(&server)
            && self.primary_of(server).is_some()
            && self
                .servers
                .iter()
                .all(|other| other.primary != Some(server) && other.successor != Some(server))
    }

    /// A client, with its place among the others.
    fn hash_member(&self, number: u32, detail: Detail) -> Fingerprinter {
        let mut state = self.hash_client_in(number, detail);
        let client = self.client(number);
        let keeps_place = !detail.symmetry
            || self.compiled.sight.contains(Sight::NAMES)
            || (detail.pins_unique_clients && self.is_unique(number));
        (client.facts, self.may_redraw(number), keeps_place.then_some(number)).hash(&mut state);
        self.threads_of(number).for_each(|id| self.stalled_for(id).hash(&mut state));
        for connection in &client.connections {
            self.engine_of(connection.server).hash_turn(connection.id, &mut state);
            detail.identities.then_some(connection.id).hash(&mut state);
        }
        state
    }

    /// What belongs to a client alone.
    pub(super) fn hash_client(&self, number: u32) -> Fingerprinter {
        self.hash_client_in(number, Detail::default())
    }

    fn hash_client_in(&self, number: u32, detail: Detail) -> Fingerprinter {
        let (client, role) = (self.client(number), self.role(number));
        let mut state = Fingerprinter::masking(detail.renames_tokens);
        let matters = client.crash.is_none() && client.node.main.act != Act::Done;
        matters.hash(&mut state);
        if !matters {
            return state;
        }
        match client.node.masked.as_ref().filter(|_| detail.renames_tokens) {
            Some(masked) => state.add_masked(masked),
            None => client.node.fingerprint.hash(&mut state),
        }
        (role.daemon, &role.input[client.inputs_read..]).hash(&mut state);
        for id in self.threads_of(number) {
            let wait = &self.thread(id).wait;
            std::mem::discriminant(wait).hash(&mut state);
            match wait {
                Wait::Answered(reply) => hash_reply(reply, &mut state),
                Wait::Until(time) => {
                    time.saturating_sub(self.now()).div_ceil(detail.sleep_grain.max(1)).hash(&mut state)
                }
                Wait::Nothing | Wait::Reply => {}
            }
        }
        client.connections.len().hash(&mut state);
        for connection in &client.connections {
            let Connection { number, server, id, inbox, awaiting, is_broken } = connection;
            (number, server, awaiting, is_broken, inbox.len()).hash(&mut state);
            inbox.iter().for_each(|message| hash_reply(message, &mut state));
            self.engine_of(*server).hash_connection(*id, &mut state);
        }
        state
    }

    /// Whether no other client started with the same code and the same values.
    pub(crate) fn is_unique(&self, client: u32) -> bool {
        self.compiled.unique[client as usize]
    }

    /// Whether the code can do no more with tokens than store them and compare them for equality.
    pub(crate) fn has_opaque_tokens(&self) -> bool {
        self.compiled.has_opaque_tokens
    }

    pub(crate) fn uses_tokens(&self) -> bool {
        self.compiled.launches.iter().any(|launch| launch.uses_tokens())
    }

    /// The enabled transitions, without those for which a twin's will do.
    pub(crate) fn enabled_apart_from(&self, twins: &[Member]) -> Vec<Action> {
        let mut actions = self.enabled();
        actions.retain(|action| {
            let member = action.client().map(Member::Client).or(action.server().map(Member::Replica));
            member.is_none_or(|member| !twins.contains(&member))
        });
        actions
    }
}

/// The position of each token among `names`, to which those that are new are added.
fn number(tokens: &[Token], names: &mut Vec<Token>) -> Vec<usize> {
    let position = |token: &Token| {
        names.iter().position(|name| name == token).unwrap_or_else(|| {
            names.push(*token);
            names.len() - 1
        })
    };
    tokens.iter().map(position).collect()
}

//! The commands, one module to a family. A handler parses, acts and returns a reply.

mod acl;
mod bits;
mod client;
mod conditions;
mod config;
mod connection;
mod debug;
mod dump;
mod expiry;
mod field_expiry;
mod geo;
mod hashes;
mod hyperloglog;
mod increx;
mod info;
pub(crate) mod introspection;
mod keys;
mod lcs;
mod lists;
mod multi_pop;
mod pubsub;
mod replication;
mod sample;
mod scan;
mod server;
mod sets;
mod slowlog;
mod sort;
mod sorted_sets;
mod streams;
mod strings;
mod tracking;
mod transactions;

use super::scripting;
use super::table::Command;

pub(super) static FAMILIES: &[&[Command]] = &[
    strings::COMMANDS,
    conditions::COMMANDS,
    increx::COMMANDS,
    lcs::COMMANDS,
    bits::COMMANDS,
    keys::COMMANDS,
    expiry::COMMANDS,
    dump::COMMANDS,
    scan::COMMANDS,
    sort::COMMANDS,
    lists::COMMANDS,
    hashes::COMMANDS,
    field_expiry::COMMANDS,
    sets::COMMANDS,
    sorted_sets::COMMANDS,
    streams::COMMANDS,
    hyperloglog::COMMANDS,
    geo::COMMANDS,
    pubsub::COMMANDS,
    transactions::COMMANDS,
    scripting::COMMANDS,
    connection::COMMANDS,
    client::COMMANDS,
    server::COMMANDS,
    config::COMMANDS,
    acl::COMMANDS,
    info::COMMANDS,
    slowlog::COMMANDS,
    introspection::COMMANDS,
    debug::COMMANDS,
];

/// What nearly every handler needs.
pub(crate) mod prelude {
    pub(crate) use crate::Bytes;
    pub(crate) use crate::engine::args::{Numeric, index_range, to_size};
    pub(crate) use crate::engine::blocking::Awaited;
    pub(crate) use crate::engine::error::*;
    pub(crate) use crate::engine::notify::Class;
    pub(crate) use crate::engine::reveals::{self, Sees};
    pub(crate) use crate::engine::table::flag::*;
    pub(crate) use crate::engine::table::{Command, Group, Keys};
    pub(crate) use crate::engine::{Args, Context, Reply};
}

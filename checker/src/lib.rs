//! The model checker: client programs, the world that they share, and the search of its schedules.

mod durations;
mod errors;
mod faults;
pub mod limits;
mod opaque;
mod program;
mod scenario;
mod search;
#[cfg(test)]
mod tests;
mod world;

pub use faults::{FAULTS, Fault};
pub use program::{Query, syntax_problem};
pub use redstep_base::chance::Draw;
pub use redstep_protocol::Explore;
pub use scenario::{Amount, Parameter, Role, Scenario};
pub use search::{Bound, Reductions, Search, Verdict, WhatIfs};
pub use world::{
    Action, Cause, Deed, Delivery, Fact, Finding, Outcome, World, as_shell_line, commands, prepare_engine,
    script_source, setup_lines,
};

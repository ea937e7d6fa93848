//! Mistakes in edited code that the world does not look for, since a lesson file's reader does.

use redstep_checker::{Scenario, syntax_problem};
use redstep_protocol::{Mistake, Part, text};

/// These do not stop a run: Redis has its own answer to a script that does not compile.
pub(super) fn in_scripts(scenario: &Scenario) -> Vec<Mistake> {
    let scripts = scenario.scripts.iter().zip(0..);
    let syntax = scripts.filter_map(|(script, index)| {
        Some(Mistake { part: Part::Script(index), problem: syntax_problem(&script.source)? })
    });
    syntax.chain(in_script_names(scenario)).collect()
}

pub(super) fn in_script_names(scenario: &Scenario) -> Vec<Mistake> {
    in_names(scenario.scripts.iter().map(|script| &*script.name).collect(), Part::Script)
}

pub(super) fn in_client_names(scenario: &Scenario) -> Vec<Mistake> {
    in_names(scenario.roles.iter().map(|role| &*role.name).collect(), Part::Program)
}

fn in_names(names: Vec<&str>, part: fn(u32) -> Part) -> Vec<Mistake> {
    let mut seen = std::collections::BTreeSet::new();
    let check = |(name, index): (&str, u32)| {
        let message = if name.trim().is_empty() {
            text!("This needs a name.", "请填写名称。")
        } else if !seen.insert(name.to_owned()) {
            text!("The name `{name}` is used twice.", "名称 `{name}` 重复了。")
        } else {
            return None;
        };
        Some(Mistake { part: part(index), problem: message.into() })
    };
    names.into_iter().zip(0..).filter_map(check).collect()
}

//! Keeps `docs/commands.md` equal to the command table.

use std::fmt::Write;
use std::{env, fs};

use super::help::usage;
use crate::table::{self, Command, Group, LEFT_OUT, MODULES};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/commands.md");
const UPDATE: &str = "REDSTEP_UPDATE=1 cargo test -p redstep reference";

fn page() -> Result<String, std::fmt::Error> {
    let mut commands: Vec<&Command> =
        table::all().flat_map(|command| command.subcommands.iter().chain([command])).collect();
    commands.retain(|command| command.subcommands.is_empty() || command.arity == -1);
    commands.sort_by_key(|command| (command.group, command.name));
    let groups = commands.chunk_by(|one, other| one.group == other.group);

    let mut page = format!("<!-- Generated from the command table by: {UPDATE} -->\n\n# Commands\n\n");
    page += "Replies and errors are those of Redis 8.8, except as [differences.md](differences.md) lists. \
             Brackets mark what is optional, and `|` a choice. \
             `HELP` in any console shows the same text, in English or Chinese.\n\n";
    for group in groups.clone() {
        write!(
            page,
            "[{0}](#{1}) · ",
            title(group[0].group),
            title(group[0].group).to_lowercase().replace(' ', "-").replace('/', "")
        )?;
    }
    page += "[Left out](#left-out)\n";
    for group in groups {
        writeln!(page, "\n## {}\n\n| Command | Does |\n|---|---|", title(group[0].group))?;
        for command in group {
            writeln!(page, "| `{}` | {} |", usage(command).replace('|', "\\|"), command.summary)?;
        }
    }
    page += "\n## Left out\n\nThese commands answer with `ERR unknown command` or `ERR unknown subcommand`, as an older Redis does, and then say why.\n\n";
    page += "| Topic | Commands |\n|---|---|\n";
    for (topic, names) in LEFT_OUT {
        writeln!(page, "| {topic} | `{}` |", names.to_uppercase().replace(' ', "`, `").replace('|', " "))?;
    }
    let starts: Vec<&str> = MODULES.iter().map(|(start, _)| *start).collect();
    writeln!(page, "| modules' commands | `{}*` |", starts.join("*`, `"))?;
    Ok(page)
}

fn title(group: Group) -> &'static str {
    match group {
        Group::String => "Strings",
        Group::Bitmap => "Bits",
        Group::Generic => "Keys",
        Group::List => "Lists",
        Group::Hash => "Hashes",
        Group::Set => "Sets",
        Group::SortedSet => "Sorted sets",
        Group::Stream => "Streams",
        Group::HyperLogLog => "HyperLogLog",
        Group::Geo => "Geo",
        Group::PubSub => "Pub/sub",
        Group::Transactions => "Transactions",
        Group::Scripting => "Scripting",
        Group::Connection => "Connection",
        Group::Server => "Server",
    }
}

#[test]
fn the_command_reference_is_current() {
    let page = page().unwrap();
    if env::var_os("REDSTEP_UPDATE").is_some() {
        fs::write(PAGE, &page).unwrap();
    }
    assert!(fs::read_to_string(PAGE).unwrap() == page, "docs/commands.md is stale. Run: {UPDATE}");
}

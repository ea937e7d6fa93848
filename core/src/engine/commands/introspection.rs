//! COMMAND, and the HELP of every container, all read from the table.

use super::prelude::*;
use crate::engine::table::{CATEGORIES, KeyUse};
use crate::engine::{glob, table};

const GROUP: Group = Group::Server;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("command", -1, ANY_TIME, Sees::Keys, info).with_subcommands(&[
        GROUP.command("command|count", 2, ANY_TIME, Sees::Keys, |_, _| Ok(table::all().count().into()))
            .about("Count the commands.", "统计命令的数量。"),
        GROUP.command("command|docs", -2, ANY_TIME, Sees::Keys, docs).syntax("[command-name [command-name ...]]")
            .about("Give the summary and group of commands.", "返回命令的简介和分组。"),
        GROUP.command("command|getkeys", -3, ANY_TIME, Sees::Keys, |_, args| Ok(Reply::array(keys_of(args.rest())?.1)))
            .syntax("command [arg [arg ...]]")
            .about("Pick out the keys in a command.", "找出一条命令里的键。"),
        GROUP.command("command|getkeysandflags", -3, ANY_TIME, Sees::Keys, keys_and_flags).syntax("command [arg [arg ...]]")
            .about("Pick out the keys in a command, and how it uses them.", "找出一条命令里的键及其读写方式。"),
        GROUP.command("command|info", -2, ANY_TIME, Sees::Keys, info).syntax("[command-name [command-name ...]]")
            .about("Give the arity, flags and key positions of commands.", "返回命令的参数个数、标志和键的位置。"),
        GROUP.command("command|list", -2, ANY_TIME, Sees::Keys, list)
            .syntax("[FILTERBY MODULE module-name|ACLCAT category|PATTERN pattern]")
            .about("List the names of commands.", "列出命令的名称。"),
        GROUP.help("command|help"),
    ]).about("Describe every command.", "描述所有命令。"),
];

/// In the order of their bits.
const FLAG_NAMES: &str = "write readonly denyoom admin pubsub noscript blocking loading stale skip_monitor \
                          skip_slowlog fast no_auth no_mandatory_keys no_multi";

pub(crate) fn help(ctx: &mut Context, _: Args) -> Result<Reply> {
    let container = table::find(&ctx.argv[0]).unwrap_or(ctx.command);
    let mut lines =
        vec![format!("{} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:", container.title())];
    for sub in container.subcommands {
        let usage = format!("{} {}", &sub.title()[container.name.len() + 1..], sub.syntax);
        lines.extend([usage.trim_end().into(), format!("    {}", sub.summary)]);
    }
    Ok(Reply::array(lines.iter().map(|line| Reply::status(line))))
}

/// Finds `get` or `client|list`.
fn named(name: &[u8]) -> Option<&'static Command> {
    let mut parts = name.splitn(2, |&byte| byte == b'|');
    let command = table::find(parts.next()?)?;
    parts.next().map_or(Some(command), |word| command.subcommand(word))
}

/// The commands that `args` names, or all of them.
fn chosen(args: Args) -> Vec<Option<&'static Command>> {
    if args.is_empty() {
        table::all().map(Some).collect()
    } else {
        args.rest().iter().map(|name| named(name)).collect()
    }
}

fn statuses<'a>(names: impl IntoIterator<Item = &'a str>) -> Reply {
    Reply::Set(names.into_iter().map(Reply::status).collect())
}

fn info(_: &mut Context, args: Args) -> Result<Reply> {
    Ok(Reply::array(chosen(args).into_iter().map(|command| command.map(describe))))
}

fn describe(command: &Command) -> Reply {
    let (first, last, step) = match command.keys {
        Keys::Range { first, last, step } => (first.into(), last.into(), step.into()),
        Keys::DestinationAndCounted | Keys::Sort | Keys::Radius => (1, 1, 1),
        Keys::None | Keys::Counted(_) | Keys::CountedPairs | Keys::Streams => (0, 0, 0),
    };
    // SORT_RO names one key, but its patterns reach others.
    let movable = !matches!(command.keys, Keys::None | Keys::Range { .. }) || command.name == "sort_ro";
    let flags =
        FLAG_NAMES.split(' ').enumerate().filter(|(bit, _)| command.is(1 << bit)).map(|(_, name)| name);
    let flags =
        flags.chain(movable.then_some("movablekeys")).chain(command.is(ALLOW_BUSY).then_some("allow_busy"));
    let subcommands = command.subcommands.iter().map(describe).collect();
    Reply::Array(vec![
        Reply::bulk(command.name),
        Reply::Integer(command.arity.into()),
        statuses(flags),
        Reply::Integer(first),
        Reply::Integer(last),
        Reply::Integer(step),
        categories(command),
        Reply::Set(Vec::new()),
        Reply::Set(key_specs(command)),
        if command.subcommands.is_empty() { Reply::Set(subcommands) } else { Reply::Array(subcommands) },
    ])
}

fn categories(command: &Command) -> Reply {
    let names = CATEGORIES.iter().filter(|category| command.is_in(category));
    Reply::Set(names.map(|name| Reply::status(&format!("@{name}"))).collect())
}

fn key_flags(used: KeyUse) -> Reply {
    statuses(used.0.split(' '))
}

fn key_specs(command: &Command) -> Vec<Reply> {
    let search =
        |kind: &str, spec| Reply::fields(vec![("type", Reply::bulk(kind)), ("spec", Reply::fields(spec))]);
    let numbers =
        |spec: &[(&'static str, i64)]| spec.iter().map(|&(name, number)| (name, number.into())).collect();
    let at = |index: i64| search("index", numbers(&[("index", index)]));
    let range = |last, step, limit| {
        search("range", numbers(&[("lastkey", last), ("keystep", step), ("limit", limit)]))
    };
    let counted = |step| search("keynum", numbers(&[("keynumidx", 0), ("firstkey", 1), ("keystep", step)]));
    let mut uses = command.key_uses(&[]);
    let mut spec = |begin, find| {
        Reply::fields(vec![
            ("flags", uses.next().map(key_flags).into()),
            ("begin_search", begin),
            ("find_keys", find),
        ])
    };
    match command.keys {
        Keys::None => Vec::new(),
        Keys::Range { first, last, step } => {
            let (first, last) = (i64::from(first), i64::from(last));
            vec![spec(at(first), range(if last < 0 { last } else { last - first }, step.into(), 0))]
        }
        Keys::Counted(position) => vec![spec(at(position.into()), counted(1))],
        Keys::CountedPairs => vec![spec(at(1), counted(2))],
        Keys::DestinationAndCounted => vec![spec(at(1), range(0, 1, 0)), spec(at(2), counted(1))],
        Keys::Streams => {
            let keyword = vec![("keyword", Reply::bulk("STREAMS")), ("startfrom", Reply::Integer(1))];
            vec![spec(search("keyword", keyword), range(-1, 1, 2))]
        }
        Keys::Sort | Keys::Radius => vec![spec(at(1), range(0, 1, 0))],
    }
}

fn docs(_: &mut Context, args: Args) -> Result<Reply> {
    Ok(documented(&mut chosen(args).into_iter().flatten()))
}

fn documented(commands: &mut dyn Iterator<Item = &Command>) -> Reply {
    let entry = |command: &Command| {
        let mut fields =
            vec![("summary", Reply::bulk(command.summary)), ("group", Reply::bulk(command.group.name()))];
        if !command.subcommands.is_empty() {
            fields.push(("subcommands", documented(&mut command.subcommands.iter())));
        }
        (Reply::bulk(command.name), Reply::fields(fields))
    };
    Reply::Map(commands.map(entry).collect())
}

fn keys_of(argv: &[Bytes]) -> Result<(&'static Command, Vec<&Bytes>)> {
    let (command, well_formed) = match table::resolve(argv) {
        Ok(command) => (command, true),
        Err(table::Unresolved::Arity(command)) => (command, false),
        Err(_) => return Err("ERR Invalid command specified".into()),
    };
    if command.keys == Keys::None || command.group == Group::PubSub {
        return Err("ERR The command has no key arguments".into());
    }
    if !well_formed {
        return Err("ERR Invalid number of arguments specified for command".into());
    }
    match command.keys.of(argv).unwrap_or_default() {
        keys if keys.is_empty() && !command.is(NO_MANDATORY_KEYS) => {
            Err("ERR Invalid arguments specified for command".into())
        }
        keys => Ok((command, keys)),
    }
}

fn keys_and_flags(_: &mut Context, args: Args) -> Result<Reply> {
    let (command, keys) = keys_of(args.rest())?;
    Ok(Reply::array(
        keys.into_iter()
            .zip(command.key_uses(args.rest()))
            .map(|(key, used)| Reply::pair(key, key_flags(used))),
    ))
}

fn list(_: &mut Context, mut args: Args) -> Result<Reply> {
    let filter =
        if args.len() == 3 && args.eat("filterby") { Some((args.next()?, args.next()?)) } else { None };
    args.finish()?;
    let mut names = Vec::new();
    for command in table::all_with_subcommands() {
        let listed = match filter {
            None => true,
            Some((by, _)) if by.is("module") => false,
            Some((by, category)) if by.is("aclcat") => {
                CATEGORIES.iter().any(|name| category.is(name) && command.is_in(name))
            }
            Some((by, pattern)) if by.is("pattern") => {
                glob::matches(&pattern.to_ascii_lowercase(), command.name.as_bytes())
            }
            Some(_) => return Err(SYNTAX),
        };
        names.extend(listed.then(|| Reply::bulk(command.name)));
    }
    Ok(Reply::Array(names))
}

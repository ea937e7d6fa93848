//! The command table, against what Redis says of its own commands.
#![cfg(not(target_family = "wasm"))]

use std::collections::{BTreeMap, BTreeSet};

use redstep::console::format_reply;
use redstep::console::syntax::{self, Part};
use redstep::table::{self, Command};
use redstep::{Bytes, Engine, Event, Reply};
use redstep_tests::RealRedis;

/// Options that COMMAND DOCS lists and the syntax line does not, or the other way round.
const OTHER_OPTIONS: &[(&str, &str)] = &[
    // It is accepted, as an old name of REPLICA.
    ("client|kill", "SLAVE"),
    // Redis does not document them.
    ("pfdebug", "DECODE ENCODING GETREG TODENSE"),
];

fn items(reply: &Reply) -> &[Reply] {
    if let Reply::Array(items) = reply { items } else { &[] }
}

fn text(reply: &Reply) -> String {
    if let Reply::Bulk(text) = reply { text.to_text() } else { format_reply(reply) }
}

fn field<'a>(map: &'a Reply, name: &str) -> &'a Reply {
    items(map).chunks(2).find(|pair| text(&pair[0]) == name).map_or(&Reply::Nil, |pair| &pair[1])
}

/// The documentation of each command and subcommand, by name.
fn documented(docs: &Reply) -> BTreeMap<String, Reply> {
    let mut all = BTreeMap::new();
    for pair in items(docs).chunks(2) {
        all.extend(documented(field(&pair[1], "subcommands")));
        all.insert(text(&pair[0]).to_lowercase(), pair[1].clone());
    }
    all
}

fn documented_options(docs: &Reply) -> BTreeSet<String> {
    let of_argument = |argument| {
        let token = Some(field(argument, "token")).filter(|token| **token != Reply::Nil);
        documented_options(argument).into_iter().chain(token.map(|token| text(token).to_uppercase()))
    };
    items(field(docs, "arguments")).iter().flat_map(of_argument).collect()
}

fn own_options(parts: &[Part]) -> BTreeSet<String> {
    let of_part = |part: &Part| match part {
        Part::Keyword(word) => BTreeSet::from([word.to_string()]),
        Part::Value(_) => BTreeSet::new(),
        Part::Group { choices, .. } => own_options(&choices.concat()),
    };
    parts.iter().flat_map(of_part).collect()
}

fn ask_engine(words: &[&str]) -> Reply {
    let mut engine = Engine::new(1);
    let client = engine.connect().unwrap();
    let argv: Vec<Bytes> = words.iter().map(|&word| word.into()).collect();
    let Some(Event::Reply { reply, .. }) = engine.execute(client, &argv).into_iter().next() else { panic!() };
    reply
}

fn find(name: &str) -> Option<&'static Command> {
    table::all()
        .flat_map(|command| command.subcommands.iter().chain([command]))
        .find(|command| command.name == name)
}

#[test]
fn every_command_of_redis_is_here_with_its_options_or_says_that_it_is_left_out() {
    let mut redis = RealRedis::start();
    let docs = documented(&redis.ask("COMMAND DOCS").unwrap());
    assert!(docs.len() > 400);
    let mut problems = Vec::new();
    for (name, docs) in &docs {
        let Some(command) = find(name) else {
            let answer = format_reply(&ask_engine(&name.split('|').collect::<Vec<_>>()));
            if !answer.starts_with("(error) ERR unknown ") || !answer.contains("Redstep leaves it out") {
                problems.push(format!("{name} is missing: {answer}"));
            }
            continue;
        };
        // Its name, arity, flags, key positions and categories.
        let outline = |info: Reply| {
            format_reply(&Reply::Array(items(&items(&info)[0])[..7].to_vec()))
                .replace("(status) ", "")
                .replace('"', "")
        };
        let (ours, theirs) =
            (ask_engine(&["COMMAND", "INFO", name]), redis.ask(&format!("COMMAND INFO {name}")).unwrap());
        let (ours, theirs) = (outline(ours), outline(theirs));
        // Here DEBUG has subcommands, which carry its flags.
        if ours != theirs && name != "debug" {
            problems.push(format!("{name} is described as\n{ours}\nbut by Redis as\n{theirs}"));
        }
        let (ours, theirs) = (own_options(&syntax::parse(command.syntax)), documented_options(docs));
        let differing = Vec::from_iter(ours.symmetric_difference(&theirs).cloned()).join(" ");
        let listed =
            OTHER_OPTIONS.iter().find(|(listed, _)| listed == name).map_or("", |(_, options)| options);
        if differing != listed {
            problems.push(format!("{name} differs in the options '{differing}', not '{listed}'"));
        }
    }
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

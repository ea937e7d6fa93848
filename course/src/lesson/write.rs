//! Writes lesson files.

use std::fmt::Write;

use redstep_checker::{Amount, Parameter, Scenario};
use redstep_protocol::{Problem, Text};
use toml::de::DeValue;
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use super::FORMAT;
use super::fields::Item;
use super::read::with_document;

/// A lesson file whose only variant is `scenario`.
pub fn lesson_file(title: &Text, scenario: &Scenario) -> String {
    // Spelt out, so that a new field cannot be forgotten here.
    let Scenario { setup, scripts, servers, database, roles, properties, parameters, explore, budget, seed } =
        scenario;
    let mut file = String::new();
    let mut line = |key: &str, value: &str| {
        _ = if value.is_empty() {
            writeln!(file, "\n{key}")
        } else {
            writeln!(file, "{} = {value}", key.to_toml_key())
        };
    };
    line("format", &FORMAT.to_string());
    line("title", &prose(title));
    line("seed", &seed.to_string());
    if let Some(budget) = budget {
        line("budget", &budget.to_string());
    }
    line("setup", &string(setup));
    if !parameters.is_empty() {
        line("[params]", "");
    }
    for Parameter { name, label, value, min, max } in parameters {
        line(name, &format!("{{ value = {value}, min = {min}, max = {max}, label = {} }}", prose(label)));
    }
    if !scripts.is_empty() {
        line("[scripts]", "");
    }
    for script in scripts {
        line(&script.name, &string(&script.source));
    }
    for server in servers {
        line("[[server]]", "");
        line("name", &string(&server.name));
        if let Some(primary) = &server.replica_of {
            line("replica_of", &string(primary));
        }
    }
    if let Some(rows) = database {
        line("[database]", "");
        rows.iter().for_each(|(key, value)| line(key, &string(value)));
    }
    line("[explore]", "");
    for (name, value) in explore.written() {
        line(name, &value);
    }
    line("[[variant]]", "");
    line("name", "\"main\"");
    for role in roles {
        line("[[variant.client]]", "");
        line("name", &string(&role.name));
        match &role.count {
            Amount::Fixed(count) => line("count", &count.to_string()),
            Amount::Parameter(name) => line("count", &string(name)),
        }
        if role.daemon {
            line("daemon", "true");
        }
        if !role.input.is_empty() {
            line("input", &role.input.to_toml_value());
        }
        line("program", &string(&role.program));
    }
    for property in properties {
        line(if property.finally { "[[finally]]" } else { "[[always]]" }, "");
        line("name", &prose(&property.name));
        line("holds", &string(&property.source));
    }
    file
}

/// The same lesson without its exercise's answers, and without the claims and comments that might give
/// them away.
pub fn without_solution(text: &str) -> Result<String, Vec<Problem>> {
    with_document(text, |root| {
        let mut file = String::new();
        write_table(&mut file, "", root);
        file
    })
}

fn write_table(file: &mut String, path: &str, table: Item) {
    let is_section = |item: &Item| match item.value() {
        DeValue::Array(items) => !items.is_empty() && items.iter().all(|item| item.get_ref().is_table()),
        // Sections are written last, which would change the order of the parameters.
        value => value.is_table() && path != "params.",
    };
    let mut entries = table.entries();
    entries.retain(|entry| {
        !matches!((path, entry.key), ("exercise.", "solution" | "wrong" | "right") | ("", "claim"))
    });
    for entry in entries.iter().filter(|entry| !is_section(entry)) {
        _ = writeln!(file, "{} = {}", entry.key.to_toml_key(), inline(*entry));
    }
    for entry in entries.into_iter().filter(is_section) {
        let name = format!("{path}{}", entry.key.to_toml_key());
        let (heading, tables) = match entry.value() {
            DeValue::Table(_) => (format!("\n[{name}]\n"), vec![entry]),
            _ => (format!("\n[[{name}]]\n"), entry.list()),
        };
        for table in tables {
            file.push_str(&heading);
            write_table(file, &format!("{name}."), table);
        }
    }
}

fn inline(item: Item) -> String {
    match item.value() {
        DeValue::String(text) => string(text),
        DeValue::Boolean(value) => value.to_string(),
        DeValue::Array(_) => {
            format!("[{}]", item.list().into_iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        DeValue::Table(_) => {
            let pair = |entry: Item| format!("{} = {}", entry.key.to_toml_key(), inline(entry));
            format!("{{ {} }}", item.entries().into_iter().map(pair).collect::<Vec<_>>().join(", "))
        }
        _ => item.word(),
    }
}

fn string(text: &str) -> String {
    TomlStringBuilder::new(text).as_default().to_toml_value()
}

fn prose(text: &Text) -> String {
    if text.en == text.zh {
        string(&text.en)
    } else {
        format!("{{ en = {}, zh = {} }}", string(&text.en), string(&text.zh))
    }
}

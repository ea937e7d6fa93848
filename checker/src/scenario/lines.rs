//! A scenario as lines of words. Saved runs hold these lines, and an exercise's version is their digest.

use std::str::FromStr;

use redstep_protocol::{Property, Script, Server, Setting, Text};

use super::{Amount, Parameter, Role, Scenario};

macro_rules! line {
    ($($word:expr),*) => { words(&[$(&$word),*]) };
}

fn words(words: &[&dyn ToString]) -> Vec<String> {
    words.iter().map(|word| word.to_string()).collect()
}

/// The settings that share the line `explore`. Each other one has a line of its own.
const ON_EXPLORE_LINE: [&str; 2] = ["crashes", "pauses"];

impl Scenario {
    /// Each line begins with a keyword.
    pub fn lines(&self) -> Vec<Vec<String>> {
        // Spelt out, so that a new field cannot be forgotten here.
        let Self { setup, scripts, servers, database, roles, properties, parameters, explore, budget, seed } =
            self;
        let mut lines = vec![line!("seed", seed)];
        lines.extend(budget.map(|budget| line!("budget", budget)));
        lines.push(line!("explore", explore.crashes, u8::from(explore.pauses)));
        let settings = explore.written().into_iter().filter(|(name, _)| !ON_EXPLORE_LINE.contains(name));
        lines.extend(settings.map(|(name, value)| line!(name, value)));
        for Parameter { name, label, value, min, max } in parameters {
            lines.push(line!("param", name, value, min, max, label.en, label.zh));
        }
        lines.extend(servers.iter().map(|Server { name, replica_of }| match replica_of {
            Some(primary) => line!("server", name, primary),
            None => line!("server", name),
        }));
        if let Some(rows) = database {
            lines.push(line!("database"));
            lines.extend(rows.iter().map(|(key, value)| line!("row", key, value)));
        }
        lines.push(line!("setup", setup));
        lines.extend(scripts.iter().map(|Script { name, source }| line!("script", name, source)));
        for Role { name, program, count, daemon, input } in roles {
            let count = match count {
                Amount::Fixed(count) => count.to_string(),
                Amount::Parameter(name) => format!("${name}"),
            };
            lines.push(line!(if *daemon { "daemon" } else { "client" }, name, count, program));
            lines.extend(input.iter().map(|text| line!("reads", text)));
        }
        for Property { name, source, finally } in properties {
            lines.push(line!(if *finally { "finally" } else { "always" }, name.en, name.zh, source));
        }
        lines
    }

    /// Takes in one of [`lines`](Self::lines), or gives `None` if it is not such a line.
    pub fn read_line(&mut self, keyword: &str, words: &[&str]) -> Option<()> {
        fn parse<T: FromStr>(word: &str) -> Option<T> {
            word.parse().ok()
        }

        match (keyword, words) {
            ("seed", [seed]) => self.seed = parse(seed)?,
            ("budget", [budget]) => self.budget = Some(parse(budget)?),
            ("explore", [crashes, pauses]) => {
                self.explore.crashes = parse(crashes)?;
                self.explore.pauses = parse::<u32>(pauses)? != 0;
            }
            ("param", &[name, value, min, max, en, zh]) => self.parameters.push(Parameter {
                name: name.into(),
                label: Text::new(en, zh),
                value: parse(value)?,
                min: parse(min)?,
                max: parse(max)?,
            }),
            ("server", &[name]) => self.servers.push(Server { name: name.into(), replica_of: None }),
            ("server", &[name, primary]) => {
                self.servers.push(Server { name: name.into(), replica_of: Some(primary.into()) })
            }
            ("database", []) => self.database = Some(Vec::new()),
            ("row", &[key, value]) => self.database.as_mut()?.push((key.into(), value.into())),
            ("setup", &[setup]) => self.setup = setup.into(),
            ("script", &[name, source]) => {
                self.scripts.push(Script { name: name.into(), source: source.into() })
            }
            ("client" | "daemon", &[name, count, program]) => self.roles.push(Role {
                name: name.into(),
                program: program.into(),
                count: match count.strip_prefix('$') {
                    Some(parameter) => Amount::Parameter(parameter.into()),
                    None => Amount::Fixed(parse(count)?),
                },
                daemon: keyword == "daemon",
                input: Vec::new(),
            }),
            ("reads", &[text]) => self.roles.last_mut()?.input.push(text.into()),
            ("always" | "finally", &[en, zh, source]) => self.properties.push(Property {
                name: Text::new(en, zh),
                source: source.into(),
                finally: keyword == "finally",
            }),
            (_, [value]) => match self.explore.settings().into_iter().find(|(name, _)| *name == keyword)?.1 {
                Setting::Count(count) => *count = parse(value)?,
                Setting::Switch(on) => *on = parse(value)?,
                Setting::Seconds(seconds) => {
                    *seconds = Some(parse(value).filter(|seconds: &f64| seconds.is_finite())?)
                }
            },
            _ => return None,
        }
        Some(())
    }
}

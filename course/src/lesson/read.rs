//! Reads a lesson file: its encoding, its version, and the scenarios of its variants.

use redstep::Limits;
use redstep_checker::limits::PROGRAM_CLIENTS;
use redstep_checker::{Amount, Parameter, Role, Scenario, prepare_engine, syntax_problem};
use redstep_protocol::{Explore, Problem, Property, Script, Server, Setting, Text, text};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::fields::{Fields, Item, Source, TOP_LEVEL, problem_after};
use super::{FORMAT, Lesson, Variant, put_scripts};
use crate::limits::LESSON_BYTES;

/// Lua's numbers hold every whole number up to this.
const EXACT: i64 = 1 << 53;

impl Lesson {
    /// Reads a file as it was saved. A file that is not UTF-8 gets a message saying so.
    pub fn parse_bytes(bytes: &[u8]) -> Result<Self, Vec<Problem>> {
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        if valid.len() == bytes.len() {
            return Self::parse(valid);
        }
        let message = Text::new(
            "The file is not UTF-8. Save it again with the encoding UTF-8, not UTF-16, GBK or ANSI.",
            "文件不是 UTF-8 编码。请以 UTF-8（而不是 UTF-16、GBK 或 ANSI）重新保存。",
        );
        Err(vec![problem_after(valid, message)])
    }

    /// Reads a lesson file, or lists its mistakes in the order in which they stand.
    pub fn parse(text: &str) -> Result<Self, Vec<Problem>> {
        with_document(text, |root| {
            // A newer format may have keys that this one would call mistakes.
            let format = root.entries().into_iter().find(|entry| entry.key == "format");
            match format.map(|format| (format, format.integer(1..=u32::MAX.into()))) {
                Some((format, version)) if version > FORMAT => {
                    format.report(text!(
                        "This lesson has format {version}, and this Redstep reads format {FORMAT}. Use a newer Redstep.",
                        "此课程的格式版本是 {version}，而当前 Redstep 只能读取版本 {FORMAT}。请使用更新的 Redstep。"
                    ));
                    Self::default()
                }
                _ => Self::read(&root.fields(TOP_LEVEL)),
            }
        })
    }

    fn read(file: &Fields) -> Self {
        file.need("format");
        let mut shared = Scenario {
            parameters: file.entries("params").into_iter().map(parameter).collect(),
            seed: file.get("seed").map_or(1, Item::natural),
            budget: file
                .get("budget")
                .map(|item| item.integer(1..=Limits::default().script_budget as i64) as u64),
            ..Scenario::default()
        };
        extend(&mut shared, file);
        let unknown_parameters = unknown_parameters(file, &shared);
        let mut variants = Vec::new();
        for item in file.list("variant") {
            variants.push(variant(item, &shared, &variants));
        }
        if variants.is_empty() {
            variants.push(Variant {
                name: "main".into(),
                title: Text::new("Main", "默认"),
                scenario: shared,
            });
        }
        let mut lesson = Self {
            title: file.get("title").map_or_else(|| Text::new("Untitled lesson", "未命名课程"), Item::prose),
            topic: file.prose("topic"),
            summary: file.prose("summary"),
            intro: file.prose("intro"),
            order: file.get("order").map(Item::natural),
            variants,
            unknown_parameters,
            ..Self::default()
        };
        lesson.read_course(file);
        lesson
    }
}

fn unknown_parameters(file: &Fields, shared: &Scenario) -> Vec<(u32, String)> {
    let of_variants =
        file.list("variant").into_iter().flat_map(Item::entries).filter(|entry| entry.key == "setup");
    let mut unknown = Vec::new();
    for item in file.get("setup").into_iter().chain(of_variants) {
        let setup = Scenario { setup: item.value().as_str().unwrap_or_default().into(), ..shared.clone() }
            .setup_lines();
        let commands = setup.lines().filter(|line| !line.trim_start().starts_with('#'));
        let names =
            commands.flat_map(|line| line.split("${").skip(1)).filter_map(|rest| rest.split_once('}'));
        unknown.extend(names.map(|(name, _)| (item.line(), name.to_owned())));
    }
    unknown
}

/// Parses TOML as editors save it, and gives what `read` makes of it unless that reports mistakes.
pub(super) fn with_document<T>(text: &str, read: impl FnOnce(Item) -> T) -> Result<T, Vec<Problem>> {
    if text.len() > LESSON_BYTES {
        return Err(vec![Problem::from(text!(
            "The file is over Redstep's limit of {LESSON_BYTES} bytes for a lesson.",
            "文件超过了 Redstep 对课程文件的限制（{LESSON_BYTES} 字节）。"
        ))]);
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let table = DeTable::parse(&text).map_err(|error| {
        let offset = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
        vec![problem_after(&text[..offset], syntax_message(error.message(), &text[offset..]))]
    })?;
    let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
    let source = Source::new(&text);
    source.verdict(read(source.root(&root)))
}

fn syntax_message(cause: &str, rest: &str) -> Text {
    let advice = match rest.chars().next() {
        Some('“' | '”' | '‘' | '’') => {
            Text::new(" Use straight quotes, not curly ones.", "请使用英文直引号，而不是弯引号。")
        }
        Some('\u{ff01}'..='\u{ff5e}' | '\u{3000}'..='\u{3011}' | '\u{a0}') => Text::new(
            " This is a full-width or special character; type the plain one.",
            "这是全角或特殊字符，请改用半角字符。",
        ),
        Some('\0' | '\u{fffd}') => {
            Text::new(" Save the file with the encoding UTF-8.", "请以 UTF-8 编码保存文件。")
        }
        _ => Text::default(),
    };
    let Text { en, zh } = advice;
    text!("This is not valid TOML: {cause}.{en}", "TOML 语法错误：{cause}。{zh}")
}

fn parameter(item: Item) -> Parameter {
    let fields = item.value().is_table().then(|| item.fields("value min max label"));
    let get = |key| fields.as_ref().and_then(|fields| fields.get(key));
    let value = fields.as_ref().map_or(Some(item), |fields| fields.need("value"));
    let value = value.map_or(0, |value| value.integer(-EXACT..=EXACT));
    Parameter {
        name: item.key.into(),
        label: get("label").map_or_else(|| Text::same(item.key), Item::prose),
        value,
        min: get("min").map_or(value.min(0), |min| min.integer(-EXACT..=value)),
        max: get("max").map_or(value.max(100), |max| max.integer(value..=EXACT)),
    }
}

/// Reads the keys that the file, a variant and a case all have.
pub(super) fn extend(scenario: &mut Scenario, fields: &Fields) {
    put_scripts(&mut scenario.scripts, scripts(fields, "scripts"));
    scenario.properties.extend(properties(fields));
    if let Some(item) = fields.get("explore") {
        read_explore(&mut scenario.explore, item);
    }
    if let Some(list) = fields.get("server") {
        read_servers(scenario, &list.list());
    }
    if let Some(table) = fields.get("database") {
        scenario.database =
            Some(table.entries().into_iter().map(|row| (row.key.into(), row.word())).collect());
    }
    if let Some(setup) = fields.get("setup") {
        scenario.setup = setup.string();
        if let Err(problem) = prepare_engine(scenario) {
            setup.report_inside(problem);
        }
    }
}

fn read_servers(scenario: &mut Scenario, items: &[Item]) {
    let server = |item: &Item| {
        let fields = item.fields("name replica_of");
        Some(Server {
            name: fields.need("name")?.name(),
            replica_of: fields.get("replica_of").map(Item::name),
        })
    };
    let Some(servers) = items.iter().map(server).collect() else { return };
    scenario.servers = servers;
    scenario.server_problems().for_each(|(position, message)| items[position].report(message));
}

/// Changes the settings that `table` names.
pub(super) fn read_explore(explore: &mut Explore, table: Item) {
    let settings = explore.settings();
    let fields = table.fields(&settings.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" "));
    for (name, setting) in settings {
        let Some(item) = fields.get(name) else { continue };
        match setting {
            Setting::Count(count) => *count = item.natural(),
            Setting::Switch(on) => *on = item.boolean(),
            Setting::Seconds(seconds) => *seconds = Some(item.seconds()),
        }
    }
}

/// A table of Lua by name.
pub(super) fn scripts(fields: &Fields, key: &str) -> Vec<Script> {
    fields.entries(key).into_iter().map(|item| Script { name: item.key.into(), source: lua(item) }).collect()
}

pub(super) fn properties(fields: &Fields) -> Vec<Property> {
    let items = fields.list("always").into_iter().chain(fields.list("finally"));
    items
        .map(|item| {
            let property = item.fields("name holds");
            let source = property.need("holds").map(lua).unwrap_or_default();
            Property { name: property.needed_prose("name"), source, finally: item.key == "finally" }
        })
        .collect()
}

pub(super) fn lua(item: Item) -> String {
    let source = item.string();
    if let Some(problem) = syntax_problem(&source) {
        item.report_inside(problem);
    }
    source
}

fn variant(item: Item, shared: &Scenario, earlier: &[Variant]) -> Variant {
    let fields = item.fields("name title setup scripts server database explore always finally client");
    let name = unique_name(&fields, &mut earlier.iter().map(|variant| &variant.name));
    let mut scenario = shared.clone();
    extend(&mut scenario, &fields);
    for client in fields.list("client") {
        scenario.roles.push(role(client, &scenario));
    }
    if let Some(problem) = scenario.crowd_problem() {
        item.report(problem.message);
    }
    let named = || fields.get("name").map(Item::prose).unwrap_or_default();
    Variant { title: fields.get("title").map_or_else(named, Item::prose), name, scenario }
}

pub(super) fn role(item: Item, scenario: &Scenario) -> Role {
    let fields = &item.fields("name program companion count daemon input");
    Role {
        name: unique_name(fields, &mut scenario.roles.iter().map(|role| &role.name)),
        program: fields.need("program").map(lua).unwrap_or_default(),
        count: fields.get("count").map(|item| amount(item, scenario, PROGRAM_CLIENTS)).unwrap_or_default(),
        daemon: fields.get("daemon").is_some_and(Item::boolean),
        input: fields.list("input").into_iter().map(Item::word).collect(),
    }
}

fn unique_name(fields: &Fields, taken: &mut dyn Iterator<Item = &String>) -> String {
    let Some(item) = fields.need("name") else { return String::new() };
    let name = if item.value().is_table() { item.prose().en } else { item.name() };
    if !name.is_empty() && taken.filter(|other| **other == name).count() > 0 {
        item.report(text!("The name `{name}` is used twice.", "名称 `{name}` 重复了。"));
    }
    name
}

pub(super) fn amount(item: Item, scenario: &Scenario, most: u32) -> Amount {
    let Some(name) = item.value().as_str() else {
        return Amount::Fixed(item.integer(1..=most.into()) as u32);
    };
    find_parameter(item, name, scenario);
    Amount::Parameter(name.into())
}

pub(super) fn find_parameter<'a>(item: Item, name: &str, scenario: &'a Scenario) -> Option<&'a Parameter> {
    let names: Vec<_> = scenario.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    Some(&scenario.parameters[item.look_up(name, &names, &Text::new("parameter", "参数"))?])
}

//! Reads what a lesson builds on its variants: the guide and claims.

use redstep_checker::Scenario;
use redstep_protocol::{Page, Question, Text};

use super::fields::{Fields, Item};
use super::read::{find_parameter, lua};
use super::read_display::console_of;
use super::{Claim, Expected, GuidePage, Lesson, Move, Start, Values};

impl Lesson {
    pub(super) fn read_course(&mut self, file: &Fields) {
        let mut current = Start::default();
        for item in file.list("page") {
            let page = item.fields("title text variant params restart do question replies broken expect");
            let asks_restart = page.get("restart").is_some_and(Item::boolean);
            let restarts =
                asks_restart || self.guide.is_empty() || page.get("variant").or(page.get("params")).is_some();
            if restarts {
                current = self.start(&page, current.variant);
            }
            let scenario = self.scenario(&current);
            let (text, moves) = (page.needed_prose("text"), moves(&page, &scenario));
            self.guide.push(GuidePage {
                prose: Page {
                    title: page.prose("title"),
                    console: console_of(&text, &moves),
                    monitor: text.en.contains("MONITOR"),
                    text,
                    question: page.get("question").map(question),
                    variant: current.variant as u32,
                },
                start: restarts.then(|| current.clone()),
                moves,
                expected: expected(&page, &scenario),
            });
        }
        self.exercise = file.get("exercise").map(|item| self.read_exercise(item));
        self.claims = file.list("claim").into_iter().map(|item| self.claim(item)).collect();
        self.read_display(file);
    }

    pub(super) fn start(&self, fields: &Fields, default_variant: usize) -> Start {
        let names: Vec<_> = self.variants.iter().map(|variant| variant.name.as_str()).collect();
        let named = fields
            .get("variant")
            .and_then(|item| item.look_up(&item.name(), &names, &Text::new("variant", "版本")));
        let values = fields.get("params").map(|item| self.values(item)).unwrap_or_default();
        Start { variant: named.unwrap_or(default_variant), values }
    }

    pub(super) fn values(&self, table: Item) -> Values {
        let value = |item: Item| {
            let parameter = find_parameter(item, item.key, &self.variants[0].scenario)?;
            Some((parameter.name.clone(), item.integer(parameter.min..=parameter.max)))
        };
        table.entries().into_iter().filter_map(value).collect()
    }

    fn claim(&self, item: Item) -> Claim {
        let fields = item.fields("variant params do replies broken expect verdict steps");
        let start = self.start(&fields, 0);
        let scenario = self.scenario(&start);
        Claim {
            start,
            moves: moves(&fields, &scenario),
            expected: expected(&fields, &scenario),
            safe: fields.get("verdict").map(|item| item.choice("safe broken") == 0),
            steps: fields.get("steps").map(Item::natural),
        }
    }
}

fn question(item: Item) -> Question {
    let fields = item.fields("prompt choices answer explanation");
    let choices: Vec<_> = fields.need("choices").into_iter().flat_map(Item::list).map(Item::prose).collect();
    if let Some(item) = fields.get("choices").filter(|item| choices.len() < 2 && item.is_faultless()) {
        item.report(Text::new("A question needs at least two choices.", "一道题至少需要两个选项。"));
    }
    Question {
        prompt: fields.needed_prose("prompt"),
        answer: fields
            .need("answer")
            .map_or(0, |item| item.integer(1..=choices.len().max(1) as i64) as u32 - 1),
        choices,
        explanation: fields.prose("explanation"),
    }
}

pub(super) fn moves(fields: &Fields, scenario: &Scenario) -> Vec<Move> {
    let read = |item: Item| {
        let parsed = Move::parse(&item.string(), scenario).map_err(|message| item.report(message)).ok()?;
        if let Some(name) = parsed.client() {
            let clients = scenario.clients();
            let names: Vec<_> = clients.iter().map(|client| client.name.as_str()).collect();
            let name = if names.contains(&name) { name } else { super::moves::split_thread(name).0 };
            item.look_up(name, &names, &Text::new("client", "客户端"));
        }
        if let Some(name) = parsed.server() {
            let names: Vec<_> = scenario.servers.iter().map(|server| server.name.as_str()).collect();
            item.look_up(name, &names, &Text::new("server", "服务器"));
        }
        Some(parsed)
    };
    fields.list("do").into_iter().filter_map(read).collect()
}

fn expected(fields: &Fields, scenario: &Scenario) -> Expected {
    let names = |list: Item| list.list().into_iter().map(|item| property_name(item, scenario)).collect();
    Expected {
        line: fields.item.line(),
        replies: fields.list("replies").into_iter().map(Item::string).collect(),
        broken: fields.get("broken").map(names),
        holds: fields.get("expect").map(lua),
    }
}

pub(super) fn property_name(item: Item, scenario: &Scenario) -> String {
    let names: Vec<_> = scenario.properties.iter().map(|property| property.name.en.as_str()).collect();
    item.look_up(&item.name(), &names, &Text::new("property", "性质"));
    item.name()
}

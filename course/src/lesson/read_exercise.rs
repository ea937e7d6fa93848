//! Reads a lesson's `[exercise]`.

use redstep_checker::Scenario;
use redstep_protocol::{ExerciseKind, Script, Text};

use super::exercise::{Case, hide_values};
use super::fields::{Fields, Item};
use super::read::{extend, lua, properties, read_explore, role, scripts};
use super::read_course::{moves, property_name};
use super::{Answer, Exercise, Lesson, put_scripts};

const EXERCISE_KEYS: &str = "kind task variant params explore hints always finally solution wrong right";
const CASE_KEYS: &str =
    "name params hidden setup database explore scripts client always finally without renumber enough_states";

impl Lesson {
    /// Comes after the guide, whose scripts it borrows.
    pub(super) fn read_exercise(&self, item: Item) -> Exercise {
        let kind = item.entries().into_iter().find(|entry| entry.key == "kind");
        let (kind, keys, answer_keys) = match kind.map(|kind| kind.choice("break fix")) {
            Some(0) => (ExerciseKind::Break, "property goal console", "what do"),
            _ => (ExerciseKind::Fix, "edit also case", "what programs scripts"),
        };
        let fields = item.fields(&format!("{EXERCISE_KEYS} {keys}"));
        fields.need("kind");
        let start = self.start(&fields, 0);
        let mut scenario = self.scenario(&start);
        scenario.properties.extend(properties(&fields));
        if let Some(item) = fields.get("explore") {
            read_explore(&mut scenario.explore, item);
        }
        let answer = |item: Item| answer(&item.fields(answer_keys), &scenario);
        let mut exercise = Exercise {
            kind,
            task: fields.needed_prose("task"),
            hints: fields.list("hints").into_iter().map(Item::prose).collect(),
            start,
            solution: fields.get("solution").map(answer),
            wrong: fields.list("wrong").into_iter().map(answer).collect(),
            right: fields.list("right").into_iter().map(answer).collect(),
            shown_scripts: Vec::new(),
            property: fields.get("property").map(|item| property_name(item, &scenario)),
            goal: fields.get("goal").map(lua),
            console: fields.get("console").map_or(scenario.roles.is_empty(), Item::boolean),
            edit: fields.get("edit").map(|item| editable_parts(item, &scenario)),
            also: fields.list("also").into_iter().map(|item| self.values(item)).collect(),
            cases: fields
                .list("case")
                .into_iter()
                .map(|item| self.case(&item.fields(CASE_KEYS), &scenario))
                .collect(),
            line: item.line(),
            scenario,
        };
        // Only a client that the learner edits could call them.
        if exercise.scenario.roles.iter().any(|role| exercise.may_edit_client(&role.name)) {
            exercise.shown_scripts = self.shown_scripts();
        }
        exercise
    }

    /// Of scripts with one name, the one that the guide shows last.
    fn shown_scripts(&self) -> Vec<Script> {
        let mut shown = Vec::new();
        for page in &self.guide {
            put_scripts(&mut shown, self.variants[page.prose.variant as usize].scenario.scripts.clone());
        }
        shown
    }

    fn case(&self, fields: &Fields, starter: &Scenario) -> Case {
        let values = |key| fields.get(key).map(|item| self.values(item)).unwrap_or_default();
        let mut scenario = starter.clone().with_values(&values("params"));
        for item in fields.list("without") {
            let (name, clients) = (item.name(), starter.roles.iter().map(|role| role.name.as_str()));
            let properties = starter.properties.iter().map(|property| property.name.en.as_str());
            let what = Text::new("client or property", "客户端或性质");
            item.look_up(&name, &clients.chain(properties).collect::<Vec<_>>(), &what);
            scenario.roles.retain(|role| role.name != name);
            scenario.properties.retain(|property| property.name.en != name);
        }
        let replacements = properties(fields);
        scenario.properties.retain(|old| replacements.iter().all(|new| new.name.en != old.name.en));
        extend(&mut scenario, fields);
        for client in fields.list("client") {
            scenario.roles.push(role(client, &scenario));
        }
        if let Some(problem) = scenario.crowd_problem() {
            fields.item.report(problem.message);
        }
        if fields.get("hidden").is_some() {
            hide_values(&mut scenario, &values("hidden"));
        }
        Case {
            name: Some(fields.needed_prose("name")),
            scenario,
            renumber: fields.get("renumber").is_some_and(Item::boolean),
            enough_states: fields.get("enough_states").map(Item::natural),
        }
    }
}

fn editable_parts(list: Item, scenario: &Scenario) -> Vec<String> {
    let scripts: Vec<_> = scenario.scripts.iter().map(|script| format!("scripts.{}", script.name)).collect();
    let clients = scenario.roles.iter().map(|role| role.name.as_str());
    let parts: Vec<_> = clients.chain(scripts.iter().map(String::as_str)).collect();
    let part = |item: Item| {
        item.look_up(&item.name(), &parts, &Text::new("client or script", "客户端或脚本"));
        item.name()
    };
    list.list().into_iter().map(part).collect()
}

fn answer(fields: &Fields, scenario: &Scenario) -> Answer {
    let clients: Vec<_> = scenario.roles.iter().map(|role| role.name.as_str()).collect();
    for program in fields.entries("programs") {
        program.look_up(program.key, &clients, &Text::new("client", "客户端"));
    }
    Answer {
        moves: moves(fields, scenario),
        programs: scripts(fields, "programs"),
        scripts: scripts(fields, "scripts"),
        line: fields.item.line(),
    }
}

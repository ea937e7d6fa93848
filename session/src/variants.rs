//! The tabs of code that the learner can run: a lesson's variants, its exercise, and edited copies.

use redstep_checker::{Amount, Explore, Role, Scenario};
use redstep_course::{Lesson, Start};
use redstep_protocol::{Choices, ExerciseKind, Model, Parameter, Program, Text, text};

use super::history::Steps;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// One of the lesson's variants, as it was written.
    Original,
    /// The learner's own code: the sandbox, or a copy of the variant with the same name.
    Copy,
    Exercise,
    Solution,
}

#[derive(Clone)]
pub(super) struct Tab {
    pub kind: Kind,
    pub name: String,
    pub title: Text,
    pub scenario: Scenario,
}

pub(super) struct Variants {
    /// The lesson's name in addresses.
    pub name: String,
    pub lesson: Option<Lesson>,
    /// Never empty. The lesson's variants come first, at their own indices.
    pub tabs: Vec<Tab>,
    pub current: usize,
    pub page: u32,
    /// A schedule that has passed the lesson's break-it exercise.
    pub passed: Option<Steps>,
}

impl Variants {
    pub fn new(name: String, lesson: Option<Lesson>) -> Self {
        let mut tabs = Vec::new();
        for variant in lesson.iter().flat_map(|lesson| &lesson.variants) {
            let (name, title) = (variant.name.clone(), variant.title.clone());
            tabs.push(Tab { kind: Kind::Original, name, title, scenario: variant.scenario.clone() });
        }
        let mut variants = Self { name, lesson, tabs, current: 0, page: 0, passed: None };
        if let Some(scenario) = variants.lesson.as_ref().and_then(Lesson::starter) {
            let title = match variants.exercise_kind() {
                Some(ExerciseKind::Fix) => text!("Your fix", "你的修改"),
                _ => text!("Exercise", "练习"),
            };
            variants.tabs.push(Tab { kind: Kind::Exercise, name: String::new(), title, scenario });
        }
        if variants.tabs.is_empty() {
            let scenario = Scenario { seed: 1, ..Scenario::default() };
            variants.tabs.push(Tab {
                kind: Kind::Copy,
                name: String::new(),
                title: text!("Sandbox", "沙盒"),
                scenario,
            });
        }
        variants
    }

    pub fn tab(&self) -> &Tab {
        &self.tabs[self.current]
    }

    pub fn scenario(&self) -> &Scenario {
        &self.tab().scenario
    }

    pub fn scenario_mut(&mut self) -> &mut Scenario {
        &mut self.tabs[self.current].scenario
    }

    pub fn find(&self, kind: Kind, name: &str) -> Option<usize> {
        self.tabs.iter().position(|tab| tab.kind == kind && tab.name == name)
    }

    fn exercise_kind(&self) -> Option<ExerciseKind> {
        Some(self.lesson.as_ref()?.exercise.as_ref()?.kind)
    }

    /// The kind of the exercise, if the current tab belongs to it.
    pub fn exercise(&self) -> Option<ExerciseKind> {
        self.exercise_kind().filter(|_| matches!(self.tab().kind, Kind::Exercise | Kind::Solution))
    }

    /// A tab's code under the current parameters and seed, so that tabs can be compared. The exercise
    /// neither takes nor gives these.
    pub fn alike(&self, index: usize) -> Option<Scenario> {
        let (tab, current) = (self.tabs.get(index)?, self.tab());
        if [tab, current].iter().any(|tab| matches!(tab.kind, Kind::Exercise | Kind::Solution)) {
            return Some(tab.scenario.clone());
        }
        Some(with_settings_of(tab.scenario.clone(), &current.scenario))
    }

    pub fn select(&mut self, index: usize) {
        if let Some(scenario) = self.alike(index) {
            self.current = index;
            *self.scenario_mut() = scenario;
        }
    }

    pub fn start(&mut self, start: &Start) {
        if let Some(lesson) = &self.lesson {
            self.current = start.variant;
            self.tabs[start.variant].scenario = lesson.scenario(start);
        }
    }

    /// Selects `tab`. A copy is added; any other tab replaces the one of its kind and name.
    pub fn put(&mut self, tab: Tab) {
        match self.find(tab.kind, &tab.name).filter(|_| tab.kind != Kind::Copy) {
            Some(index) => (self.current, self.tabs[index].scenario) = (index, tab.scenario),
            None => {
                self.current = self.tabs.len();
                self.tabs.push(tab);
            }
        }
    }

    /// Adds saved tabs and selects the last. If the lesson's variant has changed since, the saved code
    /// becomes a copy, unless nothing has been run in it.
    pub fn restore(&mut self, tabs: Vec<Tab>, is_unused: bool) {
        if self.lesson.is_none() {
            (self.current, self.tabs) = (tabs.len() - 1, tabs);
            return;
        }
        for mut tab in tabs {
            if tab.kind == Kind::Original && self.is_edited(&tab) {
                match self.original(&tab).filter(|_| is_unused) {
                    Some(scenario) => tab.scenario = scenario,
                    None => {
                        let Text { en, zh } = &tab.title;
                        (tab.kind, tab.title) =
                            (Kind::Copy, text!("{en} (as saved)", "{zh}（保存时的版本）"));
                    }
                }
            }
            self.put(tab);
        }
    }

    /// The tab as the lesson has it, under the tab's parameters and seed.
    pub fn original(&self, tab: &Tab) -> Option<Scenario> {
        let lesson = self.lesson.as_ref()?;
        let scenario = match tab.kind {
            Kind::Exercise => lesson.starter()?,
            Kind::Solution => lesson.solved()?,
            _ => lesson.variants.iter().find(|variant| variant.name == tab.name)?.scenario.clone(),
        };
        Some(with_settings_of(scenario, &tab.scenario))
    }

    pub fn is_edited(&self, tab: &Tab) -> bool {
        tab.kind == Kind::Copy || self.original(tab).as_ref() != Some(&tab.scenario)
    }

    pub fn edit(&mut self, model: Model) {
        let mut tab = self.tab().clone();
        tab.scenario = with_model(&tab.scenario, model);
        if tab.kind == Kind::Original && self.lesson.is_some() {
            // An earlier copy is the learner's work too, so each new one gets a tab of its own.
            let is_sibling = |other: &&Tab| other.kind == Kind::Copy && other.name == tab.name;
            let number = match self.tabs.iter().filter(is_sibling).count() {
                0 => String::new(),
                count => format!(" {}", count + 1),
            };
            let Text { en, zh } = &tab.title;
            tab.title = text!("{en} (edited{number})", "{zh}（已修改{number}）");
            self.put(Tab { kind: Kind::Copy, ..tab });
        } else {
            self.tabs[self.current] = tab;
        }
    }

    pub fn revert(&mut self) {
        let Some(original) = self.original(self.tab()) else { return };
        if self.tab().kind == Kind::Copy {
            let copy = self.tabs.remove(self.current);
            self.current = self.find(Kind::Original, &copy.name).unwrap_or(0);
        }
        *self.scenario_mut() = original;
    }

    pub fn choices(&self) -> Choices {
        let scenario = self.scenario();
        let parameters = scenario.parameters.iter().filter(|_| self.exercise() != Some(ExerciseKind::Break));
        let parameters = parameters.map(|parameter| Parameter {
            label: parameter.label.clone(),
            value: parameter.value as f64,
            min: parameter.min as f64,
            max: parameter.max as f64,
        });
        Choices {
            name: self.name.clone(),
            variants: self.tabs.iter().map(|tab| tab.title.clone()).collect(),
            variant: self.current as u32,
            edited: self.original(self.tab()).is_some() && self.is_edited(self.tab()),
            in_exercise: self.exercise().is_some(),
            parameters: parameters.collect(),
            seed: scenario.seed,
            page: self.page,
        }
    }
}

fn with_settings_of(scenario: Scenario, other: &Scenario) -> Scenario {
    let values: Vec<_> =
        other.parameters.iter().map(|parameter| (parameter.name.clone(), parameter.value)).collect();
    Scenario { seed: other.seed, ..scenario.with_values(&values) }
}

pub(super) fn model(scenario: &Scenario) -> Model {
    let program = |role: &Role| Program {
        name: role.name.clone(),
        source: role.program.clone(),
        count: scenario.amount(&role.count),
        daemon: role.daemon,
    };
    Model {
        setup: scenario.setup.clone(),
        scripts: scenario.scripts.clone(),
        programs: scenario.roles.iter().map(program).collect(),
        properties: scenario.properties.clone(),
        explore: scenario.explore,
    }
}

/// `old` with the model's code. A client keeps its input, and a count that was left alone its parameter.
fn with_model(old: &Scenario, model: Model) -> Scenario {
    let Model { setup, scripts, programs, properties, explore } = model;
    let renamed = |index| old.roles.get(index).filter(|_| programs.len() == old.roles.len());
    let role = |(index, program): (usize, &Program)| {
        let was = old.roles.iter().find(|role| role.name == program.name).or_else(|| renamed(index));
        let count = was.map(|role| role.count.clone()).filter(|count| old.amount(count) == program.count);
        Role {
            name: program.name.clone(),
            program: program.source.clone(),
            count: count.unwrap_or(Amount::Fixed(program.count)),
            daemon: program.daemon,
            input: was.map(|role| role.input.clone()).unwrap_or_default(),
        }
    };
    let roles = programs.iter().enumerate().map(role).collect();
    let explore = Explore { horizon: explore.horizon.filter(|seconds| seconds.is_finite()), ..explore };
    Scenario { setup, scripts, roles, properties, explore, parameters: old.parameters.clone(), ..*old }
}

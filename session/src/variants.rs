//! The tabs of code that the learner can run: a lesson's variants, its exercise, and edited copies.

use redstep_checker::{Amount, Explore, Role, Scenario};
use redstep_course::Lesson;
use redstep_protocol::{Choices, ExerciseKind, Model, Parameter, Program, Text, text};

use super::history::{Run, Steps};
use crate::renewal;

/// The name of the copy in which the race finder searches a break-it exercise.
pub(super) const RACE_FINDER_TAB: &str = "race finder";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// One of the lesson's variants, as it was written.
    Original,
    /// The learner's own code: the sandbox, or a copy of the variant with the same name.
    Copy,
    Exercise,
    Solution,
    /// The learner's fix in one of the judge's cases.
    Case,
}

#[derive(Clone)]
pub(super) struct Tab {
    pub kind: Kind,
    pub name: String,
    pub title: Text,
    pub scenario: Scenario,
    /// Its run and the step on show when the learner left it. The current tab's are in the history.
    pub left: Run,
    pub position: usize,
    /// Whether this code has passed the exercise. It only prompts another check.
    pub solved: bool,
    /// In a saved exercise or solution: the [digests](renewal::digests) of what the lesson gave.
    pub given: Vec<String>,
}

impl Tab {
    pub fn new(kind: Kind, name: String, title: Text, scenario: Scenario) -> Self {
        Self {
            kind,
            name,
            title,
            scenario,
            left: Run::default(),
            position: 0,
            solved: false,
            given: Vec::new(),
        }
    }

    /// This tab as the learner's own, since its lesson has other code now.
    fn as_saved(&self) -> Self {
        let Text { en, zh } = &self.title;
        let title = text!("{en} (as saved)", "{zh}（保存时的版本）");
        Self { kind: Kind::Copy, title, solved: false, given: Vec::new(), ..self.clone() }
    }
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
            tabs.push(Tab::new(Kind::Original, name, title, variant.scenario.clone()));
        }
        let mut variants = Self { name, lesson, tabs, current: 0, page: 0, passed: None };
        if let Some(scenario) = variants.lesson.as_ref().and_then(Lesson::starter) {
            let title = match variants.exercise_kind() {
                Some(ExerciseKind::Fix) => text!("Your fix", "你的修改"),
                _ => text!("Exercise", "练习"),
            };
            variants.tabs.push(Tab::new(Kind::Exercise, String::new(), title, scenario));
        }
        if variants.tabs.is_empty() {
            let scenario = Scenario { seed: 1, ..Scenario::default() };
            variants.tabs.push(Tab::new(Kind::Copy, String::new(), text!("Sandbox", "沙盒"), scenario));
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
        if [tab, current].iter().any(|tab| matches!(tab.kind, Kind::Exercise | Kind::Solution | Kind::Case)) {
            return Some(tab.scenario.clone());
        }
        Some(with_settings_of(tab.scenario.clone(), &current.scenario))
    }

    /// Selects `tab`. A copy is added; any other tab replaces the one of its kind and name.
    pub fn put(&mut self, tab: Tab) {
        match self.find(tab.kind, &tab.name).filter(|_| tab.kind != Kind::Copy) {
            Some(index) => {
                self.current = index;
                self.tabs[index] = Tab { title: self.tabs[index].title.clone(), ..tab };
            }
            None => {
                self.current = self.tabs.len();
                self.tabs.push(tab);
            }
        }
    }

    /// Adds saved tabs and selects the last. If one of the lesson's variants has changed since, the saved
    /// code becomes a copy, unless the learner has run nothing in it. Says whether the exercise was renewed.
    pub fn restore(&mut self, tabs: Vec<Tab>, is_link: bool) -> bool {
        if self.lesson.is_none() {
            (self.current, self.tabs) = (tabs.len() - 1, tabs);
            return false;
        }
        let mut is_renewed = false;
        for mut tab in tabs {
            if !is_link && self.is_withheld(&tab) {
                continue;
            }
            if tab.kind == Kind::Original && self.is_edited(&tab) {
                tab = match self.original(&tab).filter(|_| !tab.left.is_work()) {
                    Some(scenario) => Tab::new(tab.kind, tab.name, tab.title, scenario),
                    None => tab.as_saved(),
                };
            } else if !is_link {
                is_renewed |= self.renew(&mut tab);
            }
            self.put(tab);
        }
        is_renewed
    }

    /// Whether this is the lesson's own solution, which this copy of it leaves out, as a hand-out does.
    fn is_withheld(&self, tab: &Tab) -> bool {
        tab.kind == Kind::Solution
            && self.given(Kind::Solution).is_none()
            && (tab.given.is_empty() || tab.given == renewal::digests(&tab.scenario))
    }

    /// Brings a saved exercise or solution up to date with the lesson, and says whether it had to. Edits
    /// that have no place in the new one stay in a copy.
    fn renew(&mut self, tab: &mut Tab) -> bool {
        let Some(new) = self.given(tab.kind) else { return false };
        let is_fixed = self.exercise_kind() == Some(ExerciseKind::Break);
        if is_fixed && tab.given.is_empty() {
            // The first release saved no digests, but code that cannot be edited is all the lesson's.
            tab.given = renewal::digests(&tab.scenario);
        }
        if tab.given.is_empty() || tab.given == renewal::digests(&new) {
            return false;
        }
        let (scenario, is_whole) = renewal::renew(new, &tab.scenario, &tab.given);
        if !is_whole {
            self.tabs.push(tab.as_saved());
        }
        tab.scenario = scenario;
        if tab.kind == Kind::Exercise {
            // It must pass again, so it is no more than a branch now.
            self.passed.take().into_iter().for_each(|passed| tab.left.add_branch(passed));
        }
        true
    }

    /// The exercise or its solution, as the lesson has it.
    pub fn given(&self, kind: Kind) -> Option<Scenario> {
        match kind {
            Kind::Exercise => self.lesson.as_ref()?.starter(),
            Kind::Solution => self.lesson.as_ref()?.solved(),
            Kind::Original | Kind::Copy | Kind::Case => None,
        }
    }

    /// A lesson without pages is all exercise. So while the exercise's own tab is untouched, an edited
    /// copy of its variant that is on show is the learner's answer.
    pub fn answer_elsewhere(&self) -> Option<Scenario> {
        let lesson = self.lesson.as_ref().filter(|lesson| lesson.guide.is_empty())?;
        let exercise = lesson.exercise.as_ref().filter(|exercise| exercise.kind == ExerciseKind::Fix)?;
        let (variant, copy) = (&lesson.variants[exercise.start.variant], self.tab());
        let own = &self.tabs[self.find(Kind::Exercise, "")?];
        (copy.kind == Kind::Copy && copy.name == variant.name && !self.is_edited(own)).then(|| {
            renewal::renew(own.scenario.clone(), &copy.scenario, &renewal::digests(&variant.scenario)).0
        })
    }

    /// The tab as the lesson has it, under the tab's parameters and seed.
    pub fn original(&self, tab: &Tab) -> Option<Scenario> {
        let lesson = self.lesson.as_ref()?;
        let scenario = match tab.kind {
            Kind::Exercise | Kind::Solution => self.given(tab.kind)?,
            _ => lesson.variants.iter().find(|variant| variant.name == tab.name)?.scenario.clone(),
        };
        Some(with_settings_of(scenario, &tab.scenario))
    }

    pub fn is_edited(&self, tab: &Tab) -> bool {
        tab.kind == Kind::Copy || self.original(tab).as_ref() != Some(&tab.scenario)
    }

    pub fn edit(&mut self, model: Model) {
        let mut tab = self.tab().clone();
        (tab.scenario, tab.solved) = (with_model(&tab.scenario, model), false);
        if tab.kind == Kind::Case && self.carry_to_answer(&tab.scenario).is_some() {
            self.tabs[self.current] = tab;
        } else if matches!(tab.kind, Kind::Original | Kind::Case) && self.lesson.is_some() {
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

    /// Makes an edit of the failed case on show in the learner's answer too, if it can.
    fn carry_to_answer(&mut self, edited: &Scenario) -> Option<()> {
        let (exercise, index) = (self.lesson.as_ref()?.exercise.as_ref()?, self.find(Kind::Exercise, "")?);
        let scenario = exercise.with_edit_of_case(&self.tabs[index].scenario, self.scenario(), edited)?;
        let answer = &mut self.tabs[index];
        (answer.scenario, answer.solved) = (scenario, false);
        answer.left.set_aside();
        Some(())
    }

    pub fn revert(&mut self) {
        let Some(original) = self.original(self.tab()) else { return };
        if self.tab().kind == Kind::Copy {
            let copy = self.tabs.remove(self.current);
            self.current = self.find(Kind::Original, &copy.name).unwrap_or(0);
        }
        *self.scenario_mut() = original;
        self.tabs[self.current].solved = false;
    }

    pub fn choices(&self) -> Choices {
        let (tab, scenario) = (self.tab(), self.scenario());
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
            beside_exercise: self.exercise_kind().is_some()
                && (tab.kind == Kind::Case || tab.name == RACE_FINDER_TAB),
            parameters: parameters.collect(),
            seed: scenario.seed,
            page: self.page,
            ..Choices::default()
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
        servers: scenario.servers.clone(),
        database: scenario.database.clone(),
        explore: scenario.explore,
    }
}

/// `old` with the model's code. A client keeps its input, and a count that was left alone its parameter.
fn with_model(old: &Scenario, model: Model) -> Scenario {
    let Model { setup, scripts, programs, properties, servers, database, explore } = model;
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
    let finite = |seconds: Option<f64>| seconds.filter(|seconds| seconds.is_finite());
    let explore =
        Explore { horizon: finite(explore.horizon), max_pause: finite(explore.max_pause), ..explore };
    Scenario {
        setup,
        scripts,
        servers,
        database,
        roles,
        properties,
        explore,
        parameters: old.parameters.clone(),
        ..*old
    }
}

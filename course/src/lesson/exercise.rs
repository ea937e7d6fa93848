//! An exercise: what the learner is given, what they may change, and the cases that judge a fix.

use redstep_checker::{Amount, Finding, Role, Scenario, World};
use redstep_protocol::{ExerciseKind, Script, Text};

use super::{Lesson, Move, Start, Values, put_scripts};

/// What `renumber` puts before a program that mentions each name.
const RENUMBERING: [(&str, &str); 2] =
    [("index", "index = index + 100; "), ("name", "name = name:reverse(); ")];

#[derive(Clone, Debug)]
pub struct Exercise {
    pub kind: ExerciseKind,
    pub task: Text,
    pub hints: Vec<Text>,
    pub start: Start,
    pub solution: Option<Answer>,
    /// Answers that the judge must refuse, and answers that it must pass.
    pub(super) wrong: Vec<Answer>,
    pub(super) right: Vec<Answer>,
    /// The variant, with the exercise's own properties and `explore`.
    pub(super) scenario: Scenario,
    /// Scripts that the guide has shown in other variants.
    pub(super) shown_scripts: Vec<Script>,
    /// The English name of the property to break.
    pub(crate) property: Option<String>,
    /// Lua that must come to hold, in place of a broken property.
    pub(crate) goal: Option<String>,
    /// Whether a schedule may use the consoles.
    pub(crate) console: bool,
    /// The clients, and scripts as `scripts.NAME`, that a fix may change; `None` for all.
    pub(super) edit: Option<Vec<String>>,
    /// More parameter values under which a fix must be proved.
    pub(super) also: Vec<Values>,
    pub(super) cases: Vec<Case>,
    pub(super) line: u32,
}

/// Code for a fix, or moves for a break.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub moves: Vec<Move>,
    /// Programs by their client's name.
    pub(super) programs: Vec<Script>,
    pub(super) scripts: Vec<Script>,
    pub(super) line: u32,
}

/// A scenario in which a fix must be safe.
#[derive(Clone, Debug, Default)]
pub(crate) struct Case {
    /// Reads after "with". `None` for the starter itself.
    pub name: Option<Text>,
    pub scenario: Scenario,
    /// Whether the learner's clients get another `index` and `name`.
    pub renumber: bool,
    /// The case passes once this many states have shown no failure. It is for cases that have no end.
    pub enough_states: Option<u32>,
}

impl Exercise {
    /// Whether a fix may change the program of this client.
    pub fn may_edit_client(&self, name: &str) -> bool {
        self.kind == ExerciseKind::Fix
            && self.scenario.roles.iter().any(|role| role.name == name)
            && self.lists(name)
    }

    /// Whether a fix may change or add this script.
    pub fn may_edit_script(&self, name: &str) -> bool {
        let is_given = self.scenario.scripts.iter().any(|script| script.name == name);
        self.kind == ExerciseKind::Fix && (!is_given || self.lists(&format!("scripts.{name}")))
    }

    fn lists(&self, part: &str) -> bool {
        self.edit.as_ref().is_none_or(|parts| parts.iter().any(|listed| listed == part))
    }

    /// Whether `work` could have been made for another version of this exercise. It was not if none of its
    /// code would be judged, or if it has other properties altogether.
    pub fn resembles(&self, work: &Scenario) -> bool {
        let Scenario { roles, properties, .. } = &self.scenario;
        let is_editable = |role: &Role| self.may_edit_client(&role.name);
        let judged = roles.iter().filter(|role| is_editable(role) || !roles.iter().any(is_editable));
        overlap(judged.map(|role| &role.name), work.roles.iter().map(|role| &role.name))
            && overlap(
                properties.iter().flat_map(|property| [&property.name.en, &property.source]),
                work.properties.iter().flat_map(|property| [&property.name.en, &property.source]),
            )
    }

    /// What has gone wrong in `world`, if it is what a break exercise without a goal asks for.
    pub(crate) fn achievement(&self, world: &World) -> Option<Finding> {
        match &self.property {
            Some(name) => world.broken_property(name),
            None => world.finding(),
        }
    }

    pub(super) fn starter(&self) -> Scenario {
        self.with_shown_scripts(self.scenario.clone())
    }

    fn with_shown_scripts(&self, mut scenario: Scenario) -> Scenario {
        let is_missing = |shown: &&Script| scenario.scripts.iter().all(|script| script.name != shown.name);
        let missing: Vec<_> = self.shown_scripts.iter().filter(is_missing).cloned().collect();
        scenario.scripts.extend(missing);
        scenario
    }

    /// The starter, each of `also`, and then the cases, all with the starter's code.
    pub(crate) fn cases(&self) -> Vec<Case> {
        let with_values = |values: &Values| Case {
            name: describe_values(&self.scenario, values),
            scenario: self.scenario.clone().with_values(values),
            ..Case::default()
        };
        let cases = [Values::new()]
            .iter()
            .chain(&self.also)
            .map(with_values)
            .chain(self.cases.clone())
            .collect::<Vec<_>>();
        cases
            .into_iter()
            .map(|case| Case { scenario: self.with_shown_scripts(case.scenario), ..case })
            .collect()
    }

    /// Puts into `case` as much of the learner's code as they may edit.
    pub(crate) fn put_code(&self, case: &mut Case, edited: &Scenario) {
        for role in case.scenario.roles.iter_mut().filter(|role| self.may_edit_client(&role.name)) {
            if let Some(theirs) = edited.roles.iter().find(|theirs| theirs.name == role.name) {
                role.program =
                    if case.renumber { renumbered(&theirs.program) } else { theirs.program.clone() };
            }
        }
        let scripts = edited.scripts.iter().filter(|script| self.may_edit_script(&script.name));
        put_scripts(&mut case.scenario.scripts, scripts.cloned());
    }

    /// `answer` with the edit that turned `case` into `edited`. `None` if that changed more than the
    /// learner's code, or code that the answer no longer has.
    pub fn with_edit_of_case(
        &self,
        answer: &Scenario,
        case: &Scenario,
        edited: &Scenario,
    ) -> Option<Scenario> {
        let (mut answer, mut undone) = (answer.clone(), edited.clone());
        for (was, now) in
            case.roles.iter().zip(&mut undone.roles).filter(|(was, now)| was.program != now.program)
        {
            let is_same =
                |own: &Role| own.name == was.name && own.program == without_renumbering(&was.program);
            let own = answer.roles.iter_mut().find(|own| is_same(own) && self.may_edit_client(&own.name))?;
            own.program =
                without_renumbering(&std::mem::replace(&mut now.program, was.program.clone())).into();
        }
        for (was, now) in
            case.scripts.iter().zip(&mut undone.scripts).filter(|(was, now)| was.source != now.source)
        {
            let own = answer.scripts.iter_mut().find(|own| *own == was && self.may_edit_script(&own.name))?;
            own.source = std::mem::replace(&mut now.source, was.source.clone());
        }
        (undone == *case).then_some(answer)
    }
}

/// Whether two lists have an item in common. An empty one disagrees with none.
fn overlap<'a>(ours: impl Iterator<Item = &'a String>, theirs: impl Iterator<Item = &'a String>) -> bool {
    let (ours, theirs): (Vec<_>, Vec<_>) = (ours.collect(), theirs.collect());
    ours.is_empty() || theirs.is_empty() || ours.iter().any(|item| theirs.contains(item))
}

/// Such as "Stock = 2, Buyers = 3", under the labels that the page shows.
fn describe_values(scenario: &Scenario, values: &Values) -> Option<Text> {
    let (mut en, mut zh) = (Vec::new(), Vec::new());
    for (name, value) in values {
        let label = &scenario.parameters.iter().find(|parameter| parameter.name == *name)?.label;
        en.push(format!("{} = {value}", label.en));
        zh.push(format!("{} = {value}", label.zh));
    }
    (!values.is_empty()).then(|| Text::new(en.join(", "), zh.join("，")))
}

/// Adds no line, so errors keep their numbers. A program that uses neither name is left alone, since
/// reading either makes its clients distinct and the search far longer.
fn renumbered(program: &str) -> String {
    let mentions = |name| {
        program.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == name)
    };
    RENUMBERING.iter().filter(|(name, _)| mentions(*name)).map(|(_, code)| *code).chain([program]).collect()
}

fn without_renumbering(program: &str) -> &str {
    RENUMBERING.iter().fold(program, |program, (_, code)| program.strip_prefix(code).unwrap_or(program))
}

/// Gives the setup, the counts and the properties other values than the programs read in `params`.
pub(super) fn hide_values(scenario: &mut Scenario, hidden: &Values) {
    let real = scenario.clone().with_values(hidden);
    scenario.setup = real.setup_lines();
    for role in &mut scenario.roles {
        role.count = Amount::Fixed(real.amount(&role.count));
    }
    let fields = real
        .parameters
        .iter()
        .map(|parameter| format!("[ [==[{}]==] ] = {}", parameter.name, parameter.value));
    let params = format!("local params = {{ {} }}; ", fields.collect::<Vec<_>>().join(", "));
    for property in &mut scenario.properties {
        property.source.insert_str(0, &params);
    }
}

impl Lesson {
    /// What the learner is given: the exercise's variant, with the exercise's own properties added.
    pub fn starter(&self) -> Option<Scenario> {
        Some(self.exercise.as_ref()?.starter())
    }

    /// The starter with the solution's code in it.
    pub fn solved(&self) -> Option<Scenario> {
        let exercise = self.exercise.as_ref()?;
        Some(exercise.solution.as_ref()?.put_into(exercise.starter()))
    }
}

impl Answer {
    pub(super) fn put_into(&self, mut scenario: Scenario) -> Scenario {
        for role in &mut scenario.roles {
            if let Some(program) = self.programs.iter().find(|program| program.name == role.name) {
                role.program.clone_from(&program.source);
            }
        }
        put_scripts(&mut scenario.scripts, self.scripts.iter().cloned());
        scenario
    }
}

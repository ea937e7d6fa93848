//! Tells whether handed-in work was made for this version of an exercise.

use redstep_checker::{Explore, Scenario};
use redstep_protocol::Text;

use super::{Exercise, Lesson};

impl Lesson {
    /// Stands for all that a student is given and judged by. Prose and answers do not count.
    pub fn exercise_version(&self) -> String {
        self.exercise.as_ref().map(Exercise::version).unwrap_or_default()
    }

    /// Whether `version`, from handed-in work, stands for this exercise.
    pub fn has_version(&self, version: &str) -> bool {
        let is_first = |exercise: &Exercise| exercise.first_version().is_some_and(|first| first == version);
        version == self.exercise_version() || self.exercise.as_ref().is_some_and(is_first)
    }
}

impl Exercise {
    fn version(&self) -> String {
        let rules =
            [("kind", (self.kind as u8).to_string()), ("console", self.console.to_string())].into_iter();
        let rules = rules
            .chain(self.goal.iter().map(|goal| ("goal", goal.clone())))
            .chain(self.property.iter().map(|name| ("property", name.clone())))
            .chain(self.edit.iter().map(|parts| ("edit", parts.join("\n"))));
        let mut parts: Vec<_> = rules.map(|(rule, value)| format!("{rule} {value}")).collect();
        for case in self.cases() {
            parts.push(format!("case {} {}", case.renumber, case.enough_states.unwrap_or(0)));
            parts.extend(without_prose(case.scenario).lines().concat());
        }
        digest(&parts)
    }

    /// The version as the first release worked it out, which work from then carries. It must not change.
    /// That release could not read a lesson that has cases or other faults.
    fn first_version(&self) -> Option<String> {
        let scenario = &self.scenario;
        let Explore { crashes, pauses, horizon, .. } = scenario.explore;
        let is_known = |(name, _): &(&str, String)| ["crashes", "pauses", "horizon"].contains(name);
        if !self.cases.is_empty() || !scenario.explore.written().iter().all(is_known) {
            return None;
        }
        let mut parts = vec![scenario.setup_lines(), format!("{crashes} {pauses}")];
        parts.extend(horizon.map(|seconds| (seconds as u64).to_string()));
        parts.extend(scenario.parameters.iter().map(|parameter| parameter.value.to_string()));
        parts.extend(scenario.scripts.iter().map(|script| script.source.clone()));
        parts.extend(
            scenario.roles.iter().map(|role| format!("{} {}", scenario.amount(&role.count), role.program)),
        );
        parts.extend(
            scenario.properties.iter().map(|property| format!("{} {}", property.finally, property.source)),
        );
        parts.extend(self.goal.iter().chain(&self.property).chain(self.edit.iter().flatten()).cloned());
        parts.extend(self.also.iter().flatten().map(|(name, value)| format!("{name} {value}")));
        Some(digest(&parts))
    }
}

fn without_prose(mut scenario: Scenario) -> Scenario {
    scenario.parameters.iter_mut().for_each(|parameter| parameter.label = Text::default());
    scenario.properties.iter_mut().for_each(|property| property.name = Text::default());
    scenario
}

fn digest(parts: &[String]) -> String {
    sha1_smol::Sha1::from(parts.join("\0").replace('\r', "")).digest().to_string()[..16].to_owned()
}

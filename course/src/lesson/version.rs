//! Tells whether handed-in work was made for this version of an exercise.

use super::Lesson;

impl Lesson {
    /// Whether `version`, from handed-in work, stands for this exercise.
    pub fn has_version(&self, version: &str) -> bool {
        version == self.exercise_version()
    }

    /// Stands for all that a student is given and judged by. Prose and the solution do not count.
    pub fn exercise_version(&self) -> String {
        let (Some(exercise), Some(starter)) = (&self.exercise, self.starter()) else { return String::new() };
        let explore = starter.explore;
        let mut parts = vec![starter.setup_lines(), format!("{} {}", explore.crashes, explore.pauses)];
        parts.extend(explore.horizon.map(|seconds| (seconds as u64).to_string()));
        parts.extend(starter.parameters.iter().map(|parameter| parameter.value.to_string()));
        parts.extend(starter.scripts.iter().map(|script| script.source.clone()));
        parts.extend(
            starter.roles.iter().map(|role| format!("{} {}", starter.amount(&role.count), role.program)),
        );
        parts.extend(
            starter.properties.iter().map(|property| format!("{} {}", property.finally, property.source)),
        );
        parts.extend(
            exercise.goal.iter().chain(&exercise.property).chain(exercise.edit.iter().flatten()).cloned(),
        );
        parts.extend(exercise.also.iter().flatten().map(|(name, value)| format!("{name} {value}")));
        sha1_smol::Sha1::from(parts.join("\0").replace('\r', "")).digest().to_string()[..16].to_owned()
    }
}

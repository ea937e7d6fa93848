//! Carries saved work on an exercise over to a lesson that has changed since.
//!
//! Work is saved with digests of what the lesson gave. They tell the learner's own code, which stays, from
//! the lesson's, which is renewed.

use redstep_checker::Scenario;

/// Digests of an exercise's code as its lesson gives it: of the whole, of its frame, and then of each
/// program and script.
pub(crate) fn digests(given: &Scenario) -> Vec<String> {
    let programs = given.roles.iter().map(|role| digest(&[&role.name, &role.program]));
    let scripts = given.scripts.iter().map(|script| digest(&[&script.name, &script.source]));
    [digest_of(given), frame(given)].into_iter().chain(programs).chain(scripts).collect()
}

/// `new` with the programs and scripts that the learner wrote in `saved`, and whether that is all that
/// they had changed. `given` has the digests of what they started from.
pub(crate) fn renew(mut new: Scenario, saved: &Scenario, given: &[String]) -> (Scenario, bool) {
    let is_own = |name: &str, source: &str| !given.contains(&digest(&[name, source]));
    let mut is_whole = given.contains(&frame(saved));
    for own in saved.roles.iter().filter(|role| is_own(&role.name, &role.program)) {
        match new.roles.iter_mut().find(|role| role.name == own.name) {
            Some(role) => role.program.clone_from(&own.program),
            None => is_whole = false,
        }
    }
    for own in saved.scripts.iter().filter(|script| is_own(&script.name, &script.source)) {
        match new.scripts.iter_mut().find(|script| script.name == own.name) {
            Some(script) => script.source.clone_from(&own.source),
            None => new.scripts.push(own.clone()),
        }
    }
    (Scenario { seed: saved.seed, ..new }, is_whole)
}

/// The digest of all but the programs, the scripts and the settings.
fn frame(scenario: &Scenario) -> String {
    let mut frame = Scenario { scripts: Vec::new(), seed: 0, ..scenario.clone() };
    frame.roles.iter_mut().for_each(|role| role.program.clear());
    frame.parameters.iter_mut().for_each(|parameter| parameter.value = 0);
    digest_of(&frame)
}

fn digest_of(scenario: &Scenario) -> String {
    digest(&[&scenario.lines().concat().join("\0")])
}

fn digest(parts: &[&str]) -> String {
    sha1_smol::Sha1::from(parts.join("\0")).digest().to_string()[..12].to_owned()
}

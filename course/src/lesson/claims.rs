//! Tests what a lesson says against what the engine computes. Its messages are for authors, in English.

use redstep::console::format_reply;
use redstep_checker::{Deed, Search, Verdict, World};
use redstep_protocol::{ExerciseKind, Mistake, Problem, Text, Verdict as Kind};

use super::spoiled::is_typo;
use super::{Answer, Claim, Exercise, Expected, Lesson, Move, Start};
use crate::Judge;

type Checked<T = ()> = Result<T, String>;

impl Lesson {
    /// Every way in which the guide, the claims or the exercise differ from what really happens.
    pub fn check_claims(&self) -> Vec<Problem> {
        let mut results = self.check_parameters();
        let mut run = None;
        for page in &self.guide {
            if let Some(start) = &page.start {
                run = self.world(start).map_err(|error| results.push((page.expected.line, Err(error)))).ok();
            }
            results.extend(
                run.as_mut().map(|world| (page.expected.line, page.expected.check(world, &page.moves))),
            );
        }
        results.extend(self.claims.iter().map(|claim| (claim.expected.line, self.check_claim(claim))));
        results.extend(self.exercise.iter().flat_map(|exercise| self.check_exercise(exercise)));
        let problem = |(line, result): (u32, Checked)| {
            Some(Problem { message: Text::same(&result.err()?), line, column: 1 })
        };
        results.into_iter().filter_map(problem).collect()
    }

    /// A setup's `${name}` stays as it is if there is no such parameter, which is seldom meant.
    fn check_parameters(&self) -> Vec<(u32, Checked)> {
        let complain = |(line, name): &(u32, String)| {
            (
                *line,
                Err(format!(
                    "There is no parameter named `{name}`, so the setup keeps `${{{name}}}` as it is."
                )),
            )
        };
        self.unknown_parameters.iter().map(complain).collect()
    }

    fn world(&self, start: &Start) -> Checked<World> {
        World::interactive(&self.scenario(start)).map_err(first_mistake)
    }

    fn check_claim(&self, claim: &Claim) -> Checked {
        claim.expected.check(&mut self.world(&claim.start)?, &claim.moves)?;
        if claim.safe.is_none() && claim.steps.is_none() {
            return Ok(());
        }
        let mut search = Search::new(&self.scenario(&claim.start)).map_err(first_mistake)?;
        let verdict = finish(|work| search.run(work));
        let kind = if claim.safe == Some(true) { Kind::Safe } else { Kind::Broken };
        let steps = verdict.schedule.as_ref().map(|schedule| schedule.len() as u32);
        require(verdict.kind == kind && (claim.steps.is_none() || claim.steps == steps), || {
            format!("The race finder says otherwise: {}", verdict.message.en)
        })
    }

    /// Each result comes with its line.
    fn check_exercise(&self, exercise: &Exercise) -> Vec<(u32, Checked)> {
        let starter = Answer::default();
        let mut answers = vec![(&starter, exercise.line, Kind::Broken, "The exercise's starter should fail")];
        let solution = exercise.solution.iter();
        answers.extend(
            solution.map(|answer| (answer, exercise.line, Kind::Safe, "The exercise's solution should pass")),
        );
        answers.extend(
            exercise
                .wrong
                .iter()
                .map(|answer| (answer, answer.line, Kind::Broken, "This wrong answer should fail")),
        );
        answers.extend(
            exercise
                .right
                .iter()
                .map(|answer| (answer, answer.line, Kind::Safe, "This right answer should pass")),
        );
        let check = |(answer, line, kind, complaint)| {
            let result = self.judge(exercise, answer).and_then(|verdict| {
                require(verdict.kind == kind, || format!("{complaint}: {}", verdict.message.en))?;
                let meets_typo = verdict.is_error_in_given_code && is_typo(&verdict.message);
                require(!meets_typo, || format!("A typo decides the exercise: {}", verdict.message.en))
            });
            (line, result)
        };
        let mistake = exercise.mistake().map(|mistake| (exercise.line, Err(mistake)));
        answers.into_iter().map(check).chain(mistake).collect()
    }

    pub(super) fn judge(&self, exercise: &Exercise, answer: &Answer) -> Checked<Verdict> {
        let scenario = answer.put_into(exercise.starter());
        let mut actions = Vec::new();
        if exercise.kind == ExerciseKind::Break {
            let mut world = World::interactive(&scenario).map_err(first_mistake)?;
            for written in &answer.moves {
                let made = written.perform(&mut world, &mut |action, _| actions.push(action.clone()));
                made.map_err(|refusal| refusal.en)?;
            }
        }
        let mut judge = Judge::new(self, &scenario, &actions);
        Ok(finish(|work| judge.run(work)))
    }
}

impl Expected {
    fn check(&self, world: &mut World, moves: &[Move]) -> Checked {
        let mut replies = Vec::new();
        for (written, number) in moves.iter().zip(1..) {
            let made = written.perform(world, &mut |_, outcome| {
                if let Deed::Query { reply, .. } = &outcome.deed {
                    replies.push(format_reply(reply));
                }
                replies.extend(outcome.deliveries.iter().map(|delivery| format_reply(&delivery.reply)));
            });
            made.map_err(|refusal| format!("Move {number} cannot be made: {}", refusal.en))?;
        }
        let mut rest = replies.iter().map(|reply| reply.trim());
        for claimed in self.replies.iter().map(|claimed| claimed.trim()) {
            let matches = |reply: &str| {
                claimed.strip_suffix('…').map_or(reply == claimed, |start| reply.starts_with(start))
            };
            require(rest.any(matches), || {
                format!("The reply `{claimed}` does not come. These do:\n{}", replies.join("\n"))
            })?;
        }
        if let Some(claimed) = &self.broken {
            let states = world.scenario().properties.iter().zip(world.properties());
            let broken: Vec<_> = states
                .filter(|(_, state)| state.broken_at.is_some())
                .map(|(property, _)| &property.name.en)
                .collect();
            let is_same = claimed.iter().all(|name| broken.contains(&name))
                && broken.iter().all(|name| claimed.contains(name));
            require(is_same, || format!("The properties that have broken are {broken:?}."))?;
        }
        let Some(source) = &self.holds else { return Ok(()) };
        let holds = world.holds(source).map_err(|error| format!("`expect` raised an error: {}", error.en))?;
        require(holds, || "`expect` does not hold.".into())
    }
}

fn require(condition: bool, complaint: impl FnOnce() -> String) -> Checked {
    if condition { Ok(()) } else { Err(complaint()) }
}

fn finish(mut run: impl FnMut(u32) -> Option<Verdict>) -> Verdict {
    loop {
        if let Some(verdict) = run(u32::MAX) {
            return verdict;
        }
    }
}

fn first_mistake(mistakes: Vec<Mistake>) -> String {
    mistakes.into_iter().next().map(|mistake| mistake.problem.message.en).unwrap_or_default()
}

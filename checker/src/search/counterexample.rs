//! Turns a path through the states into a schedule that the page can replay.

use redstep_protocol::{Text, Verdict as Kind, text};

use super::graph::Transition;
use super::pass::Found;
use super::{Search, Verdict, stalls};
use crate::limits::PLAY_STEPS;
use crate::world::Ending;
use crate::{Action, Finding, Scenario, World};

impl Search {
    /// `None` if a path through zones shows nothing with real times.
    pub(super) fn counterexample(&self, found: &Found) -> Option<Verdict> {
        let (pass, start) = (&self.pass, &self.pass.start);
        let mut actions = match pass.plan.grid {
            Some(_) => found.path.iter().filter_map(Transition::action).cloned().collect(),
            None => stalls::schedule(start, &found.path)?,
        };
        let is_sampled = pass.report.sampling.spacing > 0;
        if is_sampled {
            let joined = join_waits(&actions);
            if found.is_cycle || replay(start, &joined).finding() == Some(found.finding) {
                actions = joined;
            }
        }
        let world = replay(start, &actions);
        let finding = match world.finding() {
            Some(finding) => finding,
            None if found.is_cycle || pass.plan.grid.is_some() => found.finding,
            None => return None,
        };
        let is_shortest =
            !(found.is_cycle || is_sampled || pass.is_depth_first || self.learnt.sharing.has_reduced())
                && actions.len() <= found.path.len();
        let title = title(finding, &world, &actions);
        let schedule = with_answers(start.scenario(), actions);

        let mut verdict = Verdict::new(Kind::Broken, pass.graph.len(), finding.describe(&world));
        let (steps, plural) = (schedule.len(), if schedule.len() == 1 { "" } else { "s" });
        verdict.add(&match (steps, is_shortest) {
            (0, _) => Text::new("It takes no step at all.", "从一开始就是这样。"),
            (_, true) => text!(
                "The shortest schedule that shows it has {steps} step{plural}.",
                "能重现它的最短执行顺序有 {steps} 步。"
            ),
            (_, false) => text!(
                "The schedule that shows it has {steps} step{plural}, and may not be the shortest.",
                "能重现它的这个执行顺序有 {steps} 步，但不一定是最短的。"
            ),
        });
        let needs_ending = match finding {
            Finding::Broken(property) => start.scenario().properties[property as usize].finally,
            Finding::Stuck(_) => true,
            Finding::Failed(_) => false,
        };
        if found.is_cycle {
            verdict.add(&Text::new(
                "From there on, the clients only go round in circles.",
                "从那以后，客户端只会不停地兜圈子。",
            ));
        } else if needs_ending && world.ending() == Some(Ending::Likely) {
            verdict.add(&Text::new(
                "A client polls the clock, and the run counts as ended because it did nothing at any of the later moments that were probed.",
                "有客户端在轮询时钟；它在此后抽查的各个时刻都没有任何动作，因此这次运行被视为已经结束。",
            ));
        }
        let subject = finding.subject(&world);
        let is_error_in_given_code =
            matches!(finding, Finding::Broken(index) if world.property_error(index).is_some());
        Some(Verdict {
            title,
            subject,
            is_error_in_given_code,
            finding: Some(finding),
            schedule: Some(schedule),
            ..verdict
        })
    }
}

/// An error is no race, and nor is anything that one client brings about alone.
fn title(finding: Finding, world: &World, actions: &[Action]) -> Text {
    let mut clients = actions.iter().filter_map(Action::client);
    let first = clients.next();
    match finding {
        _ if finding.is_error(world) => Text::new("Error found.", "发现错误。"),
        _ if clients.any(|client| Some(client) != first) => Text::new("Race found.", "发现竞态。"),
        _ => Text::new("Failure found.", "发现问题。"),
    }
}

fn replay(start: &World, actions: &[Action]) -> World {
    let mut world = start.clone();
    actions.iter().for_each(|action| drop(world.apply(action)));
    world
}

/// Makes one wait of each run of them.
fn join_waits(actions: &[Action]) -> Vec<Action> {
    let mut joined: Vec<Action> = Vec::new();
    for action in actions {
        let earlier = joined.pop_if(|last| last.elapsed().is_some() && action.elapsed().is_some());
        let earlier = earlier.and_then(|wait| wait.elapsed()).unwrap_or(0);
        joined.push(match *action {
            Action::Advance(millis) => Action::Advance(earlier + millis),
            Action::AdvanceToTie(millis) => Action::AdvanceToTie(earlier + millis),
            _ => action.clone(),
        });
    }
    joined
}

/// Where a search's `io.read` gives nil unasked, the page needs an action that says so.
fn with_answers(scenario: &Scenario, path: Vec<Action>) -> Vec<Action> {
    let may_read = scenario.roles.iter().any(|role| role.program.contains("read"));
    let Some(Ok(mut world)) = may_read.then(|| World::interactive(scenario)) else { return path };
    let (mut schedule, mut path) = (Vec::new(), path.into_iter());
    let mut answers = 0..PLAY_STEPS;
    loop {
        let asker =
            world.live_clients().find(|&client| world.is_asking(client)).filter(|_| answers.next().is_some());
        let Some(action) = asker.map(|client| Action::Input(client, None)).or_else(|| path.next()) else {
            return schedule;
        };
        _ = world.act(&action);
        schedule.push(action);
    }
}

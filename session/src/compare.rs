//! One schedule, run against two variants.

use redstep_checker::{Action, World};
use redstep_protocol::{Comparison, Side, Step, Text, ThreadId, text};

use super::history::{State, step_row};
use super::view::summarise_keys;
use super::{Refusal, Session};
use crate::limits::COMPARED_STEPS;

/// Where a run that never ends is left.
const STEPS_PLAYED_ON: usize = 300;

impl Session {
    pub(super) fn compare(&self, other: usize) -> Result<Comparison, Refusal> {
        self.check_code()?;
        let history = &self.history;
        let position = history.position();
        if position > COMPARED_STEPS {
            return Err(text!(
                "Redstep compares at most {COMPARED_STEPS} steps. Go back, then compare again.",
                "Redstep 最多比较 {COMPARED_STEPS} 步。请先后退，再重新比较。",
            )
            .into());
        }
        let missing = || text!("There is no such variant.", "没有这个版本。");
        let mut world = World::interactive(&self.variants.alike(other).ok_or_else(missing)?)?;
        let here = &history.now().world;
        let mut theirs = Vec::new();
        for entry in history.run().steps.range(0..position) {
            world.tick(entry.elapsed);
            theirs.push(translate(&entry.action, here, &world).and_then(|action| take(&mut world, &action)));
        }
        let rows = (0..position).map(|index| history.log.row(index));
        let mut ours: Vec<_> = rows.map(|row| Some(Step { script: None, ..row?.clone() })).collect();
        let mut here = here.clone();
        ours.extend(play_on(&mut here));
        theirs.extend(play_on(&mut world));
        let length = ours.len().max(theirs.len());
        ours.resize(length, None);
        theirs.resize(length, None);
        let differs_at = ours.iter().zip(&theirs).position(|(ours, theirs)| ours != theirs);
        let sides = vec![
            side(&self.variants.tab().title, ours, &State::new(here)),
            side(&self.variants.tabs[other].title, theirs, &State::new(world)),
        ];
        Ok(Comparison { sides, differs_at: differs_at.map(|row| row as u32) })
    }
}

/// The same action in another world, by the client of the same name.
fn translate(action: &Action, from: &World, to: &World) -> Option<Action> {
    let namesake =
        |client: u32| (0..to.client_count()).find(|&other| to.client_name(other) == from.client_name(client));
    Some(match action {
        Action::Step(client) => Action::Step(namesake(*client)?),
        Action::Turn { thread, way, picks } => Action::Turn {
            thread: ThreadId { client: namesake(thread.client)?, ..*thread },
            way: *way,
            picks: picks.clone(),
        },
        Action::Cut { client, connection } => {
            Action::Cut { client: namesake(*client)?, connection: *connection }
        }
        Action::Redraw { client, picks } => {
            Action::Redraw { client: namesake(*client)?, picks: picks.clone() }
        }
        Action::Crash(client) => Action::Crash(namesake(*client)?),
        Action::Input(client, text) => Action::Input(namesake(*client)?, text.clone()),
        other => other.clone(),
    })
}

/// A schedule that ends one variant may leave another halfway, where nothing could have broken yet.
fn play_on(world: &mut World) -> Vec<Option<Step>> {
    let next = || {
        let action = world.auto(world.scenario().seed).filter(|_| !world.finished())?;
        Some(take(world, &action))
    };
    std::iter::from_fn(next).take(STEPS_PLAYED_ON).collect()
}

fn take(world: &mut World, action: &Action) -> Option<Step> {
    world.apply(action).ok().map(|outcome| step_row(&outcome, world))
}

fn side(variant: &Text, steps: Vec<Option<Step>>, end: &State) -> Side {
    let properties = end.world.scenario().properties.iter().zip(end.world.properties());
    let broken =
        properties.filter(|(_, state)| state.broken_at.is_some()).map(|(property, _)| property.name.clone());
    Side { variant: variant.clone(), steps, broken: broken.collect(), keys: summarise_keys(end) }
}

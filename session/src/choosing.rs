//! Requests that choose what is run: opening, variants, parameters, the guide and edits.

use std::rc::Rc;

use redstep_checker::{Action, World};
use redstep_course::{Lesson, Move};
use redstep_protocol::{ExerciseKind, Model, Open, Text, text};

use super::history::{Entry, History, Run, Steps};
use super::saved::Saved;
use super::variants::{Kind, Tab, Variants, model};
use super::{Analysis, Refusal, Session, empty_world, mistakes};

impl Session {
    pub(super) fn open(&mut self, Open { name, lesson, variant, run, hold }: Open) -> Result<(), Refusal> {
        let lesson = lesson.as_deref().map(Lesson::parse).transpose().map_err(Refusal)?;
        let mut variants = Variants::new(name, lesson);
        let saved = run.as_deref().map(Saved::read).transpose()?;
        if let (Some(name), None) = (&variant, &saved) {
            let unknown =
                || text!("This lesson has no variant named “{name}”.", "这节课没有名为“{name}”的版本。");
            variants.current = variants.find(Kind::Original, name).ok_or_else(unknown)?;
        }
        self.variants = variants;
        self.view.start_afresh();
        match saved {
            Some(saved) => self.resume(saved, hold),
            None => {
                self.restart(Run::default());
                // A guide whose first moves cannot be made still opens, at its start.
                if variant.is_none() {
                    _ = self.go_to_page(0);
                }
            }
        }
        Ok(())
    }

    fn resume(&mut self, Saved { name, tabs, page, passed, run, position }: Saved, hold: bool) {
        let variants = &mut self.variants;
        if variants.name.is_empty() {
            variants.name = name;
        }
        let pages = variants.lesson.as_ref().map_or(u32::MAX, |lesson| lesson.guide.len() as u32);
        (variants.page, variants.passed) = (page.min(pages.saturating_sub(1)), passed);
        variants.restore(tabs, run.steps.is_empty());
        self.restart(run);
        if !hold && self.mistakes.is_empty() {
            self.history.seek(position);
        }
    }

    /// The session as it is saved. The current tab comes last.
    pub(super) fn saved(&self) -> Saved {
        let Variants { name, tabs, current, page, passed, .. } = &self.variants;
        let is_work = |(index, tab): &(usize, &Tab)| index != current && self.variants.is_edited(tab);
        let others = tabs.iter().enumerate().filter(is_work).map(|(_, tab)| tab);
        Saved {
            name: name.clone(),
            tabs: others.chain([self.variants.tab()]).cloned().collect(),
            page: *page,
            passed: passed.clone(),
            run: self.history.run().clone(),
            position: self.history.target(),
        }
    }

    /// Starts the current tab's code from its setup, with `run` as its future.
    fn restart(&mut self, run: Run) {
        let scenario = self.variants.scenario();
        let misnamed = mistakes::in_client_names(scenario);
        let started = if misnamed.is_empty() { World::interactive(scenario) } else { Err(misnamed) };
        let world;
        (world, self.mistakes) = match started {
            Ok(world) => (world, Vec::new()),
            Err(mistakes) => (empty_world(), mistakes),
        };
        *self.travel() = History::new(world, run, self.stopwatch);
        self.analysis = Analysis::default();
        self.view.note_choice();
    }

    pub(super) fn choose_variant(&mut self, index: usize) {
        if index != self.variants.current && index < self.variants.tabs.len() {
            self.variants.select(index);
            let passed = self.variants.passed.clone().filter(|_| self.variants.tab().kind == Kind::Exercise);
            self.restart(Run { steps: passed.unwrap_or_default(), ..Run::default() });
            self.history.seek(usize::MAX);
        }
    }

    pub(super) fn set_parameter(&mut self, index: usize, value: f64) -> Result<(), Text> {
        self.check_changeable()?;
        if let Some(parameter) = self.variants.scenario_mut().parameters.get_mut(index) {
            parameter.value = (value.round() as i64).min(parameter.max).max(parameter.min);
            self.restart(Run::default());
        }
        Ok(())
    }

    pub(super) fn set_seed(&mut self, seed: u32) -> Result<(), Text> {
        self.check_changeable()?;
        self.variants.scenario_mut().seed = seed;
        self.restart_keeping_typed_lines();
        Ok(())
    }

    pub(super) fn edit(&mut self, edited: Model) -> Result<(), Text> {
        if edited != model(self.variants.scenario()) {
            self.check_changeable()?;
            self.variants.edit(edited);
            self.restart_keeping_typed_lines();
        }
        Ok(())
    }

    pub(super) fn revert(&mut self) {
        self.variants.revert();
        self.restart_keeping_typed_lines();
    }

    /// What was typed before any client moved does not depend on the code, and may be the user's data.
    /// The rest becomes a branch, and restoring that tries the same schedule on the new code.
    fn restart_keeping_typed_lines(&mut self) {
        let is_consoles = |entry: &&Rc<Entry>| {
            matches!(entry.action, Action::Send { .. } | Action::Hangup(_) | Action::Advance(_))
        };
        // Code with mistakes leaves the lines waiting at the start.
        let reached = if self.mistakes.is_empty() { self.history.target() } else { self.history.length() };
        let mut run = self.history.run().clone();
        run.fork(run.steps.range(0..reached).take_while(is_consoles).count());
        self.restart(run);
        if self.mistakes.is_empty() {
            self.history.seek(usize::MAX);
        }
    }

    fn check_changeable(&self) -> Result<(), Text> {
        if self.variants.exercise() == Some(ExerciseKind::Break) {
            return Err(text!(
                "This exercise is solved by choosing steps, so its code is fixed. Choose another variant to change things.",
                "这道练习要靠选择步骤来完成，代码不能修改。想修改的话，请换一个版本。",
            ));
        }
        Ok(())
    }

    pub(super) fn go_to_page(&mut self, page: u32) -> Result<(), Text> {
        let Some(lesson) =
            self.variants.lesson.as_ref().filter(|lesson| (page as usize) < lesson.guide.len())
        else {
            return Ok(());
        };
        let (start, moves) = lesson.run_to_page(page as usize);
        if self.variants.current != start.variant || lesson.scenario(&start) != *self.variants.scenario() {
            self.variants.start(&start);
            self.restart(Run::default());
        }
        self.variants.page = page;
        self.view.note_choice();
        self.play(&moves)
    }

    pub(super) fn start_exercise(&mut self) {
        if let Some(index) = self.variants.find(Kind::Exercise, "") {
            self.choose_variant(index);
        }
    }

    /// The solution has a tab of its own, so that it overwrites nothing of the learner's.
    pub(super) fn show_solution(&mut self) -> Result<(), Text> {
        let Some(lesson) = &self.variants.lesson else { return Ok(()) };
        let solution = lesson.exercise.as_ref().and_then(|exercise| exercise.solution.as_ref());
        let (Some(solution), Some(scenario)) = (solution, lesson.solved()) else { return Ok(()) };
        let moves = solution.moves.clone();
        let title = text!("Solution", "参考答案");
        self.variants.put(Tab { kind: Kind::Solution, name: String::new(), title, scenario });
        self.restart(Run::default());
        self.play(&moves)
    }

    /// Makes the run the one that `moves` make from the start.
    fn play(&mut self, moves: &[Move]) -> Result<(), Text> {
        self.check_code()?;
        let mut world = self.history.state_at(0).world;
        let mut steps = Steps::default();
        let result = moves.iter().try_for_each(|made| {
            let typed = if let Move::Type { line, .. } = made { Some(line.clone()) } else { None };
            made.perform(&mut world, &mut |action, _| {
                steps.push(Rc::new(Entry { typed: typed.clone(), ..action.clone().into() }))
            })
        });
        if steps.is_empty() {
            self.travel().seek(0)
        } else {
            self.travel().load(&steps)
        }
        result
    }
}

//! Requests that choose what is run: opening, variants, parameters, the guide and edits.

use std::rc::Rc;

use redstep_checker::{Action, Scenario, World};
use redstep_course::{Lesson, Move};
use redstep_protocol::{Change, ExerciseKind, Model, Open, Text, Verdict, text};

use super::history::{Entry, History, Run, Steps, begins_with};
use super::saved::Saved;
use super::variants::{Kind, RACE_FINDER_TAB, Tab, Variants, model};
use super::{Analysis, Answer, Refusal, Session, empty_world, mistakes, renewal};

impl Session {
    pub(super) fn open(&mut self, Open { name, lesson, variant, run, hold }: Open) -> Answer {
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
        if let Some(saved) = saved {
            return Ok(self.resume(saved, hold).map(Change::Notice));
        }
        if variant.is_none() && self.variants.lesson.as_ref().is_some_and(|lesson| lesson.guide.is_empty()) {
            self.variants.current = self.variants.find(Kind::Exercise, "").unwrap_or(0);
        }
        self.restart(Run::default());
        // A guide whose first moves cannot be made still opens, at its start.
        if variant.is_none() {
            _ = self.go_to_page(0);
        }
        Ok(None)
    }

    /// Gives what the learner should know of it.
    fn resume(&mut self, saved: Saved, hold: bool) -> Option<Text> {
        let Saved { name, mut tabs, page, passed, run, position, is_link } = saved;
        let was_narrated = run.narrated > 0;
        let last = tabs.last_mut()?;
        (last.left, last.position) = (run, position);
        let variants = &mut self.variants;
        if variants.name.is_empty() {
            variants.name = name;
        }
        let pages = variants.lesson.as_ref().map_or(u32::MAX, |lesson| lesson.guide.len() as u32);
        (variants.page, variants.passed) = (page.min(pages.saturating_sub(1)), passed);
        let is_renewed = variants.restore(tabs, is_link);
        self.return_to_tab(hold);
        if was_narrated && self.history.length() == 0 && !hold {
            // The lesson has changed, so it plays its page anew.
            _ = self.go_to_page(self.variants.page);
        }
        is_renewed.then(|| {
            text!(
                "This lesson's exercise has changed since you last worked on it. You have the new one, and what you wrote is kept.",
                "这一课的练习在你上次作答之后有过改动。现在打开的是新版练习，你写的内容都已保留。",
            )
        })
    }

    /// The session as it is saved. The current tab comes last.
    pub(super) fn saved(&self) -> Saved {
        let variants = &self.variants;
        let is_work = |(index, tab): &(usize, &Tab)| {
            *index != variants.current && (tab.left.is_work() || variants.is_edited(tab))
        };
        let others = variants.tabs.iter().enumerate().filter(is_work).map(|(_, tab)| tab);
        let with_digests = |tab: &Tab| Tab {
            given: variants.given(tab.kind).as_ref().map(renewal::digests).unwrap_or_default(),
            ..tab.clone()
        };
        Saved {
            name: variants.name.clone(),
            tabs: others.chain([variants.tab()]).map(with_digests).collect(),
            page: variants.page,
            passed: variants.passed.clone(),
            run: self.history.run().clone(),
            position: self.history.target(),
            is_link: false,
        }
    }

    /// Puts the run away in the current tab, before another is selected.
    pub(super) fn leave_tab(&mut self) {
        let tab = &mut self.variants.tabs[self.variants.current];
        (tab.left, tab.position) = (self.history.run().clone(), self.history.target());
    }

    /// Takes up the current tab where it was left, or with `hold` at the start of its run.
    pub(super) fn return_to_tab(&mut self, hold: bool) {
        let tab = &mut self.variants.tabs[self.variants.current];
        let (run, position, solved) = (std::mem::take(&mut tab.left), tab.position, tab.solved);
        self.restart(run);
        if !hold && self.mistakes.is_empty() {
            self.history.seek(position);
            if solved {
                _ = self.check_exercise();
            }
        }
    }

    /// Selects a tab and gives it `scenario`. If that is not what it had, its run becomes a branch.
    fn switch_tab(&mut self, index: usize, scenario: Scenario) {
        self.leave_tab();
        self.variants.current = index;
        let tab = &mut self.variants.tabs[index];
        if tab.scenario != scenario {
            tab.scenario = scenario;
            tab.left.set_aside();
        }
        if let (Kind::Exercise, true, Some(passed)) =
            (tab.kind, tab.left.steps.is_empty(), &self.variants.passed)
        {
            (tab.left.steps, tab.position) = (passed.clone(), passed.len());
        }
        self.return_to_tab(false);
    }

    /// Remembers a fix's verdict, so that it is checked again when the learner comes back to it.
    pub(super) fn note_solved(&mut self) {
        let solved = match self.analysis.exercise().map(|judged| judged.verdict) {
            _ if self.variants.exercise() != Some(ExerciseKind::Fix) => return,
            Some(Verdict::Safe) => true,
            Some(Verdict::Broken) => false,
            _ => return,
        };
        if std::mem::replace(&mut self.variants.tabs[self.variants.current].solved, solved) != solved {
            self.view.note_choice();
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
        if let Some(scenario) = self.variants.alike(index).filter(|_| index != self.variants.current) {
            self.switch_tab(index, scenario);
        }
    }

    pub(super) fn set_parameter(&mut self, index: usize, value: f64) -> Result<(), Text> {
        self.check_changeable()?;
        let mut scenario = self.variants.scenario().clone();
        if let Some(parameter) = scenario.parameters.get_mut(index) {
            parameter.value = (value.round() as i64).min(parameter.max).max(parameter.min);
            self.switch_tab(self.variants.current, scenario);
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
            self.leave_tab();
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
        // Discarding a copy leads back to a variant, which may have a run of its own.
        let left = std::mem::take(&mut self.variants.tabs[self.variants.current].left);
        if left.is_work() && !begins_with(&run.steps, &left.steps) {
            left.abandoned.into_iter().chain([left.steps]).for_each(|steps| run.add_branch(steps));
        }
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
        let scenario = lesson.scenario(&start);
        if self.variants.current != start.variant || scenario != *self.variants.scenario() {
            let left = &mut self.variants.tabs[start.variant].left;
            if left.is_narrated() {
                left.cut(0);
            }
            self.switch_tab(start.variant, scenario);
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

    /// Goes to the exercise's tab, with the learner's answer if they wrote it elsewhere.
    pub(super) fn take_answer_to_exercise(&mut self) {
        let Some(index) = self.variants.find(Kind::Exercise, "") else { return };
        match self.variants.answer_elsewhere() {
            Some(answer) => self.switch_tab(index, answer),
            None if self.variants.exercise().is_none() => self.choose_variant(index),
            None => {}
        }
    }

    /// The race finder's schedule would pass a break-it exercise, so it works on a copy in a tab of its own.
    pub(super) fn leave_break_exercise(&mut self) {
        if self.variants.exercise() != Some(ExerciseKind::Break) {
            return;
        }
        let scenario = self.variants.scenario().clone();
        let is_unchanged =
            |tab: &Tab| tab.kind == Kind::Copy && tab.name == RACE_FINDER_TAB && tab.scenario == scenario;
        let index = self.variants.tabs.iter().position(is_unchanged).unwrap_or_else(|| {
            let title = text!("Race finder", "竞态查找");
            self.variants.tabs.push(Tab::new(Kind::Copy, RACE_FINDER_TAB.into(), title, scenario.clone()));
            self.variants.tabs.len() - 1
        });
        self.switch_tab(index, scenario);
    }

    /// Shows one of the judge's cases, in place of the one that was shown before.
    pub(super) fn open_case(&mut self, scenario: Scenario) {
        let index = self.variants.find(Kind::Case, "").unwrap_or_else(|| {
            let title = text!("Failed case", "未通过的情形");
            self.variants.tabs.push(Tab::new(Kind::Case, String::new(), title, scenario.clone()));
            self.variants.tabs.len() - 1
        });
        self.switch_tab(index, scenario);
    }

    /// The solution has a tab of its own, so that it overwrites nothing of the learner's.
    pub(super) fn show_solution(&mut self) -> Answer {
        let Some(lesson) = &self.variants.lesson else { return Ok(None) };
        let solution = lesson.exercise.as_ref().and_then(|exercise| exercise.solution.as_ref());
        let (Some(solution), Some(scenario)) = (solution, lesson.solved()) else { return Ok(None) };
        let moves = solution.moves.clone();
        let index = self.variants.find(Kind::Solution, "").unwrap_or_else(|| {
            self.variants.tabs.push(Tab::new(
                Kind::Solution,
                String::new(),
                text!("Solution", "参考答案"),
                scenario,
            ));
            self.variants.tabs.len() - 1
        });
        self.choose_variant(index);
        if self.variants.is_edited(self.variants.tab()) {
            return Ok(Some(Change::Notice(text!(
                "You have edited the solution, and your edits are kept. “Discard my edits” in the editor brings back the original.",
                "你修改过参考答案，这些修改都还在。在编辑器里点击“放弃修改”即可恢复原样。",
            ))));
        }
        self.play(&moves)?;
        Ok(None)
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
            self.travel().narrate(&steps)
        }
        result
    }
}

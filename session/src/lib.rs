//! Everything between the page and a [`World`]: requests go in, and updates come out.

mod analysis;
mod brief;
mod choosing;
mod compare;
mod example;
mod export;
mod grading;
mod history;
mod limits;
mod mistakes;
mod race;
mod renewal;
mod saved;
mod trace;
mod typing;
mod variants;
mod view;

use redstep::{Stopwatch, table};
use redstep_checker::limits::LONGEST_WAIT_MS;
use redstep_checker::{Action, World};
use redstep_protocol::{Change, CommandHelp, Mistake, Problem, Request, Text, Update, text};

use analysis::Analysis;
pub use grading::{Grade, Gradebook, split_work};
use history::{History, Run};
pub use saved::Work;
use trace::OpenTrace;
use typing::Typing;
use variants::Variants;
use view::View;

/// How long background work goes on before the next request gets its turn.
const SLICE_MS: f64 = 25.0;

/// One open lesson or sandbox.
pub struct Session {
    /// Decides how work is sliced and where checkpoints fall, and never what a run does.
    stopwatch: Stopwatch,
    variants: Variants,
    /// While there are any, `history` runs an empty scenario.
    mistakes: Vec<Mistake>,
    history: History,
    typing: Typing,
    tasks: example::Tasks,
    /// The first error of a hidden example, until an example that readers can see has told of it.
    hidden_error: Option<Text>,
    analysis: Analysis,
    trace: Option<OpenTrace>,
    view: View,
}

/// Why a request was not carried out.
struct Refusal(Vec<Problem>);

type Answer = Result<Option<Change>, Refusal>;

impl Session {
    /// An empty sandbox.
    pub fn new(stopwatch: Stopwatch) -> Self {
        let variants = Variants::new(String::new(), None);
        Self {
            stopwatch,
            history: History::new(empty_world(), Run::default(), stopwatch),
            variants,
            mistakes: Vec::new(),
            typing: Typing::default(),
            tasks: example::Tasks::new(),
            hidden_error: None,
            analysis: Analysis::default(),
            trace: None,
            view: View::default(),
        }
    }

    /// Carries out a request, or starts to: see [`has_work`](Self::has_work).
    pub fn handle(&mut self, request: Request) -> Update {
        let deadline = (self.stopwatch)() + SLICE_MS;
        let answer = self.answer(request);
        let progress = self.catch_up(deadline);
        self.follow_exercise(deadline);
        self.review_race();
        let mut changes = self.changes();
        changes
            .extend(answer.and_then(|answer| Ok(progress.map(|()| answer)?)).unwrap_or_else(Refusal::change));
        Update { answer: true, changes }
    }

    /// Whether a replay, a paste or a search is waiting for calls to [`work`](Self::work).
    pub fn has_work(&self) -> bool {
        self.pending() > 0 || self.analysis.is_running()
    }

    /// Does one slice of background work.
    pub fn work(&mut self) -> Update {
        let deadline = (self.stopwatch)() + SLICE_MS;
        let progress = self.catch_up(deadline);
        self.follow_exercise(deadline);
        self.review_race();
        self.analysis.search_until(deadline, self.stopwatch);
        self.note_solved();
        let mut changes = self.changes();
        changes.extend(progress.err().and_then(|reason| Refusal::from(reason).change()));
        Update { answer: false, changes }
    }

    fn answer(&mut self, request: Request) -> Answer {
        match request {
            Request::Open(open) => return self.open(open),

            Request::Step if self.history.in_past() => self.travel().seek_by(1),
            Request::Step => {
                let world = &self.history.now().world;
                if let Some(action) = world.auto(world.scenario().seed) {
                    self.act(action)?;
                }
            }
            Request::StepClient(client) => self.act(Action::Step(client))?,
            Request::Turn(thread, way) => self.act(Action::step(thread, way))?,
            Request::Cut { client, connection } => self.act(Action::Cut { client, connection })?,
            Request::Replicate(server) => self.act(Action::Replicate(server))?,
            Request::Restart(server) => self.act(Action::Restart(server))?,
            Request::Failover(server) => self.act(Action::Failover(server))?,
            Request::Evict(id) => self.act(self.eviction(&id)?)?,
            Request::Attach { console, server } => self.act(Action::Attach { console, server })?,
            Request::Crash(client) => self.act(Action::Crash(client))?,
            Request::Input { client, text } => self.act(Action::Input(client, text))?,
            Request::Advance(elapsed) => self.act(Action::Advance(milliseconds(elapsed)))?,
            Request::NextTimer => {
                let world = &self.history.now().world;
                if let Some(deadline) = world.next_deadline() {
                    self.act(Action::Advance(deadline.saturating_sub(world.now())))?;
                }
            }
            Request::Tick(elapsed) if self.pending() == 0 && self.trace.is_none() => {
                self.history.tick(milliseconds(elapsed));
            }
            Request::Tick(_) => {}
            Request::Type { console, text } => {
                self.prepare_to_act()?;
                return Ok(self.typing.submit(&mut self.history, console, &text)?);
            }
            Request::Example { console, text, once } => self.queue_example(console, &text, once)?,
            Request::TraceScript { source, keys, args } => self.queue_script(&source, &keys, &args)?,
            Request::Interrupt(console) => self.hang_up(console, false)?,
            Request::CloseConsole(console) => self.hang_up(console, true)?,

            Request::Back => self.travel().seek_by(-1),
            Request::Seek(position) => self.travel().seek(position as usize),
            Request::Reset => self.travel().reset(),
            Request::RestoreBranch(branch) => self.travel().restore(branch as usize),

            Request::Variant(index) => self.choose_variant(index as usize),
            Request::Parameter { index, value } => self.set_parameter(index as usize, value)?,
            Request::Seed(seed) => self.set_seed(seed)?,
            Request::Guide(page) => self.go_to_page(page)?,
            Request::StartExercise => self.start_exercise(),
            Request::ShowSolution => return self.show_solution(),
            Request::Edit(model) => self.edit(model)?,
            Request::Revert => self.revert(),

            Request::FindRace => return self.find_race(),
            Request::TryFault(name) => return self.try_fault(&name),
            Request::LoadCounterexample => return Ok(self.load_counterexample()),
            Request::CheckExercise => {
                self.take_answer_to_exercise();
                self.check_exercise()?;
            }
            Request::Cancel => {
                self.tasks.clear();
                self.typing.abandon(&mut self.history, |_| true);
                self.history.seek_by(0);
                self.analysis.cancel();
            }
            Request::Compare(other) => return Ok(Some(Change::Comparison(self.compare(other as usize)?))),

            Request::Watch { pane, window } => self.view.watch(pane, window),
            Request::FilterKeys(prefix) => self.view.keys.prefix = prefix,
            Request::ScrollKey { id, first } => self.view.keys.scrolled.insert(id, first),
            Request::OpenTrace(id) => self.trace = Some(OpenTrace::record(&self.history, id)?),
            Request::SeekTrace(index) => self.trace.iter_mut().for_each(|trace| trace.seek(index as usize)),
            Request::CloseTrace => self.trace = None,
            Request::Assist { console, line } => {
                return Ok(Some(Change::Assist(typing::assist(&self.history, console, line))));
            }
            Request::ListCommands => return Ok(Some(Change::Commands(commands()))),
            Request::Export(format) => return Ok(Some(Change::Exported(format, self.export(format)?))),
        }
        Ok(None)
    }

    fn act(&mut self, action: Action) -> Result<(), Text> {
        self.prepare_to_act()?;
        if self.history.target() > self.history.position() {
            return Err(text!("The run is still being replayed.", "运行记录还在重放中。"));
        }
        self.history.act(action.into())
    }

    fn hang_up(&mut self, console: u32, closes_tab: bool) -> Result<(), Text> {
        self.trace = None;
        self.tasks.retain(|(other, _)| *other != console);
        self.typing.hang_up(&mut self.history, console, closes_tab)
    }

    fn prepare_to_act(&mut self) -> Result<(), Text> {
        self.trace = None;
        self.check_code()
    }

    fn check_code(&self) -> Result<(), Text> {
        let Some(mistake) = self.mistakes.first() else { return Ok(()) };
        let Text { en, zh } = &mistake.problem.message;
        Err(text!("Nothing runs until the code is mended: {en}", "代码修正之前无法运行：{zh}"))
    }

    /// The history, once whatever belongs to the present place in it has been put away.
    fn travel(&mut self) -> &mut History {
        self.trace = None;
        self.tasks.clear();
        self.hidden_error = None;
        self.typing.cancel();
        &mut self.history
    }

    fn pending(&self) -> usize {
        self.history.target() - self.history.position() + self.typing.pending() + self.tasks.len()
    }

    /// Goes on with a replay, and then with typed lines, for at least one step.
    fn catch_up(&mut self, deadline: f64) -> Result<(), Text> {
        while self.pending() > 0 {
            if self.history.target() > self.history.position() {
                self.history.replay_step()?;
            } else if self.typing.pending() > 0 {
                self.typing.run_line(&mut self.history).inspect_err(|_| self.tasks.clear())?;
            } else {
                self.run_task()?;
            }
            if (self.stopwatch)() >= deadline {
                break;
            }
        }
        Ok(())
    }
}

fn empty_world() -> World {
    World::interactive(&redstep_checker::Scenario { seed: 1, ..Default::default() })
        .expect("there is no code to be wrong")
}

fn milliseconds(elapsed: f64) -> u64 {
    (elapsed.round() as u64).min(LONGEST_WAIT_MS)
}

fn commands() -> Vec<CommandHelp> {
    let help = |command: &table::Command| CommandHelp {
        name: command.title(),
        syntax: command.syntax.into(),
        summary: Text::new(command.summary, command.summary_zh),
    };
    table::all().map(help).collect()
}

impl Refusal {
    fn change(self) -> Option<Change> {
        Some(Change::Refused(self.0))
    }
}

impl From<Text> for Refusal {
    fn from(reason: Text) -> Self {
        Self(vec![reason.into()])
    }
}

impl From<Vec<Mistake>> for Refusal {
    fn from(mistakes: Vec<Mistake>) -> Self {
        Self(mistakes.into_iter().map(|mistake| mistake.problem).collect())
    }
}

//! A recording of a script, line by line, from which it can be stepped in both directions.

mod layout;
mod shown;

use std::mem;

pub use layout::Layout;
pub use shown::Shown;

use redstep_lua::{LineMap, Observer, Stack, Stop};

use super::run::{Failure, Program, Run};
use super::runtime::Mode;
use super::shebang;
use crate::limits::{RECORDED_BYTES, RECORDED_STEPS};
use crate::{Bytes, Engine, Reply};

/// About what the engine's snapshot after one command keeps alive.
const SNAPSHOT_BYTES: u64 = 8 * 1024;
const VARIABLE_BYTES: u64 = 64;

#[derive(Clone)]
pub struct Recording {
    /// The script, or the whole library. Lines count from 1.
    pub source: Bytes,
    /// With one, every line number in the recording is one of its rows. Replies keep the script's own.
    pub layout: Option<Layout>,
    pub keys: Vec<Bytes>,
    pub args: Vec<Bytes>,
    pub before: Engine,
    pub steps: Vec<Step>,
    /// The script was too long to record whole. `outcome` is still its real one.
    pub cut: bool,
    pub outcome: Outcome,
}

/// One visit to a line.
#[derive(Clone)]
pub struct Step {
    pub line: u32,
    /// 0 in the script's own body.
    pub depth: u32,
    /// Upvalues, then locals, as they are before the line runs.
    pub variables: Vec<Variable>,
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub value: Shown,
}

/// One `redis.call` or `redis.pcall`.
#[derive(Clone)]
pub struct Call {
    pub argv: Vec<Bytes>,
    pub reply: Reply,
    /// What the reply became in Lua.
    pub value: Shown,
    pub after: Engine,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Returned { value: Shown, reply: Reply },
    Failed { line: Option<u32>, reply: Reply },
    Endless { line: Option<u32> },
}

pub(super) struct Recorder {
    recording: Recording,
    /// Kept out of the engine meanwhile, so that its snapshots do not copy them.
    earlier: Vec<Recording>,
    bytes: u64,
    result: Option<Shown>,
    failed_line: Option<u32>,
    /// Gives each instruction its row in the layout.
    rows: Option<LineMap>,
    /// The row of the latest instruction.
    row: u32,
}

impl Recorder {
    /// What the recording calls the place where Lua is, which Lua calls `line`.
    fn place(&self, line: u32) -> u32 {
        match &self.recording.layout {
            None => line,
            Some(layout) if self.recording.cut => layout.first_row_of(line),
            Some(_) => self.row,
        }
    }
}

impl Engine {
    /// A clone without the events and observations that are waiting to be collected.
    fn snapshot(&mut self) -> Self {
        let pending = (mem::take(&mut self.events), self.journal.take());
        let snapshot = self.clone();
        (self.events, self.journal) = pending;
        snapshot
    }
}

impl Run<'_, '_> {
    pub(super) fn start_recording(&mut self, program: &Program) {
        let Some(earlier) = self.ctx.engine.scripts.recordings.take() else { return };
        let (layout, rows) = self.lay_out(program).unzip();
        let recording = Recording {
            source: program.source.clone(),
            layout,
            keys: program.keys.to_vec(),
            args: program.args.to_vec(),
            before: self.ctx.engine.snapshot(),
            steps: Vec::new(),
            cut: false,
            outcome: Outcome::Endless { line: None },
        };
        self.runtime.vm.observe(Some(match rows {
            None => Observer::Lines(|stack, line| Run::of(stack).record_step(stack, 0, line)),
            Some(_) => Observer::Instructions(|stack| Run::of(stack).record_instruction(stack)),
        }));
        self.recorder =
            Some(Recorder { recording, earlier, bytes: 0, result: None, failed_line: None, rows, row: 1 });
    }

    /// The laid-out script is compiled only to learn each instruction's row. The original is what runs.
    fn lay_out(&self, program: &Program) -> Option<(Layout, LineMap)> {
        if program.mode != Mode::Script {
            return None;
        }
        let layout = Layout::of(program.source)?;
        let twin = self.runtime.compile(shebang::of_script(&layout.text).ok()?.1, program.mode).ok()?;
        let mut rows = None;
        let compared = self.runtime.unmetered(&mut |stack| {
            program.function.push(stack);
            twin.push(stack);
            rows = LineMap::new(stack, -2, -1);
        });
        compared.ok().and(Some((layout, rows?)))
    }

    fn record_instruction(&mut self, stack: Stack) {
        let Some(recorder) = &mut self.recorder else { return };
        let Some((row, is_new_visit)) = recorder.rows.as_mut().and_then(|rows| rows.follow(stack)) else {
            return;
        };
        recorder.row = row;
        if is_new_visit {
            self.record_step(stack, 0, row);
        }
    }

    pub(super) fn finish_recording(&mut self, reply: &Reply, stop: Option<Stop>, stopped_line: Option<u32>) {
        let Some(recorder) = self.recorder.take() else { return };
        let stopped_line = stopped_line.map(|line| recorder.place(line));
        let Recorder { mut recording, mut earlier, result, failed_line, .. } = recorder;
        self.runtime.vm.observe(None);
        recording.outcome = match (stop, result) {
            (Some(Stop::Budget), _) => Outcome::Endless { line: stopped_line },
            (None, Some(value)) => Outcome::Returned { value, reply: reply.clone() },
            _ => Outcome::Failed { line: failed_line.or(stopped_line), reply: reply.clone() },
        };
        earlier.push(recording);
        self.ctx.engine.scripts.recordings = Some(earlier);
    }

    /// The script's result is on top.
    pub(super) fn record_result(&mut self, stack: Stack) {
        if let Some(recorder) = &mut self.recorder {
            recorder.result = Some(Shown::of(stack, stack.top()));
        }
    }

    pub(super) fn record_failure(&mut self, failure: &Failure) {
        let Some(recorder) = &mut self.recorder else { return };
        let own_place =
            failure.place.as_ref().filter(|(chunk, _)| **chunk == *self.mode.chunk_name().to_bytes());
        let last_line =
            recorder.recording.steps.last().filter(|_| !recorder.recording.cut).map(|step| step.line);
        recorder.failed_line = own_place.map(|(_, line)| recorder.place(*line as u32)).or(last_line);
    }

    /// A command has just run: its reply is last in `replies`, and on top as a Lua value.
    pub(super) fn record_call(&mut self, stack: Stack) {
        let Some(recorder) = self.recorder.as_ref().filter(|recorder| !recorder.recording.cut) else {
            return;
        };
        // A line gets no new event when a function that it called returns to it.
        if let Some((level, line)) = (1..4)
            .find_map(|level| Some((level, recorder.place(stack.frame(level)?.line().try_into().ok()?))))
            && recorder
                .recording
                .steps
                .last()
                .is_none_or(|last| (last.line, last.depth) != (line, depth(stack, level)))
        {
            self.record_step(stack, level, line);
        }
        let copied_bytes = self.bytes_copied_by_next_write();
        let Some(recorder) = self.recorder.as_mut().filter(|recorder| !recorder.recording.cut) else {
            return;
        };
        let (Some(step), Some(reply)) = (recorder.recording.steps.last_mut(), self.replies.pop()) else {
            return;
        };
        let argument_bytes: usize = self.argv.iter().map(|word| 16 + word.len()).sum();
        recorder.bytes += SNAPSHOT_BYTES + copied_bytes + reply.weight() + argument_bytes as u64;
        let (value, after) = (Shown::of(stack, stack.top()), self.ctx.engine.snapshot());
        step.calls.push(Call { argv: self.argv.clone(), reply, value, after });
        recorder.recording.cut = recorder.bytes > RECORDED_BYTES;
    }

    /// Collections share structure with their snapshots, but a changed string is copied whole.
    fn bytes_copied_by_next_write(&self) -> u64 {
        let edits_string =
            ["append", "setrange", "setbit", "bitfield"].iter().any(|name| self.argv[0].is(name));
        let entry = self.argv.get(1).and_then(|key| self.ctx.engine.databases[self.caller.db].get(key));
        entry.filter(|_| edits_string).map_or(0, |entry| entry.value.stored().bytes())
    }

    fn record_step(&mut self, stack: Stack, level: i32, line: u32) {
        let (Some(recorder), Some(mut frame)) = (&mut self.recorder, stack.frame(level)) else { return };
        let recording = &mut recorder.recording;
        recording.cut |= recording.steps.len() == RECORDED_STEPS || recorder.bytes > RECORDED_BYTES;
        if recording.cut {
            return self.runtime.vm.observe(None);
        }
        if frame.source() != self.mode.chunk_name().to_bytes() {
            return;
        }
        let mut variables = Vec::new();
        // Takes the value on top. The names of Lua's own temporaries start with a bracket.
        let mut take = |name: &[u8]| {
            if !name.starts_with(b"(") {
                let name = String::from_utf8_lossy(name).into_owned();
                variables.retain(|hidden: &Variable| hidden.name != name);
                variables.push(Variable { name, value: Shown::of(stack, stack.top()) });
            }
            stack.pop(1);
        };
        frame.push_function(stack);
        (1..).map_while(|number| stack.push_upvalue(-1, number)).for_each(&mut take);
        stack.pop(1);
        (1..).map_while(|number| frame.push_local(stack, number)).for_each(&mut take);
        recorder.bytes +=
            variables.iter().map(|shown| VARIABLE_BYTES + shown.value.text.len() as u64).sum::<u64>();
        recording.steps.push(Step { line, depth: depth(stack, level), variables, calls: Vec::new() });
    }
}

/// How deep the function `level` calls up is. Under the script's body lies one frame of ours.
fn depth(stack: Stack, level: i32) -> u32 {
    stack.call_depth().saturating_sub(level as u32 + 2)
}

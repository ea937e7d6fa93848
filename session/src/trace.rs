//! A script's recording, walked line by line. It is made on request, by running its step again.

use redstep::console::{explain, format_reply, readable};
use redstep::inspect::recording::{Call, Outcome, Recording};
use redstep::{Bytes, Engine, Reply, table};
use redstep_base::collections::SortedMap;
use redstep_base::quoted;
use redstep_protocol::{self as protocol, Moment, ScriptEnd, ScriptId, Text, Trace, Variable, text};

use super::brief;
use super::history::{History, State};

/// The latest calls that a moment lists.
const CALLS_SHOWN: usize = 50;
/// How many of KEYS, and of ARGV, are listed.
const ARGUMENTS_SHOWN: usize = 200;
const REPLY_BYTES: usize = 4096;

pub(super) struct OpenTrace {
    pub summary: Trace,
    /// The state after the script's step, which lists every key that the script touched.
    after: State,
    server: u32,
    recording: Recording,
    index: usize,
}

impl OpenTrace {
    pub fn record(history: &History, id: ScriptId) -> Result<Self, Text> {
        let missing = || {
            text!(
                "There is nothing to step through: this script never started to run.",
                "没有可以单步查看的内容：这个脚本没有开始运行。",
            )
        };
        let &(_, (actor, server)) =
            history.log.scripts.of(id.step).get(id.nth as usize).ok_or_else(missing)?;
        let position = (id.step as usize).checked_sub(1).ok_or_else(missing)?;
        let mut after = history.state_at(position);
        after.world.engines_mut().for_each(Engine::start_recording);
        match history.run().steps.get(position) {
            Some(entry) => after = after.after(entry)?.0,
            None => _ = after.tick(history.run().idle),
        }
        let recordings: Vec<_> = after.world.engines_mut().flat_map(Engine::take_recordings).collect();
        let recording = recordings.into_iter().nth(id.nth as usize).ok_or_else(missing)?;
        let literals = |words: &[Bytes]| words.iter().take(ARGUMENTS_SHOWN).map(literal).collect();
        let layout = recording.layout.as_ref();
        let summary = Trace {
            id,
            actor,
            source: String::from_utf8_lossy(layout.map_or(&recording.source[..], |layout| &layout.text))
                .into(),
            own_lines: layout.map_or_else(Vec::new, |layout| layout.lines.clone()),
            keys: literals(&recording.keys),
            argv: literals(&recording.args),
            length: recording.steps.len() as u32 + 1,
            cut: recording.cut,
        };
        Ok(Self { summary, after, server, recording, index: 0 })
    }

    pub fn seek(&mut self, index: usize) {
        self.index = index.min(self.recording.steps.len());
    }

    /// The calls made so far, each with its line.
    fn calls(&self) -> impl DoubleEndedIterator<Item = (u32, &Call)> {
        let done = self.recording.steps[..self.index].iter();
        done.flat_map(|step| step.calls.iter().map(|call| (step.line, call)))
    }

    pub fn moment(&self) -> Moment {
        let steps = &self.recording.steps;
        let step = steps.get(self.index).or(steps.last());
        let variables = step.iter().flat_map(|step| &step.variables);
        let locals = variables
            .map(|variable| Variable { name: variable.name.clone(), value: variable.value.text.clone() });
        let calls_omitted = self.calls().count().saturating_sub(CALLS_SHOWN);
        let calls = self.calls().skip(calls_omitted).map(|(line, call)| protocol::Call {
            line,
            command: brief::command(&call.argv),
            reply: brief::reply_as_printed(&call.reply),
            lua: call.value.text.clone(),
            error: matches!(call.reply, Reply::Error(_)),
        });
        let at_end = self.index == steps.len();
        let last_line = match self.recording.outcome {
            Outcome::Failed { line, .. } | Outcome::Endless { line } if at_end => line,
            _ => None,
        };
        Moment {
            index: self.index as u32,
            line: last_line.or(step.map(|step| step.line)).unwrap_or(0),
            locals: locals.collect(),
            calls: calls.collect(),
            calls_omitted: calls_omitted as u32,
            end: at_end.then(|| self.end()),
        }
    }

    fn end(&self) -> ScriptEnd {
        let (lua, reply) = match &self.recording.outcome {
            Outcome::Returned { value, reply } => (value.text.clone(), reply),
            Outcome::Failed { reply, .. } => (String::new(), reply),
            Outcome::Endless { .. } => {
                let note = text!(
                    "The script spent its budget here without finishing, so it counts as endless.",
                    "脚本运行到这里用完了预算，仍未结束，因此被视为死循环。",
                );
                return ScriptEnd { lua: String::new(), reply: String::new(), error: true, note: Some(note) };
            }
        };
        let Recording { source, keys, args, .. } = &self.recording;
        let command =
            [&["EVAL".into(), source.clone(), keys.len().to_string().into()], &keys[..], &args[..]].concat();
        ScriptEnd {
            lua,
            reply: format_reply(&brief::abridge(reply, REPLY_BYTES).0),
            error: matches!(reply, Reply::Error(_)),
            note: explain(&command, reply).map(Text::from),
        }
    }

    /// The keys as they stand at this moment, and the engine as it was one line earlier. `None` unless the
    /// script ran on this server.
    pub fn keys(&self, server: u32) -> Option<(State, &Engine)> {
        if server != self.server {
            return None;
        }
        let at = |index: usize| {
            let calls = self.recording.steps[..index].iter().flat_map(|step| &step.calls);
            calls.map(|call| &call.after).next_back().unwrap_or(&self.recording.before)
        };
        let mut state = self.after.clone();
        if self.recording.cut && self.index == self.recording.steps.len() {
            return Some((state, at(self.index)));
        }
        *state.world.engine_mut_of(server) = at(self.index).clone();
        let keyspace = &mut state.keyspaces[server as usize];
        let mut touched = SortedMap::default();
        let last_line = self.recording.steps[..self.index].last().into_iter().flat_map(|step| &step.calls);
        for call in last_line.filter(|call| table::find(&call.argv[0]).is_some_and(table::Command::writes)) {
            for (name, ()) in keyspace.touched.iter().filter(|((key, _), ())| call.argv[1..].contains(key)) {
                touched.insert(name.clone(), ());
            }
        }
        keyspace.touched = touched;
        Some((state, at(self.index.saturating_sub(1))))
    }
}

fn literal(word: &Bytes) -> String {
    let text = quoted(&word[..word.len().min(REPLY_BYTES)]);
    brief::label(&readable(&text).unwrap_or(text))
}

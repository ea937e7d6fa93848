//! Runs as text: links, saved work and handed-in work. `docs/formats.md` describes them.

mod failures;
mod journal;
mod link;
mod read;
mod write;

use redstep_checker::{Action, Scenario};
use redstep_protocol::{Text, text};

use super::history::{Run, Steps, actions};
use super::variants::Tab;
pub(super) use journal::JournalWriter;

/// The newest version of the format that this build reads.
const VERSION: u32 = 1;
const SIGNATURE: &str = "redstep-run";

#[derive(Default)]
pub(super) struct Saved {
    pub name: String,
    /// Never empty once read. The run belongs to the last.
    pub tabs: Vec<Tab>,
    pub page: u32,
    pub passed: Option<Steps>,
    pub run: Run,
    pub position: usize,
    /// Whether it was read from a link's data, which replays exactly as it was sent.
    pub is_link: bool,
}

impl Saved {
    /// Reads a link's data, or a journal's lines.
    pub fn read(text: &str) -> Result<Self, Text> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.starts_with(SIGNATURE) {
            return read::read(text);
        }
        Ok(Self { is_link: true, ..read::read(&link::unpack(text)?)? })
    }

    /// A link's data for the last tab's code and the run.
    pub fn link(mut self) -> Result<String, Text> {
        let tab = self.tabs.pop().map(|tab| Tab::new(tab.kind, tab.name, tab.title, tab.scenario));
        (self.tabs, self.passed, self.run.narrated) = (Vec::from_iter(tab), None, 0);
        let mut lines = write::head(&self);
        lines.extend(self.run.steps.iter().map(|entry| write::step(entry)));
        lines.push(write::end(self.position, self.run.idle));
        link::pack(&lines.join("\n"))
    }
}

/// What a learner hands in. Nothing in it is to be trusted: judge it against the lesson.
#[derive(Clone, Debug)]
pub struct Work {
    /// The name of the lesson that it says it is for.
    pub lesson: String,
    pub scenario: Scenario,
    pub actions: Vec<Action>,
}

impl Work {
    /// Reads a link's data, or a journal's lines.
    pub fn read(text: &str) -> Result<Self, Text> {
        let Saved { name, mut tabs, run, .. } = Saved::read(text)?;
        let scenario = tabs.pop().map(|tab| tab.scenario).unwrap_or_default();
        Ok(Self { lesson: name, scenario, actions: actions(run.steps.iter()).collect() })
    }
}

fn check_version(version: u32) -> Result<(), Text> {
    if version > VERSION {
        return Err(text!(
            "This run was saved by a newer version of Redstep (format {version}; this one reads {VERSION}). Update Redstep or reload the page.",
            "这份运行记录由更新版本的 Redstep 保存（格式 {version}，当前版本只能读取格式 {VERSION}）。请更新 Redstep 或刷新页面。",
        ));
    }
    Ok(())
}

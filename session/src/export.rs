//! A run in the forms in which it leaves the page.

use std::collections::BTreeMap;

use redstep::console::format_command;
use redstep::{Bytes, ClientId, table};
use redstep_checker::{Scenario, commands, setup_lines};
use redstep_course::lesson_file;
use redstep_protocol::{Format, Text, text};

use super::history::{Answered, Run};
use super::saved::Saved;
use super::variants::Kind;
use super::{Session, mistakes};
use crate::grading::hand_in;

/// These would take over redis-cli's one connection or end it, or mean nothing without the other clients.
const LEFT_OUT: [&str; 13] = [
    "subscribe",
    "psubscribe",
    "ssubscribe",
    "unsubscribe",
    "punsubscribe",
    "sunsubscribe",
    "monitor",
    "quit",
    "watch",
    "unwatch",
    "select",
    "client",
    "hello",
];

impl Session {
    pub(super) fn export(&self, format: Format) -> Result<String, Text> {
        let variants = &self.variants;
        let mut saved = self.saved();
        match format {
            Format::Link => saved.link(),
            Format::Work => {
                let none = || text!("This lesson has no exercise.", "这节课没有练习。");
                let exercise = variants.find(Kind::Exercise, "").ok_or_else(none)?;
                let mut tab = variants.tabs[exercise].clone();
                tab.scenario = variants.answer_elsewhere().unwrap_or(tab.scenario);
                let latest = if exercise == variants.current { &saved.run } else { &tab.left }.steps.clone();
                let run = Run { steps: saved.passed.take().unwrap_or(latest), ..Run::default() };
                let link = Saved { tabs: vec![tab], position: run.steps.len(), run, ..saved }.link()?;
                Ok(hand_in(&variants.name, variants.lesson.as_ref().ok_or_else(none)?, &link))
            }
            Format::LessonFile => {
                self.check_code()?;
                if let Some(mistake) = mistakes::in_script_names(variants.scenario()).pop() {
                    return Err(mistake.problem.message);
                }
                let title = variants.lesson.as_ref().map_or(&variants.tab().title, |lesson| &lesson.title);
                Ok(lesson_file(title, variants.scenario()))
            }
            Format::RedisCli => self.commands_for_redis_cli(),
        }
    }

    fn commands_for_redis_cli(&self) -> Result<String, Text> {
        if self.history.now().world.server_count() > 1 {
            return Err(text!(
                "One redis-cli session cannot replay a run on several servers. Share a link to it instead.",
                "一个 redis-cli 会话无法重放涉及多台服务器的运行。请改为分享链接。",
            ));
        }
        let (log, shown) = (&self.history.log, self.history.shown_step());
        // A restart leaves nothing of what came before it.
        let (first, has_setup) = log.restarts.through(shown).last().copied().unwrap_or((0, true));
        let start = self.history.state_at(first as usize).world;
        let expiries = start.engine().databases().iter().any(|database| database.has_expiries());
        let mut session = CliSession { time: start.now(), expiries, ..CliSession::default() };
        if has_setup {
            session.add_setup(start.scenario());
        }
        let answered = &log.answered.through(shown)[log.answered.through(first).len()..];
        answered.iter().for_each(|(_, answered)| session.add(answered));
        Ok(session.lines)
    }
}

/// The commands of many clients as one connection can send them, in the order in which they took effect.
#[derive(Default)]
struct CliSession<'a> {
    lines: String,
    db: usize,
    time: u64,
    /// Whether a key has an expiry, so that the passing of time matters.
    expiries: bool,
    transactions: BTreeMap<ClientId, Vec<&'a [Bytes]>>,
}

impl<'a> CliSession<'a> {
    fn add_setup(&mut self, scenario: &Scenario) {
        for line in setup_lines(scenario) {
            for command in commands(&line.text, &scenario.scripts).unwrap_or_default() {
                if command[0].is("select") {
                    // Unknown from here on, so the run's first command selects its own.
                    self.db = usize::MAX;
                }
                self.write(&command);
            }
        }
    }

    fn add(&mut self, answered: &'a Answered) {
        let (connection, argv) = (answered.asked.connection, &answered.asked.argv[..]);
        let is = |name: &str| argv[0].is(name);
        let blocks = table::find(&argv[0]).is_some_and(table::Command::blocks);
        if is("multi") && !answered.failed {
            self.transactions.insert(connection, vec![argv]);
        } else if is("exec") || is("discard") || is("reset") {
            let queued = self.transactions.remove(&connection);
            if let Some(queued) = queued.filter(|_| is("exec") && !answered.failed && !answered.nil) {
                self.catch_up_with(answered);
                queued.into_iter().chain([argv]).for_each(|argv| self.write(argv));
            }
        } else if let Some(queued) = self.transactions.get_mut(&connection) {
            queued.extend((!answered.failed && !is("select")).then_some(argv));
        } else if answered.late && (answered.failed || blocks && answered.nil || is("xread")) {
            // It timed out, was killed, or only read what came after it: sent now, it would hang.
        } else if !LEFT_OUT.iter().any(|name| is(name)) && !answered.refused_as_busy {
            self.catch_up_with(answered);
            self.write(argv);
        }
    }

    fn catch_up_with(&mut self, answered: &Answered) {
        let elapsed = answered.time.saturating_sub(self.time);
        if self.expiries && elapsed > 0 {
            // redis-cli has no command that sleeps, but a list that nobody fills does as well.
            self.lines += &format!("BLPOP redstep:sleep {}.{:03}\n", elapsed / 1000, elapsed % 1000);
        }
        if self.db != answered.db {
            self.lines += &format!("SELECT {}\n", answered.db);
        }
        (self.db, self.time, self.expiries) = (answered.db, answered.time, answered.expiries);
    }

    fn write(&mut self, argv: &[Bytes]) {
        self.lines += &format_command(argv);
        self.lines.push('\n');
    }
}

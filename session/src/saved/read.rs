//! Reads a saved run's lines.

use std::rc::Rc;
use std::str::FromStr;

use redstep::Bytes;
use redstep::console::split_line;
use redstep_checker::{Action, Scenario};
use redstep_protocol::limits::{CONSOLES, HISTORY_STEPS};
use redstep_protocol::{Text, text};

use super::write::KINDS;
use super::{SIGNATURE, Saved, check_version};
use crate::history::Entry;
use crate::variants::Tab;

pub(super) fn read(text: &str) -> Result<Saved, Text> {
    let mut saved = Saved::default();
    let (mut ended, mut narrated) = (false, 0);
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let damaged =
            || text!("This saved run is damaged at line {number}.", "这份运行记录的第 {number} 行已损坏。");
        let mut words = Words(split_line(line).map_err(|_| damaged())?.into_iter());
        let keyword = words.text().filter(|_| !ended).ok_or_else(damaged)?;
        if number == 1 {
            check_version(words.number().filter(|_| keyword == SIGNATURE).ok_or_else(damaged)?)?;
        } else {
            read_line(&mut saved, &mut narrated, &keyword, &mut words)
                .filter(|()| words.0.len() == 0)
                .ok_or_else(damaged)?;
        }
        ended = keyword == "end";
    }
    if !ended || saved.tabs.is_empty() {
        return Err(text!(
            "This saved run is damaged: its end is missing.",
            "这份运行记录已损坏：缺少结尾部分。"
        ));
    }
    saved.run.narrated = narrated.min(saved.run.steps.len());
    Ok(saved)
}

struct Words(std::vec::IntoIter<Bytes>);

impl Words {
    fn text(&mut self) -> Option<String> {
        String::from_utf8(self.0.next()?.to_vec()).ok()
    }

    fn prose(&mut self) -> Option<Text> {
        Some(Text { en: self.text()?, zh: self.text()? })
    }

    fn number<T: FromStr>(&mut self) -> Option<T> {
        self.text()?.parse().ok()
    }

    fn console(&mut self) -> Option<u32> {
        self.number().filter(|console| *console < CONSOLES)
    }
}

/// `narrated` is held back until the end, since each fork would shorten it.
fn read_line(saved: &mut Saved, narrated: &mut usize, keyword: &str, words: &mut Words) -> Option<()> {
    match keyword {
        "lesson" => (saved.name, saved.page) = (words.text()?, words.number()?),
        "tab" => {
            let kind = words.text()?;
            let (kind, _) = KINDS.into_iter().find(|(_, word)| *word == kind)?;
            saved.tabs.push(Tab::new(kind, words.text()?, words.prose()?, Scenario::default()));
        }
        "given" => saved.tabs.last_mut()?.given = std::iter::from_fn(|| words.text()).collect(),
        "solved" => saved.tabs.last_mut()?.solved = true,
        "left" => {
            let tab = saved.tabs.last_mut()?;
            tab.left = std::mem::take(&mut saved.run);
            (tab.position, tab.left.idle) = (words.number()?, words.number()?);
        }
        "narrated" => *narrated = words.number()?,
        "passed" => saved.passed = Some(std::mem::take(&mut saved.run.steps)),
        "fork" => saved.run.fork(words.number()?),
        "end" => (saved.position, saved.run.idle) = (words.number()?, words.number()?),
        _ if read_scenario(saved, keyword, words).is_some() => {}
        _ if saved.run.steps.len() >= HISTORY_STEPS => return None,
        _ => {
            let entry = match keyword.strip_prefix('+') {
                Some(elapsed) => {
                    Entry { elapsed: elapsed.parse().ok()?, ..read_step(&words.text()?, words)? }
                }
                None => read_step(keyword, words)?,
            };
            saved.run.steps.push(Rc::new(entry));
        }
    }
    Some(())
}

/// Uses up `words` if they are a line of the latest tab's scenario.
fn read_scenario(saved: &mut Saved, keyword: &str, words: &mut Words) -> Option<()> {
    let texts: Option<Vec<_>> = words.0.as_slice().iter().map(|word| str::from_utf8(word).ok()).collect();
    saved.tabs.last_mut()?.scenario.read_line(keyword, &texts?)?;
    words.0 = Default::default();
    Some(())
}

fn picks(list: &str) -> Option<Vec<u32>> {
    list.split_terminator(',').map(|pick| pick.parse().ok()).collect()
}

fn read_step(keyword: &str, words: &mut Words) -> Option<Entry> {
    let mut typed = None;
    let action = match keyword {
        "step" => Action::Step(words.number()?),
        "crash" => Action::Crash(words.number()?),
        "input" => Action::Input(words.number()?, words.text()),
        "wait" => Action::Advance(words.number()?),
        "tie" => Action::AdvanceToTie(words.number()?),
        "redraw" => Action::Redraw { client: words.number()?, picks: picks(&words.text()?)? },
        "hangup" => {
            let console = words.console()?;
            typed = words.text();
            Action::Hangup(console)
        }
        "send" | "type" => {
            let console = words.console()?;
            if keyword == "type" {
                typed = Some(words.text()?);
            }
            let argv = match &typed {
                Some(typed) if words.0.len() == 0 => split_line(typed).ok()?,
                _ => words.0.by_ref().collect(),
            };
            argv.first()?;
            Action::Send { console, argv }
        }
        _ => super::failures::read(keyword, &words.0.by_ref().collect::<Vec<_>>())?,
    };
    Some(Entry { elapsed: 0, action, typed })
}

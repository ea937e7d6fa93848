//! Reads what only changes how a run is shown: translated names, companions and drawing hints.

use redstep_checker::Amount;
use redstep_protocol::limits::CONSOLES;
use redstep_protocol::{Companion, Drawing, Problem, Text, text};

use super::fields::{Fields, Item};
use super::read::amount;
use super::{DrawingHint, Lesson, Move};

impl Lesson {
    pub(super) fn read_display(&mut self, file: &Fields) {
        let names = file.get("names").map(|item| item.fields("zh").entries("zh")).unwrap_or_default();
        self.names = names.into_iter().map(|item| Text::new(item.key, item.name())).collect();
        let clients = file.list("variant").into_iter().filter_map(|variant| entry(variant, "client"));
        self.companions = clients.flat_map(Item::list).flat_map(companions).collect();
        self.drawings = file.list("draw").into_iter().map(|item| self.drawing_hint(item)).collect();
    }

    fn drawing_hint(&self, item: Item) -> DrawingHint {
        let kind = entry(item, "as").map(|kind| kind.choice("queue times bits points"));
        let (drawing, size_key): (fn(u32) -> Drawing, _) = match kind {
            Some(1) => (|_| Drawing::Times, "capacity"),
            Some(2) => (Drawing::Bits, "columns"),
            Some(3) => (|_| Drawing::Points, "capacity"),
            _ => (Drawing::Queue, "capacity"),
        };
        let fields = item.fields(&format!("key as {size_key}"));
        fields.need("as");
        let size = fields.get(size_key).map(|size| amount(size, &self.variants[0].scenario, u32::MAX));
        DrawingHint {
            pattern: fields.need("key").map(Item::string).unwrap_or_default(),
            drawing,
            size: size.unwrap_or(Amount::Fixed(0)),
        }
    }
}

fn entry<'a>(table: Item<'a>, key: &str) -> Option<Item<'a>> {
    table.entries().into_iter().find(|entry| entry.key == key)
}

/// The console that a page's text names first, or else the last that its moves use.
pub(super) fn console_of(text: &Text, moves: &[Move]) -> Option<u32> {
    let words = text.en.to_ascii_lowercase().replace("控制台", "console");
    let mut named = words.split("console").skip(1).filter_map(|after| {
        let digits = after.trim_start().split(|letter: char| !letter.is_ascii_digit()).next()?;
        digits.parse::<u32>().ok()?.checked_sub(1).filter(|console| *console < CONSOLES)
    });
    named.next().or_else(|| {
        moves.iter().rev().find_map(|made| match made {
            Move::Type { console, .. } | Move::Hangup(console) => Some(*console),
            _ => None,
        })
    })
}

fn companions(client: Item) -> Vec<Companion> {
    let program = entry(client, "program").map(Item::string).unwrap_or_default();
    let languages = entry(client, "companion").map(Item::entries).unwrap_or_default();
    languages.into_iter().map(|item| companion(item, &program)).collect()
}

fn companion(item: Item, program: &str) -> Companion {
    let last = program.lines().count() as u32;
    let (mut source, mut lines) = (String::new(), Vec::new());
    for (written, line) in item.string().lines().zip(1..) {
        let (code, marks) = split_marks(written).unwrap_or((written, Vec::new()));
        for mark in marks {
            if !(1..=last).contains(&mark) {
                let message = text!(
                    "The program has no line {mark}: its lines are 1 to {last}.",
                    "程序没有第 {mark} 行，它只有第 1 至 {last} 行。"
                );
                item.report_inside(Problem { message, line, column: 0 });
            }
            lines.push((mark, line));
        }
        source.extend([code, "\n"]);
    }
    Companion { program: program.into(), language: item.key.into(), source, lines }
}

/// The code before a comment such as `// @3,5` or `# @3`, and the comment's numbers.
fn split_marks(line: &str) -> Option<(&str, Vec<u32>)> {
    let (before, numbers) = line.rsplit_once('@')?;
    let code = ["//", "#"].iter().find_map(|opening| before.trim_end().strip_suffix(opening))?;
    let marks = numbers.split(',').map(|number| number.trim().parse().ok()).collect::<Option<_>>()?;
    Some((code.trim_end(), marks))
}

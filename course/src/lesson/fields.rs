//! Typed access to parsed TOML that notes each mistake, with its place, and reads on.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use redstep_protocol::{Problem, Text, text};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// A file's text and the mistakes found in it so far.
pub(super) struct Source<'a> {
    text: &'a str,
    problems: RefCell<Vec<Problem>>,
}

/// A value, and the key that it stands under.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    source: &'a Source<'a>,
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

/// A table whose keys have been checked.
pub(super) struct Fields<'a> {
    pub item: Item<'a>,
    entries: Vec<Item<'a>>,
    /// A missing key is then probably the misspelt one, which has been reported.
    has_strangers: bool,
}

/// The keys of the file itself. TOML puts one that comes after a heading into that heading's table.
pub(super) const TOP_LEVEL: &str = "format title names topic summary intro order setup seed budget params scripts server database explore variant always finally \
     page exercise claim draw";

/// More mistakes than anyone reads. Placing each one scans the file.
const MOST_PROBLEMS: usize = 50;

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, problems: RefCell::default() }
    }

    pub fn root(&'a self, value: &'a Spanned<DeValue<'a>>) -> Item<'a> {
        Item { source: self, key: "", value }
    }

    pub fn report(&self, offset: usize, message: Text) {
        let mut problems = self.problems.borrow_mut();
        if problems.len() < MOST_PROBLEMS {
            let problem = problem_after(&self.text[..self.text.floor_char_boundary(offset)], message);
            if !problems.contains(&problem) {
                let place = (problem.line, problem.column);
                let position = problems.partition_point(|other| (other.line, other.column) <= place);
                problems.insert(position, problem);
            }
        }
    }

    pub fn verdict<T>(&self, value: T) -> Result<T, Vec<Problem>> {
        let problems = self.problems.take();
        if problems.is_empty() { Ok(value) } else { Err(problems) }
    }
}

/// A problem at the character that follows `before`.
pub(super) fn problem_after(before: &str, message: Text) -> Problem {
    let column = before.chars().rev().take_while(|&character| character != '\n').count() as u32 + 1;
    Problem { message, line: before.matches('\n').count() as u32 + 1, column }
}

impl<'a> Item<'a> {
    pub fn value(self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    pub fn line(self) -> u32 {
        self.source.text[..self.value.span().start].matches('\n').count() as u32 + 1
    }

    pub fn is_faultless(self) -> bool {
        self.source.problems.borrow().is_empty()
    }

    pub fn report(self, message: Text) {
        self.source.report(self.value.span().start, message);
    }

    /// Reports a problem whose line and column count from the start of this string's contents.
    pub fn report_inside(self, problem: Problem) {
        let span = self.value.span();
        let written = &self.source.text[span.clone()];
        let opening =
            ["'''\n", "\"\"\"\n", "'''", "\"\"\""].iter().find(|quote| written.starts_with(**quote));
        let start = opening.map_or(1, |quote| quote.len());
        let contents = written.get(start..).unwrap_or_default();
        let mut offset = span.start + start;
        // Escaped line breaks leave no way to tell which line is which.
        if contents.matches('\n').count() == self.value().as_str().unwrap_or_default().matches('\n').count() {
            let mut lines = contents.split_inclusive('\n');
            offset +=
                lines.by_ref().take(problem.line.saturating_sub(1) as usize).map(str::len).sum::<usize>();
            let before =
                lines.next().unwrap_or_default().chars().take(problem.column.saturating_sub(1) as usize);
            offset += before.map(char::len_utf8).sum::<usize>();
        }
        self.source.report(offset, problem.message);
    }

    fn must_be<T>(self, value: Option<T>, en: &str, zh: &str) -> Option<T> {
        if value.is_none() {
            let key = self.key;
            self.report(text!("`{key}` must be {en}.", "`{key}` 必须是{zh}。"));
        }
        value
    }

    pub fn string(self) -> String {
        self.must_be(self.value().as_str(), "a string in quotes", "带引号的字符串").unwrap_or_default().into()
    }

    pub fn name(self) -> String {
        let name = self.value().as_str().map(str::trim).filter(|name| !name.is_empty());
        self.must_be(name, "a name in quotes", "带引号的名称").unwrap_or_default().into()
    }

    pub fn boolean(self) -> bool {
        self.must_be(self.value().as_bool(), "true or false", " true 或 false").unwrap_or_default()
    }

    fn as_integer(self) -> Option<i64> {
        let integer = self.value().as_integer()?;
        i64::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    fn as_number(self) -> Option<f64> {
        let float = || self.value().as_float()?.as_str().parse().ok();
        self.as_integer().map(|integer| integer as f64).or_else(float).filter(|number| number.is_finite())
    }

    pub fn integer(self, range: RangeInclusive<i64>) -> i64 {
        let (low, high) = (*range.start(), *range.end());
        let what = text!("a whole number from {low} to {high}", " {low} 到 {high} 之间的整数");
        self.must_be(self.as_integer().filter(|number| range.contains(number)), &what.en, &what.zh)
            .unwrap_or(low)
    }

    pub fn natural(self) -> u32 {
        self.integer(0..=u32::MAX.into()) as u32
    }

    pub fn seconds(self) -> f64 {
        let seconds = self.as_number().filter(|&seconds| seconds >= 0.0);
        self.must_be(seconds, "a number of seconds, not negative", "不小于 0 的秒数").unwrap_or_default()
    }

    /// A string, or a number as text.
    pub fn word(self) -> String {
        let number = self.as_integer().map(|integer| integer.to_string());
        number.or_else(|| Some(self.as_number()?.to_string())).unwrap_or_else(|| self.string())
    }

    /// Which of the space-separated `words` this is.
    pub fn choice(self, words: &str) -> usize {
        let given = self.value().as_str().unwrap_or_default();
        let position = words.split(' ').position(|word| word.eq_ignore_ascii_case(given));
        let (en, zh) = (words.replace(' ', "\" or \""), words.replace(' ', "\" 或 \""));
        self.must_be(position, &format!("\"{en}\""), &format!(" \"{zh}\"")).unwrap_or_default()
    }

    pub fn prose(self) -> Text {
        if !self.value().is_table() {
            return Text::same(self.string().trim());
        }
        let languages = self.fields("en zh");
        let [en, zh] = ["en", "zh"].map(|language| languages.get(language).map(Self::string));
        let either = en.as_ref().or(zh.as_ref());
        let either = either.cloned().or_else(|| languages.need("en").map(Self::string)).unwrap_or_default();
        Text::new(either.trim(), zh.as_ref().unwrap_or(&either).trim())
    }

    pub fn list(self) -> Vec<Self> {
        let key = self.key;
        let what = match self.value() {
            DeValue::Table(_) => {
                text!("a list: write its heading as [[…{key}]]", "列表：标题应写成 [[…{key}]]")
            }
            _ => Text::new("a list in square brackets", "方括号中的列表"),
        };
        let values = self.must_be(self.value().as_array(), &what.en, &what.zh);
        values.into_iter().flatten().map(|value| Self { value, ..self }).collect()
    }

    fn table(self) -> Option<&'a DeTable<'a>> {
        let key = self.key;
        let what =
            text!("a table, such as [{key}] or {{ key = value }}", "表，例如 [{key}] 或 {{ key = value }}");
        self.must_be(self.value().as_table(), &what.en, &what.zh)
    }

    /// A table's entries in the order in which they are written.
    pub fn entries(self) -> Vec<Self> {
        let mut entries = Vec::<Self>::new();
        for (key, value) in self.table().into_iter().flatten() {
            let position = entries.partition_point(|other| other.value.span().start < value.span().start);
            entries.insert(position, Self { key: key.get_ref(), value, ..self });
        }
        entries
    }

    /// A table that may have only the space-separated `known` keys.
    pub fn fields(self, known: &str) -> Fields<'a> {
        let mut has_strangers = !self.value().is_table();
        for (written, _) in self.value().as_table().into_iter().flatten() {
            let key: &str = written.get_ref();
            if !known.split(' ').any(|word| word == key) {
                has_strangers = true;
                let advice = if TOP_LEVEL.split(' ').any(|word| word == key) {
                    Text::new("It belongs above the first [heading].", "它应写在第一个 [标题] 之前。")
                } else {
                    suggestion(key, &known.split(' ').collect::<Vec<_>>())
                };
                let Text { en, zh } = advice;
                self.source.report(
                    written.span().start,
                    text!("Unknown key `{key}`. {en}", "未知的键 `{key}`。{zh}"),
                );
            }
        }
        Fields { item: self, entries: self.entries(), has_strangers }
    }

    /// Where `name` is among `names`; `what` says what they are names of.
    pub fn look_up(self, name: &str, names: &[&str], what: &Text) -> Option<usize> {
        let position = names.iter().position(|other| *other == name);
        if position.is_none() {
            let (Text { en, zh }, advice) = (what, suggestion(name, names));
            self.report(Text::new(
                format!("There is no {en} `{name}`. {}", advice.en).trim_end(),
                format!("没有名为 `{name}` 的{zh}。{}", advice.zh),
            ));
        }
        position
    }
}

fn suggestion(word: &str, known: &[&str]) -> Text {
    let word = word.to_ascii_lowercase();
    let distance = |other: &&&str| match word.len().abs_diff(other.len()) {
        ..=2 if word.len() < 100 => strsim::osa_distance(&word, &other.to_ascii_lowercase()),
        _ => usize::MAX,
    };
    match known.iter().min_by_key(distance) {
        Some(near) if distance(&near) <= 2 => text!("Did you mean `{near}`?", "是不是想写 `{near}`？"),
        Some(_) => {
            let all = known.join(", ");
            text!("Choose from: {all}.", "可选：{all}。")
        }
        None => Text::default(),
    }
}

impl<'a> Fields<'a> {
    pub fn get(&self, key: &str) -> Option<Item<'a>> {
        self.entries.iter().find(|entry| entry.key == key).copied()
    }

    pub fn need(&self, key: &str) -> Option<Item<'a>> {
        let item = self.get(key);
        if item.is_none() && !self.has_strangers {
            self.item.report(text!("`{key}` is missing here.", "这里缺少 `{key}`。"));
        }
        item
    }

    pub fn prose(&self, key: &str) -> Text {
        self.get(key).map(Item::prose).unwrap_or_default()
    }

    pub fn needed_prose(&self, key: &str) -> Text {
        self.need(key).map(Item::prose).unwrap_or_default()
    }

    pub fn list(&self, key: &str) -> Vec<Item<'a>> {
        self.get(key).map(Item::list).unwrap_or_default()
    }

    pub fn entries(&self, key: &str) -> Vec<Item<'a>> {
        self.get(key).map(Item::entries).unwrap_or_default()
    }
}

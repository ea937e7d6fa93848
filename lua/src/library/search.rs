//! `string.find`, `match`, `gmatch` and `gsub`, on the metered matcher.

use std::ops::Range;

use super::pattern::{Capture, Failure, Matcher};
use super::string::absolute;
use crate::buffer::Buffer;
use crate::limits::LUA_PATTERN_BYTES;
use crate::number::NumberText;
use crate::{Kind, Stack, Stop};

/// What each call costs before any matching.
const SET_UP_COST: u64 = 16;

struct Search<'a> {
    stack: Stack,
    matcher: Matcher<'a>,
    anchored: bool,
}

pub(super) extern "C-unwind" fn find(stack: Stack) -> i32 {
    let (subject, needle, start) = subject_pattern_start(&stack);
    let is_special = |byte: &u8| b"^$*+?.([%-".contains(byte);
    let mut search = None;
    stack.charge(needle.len() as u64);
    let found = if stack.is_true(4) || !stack.check_c_text(2).iter().any(is_special) {
        find_plain(stack, subject, needle, start)
    } else {
        search.insert(Search::new(stack, subject, stack.check_c_text(2), true)).next_from(start)
    };
    let Some(found) = found else { return push_no_match(stack) };
    stack.push_number((found.start + 1) as f64);
    stack.push_number(found.end as f64);
    2 + search.map_or(0, |search| search.push_captures(None))
}

pub(super) extern "C-unwind" fn first_match(stack: Stack) -> i32 {
    let (subject, _, start) = subject_pattern_start(&stack);
    let mut search = Search::new(stack, subject, stack.check_c_text(2), true);
    match search.next_from(start) {
        Some(found) => search.push_captures(Some(found)),
        None => push_no_match(stack),
    }
}

pub(super) extern "C-unwind" fn gmatch(stack: Stack) -> i32 {
    stack.check_bytes(1);
    stack.check_bytes(2);
    stack.set_top(2);
    stack.push_number(0.0);
    stack.push_native(next_match, 3);
    1
}

extern "C-unwind" fn next_match(stack: Stack) -> i32 {
    let [subject, pattern, position] = [1, 2, 3].map(Stack::upvalue);
    let mut search = Search::new(stack, stack.check_bytes(subject), stack.check_c_text(pattern), false);
    let Some(found) = search.next_from(stack.number(position) as usize) else { return 0 };
    stack.push_number((found.end + usize::from(found.is_empty())) as f64);
    stack.replace(position);
    search.push_captures(Some(found))
}

pub(super) extern "C-unwind" fn gsub(stack: Stack) -> i32 {
    let (subject, pattern) = (stack.check_bytes(1), stack.check_c_text(2));
    let most = stack.int_or(4, i32::MAX);
    if !matches!(stack.kind(3), Kind::Number | Kind::String | Kind::Function | Kind::Table) {
        stack.bad_argument(3, &[b"string/function/table expected"]);
    }
    let mut search = Search::new(stack, subject, pattern, true);
    let output = Buffer::new(stack);
    let (mut copied, mut start, mut count) = (0, 0, 0);
    while count < most
        && let Some(found) = search.next_from(start)
    {
        count += 1;
        output.add(&subject[copied..found.start]);
        (copied, start) = (found.end, found.end + usize::from(found.is_empty()));
        search.add_replacement(output, found);
        if search.anchored {
            break;
        }
    }
    output.add(&subject[copied..]);
    output.finish();
    stack.push_number(count.into());
    2
}

fn subject_pattern_start(stack: &Stack) -> (&[u8], &[u8], usize) {
    let (subject, pattern) = (stack.check_bytes(1), stack.check_bytes(2));
    let start = (absolute(stack.long_or(3, 1), subject) - 1).clamp(0, subject.len() as i64);
    (subject, pattern, start as usize)
}

fn push_no_match(stack: Stack) -> i32 {
    stack.push_nil();
    1
}

fn find_plain(stack: Stack, subject: &[u8], needle: &[u8], mut start: usize) -> Option<Range<usize>> {
    let Some(first) = needle.first() else { return Some(start..start) };
    loop {
        let skipped = subject[start..].iter().position(|byte| byte == first);
        stack.charge((2 + skipped.unwrap_or(subject.len() - start) / 4 + needle.len() / 16) as u64);
        start += skipped?;
        if subject[start..].starts_with(needle) {
            return Some(start..start + needle.len());
        }
        start += 1;
    }
}

impl<'a> Search<'a> {
    fn new(stack: Stack, subject: &'a [u8], pattern: &'a [u8], may_anchor: bool) -> Self {
        if pattern.len() > LUA_PATTERN_BYTES {
            stack.stop(Stop::Pattern);
        }
        stack.charge(SET_UP_COST + pattern.len() as u64 / 4);
        let anchored = may_anchor && pattern.first() == Some(&b'^');
        Self { stack, matcher: Matcher::new(subject, &pattern[usize::from(anchored)..]), anchored }
    }

    /// The first match that begins at `start` or later.
    fn next_from(&mut self, start: usize) -> Option<Range<usize>> {
        let (host, steps) = (self.stack.host(), self.stack.budget_left());
        let last = if self.anchored { start } else { self.matcher.subject().len() };
        self.matcher.steps_left = steps;
        let mut choices = host.choices.take();
        let outcome = (start..=last).find_map(|start| {
            self.matcher.match_at(start, &mut choices).map(|end| Some(start..end?)).transpose()
        });
        host.choices.set(choices);
        self.stack.charge(4 + steps - self.matcher.steps_left);
        match outcome? {
            Ok(found) => Some(found),
            Err(Failure::Malformed(message)) => self.stack.fail(&[message.as_bytes()]),
            Err(Failure::OutOfSteps) => self.stack.stop(Stop::Budget),
        }
    }

    /// Pushes the captures or, if the pattern has none, `whole`.
    fn push_captures(&self, whole: Option<Range<usize>>) -> i32 {
        let count = self.matcher.captures().len().max(whole.is_some().into());
        self.stack.require_room(count as i32, c"too many captures");
        (0..count).for_each(|index| self.push_capture(index, whole.clone().unwrap_or_default()));
        count as i32
    }

    fn push_capture(&self, index: usize, whole: Range<usize>) {
        match self.capture(index, whole) {
            Ok(text) => {
                self.stack.charge(8 + text.len() as u64 / 4);
                self.stack.push_bytes(text);
            }
            Err(position) => self.stack.push_number(position as f64),
        }
    }

    /// The text of a capture, or else the position that it stands for.
    fn capture(&self, index: usize, whole: Range<usize>) -> Result<&'a [u8], usize> {
        match self.matcher.captures().get(index) {
            Some(&Capture::Closed { start, end }) => Ok(&self.matcher.subject()[start..end]),
            Some(Capture::Position(offset)) => Err(offset + 1),
            Some(Capture::Open { .. }) => self.stack.fail(&[b"unfinished capture"]),
            None if index == 0 => Ok(&self.matcher.subject()[whole]),
            None => self.stack.fail(&[b"invalid capture index"]),
        }
    }

    fn add_replacement(&self, output: Buffer, found: Range<usize>) {
        let stack = self.stack;
        match stack.kind(3) {
            Kind::Function => {
                stack.copy(3);
                stack.call(self.push_captures(Some(found.clone())), 1);
            }
            Kind::Table => {
                self.push_capture(0, found.clone());
                stack.look_up(3);
            }
            _ => return self.expand(output, stack.check_bytes(3), found),
        }
        match stack.bytes(-1) {
            Some(text) => output.add(text),
            None if !stack.is_true(-1) => output.add(&self.matcher.subject()[found]),
            None => stack.fail(&[b"invalid replacement value (a ", stack.type_name(-1).as_bytes(), b")"]),
        }
        stack.pop(1);
    }

    fn expand(&self, output: Buffer, mut template: &[u8], found: Range<usize>) {
        self.stack.charge(4 + template.len() as u64);
        while let Some(percent) = template.iter().position(|&byte| byte == b'%') {
            output.add(&template[..percent]);
            // A last `%` escapes the NUL that ends the string in C.
            match template.get(percent + 1).copied().unwrap_or(0) {
                b'0' => output.add(&self.matcher.subject()[found.clone()]),
                digit @ b'1'..=b'9' => match self.capture((digit - b'1').into(), found.clone()) {
                    Ok(text) => output.add(text),
                    Err(position) => output.add(&NumberText::integer(position as i64)),
                },
                byte => output.add_byte(byte),
            }
            template = template.get(percent + 2..).unwrap_or_default();
        }
        output.add(template);
    }
}

//! Lua's patterns, matched without recursion and within a number of steps.

const MOST_CAPTURES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Capture {
    Open { start: usize },
    Closed { start: usize, end: usize },
    Position(usize),
}

#[derive(Debug, PartialEq)]
pub(super) enum Failure {
    /// Lua's message for the mistake in the pattern.
    Malformed(&'static str),
    OutOfSteps,
}

/// A point to come back to when the rest of the pattern fails. There is at most one for each
/// item of the pattern.
pub(crate) enum Choice {
    /// `*`, `+` or `?` took the subject up to `end`, and may give back down to `least`.
    Shorter {
        least: usize,
        end: usize,
        rest: usize,
    },
    /// `-` took the subject up to `end`, and may take one more `item`.
    Longer {
        end: usize,
        item: usize,
        rest: usize,
    },
    ForgetCapture,
    Reopen {
        capture: usize,
        start: usize,
    },
}

/// Where matching stands: offsets into the subject and into the pattern.
type Cursor = (usize, usize);

pub(super) struct Matcher<'a> {
    subject: &'a [u8],
    pattern: &'a [u8],
    captures: [Capture; MOST_CAPTURES],
    capture_count: usize,
    pub(super) steps_left: u64,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(subject: &'a [u8], pattern: &'a [u8]) -> Self {
        Self { subject, pattern, captures: [Capture::Position(0); _], capture_count: 0, steps_left: 0 }
    }

    pub(super) fn subject(&self) -> &'a [u8] {
        self.subject
    }

    pub(super) fn captures(&self) -> &[Capture] {
        &self.captures[..self.capture_count]
    }

    /// The end of the match that begins exactly at `start`, if there is one.
    pub(super) fn match_at(
        &mut self,
        start: usize,
        choices: &mut Vec<Choice>,
    ) -> Result<Option<usize>, Failure> {
        choices.clear();
        self.capture_count = 0;
        let mut cursor = (start, 0);
        while cursor.1 < self.pattern.len() {
            self.spend(2)?;
            cursor = match self.advance(cursor, choices)? {
                Some(cursor) => cursor,
                None => match self.backtrack(choices)? {
                    Some(cursor) => cursor,
                    None => return Ok(None),
                },
            };
        }
        Ok(Some(cursor.0))
    }

    fn spend(&mut self, steps: usize) -> Result<(), Failure> {
        self.steps_left = self.steps_left.checked_sub(steps as u64).ok_or(Failure::OutOfSteps)?;
        Ok(())
    }

    /// Matches the next item of the pattern.
    fn advance(&mut self, (at, item): Cursor, choices: &mut Vec<Choice>) -> Result<Option<Cursor>, Failure> {
        Ok(match self.pattern[item..] {
            [b'(', b')', ..] => Some((at, item + self.open(Capture::Position(at), choices)? + 1)),
            [b'(', ..] => Some((at, item + self.open(Capture::Open { start: at }, choices)?)),
            [b')', ..] => Some((at, item + self.close(at, choices)?)),
            [b'$'] => (at == self.subject.len()).then_some((at, item + 1)),
            [b'%', b'b', opener, closer, ..] => self.balanced(at, opener, closer)?.map(|end| (end, item + 4)),
            [b'%', b'b', ..] => return Err(Failure::Malformed("unbalanced pattern")),
            [b'%', b'f', b'[', ..] => {
                let (set, rest) = (item + 2, self.item_end(item + 2)?);
                let before = at.checked_sub(1).map_or(0, |index| self.subject[index]);
                let after = self.subject.get(at).copied().unwrap_or(0);
                let set = &self.pattern[set..rest];
                (!item_matches(set, before) && item_matches(set, after)).then_some((at, rest))
            }
            [b'%', b'f', ..] => return Err(Failure::Malformed("missing '[' after '%f' in pattern")),
            [b'%', digit @ b'0'..=b'9', ..] => self.repeat_capture(at, digit)?.map(|end| (end, item + 2)),
            _ => self.repeat_item(at, item, choices)?,
        })
    }

    fn repeat_item(
        &mut self,
        at: usize,
        item: usize,
        choices: &mut Vec<Choice>,
    ) -> Result<Option<Cursor>, Failure> {
        let end = self.item_end(item)?;
        let (least, most, rest) = match self.pattern.get(end) {
            Some(b'?') => (0, 1, end + 1),
            Some(b'*') => (0, usize::MAX, end + 1),
            Some(b'+') => (1, usize::MAX, end + 1),
            Some(b'-') => {
                choices.push(Choice::Longer { end: at, item, rest: end + 1 });
                return Ok(Some((at, end + 1)));
            }
            _ => (1, 1, end),
        };
        let mut taken = 0;
        while taken < most && self.accepts(at + taken, item, end)? {
            taken += 1;
        }
        if taken > least {
            choices.push(Choice::Shorter { least: at + least, end: at + taken, rest });
        }
        Ok((taken >= least).then_some((at + taken, rest)))
    }

    fn backtrack(&mut self, choices: &mut Vec<Choice>) -> Result<Option<Cursor>, Failure> {
        while let Some(choice) = choices.last_mut() {
            match choice {
                Choice::Shorter { least, end, rest } if *end > *least => {
                    *end -= 1;
                    return Ok(Some((*end, *rest)));
                }
                Choice::Longer { end, item, rest } => {
                    if self.accepts(*end, *item, *rest - 1)? {
                        *end += 1;
                        return Ok(Some((*end, *rest)));
                    }
                }
                Choice::Shorter { .. } => {}
                Choice::ForgetCapture => self.capture_count -= 1,
                Choice::Reopen { capture, start } => {
                    self.captures[*capture] = Capture::Open { start: *start }
                }
            }
            choices.pop();
        }
        Ok(None)
    }

    /// Whether the subject has a byte at `at` that the item between these offsets stands for.
    fn accepts(&mut self, at: usize, item: usize, item_end: usize) -> Result<bool, Failure> {
        self.spend((item_end - item).div_ceil(2))?;
        Ok(self.subject.get(at).is_some_and(|&byte| item_matches(&self.pattern[item..item_end], byte)))
    }

    /// The end of a literal, class or set.
    fn item_end(&mut self, item: usize) -> Result<usize, Failure> {
        match self.pattern[item..] {
            [b'%'] => Err(Failure::Malformed("malformed pattern (ends with '%')")),
            [b'%', ..] => Ok(item + 2),
            [b'[', ..] => {
                let mut end = item + if self.pattern.get(item + 1) == Some(&b'^') { 2 } else { 1 };
                // The first member may be `]`.
                loop {
                    let member =
                        self.pattern.get(end).ok_or(Failure::Malformed("malformed pattern (missing ']')"))?;
                    end += if *member == b'%' { 2 } else { 1 };
                    if self.pattern.get(end) == Some(&b']') {
                        self.spend((end - item) / 2)?;
                        return Ok(end + 1);
                    }
                }
            }
            _ => Ok(item + 1),
        }
    }

    /// Starts a capture, and gives the length of its `(`.
    fn open(&mut self, capture: Capture, choices: &mut Vec<Choice>) -> Result<usize, Failure> {
        *self.captures.get_mut(self.capture_count).ok_or(Failure::Malformed("too many captures"))? = capture;
        self.capture_count += 1;
        choices.push(Choice::ForgetCapture);
        Ok(1)
    }

    /// Ends the innermost open capture, and gives the length of its `)`.
    fn close(&mut self, end: usize, choices: &mut Vec<Choice>) -> Result<usize, Failure> {
        for capture in (0..self.capture_count).rev() {
            if let Capture::Open { start } = self.captures[capture] {
                self.captures[capture] = Capture::Closed { start, end };
                choices.push(Choice::Reopen { capture, start });
                return Ok(1);
            }
        }
        Err(Failure::Malformed("invalid pattern capture"))
    }

    fn balanced(&mut self, start: usize, opener: u8, closer: u8) -> Result<Option<usize>, Failure> {
        if self.subject.get(start) != Some(&opener) {
            return Ok(None);
        }
        let mut depth = 1;
        for at in start + 1..self.subject.len() {
            self.spend(1)?;
            if self.subject[at] == closer {
                depth -= 1;
                if depth == 0 {
                    return Ok(Some(at + 1));
                }
            } else if self.subject[at] == opener {
                depth += 1;
            }
        }
        Ok(None)
    }

    fn repeat_capture(&mut self, at: usize, digit: u8) -> Result<Option<usize>, Failure> {
        match digit.checked_sub(b'1').and_then(|index| self.captures().get(usize::from(index))) {
            Some(&Capture::Closed { start, end }) => {
                self.spend((end - start) / 16)?;
                Ok(self.subject[at..].starts_with(&self.subject[start..end]).then_some(at + end - start))
            }
            Some(Capture::Position(_)) => Ok(None),
            _ => Err(Failure::Malformed("invalid capture index")),
        }
    }
}

fn item_matches(item: &[u8], byte: u8) -> bool {
    match *item {
        [b'.'] => true,
        [b'%', class] => class_matches(class, byte),
        [b'[', b'^', ref members @ .., b']'] => !set_matches(members, byte),
        [b'[', ref members @ .., b']'] => set_matches(members, byte),
        _ => item[0] == byte,
    }
}

fn set_matches(mut members: &[u8], byte: u8) -> bool {
    loop {
        let (matches, rest) = match *members {
            [] => return false,
            [b'%', class, ref rest @ ..] => (class_matches(class, byte), rest),
            // A range may end in `%`, and so leave a last `%` to escape the closing bracket.
            [b'%'] => (byte == b']', &[][..]),
            [low, b'-', high, ref rest @ ..] => ((low..=high).contains(&byte), rest),
            [member, ref rest @ ..] => (member == byte, rest),
        };
        if matches {
            return true;
        }
        members = rest;
    }
}

fn class_matches(class: u8, byte: u8) -> bool {
    let is_member = match class.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => is_space(byte),
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return class == byte,
    };
    is_member == class.is_ascii_lowercase()
}

/// C's `isspace`.
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

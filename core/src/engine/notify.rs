//! Keyspace notifications.

use super::Engine;
use super::pubsub::Topic;
use crate::Bytes;

/// A kind of event, by its letter in `notify-keyspace-events`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Class {
    Generic = b'g',
    String = b'$',
    List = b'l',
    Set = b's',
    Hash = b'h',
    SortedSet = b'z',
    Expired = b'x',
    Evicted = b'e',
    Stream = b't',
    KeyMiss = b'm',
    New = b'n',
}

/// Every letter, in the order in which Redis reads the setting back. `A` stands for the first ones.
const LETTERS: &[u8] = b"g$lshzxetdanocKEmSTIV";
const ALL: i64 = (1 << 11) - 1;
/// `n`, `o` and `c`, which `A` does not include but hides.
const HIDDEN_BY_ALL: i64 = 0b111 << 11;

fn bit(letter: u8) -> Option<i64> {
    if letter == b'A' {
        Some(ALL)
    } else {
        LETTERS.iter().position(|&known| known == letter).map(|at| 1 << at)
    }
}

/// The setting as a set of bits, if every letter is known.
pub(crate) fn parse_classes(letters: &[u8]) -> Option<i64> {
    letters.iter().try_fold(0, |classes, &letter| Some(classes | bit(letter)?))
}

pub(crate) fn format_classes(classes: i64) -> String {
    let (prefix, rest) =
        if classes & ALL == ALL { ("A", classes & !(ALL | HIDDEN_BY_ALL)) } else { ("", classes) };
    let letters = LETTERS.iter().enumerate().filter(|(at, _)| rest >> at & 1 == 1);
    prefix.chars().chain(letters.map(|(_, &letter)| letter.into())).collect()
}

impl Engine {
    fn has_letter(&self, letter: u8) -> bool {
        let classes = self.config.settings().notify_keyspace_events;
        classes != 0 && bit(letter).is_some_and(|bit| classes & bit != 0)
    }

    pub(crate) fn notifies(&self, class: Class) -> bool {
        self.has_letter(class as u8)
    }

    pub(crate) fn notify(&mut self, db: usize, class: Class, event: &str, key: &Bytes) {
        if !self.notifies(class) {
            return;
        }
        if self.has_letter(b'K') {
            let channel = [format!("__keyspace@{db}__:").as_bytes(), key].concat();
            self.publish(Topic::Channel, &channel.into(), &event.into());
        }
        if self.has_letter(b'E') {
            self.publish(Topic::Channel, &format!("__keyevent@{db}__:{event}").into(), key);
        }
    }
}

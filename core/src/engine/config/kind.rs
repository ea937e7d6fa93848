//! The values that a parameter accepts, and how they read back.

use crate::engine::notify::{format_classes, parse_classes};
use crate::engine::number::{format_double, parse_double, parse_integer};

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Flag,
    Integer(i64, i64),
    /// Bytes, with an optional unit such as `mb`, from this many up.
    Memory(i64),
    MemoryOrPercent,
    /// One of these words, separated by commas and spaces.
    Choice(&'static str),
    Text,
    EventClasses,
    SavePoints,
    Percentiles,
    BufferLimits,
    Immutable,
}

impl Kind {
    pub fn normalise(self, value: &str, current: &str) -> Result<String, String> {
        match self {
            Self::Flag => choose("yes, no", value).ok_or("argument must be 'yes' or 'no'".into()),
            Self::Integer(least, most) => {
                let number =
                    parse_integer(value.as_bytes()).ok_or("argument couldn't be parsed into an integer")?;
                bounded(number, least, most)
            }
            Self::Memory(least) => {
                bounded(memory(value).ok_or("argument must be a memory value")?, least, i64::MAX)
            }
            Self::MemoryOrPercent => memory_or_percent(value).map_err(String::from),
            Self::Choice(words) => choose(words, value)
                .ok_or_else(|| format!("argument(s) must be one of the following: {words}")),
            Self::Text => Ok(value.into()),
            Self::EventClasses => parse_classes(value.as_bytes())
                .map(format_classes)
                .ok_or("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.".into()),
            Self::SavePoints => save_points(value).ok_or("Invalid save parameters".into()),
            Self::Percentiles => percentiles(value).map_err(String::from),
            Self::BufferLimits => buffer_limits(value, current).map_err(String::from),
            Self::Immutable => Err("can't set immutable config".into()),
        }
    }
}

fn choose(words: &str, value: &str) -> Option<String> {
    words.split(", ").find(|word| word.eq_ignore_ascii_case(value)).map(String::from)
}

fn bounded(number: i64, least: i64, most: i64) -> Result<String, String> {
    if (least..=most).contains(&number) {
        Ok(number.to_string())
    } else {
        Err(format!("argument must be between {least} and {most} inclusive"))
    }
}

fn memory(value: &str) -> Option<i64> {
    let (digits, unit) = value.split_at(value.bytes().take_while(u8::is_ascii_digit).count());
    let unit: i64 = match unit.to_ascii_lowercase().as_str() {
        "" | "b" => 1,
        "k" => 1_000,
        "m" => 1_000_000,
        "g" => 1_000_000_000,
        "kb" => 1 << 10,
        "mb" => 1 << 20,
        "gb" => 1 << 30,
        _ => return None,
    };
    unit.checked_mul(if digits.is_empty() { 0 } else { digits.parse().ok()? })
}

fn memory_or_percent(value: &str) -> Result<String, &'static str> {
    match value.strip_suffix('%').and_then(|digits| parse_integer(digits.as_bytes())) {
        Some(0) => Ok("0".into()),
        Some(1..=100) => Ok(value.into()),
        Some(101..) => Err("percentage argument must be less or equal to 100"),
        _ => Ok(memory(value).ok_or("argument must be a memory or percent value")?.to_string()),
    }
}

/// They read back with at most six decimals.
fn percentiles(value: &str) -> Result<String, &'static str> {
    let mut shown = Vec::new();
    for word in value.split(' ').filter(|_| !value.is_empty()) {
        let number =
            parse_double(word.as_bytes()).ok_or("Invalid latency-tracking-info-percentiles parameters")?;
        if !(0.0..=100.0).contains(&number) {
            return Err("latency-tracking-info-percentiles parameters should sit between [0.0,100.0]");
        }
        shown.push(format_double((number * 1e6).round() / 1e6));
    }
    Ok(shown.join(" "))
}

fn save_points(value: &str) -> Option<String> {
    let numbers: Vec<u64> =
        value.split_terminator(' ').map(|word| word.parse().ok()).collect::<Option<_>>()?;
    numbers.chunks(2).all(|point| point.len() == 2 && point[0] > 0).then(|| value.into())
}

/// Each class of client that `value` names gets new limits; the others keep theirs.
fn buffer_limits(value: &str, current: &str) -> Result<String, &'static str> {
    let mut limits: Vec<String> = current.split(' ').map(String::from).collect();
    let words: Vec<&str> = value.split(' ').collect();
    let (classes, []) = words.as_chunks() else {
        return Err("Wrong number of arguments in buffer limit configuration.");
    };
    for [class, hard, soft, seconds] in classes {
        let start = match class.to_ascii_lowercase().as_str() {
            "normal" => 1,
            "slave" | "replica" => 5,
            "pubsub" => 9,
            _ => return Err("Invalid client class specified in buffer limit configuration."),
        };
        let numbers = [memory(hard), memory(soft), seconds.parse().ok().filter(|&seconds| seconds >= 0)];
        for (limit, number) in limits[start..].iter_mut().zip(numbers) {
            *limit = number
                .ok_or("Error in hard, soft or soft_seconds setting in buffer limit configuration.")?
                .to_string();
        }
    }
    Ok(limits.join(" "))
}

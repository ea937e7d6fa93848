//! Times and counts as people read them.

use redstep_protocol::START_MS;

/// The time since the run began, as `00:03.0` or `1:15:00.0`.
pub(crate) fn clock(now_ms: f64) -> String {
    let tenths = ((now_ms - START_MS) / 100.0) as u64;
    let (hours, minutes, seconds) = (tenths / 36_000, tenths / 600 % 60, tenths / 10 % 60);
    let within_hour = format!("{minutes:02}:{seconds:02}.{}", tenths % 10);
    if hours == 0 { within_hour } else { format!("{hours}:{within_hour}") }
}

/// A length of time in the largest unit that suits it, to a tenth: `500 ms`, `7 s`, `1.5 min`.
pub(crate) fn duration(ms: f64) -> String {
    let (size, unit) = match ms.abs() as u64 {
        0..1_000 => (1.0, t!("ms", "毫秒")),
        1_000..120_000 => (1_000.0, t!("s", "秒")),
        120_000..7_200_000 => (60_000.0, t!("min", "分钟")),
        7_200_000..172_800_000 => (3_600_000.0, t!("h", "小时")),
        _ => (86_400_000.0, t!("d", "天")),
    };
    let tenths = (ms.abs() / size * 10.0).round() as u64;
    match (tenths / 10, tenths % 10) {
        (whole, 0) => format!("{whole} {unit}"),
        (whole, tenth) => format!("{whole}.{tenth} {unit}"),
    }
}

/// `12,345`.
pub(crate) fn count(number: u32) -> String {
    if number < 1_000 {
        number.to_string()
    } else {
        format!("{},{:03}", count(number / 1_000), number % 1_000)
    }
}

/// `300 B`, `12 KB`.
pub(crate) fn bytes(size: f64) -> String {
    let (size, unit) = match size as u64 {
        size @ 0..10_240 => (size, "B"),
        size @ 10_240..10_485_760 => (size >> 10, "KB"),
        size => (size >> 20, "MB"),
    };
    format!("{} {unit}", count(size.min(u32::MAX.into()) as u32))
}

/// In whole seconds while there are many, so that a running clock does not make it flicker.
pub(crate) fn time_left(until: f64, now: f64) -> String {
    let left = (until - now).max(0.0);
    duration(if left > 10_000.0 { (left / 1000.0).round() * 1000.0 } else { left })
}

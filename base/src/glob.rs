//! The glob patterns of KEYS, SCAN and PSUBSCRIBE.

/// Backtracking that one match may do. Only a pattern built to be slow comes near it.
const MAX_GLOB_STEPS: u64 = 20_000_000;
/// In Redis, a pattern with more runs of stars than this before its end matches nothing.
const MAX_STARS: u32 = 1000;

/// Whether `pattern` matches all of `text`. As in Redis, only the empty pattern matches empty
/// text; commands that take `*` to mean everything test for it first.
pub fn matches(pattern: &[u8], text: &[u8]) -> bool {
    if text.is_empty() {
        return pattern.is_empty();
    }
    let (mut pattern, mut text) = (pattern, text);
    // Only the latest star needs another try, since it can take whatever an earlier one could.
    let mut retry: Option<(&[u8], &[u8])> = None;
    let mut steps_left = MAX_GLOB_STEPS + text.len() as u64 + pattern.len() as u64;
    let mut stars = 0;
    while let Some((&byte, rest_of_text)) = text.split_first() {
        if let [b'*', rest @ ..] = pattern {
            if rest.is_empty() {
                return true;
            }
            stars += u32::from(rest[0] != b'*');
            if stars > MAX_STARS {
                return false;
            }
            (pattern, retry) = (rest, Some((rest, text)));
            continue;
        }
        let (matched, rest) = match_one(pattern, byte);
        let Some(left) = steps_left.checked_sub(1 + (pattern.len() - rest.len()) as u64 / 4) else {
            return false;
        };
        steps_left = left;
        (pattern, text) = match retry {
            _ if matched => (rest, rest_of_text),
            Some((after_star, [_, later @ ..])) => *retry.insert((after_star, later)),
            _ => return false,
        };
    }
    pattern.iter().all(|&byte| byte == b'*')
}

/// Whether the pattern's first item takes `byte`, and the pattern after that item.
fn match_one(pattern: &[u8], byte: u8) -> (bool, &[u8]) {
    match pattern {
        [] => (false, pattern),
        [b'?', rest @ ..] => (true, rest),
        [b'[', b'^', class @ ..] => {
            let (matched, rest) = match_class(class, byte);
            (!matched, rest)
        }
        [b'[', class @ ..] => match_class(class, byte),
        [b'\\', literal, rest @ ..] | [literal, rest @ ..] => (*literal == byte, rest),
    }
}

fn match_class(mut class: &[u8], byte: u8) -> (bool, &[u8]) {
    let mut matched = false;
    loop {
        let (low, high, rest) = match class {
            [] => return (matched, class),
            [b'\\', literal, rest @ ..] => (literal, literal, rest),
            [b']', rest @ ..] => return (matched, rest),
            [low, b'-', high, rest @ ..] => (low, high, rest),
            [literal, rest @ ..] => (literal, literal, rest),
        };
        // Redis compares the ends of a range as signed characters.
        let [low, high, byte] = [*low, *high, byte].map(u8::cast_signed);
        matched |= (low.min(high)..=low.max(high)).contains(&byte);
        class = rest;
    }
}

//! redis-cli's escapes, turned back into text.

/// Formatted replies or MONITOR lines with the `\xNN` escapes that spell UTF-8 decoded, or `None` if there
/// are none. Other escapes stay, and so do characters that would be invisible or reorder the line.
pub fn readable(formatted: &str) -> Option<String> {
    let mut text = String::new();
    let mut rest = formatted;
    while let Some(start) = rest.find('\\') {
        text += &rest[..start];
        rest = &rest[start..];
        let used = if let Some(character) = escaped_character(rest) {
            text.push(character);
            character.len_utf8() * 4
        } else {
            let used = if rest.starts_with(r"\\") { 2 } else { 1 };
            text += &rest[..used];
            used
        };
        rest = &rest[used..];
    }
    text += rest;
    (text != formatted).then_some(text)
}

fn escaped_character(text: &str) -> Option<char> {
    let byte =
        |index: usize| u8::from_str_radix(text.get(index * 4..index * 4 + 4)?.strip_prefix(r"\x")?, 16).ok();
    let bytes: Vec<u8> = (0..4).map_while(byte).collect();
    let character = bytes.utf8_chunks().next()?.valid().chars().next()?;
    let is_invisible = matches!(character, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    (!character.is_control() && !is_invisible).then_some(character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_only_what_is_text() {
        assert_eq!(readable(r#"1) "\xe4\xb8\xad\xff\x00\xe6\x96\x87""#).unwrap(), r#"1) "中\xff\x00文""#);
        assert_eq!(readable(r#""\\xe4\xb8\xad \xe4\xb8 \xe2\x80\xae \n\"#), None);
    }
}

//! Characters that word processors and input methods put in place of ASCII.

use super::{Note, note};

/// Names the first character of `text` that only looks like ASCII, and what to type instead.
pub(super) fn explain_lookalike(text: &str) -> Option<Note> {
    let (found, plain) = text.chars().find_map(|found| Some((found, ascii_for(found)?)))?;
    let code = u32::from(found);
    Some(match found {
        '“' | '”' | '‘' | '’' | '„' => note!(
            "{found} is a curly quote, which does not quote anything: it is ordinary text. Type the straight quote {plain} instead.",
            "{found} 是弯引号（中文引号），它不起引号的作用，只是普通字符。请改用英文直引号 {plain}。",
        ),
        '\u{3000}' => note!(
            "This has a full-width space (U+3000), which does not separate words. Type an ordinary space instead.",
            "这里有全角空格（U+3000），它不能分隔参数。请改用半角空格。",
        ),
        _ if plain == ' ' => note!(
            "This has a non-breaking or invisible space (U+{code:04X}), as text from web pages often does. Delete it, or type an ordinary space instead.",
            "这里有不换行空格或不可见字符（U+{code:04X}），从网页复制的文字常带有它。请删除它，或改用普通空格。",
        ),
        '–' | '—' | '−' => note!(
            "{found} is a typographic dash. Type a plain hyphen (-) instead, or two for an option or a Lua comment.",
            "{found} 是排版用的破折号。请改用英文连字符 -；选项和 Lua 注释要写两个。",
        ),
        _ => note!(
            "{found} is a full-width character. Switch the input method to English and type {plain} instead.",
            "{found} 是全角字符。请把输入法切换到英文半角，改为输入 {plain}。",
        ),
    })
}

pub(super) fn ascii_for(character: char) -> Option<char> {
    Some(match character {
        '“' | '”' | '„' | '「' | '」' => '"',
        '‘' | '’' => '\'',
        '\u{a0}' | '\u{2002}'..='\u{200b}' | '\u{202f}' | '\u{3000}' | '\u{feff}' => ' ',
        '–' | '—' | '−' => '-',
        '。' => '.',
        '、' => ',',
        '【' => '[',
        '】' => ']',
        '《' => '<',
        '》' => '>',
        '！'..='～' => char::from_u32(u32::from(character) - 0xfee0)?,
        _ => return None,
    })
}

/// Whether `argument` starts with something that its writer took for a quote.
pub(super) fn opens_with_false_quote(argument: &str) -> bool {
    argument.starts_with(['“', '”', '‘', '’', '„', '＂', '＇'])
}

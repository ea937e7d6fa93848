//! Finding the fences marked `redis` in a Markdown file.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

pub struct Fence {
    /// The file's line, from 0, that holds the first line of `text`.
    pub first_line: usize,
    /// Without what lists, quotes and indentation put before each line.
    pub text: String,
}

pub struct Fences {
    pub found: Vec<Fence>,
    /// Lines that look like the start of one, in a place where CommonMark has none, such as inside HTML.
    pub missed: Vec<usize>,
}

pub fn fences(file: &str) -> Fences {
    let markdown = admonitions_as_lists(file.trim_start_matches('\u{feff}'));
    let breaks: Vec<usize> = markdown.match_indices('\n').map(|(at, _)| at).collect();
    let line_of = |offset: usize| breaks.partition_point(|&at| at < offset);
    let (mut found, mut current) = (Vec::new(), None);
    let mut accounted_for: Vec<Range<usize>> = Vec::new();
    for (event, range) in Parser::new(&markdown).into_offset_iter() {
        let lines = || line_of(range.start)..line_of(range.end - 1) + 1;
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                accounted_for.push(lines());
                current =
                    is_redis(&info).then(|| Fence { first_line: lines().start + 1, text: String::new() });
            }
            Event::Start(Tag::HtmlBlock) if markdown[range.clone()].starts_with("<!--") => {
                accounted_for.push(lines())
            }
            Event::Text(text) => current.iter_mut().for_each(|fence| fence.text += &text),
            Event::End(TagEnd::CodeBlock) => found.extend(current.take()),
            _ => {}
        }
    }
    let is_missed = |(number, line): &(usize, &str)| {
        let start = line.trim_start_matches([' ', '\t', '>']);
        let is_fence = start.starts_with("```") || start.starts_with("~~~");
        is_fence
            && is_redis(start.trim_start_matches(['`', '~']))
            && !accounted_for.iter().any(|lines| lines.contains(number))
    };
    Fences {
        found,
        missed: markdown.lines().enumerate().filter(is_missed).map(|(number, _)| number).collect(),
    }
}

/// Tools add to the language in many ways: `redis title="a"`, `redis{2}`, `redis:line-numbers`, `{ .redis }`.
fn is_redis(info: &str) -> bool {
    let mut words = info.trim_start_matches([' ', '{', '.']).split([' ', '\t', ',', ':', '{', '}', '[']);
    words.next().is_some_and(|language| language.eq_ignore_ascii_case("redis"))
}

/// MkDocs indents what is inside `!!! note` or `=== "Tab"` by four spaces, which CommonMark takes for code.
/// It takes the same lines for a list item's content once the first line starts such an item.
fn admonitions_as_lists(markdown: &str) -> String {
    let convert = |line: &str| {
        let start = line.trim_start_matches(' ');
        match start.split_once(' ') {
            Some(("!!!" | "???" | "???+" | "===" | "===!" | "===+", title)) if !title.trim().is_empty() => {
                format!("{}-   {}", &line[..line.len() - start.len()], title.trim_start())
            }
            _ => line.to_owned(),
        }
    };
    markdown.split_inclusive('\n').map(convert).collect()
}

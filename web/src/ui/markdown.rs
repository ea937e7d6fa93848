//! The Markdown of lessons. Lessons come from strangers, so this builds text nodes and a few fixed
//! elements, and never hands a string to the HTML parser. Images are not drawn: they would make a request.

use leptos::prelude::*;

use super::lua;

/// Emphasis inside a link inside bold text is as deep as prose goes.
const MAX_DEPTH: u8 = 4;
/// Each opening mark searches for its closing one; a bound keeps hostile text from freezing the page.
const MAX_SPAN_BYTES: usize = 2_000;

/// Paragraphs, headings, lists, quotes, tables and fenced code.
pub(crate) fn markdown(source: &str) -> AnyView {
    let lines: Vec<&str> = source.lines().collect();
    let mut rest = lines.as_slice();
    let mut blocks = Vec::new();
    while let Some(first) = rest.first() {
        let used = if first.trim().is_empty() {
            1
        } else {
            let (view, used) = block(rest);
            blocks.push(view);
            used
        };
        rest = rest.get(used..).unwrap_or_default();
    }
    view! { <div class="prose">{blocks}</div> }.into_any()
}

/// Code, bold, emphasis and links within one line of text.
pub(crate) fn inline_markdown(source: &str) -> Vec<AnyView> {
    spans(source, 0)
}

/// The block that `lines` starts with, and how many lines it takes.
fn block(lines: &[&str]) -> (AnyView, usize) {
    let first = lines[0].trim();
    let extent =
        |belongs: fn(&str) -> bool| 1 + lines[1..].iter().take_while(|line| belongs(line.trim())).count();

    if let Some(language) = first.strip_prefix("```") {
        let end = extent(|line| !line.starts_with("```"));
        let code = lines[1..end].join("\n");
        let code = if language.trim() == "lua" { lua::highlight(&code) } else { vec![code.into_any()] };
        (view! { <pre><code>{code}</code></pre> }.into_any(), end + 1)
    } else if let Some(title) = heading(first) {
        (view! { <p class="prose-heading">{inline_markdown(title)}</p> }.into_any(), 1)
    } else if first.starts_with('|') {
        let end = extent(|line| line.starts_with('|'));
        (table(&lines[..end]), end)
    } else if first.starts_with('>') {
        let end = extent(|line| line.starts_with('>'));
        let quoted: Vec<&str> = lines[..end].iter().map(|line| line.trim().trim_start_matches('>')).collect();
        (view! { <blockquote>{paragraph(&quoted)}</blockquote> }.into_any(), end)
    } else if list_item(first).is_some() {
        let end = extent(|line| list_item(line).is_some() || continues_text(line));
        (list(&lines[..end]), end)
    } else {
        let end = extent(continues_text);
        (view! { <p>{paragraph(&lines[..end])}</p> }.into_any(), end)
    }
}

fn continues_text(line: &str) -> bool {
    !(line.is_empty() || line.starts_with("```") || line.starts_with(['|', '>']))
        && heading(line).is_none()
        && list_item(line).is_none()
}

fn heading(line: &str) -> Option<&str> {
    line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')
}

fn list_item(line: &str) -> Option<&str> {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_number.len() < line.len() {
        after_number.strip_prefix(". ")
    } else {
        line.strip_prefix(['-', '*'])?.strip_prefix(' ')
    }
}

fn list(lines: &[&str]) -> AnyView {
    let mut items: Vec<Vec<&str>> = Vec::new();
    for line in lines {
        match (list_item(line.trim()), items.last_mut()) {
            (Some(text), _) => items.push(vec![text]),
            (None, Some(item)) => item.push(line),
            (None, None) => {}
        }
    }
    let items: Vec<AnyView> =
        items.iter().map(|item| view! { <li>{paragraph(item)}</li> }.into_any()).collect();
    if lines[0].trim().starts_with(['-', '*']) {
        view! { <ul>{items}</ul> }.into_any()
    } else {
        view! { <ol>{items}</ol> }.into_any()
    }
}

fn table(lines: &[&str]) -> AnyView {
    let mut rows = Vec::new();
    for line in lines.iter().filter(|line| !line.bytes().all(|byte| b"|-: ".contains(&byte))) {
        let is_header = rows.is_empty();
        let cell = |text: &str| {
            let text = inline_markdown(text.trim());
            if is_header {
                view! { <th>{text}</th> }.into_any()
            } else {
                view! { <td>{text}</td> }.into_any()
            }
        };
        let cells: Vec<AnyView> = line.trim().trim_matches('|').split('|').map(cell).collect();
        rows.push(view! { <tr>{cells}</tr> }.into_any());
    }
    view! { <table>{rows}</table> }.into_any()
}

/// Joins wrapped lines. Chinese has no spaces between words, so a break inside it leaves none.
fn paragraph(lines: &[&str]) -> Vec<AnyView> {
    let is_chinese = |c: char| c >= '\u{2e80}';
    let mut text = String::new();
    for line in lines.iter().map(|line| line.trim()) {
        if !(text.is_empty() || text.ends_with(is_chinese) && line.starts_with(is_chinese)) {
            text.push(' ');
        }
        text.push_str(line);
    }
    inline_markdown(&text)
}

fn spans(source: &str, depth: u8) -> Vec<AnyView> {
    let mut views = Vec::new();
    let mut plain = String::new();
    let mut rest = source;
    while let Some(next) = rest.chars().next() {
        let window = &rest[..rest.floor_char_boundary(MAX_SPAN_BYTES)];
        if let Some((view, used)) = span(window, depth) {
            views.push(std::mem::take(&mut plain).into_any());
            views.push(view);
            rest = &rest[used..];
        } else if next == '\\' && rest[1..].starts_with(|c: char| c.is_ascii_punctuation()) {
            plain.push_str(&rest[1..2]);
            rest = &rest[2..];
        } else {
            plain.push(next);
            rest = &rest[next.len_utf8()..];
        }
    }
    views.push(plain.into_any());
    views
}

/// The marked-up span that `text` starts with, and its length.
fn span(text: &str, depth: u8) -> Option<(AnyView, usize)> {
    let between = |mark: &str| {
        let (inner, _) = text.strip_prefix(mark)?.split_once(mark)?;
        let hugs_marks = !inner.starts_with(' ') && !inner.ends_with(' ');
        (!inner.is_empty() && (hugs_marks || mark.starts_with('`')))
            .then_some((inner, inner.len() + 2 * mark.len()))
    };
    if let Some((code, used)) = between("``").or_else(|| between("`")) {
        return Some((view! { <code>{code.to_owned()}</code> }.into_any(), used));
    }
    if depth >= MAX_DEPTH {
        return None;
    }
    if let Some((inner, used)) = between("**") {
        return Some((view! { <strong>{spans(inner, depth + 1)}</strong> }.into_any(), used));
    }
    if let Some((inner, used)) = between("*") {
        return Some((view! { <em>{spans(inner, depth + 1)}</em> }.into_any(), used));
    }
    let (label, after) = text.strip_prefix('[')?.split_once(']')?;
    let (address, _) = after.strip_prefix('(')?.split_once(')')?;
    let is_external = address.starts_with("https://") || address.starts_with("http://");
    (is_external || address.starts_with("#/")).then(|| {
        let link = view! {
            <a href=address.to_owned() target=if is_external { "_blank" } else { "_self" } rel="noopener noreferrer">
                {spans(label, depth + 1)}
            </a>
        };
        (link.into_any(), label.len() + address.len() + "[]()".len())
    })
}

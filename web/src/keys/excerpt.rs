//! Reading on where a card shows only part of something.

use leptos::prelude::*;
use redstep_protocol::{Excerpt, Request};

use crate::app::use_session;
use crate::ui::button;
use crate::ui::format::count;
use crate::ui::html::{div, nothing, slider, span};

/// Longer text scrolls in a box, so that its card stays small.
const LONG_BYTES: usize = 200;

/// What a pager's two buttons and its slider are called.
pub(super) struct Words {
    earlier: &'static str,
    later: &'static str,
    place: &'static str,
}

impl Words {
    pub(super) fn items() -> Self {
        Self {
            earlier: t!("Earlier items", "前面的元素"),
            later: t!("Later items", "后面的元素"),
            place: t!("Items on show", "显示的元素"),
        }
    }

    fn text() -> Self {
        Self {
            earlier: t!("Earlier text", "前面的内容"),
            later: t!("Later text", "后面的内容"),
            place: t!("Bytes on show", "显示的字节"),
        }
    }
}

/// `text`, and if it is only a part, the way to the rest.
pub(super) fn readable(text: &str, excerpt: Option<&Excerpt>) -> AnyView {
    let session = use_session();
    match excerpt.cloned() {
        None => boxed_if_long(text),
        Some(Excerpt { id, total, is_open: false, .. }) => {
            let open = move || session.send(Request::ScrollKey { id: id.clone(), first: 0 });
            let label = tf!("read on ({} bytes)", "继续查看（共 {} 字节）", count(total));
            vec![
                boxed_if_long(&[text, "… "].concat()),
                button(label, open).class("text-button read-on").view(),
            ]
            .into_any()
        }
        Some(excerpt) => vec![boxed_if_long(text), pager(Some(&excerpt), Words::text())].into_any(),
    }
}

fn boxed_if_long(text: &str) -> AnyView {
    let text = text.to_owned();
    if text.len() > LONG_BYTES {
        view! { <div class="excerpt" tabindex="0">{text}</div> }.into_any()
    } else {
        text.into_any()
    }
}

/// Moves through something that is longer than what is shown of it.
pub(super) fn pager(excerpt: Option<&Excerpt>, words: Words) -> AnyView {
    let session = use_session();
    let Some(Excerpt { id, first, count: shown, total, .. }) =
        excerpt.filter(|part| part.count < part.total).cloned()
    else {
        return nothing();
    };
    let last = total - shown;
    let seek = move |first: u32| session.send(Request::ScrollKey { id: id.clone(), first });
    let turn = |class, name: &'static str, to: u32| {
        let seek = seek.clone();
        button("", move || seek(to)).class(class).name(name).enabled(move || to != first).view()
    };
    let range = [count(first + 1), count(first + shown)].join("–");
    let parts = vec![
        turn("button small quiet icon-only icon shape-left", words.earlier, first.saturating_sub(shown)),
        slider(words.place.to_owned(), Memo::new(move |_| (first, last)), Box::new(seek.clone())),
        turn("button small quiet icon-only icon shape-forward", words.later, last.min(first + shown)),
        span("muted", &tf!("{range} of {}", "{range}，共 {}", count(total))),
    ];
    div("key-pager", parts)
}

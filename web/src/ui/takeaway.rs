//! Text to take out of the page. It can always be copied too, since in-app browsers drop downloads.

use leptos::html::Textarea;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::button;
use crate::app::use_session;

/// `text` in a field, with buttons that wait until there is any.
pub(crate) fn takeaway(
    title: &'static str,
    text: Signal<String>,
    file_name: Box<dyn Fn() -> String>,
) -> AnyView {
    let session = use_session();
    let field = NodeRef::<Textarea>::new();
    let select_all = move || field.get_untracked().iter().for_each(|field| field.select());
    let outcome = RwSignal::new("");
    let copy = move || {
        let copied = t!("✓ Copied", "✓ 已复制");
        let refused =
            t!("The browser refused. Select the text and copy it.", "浏览器不允许复制，请选中文字手动复制。");
        // On plain http, Safari copies only while something is selected.
        select_all();
        let (host, text) = (session.host(), text.get_untracked());
        spawn_local(
            async move { _ = outcome.try_set(if host.copy(&text).await { copied } else { refused }) },
        );
    };
    let is_ready = move || !text.read().is_empty();
    view! {
        <textarea
            class="field mono"
            readonly
            rows="3"
            aria-label=title
            node_ref=field
            prop:value=move || text.get()
            on:focus=move |_| select_all()
        ></textarea>
        <div class="row">
            {button(t!("Copy", "复制"), copy).name(tf!("Copy: {title}", "复制：{title}")).enabled(is_ready).view()}
            {button(t!("Download", "下载"), move || session.host().download(&file_name(), &text.read_untracked()))
                .name(tf!("Download: {title}", "下载：{title}"))
                .enabled(is_ready)
                .view()}
            <span class="muted" role="status">{move || outcome.get()}</span>
        </div>
    }
    .into_any()
}

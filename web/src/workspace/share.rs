//! Taking a run elsewhere: as a link, as commands for redis-cli, or as a lesson file.

use leptos::prelude::*;
use leptos::task::spawn_local;
use redstep_protocol::{Change, Format, Problem, Request};
use wasm_bindgen::JsCast;

use crate::app::use_session;
use crate::route::link_address;
use crate::session::Answer;
use crate::ui::{button, problem_list};

pub(super) fn share() -> AnyView {
    vec![
        export(
            Format::Link,
            t!("Link", "链接"),
            t!(
                "The link holds the whole run, code included. Nothing is sent to a server.",
                "整次运行连同代码都保存在链接里，不会上传到任何服务器。",
            ),
            "redstep-link.txt",
        ),
        export(
            Format::RedisCli,
            t!("Commands for redis-cli", "redis-cli 命令"),
            t!(
                "The steps so far, to try on a real server.",
                "到目前为止的所有步骤，可以拿到真正的 Redis 上试一试。"
            ),
            "redstep-commands.txt",
        ),
        export(
            Format::LessonFile,
            t!("Lesson file", "课程文件"),
            t!(
                "The current code, to open again or to give to redstep check.",
                "当前的代码，可以再次打开，也可以交给 redstep check 检查。"
            ),
            "lesson.toml",
        ),
    ]
    .into_any()
}

fn export(
    format: Format,
    title: &'static str,
    explanation: &'static str,
    file_name: &'static str,
) -> AnyView {
    let session = use_session();
    let text = RwSignal::new(String::new());
    let problems = RwSignal::new(Vec::<Problem>::new());
    session.ask(Request::Export(format), move |answer| match answer {
        Answer::Done(Some(Change::Exported(Format::Link, data))) => {
            text.set(session.host().site_address() + &link_address(&data));
        }
        Answer::Done(Some(Change::Exported(_, exported))) => text.set(exported),
        Answer::Refused(reasons) => problems.set(reasons),
        _ => {}
    });

    let outcome = RwSignal::new("");
    let copy = move || {
        let copied = t!("✓ Copied", "✓ 已复制");
        let refused =
            t!("The browser refused. Select the text and copy it.", "浏览器不允许复制，请选中文字手动复制。");
        let (host, text) = (session.host(), text.get());
        spawn_local(async move { outcome.set(if host.copy(&text).await { copied } else { refused }) });
    };
    let select_all = |event: web_sys::FocusEvent| {
        if let Some(field) = event.target() {
            field.unchecked_into::<web_sys::HtmlTextAreaElement>().select();
        }
    };
    let is_ready = move || !text.read().is_empty();
    view! {
        <section class="export stack">
            <div>
                <h3>{title}</h3>
                <p class="muted">{explanation}</p>
            </div>
            <div class="callout bad" hidden=move || problems.read().is_empty()>
                {move || problem_list(&problems.read()).into_any()}
            </div>
            <textarea class="field mono" readonly rows="3" aria-label=title prop:value=move || text.get() on:focus=select_all></textarea>
            <div class="row">
                {button(t!("Copy", "复制"), copy)
                    .class(if format == Format::Link { "button primary" } else { "button" })
                    .name(tf!("Copy: {title}", "复制：{title}"))
                    .enabled(is_ready)
                    .view()}
                {button(t!("Download", "下载"), move || session.host().download(file_name, &text.read()))
                    .name(tf!("Download: {title}", "下载：{title}"))
                    .enabled(is_ready)
                    .view()}
                <span class="muted" role="status">{move || outcome.get()}</span>
            </div>
        </section>
    }
    .into_any()
}

//! Taking a run elsewhere: as a link, as commands for redis-cli, or as a lesson file.

use leptos::prelude::*;
use redstep_protocol::{Change, Format, Problem, Request};

use crate::app::use_session;
use crate::route::link_address;
use crate::session::Answer;
use crate::ui::{problem_list, takeaway};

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

    view! {
        <section class="export stack">
            <div>
                <h3>{title}</h3>
                <p class="muted">{explanation}</p>
            </div>
            <div class="callout bad" hidden=move || problems.read().is_empty()>
                {move || problem_list(&problems.read()).into_any()}
            </div>
            {takeaway(title, text.into(), Box::new(move || file_name.to_owned()))}
        </section>
    }
    .into_any()
}

//! Saving one's work on an exercise for a teacher, as a file or as text.

use leptos::prelude::*;
use redstep_protocol::{Change, ExerciseKind, Format, Request};

use crate::app::use_session;
use crate::session::Answer;
use crate::storage::{NAME_KEY, Storage};
use crate::ui::html::{div, live, nothing, span};
use crate::ui::{boxed, button, modal, problem_list, takeaway, text_field};

pub(super) fn save_work_button() -> AnyView {
    let open = RwSignal::new(false);
    let title = t!("Save my work", "保存作业");
    vec![button(title, move || open.set(true)).view(), modal(open, "dialog", title, form)].into_any()
}

fn form() -> AnyView {
    let session = use_session();
    let name = RwSignal::new(Storage::Browser.read(NAME_KEY).unwrap_or_default());
    let student = Memo::new(move |_| name.read().trim().to_owned());
    Effect::new(move || Storage::Browser.remember(NAME_KEY, &student.read()));
    let (work, problems) = (RwSignal::new(String::new()), RwSignal::new(Vec::new()));
    session.ask(Request::Export(Format::Work), move |answer| match answer {
        Answer::Done(Some(Change::Exported(_, exported))) => _ = work.try_set(exported),
        Answer::Refused(reasons) => _ = problems.try_set(reasons),
        _ => {}
    });
    let signed = Signal::derive(move || match (work.read(), student.read()) {
        (work, student) if work.is_empty() || student.is_empty() => String::new(),
        (work, student) => format!("{}student {}\n", *work, *student),
    });
    let file_name = move || {
        let choices = session.choices.read_untracked();
        format!("{}-{}.redstep", student.get_untracked(), choices.name.rsplit('/').next().unwrap_or_default())
    };
    let explanation = t!(
        "Enter your name, then give your teacher the file, or send them the text if downloads do not work here. Drop the file on this page to open it again.",
        "填写姓名后，把文件交给老师；如果这里无法下载，就复制文字发给老师。把文件拖回这个页面，就能再次打开。",
    );
    let parts = vec![
        span("muted", explanation),
        live(untouched_warning),
        live(move || boxed("callout bad", problem_list(&problems.read()))),
        text_field(t!("Your name", "你的姓名"), name),
        takeaway(t!("My answer", "我的答案"), signed, Box::new(file_name)),
    ];
    div("stack", parts)
}

/// An answer that was typed in another tab is not the one that is handed in.
fn untouched_warning() -> AnyView {
    let session = use_session();
    let kind = session.outline.read().as_ref().and_then(|outline| Some(outline.exercise.as_ref()?.kind));
    let choices = session.choices.read();
    if kind != Some(ExerciseKind::Fix) || !choices.in_exercise || choices.edited {
        return nothing();
    }
    span(
        "callout warn",
        t!(
            "You have not changed the code on show. Only what you wrote under “Your fix” is handed in.",
            "当前显示的代码还没有改动过。交上去的只有你在“你的修改”里写的内容。",
        ),
    )
}

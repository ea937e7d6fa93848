//! Saving one's work on an exercise as a file for a teacher.

use leptos::prelude::*;
use redstep_protocol::{Change, Format, Request};

use crate::app::use_session;
use crate::session::{Answer, Notice, Topic};
use crate::storage::Storage;
use crate::ui::{button, modal};

const NAME_KEY: &str = "student";

pub(super) fn save_work_button() -> AnyView {
    let open = RwSignal::new(false);
    let title = t!("Save my work", "保存作业");
    vec![button(title, move || open.set(true)).view(), modal(open, "dialog", title, form)].into_any()
}

fn form() -> AnyView {
    let session = use_session();
    let name = RwSignal::new(Storage::Browser.read(NAME_KEY).unwrap_or_default());
    let save = move || {
        let student = name.read().trim().to_owned();
        Storage::Browser.remember(NAME_KEY, &student);
        let lesson = session.choices.read().name.rsplit('/').next().unwrap_or_default().to_owned();
        session.ask(Request::Export(Format::Work), move |answer| match answer {
            Answer::Done(Some(Change::Exported(_, work))) => {
                let file_name = format!("{student}-{lesson}.redstep");
                session.host().download(&file_name, &format!("{work}student {student}\n"));
            }
            Answer::Refused(problems) => {
                problems
                    .into_iter()
                    .for_each(|problem| session.notify(Notice::new(Topic::Information, problem.message)));
            }
            _ => {}
        });
    };
    view! {
        <div class="stack">
            <p class="muted">
                {t!(
                    "This saves your answer to the exercise as a small file to give to your teacher. Drop the file on this page to open it again.",
                    "把这道练习的答案保存成一个小文件，交给老师。把文件拖回这个页面，就能再次打开。",
                )}
            </p>
            <label class="row">
                {t!("Your name", "你的姓名")}
                <input class="field spacer" prop:value=move || name.get() on:input=move |event| name.set(event_target_value(&event)) />
            </label>
            <div class="row">
                {button(t!("Download", "下载"), save).class("button primary").enabled(move || !name.read().trim().is_empty()).view()}
            </div>
        </div>
    }
    .into_any()
}

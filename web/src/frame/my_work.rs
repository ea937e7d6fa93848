//! The page for all of one person's work: taking it elsewhere, bringing it back, and sharing a computer.

use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;
use redstep_protocol::Text;
use redstep_protocol::limits::SAVED_BYTES;
use wasm_bindgen_futures::JsFuture;

use crate::app::use_app;
use crate::i18n::say;
use crate::route::HOME_ADDRESS;
use crate::storage::{self, NAME_KEY, Person, Storage, backup};
use crate::ui::html::{div, live, nothing, span};
use crate::ui::{as_typed, button, takeaway, text_field};

/// `incoming` is the text to import, which a dropped file may have filled in.
pub(super) fn my_work(incoming: RwSignal<String>) -> AnyView {
    let title = view! { <h1 class="home-heading">{t!("My work", "我的内容")}</h1> }.into_any();
    let revision = RwSignal::new(());
    let export = live(move || {
        revision.track();
        untrack(export)
    });
    div("teacher stack", vec![title, export, import(incoming, revision), people()])
}

fn section(title: &'static str, explanation: &'static str, content: Vec<AnyView>) -> AnyView {
    view! {
        <section class="card stack"><h2 class="dialog-title">{title}</h2><p class="muted">{explanation}</p>{content}</section>
    }
    .into_any()
}

fn export() -> AnyView {
    let (host, text) = (use_app().session.host(), RwSignal::new(String::new()));
    spawn_local(async move { _ = text.try_set(backup::export(&host).await.unwrap_or_default()) });
    section(
        t!("Export all my work", "导出我的全部内容"),
        t!(
            "Your runs, code, progress and lesson files are only in this browser, which may delete them: Safari does after seven days without a visit. Keep this backup as a file, or copy it into a note or a chat. It is empty until you have some work.",
            "你的运行记录、代码、进度和课程文件只保存在这个浏览器里，而浏览器可能会清除它们，比如 Safari 在七天未访问后就会清除。请把这份备份下载成文件，或复制到笔记、聊天里。还没有任何内容时，备份是空的。",
        ),
        vec![takeaway(t!("Backup", "备份"), text.into(), Box::new(|| "redstep-backup.txt".to_owned()))],
    )
}

fn import(text: RwSignal<String>, revision: RwSignal<()>) -> AnyView {
    let app = use_app();
    let outcome = RwSignal::new(None::<Result<usize, Text>>);
    let run = move || {
        let (host, backup) = (app.session.host(), text.get_untracked());
        spawn_local(async move {
            outcome.try_set(Some(backup::import(&host, &backup).await));
            revision.try_set(());
            app.load_course();
        });
    };
    let picker = NodeRef::<Input>::new();
    let read_file = move |_| {
        let Some(input) = picker.get_untracked() else { return };
        let file =
            input.files().and_then(|files| files.get(0)?.slice_with_i32_and_i32(0, SAVED_BYTES as i32).ok());
        input.set_value("");
        let Some(file) = file else { return };
        spawn_local(async move {
            let contents = JsFuture::from(file.text()).await.ok().and_then(|contents| contents.as_string());
            if text.try_set(contents.unwrap_or_default()).is_none() {
                run();
            }
        });
    };
    let report = live(move || match outcome.get() {
        None => nothing(),
        Some(Ok(pages)) => span(
            "callout good",
            &tf!("✓ Imported. Pages with work: {pages}.", "✓ 已导入，共 {pages} 个页面的内容。"),
        ),
        Some(Err(reason)) => span("callout bad", &say(&reason)),
    });
    let content = view! {
        <textarea
            class="field mono"
            rows="3"
            aria-label=t!("Backup to import", "要导入的备份")
            {..as_typed()}
            prop:value=move || text.get()
            on:input=move |event| text.set(event_target_value(&event))
        ></textarea>
        <div class="row">
            {button(t!("Import", "导入"), run).class("button primary").enabled(move || !text.read().trim().is_empty()).view()}
            {button(t!("Import a file…", "从文件导入…"), move || picker.get_untracked().iter().for_each(|input| input.click())).view()}
            <input type="file" hidden node_ref=picker on:change=read_file />
        </div>
        <div class="stack" role="status">{report}</div>
    };
    section(
        t!("Import", "导入"),
        t!(
            "Paste a backup, or choose its file. Where you have other work on the same page, that stays under “Earlier versions” there.",
            "粘贴一份备份，或选择备份文件。如果同一个页面上已有别的内容，它会保留在那个页面的“以前的版本”里。",
        ),
        vec![content.into_any()],
    )
}

fn people() -> AnyView {
    let people = storage::people();
    let newcomer = people.last().map_or(0, |last| last.number.saturating_add(1));
    let failed = RwSignal::new(false);
    let new_name = RwSignal::new(String::new());
    let become_person = move |number, name: &str| match storage::choose_person(number, name) {
        Ok(()) => start_again(),
        Err(_) => failed.set(true),
    };
    let row = |Person { number, name, is_current }| {
        if is_current {
            return name_field(name);
        }
        let name = if name.is_empty() { tf!("Person {}", "用户 {}", u64::from(number) + 1) } else { name };
        div(
            "row",
            vec![
                button(tf!("Go on as {name}", "以“{name}”的身份继续"), move || {
                    become_person(number, "")
                })
                .view(),
            ],
        )
    };
    let delete = || {
        let question = t!(
            "Delete all of your work from this browser, for good?",
            "要从这个浏览器里永久删除你的全部内容吗？"
        );
        if window().confirm_with_message(question) == Ok(true) {
            storage::delete_own_work();
            start_again();
        }
    };
    let start = move || become_person(newcomer, new_name.get_untracked().trim());
    let actions = [
        text_field(t!("Name of someone new", "新用户的姓名"), new_name),
        div(
            "row",
            vec![
                button(t!("Start as someone new", "以新用户身份开始"), start).class("button primary").view(),
                button(t!("Delete my work from this browser", "从这个浏览器删除我的内容"), delete).view(),
            ],
        ),
    ];
    let failure = live(move || {
        let reason = t!("The browser's storage is full or blocked.", "浏览器存储空间已满或被禁用。");
        if failed.get() { span("callout bad", reason) } else { nothing() }
    });
    section(
        t!("On a shared computer", "在公用电脑上"),
        t!(
            "Each person has work and progress of their own. There are no passwords, so export your work and delete it if others must not see it.",
            "每个人都有自己的内容和进度。这里没有密码，如果不想让别人看到，请先导出，再删除。",
        ),
        people.into_iter().map(row).chain(actions).chain([failure]).collect(),
    )
}

fn name_field(name: String) -> AnyView {
    let name = RwSignal::new(name);
    Effect::new(move |seen: Option<()>| {
        let name = name.read();
        seen.inspect(|()| Storage::Browser.remember(NAME_KEY, name.trim()));
    });
    text_field(t!("The work on show belongs to", "当前的内容属于"), name)
}

/// Nothing that the page holds in memory may pass to the next person.
fn start_again() {
    let location = window().location();
    _ = location.set_hash(HOME_ADDRESS);
    _ = location.reload();
}

//! Editing the code: client programs, scripts, properties and the setup.

mod code;
mod draft;
mod fields;
mod servers;

use std::sync::Arc;

use leptos::prelude::*;
use redstep_protocol::{Change, Format, Mistake, Part, Request};

use crate::app::{Place, use_app};
use crate::i18n::say;
use crate::session::Answer;
use crate::ui::html::{div, live, nothing, span};
use crate::ui::{boxed, button, indexed, lua, names, problem_list, select};
use draft::Draft;
pub(crate) use draft::add_script;

#[component]
pub(crate) fn Editor() -> impl IntoView {
    let app = use_app();
    let draft = Draft::new();
    let close = move || {
        draft.send();
        app.editing.set(None);
    };
    // Keyed by the part, so that its fields are made afresh for another part but not for each key press.
    let key = Memo::new(move |_| {
        let key = match draft.part() {
            Part::Setup => 0,
            Part::Script(index) => 4 * index + 1,
            Part::Program(index) => 4 * index + 2,
            Part::Property(index) => 4 * index + 3,
        };
        key..key + 1
    });
    let is_locked = Memo::new(move |_| app.session.choices.read().locked.contains(&draft.part()));
    let is_given = Memo::new(move |_| app.session.choices.read().given.contains(&draft.part()));
    let details = move |_| {
        live(move || {
            let (is_given, is_locked) = (is_given.get(), is_locked.get());
            untrack(|| details(draft, draft.part(), is_given, is_locked))
        })
    };
    let details = indexed(key, Arc::new(details));
    let done =
        button(t!("Done", "完成"), close).class("button small primary").name(t!("Done editing", "完成编辑"));
    // The workspace takes these keys next, and checks the code.
    let send_on_shortcut = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
            draft.send();
        }
    };
    view! {
        // Whatever is pressed next, such as Step or Find a race, must meet the code as it now is.
        <section class="editor card" aria-label=t!("Editor", "编辑器") on:focusout=move |_| draft.send() on:keydown=send_on_shortcut>
            {div("editor-head", vec![live(move || parts(draft)), done.view()])}
            {details}
            <div class="editor-source" hidden=move || is_locked.get()>{code::code(draft)}</div>
            {live(move || if is_locked.get() { locked_code(draft) } else { nothing() })}
            <div class="editor-problems" role="status">{live(move || problems(draft))}</div>
            {live(move || actions(draft))}
        </section>
    }
}

fn part_name(draft: Draft, part: Part) -> String {
    let model = draft.model.read();
    let name = match part {
        Part::Setup => Some(t!("Setup", "初始化").to_owned()),
        Part::Script(index) => {
            model.scripts.get(index as usize).map(|script| [&script.name, ".lua"].concat())
        }
        Part::Program(index) => {
            model.programs.get(index as usize).map(|program| names::translated(&program.name))
        }
        Part::Property(index) => model.properties.get(index as usize).map(|property| say(&property.name)),
    };
    name.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| t!("(no name)", "（未命名）").to_owned())
}

/// A button for each part, by kind, and one to add another of that kind.
fn parts(draft: Draft) -> AnyView {
    let app = use_app();
    let (model, errors) = (draft.model.read(), draft.errors());
    let choose = |part: Part| {
        let has_error = errors.iter().any(|error| error.part == part);
        let label = [if has_error { "✗ " } else { "" }, &part_name(draft, part)].concat();
        button(label, move || app.editing.set(Some(part)))
            .class(if has_error { "button small part faulty" } else { "button small part" })
            .pressed(move || draft.part() == part)
            .view()
    };
    let choices = app.session.choices.read();
    let group = |title, add: &'static str, count: usize, part: fn(u32) -> Part| {
        let open = (0..count as u32).map(part).filter(|part| !choices.locked.contains(part));
        let mut buttons: Vec<AnyView> = open.map(choose).collect();
        // An exercise is judged with the lesson's own clients and properties.
        if !choices.in_exercise || part(0) == Part::Script(0) && app.has_fix_to_check() {
            buttons.push(
                button("+", move || draft.add(part(0))).class("button small icon-only").name(add).view(),
            );
        }
        if !buttons.is_empty() {
            buttons.insert(0, span("eyebrow", title));
        }
        boxed("row", buttons)
    };
    let groups = vec![
        if choices.in_exercise { nothing() } else { choose(Part::Setup) },
        group(t!("Clients", "客户端"), t!("Add a client", "添加客户端"), model.programs.len(), Part::Program),
        group(t!("Scripts", "脚本"), t!("Add a script", "添加脚本"), model.scripts.len(), Part::Script),
        group(
            t!("Properties", "性质"),
            t!("Add a property", "添加性质"),
            model.properties.len(),
            Part::Property,
        ),
        if choices.in_exercise { locked_parts(draft, choices.locked.clone()) } else { nothing() },
    ];
    div("editor-parts", groups)
}

/// A list of the parts that can be read but not changed.
fn locked_parts(draft: Draft, parts: Vec<Part>) -> AnyView {
    let app = use_app();
    let mut options = vec![t!("Read the rest…", "查看其余代码……").to_owned()];
    options.extend(parts.iter().map(|part| part_name(draft, *part)));
    let shown = parts.iter().position(|part| *part == draft.part()).map_or(0, |index| index + 1);
    let choose = move |option: usize| match option.checked_sub(1) {
        Some(index) => app.editing.set(parts.get(index).copied()),
        None => app.edit_code(),
    };
    select(t!("Code that the exercise fixes", "练习中不能修改的代码"), options, shown, Box::new(choose))
}

fn locked_code(draft: Draft) -> AnyView {
    let listing = lua::numbered(&draft.source());
    view! { <div class="editor-locked" tabindex="0">{listing}</div> }.into_any()
}

/// The part's fields and buttons, and a line on what its code can use.
fn details(draft: Draft, part: Part, is_given: bool, is_locked: bool) -> AnyView {
    let app = use_app();
    let mut row = if is_given { Vec::new() } else { fields::fields(draft, part) };
    if let Part::Script(_) = part {
        let suggest = move || app.consoles.suggest(format!("redis-cli --eval {} ", part_name(draft, part)));
        let tip = t!(
            "Then type its keys, a comma between spaces, and its arguments",
            "接着输入键名、两侧带空格的逗号，以及参数"
        );
        row.push(button(t!("Run in console", "在控制台运行"), suggest).class("button small").tip(tip).view());
    }
    if part != Part::Setup && !is_given {
        row.push(button(t!("Remove", "移除"), move || draft.remove()).class("button small").view());
    }
    let guidance = match part {
        _ if is_locked => t!(
            "This is part of the task, so it can be read but not changed.",
            "这部分属于题目，只能查看，不能修改。"
        ),
        Part::Setup => t!(
            "Redis commands, one a line, that run before the first step.",
            "第一步之前执行的 Redis 命令，每行一条。"
        ),
        Part::Script(_) => t!(
            "Runs inside Redis, all at once, with KEYS, ARGV and redis.call. Clients send it with client:eval(scripts.NAME, …).",
            "在 Redis 内部一次执行完，可用 KEYS、ARGV 和 redis.call。客户端用 client:eval(scripts.名称, …) 调用它。",
        ),
        Part::Program(_) => t!(
            "Lua. Each command, such as client:get(\"k\"), is one step. There are also sleep, now, record and print.",
            "Lua 程序。每条命令（如 client:get(\"k\")）算一步，还可以用 sleep、now、record 和 print。",
        ),
        Part::Property(_) => t!(
            "Lua that returns true while all is well. It reads keys with redis.call, and recorded facts with count.",
            "一切正常时应返回 true 的 Lua 代码。用 redis.call 读取键，用 count 统计记录下的事实。",
        ),
    };
    let servers = if part == Part::Setup && !is_given { servers::section(draft) } else { nothing() };
    div("editor-details", vec![boxed("row", row), servers, span("muted", guidance)])
}

/// Errors that have no line in the code on show.
fn problems(draft: Draft) -> AnyView {
    let app = use_app();
    let shown = draft.part();
    let mut rows = problem_list(&draft.refusal.read());
    for Mistake { part, problem } in draft.errors() {
        let mut row = problem_list(std::slice::from_ref(&problem));
        if part != shown {
            row.insert(
                0,
                button(part_name(draft, part), move || app.editing.set(Some(part)))
                    .class("button small")
                    .view(),
            );
        }
        // What is marked in the code is still announced.
        rows.push(div(if part == shown && problem.line > 0 { "visually-hidden" } else { "row" }, row));
    }
    rows.into_any()
}

fn actions(draft: Draft) -> AnyView {
    let app = use_app();
    let session = app.session;
    let save = move || {
        draft.send();
        session.ask(Request::Export(Format::LessonFile), move |answer| match answer {
            Answer::Done(Some(Change::Exported(_, text))) => session.host().download("my-lesson.toml", &text),
            Answer::Refused(problems) => session.report(problems),
            _ => {}
        });
    };
    let is_edited_lesson = session.choices.read().edited && session.outline.read().is_some();
    let recover = match (draft.can_undo.get(), is_edited_lesson) {
        (true, _) => button(t!("Undo", "撤销"), move || draft.undo()).class("button small").view(),
        (false, true) => {
            button(t!("Discard my edits", "放弃修改"), move || draft.revert()).class("button small").view()
        }
        (false, false) => nothing(),
    };
    let parts = vec![
        span(
            "muted spacer",
            t!("Changes apply as you type, and restart the run.", "修改即时生效，并从头开始运行。"),
        ),
        recover,
        if app.has_fix_to_check() {
            let check = move || app.act(Request::CheckExercise, Place::Judgement);
            button(t!("Check (Ctrl-Enter)", "检查（Ctrl-Enter）"), check).class("button small primary").view()
        } else {
            button(t!("Save as lesson file", "保存为课程文件"), save).class("button small").view()
        },
    ];
    div("row editor-actions", parts)
}

//! The bar along the top.

use leptos::html::Details;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::home::{chapter_title, chapters, progress_mark};
use crate::app::{Layout, Theme, use_app};
use crate::i18n::{Language, say};
use crate::route::{HOME_ADDRESS, MY_WORK_ADDRESS, SANDBOX_ADDRESS, TEACHER_ADDRESS, lesson_address};
use crate::session::Phase;
use crate::ui::button;
use crate::ui::html::{div, span};
use crate::workspace::{run_buttons, title};

#[component]
pub(super) fn Header() -> impl IntoView {
    let app = use_app();
    let is_open = move || *app.session.phase.read() == Phase::Open;
    let is_site = app.layout == Layout::Site;
    view! {
        <header class="header">
            {if is_site {
                view! { <a class="brand" href=HOME_ADDRESS>"Redstep"</a> <LessonMenu /> }.into_any()
            } else {
                view! { <span class="brand">"Redstep"</span> }.into_any()
            }}
            <span class="header-title">{move || if is_open() { title() } else { String::new() }}</span>
            <div class="row header-run">{move || if is_open() { run_buttons() } else { ().into_any() }}</div>
            {is_site.then(preferences)}
        </header>
    }
}

fn preferences() -> AnyView {
    let app = use_app();
    let other = if Language::current() == Language::English { Language::Chinese } else { Language::English };
    view! {
        <div class="row">
            <span lang=other.tag()>{button(other.pick("English", "中文"), move || app.switch_language()).view()}</span>
            {button("A+", move || app.switch_text_size())
                .class("button icon-only wide-only")
                .name(t!("A+ Larger text", "A+ 大号文字"))
                .pressed(move || app.large.get())
                .view()}
            {button("◐", move || app.switch_theme())
                .class("button icon-only")
                .name(t!("Dark theme", "深色主题"))
                .pressed(move || app.shown_theme() == Theme::Dark)
                .view()}
        </div>
    }
    .into_any()
}

#[component]
fn LessonMenu() -> impl IntoView {
    let app = use_app();
    let menu = NodeRef::<Details>::new();
    let open = RwSignal::new(false);
    let close = move || menu.get_untracked().inspect(|menu| menu.set_open(false));
    let close_on_escape = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Escape"
            && let Some(summary) = close().and_then(|menu| menu.first_element_child())
        {
            _ = summary.unchecked_into::<web_sys::HtmlElement>().focus();
        }
    };
    let close_on_leaving = move |event: web_sys::FocusEvent| {
        if let (Some(menu), Some(next)) = (menu.get_untracked(), event.related_target())
            && !menu.contains(next.dyn_ref())
        {
            close();
        }
    };
    let items = move || {
        // Progress is read from storage, so look again each time that the menu opens.
        open.track();
        let current = app.session.choices.read_untracked().name.clone();
        let is_open = *app.session.phase.read_untracked() == Phase::Open;
        let item = |(index, entry): (usize, &crate::host::Entry)| {
            view! {
                <a href=lesson_address(&entry.name) aria-current=(is_open && entry.name == current).then_some("page")>
                    <span class="menu-number">{(index + 1).to_string()}</span>
                    <span class="spacer">{say(&entry.title)}</span>
                    {progress_mark(&entry.name)}
                </a>
            }
            .into_any()
        };
        let course = app.course.read();
        let chapter = |lessons: Vec<(usize, &crate::host::Entry)>| {
            let title = span("eyebrow menu-chapter", &chapter_title(lessons[0].1));
            div("menu-group", [title].into_iter().chain(lessons.into_iter().map(item)).collect())
        };
        div(
            "menu-chapters",
            chapters(course.as_deref().unwrap_or_default()).into_iter().map(chapter).collect(),
        )
    };
    view! {
        <details
            class="menu"
            node_ref=menu
            on:toggle=move |_| open.set(menu.get_untracked().is_some_and(|menu| menu.open()))
            on:keydown=close_on_escape
            on:focusout=close_on_leaving
        >
            <summary class="button icon-after shape-down">{t!("Lessons", "课程")}</summary>
            <nav class="menu-list card" aria-label=t!("Lessons", "课程") on:click=move |_| _ = close()>
                {items}
                <a class="menu-sandbox" href=SANDBOX_ADDRESS>{t!("Sandbox", "沙盒")}</a>
                <a href=MY_WORK_ADDRESS>{t!("My work", "我的内容")}</a>
                <a href=TEACHER_ADDRESS>{t!("For teachers", "教师工具")}</a>
            </nav>
        </details>
    }
}

//! The home page: the idea at a glance, and the course.

use leptos::prelude::*;
use redstep_protocol::{Actor, Arrow, Step, StepKind};

use crate::app::use_app;
use crate::host::Entry;
use crate::i18n::say;
use crate::progress::Progress;
use crate::route::{MY_WORK_ADDRESS, SANDBOX_ADDRESS, TEACHER_ADDRESS, lesson_address};
use crate::ui::html::{div, span};
use crate::ui::markdown::inline_markdown;
use crate::ui::{boxed, button, chip};
use crate::workspace::still_diagram;

#[component]
pub(super) fn Home() -> impl IntoView {
    view! {
        <div class="home">
            <section class="hero">
                <div class="stack">
                    <h1>{t!("Redis, one step at a time", "一步一步看懂 Redis")}</h1>
                    <p class="hero-lead">
                        {t!(
                            "You decide which client runs next and when time moves. Watch a race happen, fix the code, and let the race finder try every schedule.",
                            "下一个运行哪个客户端、时间何时前进，都由你决定。亲眼看到竞态发生，动手修复代码，再让竞态查找器把每一种执行顺序都试一遍。",
                        )}
                    </p>
                    <div class="row hero-actions">
                        {move || start_link()}
                        <a class="button" href=SANDBOX_ADDRESS>{t!("Open the sandbox", "打开沙盒")}</a>
                    </div>
                    <p class="muted">
                        {t!("Nothing to install. Everything runs in this tab.", "无需安装，一切都在这个标签页里运行。")}
                    </p>
                </div>
                {illustration()}
            </section>
            <section class="stack">
                <h2 class="home-heading">{t!("The course", "课程")}</h2>
                {move || course()}
            </section>
            <section class="stack">
                <h2 class="home-heading">{t!("In a classroom", "在课堂上使用")}</h2>
                <p class="muted">
                    {t!(
                        "Write your own lessons, hand them out as one file that needs no network, and grade the answers.",
                        "编写自己的课程，打包成一个无需联网的文件发给学生，再批改他们的作业。",
                    )}
                </p>
                <div class="row">
                    <a class="button" href=TEACHER_ADDRESS>{t!("For teachers", "教师工具")}</a>
                    <a class="button" href=MY_WORK_ADDRESS>{t!("Back up my work, or start as someone new", "备份我的内容，或以新用户身份开始")}</a>
                    <a class="button" href="redstep.html" download="redstep.html" hidden=!use_app().session.host().offers_download()>
                        {t!("Download the course as one file", "下载单文件版课程")}
                    </a>
                </div>
            </section>
            <footer class="home-footer muted">
                {t!(
                    "Redstep is an independent, Redis-compatible engine for learning. It is not affiliated with Redis Ltd.",
                    "Redstep 是一个用于学习的独立项目，兼容 Redis，与 Redis Ltd. 没有关联。",
                )}
            </footer>
        </div>
    }
}

/// Leads to the next lesson that is not finished.
fn start_link() -> AnyView {
    let course = use_app().course.get().unwrap_or_default();
    let Some(first) = course.first() else { return ().into_any() };
    // A reader who began at a later chapter goes on from there.
    let progress: Vec<Progress> = course.iter().map(|entry| Progress::of(&entry.name)).collect();
    let furthest = progress.iter().rposition(|progress| *progress != Progress::New);
    let mut ahead = (0..course.len()).cycle().skip(furthest.unwrap_or(0)).take(course.len());
    let (entry, label) = match (furthest, ahead.find(|index| progress[*index] != Progress::Done)) {
        (None, _) => (first, t!("Start the first lesson →", "开始第一课 →").to_owned()),
        (_, Some(next)) => (&course[next], tf!("Continue: {} →", "继续：{} →", say(&course[next].title))),
        (_, None) => {
            return span(
                "course-finished callout good",
                t!("✓ You have finished the course.", "✓ 你已学完全部课程。"),
            );
        }
    };
    view! { <a class="button primary" href=lesson_address(&entry.name)>{label}</a> }.into_any()
}

fn illustration() -> AnyView {
    let exchanges = [
        (0, "GET stock", "\"1\""),
        (1, "GET stock", "\"1\""),
        (0, "DECR stock", "0"),
        (1, "DECR stock", "-1"),
    ];
    let steps = exchanges.map(|(client, command, reply)| Step {
        actor: Some(Actor::Client(client)),
        kind: StepKind::Command,
        label: command.to_owned(),
        arrows: vec![Arrow {
            to: Actor::Client(client),
            label: reply.to_owned(),
            server: 0,
            error: false,
            push: false,
            lost: false,
        }],
        broke: reply == "-1",
        ..Step::default()
    });
    view! {
        <figure class="hero-figure card">
            {still_diagram(&[t!("Buyer A", "买家 A"), t!("Buyer B", "买家 B")], &steps)}
            <figcaption class="callout bad">
                <strong>{t!("✗ One item, sold twice. ", "✗ 一件商品卖了两次。")}</strong>
                {t!("Both buyers looked before either one bought.", "两位买家都在对方下单之前查看了库存。")}
            </figcaption>
        </figure>
    }
    .into_any()
}

fn course() -> AnyView {
    let app = use_app();
    match &*app.course.read() {
        Ok(entries) => {
            let chapters = chapters(entries);
            let links = chapters.iter().filter(|_| chapters.len() > 1).map(|lessons| {
                let (_, first) = lessons[0];
                view! { <a class="button small" href=lesson_address(&first.name)>{chapter_title(first)}</a> }.into_any()
            });
            let mut links: Vec<AnyView> = links.collect();
            if !links.is_empty() {
                links.insert(0, span("muted", t!("Know some Redis already? Start at", "已经用过 Redis？可以直接从这里开始：")));
            }
            let sections = chapters.iter().map(|lessons| chapter(lessons));
            div("chapters", [boxed("row chapter-links", links)].into_iter().chain(sections).collect())
        }
        Err(reason) => view! {
            <div class="callout bad row" role="alert">
                {tf!("The list of lessons could not be downloaded. ({reason})", "课程列表下载失败。（{reason}）")}
                {button(t!("Try again", "重试"), move || app.load_course()).view()}
            </div>
        }
        .into_any(),
    }
}

/// The lessons that share each topic, with their places in the course.
pub(super) fn chapters(entries: &[Entry]) -> Vec<Vec<(usize, &Entry)>> {
    let mut chapters = Vec::<Vec<(usize, &Entry)>>::new();
    for (index, entry) in entries.iter().enumerate() {
        match chapters.iter_mut().find(|lessons| lessons[0].1.topic.en == entry.topic.en) {
            Some(lessons) => lessons.push((index, entry)),
            None => chapters.push(vec![(index, entry)]),
        }
    }
    chapters
}

pub(super) fn chapter_title(lesson: &Entry) -> String {
    if lesson.topic.en.is_empty() { t!("Lessons", "课程").to_owned() } else { say(&lesson.topic) }
}

fn chapter(lessons: &[(usize, &Entry)]) -> AnyView {
    let done = lessons.iter().filter(|(_, entry)| Progress::of(&entry.name) == Progress::Done).count();
    let standing = match (done, lessons.len()) {
        (0, 1) => t!("1 lesson", "共 1 课").to_owned(),
        (0, all) => tf!("{all} lessons", "共 {all} 课"),
        (_, all) => tf!("{done} of {all} done", "已完成 {done}/{all}"),
    };
    let cards: Vec<AnyView> = lessons.iter().copied().map(lesson_card).collect();
    view! {
        <section class="chapter">
            <div>
                <h3 class="chapter-title">{chapter_title(lessons[0].1)}</h3>
                {span("muted", &standing)}
            </div>
            <ol class="course">{cards}</ol>
        </section>
    }
    .into_any()
}

fn lesson_card((index, entry): (usize, &Entry)) -> AnyView {
    view! {
        <li>
            <a class="course-card card" href=lesson_address(&entry.name)>
                <span class="course-head">
                    <span class="course-number">{(index + 1).to_string()}</span>
                    <strong class="course-title spacer">{say(&entry.title)}</strong>
                    {progress_mark(&entry.name)}
                </span>
                <span class="muted">{inline_markdown(&say(&entry.summary))}</span>
            </a>
        </li>
    }
    .into_any()
}

pub(super) fn progress_mark(lesson: &str) -> AnyView {
    match Progress::of(lesson) {
        Progress::New => ().into_any(),
        Progress::Started => chip("info", t!("started", "学习中").to_owned()),
        Progress::Done => chip("good", t!("✓ done", "✓ 已完成").to_owned()),
    }
}

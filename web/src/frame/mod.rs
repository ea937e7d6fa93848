//! What surrounds a run: the header, the home page, notices, and the choice between them.

mod example;
mod header;
mod home;
mod my_work;
mod notices;
mod reading;
mod site;
mod versions;

use leptos::prelude::*;

use crate::app::{Layout, use_app, use_session};
use crate::route::HOME_ADDRESS;
use crate::session::Phase;
use crate::ui::focus::keep_focus_within;
use crate::ui::{button, problem_list};
use crate::workspace::Workspace;
use header::Header;
use notices::Notices;

#[component]
pub(crate) fn Frame() -> impl IntoView {
    let app = use_app();
    let route = (app.layout == Layout::Site).then(site::follow_address);
    let class = move || match app.layout {
        Layout::Site if app.large.get() => "redstep site large",
        Layout::Site => "redstep site",
        Layout::Lesson => "redstep embedded",
        Layout::Console => "redstep embedded console-only",
    };
    let content = move || {
        app.language.track();
        untrack(|| match route {
            Some(route) => site::site(route),
            None if app.layout == Layout::Console => view! {
                {example::example()}
                <Notices />
            }
            .into_any(),
            None => view! {
                <Header />
                <div class="content">{when_open(|| Workspace().into_any())}</div>
                <Notices />
            }
            .into_any(),
        })
    };
    let root = NodeRef::new();
    keep_focus_within(root);
    view! {
        <div class=class node_ref=root data-theme=move || app.shown_theme().name() lang=move || app.language.get().tag()>
            {content}
        </div>
    }
}

/// `content` once the session is open; until then, how the opening goes.
fn when_open(content: fn() -> AnyView) -> AnyView {
    let session = use_session();
    (move || match session.phase.get() {
        Phase::Open => untrack(content),
        Phase::Closed | Phase::Loading => view! {
            <div class="placeholder row" role="status">
                <span class="spinner"></span>
                {t!("Starting the engine…", "正在启动引擎……")}
            </div>
        }
        .into_any(),
        Phase::Failed(problems) => {
            let mut actions = vec![button(t!("Try again", "重试"), move || session.try_again()).view()];
            if session.has_saved_work() {
                let label = t!("Set my saved work aside and start over", "另存我的内容，从头开始");
                actions.push(button(label, move || session.start_over()).view());
            }
            failure(t!("This could not be opened", "无法打开"), problem_list(&problems), actions)
        }
    })
    .into_any()
}

fn failure(title: &'static str, reasons: Vec<AnyView>, mut actions: Vec<AnyView>) -> AnyView {
    if use_app().layout == Layout::Site {
        actions.push(
            view! { <a class="button" href=HOME_ADDRESS>{t!("All lessons", "全部课程")}</a> }.into_any(),
        );
    }
    view! {
        <section class="placeholder card stack" role="alert">
            <h1 class="dialog-title">{title}</h1>
            <div class="callout bad stack">{reasons}</div>
            <div class="row">{actions}</div>
        </section>
    }
    .into_any()
}

//! The whole site: it follows the window's address and keeps the window's title.

use leptos::ev;
use leptos::prelude::*;

use super::header::Header;
use super::home::Home;
use super::my_work::my_work;
use super::notices::Notices;
use super::reading::keep_reading;
use super::versions::versions_dialog;
use super::{failure, when_open};
use crate::app::use_app;
use crate::i18n::Language;
use crate::route::{MY_WORK_ADDRESS, Route};
use crate::session::{Phase, set_if_changed};
use crate::workspace::{Workspace, title};

/// Opens whatever the address names, now and whenever it changes.
pub(super) fn follow_address() -> RwSignal<Route> {
    let app = use_app();
    let session = app.session;
    let route = RwSignal::new(Route::Home);
    let follow = move || {
        let next = Route::parse(&window().location().hash().unwrap_or_default());
        app.forget_run();
        app.load_course();
        if let Route::Run(source) = &next {
            session.open(source.clone(), None);
        } else {
            session.close();
            // The engine downloads while the reader chooses a lesson.
            session.connect();
        }
        set_if_changed(route, next);
        window().scroll_to_with_x_and_y(0.0, 0.0);
    };
    follow();
    keep_reading(app);
    let listener = window_event_listener(ev::hashchange, move |_| follow());
    on_cleanup(move || listener.remove());

    Effect::new(move || {
        if let Some(root) = document().document_element() {
            _ = root.set_attribute("lang", app.language.get().tag());
        }
        let is_open = *session.phase.read() == Phase::Open;
        let subject = if is_open {
            title()
        } else {
            t!("Redis, one step at a time", "一步一步看懂 Redis").to_owned()
        };
        document().set_title(&(subject + " · Redstep"));
    });
    route
}

pub(super) fn site(route: RwSignal<Route>) -> AnyView {
    // `classroom/page.ts` takes all dropped files, and passes a backup on.
    let backup = RwSignal::new(String::new());
    let dropped = window_event_listener_untyped("redstep-backup", move |event| {
        let text = js_sys::Reflect::get(&event, &"detail".into()).unwrap_or_default();
        backup.set(text.as_string().unwrap_or_default());
        _ = window().location().set_hash(MY_WORK_ADDRESS);
    });
    on_cleanup(move || dropped.remove());
    let page = move || match *route.read() {
        Route::Home => Home().into_any(),
        Route::Run(_) => when_open(|| Workspace().into_any()),
        Route::Teacher => teacher_page(),
        Route::MyWork => untrack(|| my_work(backup)),
        Route::Unknown => {
            let reason = t!("Redstep has no page at this address.", "Redstep 没有这个地址对应的页面。");
            failure(t!("Page not found", "找不到页面"), vec![reason.into_any()], Vec::new())
        }
    };
    view! {
        <Header />
        <main class="content">{page}</main>
        <Notices />
        {versions_dialog()}
    }
    .into_any()
}

fn teacher_page() -> AnyView {
    let (session, chinese) = (use_app().session, Language::current() == Language::Chinese);
    let parent = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || _ = parent.get().map(|parent| session.host().show_teacher_page(&parent, chinese)));
    view! { <div node_ref=parent></div> }.into_any()
}

//! The race finder: its button, its progress and its verdict.

use leptos::prelude::*;
use redstep_protocol::{Request, Search, Verdict};

use crate::app::{use_app, use_session};
use crate::i18n::say;
use crate::session::Answer;
use crate::ui::button;
use crate::ui::format::count;

pub(super) fn find_button() -> AnyView {
    let app = use_app();
    let session = app.session;
    let find = move || {
        session.playing.set(false);
        let length = session.status.read().length;
        session.ask(Request::FindRace, move |answer| match answer {
            Answer::Done(_) => {
                app.race_began_at.set(Some(length));
                app.race_dismissed.set(false);
            }
            Answer::Refused(problems) => session.report(problems),
            Answer::Lost => {}
        });
    };
    button(t!("Find a race", "查找竞态"), find)
        .enabled(move || session.race.read().as_ref().is_none_or(|search| search.verdict != Verdict::Running))
        .view()
}

#[component]
pub(super) fn RacePanel() -> impl IntoView {
    let app = use_app();
    let session = app.session;
    // A schedule loads by itself, unless the learner has gone on with the run during the search.
    Effect::new(move || {
        let race = session.race.read();
        if let (Some(length), Some(search)) = (app.race_began_at.get(), race.as_ref())
            && search.verdict != Verdict::Running
        {
            app.race_began_at.set(None);
            if search.schedule.is_some() && session.status.read_untracked().length == length {
                session.act(Request::LoadCounterexample);
            }
        }
    });
    let close = move || {
        button("✕", move || app.race_dismissed.set(true))
            .class("button quiet icon-only")
            .name(t!("Dismiss", "关闭提示"))
            .view()
    };
    let titles = [
        t!("✓ No race.", "✓ 没有竞态。"),
        t!("✗ Race found.", "✗ 发现竞态。"),
        t!("No verdict.", "没有结论。"),
    ];
    view! {
        <div class="race" hidden=move || app.race_dismissed.get() || session.race.read().is_none()>
            {search_report(session.race, titles, Box::new(close))}
        </div>
    }
}

/// A search as it runs and once it has ended. `titles` are for a safe, a broken and an unknown verdict.
pub(super) fn search_report(
    search: RwSignal<Option<Search>>,
    titles: [&'static str; 3],
    corner: Box<dyn Fn() -> AnyView + Send + Sync>,
) -> AnyView {
    let session = use_session();
    // Progress must not redraw the Cancel button under the pointer.
    let outcome = Memo::new(move |_| {
        let search = search.get()?;
        Some((search.verdict != Verdict::Running).then_some(search))
    });
    let states = move || count(search.read().as_ref().map_or(0, |search| search.states));
    let report = move || {
        match outcome.get() {
        None => ().into_any(),
        Some(None) => view! {
            <div class="search callout info">
                <span class="spinner"></span>
                <p class="spacer">
                    {t!("Trying every schedule… ", "正在尝试每一种执行顺序……")}
                    <span aria-hidden="true">{move || tf!("{} states so far", "已检查 {} 个状态", states())}</span>
                </p>
                {button(t!("Cancel", "取消"), move || session.stop()).class("button small").view()}
            </div>
        }
        .into_any(),
        Some(Some(search)) => {
            let (class, title) = match search.verdict {
                Verdict::Safe => ("search callout good", titles[0]),
                Verdict::Broken => ("search callout bad", titles[1]),
                Verdict::Unknown | Verdict::Running => ("search callout warn", titles[2]),
            };
            view! {
                <div class=class>
                    <div class="row spacer">
                        <p class="search-text"><strong>{title}</strong>" "{say(&search.message)}</p>
                        {search.schedule.map(|_| schedule_buttons())}
                    </div>
                    {corner()}
                </div>
            }
            .into_any()
        }
    }
    };
    view! { <div role="status">{report}</div> }.into_any()
}

fn schedule_buttons() -> AnyView {
    let session = use_session();
    let rewind = move || {
        session.act(Request::LoadCounterexample);
        session.send(Request::Seek(0));
    };
    let watch = move || {
        rewind();
        session.play();
    };
    view! {
        {button(t!("Watch it happen", "看它如何发生"), watch).class("button small").view()}
        {button(t!("Step through it", "逐步查看"), rewind).class("button small").view()}
    }
    .into_any()
}

//! The race finder: starting it, and what becomes of its verdict.

use leptos::prelude::*;
use redstep_protocol::{Request, Verdict};

use super::verdict::{Subject, report};
use crate::app::{App, Place, use_app};
use crate::ui::button;

pub(super) fn find_button() -> AnyView {
    let app = use_app();
    button(t!("Find a race", "查找竞态"), move || search(app, Request::FindRace))
        .enabled(move || {
            app.session.race.read().as_ref().is_none_or(|search| search.verdict != Verdict::Running)
        })
        .view()
}

/// Ctrl-Enter: has a fix judged, or else looks for a race.
pub(super) fn check(app: App) {
    if app.has_fix_to_check() {
        app.act(Request::CheckExercise, Place::Judgement);
    } else if app.exercise_kind().is_none() {
        search(app, Request::FindRace);
    }
}

/// Sends a request that starts the race finder.
pub(super) fn search(app: App, request: Request) {
    let started = move || {
        app.race_began_at.set(Some(app.session.status.read_untracked().length));
        app.race_dismissed.set(false);
        app.show(Place::Race);
    };
    app.act_then(request, Box::new(started));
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
    view! {
        <div class="race" hidden=move || app.race_dismissed.get() || session.race.read().is_none()>
            {report(Subject::Race)}
        </div>
    }
}

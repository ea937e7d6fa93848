//! Keeps what the learner has seen and chosen around a run: hints, answers, and whether the clock runs.

use leptos::prelude::*;

use crate::app::App;
use crate::session::{Phase, reading_key};
use crate::storage::Storage;

/// Restores them when a page opens, and saves each change after that.
pub(super) fn keep_reading(app: App) {
    let session = app.session;
    Effect::new(move |before: Option<Option<String>>| {
        let is_open = *session.phase.read() == Phase::Open;
        let key = reading_key(&session.storage_key().filter(|_| is_open)?);
        let before = before.flatten();
        if let (None, Some(saved)) = (&before, Storage::Browser.read(&key)) {
            restore(app, &saved);
        }
        let mut numbers = vec![u32::from(session.real_time.get()), app.hints_shown.get()];
        numbers.extend(app.answers.read().iter().flat_map(|&(page, choice)| [page, choice]));
        let now = numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
        if before.is_some_and(|before| before != now) {
            Storage::Browser.remember(&key, &now);
        }
        Some(now)
    });
}

fn restore(app: App, saved: &str) {
    let numbers: Vec<u32> = saved.split(' ').map_while(|number| number.parse().ok()).collect();
    if let [real_time, hints, answers @ ..] = &numbers[..] {
        app.session.real_time.set(*real_time == 1);
        app.hints_shown.set(*hints);
        app.answers.set(answers.as_chunks().0.iter().map(|&[page, choice]| (page, choice)).collect());
    }
}

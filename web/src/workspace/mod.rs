//! An open lesson or sandbox.

mod clients;
mod compare;
mod controls;
mod lesson;
mod race;
mod share;
mod timeline;

use leptos::prelude::*;

pub(crate) use timeline::still_diagram;

use crate::app::{use_app, use_session};
use crate::dock::Dock;
use crate::editor::Editor;
use crate::i18n::say;
use crate::keys::Keys;
use crate::ui::{button, modal};
use clients::Clients;
use controls::Controls;
use lesson::LessonPane;
use race::RacePanel;
use timeline::Timeline;

#[component]
pub(crate) fn Workspace() -> impl IntoView {
    let app = use_app();
    let is_editing = Memo::new(move |_| app.editing.read().is_some());
    view! {
        <div class="workspace" class:sandbox=move || app.session.outline.read().is_none()>
            <LessonPane />
            <div class="stage">
                <Controls />
                <RacePanel />
                {move || if is_editing.get() { view! { <Editor /> }.into_any() } else { ().into_any() }}
                <Clients />
                <Timeline />
            </div>
            <Keys />
            <Dock />
        </div>
    }
}

/// What is open.
pub(crate) fn title() -> String {
    use_session()
        .outline
        .read()
        .as_ref()
        .map_or_else(|| t!("Sandbox", "沙盒").to_owned(), |outline| say(&outline.title))
}

/// The header's buttons that act on the whole run.
pub(crate) fn run_buttons() -> AnyView {
    let sharing = RwSignal::new(false);
    view! {
        {race::find_button()}
        {button(t!("Share", "分享"), move || sharing.set(true)).view()}
        {modal(sharing, "dialog", t!("Share this run", "分享这次运行"), share::share)}
    }
    .into_any()
}

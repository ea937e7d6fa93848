//! An open lesson or sandbox, in three columns: the lesson, those who act, and what happens in Redis.

mod clients;
mod compare;
mod controls;
mod lesson;
mod race;
mod share;
mod timeline;
mod verdict;

use leptos::html::Div;
use leptos::prelude::*;

pub(crate) use timeline::still_diagram;

use crate::app::{Place, use_app, use_session};
use crate::dock::Dock;
use crate::editor::Editor;
use crate::i18n::say;
use crate::keys::Keys;
use crate::session::Topic;
use crate::ui::reveal::{find, reveal};
use crate::ui::{button, modal};
use clients::Clients;
use controls::Controls;
use lesson::LessonPane;
use timeline::Timeline;

#[component]
pub(crate) fn Workspace() -> impl IntoView {
    let app = use_app();
    let is_editing = Memo::new(move |_| app.editing.read().is_some());
    let root = NodeRef::<Div>::new();
    let follows_run = StoredValue::new(false);
    show_what_is_sought(root, follows_run);
    Effect::new(move || {
        if is_editing.get() {
            app.consoles.fold();
            app.show(Place::Code);
        }
    });
    // A refusal that names a mistake goes when the mistake does.
    Effect::new(move |had_mistakes: Option<bool>| {
        if had_mistakes == Some(true) {
            app.session.dismiss(Topic::Refusal);
        }
        !app.session.mistakes.read().is_empty()
    });
    let check_on_shortcut = move |event: web_sys::KeyboardEvent| {
        follows_run.set_value(false);
        // In a console, the same keys send the line.
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) && !event.default_prevented() {
            event.prevent_default();
            race::check(app);
        }
    };
    view! {
        <div
            class="workspace"
            class:sandbox=move || app.session.outline.read().is_none()
            class:editing=move || is_editing.get()
            class:tracing=move || app.session.trace.read().is_some()
            node_ref=root
            on:keydown=check_on_shortcut
            on:pointerdown=move |_| follows_run.set_value(false)
            on:wheel=move |_| follows_run.set_value(false)
        >
            <LessonPane />
            <Controls />
            <div class="actors">
                {move || if is_editing.get() { view! { <Editor /> }.into_any() } else { ().into_any() }}
                <Clients />
                <Dock />
            </div>
            <div class="effects">
                <Keys />
                <Timeline />
            </div>
        </div>
    }
}

/// `follows_run` holds from an action that shows the timeline until the user scrolls. Meanwhile, cards that
/// grow during automatic play do not push the timeline off a small screen.
fn show_what_is_sought(root: NodeRef<Div>, follows_run: StoredValue<bool>) {
    let app = use_app();
    let sought = app.sought;
    Effect::new(move || {
        app.session.position.track();
        if follows_run.get_value() && sought.read_untracked().is_none() {
            app.show(Place::Run);
        }
    });
    Effect::new(move || {
        let Some(place) = sought.get() else { return };
        sought.set(None);
        follows_run.set_value(matches!(place, Place::Run));
        let selector = match place {
            Place::Guide => ".guide",
            Place::Hint => ".hints",
            Place::Race => ".race",
            Place::Judgement => ".judgement",
            Place::Code => ".editor, .clients",
            Place::Run => ".run-anchor",
            Place::Dock => ".dock",
        };
        request_animation_frame(move || {
            root.try_get_untracked().flatten().and_then(|root| find(&root, selector)).inspect(reveal);
        });
    });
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

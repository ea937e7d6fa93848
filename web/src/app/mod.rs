//! The state of one mounted app, apart from what its worker holds.

mod consoles;
mod history;

use leptos::prelude::*;
use leptos::task::spawn_local;
use redstep_protocol::{ExerciseKind, Part, Request};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

pub(crate) use consoles::{ConsoleTabs, console_state};

use crate::host::Entry;
use crate::i18n::Language;
use crate::session::{Answer, Session, Topic};
use crate::storage::Storage;

#[derive(Clone, Copy)]
pub(crate) struct App {
    pub(crate) session: Session,
    pub(crate) layout: Layout,
    pub(crate) language: RwSignal<Language>,
    /// `None` follows the system.
    pub(crate) theme: RwSignal<Option<Theme>>,
    system_is_dark: RwSignal<bool>,
    /// Text sized for a projector.
    pub(crate) large: RwSignal<bool>,
    /// The course's table of contents, or why it could not be loaded.
    pub(crate) course: RwSignal<Result<Vec<Entry>, String>>,
    /// The code that the editor shows; `None` while it is closed.
    pub(crate) editing: RwSignal<Option<Part>>,
    pub(crate) consoles: ConsoleTabs,
    /// The guide's pages whose question has been answered, each with the choice made.
    pub(crate) answers: RwSignal<Vec<(u32, u32)>>,
    pub(crate) hints_shown: RwSignal<u32>,
    /// The run's length when the race finder was started, until its verdict has been dealt with.
    pub(crate) race_began_at: RwSignal<Option<u32>>,
    pub(crate) race_dismissed: RwSignal<bool>,
    /// The language in which clients are read, where they have a companion in it.
    pub(crate) code_language: RwSignal<String>,
    /// What is to be scrolled into view once it has been drawn.
    pub(crate) sought: RwSignal<Option<Place>>,
    /// Counts the times that the guide has put a page's run on show.
    pub(crate) pages_turned: RwSignal<u32>,
}

/// Where the result of an action appears.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Guide,
    Hint,
    Race,
    Judgement,
    Code,
    Run,
    Dock,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Layout {
    /// The whole site. It owns the window's address and title, and saves work.
    Site,
    /// One lesson, or the sandbox, within someone else's page.
    Lesson,
    /// Only a console.
    Console,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Theme {
    Light,
    Dark,
}

impl Theme {
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        [Self::Light, Self::Dark].into_iter().find(|theme| theme.name().eq_ignore_ascii_case(name))
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Light => "light",
            Self::Dark => "dark",
        }
    }
}

/// The app that the calling component is part of.
pub(crate) fn use_app() -> App {
    expect_context()
}

pub(crate) fn use_session() -> Session {
    use_app().session
}

impl App {
    pub(crate) fn new(
        session: Session,
        layout: Layout,
        language: Option<Language>,
        theme: Option<Theme>,
    ) -> Self {
        let preference = |key| if layout == Layout::Site { Storage::Browser.read(key) } else { None };
        let language = language.or_else(|| {
            let mut tags = preference("language").into_iter().chain(session.host().languages());
            tags.find_map(|tag| Language::from_tag(&tag))
        });
        let app = Self {
            session,
            layout,
            language: RwSignal::new(language.unwrap_or(Language::English)),
            theme: RwSignal::new(theme.or_else(|| Theme::from_name(&preference("theme")?))),
            system_is_dark: RwSignal::new(false),
            large: RwSignal::new(preference("text").as_deref() == Some("large")),
            course: RwSignal::new(Ok(Vec::new())),
            editing: RwSignal::new(None),
            consoles: ConsoleTabs::new(layout == Layout::Site),
            answers: RwSignal::default(),
            hints_shown: RwSignal::default(),
            race_began_at: RwSignal::default(),
            race_dismissed: RwSignal::default(),
            code_language: RwSignal::new(preference("code").unwrap_or_default()),
            sought: RwSignal::default(),
            pages_turned: RwSignal::default(),
        };
        app.follow_system_theme();
        app
    }

    /// Drops what belonged to the run that was open.
    pub(crate) fn forget_run(self) {
        self.editing.set(None);
        self.consoles.reset();
        self.answers.set(Vec::new());
        self.hints_shown.set(0);
        self.race_began_at.set(None);
    }

    pub(crate) fn show(self, place: Place) {
        self.sought.set(Some(place));
    }

    /// Sends a request of the user's, and brings its result into view.
    pub(crate) fn act(self, request: Request, result: Place) {
        self.act_then(request, Box::new(move || self.show(result)));
    }

    /// Sends a request of the user's, and calls `done` unless it is refused.
    pub(crate) fn act_then(self, request: Request, done: Box<dyn FnOnce()>) {
        let session = self.session;
        session.playing.set(false);
        session.dismiss(Topic::Refusal);
        session.ask(request, move |answer| match answer {
            Answer::Done(_) => done(),
            Answer::Refused(problems) => session.report(problems),
            Answer::Lost => {}
        });
    }

    /// The kind of the exercise, while that is what is being run.
    pub(crate) fn exercise_kind(self) -> Option<ExerciseKind> {
        let kind = self.session.outline.read().as_ref()?.exercise.as_ref()?.kind;
        self.session.choices.read().in_exercise.then_some(kind)
    }

    /// Whether the learner's fix is on show, in its own tab or in a case that it failed.
    pub(crate) fn has_fix_to_check(self) -> bool {
        let (outline, choices) = (self.session.outline.read(), self.session.choices.read());
        let kind = outline.as_ref().and_then(|outline| Some(outline.exercise.as_ref()?.kind));
        kind == Some(ExerciseKind::Fix) && (choices.in_exercise || choices.beside_exercise)
    }

    /// Opens the editor on the first code that can be changed.
    pub(crate) fn edit_code(self) {
        let (model, choices) = (self.session.model.read_untracked(), self.session.choices.read_untracked());
        let programs = (0..model.programs.len() as u32).map(Part::Program);
        let scripts = (0..model.scripts.len() as u32).map(Part::Script).filter(|_| choices.in_exercise);
        let part = programs.chain(scripts).find(|part| !choices.locked.contains(part));
        self.editing.set(Some(part.unwrap_or(Part::Setup)));
        self.show(Place::Code);
    }

    pub(crate) fn choose_code_language(self, language: String) {
        if self.layout == Layout::Site {
            Storage::Browser.remember("code", &language);
        }
        self.code_language.set(language);
    }

    pub(crate) fn shown_theme(self) -> Theme {
        self.theme.get().unwrap_or(if self.system_is_dark.get() { Theme::Dark } else { Theme::Light })
    }

    pub(crate) fn switch_theme(self) {
        let theme = if self.shown_theme() == Theme::Dark { Theme::Light } else { Theme::Dark };
        self.theme.set(Some(theme));
        Storage::Browser.remember("theme", theme.name());
    }

    pub(crate) fn switch_language(self) {
        let language =
            if self.language.get() == Language::English { Language::Chinese } else { Language::English };
        self.language.set(language);
        Storage::Browser.remember("language", language.tag());
    }

    pub(crate) fn switch_text_size(self) {
        let large = !self.large.get();
        self.large.set(large);
        Storage::Browser.remember("text", if large { "large" } else { "normal" });
    }

    pub(crate) fn load_course(self) {
        let host = self.session.host();
        spawn_local(async move { self.course.set(host.lessons().await) });
    }

    fn follow_system_theme(self) {
        let system_is_dark = self.system_is_dark;
        let report = Closure::new(move |dark: JsValue| system_is_dark.set(dark.is_truthy()));
        let unwatch = self.session.host().watch_dark_mode(&report);
        StoredValue::new_local(Watching { unwatch, _report: report });
    }
}

/// Ends a subscription when the app's owner drops it.
struct Watching {
    unwatch: js_sys::Function,
    _report: Closure<dyn Fn(JsValue)>,
}

impl Drop for Watching {
    fn drop(&mut self) {
        _ = self.unwatch.call0(&JsValue::UNDEFINED);
    }
}

//! CodeMirror, which `editor/index.ts` sets up and the host loads on first use.

use js_sys::Promise;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use redstep_protocol::{Change, Part, Request};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::draft::Draft;
use crate::app::use_session;
use crate::host::describe;
use crate::i18n::Language;
use crate::session::Answer;
use crate::ui::button;
use crate::ui::html::{div, live, nothing, span};

#[wasm_bindgen]
extern "C" {
    type EditorModule;

    #[wasm_bindgen(method, js_name = createEditor)]
    fn create_editor(
        this: &EditorModule,
        parent: &web_sys::HtmlElement,
        language: &str,
        on_change: &Closure<dyn Fn(JsValue)>,
    ) -> CodeEditor;

    type CodeEditor;

    #[wasm_bindgen(method)]
    fn show(this: &CodeEditor, id: &str, text: &str);
    #[wasm_bindgen(method, js_name = clearErrors)]
    fn clear_errors(this: &CodeEditor);
    #[wasm_bindgen(method, js_name = markError)]
    fn mark_error(this: &CodeEditor, line: u32, message: &str);
    #[wasm_bindgen(method, js_name = addCommand)]
    fn add_command(this: &CodeEditor, name: &str, syntax: &str, summary: &str);
    #[wasm_bindgen(method, js_name = setScripts)]
    fn set_scripts(this: &CodeEditor, names: &str);
    #[wasm_bindgen(method)]
    fn destroy(this: &CodeEditor);
}

struct Running {
    editor: CodeEditor,
    _on_change: Closure<dyn Fn(JsValue)>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.editor.destroy();
    }
}

/// The code of the part being edited, with its errors on their lines.
pub(super) fn code(draft: Draft) -> AnyView {
    let (session, language) = (use_session(), Language::current());
    let parent = NodeRef::<Div>::new();
    let running = RwSignal::new_local(None::<Running>);
    let failure = RwSignal::new(String::new());
    let with_editor = move |act: &dyn Fn(&CodeEditor)| {
        running.try_with(|running| running.as_ref().map(|running| act(&running.editor)));
    };
    let start = move |module: EditorModule, parent: &web_sys::HtmlElement| {
        let on_change = Closure::new(move |text| draft.set_source(describe(text)));
        let editor = module.create_editor(parent, language.tag(), &on_change);
        running.set(Some(Running { editor, _on_change: on_change }));
        session.ask(Request::ListCommands, move |answer| {
            let Answer::Done(Some(Change::Commands(commands))) = answer else { return };
            for command in commands {
                let summary = language.pick(&command.summary.en, &command.summary.zh);
                with_editor(&|editor| editor.add_command(&command.name, &command.syntax, summary));
            }
        });
    };
    let load = move || {
        failure.set(String::new());
        let loading: Promise = session.host().load_editor();
        spawn_local(async move {
            match (JsFuture::from(loading).await, parent.try_get_untracked().flatten()) {
                (Ok(module), Some(parent)) => start(module.unchecked_into(), &parent),
                (Ok(_), None) => {}
                (Err(error), _) => failure.set(describe(error)),
            }
        });
    };
    Effect::new(move || _ = parent.get().map(|_| load()));
    Effect::new(move || {
        with_editor(&|editor| {
            let (part, model) = (draft.part(), draft.model.read());
            let (kind, index) = match part {
                Part::Setup => ("setup", 0),
                Part::Script(index) => ("script", index),
                Part::Program(index) => ("program", index),
                Part::Property(index) => ("property", index),
            };
            editor.show(&format!("{kind} {index} {}", draft.generation.get()), &draft.source());
            editor.set_scripts(
                &model.scripts.iter().map(|script| script.name.clone()).collect::<Vec<_>>().join(" "),
            );
            // While the user types, the marks move with the text.
            if draft.is_settled() {
                editor.clear_errors();
                for mistake in draft.errors().iter().filter(|mistake| mistake.part == part) {
                    let message = &mistake.problem.message;
                    editor.mark_error(mistake.problem.line, language.pick(&message.en, &message.zh));
                }
            }
        });
    });
    let loading = live(move || match (running.read().is_some(), failure.get()) {
        (true, _) => nothing(),
        (false, reason) if reason.is_empty() => div(
            "row editor-loading",
            vec![span("spinner", ""), span("", t!("Loading the editor…", "正在加载编辑器……"))],
        ),
        (false, reason) => {
            let words = tf!(
                "The editor could not be downloaded. Check your connection. ({reason})",
                "编辑器下载失败，请检查网络。（{reason}）",
            );
            div("row callout bad", vec![span("", &words), button(t!("Try again", "重试"), load).view()])
        }
    });
    view! { {loading}<div class="editor-code" node_ref=parent></div> }.into_any()
}

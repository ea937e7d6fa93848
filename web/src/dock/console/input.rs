//! The line being typed: history, completion, hints, scripts over several lines, and pastes.

use leptos::html::Textarea;
use leptos::prelude::*;
use redstep_protocol::{Change, ConsoleState, Request};
use web_sys::{HtmlTextAreaElement, InputEvent, KeyboardEvent};

use super::quotes::{is_in_script, takes_script};
use super::server;
use crate::app::{ConsoleTabs, console_state, use_app, use_session};
use crate::session::{Answer, Session};
use crate::ui::html::{div, live, nothing, span};
use crate::ui::{as_typed, button};

/// Longer text gets no hints.
const ASSISTED_BYTES: usize = 8_000;
const SHOWN_CHOICES: usize = 8;
/// What a key press reports while an input method has it.
const COMPOSING_KEY_CODE: u32 = 229;

#[derive(Clone, Copy)]
struct CommandLine {
    session: Session,
    tabs: ConsoleTabs,
    field: NodeRef<Textarea>,
    sent: RwSignal<u32>,
    hint: RwSignal<String>,
    /// The lines that Tab goes through, and how many of them it has offered.
    choices: RwSignal<Vec<String>>,
    offered: RwSignal<u32>,
    /// The hint and choices for the text as it now is have yet to arrive.
    is_asking: RwSignal<bool>,
    /// Tab was pressed meanwhile.
    owes_completion: RwSignal<bool>,
    /// How far back in the history the text is from.
    recalled: RwSignal<u32>,
    /// What the user had typed before completion or history replaced it.
    typed: RwSignal<String>,
}

/// `sent` counts the lines sent.
pub(super) fn command_line(sent: RwSignal<u32>) -> AnyView {
    let (session, tabs, field) = (use_session(), use_app().consoles, NodeRef::new());
    let line = CommandLine {
        session,
        tabs,
        field,
        sent,
        hint: RwSignal::default(),
        choices: RwSignal::default(),
        offered: RwSignal::default(),
        is_asking: RwSignal::default(),
        owes_completion: RwSignal::default(),
        recalled: RwSignal::default(),
        typed: RwSignal::default(),
    };
    // Another tab was chosen, or a command was suggested. Writing the same text would end a composition.
    Effect::new(move || {
        let draft = tabs.draft();
        if field.get().is_some_and(|field| field.value() != draft) {
            untrack(|| line.type_in(draft));
        }
    });
    Effect::new(move || {
        if let (true, Some(field)) = (tabs.wants_focus.get(), field.get()) {
            tabs.wants_focus.set(false);
            _ = field.focus();
        }
    });
    let prompt = live(move || {
        let consoles = session.consoles.read();
        let console = consoles.iter().find(|console| console.id == tabs.active.get());
        let servers = session.servers.read();
        let server = server::first(&servers).filter(|_| session.model.read().servers.len() > 1);
        let server = server.and_then(|number| servers.get(number as usize));
        let unused = [server.map_or("redstep", |server| &server.name), "> "].concat();
        span("muted prompt", console.map_or(&unused, |console| &console.prompt))
    });
    // An unseen copy of the text gives the field its height, and the hint its place.
    let copy =
        live(move || vec![span("command-copy", &tabs.draft()), span("hint", &line.hint.read())].into_any());
    let recall = button("↑", move || _ = line.recall(1))
        .class("button small quiet icon-only touch-only")
        .name(t!("Recall an earlier line", "调出上一条"));
    let placeholder = move || {
        let is_unused = super::line_count(session, tabs.active.get()) == 0;
        is_unused.then_some(t!("Type a command, or HELP", "输入命令，或输入 HELP"))
    };
    view! {
        <div class="command-line">
            {prompt}
            <div class="command-field">
                <div aria-hidden="true">{copy}</div>
                <textarea
                    node_ref=field
                    rows="1"
                    aria-label=t!("Command", "命令")
                    placeholder=placeholder
                    autocomplete="off"
                    {..as_typed()}
                    enterkeyhint="send"
                    on:keydown=move |event| line.key_pressed(&event)
                    on:input=move |event| line.edited(&wasm_bindgen::JsCast::unchecked_into(event))
                ></textarea>
            </div>
            {recall.view()}
        </div>
        {live(move || line.help())}
    }
    .into_any()
}

/// A method that gives a `bool` says whether it has used the key press.
impl CommandLine {
    fn edited(self, event: &InputEvent) {
        let text = event_target::<HtmlTextAreaElement>(event).value();
        let was_empty = self.tabs.draft().is_empty();
        // As in a terminal, a paste runs at once if it ends with a line break.
        let is_whole_paste = was_empty && event.input_type() == "insertFromPaste" && text.ends_with('\n');
        self.type_in(text.clone());
        if is_whole_paste && !is_in_script(&text) {
            self.send();
        }
    }

    fn key_pressed(self, event: &KeyboardEvent) {
        if event.is_composing() || event.key_code() == COMPOSING_KEY_CODE || event.alt_key() {
            return;
        }
        let field: HtmlTextAreaElement = event_target(event);
        let text = field.value();
        let [start, end] =
            [field.selection_start(), field.selection_end()].map(|at| at.ok().flatten().unwrap_or(0));
        // The caret counts UTF-16 units.
        let breaks_before = text.encode_utf16().take(start as usize).filter(|unit| *unit == 10).count();
        let breaks = text.bytes().filter(|byte| *byte == b'\n').count();
        // A recalled script is passed over in one press.
        let is_just_recalled = self.recalled.get() > 0 && text.encode_utf16().count() == end as usize;
        let is_handled = match (event.key().as_str(), event.ctrl_key() || event.meta_key()) {
            _ if event.shift_key() => false,
            ("Enter", forced) if forced || !is_in_script(&text) => self.send(),
            ("Tab", false) => self.complete(),
            ("Escape", _) => self.dismiss_choices(),
            ("ArrowUp", false) if breaks_before == 0 || is_just_recalled => self.recall(1),
            ("ArrowDown", false) if breaks_before == breaks => self.recall(-1),
            ("c" | "C", _) if event.ctrl_key() && start == end => self.interrupt(),
            ("l" | "L", _) if event.ctrl_key() => self.run("CLEAR".to_owned()),
            ("u" | "U", _) if event.ctrl_key() => self.type_in(String::new()),
            _ => false,
        };
        if is_handled {
            event.prevent_default();
        }
    }

    fn send(self) -> bool {
        let text = self.tabs.draft();
        self.tabs.history.remember(text.trim_end());
        self.type_in(String::new());
        text.trim().is_empty() || self.run(text)
    }

    fn run(self, text: String) -> bool {
        self.session.send(Request::Type { console: self.tabs.active.get(), text });
        *self.sent.write() += 1;
        self.tabs.unfolded.set(true);
        true
    }

    /// The line is dropped too, though Up brings it back. An idle console keeps its connection.
    fn interrupt(self) -> bool {
        let (session, id) = (self.session, self.tabs.active.get());
        self.tabs.history.remember(&self.tabs.draft());
        // The answer to the line before may be on its way, and it decides whether there is anything to leave.
        session.ask(Request::Assist { console: id, line: String::new() }, move |_| {
            if console_state(session, id) != ConsoleState::Ready {
                session.send(Request::Interrupt(id));
            }
        });
        self.type_in(String::new())
    }

    fn recall(self, further: i32) -> bool {
        let text = match self.recalled.get().checked_add_signed(further) {
            Some(0) => Some(self.typed.get()),
            Some(back) => self.tabs.history.recall(back),
            None => None,
        };
        if let Some(text) = text {
            self.recalled.set(self.recalled.get().saturating_add_signed(further));
            self.dismiss_choices();
            self.show(text, false);
        }
        true
    }

    /// Offers each choice once, then the line as typed. With nothing to offer, Tab moves the focus as usual.
    fn complete(self) -> bool {
        if self.is_asking.get() {
            self.owes_completion.set(true);
            return true;
        }
        let (choices, offered) = (self.choices.get(), self.offered.get());
        let Some(choice) = choices.get(offered as usize) else {
            return self.dismiss_choices() && self.show(self.typed.get(), false);
        };
        self.offered.set(offered + 1);
        if choices.len() == 1 {
            self.dismiss_choices();
        }
        self.show(choice.clone(), false)
    }

    fn dismiss_choices(self) -> bool {
        self.is_asking.set(false);
        self.owes_completion.set(false);
        self.offered.set(0);
        !std::mem::take(&mut *self.choices.write()).is_empty()
    }

    /// Takes `text` as the user's own.
    fn type_in(self, text: String) -> bool {
        self.typed.set(text.clone());
        self.recalled.set(0);
        self.offered.set(0);
        self.owes_completion.set(false);
        self.show(text, true)
    }

    fn show(self, text: String, wants_choices: bool) -> bool {
        if let Some(field) = self.field.get_untracked().filter(|field| field.value() != text) {
            field.set_value(&text);
        }
        self.tabs.set_draft(text.clone());
        self.hint.set(String::new());
        let is_one_command = !text.contains('\n') || takes_script(&text);
        if text.trim().is_empty() || text.len() > ASSISTED_BYTES || !is_one_command {
            self.dismiss_choices();
            return true;
        }
        self.is_asking.set(wants_choices);
        self.session.ask(Request::Assist { console: self.tabs.active.get(), line: text }, move |answer| {
            let Some(is_asking) = self.is_asking.try_get() else { return };
            let Answer::Done(Some(Change::Assist(mut assist))) = answer else {
                return self.is_asking.set(false);
            };
            if assist.line != self.tabs.draft() {
                return;
            }
            self.hint.set(assist.hint);
            if is_asking {
                assist.completions.retain(|choice| *choice != assist.line);
                self.choices.set(assist.completions);
                self.is_asking.set(false);
                if self.owes_completion.get() {
                    self.owes_completion.set(false);
                    self.complete();
                }
            }
        });
        true
    }

    /// Under the line: what Enter or Tab would do.
    fn help(self) -> AnyView {
        let (text, choices, offered) = (self.tabs.draft(), self.choices.read(), self.offered.get() as usize);
        let run = |label: &'static str| button(label, move || _ = self.send()).class("offer").view();
        let parts = if is_in_script(&text) {
            let words = t!(
                "A quote is unbalanced, so Enter adds a line. Close the quote to run the script.",
                "引号尚未闭合，回车会换行。补上引号后即可运行脚本。",
            );
            vec![span("", words), run(t!("Send as it is", "原样发送"))]
        } else if !choices.is_empty() {
            let first = offered.saturating_sub(1) / SHOWN_CHOICES * SHOWN_CHOICES;
            let shown = choices.iter().enumerate().skip(first).take(SHOWN_CHOICES);
            let mut parts = vec![span("", "Tab")];
            parts.extend(shown.map(|(index, choice)| self.choice(choice, index + 1 == offered)));
            parts.push(span("", if first + SHOWN_CHOICES < choices.len() { "…" } else { "" }));
            parts
        } else if text.trim().contains('\n') {
            vec![
                span("", t!("Enter runs all of these lines.", "按回车运行以上各行。")),
                run(t!("Run", "运行")),
            ]
        } else {
            return nothing();
        };
        div("command-help", parts)
    }

    fn choice(self, line: &str, is_offered: bool) -> AnyView {
        let word_start = self.typed.read_untracked().rfind(' ').map_or(0, |space| space + 1);
        let whole = line.to_owned();
        let choose = move || {
            self.type_in([&whole, " "].concat());
            self.tabs.wants_focus.set(true);
        };
        button(line.get(word_start..).unwrap_or(line), choose)
            .class("offer")
            .pressed(move || is_offered)
            .view()
    }
}

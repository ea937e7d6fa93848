//! The code as the user has it. The session takes each change, so there is nothing to save.

use leptos::prelude::*;
use redstep_protocol::{
    ClientState, Mistake, Model, Part, Problem, Program, Property, Request, Script, Text,
};

use crate::app::{App, use_app};

#[derive(Clone, Copy)]
pub(super) struct Draft {
    app: App,
    pub(super) model: RwSignal<Model>,
    /// The code before a part was removed or the edits were discarded.
    pub(super) before_loss: RwSignal<Model>,
    pub(super) can_undo: RwSignal<bool>,
    /// Why the worker would not take the last edit.
    pub(super) refusal: RwSignal<Vec<Problem>>,
    /// Rises when a place in the lists of parts may have come to hold other code. The editor then forgets
    /// its undo histories, which would bring one part's text into another.
    pub(super) generation: RwSignal<u32>,
}

impl Draft {
    pub(super) fn new() -> Self {
        let app = use_app();
        let (session, edits) = (app.session, app.session.edits);
        let model =
            || RwSignal::new(edits.draft.get_untracked().unwrap_or_else(|| session.model.get_untracked()));
        edits.echo.set(session.model.get_untracked());
        edits.refusal.set(Vec::new());
        let draft = Self {
            app,
            model: model(),
            before_loss: model(),
            can_undo: RwSignal::default(),
            refusal: edits.refusal,
            generation: RwSignal::default(),
        };
        Effect::new(move || {
            let model = session.model.get();
            if draft.is_settled() && model != *edits.echo.read_untracked() {
                edits.echo.set(model.clone());
                draft.replace(model);
                // Undo would put one variant's code in another.
                draft.can_undo.set(false);
            }
        });
        draft
    }

    /// Takes code that has not come from typing.
    fn replace(self, model: Model) {
        self.model.set(model);
        self.refusal.set(Vec::new());
        *self.generation.write() += 1;
    }

    /// Whether the worker has seen the code as it now is.
    pub(super) fn is_settled(self) -> bool {
        self.app.session.edits.draft.read().is_none()
    }

    /// The part on show: the one asked for, if it exists.
    pub(super) fn part(self) -> Part {
        let model = self.model.read();
        match self.app.editing.get() {
            Some(part @ Part::Script(index)) if (index as usize) < model.scripts.len() => part,
            Some(part @ Part::Program(index)) if (index as usize) < model.programs.len() => part,
            Some(part @ Part::Property(index)) if (index as usize) < model.properties.len() => part,
            _ => Part::Setup,
        }
    }

    pub(super) fn source(self) -> String {
        let model = self.model.read();
        match self.part() {
            Part::Setup => &model.setup,
            Part::Script(index) => &model.scripts[index as usize].source,
            Part::Program(index) => &model.programs[index as usize].source,
            Part::Property(index) => &model.properties[index as usize].source,
        }
        .clone()
    }

    pub(super) fn set_source(self, text: String) {
        self.change(&|model, part| {
            match part {
                Part::Setup => &mut model.setup,
                Part::Script(index) => &mut model.scripts[index as usize].source,
                Part::Program(index) => &mut model.programs[index as usize].source,
                Part::Property(index) => &mut model.properties[index as usize].source,
            }
            .clone_from(&text);
        });
    }

    /// Mistakes in the code, then the errors that it has raised in the run.
    pub(super) fn errors(self) -> Vec<Mistake> {
        let session = self.app.session;
        let mut errors = session.mistakes.get();
        for client in session.clients.read().rows.iter().filter(|client| client.state == ClientState::Failed)
        {
            let problem = Problem { message: client.detail.clone(), line: client.line, column: 0 };
            let error = Mistake { part: Part::Program(client.program), problem };
            if !errors.contains(&error) {
                errors.push(error);
            }
        }
        for (index, property) in (0..).zip(session.properties.read().iter()) {
            let error = property.error.clone();
            errors.extend(error.map(|error| Mistake { part: Part::Property(index), problem: error.into() }));
        }
        errors
    }

    /// `edit` is given the part on show.
    pub(super) fn change(self, edit: &dyn Fn(&mut Model, Part)) {
        let part = self.part();
        edit(&mut self.model.write(), part);
        self.can_undo.set(false);
        self.app.session.edit(self.model.get_untracked());
    }

    /// Sends any change now.
    pub(super) fn send(self) {
        self.app.session.send_edit();
    }

    /// Adds a part of the same kind as `like`, with code to start from, and shows it.
    pub(super) fn add(self, like: Part) {
        self.change(&|model, _| {
            let added = match like {
                Part::Setup => Part::Setup,
                Part::Script(_) => {
                    add_script(model, NEW_SCRIPT);
                    Part::Script(model.scripts.len() as u32 - 1)
                }
                Part::Program(_) => {
                    let stem = t!("Client", "客户端");
                    let name = unused(stem, &|name| model.programs.iter().any(|other| other.name == name));
                    model.programs.push(Program {
                        name,
                        source: NEW_PROGRAM.to_owned(),
                        count: 1,
                        daemon: false,
                    });
                    Part::Program(model.programs.len() as u32 - 1)
                }
                Part::Property(_) => {
                    let stem = t!("Property", "性质");
                    let name =
                        unused(stem, &|name| model.properties.iter().any(|other| other.name.en == name));
                    let source = NEW_PROPERTY.to_owned();
                    model.properties.push(Property { name: Text::same(&name), source, finally: false });
                    Part::Property(model.properties.len() as u32 - 1)
                }
            };
            self.app.editing.set(Some(added));
        });
        self.send();
    }

    pub(super) fn remove(self) {
        self.app.session.keep_version();
        self.before_loss.set(self.model.get());
        self.change(&|model, part| match part {
            Part::Setup => {}
            Part::Script(index) => _ = model.scripts.remove(index as usize),
            Part::Program(index) => _ = model.programs.remove(index as usize),
            Part::Property(index) => _ = model.properties.remove(index as usize),
        });
        *self.generation.write() += 1;
        self.send();
        self.can_undo.set(true);
    }

    pub(super) fn revert(self) {
        self.app.session.keep_version();
        self.send();
        self.before_loss.set(self.model.get());
        self.can_undo.set(true);
        let session = self.app.session;
        session.ask(Request::Revert, move |_| {
            session.edits.echo.set(session.model.get());
            if !self.model.is_disposed() {
                self.replace(session.model.get());
            }
        });
    }

    pub(super) fn undo(self) {
        self.change(&|model, _| *model = self.before_loss.get());
        *self.generation.write() += 1;
        self.send();
    }
}

/// Gives the new script's name.
pub(crate) fn add_script(model: &mut Model, source: &str) -> String {
    let name = unused("script", &|name| model.scripts.iter().any(|other| other.name == name));
    model.scripts.push(Script { name: name.clone(), source: source.to_owned() });
    name
}

const NEW_SCRIPT: &str = "return redis.call(\"INCR\", KEYS[1])\n";
const NEW_PROGRAM: &str =
    "local n = tonumber(client:get(\"counter\") or 0)\nclient:set(\"counter\", n + 1)\n";
const NEW_PROPERTY: &str = "return tonumber(redis.call(\"GET\", \"counter\") or 0) >= 0\n";

/// `stem` with the first number after it that is not taken.
pub(super) fn unused(stem: &str, is_taken: &dyn Fn(&str) -> bool) -> String {
    (1..u32::MAX).map(|number| format!("{stem}{number}")).find(|name| !is_taken(name)).unwrap_or_default()
}

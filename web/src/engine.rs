//! A session for the elements of someone else's page, which any number of them may share.

use std::rc::Rc;

use js_sys::Function;
use leptos::prelude::*;
use redstep_protocol::{Problem, Request};
use wasm_bindgen::prelude::*;

use crate::host::Host;
use crate::mount::{Mounted, report_panics};
use crate::report::Report;
use crate::session::{Answer, Phase, Session, Source, set_if_changed};

/// `host/wasm.d.ts` describes each method.
#[wasm_bindgen]
pub struct Engine {
    session: Session,
    /// Requests that wait for the session to open, each with the function to call if it is refused.
    waiting: RwSignal<Vec<(Request, Function)>, LocalStorage>,
    owner: Rc<Owner>,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new(host: Host) -> Self {
        report_panics();
        // Mounting a view would do this, but effects start before there is one. A second call only fails.
        _ = any_spawner::Executor::init_wasm_bindgen();
        let owner = Rc::new(Owner::new());
        let (session, waiting) = owner.with(|| {
            let (session, waiting) = (Session::new(host, false), RwSignal::new_local(Vec::new()));
            send_once_open(session, waiting);
            hand_clock_to_lesson(session);
            (session, waiting)
        });
        Self { session, waiting, owner }
    }

    pub fn open(&self, lesson: Option<String>, variant: Option<String>) {
        self.waiting.set(Vec::new());
        self.session.open(lesson.map_or(Source::Sandbox, Source::Lesson), variant);
    }

    pub fn mount(&self, element: web_sys::HtmlElement, options: JsValue) -> Result<Mounted, JsValue> {
        Ok(Mounted::new(element, self.session, self.owner.clone(), &serde_wasm_bindgen::from_value(options)?))
    }

    #[wasm_bindgen(js_name = runExample)]
    pub fn run_example(&self, console: u32, text: String, once: bool, on_refusal: Function) {
        self.waiting.write().push((Request::Example { console, text, once }, on_refusal));
    }

    #[wasm_bindgen(js_name = traceScript)]
    pub fn trace_script(&self, source: String, keys: String, args: String, on_refusal: Function) {
        self.waiting.write().push((Request::TraceScript { source, keys, args }, on_refusal));
    }

    pub fn watch(&self, on_progress: Function, on_failure: Function) {
        let session = self.session;
        self.owner.with(|| {
            Effect::new(move || {
                let report =
                    Report::of(session).and_then(|report| serde_wasm_bindgen::to_value(&report).ok());
                report.map(|report| on_progress.call1(&JsValue::UNDEFINED, &report));
            });
            Effect::new(move || {
                if let Phase::Failed(problems) = session.phase.get() {
                    tell(&on_failure, &problems);
                }
            });
        });
    }
}

fn send_once_open(session: Session, waiting: RwSignal<Vec<(Request, Function)>, LocalStorage>) {
    Effect::new(move || {
        if waiting.read().is_empty() || *session.phase.read() != Phase::Open {
            return;
        }
        for (request, on_refusal) in std::mem::take(&mut *waiting.write_untracked()) {
            untrack(|| {
                // An example's clock follows real time, even in a lesson's engine.
                set_if_changed(session.real_time, true);
                session.playing.set(false);
                session.ask(request, move |answer| {
                    if let Answer::Refused(problems) = answer {
                        tell(&on_refusal, &problems);
                    }
                });
            });
        }
    });
}

/// A guide narrates a clock that stands still, so turning its page stops the one that an example started.
fn hand_clock_to_lesson(session: Session) {
    let page = Memo::new(move |_| session.choices.read().page);
    Effect::new(move || {
        if page.get() > 0 {
            session.real_time.set(false);
        }
    });
}

fn tell(listener: &Function, problems: &[Problem]) {
    let describe = |Problem { message, line, .. }: &Problem| match line {
        0 => message.en.clone(),
        _ => format!("Line {line}: {}", message.en),
    };
    let message = problems.iter().map(describe).collect::<Vec<_>>().join("\n");
    _ = listener.call1(&JsValue::UNDEFINED, &message.into());
}

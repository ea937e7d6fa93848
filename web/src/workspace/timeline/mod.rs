//! The run as a sequence diagram. Only the rows near the viewport are asked for and drawn.

mod branches;
mod columns;
mod row;

use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;
use redstep_protocol::{Actor, Pane, Request, Step, StepKind, Window};

use super::controls::real_time_button;
use crate::app::use_session;
use crate::i18n::say;
use crate::ui::{actor_name, heading, indexed, names, on_resize, server_name};
use branches::Branches;
use columns::Columns;

/// The window moves in strides of this many rows, and reaches a stride beyond the viewport on each side.
const STRIDE: u32 = 6;

#[component]
pub(super) fn Timeline() -> impl IntoView {
    let session = use_session();
    let columns = Memo::new(move |_| {
        Columns::new(
            session
                .lanes
                .read()
                .iter()
                .map(|lane| (lane.actor, names::translated(&say(&lane.name))))
                .collect(),
            (0..session.servers.read().len() as u32).map(server_name).collect(),
        )
    });
    let total = Memo::new(move |_| session.timeline.read().total);
    let held = Memo::new(move |_| {
        let timeline = session.timeline.read();
        timeline.first..timeline.first + timeline.rows.len() as u32
    });
    let (scroller, body) = (NodeRef::<Div>::new(), NodeRef::<Div>::new());

    let watch_visible_rows = move || {
        let Some(viewport) = Viewport::measure(scroller, body, total) else { return };
        let first = ((viewport.top / viewport.row) as u32 / STRIDE).saturating_sub(1) * STRIDE;
        let count = (viewport.height / viewport.row) as u32 + 3 * STRIDE;
        session.watch(Pane::Timeline, Window { first: Some(first), count });
    };
    let show_current_step = move || {
        let Some(viewport) = Viewport::measure(scroller, body, total) else { return };
        let bottom = f64::from(session.position.get_untracked()) * viewport.row;
        let top = viewport.top.max(bottom - viewport.height).min(bottom - viewport.row);
        viewport.scroller.set_scroll_top(top.ceil() as i32);
        watch_visible_rows();
    };
    on_resize(scroller, Box::new(show_current_step));
    on_resize(body, Box::new(show_current_step));
    // The body must have its new height before it can scroll to a new row, so one effect does both.
    Effect::new(move || {
        session.position.track();
        if let Some(body) = body.get() {
            _ = web_sys::HtmlElement::style(&body).set_property("--rows", &total.get().max(1).to_string());
            show_current_step();
        }
    });

    // The heads of lanes and the other panes may yet change the room. A size that changes and changes
    // back within a frame is no resize, so look again once all is drawn.
    Effect::new(move || {
        columns.track();
        session.position.track();
        total.track();
        request_animation_frame(show_current_step);
    });

    let hint = move || match (total.get(), session.clients.read().total) {
        (0, 0) => {
            t!("Commands that you type in a console appear here.", "你在控制台输入的命令会显示在这里。")
        }
        (0, _) => t!(
            "Press Step, or step one client, to send the first command.",
            "点击“单步”，或让某个客户端单步执行，发出第一条命令。"
        ),
        _ => "",
    };
    view! {
        <section class="timeline card">
            <div class="row timeline-title">
                {heading(t!("Timeline", "时间线"))}
                <Branches />
                {real_time_button()}
            </div>
            <div
                class="timeline-scroller"
                node_ref=scroller
                tabindex="0"
                role="group"
                aria-label=t!("Timeline", "时间线")
                on:scroll=move |_| watch_visible_rows()
            >
                <div class="diagram" style=("--span", move || columns.read().span())>
                    {move || columns.read().heads()}
                    <div class="diagram-body" node_ref=body>
                        {move || columns.read().lifelines()}
                        {indexed(held, Arc::new(move |index| live_row(index, columns)))}
                    </div>
                </div>
                <p class="timeline-hint muted">{hint}</p>
            </div>
            // Automatic play would drown a screen reader, so it is silent.
            <p class="visually-hidden" role="status">
                {move || if session.playing.get() { String::new() } else { latest_step() }}
            </p>
            <div class="run-anchor"></div>
        </section>
    }
}

/// The part of the diagram's body that is on show, in pixels.
struct Viewport {
    scroller: web_sys::HtmlDivElement,
    top: f64,
    height: f64,
    row: f64,
}

impl Viewport {
    fn measure(scroller: NodeRef<Div>, body: NodeRef<Div>, total: Memo<u32>) -> Option<Self> {
        let (scroller, body) = (scroller.try_get_untracked()??, body.try_get_untracked()??);
        let row = f64::from(body.offset_height()) / f64::from(total.get_untracked().max(1));
        let height = f64::from(scroller.client_height() - body.offset_top());
        (row > 0.0).then(|| Self { top: f64::from(scroller.scroll_top()), height, row, scroller })
    }
}

fn live_row(index: u32, columns: Memo<Columns>) -> AnyView {
    let session = use_session();
    let step = Memo::new(move |_| session.timeline.read().get(index).cloned());
    let number = index + 1;
    view! {
        <div
            class="step"
            class:future=move || { number > session.position.get() }
            class:broke=move || step.read().as_ref().is_some_and(|step| step.broke)
            aria-current=move || (number == session.position.get()).then_some("step")
            style=("--index", index.to_string())
            on:click=move |_| session.act(Request::Seek(number))
        >
            {move || step.read().as_ref().map_or_else(|| ().into_any(), |step| row::draw(number, step, &columns.read()))}
        </div>
    }
    .into_any()
}

/// The step on show, in words.
pub(super) fn latest_step() -> String {
    let session = use_session();
    let timeline = session.timeline.read();
    session.position.get().checked_sub(1).and_then(|index| timeline.get(index)).map_or(String::new(), summary)
}

/// A step on one line: who did what, and what came back.
pub(super) fn summary(step: &Step) -> String {
    let who = match step.actor {
        Some(actor) => actor_name(actor) + ": ",
        None if step.kind == StepKind::Time => String::new(),
        None => server_name(step.server) + ": ",
    };
    let reply = step
        .arrows
        .iter()
        .find(|arrow| Some(arrow.to) == step.actor)
        .map(|arrow| row::arrow_text(step, arrow));
    let outcome = reply.or_else(|| row::silence(step).filter(|_| step.lost.is_some()));
    who + &row::caption(step) + &outcome.map_or(String::new(), |outcome| [" → ", &outcome].concat())
}

/// A small diagram that belongs to no run.
pub(crate) fn still_diagram(clients: &[&str], steps: &[Step]) -> AnyView {
    let columns = Columns::new(
        (0..).zip(clients).map(|(index, name)| (Actor::Client(index), (*name).to_owned())).collect(),
        Vec::new(),
    );
    let draw = |(index, step): (u32, &Step)| {
        view! {
            <div class="step" class:broke=step.broke style=("--index", index.to_string())>
                {row::draw(index + 1, step, &columns)}
            </div>
        }
        .into_any()
    };
    view! {
        <div class="diagram still" style=("--rows", steps.len().to_string())>
            {columns.heads()}
            <div class="diagram-body">{columns.lifelines()} {(0..).zip(steps).map(draw).collect::<Vec<_>>()}</div>
        </div>
    }
    .into_any()
}

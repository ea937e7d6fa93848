//! What an example in someone else's page becomes once it is run: a console with a clock, or the stepper.

use leptos::prelude::*;
use redstep_protocol::{Actor, Request};

use super::when_open;
use crate::app::{use_app, use_session};
use crate::dock::{console, stepper};
use crate::ui::button;
use crate::ui::format::clock;
use crate::ui::html::{div, live, span};

pub(super) fn example() -> AnyView {
    div("terminal", vec![when_open(console_or_stepper)])
}

fn console_or_stepper() -> AnyView {
    let app = use_app();
    let own = Some(Actor::Console(app.consoles.active()));
    let is_tracing =
        Memo::new(move |_| app.session.trace.read().as_ref().is_some_and(|trace| trace.actor == own));
    live(move || {
        if is_tracing.get() {
            untrack(stepper)
        } else {
            untrack(|| div("dock-pane", vec![console(), clock_bar()]))
        }
    })
}

fn clock_bar() -> AnyView {
    let session = use_session();
    let mover = move |label: &'static str, request: Request| {
        button(label, move || session.act(request.clone())).class("button small quiet")
    };
    let controls = vec![
        live(move || span("mono muted", &clock(session.now.get()))),
        mover(t!("+1 s", "+1 秒"), Request::Advance(1000.0)).view(),
        mover(t!("+10 s", "+10 秒"), Request::Advance(10_000.0)).view(),
        mover(t!("Next timer", "下一个定时器"), Request::NextTimer)
            .tip(t!("Jump to the next timeout or expiry", "跳到下一次超时或过期"))
            .enabled(move || session.status.read().next_timer.is_some())
            .view(),
    ];
    div("row example-clock", controls)
}

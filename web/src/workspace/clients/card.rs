//! One client's card: how it stands, and what it can be made to do next.

use leptos::html::Input;
use leptos::prelude::*;
use redstep_protocol::{Actor, Client, ClientState, Request, Text};

use crate::app::use_session;
use crate::i18n::say;
use crate::ui::format::duration;
use crate::ui::html::{div, live, nothing, span};
use crate::ui::{actor_class, as_typed, button, chip, names};

/// `latest` is the last client to have acted.
pub(super) fn card(index: u32, latest: Memo<Option<u32>>) -> AnyView {
    let session = use_session();
    let client = Memo::new(move |_| session.clients.read().get(index).cloned());
    let flag = move |read: fn(&Client) -> bool| client.read().as_ref().is_some_and(read);
    let part =
        move |draw: fn(&Client) -> AnyView| live(move || client.read().as_ref().map_or_else(nothing, draw));
    let name =
        Memo::new(move |_| client.read().as_ref().map(|client| client.name.clone()).unwrap_or_default());
    let name = move || names::translated(&name.read());
    let is_asking = Memo::new(move |_| {
        flag(|client| client.threads.iter().any(|thread| thread.state == ClientState::Asking))
    });

    let actions = move || {
        let name = name();
        let buttons = vec![
            button(t!("Crash", "崩溃"), move || session.act(Request::Crash(index)))
                .class("button small quiet")
                .name(tf!("Crash {name}", "让 {name} 崩溃"))
                .enabled(move || flag(|client| client.can_crash))
                .view(),
            button(t!("Step", "单步"), move || session.act(Request::StepClient(index)))
                .class("button small client-step")
                .name(tf!("Step {name}", "单步 {name}"))
                .enabled(move || flag(|client| client.can_step))
                .view(),
        ];
        div("client-actions", buttons)
    };
    view! {
        <div
            class=["client card ", &actor_class(Actor::Client(index))].concat()
            class:acting=move || latest.get() == Some(index)
            role="group"
            aria-label=name
        >
            {live(move || span("client-name", &name()))}
            {part(|client| state(client.state))}
            {part(|client| wait(client.state, &client.detail, client.until))}
            {live(actions)}
            {live(move || if is_asking.get() { input_form(index) } else { nothing() })}
            {super::threads::rows(index, client)}
        </div>
    }
    .into_any()
}

pub(super) fn state(state: ClientState) -> AnyView {
    let (class, word) = match state {
        ClientState::Ready => ("client-state", t!("ready", "就绪")),
        ClientState::Blocked => ("client-state warn", t!("blocked", "阻塞")),
        ClientState::Subscribed => ("client-state info", t!("subscribed", "订阅中")),
        ClientState::Sleeping => ("client-state info", t!("sleeping", "休眠")),
        ClientState::Polling => ("client-state info", t!("polling", "轮询中")),
        ClientState::Asking => ("client-state warn", t!("needs input", "等待输入")),
        ClientState::Choosing => ("client-state warn", t!("choosing", "等待选择")),
        ClientState::Done => ("client-state good", t!("✓ done", "✓ 完成")),
        ClientState::Crashed => ("client-state bad", t!("✗ crashed", "✗ 已崩溃")),
        ClientState::Failed => ("client-state bad", t!("✗ error", "✗ 出错")),
    };
    chip(class, word.to_owned())
}

/// What it waits for, and for how long.
pub(super) fn wait(state: ClientState, detail: &Text, until: Option<f64>) -> AnyView {
    let detail = say(detail);
    let mut words = Vec::from_iter(match state {
        ClientState::Blocked if !detail.is_empty() => Some(tf!("waiting on {detail}", "正在等待 {detail}")),
        ClientState::Subscribed if !detail.is_empty() => {
            Some(tf!("listening to {detail}", "正在收听 {detail}"))
        }
        // An error needs more room, and has it under the program.
        ClientState::Failed => None,
        _ => Some(detail).filter(|detail| !detail.is_empty()),
    });
    if let Some(until) = until {
        words.push(tf!("{} left", "还剩 {}", duration((until - use_session().now.get()).max(0.0))));
    }
    span("client-wait", &words.join(" · "))
}

/// Answers the client's `io.read`.
fn input_form(client: u32) -> AnyView {
    let session = use_session();
    let field = NodeRef::<Input>::new();
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        if let Some(field) = field.get_untracked() {
            session.act(Request::Input { client, text: Some(field.value()) });
            field.set_value("");
        }
    };
    view! {
        <form class="row client-input" on:submit=submit>
            <input class="field spacer mono" node_ref=field aria-label=t!("Input for io.read", "io.read 的输入") placeholder="io.read" {..as_typed()} />
            <button class="button small primary">{t!("Send", "发送")}</button>
            {button(t!("End of input", "输入结束"), move || session.act(Request::Input { client, text: None }))
                .class("button small")
                .view()}
        </form>
    }
    .into_any()
}

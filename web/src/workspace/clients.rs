//! A card for each client: its program, where it stands, and what it can do next.

use leptos::html::{Div, Input};
use leptos::prelude::*;
use redstep_protocol::{Actor, Client, ClientState, Pane, Part, Request, Script, Variable, Window};
use wasm_bindgen::JsCast;

use crate::app::{use_app, use_session};
use crate::i18n::say;
use crate::ui::format::duration;
use crate::ui::{actor_class, boxed, button, chip, indexed, lua};

/// Cards on show at once.
const PAGE: u32 = 24;
/// With more clients than this, a card shows only its current line until it is asked for more.
const ROOMY_CLIENTS: u32 = 4;

#[component]
pub(super) fn Clients() -> impl IntoView {
    let app = use_app();
    let session = app.session;
    let total = Memo::new(move |_| session.clients.read().total);
    let page = RwSignal::new(0);
    let first = move || page.get().min(total.get().saturating_sub(1) / PAGE) * PAGE;
    Effect::new(move || session.watch(Pane::Clients, Window { first: Some(first()), count: PAGE }));
    let is_compact = move || total.get() > ROOMY_CLIENTS || app.editing.read().is_some();
    let pager = move || {
        let turn = move |to: u32| {
            let label = format!("{}–{}", to * PAGE + 1, total.get().min((to + 1) * PAGE));
            button(label, move || page.set(to)).class("").pressed(move || first() == to * PAGE).view()
        };
        let pages: Vec<AnyView> = (0..total.get().div_ceil(PAGE)).map(turn).collect();
        boxed("segments", if pages.len() > 1 { pages } else { Vec::new() })
    };
    view! {
        <section class="clients" aria-label=t!("Clients", "客户端") hidden=move || total.get() == 0>
            {pager}
            <div class="client-grid" class:compact=is_compact>
                {indexed(Memo::new(move |_| first()..total.get().min(first() + PAGE)), std::sync::Arc::new(card))}
            </div>
            {move || scripts()}
        </section>
    }
}

fn card(index: u32) -> AnyView {
    let app = use_app();
    let session = app.session;
    let client = Memo::new(move |_| session.clients.read().get(index).cloned());
    let flag = move |read: fn(&Client) -> bool| client.read().as_ref().is_some_and(read);
    let part = move |draw: fn(&Client) -> AnyView| {
        (move || client.read().as_ref().map_or_else(|| ().into_any(), draw)).into_any()
    };
    let name =
        Memo::new(move |_| client.read().as_ref().map(|client| client.name.clone()).unwrap_or_default());
    let program = Memo::new(move |_| client.read().as_ref().map_or(0, |client| client.program));
    let line = Memo::new(move |_| client.read().as_ref().map_or(0, |client| client.line));
    let is_asking = Memo::new(move |_| flag(|client| client.state == ClientState::Asking));
    let unfolded = RwSignal::new(false);

    let actions = move || {
        let name = name.get();
        vec![
            button("", move || unfolded.set(!unfolded.get()))
                .class("button small quiet icon-only icon shape-down unfold")
                .name(tf!("Whole program of {name}", "{name} 的完整程序"))
                .pressed(move || unfolded.get())
                .view(),
            button(t!("Edit", "编辑"), move || app.editing.set(Some(Part::Program(program.get()))))
                .class("button small quiet edit")
                .name(tf!("Edit {name}", "编辑 {name}"))
                .view(),
            button(t!("Crash", "崩溃"), move || session.act(Request::Crash(index)))
                .class("button small")
                .name(tf!("Crash {name}", "让 {name} 崩溃"))
                .enabled(move || flag(|client| client.can_crash))
                .view(),
            button(t!("Step", "单步"), move || session.act(Request::StepClient(index)))
                .class("button small client-step")
                .name(tf!("Step {name}", "单步 {name}"))
                .enabled(move || flag(|client| client.can_step))
                .view(),
        ]
        .into_any()
    };
    view! {
        <div
            class=["client card ", &actor_class(Actor::Client(index))].concat()
            class:unfolded=move || unfolded.get()
            class:folded=move || !unfolded.get()
            class:waiting=move || flag(has_wait)
            role="group"
            aria-label=move || name.get()
        >
            <div class="client-head">
                <strong class="client-name">{move || name.get()}</strong>
                {part(state)}
                <div class="row client-actions">{actions}</div>
            </div>
            {code(program, line)}
            {part(details)}
            {move || if is_asking.get() { input_form(index) } else { ().into_any() }}
        </div>
    }
    .into_any()
}

fn state(client: &Client) -> AnyView {
    let (class, word) = match client.state {
        ClientState::Ready => ("client-state", t!("ready", "就绪")),
        ClientState::Blocked => ("client-state warn", t!("blocked", "阻塞")),
        ClientState::Subscribed => ("client-state info", t!("subscribed", "订阅中")),
        ClientState::Sleeping => ("client-state info", t!("sleeping", "休眠")),
        ClientState::Polling => ("client-state info", t!("polling", "轮询中")),
        ClientState::Asking => ("client-state warn", t!("needs input", "等待输入")),
        ClientState::Done => ("client-state good", t!("✓ done", "✓ 完成")),
        ClientState::Crashed => ("client-state bad", t!("✗ crashed", "✗ 已崩溃")),
        ClientState::Failed => ("client-state bad", t!("✗ error", "✗ 出错")),
    };
    chip(class, word.to_owned())
}

/// The program, with the line of the next act marked and kept in view.
fn code(program: Memo<u32>, line: Memo<u32>) -> AnyView {
    let session = use_session();
    let source = Memo::new(move |_| {
        let model = session.model.read();
        model.programs.get(program.get() as usize).map(|program| program.source.clone()).unwrap_or_default()
    });
    let draw_line = move |(number, spans): (u32, Vec<AnyView>)| {
        view! { <div class="code-line" aria-current=move || (line.get() == number).then_some("step")>{spans}</div> }
            .into_any()
    };
    let scroller = NodeRef::<Div>::new();
    Effect::new(move || {
        source.track();
        if let (Some(scroller), Some(index)) = (scroller.get(), line.get().checked_sub(1))
            && let Some(row) =
                scroller.query_selector_all(".code-line").ok().and_then(|rows| rows.item(index))
        {
            let row = row.unchecked_into::<web_sys::HtmlElement>();
            scroller.set_scroll_top(row.offset_top() - (scroller.client_height() - row.offset_height()) / 2);
        }
    });
    view! {
        <div class="code" node_ref=scroller tabindex="0">
            {move || (1..).zip(lua::highlight_lines(&source.read())).map(draw_line).collect::<Vec<_>>().into_any()}
        </div>
    }
    .into_any()
}

fn has_wait(client: &Client) -> bool {
    !client.detail.en.is_empty() || client.until.is_some()
}

/// What it waits for, its locals, and what it has printed.
fn details(client: &Client) -> AnyView {
    let session = use_session();
    let detail = say(&client.detail);
    let waits_for = match client.state {
        _ if detail.is_empty() => detail,
        ClientState::Blocked => tf!("waiting on {detail}", "正在等待 {detail}"),
        ClientState::Subscribed => tf!("listening to {detail}", "正在收听 {detail}"),
        _ => detail,
    };
    let separator = if waits_for.is_empty() { "" } else { " · " };
    let until = client.until;
    let time_left = move || {
        until.map_or(String::new(), |until| {
            tf!("{separator}{} left", "{separator}还剩 {}", duration((until - session.now.get()).max(0.0)))
        })
    };
    let local = |Variable { name, value }: &Variable| {
        let text = format!("{name} = {value}");
        view! { <span class="chip mono" title=text.clone()>{text.clone()}</span> }.into_any()
    };
    let locals: Vec<AnyView> = client.locals.iter().map(local).collect();
    let printed = client.printed.join("\n");
    let class = if client.state == ClientState::Failed { "client-wait callout bad" } else { "client-wait" };
    view! {
        <div class="client-details">
            <p class=class hidden=!has_wait(client) title=waits_for.clone()>{waits_for.clone()}{time_left}</p>
            {boxed("row client-locals", locals)}
            <pre class="client-printed" hidden=client.printed.is_empty()>{printed}</pre>
        </div>
    }
    .into_any()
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
            <input class="field spacer mono" node_ref=field aria-label=t!("Input for io.read", "io.read 的输入") placeholder="io.read" />
            <button class="button small primary">{t!("Send", "发送")}</button>
            {button(t!("End of input", "输入结束"), move || session.act(Request::Input { client, text: None }))
                .class("button small")
                .view()}
        </form>
    }
    .into_any()
}

/// The server-side scripts that these programs use.
fn scripts() -> AnyView {
    let app = use_app();
    let model = app.session.model.read();
    let is_used = |(_, script): &(u32, &Script)| {
        let mention = ["scripts.", &script.name].concat();
        let continues_name = |c: char| c.is_alphanumeric() || c == '_';
        let mut after_mentions =
            model.programs.iter().flat_map(|program| program.source.split(&mention).skip(1));
        after_mentions.any(|after| !after.starts_with(continues_name))
    };
    let draw = |(index, script): (u32, &Script)| {
        let name = &script.name;
        view! {
            <details class="script card">
                <summary>
                    <span class="mono">{["scripts.", name].concat()}</span>
                    <span class="muted">{t!(" runs inside Redis", " 在 Redis 内部运行")}</span>
                </summary>
                <pre>{lua::highlight(script.source.trim_end())}</pre>
                {button(t!("Edit", "编辑"), move || app.editing.set(Some(Part::Script(index))))
                    .class("button small")
                    .name(tf!("Edit scripts.{name}", "编辑 scripts.{name}"))
                    .view()}
            </details>
        }
        .into_any()
    };
    let scripts: Vec<AnyView> = (0..).zip(&model.scripts).filter(is_used).map(draw).collect();
    boxed("scripts", if app.editing.read().is_some() { Vec::new() } else { scripts })
}

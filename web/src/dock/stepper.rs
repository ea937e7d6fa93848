//! Walking through a script's recording, forwards and backwards.

use leptos::html::Div;
use leptos::prelude::*;
use redstep_protocol::{Call, Moment, Request, ScriptEnd, Trace};
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use crate::app::use_session;
use crate::i18n::say;
use crate::ui::format::count;
use crate::ui::html::{div, live, nothing, slider, span};
use crate::ui::{actor_class, actor_name, button, chip, lua};

/// With more frozen clients than this, they are counted rather than named.
const NAMED_FROZEN: usize = 4;

pub(crate) fn stepper() -> AnyView {
    let session = use_session();
    let place = Memo::new(move |_| {
        let length = session.trace.read().as_ref().map_or(1, |trace| trace.length);
        (session.moment.read().index, length.saturating_sub(1))
    });
    // Moves count from where the last one aimed, so that quick presses are not lost to a slow answer.
    let aim = RwSignal::new(0);
    let seek = move |index: u32| {
        aim.set(index.min(place.get().1));
        session.send(Request::SeekTrace(aim.get()));
    };
    let move_by = move |lines: i32| seek(aim.get().saturating_add_signed(lines));
    let close = move || session.send(Request::CloseTrace);
    let mover = move |class, name: &'static str, lines: i32| {
        let can_move = move || if lines < 0 { place.get().0 > 0 } else { place.get().0 < place.get().1 };
        button("", move || move_by(lines)).class(class).name(name).enabled(can_move).view()
    };
    let controls = vec![
        mover("button small icon-only icon shape-start", t!("Start of the script", "脚本开头"), i32::MIN),
        mover("button small icon-only icon shape-left", t!("Previous line", "上一行"), -1),
        mover("button small icon-only icon shape-forward primary", t!("Next line", "下一行"), 1),
        mover("button small icon-only icon shape-end", t!("End of the script", "脚本末尾"), i32::MAX),
        slider(t!("Place in the script", "脚本执行位置").to_owned(), place, Box::new(seek)),
        live(move || span("mono muted", &[count(place.get().0 + 1), count(place.get().1 + 1)].join(" / "))),
        button(t!("Close", "关闭"), close)
            .class("button small")
            .name(t!("Close the trace", "关闭跟踪"))
            .view(),
    ];
    let on_key = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "ArrowLeft" if !event.alt_key() => move_by(-1),
            "ArrowRight" if !event.alt_key() => move_by(1),
            "Escape" => close(),
            _ => return,
        }
        event.prevent_default();
    };

    let (root, code) = (NodeRef::<Div>::new(), NodeRef::<Div>::new());
    Effect::new(move || {
        session.trace.track();
        aim.set(session.moment.read_untracked().index);
        _ = root.get().map(|root| root.focus());
    });
    Effect::new(move || {
        let index = session.moment.read().line.saturating_sub(1);
        if let Some(code) = code.get()
            && let Some(row) = code.query_selector_all(".trace-line").ok().and_then(|rows| rows.item(index))
        {
            code.set_scroll_top(row.unchecked_into::<HtmlElement>().offset_top() - code.client_height() / 3);
        }
    });
    let with_trace = move |draw: fn(&Trace) -> AnyView| {
        live(move || session.trace.read().as_ref().map_or_else(nothing, draw))
    };
    view! {
        <div class="stepper" node_ref=root tabindex="-1" role="group" aria-label=t!("Script trace", "脚本跟踪") on:keydown=on_key>
            {div("row stepper-controls", controls)}
            {with_trace(circumstances)}
            <div class="trace-code" node_ref=code tabindex="0">{with_trace(source)}</div>
            <div class="trace-state" tabindex="0" aria-live="polite">{with_trace(state)}</div>
        </div>
    }
    .into_any()
}

/// Who runs the script, who is frozen meanwhile, and whether the recording is whole.
fn circumstances(trace: &Trace) -> AnyView {
    let lanes = use_session().lanes.read();
    let others: Vec<_> = lanes.iter().filter(|lane| Some(lane.actor) != trace.actor).collect();
    let mut parts = Vec::new();
    if let Some(actor) = trace.actor {
        let name = actor_name(actor);
        parts.push(chip(
            &["actor-chip ", &actor_class(actor)].concat(),
            tf!("run by {name}", "由 {name} 运行"),
        ));
    }
    let names: Vec<String> = others.iter().map(|lane| actor_name(lane.actor)).collect();
    let frozen = match names.len() {
        0 => t!("❄ nothing else runs until it ends", "❄ 脚本结束前，其他命令都不会执行").to_owned(),
        1..=NAMED_FROZEN => {
            tf!("❄ frozen until it ends: {}", "❄ 脚本结束前冻结：{}", names.join(t!(", ", "、")))
        }
        many => tf!(
            "❄ {many} other clients are frozen until it ends",
            "❄ 脚本结束前，其他 {many} 个客户端全部冻结"
        ),
    };
    parts.push(chip("info", frozen));
    if trace.cut {
        let recorded = count(trace.length.saturating_sub(1));
        parts.push(span(
            "callout warn trace-cut",
            &tf!(
                "This trace is cut: the script ran on after the {recorded} lines recorded here.",
                "跟踪记录已截断：这里只记录了前 {recorded} 行的执行，脚本之后仍在继续。",
            ),
        ));
    }
    div("row trace-circumstances", parts)
}

fn source(trace: &Trace) -> AnyView {
    let moment = use_session().moment;
    let draw = |(number, spans): (u32, Vec<AnyView>)| {
        let is_here = move || moment.read().line == number;
        let error = live(move || match &moment.read().end {
            Some(end) if end.error && is_here() => span("trace-error", &["✗ ", &end.reply].concat()),
            _ => nothing(),
        });
        view! {
            <div class="trace-line" aria-current=move || is_here().then_some("step")>
                {span("trace-number", &trace.line_label(number))}
                {div("", spans)}
                {error}
            </div>
        }
        .into_any()
    };
    (1..).zip(lua::highlight_lines(&trace.source)).map(draw).collect::<Vec<_>>().into_any()
}

fn state(trace: &Trace) -> AnyView {
    let moment = use_session().moment.read();
    let Moment { line, locals, calls, calls_omitted, end, .. } = &*moment;
    let table = |values: &[String]| ["{", &values.join(", "), "}"].concat();
    let mut variables = vec![pair("KEYS", &table(&trace.keys)), pair("ARGV", &table(&trace.argv))];
    variables.extend(locals.iter().map(|local| pair(&local.name, &local.value)));
    // The newest call comes first, where it is seen without scrolling.
    let mut call_rows: Vec<AnyView> = calls.iter().rev().map(|made| call(trace, made)).collect();
    if *calls_omitted > 0 {
        call_rows.push(span("muted", &tf!("and {} earlier", "还有更早的 {} 次", count(*calls_omitted))));
    }
    let title = match end {
        Some(_) => t!("At the end", "结束时").to_owned(),
        None => tf!("Before line {}", "执行第 {} 行之前", trace.line_label(*line)),
    };
    vec![
        end.as_ref().map_or_else(nothing, result),
        section(&title, variables),
        if calls.is_empty() {
            nothing()
        } else {
            section(t!("Calls, newest first", "Redis 调用（最新的在前）"), call_rows)
        },
    ]
    .into_any()
}

fn call(trace: &Trace, call: &Call) -> AnyView {
    let mut parts = vec![
        div(
            "",
            vec![
                span("muted", &tf!("line {} ", "第 {} 行 ", trace.line_label(call.line))),
                span("trace-command", &call.command),
            ],
        ),
        pair(t!("reply", "回复"), &call.reply),
    ];
    if !call.lua.is_empty() {
        parts.push(pair(t!("→ in Lua", "→ Lua 值"), &call.lua));
    }
    div(if call.error { "trace-call bad" } else { "trace-call" }, parts)
}

fn result(end: &ScriptEnd) -> AnyView {
    let mut parts = Vec::new();
    if !end.lua.is_empty() {
        parts.push(pair(t!("Lua returns", "Lua 返回"), &end.lua));
    }
    parts.push(match end.reply.as_str() {
        "" => span("", t!("The script never ended, so there is no reply.", "脚本没有结束，所以没有回复。")),
        reply => pair(t!("→ reply", "→ 回复"), reply),
    });
    parts.extend(end.note.as_ref().map(|note| span("note", &say(note))));
    let class = if end.error || end.reply.is_empty() { "trace-call bad" } else { "trace-call good" };
    section(t!("Result", "结果"), vec![div(class, parts)])
}

fn section(title: &str, rows: Vec<AnyView>) -> AnyView {
    div("", vec![span("eyebrow", title), div("trace-rows", rows)])
}

fn pair(name: &str, value: &str) -> AnyView {
    div("trace-pair", vec![span("muted", name), span("", value)])
}

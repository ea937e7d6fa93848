//! What the clients have recorded: how many facts of each kind, and the latest ones.

use leptos::prelude::*;
use redstep_protocol::Fact;
use redstep_protocol::limits::FACTS_SHOWN;

use crate::app::use_session;
use crate::ui::html::{div, nothing, span};
use crate::ui::{actor_class, actor_name, heading, names};

pub(super) fn facts() -> AnyView {
    let facts = use_session().facts.read();
    let mut tally = Vec::<(&str, u32)>::new();
    for fact in facts.iter() {
        match tally.iter_mut().find(|(kind, _)| *kind == fact.kind) {
            Some((_, count)) => *count += 1,
            None => tally.push((&fact.kind, 1)),
        }
    }
    let title = match facts.len() {
        0 => return nothing(),
        FACTS_SHOWN => t!("Recorded lately", "最近的记录"),
        _ => t!("Recorded", "已记录"),
    };
    let mut head = vec![heading(title)];
    head.extend(
        tally.iter().map(|(kind, count)| span("tally", &format!("{} × {count}", names::translated(kind)))),
    );
    let fact = |Fact { by, text, .. }: &Fact| {
        let parts =
            vec![span("fact-by", &actor_name(*by)), span("", &[" ", &names::translated(text)].concat())];
        div(&["chip fact ", &actor_class(*by)].concat(), parts)
    };
    let list = div("row", facts.iter().map(fact).collect());
    view! {
        <div class="facts">
            {div("row", head)}
            <div class="fact-list" tabindex="0" role="group" aria-label=title>{list}</div>
        </div>
    }
    .into_any()
}

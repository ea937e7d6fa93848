//! What must hold, and the facts that programs have recorded.

use leptos::prelude::*;
use redstep_protocol::{Fact, Property, PropertyState, Request};

use crate::app::use_session;
use crate::i18n::say;
use crate::ui::{actor_class, actor_name, boxed, button, heading};

#[component]
pub(super) fn Properties() -> impl IntoView {
    view! {
        {move || group(t!("Must always hold", "必须始终成立"), false)}
        {move || group(t!("Must hold at the end", "结束时必须成立"), true)}
        {move || facts()}
    }
}

fn group(title: &'static str, finally: bool) -> AnyView {
    let session = use_session();
    let (model, states) = (session.model.read(), session.properties.read());
    let properties = model.properties.iter().zip(states.iter());
    let cards: Vec<AnyView> =
        properties.filter(|(property, _)| property.finally == finally).map(card).collect();
    part(title, "stack", cards)
}

fn part(title: &'static str, class: &'static str, items: Vec<AnyView>) -> AnyView {
    if items.is_empty() {
        ().into_any()
    } else {
        boxed("lesson-part stack", vec![heading(title), boxed(class, items)])
    }
}

fn card((property, state): (&Property, &PropertyState)) -> AnyView {
    let session = use_session();
    let (class, mark, standing) = match (state.holds, state.broken_at) {
        (Some(false), _) | (_, Some(_)) => ("property card bad", "✗", t!("Broken:", "被破坏：")),
        (Some(true), None) => ("property card good", "✓", t!("Holds:", "成立：")),
        (None, None) => ("property card", "○", t!("Not checked yet:", "尚未检查：")),
    };
    let when = state.broken_at.map(|step| {
        let label = match state.holds {
            Some(true) => tf!("broken at step {step}; holds again now", "在第 {step} 步被破坏，现已恢复"),
            _ => tf!("broken at step {step}", "在第 {step} 步被破坏"),
        };
        button(label, move || session.act(Request::Seek(step))).class("text-button").view()
    });
    let error = state
        .error
        .as_ref()
        .map(|error| view! { <p class="property-error mono">{say(error)}</p> }.into_any());
    view! {
        <div class=class>
            <p class="property-name">
                <span role="img" aria-label=standing>{mark}</span>
                <span>{say(&property.name)}</span>
            </p>
            {when}
            {error}
        </div>
    }
    .into_any()
}

fn facts() -> AnyView {
    let fact = |Fact { by, text }: &Fact| {
        view! {
            <span class=["chip fact ", &actor_class(*by)].concat() title=text.clone()>
                <strong>{actor_name(*by)}</strong>" "{text.clone()}
            </span>
        }
        .into_any()
    };
    let facts: Vec<AnyView> = use_session().facts.read().iter().map(fact).collect();
    part(t!("Recorded by the clients", "客户端的记录"), "row facts", facts)
}

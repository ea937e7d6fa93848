//! What must hold.

use leptos::prelude::*;
use redstep_protocol::{Property, PropertyState, Request};

use crate::app::{Place, use_app, use_session};
use crate::i18n::say;
use crate::ui::{boxed, button, heading};

#[component]
pub(super) fn Properties() -> impl IntoView {
    view! {
        {move || group(t!("Must always hold", "必须始终成立"), false)}
        {move || group(t!("Must hold at the end", "结束时必须成立"), true)}
    }
}

fn group(title: &'static str, finally: bool) -> AnyView {
    let session = use_session();
    let (model, states) = (session.model.read(), session.properties.read());
    let properties = model.properties.iter().zip(states.iter());
    let cards: Vec<AnyView> =
        properties.filter(|(property, _)| property.finally == finally).map(card).collect();
    if cards.is_empty() { ().into_any() } else { boxed("properties", vec![heading(title), cards.into_any()]) }
}

fn card((property, state): (&Property, &PropertyState)) -> AnyView {
    let app = use_app();
    let (class, mark, standing) = match (state.holds, state.broken_at) {
        (Some(false), _) | (_, Some(_)) => ("property bad", "✗", t!("Broken:", "被破坏：")),
        (Some(true), None) => ("property good", "✓", t!("Holds:", "成立：")),
        (None, None) => ("property", "○", t!("Not checked yet:", "尚未检查：")),
    };
    let when = state.broken_at.map(|step| {
        let label = match state.holds {
            Some(true) => tf!("broken at step {step}; holds again now", "在第 {step} 步被破坏，现已恢复"),
            _ => tf!("broken at step {step}", "在第 {step} 步被破坏"),
        };
        button(label, move || app.act(Request::Seek(step), Place::Run)).class("text-button").view()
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

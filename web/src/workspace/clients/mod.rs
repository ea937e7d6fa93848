//! The clients: a card to step each one by, a listing of each program, and what they have recorded.

mod card;
mod facts;
mod listing;
mod threads;

use std::sync::Arc;

use leptos::prelude::*;
use redstep_protocol::{Pane, Window};

use crate::app::use_app;
use crate::session::set_if_changed;
use crate::ui::html::{live, nothing};
use crate::ui::reveal::{find, keep_in_view};
use crate::ui::{boxed, button, indexed};

/// Cards on show at once.
const PAGE: u32 = 24;
/// With more clients than this, cards are small, and only the locals of the last to act are shown.
const ROOMY_CLIENTS: u32 = 4;

#[component]
pub(super) fn Clients() -> impl IntoView {
    let app = use_app();
    let session = app.session;
    let total = Memo::new(move |_| session.clients.read().total);
    let latest = Memo::new(move |_| session.status.read().latest_client);
    let is_editing = Memo::new(move |_| app.editing.read().is_some());
    let page = RwSignal::new(0);
    let first = move || page.get().min(total.get().saturating_sub(1) / PAGE) * PAGE;
    Effect::new(move || session.watch(Pane::Clients, Window { first: Some(first()), count: PAGE }));

    let cards = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || {
        set_if_changed(page, latest.get().unwrap_or(0) / PAGE);
        request_animation_frame(move || {
            if let Some(cards) = cards.try_get_untracked().flatten()
                && let Some(card) = find(&cards, ".acting")
            {
                keep_in_view(&cards, &card, 0.0);
            }
        });
    });
    let pager = move || {
        let turn = move |to: u32| {
            let label = format!("{}–{}", to * PAGE + 1, total.get().min((to + 1) * PAGE));
            button(label, move || page.set(to)).class("").pressed(move || first() == to * PAGE).view()
        };
        let pages: Vec<AnyView> = (0..total.get().div_ceil(PAGE)).map(turn).collect();
        boxed("segments", if pages.len() > 1 { pages } else { Vec::new() })
    };
    let on_page = Memo::new(move |_| first()..total.get().min(first() + PAGE));
    view! {
        <section class="clients" aria-label=t!("Clients", "客户端") hidden=move || total.get() == 0>
            {pager}
            <div class="client-grid" class:compact=move || { total.get() > ROOMY_CLIENTS } node_ref=cards>
                {indexed(on_page, Arc::new(move |index| card::card(index, latest)))}
            </div>
            {live(move || if is_editing.get() { nothing() } else { untrack(|| listing::listings(latest)) })}
            {live(move || if is_editing.get() { nothing() } else { facts::facts() })}
        </section>
    }
}

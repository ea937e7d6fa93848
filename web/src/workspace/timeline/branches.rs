//! Where the run stands, and the futures that acting in the past has left behind.

use leptos::prelude::*;
use redstep_protocol::{Branch, Request};

use crate::app::use_session;
use crate::i18n::say;
use crate::ui::select;

#[component]
pub(super) fn Branches() -> impl IntoView {
    let session = use_session();
    let branches = Memo::new(move |_| session.status.read().branches.clone());
    let menu = move || {
        let branches = branches.read();
        if branches.is_empty() {
            return ().into_any();
        }
        let describe = |Branch { fork, length }: &Branch| {
            tf!("Restore steps {}–{length}", "恢复第 {}–{length} 步", fork + 1)
        };
        let mut options = vec![tf!("Branches ({})", "分支（{}）", branches.len())];
        options.extend(branches.iter().map(describe));
        let restore = move |option: usize| {
            if let Some(index) = option.checked_sub(1) {
                session.act(Request::RestoreBranch(index as u32));
            }
        };
        select(t!("Abandoned branches", "被放弃的分支"), options, 0, Box::new(restore))
    };
    view! {
        {move || remark()}
        {menu}
    }
}

/// Names a broken property, whose card may be out of sight, or else explains being in the past.
fn remark() -> AnyView {
    let session = use_session();
    let (model, states) = (session.model.read(), session.properties.read());
    let broken = model.properties.iter().zip(states.iter()).find(|(_, state)| state.holds == Some(false));
    let status = session.status.read();
    let (class, text) = match broken {
        Some((property, _)) => {
            ("timeline-remark bad", tf!("✗ Broken: {}", "✗ 被破坏：{}", say(&property.name)))
        }
        None if status.position < status.length => (
            "timeline-remark",
            t!("In the past: a different move starts a branch", "正在回看：换一种走法会开出新分支")
                .to_owned(),
        ),
        None => ("timeline-remark", String::new()),
    };
    view! { <span class=class>{text}</span> }.into_any()
}

//! Being in the past, and the futures that acting from there has left behind.

use leptos::prelude::*;
use redstep_protocol::{Branch, Request};

use crate::app::use_session;
use crate::ui::select;

#[component]
pub(super) fn Branches() -> impl IntoView {
    let session = use_session();
    let remark = move || {
        let status = session.status.read();
        if status.position < status.length {
            t!("In the past: a different move starts a branch", "正在回看：换一种走法会开出新分支")
        } else {
            ""
        }
    };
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
        <span class="timeline-remark muted">{remark}</span>
        {menu}
    }
}

//! Messages that float over the page, and the Stop button for an engine that keeps us waiting.

use leptos::prelude::*;
use redstep_protocol::{Change, Format, Request};

use crate::app::use_session;
use crate::route::link_address;
use crate::session::{Answer, Notice, Remedy, Session, Topic};
use crate::ui::format::count;
use crate::ui::{boxed, button, problem_list};

#[component]
pub(super) fn Notices() -> impl IntoView {
    let session = use_session();
    let pending = Memo::new(move |_| session.status.read().pending);
    let activity = move || match pending.get() {
        0 => t!("The engine is working…", "引擎正在运行……").to_owned(),
        steps => tf!("Steps still to run: {}", "还有 {} 步要执行", count(steps)),
    };
    view! {
        <section class="notices" aria-label=t!("Messages", "消息")>
            <div class="notice callout info" hidden=move || !session.slow.get() && pending.get() == 0>
                <span class="spinner"></span>
                <span class="spacer" role="status">{activity}</span>
                {button(t!("Stop", "停止"), move || session.stop()).view()}
            </div>
            <div class="stack" role="alert">
                {move || session.notices.read().iter().map(notice).collect::<Vec<_>>().into_any()}
            </div>
        </section>
    }
}

fn notice(notice: &Notice) -> AnyView {
    let session = use_session();
    let topic = notice.topic;
    let class = match topic {
        Topic::Information | Topic::OtherWork => "notice callout info",
        Topic::Refusal => "notice callout bad",
        Topic::Recovery | Topic::Saving | Topic::DamagedWork => "notice callout warn",
    };
    let remedies: Vec<AnyView> =
        notice.remedies.iter().map(|remedy| remedy_button(session, remedy.clone())).collect();
    view! {
        <div class=class>
            <div class="stack spacer">
                {problem_list(&notice.problems)}
                {boxed("row", remedies)}
            </div>
            {button("✕", move || session.dismiss(topic))
                .class("button quiet icon-only")
                .name(t!("Dismiss", "关闭提示"))
                .view()}
        </div>
    }
    .into_any()
}

fn remedy_button(session: Session, remedy: Remedy) -> AnyView {
    let label = match remedy {
        Remedy::DownloadWork => t!("Download a link to my work", "下载我的内容（链接）"),
        Remedy::DownloadDamaged(_) => t!("Download the copy", "下载这份副本"),
        Remedy::OpenOtherWork => t!("Switch to the other version", "切换到另一份"),
        Remedy::DiscardOtherWork => t!("Delete the other version", "删除另一份"),
    };
    let apply = move || match &remedy {
        Remedy::DownloadWork => session.ask(Request::Export(Format::Link), move |answer| match answer {
            Answer::Done(Some(Change::Exported(_, data))) => {
                let host = session.host();
                host.download("redstep-link.txt", &(host.site_address() + &link_address(&data)));
            }
            Answer::Refused(problems) => session.report(problems),
            _ => {}
        }),
        Remedy::DownloadDamaged(work) => session.host().download("redstep-saved-work.txt", work),
        Remedy::OpenOtherWork => session.open_other_work(),
        Remedy::DiscardOtherWork => session.discard_other_work(),
    };
    button(label, apply).class("button small").view()
}

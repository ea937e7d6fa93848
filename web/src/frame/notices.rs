//! Messages that float over the page, and the Stop button for an engine that keeps us waiting.

use leptos::prelude::*;
use redstep_protocol::{Change, Format, Request};

use crate::app::{App, use_app, use_session};
use crate::editor::add_script;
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
        Topic::Information | Topic::OtherWork | Topic::ChangedLink => "notice callout info",
        Topic::Refusal => "notice callout bad",
        Topic::Recovery | Topic::Saving | Topic::DamagedWork | Topic::OtherPerson => "notice callout warn",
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
        Remedy::ShowVersions => t!("List the versions", "查看所有版本"),
        Remedy::FollowPerson => t!("Change person here too", "这里也切换用户"),
        Remedy::OpenLinkAsSent => t!("Open the link as it was sent", "按原样打开链接"),
        Remedy::MakeScript(_) => t!("Make it a script", "存为脚本"),
    };
    let app = use_app();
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
        Remedy::ShowVersions => session.shows_versions.set(true),
        Remedy::FollowPerson => _ = window().location().reload(),
        Remedy::OpenLinkAsSent => session.start_over(),
        Remedy::MakeScript(source) => make_script(app, source),
    };
    button(label, apply).class("button small").view()
}

/// Adds pasted Lua to the code, and readies the console to run it.
fn make_script(app: App, source: &str) {
    let session = app.session;
    session.dismiss(Topic::Information);
    let mut model = session.edits.draft.get_untracked().unwrap_or_else(|| session.model.get_untracked());
    let name = add_script(&mut model, source);
    let command = if source.contains("redis.register_function") {
        format!("cat {name}.lua | redis-cli -x FUNCTION LOAD")
    } else {
        format!("redis-cli --eval {name}.lua ")
    };
    session.ask(Request::Edit(model), move |answer| match answer {
        Answer::Done(_) => app.consoles.suggest(command),
        Answer::Refused(problems) => session.report(problems),
        Answer::Lost => {}
    });
}

//! Stepping, playing, scrubbing and the clock.

use leptos::prelude::*;
use redstep_protocol::{Request, Status};

use super::timeline::latest_step;
use crate::app::{Place, use_app, use_session};
use crate::session::{Answer, Session};
use crate::ui::format::{clock, count};
use crate::ui::{actor_name, button, select};

/// Each speed's label, and its milliseconds between steps.
const SPEEDS: [(&str, u32); 5] = [("½×", 1200), ("1×", 600), ("2×", 300), ("4×", 150), ("20×", 30)];

#[component]
pub(super) fn Controls() -> impl IntoView {
    let app = use_app();
    let session = app.session;
    let action = move |label: &'static str, request: Request, enabled: fn(&Status) -> bool| {
        button(label, move || app.act(request.clone(), Place::Run))
            .enabled(move || enabled(&session.status.read()))
    };
    let speeds = SPEEDS.iter().map(|(label, _)| (*label).to_owned()).collect();
    let speed = SPEEDS.iter().position(|(_, pace)| *pace == session.pace.get_untracked()).unwrap_or_default();
    let play = move || {
        let playing = session.playing.get();
        let label = if playing { t!("Pause", "暂停") } else { t!("Play", "播放") };
        let toggle = move || {
            if playing {
                session.playing.set(false)
            } else {
                session.play()
            }
            app.show(Place::Run);
        };
        button(label, toggle)
            .class("button play")
            .enabled(move || playing || session.status.read().can_step)
            .view()
    };
    view! {
        <section class="controls" aria-label=t!("Run controls", "运行控制")>
            <p class="latest-step mono" aria-hidden="true">{move || latest_step()}</p>
            <div class="row stepping">
                {action(t!("Reset", "重置"), Request::Reset, |status| status.length > 0).view()}
                {action("", Request::Back, |status| status.position > 0)
                    .class("button icon-only icon shape-left")
                    .name(t!("Go back one step", "后退一步"))
                    .view()}
                {action(t!("Step", "单步"), Request::Step, |status| status.can_step)
                    .class("button primary icon-after shape-forward")
                    .view()}
                {play}
                {select(t!("Speed", "速度"), speeds, speed, Box::new(move |index| session.pace.set(SPEEDS[index].1)))}
            </div>
            <Scrubber />
            <div class="row">
                {action(t!("+1 s", "+1 秒"), Request::Advance(1000.0), |_| true)
                    .tip(t!("Move the clock one second on", "让时钟前进一秒"))
                    .view()}
                {action(t!("Next timer", "下一个定时器"), Request::NextTimer, |status| status.next_timer.is_some())
                    .tip(t!("Jump to the next sleep, timeout or expiry", "跳到下一次休眠结束、超时或过期"))
                    .view()}
            </div>
            <p class="remark">{move || busy_remark()}</p>
        </section>
    }
}

/// The switch between a clock that the learner moves and one that follows real time.
pub(super) fn real_time_button() -> AnyView {
    let session = use_session();
    button(t!("Real time", "真实时间"), move || session.real_time.set(!session.real_time.get()))
        .class("button small toggle")
        .tip(t!("Let the clock run by itself", "让时钟自己走"))
        .pressed(move || session.real_time.get())
        .view()
}

#[component]
fn Scrubber() -> impl IntoView {
    let session = use_session();
    // While the thumb is dragged, one seek is in flight and only the latest position waits behind it.
    let wanted = RwSignal::new(None::<u32>);
    let scrub = move |event: web_sys::Event| {
        let position = event_target_value(&event).parse().ok();
        let is_idle = wanted.get_untracked().is_none();
        wanted.set(position);
        if is_idle {
            session.playing.set(false);
            seek(session, wanted);
        }
    };
    let length = Memo::new(move |_| session.status.read().length);
    let slider = NodeRef::<leptos::html::Input>::new();
    // One effect sets both, as the browser clamps a value that arrives before its maximum.
    Effect::new(move || {
        if let Some(slider) = slider.get() {
            slider.set_max(&length.get().to_string());
            slider.set_value(&wanted.get().unwrap_or(session.position.get()).to_string());
        }
    });
    let place = move || match (count(session.position.get()), length.get()) {
        (position, length) if length > session.position.get() => {
            tf!("step {position}/{}", "第 {position}/{} 步", count(length))
        }
        (position, _) => tf!("step {position}", "第 {position} 步"),
    };
    view! {
        <div class="scrubber">
            <input
                type="range"
                min="0"
                node_ref=slider
                aria-label=t!("Position in the run", "运行位置")
                on:input=scrub
            />
            <span class="readout mono">
                <span class="readout-step">{place}</span>
                <span class="readout-separator">" · "</span>
                <span class="readout-clock">{move || clock(session.now.get())}</span>
            </span>
        </div>
    }
}

fn seek(session: Session, wanted: RwSignal<Option<u32>>) {
    let Some(position) = wanted.try_get_untracked().flatten() else { return };
    session.ask(Request::Seek(position), move |answer| {
        let moved_on = wanted.try_get_untracked().flatten() != Some(position);
        if moved_on && matches!(answer, Answer::Done(_)) { seek(session, wanted) } else { wanted.set(None) }
    });
}

/// Why nothing answers while a script runs for ever.
fn busy_remark() -> String {
    use_session().status.read().busy.map_or(String::new(), |actor| {
        let name = actor_name(actor);
        tf!(
            "Redis is busy with a script from {name}. Everyone else waits, and after a while gets BUSY.",
            "Redis 正忙于执行 {name} 的脚本。其他客户端只能等待，稍后会收到 BUSY。",
        )
    })
}

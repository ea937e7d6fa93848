//! The same schedule in two variants, side by side.

use leptos::prelude::*;
use redstep_protocol::{Change, Comparison, Request, Side};

use super::timeline::summary;
use crate::app::use_session;
use crate::i18n::say;
use crate::session::Answer;
use crate::ui::{actor_class, button, problem_list};

/// Rows drawn, starting a little before the first difference.
const SHOWN_ROWS: usize = 200;

pub(super) fn compare() -> AnyView {
    let session = use_session();
    if session.position.get() == 0 {
        let advice = t!(
            "Take some steps first, or find a race. The same schedule then runs against another variant.",
            "请先执行几步，或者先查找竞态。之后就可以用同样的执行顺序运行另一个版本。",
        );
        return view! { <p class="callout info">{advice}</p> }.into_any();
    }
    let choices = session.choices.get();
    let other = RwSignal::new((choices.variant + 1) % (choices.variants.len() as u32).max(1));
    let answer = RwSignal::new(Answer::Lost);
    Effect::new(move || session.ask(Request::Compare(other.get()), move |result| answer.set(result)));

    let others = (0..).zip(&choices.variants).filter(|(index, _)| *index != choices.variant);
    let buttons: Vec<AnyView> = others
        .map(|(index, name)| {
            button(say(name), move || other.set(index)).class("").pressed(move || other.get() == index).view()
        })
        .collect();
    let result = move || match &*answer.read() {
        Answer::Done(Some(Change::Comparison(comparison))) => table(comparison),
        Answer::Refused(problems) => {
            view! { <div class="callout bad">{problem_list(problems)}</div> }.into_any()
        }
        _ => view! { <span class="spinner"></span> }.into_any(),
    };
    view! {
        <div class="row">{t!("Run this schedule against", "用同样的顺序运行")} <div class="segments">{buttons}</div></div>
        {result}
    }
    .into_any()
}

fn table(Comparison { sides, differs_at }: &Comparison) -> AnyView {
    let length = sides.iter().map(|side| side.steps.len()).max().unwrap_or_default();
    let difference = differs_at.map(|row| row as usize);
    let first =
        difference.unwrap_or_default().saturating_sub(SHOWN_ROWS / 4).min(length.saturating_sub(SHOWN_ROWS));
    let last = length.min(first + SHOWN_ROWS);
    let line = |class: &'static str, head: String, cell: &dyn Fn(&Side) -> AnyView| {
        let cells: Vec<AnyView> =
            sides.iter().map(|side| view! { <td>{cell(side)}</td> }.into_any()).collect();
        view! { <tr class=class><th scope="row">{head}</th>{cells}</tr> }.into_any()
    };

    let mut rows = vec![
        line("compare-summary", t!("Outcome", "结果").to_owned(), &outcome),
        line("compare-summary", t!("Keys", "键").to_owned(), &|side| {
            view! { <pre>{side.keys.join("\n")}</pre> }.into_any()
        }),
    ];
    for index in first..last {
        let (class, mark) = if difference == Some(index) { ("compare-differs", " ≠") } else { ("", "") };
        rows.push(line(class, format!("{}{mark}", index + 1), &|side| match side.steps.get(index) {
            Some(Some(step)) => {
                let class = ["compare-step ", &step.actor.map_or(String::new(), actor_class)].concat();
                view! { <p class=class>{summary(step) + if step.broke { " ✗" } else { "" }}</p> }.into_any()
            }
            _ => "–".into_any(),
        }));
    }
    let mut note = difference.map_or_else(
        || t!("Both variants do exactly the same.", "两个版本的表现完全相同。").to_owned(),
        |row| tf!("They first differ at row {}.", "两者从第 {} 行开始不同。", row + 1),
    );
    if last - first < length {
        note += &tf!(
            " Rows {} to {last} of {length} are shown.",
            "共 {length} 行，显示第 {} 至 {last} 行。",
            first + 1
        );
    }
    let heads: Vec<AnyView> =
        sides.iter().map(|side| view! { <th scope="col">{say(&side.variant)}</th> }.into_any()).collect();
    view! {
        <p class="muted">{note}</p>
        <table class="compare"><tr><td></td>{heads}</tr>{rows}</table>
    }
    .into_any()
}

fn outcome(side: &Side) -> AnyView {
    let (class, text) = if side.broken.is_empty() {
        ("callout good", t!("✓ No property broke", "✓ 没有性质被破坏").to_owned())
    } else {
        let names = side.broken.iter().map(say).collect::<Vec<_>>().join(" · ");
        ("callout bad", tf!("✗ Broken: {names}", "✗ 被破坏：{names}"))
    };
    view! { <p class=class>{text}</p> }.into_any()
}

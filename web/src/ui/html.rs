//! Plain elements. Each `view!` adds code to the download, while calls to these share one copy.

use leptos::prelude::*;

pub(crate) fn div(class: &str, children: Vec<AnyView>) -> AnyView {
    view! { <div class=class.to_owned()>{children}</div> }.into_any()
}

pub(crate) fn span(class: &str, text: &str) -> AnyView {
    view! { <span class=class.to_owned()>{text.to_owned()}</span> }.into_any()
}

pub(crate) fn nothing() -> AnyView {
    ().into_any()
}

/// Drawn again whenever a signal that `draw` reads changes.
pub(crate) fn live(draw: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    live_boxed(Box::new(draw))
}

fn live_boxed(draw: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
    draw.into_any()
}

/// A table whose `rows` come from [`table_row`].
pub(crate) fn table(class: &str, headings: &[&str], rows: Vec<AnyView>) -> AnyView {
    let heading = |text: &&str| view! { <th>{(*text).to_owned()}</th> }.into_any();
    let headings: Vec<AnyView> = headings.iter().map(heading).collect();
    view! {
        <table class=["table ", class].concat()>
            <thead><tr>{headings}</tr></thead>
            <tbody>{rows}</tbody>
        </table>
    }
    .into_any()
}

pub(crate) fn table_row(class: &str, cells: Vec<AnyView>) -> AnyView {
    let cells: Vec<AnyView> =
        cells.into_iter().map(|content| view! { <td>{content}</td> }.into_any()).collect();
    view! { <tr class=class.to_owned()>{cells}</tr> }.into_any()
}

/// A slider over whole numbers. `place` gives its value and its largest value.
pub(crate) fn slider(name: String, place: Memo<(u32, u32)>, seek: Box<dyn Fn(u32)>) -> AnyView {
    let field = NodeRef::<leptos::html::Input>::new();
    // The value is clamped to the maximum, so that must be set first.
    Effect::new(move || {
        if let (Some(field), (value, last)) = (field.get(), place.get()) {
            field.set_max(&last.to_string());
            field.set_value(&value.to_string());
        }
    });
    let moved = move |event: web_sys::Event| seek(event_target_value(&event).parse().unwrap_or(0));
    view! { <input class="slider" type="range" node_ref=field aria-label=name on:input=moved /> }.into_any()
}

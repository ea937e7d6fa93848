//! A long list of rows of any height, of which only those near the view are fetched and drawn.
//!
//! Blank space of an estimated height stands in for the others. When the rows on show change, the scroll
//! position is corrected so that what the user was looking at stays where it was.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;
use redstep_protocol::{Pane, Rows, Window};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::{indexed, on_resize};
use crate::app::use_session;
use crate::session::Session;

/// Browsers cannot lay out an element that is much taller.
const TALLEST_PX: f64 = 8_000_000.0;
/// A log that is scrolled this close to its end follows new rows.
const NEAR_END_PX: i32 = 12;

pub(crate) struct Scroller {
    pub(crate) pane: Pane,
    pub(crate) name: String,
    /// A log starts at its end and follows it.
    pub(crate) is_log: bool,
    /// The height of a small row.
    pub(crate) row_px: f64,
    /// Rows to keep drawn beyond each edge of the view.
    pub(crate) margin: u32,
    /// The rows that have arrived, from [`extent`].
    pub(crate) extent: Memo<(Range<u32>, u32)>,
    /// Must draw exactly one element.
    pub(crate) row: Arc<dyn Fn(u32) -> AnyView + Send + Sync>,
}

/// The rows that `rows` holds, and the length of the whole list.
pub(crate) fn extent<T>(rows: &Rows<T>) -> (Range<u32>, u32) {
    (rows.first..rows.first + rows.rows.len() as u32, rows.total)
}

impl Scroller {
    /// With the list comes a function that takes a log back to its end.
    pub(crate) fn view(self) -> (AnyView, Rc<dyn Fn()>) {
        let (outer, inner) = (NodeRef::<Div>::new(), NodeRef::<Div>::new());
        let (extent, is_log, row_px) = (self.extent, self.is_log, self.row_px);
        let (name, row) = (self.name.clone(), self.row.clone());
        let scroll = Rc::new(Scroll {
            session: use_session(),
            list: self,
            outer,
            inner,
            follows_end: Cell::new(is_log),
            awaits_end: Cell::new(false),
            last_top: Cell::new(0),
            last_bottom: Cell::new(0),
            anchor: Cell::new((0, 0.0)),
        });
        let settle = |scroll: &Rc<Scroll>| {
            let scroll = scroll.clone();
            move || _ = scroll.settle()
        };
        on_resize(outer, Box::new(settle(&scroll)));
        let (on_change, on_scroll) = (settle(&scroll), settle(&scroll));
        // A window that has moved may be just as tall as before, so watching sizes is not enough.
        Effect::new(move || {
            extent.track();
            request_animation_frame(on_change.clone());
        });
        on_resize(inner, Box::new(settle(&scroll)));
        let space =
            move |rows: u32| format!("{}px", (f64::from(rows) * estimate(row_px, extent.get().1)) as u32);
        let view = view! {
            <div
                class="scroller"
                node_ref=outer
                role=if is_log { "log" } else { "group" }
                aria-label=name
                tabindex=move || (extent.get().1 > 0).then_some("0")
                on:scroll=move |_| on_scroll()
            >
                <div style:height=move || space(extent.get().0.start)></div>
                <div class="scroller-rows" node_ref=inner>{indexed(Memo::new(move |_| extent.get().0), row)}</div>
                <div style:height=move || space(extent.get().1.saturating_sub(extent.get().0.end))></div>
            </div>
        };
        let to_end = move || {
            scroll.follows_end.set(true);
            scroll.settle();
        };
        (view.into_any(), Rc::new(to_end))
    }
}

/// The height given to each row that is not drawn.
pub(crate) fn estimate(row_px: f64, total: u32) -> f64 {
    row_px.min(TALLEST_PX / f64::from(total.max(1)))
}

struct Scroll {
    session: Session,
    list: Scroller,
    outer: NodeRef<Div>,
    inner: NodeRef<Div>,
    follows_end: Cell<bool>,
    /// Scrolled to the end, whose rows have yet to arrive.
    awaits_end: Cell<bool>,
    last_top: Cell<i32>,
    last_bottom: Cell<i32>,
    /// The first row in view, and where in the list it began when we last looked.
    anchor: Cell<(u32, f64)>,
}

impl Scroll {
    /// Corrects the scroll position, then asks for the rows around it. Does nothing once the view is gone.
    fn settle(&self) -> Option<()> {
        let (outer, inner) = (self.outer.try_get_untracked()??, self.inner.try_get_untracked()??);
        let (drawn, total) = self.list.extent.try_get_untracked()?;
        let guess = estimate(self.list.row_px, total);
        let rows = inner.child_nodes();
        let mut tops: Vec<f64> = (0..rows.length())
            .filter_map(|index| Some(f64::from(rows.item(index)?.dyn_ref::<HtmlElement>()?.offset_top())))
            .collect();
        let end = f64::from(inner.offset_top() + inner.offset_height());
        tops.push(end);
        let top_of = |row: u32| match row.checked_sub(drawn.start) {
            None => f64::from(row) * guess,
            Some(index) => tops
                .get(index as usize)
                .copied()
                .unwrap_or_else(|| end + f64::from(row.saturating_sub(drawn.end)) * guess),
        };

        let bottom = outer.scroll_height() - outer.client_height();
        let is_near_end = outer.scroll_top() >= bottom - NEAR_END_PX;
        // While rows are being replaced, the browser scrolls up too.
        let is_resized = self.last_bottom.replace(bottom) != bottom;
        if is_near_end || (outer.scroll_top() < self.last_top.get() && !is_resized) {
            self.follows_end.set(self.list.is_log && is_near_end);
        }
        let (anchor, was_at) = self.anchor.get();
        let shift = (top_of(anchor) - was_at) as i32;
        // Rows that turn out taller than estimated must not push the end of the list out of reach.
        let awaited_end = self.awaits_end.replace(outer.scroll_top() > 0 && is_near_end && drawn.end < total);
        if self.follows_end.get() || (awaited_end && drawn.end == total) {
            outer.set_scroll_top(bottom);
        } else if shift != 0 && outer.scroll_top() > 0 {
            outer.set_scroll_top(outer.scroll_top() + shift);
        }
        self.last_top.set(outer.scroll_top());

        let top = f64::from(outer.scroll_top());
        let first_in_view = match tops.iter().rposition(|&row_top| row_top <= top) {
            None => (top / guess) as u32,
            Some(_) if top >= end => drawn.end + ((top - end) / guess) as u32,
            Some(index) => drawn.start + index as u32,
        };
        self.anchor.set((first_in_view, top_of(first_in_view)));

        // Rounding to the margin spares a request for every few pixels of scrolling.
        let margin = self.list.margin;
        let in_view = (f64::from(outer.client_height()) / self.list.row_px) as u32;
        let first = (first_in_view / margin).saturating_sub(1) * margin;
        let window = Window {
            first: (!self.follows_end.get()).then_some(first),
            count: (in_view / margin + 4) * margin,
        };
        self.session.watch(self.list.pane, window);
        Some(())
    }
}

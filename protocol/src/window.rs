//! Long lists, of which the page holds only the visible rows.

crate::data! {
    /// A list that is drawn through a window.
    #[derive(Copy, Eq)]
    pub enum Pane {
        Clients,
        Timeline,
        /// The keys of the first server.
        Keys,
        /// Those of another, or the rows of the database.
        ServerKeys(u32),
        Monitor,
        Console(u32),
    }

    /// The rows that the page wants.
    #[derive(Copy, Eq)]
    pub struct Window {
        /// `None` follows the action: the timeline keeps the current step in view, logs show their end, and
        /// other lists their start.
        pub first: Option<u32>,
        /// 0 stops the pane's updates.
        pub count: u32,
    }

    /// How a window differs from the one sent before.
    pub struct Patch<T> {
        pub total: u32,
        pub first: u32,
        /// One entry for each row from `first` on; `None` keeps the row that was already at that index.
        pub rows: Vec<Option<T>>,
    }
}

/// The rows of a list that one side holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows<T> {
    /// The length of the whole list.
    pub total: u32,
    /// The index in the whole list of `rows[0]`.
    pub first: u32,
    pub rows: Vec<T>,
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { total: 0, first: 0, rows: Vec::new() }
    }
}

impl<T: Clone + PartialEq> Rows<T> {
    /// The row at `index` of the whole list, if it is in the window.
    pub fn get(&self, index: u32) -> Option<&T> {
        self.rows.get(index.checked_sub(self.first)? as usize)
    }

    pub fn apply(&mut self, patch: Patch<T>) {
        let Patch { total, first, rows } = patch;
        let rows = (first..).zip(rows).filter_map(|(index, row)| row.or_else(|| self.get(index).cloned()));
        *self = Self { total, first, rows: rows.collect() };
    }

    /// Becomes `next`, and gives the patch that does the same to the other side's copy.
    pub fn replace(&mut self, next: Self) -> Option<Patch<T>> {
        if *self == next {
            return None;
        }
        let changed = |(index, row): (u32, &T)| (self.get(index) != Some(row)).then(|| row.clone());
        let rows = (next.first..).zip(&next.rows).map(changed).collect();
        *self = next;
        Some(Patch { total: self.total, first: self.first, rows })
    }
}

//! The result of testing one block of rows against every view.

use super::row_set::{RowList, RowSet};

/// The rows of a block that each view sees.
#[derive(Default)]
pub(super) struct BlockVisibility {
    /// The index and the rows of each view that touches the block.
    pub views: Vec<(usize, RowSet)>,
    /// The rows that get a record: those that any view sees, less those found invalid.
    pub any: RowSet,
    /// `any` as a list, which its writer keeps up to date.
    pub rows: RowList,
}

impl BlockVisibility {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.views.clear();
        self.any = RowSet::default();
    }

    #[inline(always)]
    pub fn add(&mut self, view: usize, rows: RowSet) {
        self.views.push((view, rows));
        self.any = self.any.union(rows);
    }
}

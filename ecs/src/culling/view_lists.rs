//! One job's unsorted lists of the instances that each view sees.

use fearless_simd::{Level, dispatch};

use super::{
    row_set::{BLOCK, RowList},
    visibility::BlockVisibility,
};
use crate::simd::{GROUP, prefetch_rows};

/// One record in one view.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub(super) struct Instance {
    /// The record's index among its job's.
    pub record: u32,
    /// The number of its batch key. Each view has its own, so views may draw one record in different ways.
    pub batch: u32,
}

// Lists that different threads write must not share a cache line.
#[derive(Default)]
#[repr(align(128))]
struct ViewList(Vec<Instance>);

/// For each view, a job's instances in row order.
#[derive(Default)]
pub(super) struct ViewLists {
    lists: Vec<ViewList>,
    /// The number of the job's first record among those of all jobs.
    pub first_record: u32,
}

impl ViewLists {
    pub fn clear(&mut self, views: usize) {
        self.lists.resize_with(self.lists.len().max(views), ViewList::default);
        self.lists.iter_mut().for_each(|list| list.0.clear());
    }

    pub fn of_view(&self, view: usize) -> &[Instance] {
        &self.lists[view].0
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Instance> {
        self.lists.iter_mut().flat_map(|list| &mut list.0)
    }

    /// Appends a block's instances. Its visible rows have the records from `first` on, and these `batches`.
    pub fn append(&mut self, level: Level, visibility: &BlockVisibility, first: u32, batches: &[u32; BLOCK]) {
        dispatch!(level, simd => {
            let batches = &batches[..visibility.rows.len()];
            let instances = || (0..batches.len()).map(|index| Instance { record: first + index as u32, batch: batches[index] });
            let mut by_row = None;
            for &(view, rows) in &visibility.views {
                let ViewList(list) = &mut self.lists[view];
                prefetch_rows(list, list.len() + 4 * GROUP, 2 * GROUP);
                if visibility.any.difference(rows).is_empty() {
                    list.extend(instances());
                    continue;
                }
                let (by_row, subset) = match &mut by_row {
                    Some(tables) => tables,
                    None => {
                        let tables = by_row.insert(([Instance::default(); BLOCK], RowList::default()));
                        visibility.rows.iter().zip(instances()).for_each(|(row, instance)| tables.0[row] = instance);
                        tables
                    }
                };
                list.extend(subset.fill(simd, rows.intersection(visibility.any)).iter().map(|row| by_row[row]));
            }
        });
    }
}

//! Packs rectangles into the layers of an atlas.

use std::cmp::Reverse;

use glam::UVec2;

pub(super) struct Packing {
    /// Each rectangle's corner and layer.
    pub places: Vec<(UVec2, u32)>,
    /// No larger than is used.
    pub size: UVec2,
    pub layers: u32,
}

/// Fills rows from the tallest rectangle down. None may be larger than a `page`.
pub(super) fn pack(sizes: &[UVec2], page: UVec2) -> Packing {
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| Reverse(sizes[index].y));
    let mut packing = Packing { places: vec![(UVec2::ZERO, 0); sizes.len()], size: UVec2::ZERO, layers: 1 };
    let (mut cursor, mut row_end) = (UVec2::ZERO, 0);
    for index in order {
        let size = sizes[index];
        if cursor.x + size.x > page.x {
            cursor = UVec2::new(0, row_end);
        }
        if cursor.y + size.y > page.y {
            (cursor, row_end) = (UVec2::ZERO, 0);
            packing.layers += 1;
        }
        packing.places[index] = (cursor, packing.layers - 1);
        packing.size = packing.size.max(cursor + size);
        row_end = row_end.max(cursor.y + size.y);
        cursor.x += size.x;
    }
    packing
}

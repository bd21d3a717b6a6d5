//! Shelf packing of rectangles into an atlas, tallest first. Rectangles are never freed.

use std::cmp::Reverse;

use glam::UVec2;

/// One page of an atlas, filled in rows.
#[derive(Default)]
pub(crate) struct Shelves {
    pub page: UVec2,
    rows: Vec<Row>,
}

struct Row {
    /// The corner of its next rectangle.
    free: UVec2,
    height: u32,
}

impl Shelves {
    /// The smallest square page that holds all the rectangles, and their corners. Its side is a power of two, up to
    /// `max_side`.
    pub fn holding(sizes: &[UVec2], max_side: u32) -> Option<(Self, Vec<UVec2>)> {
        let area: u64 = sizes.iter().map(|size| u64::from(size.element_product())).sum();
        let sides =
            (0..=max_side.ilog2()).map(|power| 1 << power).filter(|&side| u64::from(side).pow(2) >= area);
        sides.into_iter().find_map(|side| {
            let mut shelves = Self { page: UVec2::splat(side), rows: Vec::new() };
            shelves.place_all(sizes).map(|corners| (shelves, corners))
        })
    }

    /// Places the tallest first, and returns the corners in the order given.
    pub fn place_all(&mut self, sizes: &[UVec2]) -> Option<Vec<UVec2>> {
        let mut corners = vec![UVec2::ZERO; sizes.len()];
        for index in tallest_first(sizes) {
            corners[index] = self.place(sizes[index])?;
        }
        Some(corners)
    }

    fn place(&mut self, size: UVec2) -> Option<UVec2> {
        let suits = |row: &Row| size.y <= row.height && row.free.x + size.x <= self.page.x;
        let row = self.rows.iter().rposition(suits).or_else(|| {
            let free = UVec2::new(0, self.rows.last().map_or(0, |row| row.free.y + row.height));
            (free + size).cmple(self.page).all().then(|| {
                self.rows.push(Row { free, height: size.y });
                self.rows.len() - 1
            })
        })?;
        let corner = self.rows[row].free;
        self.rows[row].free.x += size.x;
        Some(corner)
    }
}

/// Rectangles on as many layers as they need.
pub(crate) struct Packing {
    /// Each rectangle's corner and layer.
    pub places: Vec<(UVec2, u32)>,
    /// The size of a layer, cropped to the part in use.
    pub size: UVec2,
    pub layers: u32,
}

impl Packing {
    /// No rectangle may be larger than a `page`.
    pub fn new(sizes: &[UVec2], page: UVec2) -> Self {
        let mut packing = Self { places: vec![(UVec2::ZERO, 0); sizes.len()], size: UVec2::ZERO, layers: 1 };
        let mut layer = Shelves { page, rows: Vec::new() };
        for index in tallest_first(sizes) {
            let corner = layer.place(sizes[index]).or_else(|| {
                layer.rows.clear();
                packing.layers += 1;
                layer.place(sizes[index])
            });
            let corner = corner.expect("an empty page holds any");
            packing.places[index] = (corner, packing.layers - 1);
            packing.size = packing.size.max(corner + sizes[index]);
        }
        packing
    }
}

fn tallest_first(sizes: &[UVec2]) -> Vec<usize> {
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| Reverse((sizes[index].y, sizes[index].x)));
    order
}

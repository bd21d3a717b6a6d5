//! Hands out rectangles of a square, one at a time, and takes none back.

use std::cmp::Reverse;

use glam::UVec2;

#[derive(Default)]
pub(super) struct Shelves {
    pub side: u32,
    rows: Vec<Row>,
}

struct Row {
    /// The corner of its next rectangle.
    free: UVec2,
    height: u32,
}

impl Shelves {
    /// The smallest square that holds them all, and their corners. Its side is a power of two, up to `most`.
    pub fn holding(sizes: &[UVec2], most: u32) -> Option<(Self, Vec<UVec2>)> {
        let area: u64 = sizes.iter().map(|size| u64::from(size.element_product())).sum();
        let sides = (0..=most.ilog2()).map(|power| 1 << power).filter(|&side| u64::from(side).pow(2) >= area);
        sides.into_iter().find_map(|side| {
            let mut shelves = Self { side, rows: Vec::new() };
            shelves.place_all(sizes).map(|corners| (shelves, corners))
        })
    }

    /// Places the tallest first, and returns the corners in the order given.
    pub fn place_all(&mut self, sizes: &[UVec2]) -> Option<Vec<UVec2>> {
        let mut order: Vec<_> = (0..sizes.len()).collect();
        order.sort_by_key(|&index| Reverse((sizes[index].y, sizes[index].x)));
        let mut corners = vec![UVec2::ZERO; sizes.len()];
        for index in order {
            corners[index] = self.place(sizes[index])?;
        }
        Some(corners)
    }

    fn place(&mut self, size: UVec2) -> Option<UVec2> {
        let suits = |row: &Row| size.y <= row.height && row.free.x + size.x <= self.side;
        let row = self.rows.iter().rposition(suits).or_else(|| {
            let free = UVec2::new(0, self.rows.last().map_or(0, |row| row.free.y + row.height));
            ((free + size).max_element() <= self.side).then(|| {
                self.rows.push(Row { free, height: size.y });
                self.rows.len() - 1
            })
        })?;
        let corner = self.rows[row].free;
        self.rows[row].free.x += size.x;
        Some(corner)
    }
}

//! Measures how much of a mesh's silhouette a level keeps.
//!
//! Leaves, pickets and wires can each vanish with an error under a pixel, though together they cover many pixels.
//! So each level is rasterised from three directions, and the coverage that it loses counts as an error.

use glam::{Mat3, Vec2, Vec3};

use crate::geometry::Aabb;

/// A silhouette has a row of 64 samples in each word.
const ROWS: usize = 32;
/// A level that covers less than this share of the full silhouette is never drawn.
const MIN_COVERAGE: f32 = 0.5;
/// Oblique, so that no wall is seen edge on and no row of pickets falls between the samples.
const DIRECTIONS: [Vec3; 3] =
    [Vec3::new(0.91, 0.24, 0.34), Vec3::new(-0.29, 0.93, 0.22), Vec3::new(-0.37, -0.19, 0.91)];

pub(super) struct Coverage {
    /// For each direction, each vertex in samples.
    projections: [Vec<Vec2>; 3],
    /// The area of a sample, for each direction.
    sample_areas: [f32; 3],
    /// The full mesh's covered area, over all directions.
    full: f32,
    radius: f32,
}

impl Coverage {
    pub fn new(positions: &[Vec3], indices: &[u32], bounds: Aabb) -> Self {
        let samples = Vec2::new(u64::BITS as f32, ROWS as f32);
        let mut sample_areas = [0.0; 3];
        let projections = std::array::from_fn(|view| {
            let direction = DIRECTIONS[view].normalize();
            let (right, up) = direction.any_orthonormal_pair();
            let view_from_object = Mat3::from_cols(right, up, direction).transpose();
            let sample = (view_from_object.abs() * bounds.half_extents()).truncate() * 2.0 / samples;
            sample_areas[view] = sample.element_product();
            let project = |&at: &Vec3| (view_from_object * (at - bounds.center())).truncate() / sample;
            positions.iter().map(|at| project(at) + samples / 2.0).collect()
        });
        let coverage =
            Self { projections, sample_areas, full: 0.0, radius: bounds.half_extents().max_element() };
        Self { full: coverage.area(indices), ..coverage }
    }

    /// The error of a level's lost coverage: how far the outline of a solid ball would shrink to lose that share.
    /// `None` if it loses too much.
    pub fn error_of(&self, indices: &[u32]) -> Option<f32> {
        let kept = self.area(indices) / self.full;
        (kept >= MIN_COVERAGE).then(|| self.radius * (1.0 - kept.sqrt()))
    }

    fn area(&self, indices: &[u32]) -> f32 {
        let area = |(points, sample_area): (&Vec<Vec2>, f32)| {
            let mut rows = [0; ROWS];
            for triangle in indices.as_chunks::<3>().0 {
                rasterize(triangle.map(|index| points[index as usize]), &mut rows);
            }
            rows.iter().map(|row| row.count_ones()).sum::<u32>() as f32 * sample_area
        };
        self.projections.iter().zip(self.sample_areas).map(area).sum()
    }
}

/// Sets the samples in a triangle. Sample `n` of a row or a column is at `n + 1`.
fn rasterize([a, b, c]: [Vec2; 3], rows: &mut [u64; ROWS]) {
    let covered = a.y.min(b.y).min(c.y) as usize..(a.y.max(b.y).max(c.y) as usize).min(ROWS);
    if covered.is_empty() {
        return;
    }
    let ordered = |a: Vec2, b: Vec2| if a.y <= b.y { (a, b) } else { (b, a) };
    let (a, b) = ordered(a, b);
    let (b, top) = ordered(b, c);
    let (bottom, middle) = ordered(a, b);
    let slope = |from: Vec2, to: Vec2| (to.x - from.x) / (to.y - from.y);
    let (long, lower, upper) = (slope(bottom, top), slope(bottom, middle), slope(middle, top));
    let left_of = |x: f32| !u64::MAX.unbounded_shl(x as u32);
    for row in covered {
        let y = (row + 1) as f32;
        let short = if y <= middle.y { lower } else { upper };
        rows[row] |= left_of(bottom.x + (y - bottom.y) * long) ^ left_of(middle.x + (y - middle.y) * short);
    }
}

//! The bounding sphere test, which decides nearly every entity.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::row_set::{GROUPS, RowSet};
use crate::{
    geometry::{Frustum, ROUNDING},
    simd::{Floats, GROUP, Prefetcher, load_lanes, set_bits, store_lanes, vector_starts},
};

/// The bounding spheres of a block's rows, as a structure of arrays.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Spheres {
    centers: [[[f32; GROUP]; 3]; GROUPS],
    /// In object space at first. [`Self::place`] scales them.
    pub radii: [[f32; GROUP]; GROUPS],
    /// The number of groups in use.
    pub groups: usize,
    /// Whether each row's box contains its sphere's centre, so that it is visible if the centre is.
    pub centered: bool,
}

/// A sphere that rules out several views at once: a row of radius `r` can touch them only if its
/// centre is within `radius + growth * r` of `center`.
#[derive(Clone, Copy)]
pub(super) struct ViewSphere {
    pub center: Vec3,
    pub radius: f32,
    pub growth: f32,
}

impl Spheres {
    /// Sets the centres of one vector of spheres, scales their radii, and pads those by the test's rounding error.
    ///
    /// If any input is not finite, the radius is not either. Such a sphere touches every view without
    /// being inside one, so the box test gets to report it.
    #[inline(always)]
    pub fn place<S: Simd>(&mut self, simd: S, group: usize, start: usize, [x, y, z, scale]: [Floats<S>; 4]) {
        let (centers, radii) = (&mut self.centers[group % GROUPS], &mut self.radii[group % GROUPS]);
        let radius = load_lanes(simd, radii, start) * scale;
        let size = x.abs() + y.abs() + z.abs() + radius;
        store_lanes(simd, x, &mut centers[0], start);
        store_lanes(simd, y, &mut centers[1], start);
        store_lanes(simd, z, &mut centers[2], start);
        store_lanes(simd, size.mul_add(ROUNDING, radius), radii, start);
    }

    /// A bit for each group in use.
    #[inline(always)]
    pub fn all_groups(&self) -> u64 {
        (1 << self.groups) - 1
    }

    /// A bit for each group in which some sphere may touch the views that `bounds` encloses.
    #[inline(always)]
    pub fn groups_near<S: Simd>(&self, simd: S, bounds: ViewSphere) -> u64 {
        let mut near = 0;
        for group in 0..self.groups.min(GROUPS) {
            for start in vector_starts(simd) {
                let [x, y, z, radius] = self.load(simd, group, start);
                let (x, y, z) = (x - bounds.center.x, y - bounds.center.y, z - bounds.center.z);
                let limit = radius.mul_add(bounds.growth, bounds.radius);
                near |=
                    u64::from(x.mul_add(x, y.mul_add(y, z * z)).simd_gt(limit * limit).any_false()) << group;
            }
        }
        near
    }

    /// Tests some groups against a frustum. Returns the rows that are certainly outside it, with
    /// those of all other groups, and the rows that are certainly visible.
    #[inline(always)]
    pub fn test<S: Simd>(
        &self,
        simd: S,
        groups: u64,
        frustum: &Frustum,
        prefetcher: &mut Prefetcher,
    ) -> (RowSet, RowSet) {
        let (mut outside, mut visible) = ([u16::MAX; GROUPS], [0; GROUPS]);
        // Copies stay in registers.
        let (planes, mut ahead, margin) = (frustum.0, *prefetcher, if self.centered { 0.0 } else { 1.0 });
        for group in set_bits(groups).map(|group| group % GROUPS) {
            ahead.advance(3);
            let (mut outside_bits, mut visible_bits) = (0, 0);
            for start in vector_starts(simd) {
                let [x, y, z, radius] = self.load(simd, group, start);
                let mut distances = [x; 6];
                for (distance, plane) in distances.iter_mut().zip(planes) {
                    *distance = x.mul_add(plane.x, y.mul_add(plane.y, z.mul_add(plane.z, plane.w)));
                }
                let [a, b, c, d, e, f] = distances;
                let nearest = a.min(b).min(c.min(d)).min(e.min(f));
                outside_bits |= nearest.simd_lt(-radius).to_bitmask() << start;
                visible_bits |= nearest.simd_gt(radius * margin).to_bitmask() << start;
            }
            (outside[group], visible[group]) = (outside_bits as u16, visible_bits as u16);
        }
        *prefetcher = ahead;
        (RowSet::from_groups(outside), RowSet::from_groups(visible))
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, group: usize, start: usize) -> [Floats<S>; 4] {
        let [x, y, z] = &self.centers[group];
        let radius = load_lanes(simd, &self.radii[group], start);
        [load_lanes(simd, x, start), load_lanes(simd, y, start), load_lanes(simd, z, start), radius]
    }
}

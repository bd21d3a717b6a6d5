//! The bounding sphere test, which decides nearly every entity.

use fearless_simd::prelude::*;
use glam::{Vec3, Vec4};

use super::row_set::{GROUPS, RowSet};
use crate::{
    geometry::{Frustum, ROUNDING},
    simd::{Floats, GROUP, Prefetcher, load_lanes, set_bits, store_lanes, vector_starts},
};

/// The bounding spheres of a block's rows, as a structure of arrays.
#[repr(C, align(64))]
pub(super) struct Spheres {
    /// The coordinates x, y and z.
    centers: [[[f32; GROUP]; GROUPS]; 3],
    /// In object space at first. [`Self::place`] scales and negates them, which makes each the least plane
    /// distance that is not outside.
    pub radii: [[f32; GROUP]; GROUPS],
    /// Scratch space: each centre's least distance from the planes tested so far.
    nearest: [[f32; GROUP]; GROUPS],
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

/// The result of testing a block's spheres against one frustum.
pub(super) struct SphereTest {
    /// The rows that are wholly outside some plane.
    pub outside: RowSet,
    /// The rows that are certainly visible. A row in neither set needs the box test.
    pub visible: RowSet,
}

impl Default for Spheres {
    fn default() -> Self {
        Self {
            centers: [[[0.0; _]; _]; _],
            radii: [[0.0; _]; _],
            nearest: [[0.0; _]; _],
            groups: 0,
            centered: false,
        }
    }
}

impl Spheres {
    /// Sets the centres of one vector of spheres, scales their radii if `scaled`, and pads those by the
    /// test's rounding error.
    ///
    /// If any input is not finite, the radius is not either. Such a sphere touches every view without
    /// being inside one, so the box test gets to report it.
    #[inline(always)]
    pub fn place<S: Simd>(
        &mut self,
        simd: S,
        group: usize,
        start: usize,
        [x, y, z, scale]: [Floats<S>; 4],
        scaled: bool,
    ) {
        let (centers, radii) = (&mut self.centers, &mut self.radii[group % GROUPS]);
        let (weight, constant) = if scaled { (1.0 + ROUNDING, 0.0) } else { (0.0, 1.0 + ROUNDING) };
        let radius = load_lanes(simd, radii, start) * scale.mul_add(weight, constant);
        let size = x.abs() + y.abs() + z.abs();
        store_lanes(simd, x, &mut centers[0][group % GROUPS], start);
        store_lanes(simd, y, &mut centers[1][group % GROUPS], start);
        store_lanes(simd, z, &mut centers[2][group % GROUPS], start);
        store_lanes(simd, size.mul_sub(-ROUNDING, radius), radii, start);
    }

    /// A bit for each group in which some sphere may touch the views that `bounds` encloses.
    #[inline(always)]
    pub fn groups_near<S: Simd>(&self, simd: S, bounds: ViewSphere) -> u64 {
        let mut near = 0;
        for group in 0..self.groups.min(GROUPS) {
            for start in vector_starts(simd) {
                let [x, y, z, radius] = self.load(simd, group, start);
                let (x, y, z) = (x - bounds.center.x, y - bounds.center.y, z - bounds.center.z);
                let limit = radius.mul_add(-bounds.growth, bounds.radius);
                near |=
                    u64::from(x.mul_add(x, y.mul_add(y, z * z)).simd_gt(limit * limit).any_false()) << group;
            }
        }
        near
    }

    /// A bit for each group in use.
    #[inline(always)]
    pub fn all_groups(&self) -> u64 {
        u64::MAX.unbounded_shr(u64::BITS - self.groups as u32)
    }

    /// Tests the groups that have a bit in `groups`. All other rows count as outside.
    #[inline(always)]
    pub fn test<S: Simd>(
        &mut self,
        simd: S,
        groups: u64,
        frustum: &Frustum,
        prefetcher: &mut Prefetcher,
    ) -> SphereTest {
        let (mut ahead, margin) = (*prefetcher, if self.centered { 0.0 } else { -1.0 });
        let Frustum([left, right, bottom, top, near, far]) = *frustum;
        // Two passes, since three planes fit in 16 registers and six do not.
        for group in set_bits(groups).map(|group| group % GROUPS) {
            ahead.fetch_lines(2);
            for start in vector_starts(simd) {
                let nearest = least_distance::<S>([left, right, bottom], self.load(simd, group, start));
                store_lanes(simd, nearest, &mut self.nearest[group], start);
            }
        }
        let (mut outside, mut visible) = ([[u8::MAX; 2]; GROUPS], [[0; 2]; GROUPS]);
        for group in set_bits(groups).map(|group| group % GROUPS) {
            ahead.fetch_lines(3);
            (outside[group], visible[group]) = ([0; 2], [0; 2]);
            for start in vector_starts(simd) {
                let spheres @ [.., limit] = self.load(simd, group, start);
                let so_far = load_lanes(simd, &self.nearest[group], start);
                let nearest = least_distance::<S>([top, near, far], spheres).min(so_far);
                insert_lanes(&mut outside[group], start, nearest.simd_lt(limit).to_bitmask());
                insert_lanes(&mut visible[group], start, nearest.simd_gt(limit * margin).to_bitmask());
            }
        }
        *prefetcher = ahead;
        SphereTest { outside: RowSet::from_groups(outside), visible: RowSet::from_groups(visible) }
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, group: usize, start: usize) -> [Floats<S>; 4] {
        let [x, y, z] = self.centers.each_ref().map(|axis| &axis[group]);
        let radius = load_lanes(simd, &self.radii[group], start);
        [load_lanes(simd, x, start), load_lanes(simd, y, start), load_lanes(simd, z, start), radius]
    }
}

/// The least signed distance of each lane's centre from three planes.
#[inline(always)]
fn least_distance<S: Simd>([a, b, c]: [Vec4; 3], [x, y, z, _]: [Floats<S>; 4]) -> Floats<S> {
    // Axis by axis, only one coordinate needs a register.
    let sums = [z.mul_add(a.z, a.w), z.mul_add(b.z, b.w), z.mul_add(c.z, c.w)];
    let sums = [y.mul_add(a.y, sums[0]), y.mul_add(b.y, sums[1]), y.mul_add(c.y, sums[2])];
    let sums = [x.mul_add(a.x, sums[0]), x.mul_add(b.x, sums[1]), x.mul_add(c.x, sums[2])];
    sums[0].min(sums[1]).min(sums[2])
}

/// Adds the bits of the vector from the lane `start` to its group's mask.
#[inline(always)]
fn insert_lanes(mask: &mut [u8; 2], start: usize, bits: u64) {
    for (byte, bits) in mask[start / 8..].iter_mut().zip((bits << (start % 8)).to_le_bytes()) {
        *byte |= bits;
    }
}

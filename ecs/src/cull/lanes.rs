//! Turns rows into vectors of their parts, and back.

use fearless_simd::{f32x4, f32x8, f32x16, prelude::*};
use glam::{Affine3A, Vec3A, Vec4};

use super::block::LANES;
use crate::Pose;

/// The poses of 16 rows.
#[derive(Clone, Copy)]
pub struct PoseLanes<S: Simd> {
    /// The matrix, row by row.
    pub(super) rows: [[f32x16<S>; 4]; 3],
    /// Of the sign of the determinant, and not finite if any of the pose is not.
    pub(super) volumes: f32x16<S>,
}

impl<S: Simd> PoseLanes<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, poses: &[Affine3A; LANES]) -> Self {
        let column = |axis: Vec3A| axis.extend(0.0).to_array();
        let [ax, ay, az, _] = transpose(simd, |lane| column(poses[lane].x_axis));
        let [bx, by, bz, _] = transpose(simd, |lane| column(poses[lane].y_axis));
        let [cx, cy, cz, _] = transpose(simd, |lane| column(poses[lane].z_axis));
        let [x, y, z, _] = transpose(simd, |lane| column(poses[lane].translation));
        let determinants = cx * (ay * bz - az * by) + cy * (az * bx - ax * bz) + cz * (ax * by - ay * bx);
        let volumes = (x + y + z).mul_add(0.0, determinants);
        Self { rows: [[ax, bx, cx, x], [ay, by, cy, y], [az, bz, cz, z]], volumes }
    }

    /// A bit for each that may not be finite.
    #[inline(always)]
    pub(crate) fn doubtful(&self) -> u64 {
        (!self.volumes.is_finite()).to_bitmask()
    }

    /// A bit for each that turns the winding over.
    #[inline(always)]
    pub(crate) fn flipped(&self) -> u64 {
        self.volumes.simd_lt(0.0).to_bitmask()
    }

    /// Gives the pose of any lane, as records hold it.
    #[inline(always)]
    pub(crate) fn poses(&self) -> impl Fn(usize) -> Pose {
        let [x, y, z] = [untranspose(self.rows[0]), untranspose(self.rows[1]), untranspose(self.rows[2])];
        move |lane| Pose([x[lane % LANES], y[lane % LANES], z[lane % LANES]])
    }

    /// Gives the matrix of any lane.
    #[inline(always)]
    pub(super) fn affines(&self) -> impl Fn(usize) -> Affine3A {
        let columns = [self.column(0), self.column(1), self.column(2), self.column(3)];
        move |lane| {
            let column = |index: usize| Vec3A::from_vec4(columns[index][lane % LANES]);
            Affine3A::from_cols(column(0), column(1), column(2), column(3))
        }
    }

    #[inline(always)]
    fn column(&self, index: usize) -> [Vec4; LANES] {
        let [x, y, z] = &self.rows;
        untranspose([x[index], y[index], z[index], z[index]])
    }
}

const FOURS: [[usize; 4]; 4] = [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11], [12, 13, 14, 15]];

/// Turns four values of each lane into a vector of each value.
#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, quad: impl Fn(usize) -> [f32; 4]) -> [f32x16<S>; 4] {
    let mut fours = [f32x16::splat(simd, 0.0); 4];
    for (four, [a, b, c, d]) in fours.iter_mut().zip(FOURS) {
        let low = f32x4::load_array(simd, quad(a)).combine(quad(b));
        *four = low.combine(f32x4::load_array(simd, quad(c)).combine(quad(d)));
    }
    deinterleave(fours)
}

/// The same for eight values.
#[inline(always)]
pub(super) fn transpose_eight<S: Simd>(simd: S, octet: impl Fn(usize) -> [f32; 8]) -> [f32x16<S>; 8] {
    let [mut even, mut odd] = [[f32x16::splat(simd, 0.0); 4]; 2];
    for (index, [a, b, c, d]) in FOURS.into_iter().enumerate() {
        let low = f32x8::load_array(simd, octet(a)).combine(octet(b));
        (even[index], odd[index]) = low.deinterleave(f32x8::load_array(simd, octet(c)).combine(octet(d)));
    }
    let ([a, c, e, g], [b, d, f, h]) = (deinterleave(even), deinterleave(odd));
    [a, b, c, d, e, f, g, h]
}

#[inline(always)]
fn deinterleave<S: Simd>([a, b, c, d]: [f32x16<S>; 4]) -> [f32x16<S>; 4] {
    let ((low_even, low_odd), (high_even, high_odd)) = (a.deinterleave(b), c.deinterleave(d));
    let ((first, third), (second, fourth)) =
        (low_even.deinterleave(high_even), low_odd.deinterleave(high_odd));
    [first, second, third, fourth]
}

/// Turns a vector of each of four values into the four of each row.
#[inline(always)]
fn untranspose<S: Simd>([first, second, third, fourth]: [f32x16<S>; 4]) -> [Vec4; LANES] {
    let ((low_even, high_even), (low_odd, high_odd)) = (first.interleave(third), second.interleave(fourth));
    let ((a, b), (c, d)) = (low_even.interleave(low_odd), high_even.interleave(high_odd));
    bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()])
}

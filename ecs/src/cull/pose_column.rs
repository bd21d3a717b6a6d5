//! The columns that a pose can come from.

use fearless_simd::{f32x4, f32x16, prelude::*};
use glam::{Affine3A, Vec3A};

use super::spheres::{LANES, Spheres};
use crate::{
    Aabb, Exclusions, Fault, Transform, WorldTransform,
    deform::DeformedRow,
    poses::{Child, relative},
};

pub(super) trait PoseRow: Sized {
    /// Whether its rows have exclusions beyond the markers of their archetype.
    const INHERITS: bool = false;
    /// Whether its rows have [`bounds`](Self::bounds), in place of their components'.
    const BOUNDED: bool = false;
    /// Spheres that hold a unit sphere under each pose, or else its own bounds, relative to `origin`.
    fn spheres<S: Simd>(simd: S, rows: [&Self; LANES], origin: Vec3A) -> Spheres<S>;

    fn pose(&self, origin: Vec3A) -> Result<Affine3A, Fault>;

    #[inline(always)]
    fn inherited(&self) -> Exclusions {
        Exclusions::default()
    }

    /// Relative to the origin.
    #[inline(always)]
    fn bounds(&self) -> Option<Aabb> {
        None
    }
}

impl PoseRow for Transform {
    #[inline(always)]
    fn spheres<S: Simd>(simd: S, rows: [&Self; LANES], origin: Vec3A) -> Spheres<S> {
        // Each quad is 16 adjacent bytes, so one load.
        let [x, y, z, sx] = transpose(simd, rows, |t| [t.position.x, t.position.y, t.position.z, t.scale.x]);
        let [_, _, sy, sz] = transpose(simd, rows, |t| [t.position.z, t.scale.x, t.scale.y, t.scale.z]);
        // `max` may lose a NaN, which the product with zero keeps.
        let radius = (sx + sy + sz).mul_add(0.0, sx.abs().max(sy.abs()).max(sz.abs()));
        Spheres { x: x - origin.x, y: y - origin.y, z: z - origin.z, radius }
    }

    #[inline(always)]
    fn pose(&self, origin: Vec3A) -> Result<Affine3A, Fault> {
        Ok(relative(self.to_affine(), origin))
    }
}

impl PoseRow for WorldTransform {
    #[inline(always)]
    fn spheres<S: Simd>(simd: S, rows: [&Self; LANES], origin: Vec3A) -> Spheres<S> {
        let [x, y, z, radius] = transpose(simd, rows, |row| sphere(&relative(row.0, origin)));
        Spheres { x, y, z, radius: radius.sqrt() }
    }

    #[inline(always)]
    fn pose(&self, origin: Vec3A) -> Result<Affine3A, Fault> {
        Ok(relative(self.0, origin))
    }
}

impl PoseRow for Child {
    const INHERITS: bool = true;
    #[inline(always)]
    fn spheres<S: Simd>(simd: S, rows: [&Self; LANES], _: Vec3A) -> Spheres<S> {
        let quad = |row: &Self| row.placed().map_or([f32::NAN; 4], |placed| sphere(&placed.pose));
        let [x, y, z, radius] = transpose(simd, rows, quad);
        Spheres { x, y, z, radius: radius.sqrt() }
    }

    #[inline(always)]
    fn pose(&self, _: Vec3A) -> Result<Affine3A, Fault> {
        Ok(self.placed()?.pose)
    }

    #[inline(always)]
    fn inherited(&self) -> Exclusions {
        self.placed().map_or(Exclusions::default(), |placed| placed.exclusions)
    }
}

impl PoseRow for DeformedRow {
    const INHERITS: bool = true;
    const BOUNDED: bool = true;
    #[inline(always)]
    fn spheres<S: Simd>(simd: S, rows: [&Self; LANES], _: Vec3A) -> Spheres<S> {
        let around = |bounds: Aabb| bounds.center().extend(bounds.half_extents().length_squared()).into();
        let [x, y, z, radius] = transpose(simd, rows, |row| row.bounds().map_or([f32::NAN; 4], around));
        Spheres { x, y, z, radius: radius.sqrt() }
    }

    #[inline(always)]
    fn pose(&self, _: Vec3A) -> Result<Affine3A, Fault> {
        self.map(|(placed, _)| placed.pose)
    }

    #[inline(always)]
    fn inherited(&self) -> Exclusions {
        self.map_or(Exclusions::default(), |(placed, _)| placed.exclusions)
    }

    #[inline(always)]
    fn bounds(&self) -> Option<Aabb> {
        self.ok().map(|(_, bounds)| bounds)
    }
}

/// The centre and the squared radius. The Frobenius norm holds under shear too.
#[inline(always)]
fn sphere(pose: &Affine3A) -> [f32; 4] {
    let squares = pose.x_axis * pose.x_axis + pose.y_axis * pose.y_axis + pose.z_axis * pose.z_axis;
    pose.translation.extend(squares.element_sum()).into()
}

/// Turns four values of each row into a vector of each value.
#[inline(always)]
fn transpose<S: Simd, R>(simd: S, rows: [&R; LANES], quad: impl Fn(&R) -> [f32; 4]) -> [f32x16<S>; 4] {
    let mut fours = [f32x16::splat(simd, 0.0); 4];
    for (four, &[a, b, c, d]) in fours.iter_mut().zip(rows.as_chunks().0) {
        let low = f32x4::load_array(simd, quad(a)).combine(quad(b));
        *four = low.combine(f32x4::load_array(simd, quad(c)).combine(quad(d)));
    }
    let (low_even, low_odd) = fours[0].deinterleave(fours[1]);
    let (high_even, high_odd) = fours[2].deinterleave(fours[3]);
    let ((first, third), (second, fourth)) =
        (low_even.deinterleave(high_even), low_odd.deinterleave(high_odd));
    [first, second, third, fourth]
}

//! The columns that a pose can come from.

use fearless_simd::{f32x16, prelude::*};
use glam::{Affine3A, Vec3A};

use super::{
    lanes::{PoseLanes, transpose, transpose_eight},
    spheres::Spheres,
};
use crate::{
    Aabb, Exclusions, Fault, Transform, WorldTransform,
    deform::DeformedRow,
    poses::{Child, relative},
};

/// Gives the row of each lane.
pub(super) trait Lanes<'a, R: 'a>: Fn(usize) -> &'a R + Copy {}

impl<'a, R: 'a, F: Fn(usize) -> &'a R + Copy> Lanes<'a, R> for F {}

pub(super) trait PoseRow: Sized + 'static {
    /// Whether its rows have exclusions beyond the markers of their archetype.
    const INHERITS: bool = false;
    /// Whether its rows have [`bounds`](Self::bounds), in place of their components'.
    const BOUNDED: bool = false;
    /// Spheres that hold a unit sphere under each pose, or else its own bounds, relative to `origin`.
    fn spheres<'a, S: Simd>(simd: S, row: impl Lanes<'a, Self>, origin: Vec3A) -> Spheres<S>;

    fn pose(&self, origin: Vec3A) -> Result<Affine3A, Fault>;

    /// Each one's [`pose`](Self::pose), or NaN for a fault.
    #[inline(always)]
    fn lanes<'a, S: Simd>(simd: S, row: impl Lanes<'a, Self>, origin: Vec3A) -> PoseLanes<S> {
        PoseLanes::new(simd, &std::array::from_fn(|lane| row(lane).pose(origin).unwrap_or(Affine3A::NAN)))
    }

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
    fn spheres<'a, S: Simd>(simd: S, row: impl Lanes<'a, Self>, origin: Vec3A) -> Spheres<S> {
        let ([x, y, z], [sx, sy, sz]) = positions_and_scales(simd, row, origin);
        // `max` may lose a NaN, which the product with zero keeps.
        let radius = (sx + sy + sz).mul_add(0.0, sx.abs().max(sy.abs()).max(sz.abs()));
        Spheres { x, y, z, radius }
    }

    #[inline(always)]
    fn pose(&self, origin: Vec3A) -> Result<Affine3A, Fault> {
        Ok(relative(self.to_affine(), origin))
    }

    /// [`Transform::to_affine`] step for step, so that both give the same bits.
    #[inline(always)]
    fn lanes<'a, S: Simd>(simd: S, row: impl Lanes<'a, Self>, origin: Vec3A) -> PoseLanes<S> {
        let ([px, py, pz], [sx, sy, sz]) = positions_and_scales(simd, row, origin);
        let [x, y, z, w] = transpose(simd, |lane| row(lane).rotation.to_array());
        let factor = 2.0 / ((x * x + z * z) + (y * y + w * w));
        let (x2, y2, z2) = (x * factor, y * factor, z * factor);
        let (xx, yy, zz, xy, xz, yz) = (x2 * x, y2 * y, z2 * z, y2 * x, z2 * x, z2 * y);
        let (wx, wy, wz) = (x2 * w, y2 * w, z2 * w);
        let a = [(1.0 - yy - zz) * sx, (xy - wz) * sy, (xz + wy) * sz, px];
        let b = [(xy + wz) * sx, (1.0 - xx - zz) * sy, (yz - wx) * sz, py];
        let c = [(xz - wy) * sx, (yz + wx) * sy, (1.0 - xx - yy) * sz, pz];
        let volumes = (px + py + pz + xx + yy + zz + w).mul_add(0.0, sx * sy * sz);
        PoseLanes { rows: [a, b, c], volumes }
    }
}

#[inline(always)]
fn positions_and_scales<'a, S: Simd>(
    simd: S,
    row: impl Lanes<'a, Transform>,
    origin: Vec3A,
) -> ([f32x16<S>; 3], [f32x16<S>; 3]) {
    // These are 32 adjacent bytes, so one load.
    let octet = |Transform { rotation: q, position: p, scale: s }: &Transform| {
        [q.z, q.w, p.x, p.y, p.z, s.x, s.y, s.z]
    };
    let [_, _, x, y, z, sx, sy, sz] = transpose_eight(
        simd,
        #[inline(always)]
        |lane| octet(row(lane)),
    );
    ([x - origin.x, y - origin.y, z - origin.z], [sx, sy, sz])
}

impl PoseRow for WorldTransform {
    #[inline(always)]
    fn spheres<'a, S: Simd>(simd: S, row: impl Lanes<'a, Self>, origin: Vec3A) -> Spheres<S> {
        let [x, y, z, radius] = transpose(simd, |lane| sphere(&relative(row(lane).0, origin)));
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
    fn spheres<'a, S: Simd>(simd: S, row: impl Lanes<'a, Self>, _: Vec3A) -> Spheres<S> {
        let [x, y, z, radius] = transpose(simd, |lane| sphere(&row(lane).pose));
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
    fn spheres<'a, S: Simd>(simd: S, row: impl Lanes<'a, Self>, _: Vec3A) -> Spheres<S> {
        let around = |bounds: Aabb| bounds.center().extend(bounds.half_extents().length_squared()).into();
        let [x, y, z, radius] = transpose(simd, |lane| row(lane).bounds().map_or([f32::NAN; 4], around));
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

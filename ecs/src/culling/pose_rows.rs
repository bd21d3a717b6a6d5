//! The row types that an entity's pose can come from, and the vector kernels for each.

use fearless_simd::prelude::*;
use glam::Vec3A;

use crate::{
    components::{Transform, WorldTransform},
    error::Fault,
    geometry::{Aabb, Pose},
    poses::{DeformedMesh, positions_and_scales, relative_to, store_matrices},
    simd::{Floats, load_transposed},
};

/// A function from a vector lane to its row.
pub(super) trait LaneRows<'a, R: 'a>: Fn(usize) -> &'a R + Copy {}

impl<'a, R: 'a, F: Fn(usize) -> &'a R + Copy> LaneRows<'a, R> for F {}

/// One row of a column of poses. All results are relative to `origin`.
pub(super) trait PoseRow: Copy + 'static {
    /// Whether rows have [`world_bounds`](Self::world_bounds), which replace their components' bounds.
    const HAS_BOUNDS: bool = false;

    fn pose(&self, origin: Vec3A) -> Result<Pose, Fault>;

    #[inline(always)]
    fn world_bounds(&self) -> Option<Aabb> {
        None
    }

    /// The centres (x, y, z) and radii of spheres that hold a unit sphere under each lane's pose.
    fn spheres<'a, S: Simd>(simd: S, row: impl LaneRows<'a, Self>, origin: Vec3A) -> [Floats<S>; 4];

    /// Writes each lane's pose. Returns values with the signs of the determinants, which are not finite if the pose is not.
    #[inline(always)]
    fn store_poses<'a, S: Simd>(
        simd: S,
        row: impl LaneRows<'a, Self>,
        origin: Vec3A,
        poses: &mut [Pose],
    ) -> Floats<S> {
        for (lane, pose) in poses[..Floats::<S>::LEN].iter_mut().enumerate() {
            *pose = row(lane).pose(origin).unwrap_or(Pose::NAN);
        }
        let [[ax, bx, cx, x], [ay, by, cy, y], [az, bz, cz, z]] = matrix_rows(simd, |lane| &poses[lane]);
        let determinants = cx * (ay * bz - az * by) + cy * (az * bx - ax * bz) + cz * (ax * by - ay * bx);
        (x + y + z).mul_add(0.0, determinants)
    }
}

impl PoseRow for Transform {
    #[inline(always)]
    fn pose(&self, origin: Vec3A) -> Result<Pose, Fault> {
        Ok((&relative_to(self.to_affine(), origin)).into())
    }

    #[inline(always)]
    fn spheres<'a, S: Simd>(simd: S, row: impl LaneRows<'a, Self>, origin: Vec3A) -> [Floats<S>; 4] {
        let ([x, y, z], [sx, sy, sz]) = positions_and_scales(simd, row, origin);
        // Positive floats order as their bits do, and unlike a float maximum this keeps a NaN.
        let largest = sx.abs().to_bits().max(sy.abs().to_bits()).max(sz.abs().to_bits());
        [x, y, z, Floats::<S>::from_bits(largest)]
    }

    #[inline(always)]
    fn store_poses<'a, S: Simd>(
        simd: S,
        row: impl LaneRows<'a, Self>,
        origin: Vec3A,
        poses: &mut [Pose],
    ) -> Floats<S> {
        store_matrices(simd, row, origin, poses)
    }
}

impl PoseRow for WorldTransform {
    #[inline(always)]
    fn pose(&self, origin: Vec3A) -> Result<Pose, Fault> {
        Ok((&relative_to(self.0, origin)).into())
    }

    #[inline(always)]
    fn spheres<'a, S: Simd>(simd: S, row: impl LaneRows<'a, Self>, origin: Vec3A) -> [Floats<S>; 4] {
        // The Frobenius norm bounds the scale under shear too.
        let [x, y, z, squared_norm] = load_transposed(
            simd,
            #[inline(always)]
            |lane| {
                let pose = &row(lane).0;
                let squares =
                    pose.x_axis * pose.x_axis + pose.y_axis * pose.y_axis + pose.z_axis * pose.z_axis;
                (pose.translation - origin).extend(squares.element_sum()).into()
            },
        );
        [x, y, z, squared_norm.sqrt()]
    }
}

/// A child's resolved pose, which is relative to the origin already.
impl PoseRow for Pose {
    #[inline(always)]
    fn pose(&self, _: Vec3A) -> Result<Pose, Fault> {
        Ok(*self)
    }

    #[inline(always)]
    fn spheres<'a, S: Simd>(simd: S, row: impl LaneRows<'a, Self>, _: Vec3A) -> [Floats<S>; 4] {
        let rows = matrix_rows(simd, row);
        // The Frobenius norm bounds the scale under shear too.
        let mut squared_norm = Floats::<S>::splat(simd, 0.0);
        for [a, b, c, _] in rows {
            squared_norm = a.mul_add(a, b.mul_add(b, c.mul_add(c, squared_norm)));
        }
        [rows[0][3], rows[1][3], rows[2][3], squared_norm.sqrt()]
    }
}

impl PoseRow for DeformedMesh {
    const HAS_BOUNDS: bool = true;

    #[inline(always)]
    fn pose(&self, _: Vec3A) -> Result<Pose, Fault> {
        self.map(|(pose, _)| pose)
    }

    #[inline(always)]
    fn world_bounds(&self) -> Option<Aabb> {
        self.ok().map(|(_, bounds)| bounds)
    }

    /// The spheres around the rows' own bounds.
    #[inline(always)]
    fn spheres<'a, S: Simd>(simd: S, row: impl LaneRows<'a, Self>, _: Vec3A) -> [Floats<S>; 4] {
        let around = |bounds: Aabb| bounds.center().extend(bounds.half_extents().length_squared()).into();
        let [x, y, z, squared] =
            load_transposed(simd, |lane| row(lane).world_bounds().map_or([f32::NAN; 4], around));
        [x, y, z, squared.sqrt()]
    }
}

/// The elements of each lane's matrix, row by row.
#[inline(always)]
fn matrix_rows<'a, S: Simd>(simd: S, pose: impl LaneRows<'a, Pose>) -> [[Floats<S>; 4]; 3] {
    [
        load_transposed(
            simd,
            #[inline(always)]
            |lane| pose(lane).0[0].into(),
        ),
        load_transposed(
            simd,
            #[inline(always)]
            |lane| pose(lane).0[1].into(),
        ),
        load_transposed(
            simd,
            #[inline(always)]
            |lane| pose(lane).0[2].into(),
        ),
    ]
}

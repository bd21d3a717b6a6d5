//! What a component tells the sweep about itself.

use std::hash::Hash;

use bytemuck::Pod;
use fearless_simd::Simd;
use glam::{Affine3A, Vec3A};
use hecs::{Archetype, Component, World};

use super::{Job, PoseLanes, block::Picks};
use crate::{Aabb, Assets, Fault, Handle, Mesh};

/// A component that is culled for every view, and copied into a record. Reflective boxes are one.
pub trait Extract: Component {
    /// What a shader gets of each visible entity.
    type Record: Pod + Send + Sync;

    /// Names its records in the frame graph.
    const NAME: &'static str;

    /// Whether it is also culled for the sun's cascades.
    const CASTS_SHADOWS: bool = false;

    /// Holds all that it draws, in the entity's own space.
    #[inline(always)]
    fn bounds(&self) -> Aabb {
        Aabb::UNIT
    }

    /// Called once a frame if any view sees the entity. `pose` is relative to the frame's origin.
    fn record(&self, pose: &Affine3A) -> Result<Self::Record, Fault>;
}

/// [`Extract`] for a component that needs assets, other components, or several draws. Meshes are one.
pub trait Kind: Component + Sized {
    /// What a shader gets of each visible entity.
    type Record: Pod + Send + Sync;
    /// Records with equal keys are drawn together. Batches come in the order of their keys.
    type Key: Copy + Ord + Hash + Send + Sync;
    /// Whatever else it reads of an archetype.
    type Columns<'a>;
    /// Names its records in the frame graph.
    const NAME: &'static str;
    /// Whether it is also culled for the sun's cascades.
    const CASTS_SHADOWS: bool;
    /// If not, it keeps only the position of its pose and the direction of its Z, as a lamp does.
    const SCALES: bool = true;
    /// Meshes alone have [`Instances`](crate::Instances), and are moved out of their bounds by wind, skins and morphs.
    #[doc(hidden)]
    const IS_MESH: bool = false;

    /// Borrows the other columns.
    fn columns<'a>(world: &World, archetype: &'a Archetype) -> Self::Columns<'a>;

    /// Holds all that it draws, in the entity's own space.
    fn local_bounds(&self, assets: &Assets) -> Result<Aabb, Fault>;

    /// [`Aabb::reach`] of several at once; NaN where there is a fault. This runs for every entity.
    #[inline(always)]
    fn reaches<const N: usize>(components: [&Self; N], assets: &Assets) -> [f32; N] {
        let mut reaches = [0.0; N];
        for (reach, component) in reaches.iter_mut().zip(components) {
            *reach = component.local_bounds(assets).map_or(f32::NAN, |bounds| bounds.reach());
        }
        reaches
    }

    /// The bounds of some hundreds, if all have the same. It costs nothing where those are a constant.
    #[inline(always)]
    fn common_bounds(components: &[Self], assets: &Assets) -> Option<Aabb> {
        let first = components.first()?.local_bounds(assets).ok()?;
        components.iter().all(|component| component.local_bounds(assets) == Ok(first)).then_some(first)
    }

    /// Tells that some rows of `columns`, which may not exist, are read soon.
    #[inline(always)]
    fn prefetch(_columns: &Self::Columns<'_>, _first: usize, _count: usize) {}

    /// Called once a frame if any view sees the entity, which is at `row` of `columns`.
    fn extract(
        &self,
        pose: &Affine3A,
        columns: &Self::Columns<'_>,
        row: usize,
        assets: &Assets,
    ) -> Result<(Self::Record, Self::Key), Fault>;

    /// The job itself, if this [`IS_MESH`](Self::IS_MESH).
    #[doc(hidden)]
    fn of_meshes(_job: &mut Job<Self>) -> Option<&mut Job<Handle<Mesh>>> {
        None
    }

    /// Does for up to 16 rows what [`extract`](Self::extract) would, if it has a quicker way.
    #[doc(hidden)]
    #[inline(always)]
    fn extract_lanes<S: Simd>(
        _job: &mut Job<Self>,
        _columns: (&[Self], &Self::Columns<'_>),
        _picks: Picks<'_>,
        _poses: &PoseLanes<S>,
        _assets: &Assets,
    ) -> Option<()> {
        None
    }
}

/// What a kind takes of a pose.
#[inline(always)]
pub(super) fn pose_for<K: Kind>(pose: Affine3A) -> Affine3A {
    if K::SCALES {
        return pose;
    }
    let z = pose.z_axis.normalize_or(Vec3A::Z);
    let (x, y) = z.any_orthonormal_pair();
    Affine3A::from_cols(x, y, z, pose.translation)
}

impl<E: Extract> Kind for E {
    type Record = E::Record;
    type Key = ();
    type Columns<'a> = ();
    const NAME: &'static str = <E as Extract>::NAME;
    const CASTS_SHADOWS: bool = <E as Extract>::CASTS_SHADOWS;

    fn columns(_: &World, _: &Archetype) {}

    #[inline(always)]
    fn local_bounds(&self, _: &Assets) -> Result<Aabb, Fault> {
        Ok(self.bounds())
    }

    #[inline(always)]
    fn extract(&self, pose: &Affine3A, (): &(), _: usize, _: &Assets) -> Result<(E::Record, ()), Fault> {
        Ok((self.record(pose)?, ()))
    }
}

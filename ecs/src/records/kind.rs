//! The traits through which a component is culled and copied into a record.

use std::hash::Hash;

use bytemuck::Pod;
use glam::{Affine3A, Vec3A};
use hecs::{Archetype, Component, World};

use super::field::Field;
use crate::{assets::Assets, error::Fault, geometry::Aabb};

/// A component that is culled for every view, and copied into a GPU record if any view sees it.
///
/// [`Reflective`](crate::Reflective) is one. Register your own with [`Frame::track`](crate::Frame::track).
pub trait Extract: Component {
    /// The data that shaders get for each visible entity.
    type Record: Pod + Send + Sync;

    /// The name of the records in the frame graph.
    const NAME: &'static str;

    /// See [`Kind::FIELDS`].
    const FIELDS: &'static [Field] = &[];

    /// Whether the component is also culled for shadow maps.
    const CASTS_SHADOWS: bool = false;

    /// The bounds of all that the component draws, in the entity's own space.
    #[inline(always)]
    fn bounds(&self) -> Aabb {
        Aabb::UNIT
    }

    /// Makes the record, once a frame if any view sees the entity. `pose` is relative to the frame's origin.
    fn record(&self, pose: &Affine3A) -> Result<Self::Record, Fault>;
}

/// The general form of [`Extract`], for a component that reads assets or other components, or is drawn in batches.
///
/// Meshes, decals and lights are kinds.
#[doc(alias("renderable", "drawable"))]
pub trait Kind: Component + Sized {
    /// The data that shaders get for each visible entity.
    type Record: Pod + Send + Sync;
    /// The batch key. Records with equal keys are drawn together, and batches are sorted by key.
    type Key: Copy + Ord + Hash + Send + Sync;
    /// The other columns of an archetype that [`extract`](Self::extract) reads.
    type Columns<'a>;
    /// The name of the records in the frame graph.
    const NAME: &'static str;
    /// The record's [`fields!`](crate::fields). A shader that lays one out differently is an error. With none listed,
    /// only the record's size is checked.
    const FIELDS: &'static [Field] = &[];
    /// Whether the component is also culled for shadow maps.
    const CASTS_SHADOWS: bool;
    /// Whether the entity's scale applies. If not, its pose keeps only its position and its Z direction, as for a light.
    const SCALES: bool = true;

    /// Borrows the other columns.
    fn columns<'a>(world: &World, archetype: &'a Archetype) -> Self::Columns<'a>;

    /// The bounds of all that the component draws, in the entity's own space.
    fn local_bounds(&self, assets: &Assets) -> Result<Aabb, Fault>;

    /// The bounds of up to 1024 components, if all have the same. The default is free where bounds are a constant.
    #[inline(always)]
    fn common_bounds(components: &[Self], assets: &Assets) -> Option<Aabb> {
        let first = components.first()?.local_bounds(assets).ok()?;
        components.iter().all(|component| component.local_bounds(assets) == Ok(first)).then_some(first)
    }

    /// Makes the record and its key, once a frame if any view sees the entity, which is at `row` of `columns`.
    fn extract(
        &self,
        pose: &Affine3A,
        columns: &Self::Columns<'_>,
        row: usize,
        assets: &Assets,
    ) -> Result<(Self::Record, Self::Key), Fault>;
}

/// The pose without its scale and roll, for a kind that does not [scale](Kind::SCALES).
#[inline(always)]
pub(crate) fn pose_for<K: Kind>(pose: Affine3A) -> Affine3A {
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
    const FIELDS: &'static [Field] = <E as Extract>::FIELDS;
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

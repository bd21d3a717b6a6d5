//! The cull of one archetype's rows: the loop that takes each block through the stages.

use std::ops::Range;

use fearless_simd::dispatch;
use glam::{Affine3A, Vec3};

use super::{
    components::{ComponentColumns, CullPass, Stages},
    context::CullContext,
    frusta::BlockBounds,
    job::Job,
    pose_column::{VisiblePoses, with_pose_column},
    row_set::BLOCK,
    spheres::Spheres,
};
use crate::{
    archetypes::entity_of,
    error::{Fault, Problem},
    geometry::Aabb,
    poses::Flags,
    records::{Kind, pose_for},
    simd::Prefetcher,
};

/// The intermediate results of one block. They stay in the L1 cache.
#[derive(Default)]
pub(super) struct BlockScratch {
    spheres: Spheres,
    poses: VisiblePoses,
}

/// Culls some rows of the world's `index`th archetype, and extracts the visible ones into `job`.
pub(super) fn cull_archetype<K: Kind>(
    pass: &CullPass<'_, K>,
    stages: &impl Stages<K>,
    (index, rows): (usize, Range<usize>),
    scratch: &mut BlockScratch,
    job: &mut Job<K>,
) {
    let CullContext { world, poses, .. } = pass.context;
    let Some(archetype) = world.archetypes().nth(index) else { return };
    let Some(components) = archetype.get::<&K>() else { return };
    let culled = with_pose_column(poses, (index, archetype), stages.deformed(poses, index), |poses| {
        let optional = K::columns(world, archetype);
        let columns =
            ComponentColumns { pass, components: &components, optional, poses, ids: archetype.ids() };
        cull_blocks(&columns, stages, Flags::of_archetype(archetype), rows.clone(), scratch, job);
    });
    if culled.is_none() {
        let problem = |&id| Problem { entity: entity_of(world, id), fault: Fault::NoTransform };
        job.problems.extend(archetype.ids()[rows].iter().map(problem));
    }
}

/// A block is extracted only after the next block's spheres, which gives its prefetched components time to arrive.
fn cull_blocks<K: Kind>(
    columns: &ComponentColumns<'_, K>,
    stages: &impl Stages<K>,
    common_flags: Flags,
    rows: Range<usize>,
    BlockScratch { spheres, poses: visible }: &mut BlockScratch,
    job: &mut Job<K>,
) {
    let ComponentColumns { pass, poses, .. } = *columns;
    let extract = |first: Option<usize>, visible: &VisiblePoses, job: &mut Job<K>| {
        let Some(first) = first else { return };
        stages.extract(columns, first, visible, job);
        job.list_block(pass.context.poses, |row| columns.ids[first + row]);
    };
    let mut awaiting_extraction = None;
    for first in rows.clone().step_by(BLOCK) {
        let block = first..rows.end.min(first + BLOCK);
        set_radii(columns, stages, block.clone(), spheres, &mut job.prefetcher);
        let mut components = Prefetcher::default();
        // Small components are all read for their radii; of large ones, at most the visible are.
        if size_of::<K>() <= size_of::<u64>() {
            components.follow(columns.components, block.end..block.end + BLOCK);
        }
        poses.place_spheres(block.clone(), K::SCALES, spheres, components, &mut job.prefetcher);

        extract(awaiting_extraction.take(), visible, job);

        let oriented_box = &mut |row| {
            let found = oriented_box(columns, stages, first + row);
            found.inspect_err(|&fault| columns.report(first + row, fault, &mut job.problems)).ok()
        };
        let bounds = BlockBounds {
            len: block.len(),
            spheres,
            common_flags,
            flags: poses.flags(block.clone()),
            oriented_box,
        };
        pass.frusta.cull(
            pass.context.poses.instruction_set.level,
            bounds,
            &mut job.visibility,
            &mut job.prefetcher,
        );
        if !job.visibility.any.is_empty() {
            let next_read = stages.extracted_column(columns, first);
            poses.gather(block, &job.visibility.rows, visible, next_read, &mut job.prefetcher);
            awaiting_extraction = Some(first);
        }
    }
    extract(awaiting_extraction, visible, job);
}

/// Sets the radii of a block's bounding spheres, in object space.
fn set_radii<K: Kind>(
    columns: &ComponentColumns<'_, K>,
    stages: &impl Stages<K>,
    block: Range<usize>,
    spheres: &mut Spheres,
    prefetcher: &mut Prefetcher,
) {
    let CullContext { assets, poses, .. } = columns.pass.context;
    dispatch!(poses.instruction_set.level, _ => {
        let common = match columns.poses.has_bounds() {
            true => Some((1.0, true)),
            false => K::common_bounds(&columns.components[block.clone()], assets)
                .map(|bounds| (bounds.radius(), bounds.contains(Vec3::ZERO))),
        };
        match common {
            Some((radius, centered)) => (spheres.radii, spheres.centered) = ([[radius; _]; _], centered),
            None => stages.radii(columns, block.clone(), spheres, prefetcher),
        }
    });
    if let Some(margin) = stages.margins(columns).filter(|_| !columns.poses.has_bounds()) {
        let radii = spheres.radii.as_flattened_mut().iter_mut();
        radii.zip(block).for_each(|(radius, row)| *radius += margin(row).length());
    }
}

/// A row's bounding box, and the pose of that box.
fn oriented_box<K: Kind>(
    columns: &ComponentColumns<'_, K>,
    stages: &impl Stages<K>,
    row: usize,
) -> Result<(Aabb, Affine3A), Fault> {
    match columns.poses.get(row)? {
        (_, Some(bounds)) => Ok((bounds, Affine3A::IDENTITY)),
        (pose, None) => {
            let bounds = stages.local_bounds(&columns.components[row], columns.pass.context.assets)?;
            let grown = stages.margins(columns).map_or(bounds, |margin| bounds.grown(margin(row)));
            Ok((grown, pose_for::<K>(pose)))
        }
    }
}

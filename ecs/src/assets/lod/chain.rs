//! Builds automatic levels of detail, each by quadric edge collapses from the one before.

use meshoptimizer_rs::{
    Error, Limits, Positions, SimplifiedMesh, SimplifyOptions, SimplifySettings, Workspace,
    simplify_with_attributes,
};

use super::{
    Lod, MAX_LODS,
    attributes::ErrorAttributes,
    coverage::Coverage,
    vertex_cache::optimized,
    welding::{Connectivity, merge_duplicates},
};
use crate::assets::Mesh;

/// A mesh with fewer triangles has no levels: they would save less than their draws cost.
pub(super) const MIN_TRIANGLES: usize = 24;
/// No level aims for fewer triangles. They make an octahedron.
const COARSEST: usize = 8;
/// A level aims for half the triangles of the one before, or for a third of more than these.
const DENSE: usize = 1 << 15;
/// A level has at most this share of the triangles of the one before.
const MAX_SHARE: f32 = 0.85;
/// The first bound on one step's error, as a share of the mesh's radius. Bounds make a level of all the detail of
/// one size, such as a house's ledges, even if that is less than half of the triangles.
const FIRST_ERROR_BOUND: f32 = 0.02;
/// The bound grows by this factor whenever it stops a step.
const ERROR_BOUND_GROWTH: f32 = 3.0;

pub(super) fn build(mesh: &Mesh) -> Vec<Lod> {
    let mut levels = vec![Lod::AS_AUTHORED];
    if mesh.triangles().len() >= MIN_TRIANGLES {
        // The simplifier fails only where its sums overflow. The levels up to there are sound.
        add_levels(mesh, &mut levels).ok();
    }
    while levels.len() > MAX_LODS {
        levels.remove(least_useful(&levels));
    }
    levels
}

fn add_levels(mesh: &Mesh, levels: &mut Vec<Lod>) -> Result<(), Error> {
    let mut workspace = Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
    let positions: Vec<_> = mesh.vertices().iter().map(|vertex| vertex.position).collect();
    let merged = merge_duplicates(mesh, &positions, &mut workspace)?;
    levels[0].indices = optimized(mesh.indices(), &merged, positions.len(), &mut workspace)?;
    // The bend of wind depends on each entity's wavelength and amplitude, so no error holds for all of them.
    if !mesh.sway().is_empty() {
        return Ok(());
    }

    let radius = mesh.bounds().half_extents().length();
    let Connectivity { positions, mut indices, locks } =
        Connectivity::new(positions, merged, mesh.bounds(), &mut workspace)?;
    let attributes = ErrorAttributes::new(mesh);
    let coverage = Coverage::new(&positions, &indices, mesh.bounds());
    // Pruning ignores locks, so it could cut a patch out of a surface that other meshes continue.
    let pruning = if locks.is_none() { SimplifyOptions::PRUNE } else { SimplifyOptions::EMPTY };
    let options =
        SimplifyOptions::PERMISSIVE | SimplifyOptions::ERROR_ABSOLUTE | SimplifyOptions::SPARSE | pruning;

    let (mut error_bound, mut collapse_error) = (FIRST_ERROR_BOUND * radius, 0f32);
    while error_bound < radius * ERROR_BOUND_GROWTH && indices.len() / 3 > COARSEST {
        let triangles = indices.len() / 3;
        let target = (triangles / if triangles > DENSE { 3 } else { 2 }).max(COARSEST);
        let SimplifiedMesh { indices: fewer, error } = simplify_with_attributes(
            &indices,
            Positions::from_packed(bytemuck::cast_slice(&positions)),
            attributes.values()?,
            &attributes.weights(triangles),
            locks.as_deref(),
            SimplifySettings { target_index_count: 3 * target, target_error: error_bound, options },
            &mut workspace,
        )?;
        let is_level = fewer.len() as f32 <= MAX_SHARE * indices.len() as f32;
        if !is_level || fewer.len() > 3 * target {
            error_bound *= ERROR_BOUND_GROWTH;
        }
        if is_level {
            let Some(coverage_error) = coverage.error_of(&fewer) else { break };
            // The deviations of successive steps are mostly at different places, or in different directions.
            collapse_error = collapse_error.hypot(error);
            let error = collapse_error.max(coverage_error).max(levels[levels.len() - 1].error);
            indices = optimized(&fewer, &fewer, positions.len(), &mut workspace)?.unwrap_or(fewer);
            levels.push(Lod { indices: Some(indices.clone()), error });
        }
    }
    Ok(())
}

/// The level between the first and the last that is drawn over the narrowest range of distances.
fn least_useful(levels: &[Lod]) -> usize {
    let range = |level: usize| levels[level + 1].error / levels[level].error.max(f32::MIN_POSITIVE);
    (1..levels.len() - 1).min_by(|&a, &b| range(a).total_cmp(&range(b))).unwrap_or(1)
}

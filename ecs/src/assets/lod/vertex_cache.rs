//! Orders triangles for the GPU's post-transform vertex cache.

use meshoptimizer_rs::{Error, Workspace, analyze_vertex_cache, optimize_vertex_cache};

/// The entries of the FIFO cache that orders are measured with.
const CACHE_SIZE: u32 = 16;
/// An order is good enough if it transforms each vertex at most this often. The best for a grid is about 1.3.
const GOOD_TRANSFORM_RATIO: f32 = 1.5;
/// A new order must transform at most this share of the vertices that the old one does.
const MAX_SHARE: f32 = 0.85;

/// A faster order than `current`, if there is one. `merged` has the same triangles, without duplicate vertices.
pub(super) fn optimized(
    current: &[u32],
    merged: &[u32],
    vertices: usize,
    workspace: &mut Workspace,
) -> Result<Option<Vec<u32>>, Error> {
    let measure = |indices: &[u32], workspace: &mut Workspace| {
        analyze_vertex_cache(indices, vertices, CACHE_SIZE, 0, 0, workspace)
    };
    let before = measure(current, workspace)?;
    if before.atvr <= GOOD_TRANSFORM_RATIO && current == merged {
        return Ok(None);
    }
    let reordered = optimize_vertex_cache(merged, vertices, workspace)?;
    Ok((measure(&reordered, workspace)?.acmr <= MAX_SHARE * before.acmr).then_some(reordered))
}

//! Removes from each shadow cascade the casters that shade only points which a finer cascade serves.

use rayon::prelude::*;

use super::{context::CullContext, draw_list::DrawList, visible_set::VisibleSet};
use crate::{
    assets::{Handle, Mesh},
    geometry::Aabb,
    records::MeshBatch,
    views::{ViewKind, exclusive_half_width},
};

/// Fewer batches are not worth a thread.
const BATCHES_PER_TASK: usize = 2048;

/// It removes whole batches, so a batch that stays mostly costs the test of one instance.
pub(crate) fn remove_covered_casters(
    meshes: &mut VisibleSet<Handle<Mesh>>,
    context: &CullContext<'_>,
    texels: u32,
) {
    let (lists, bounds) = meshes.lists_with_bounds(context);
    let is_worth_threads = lists.iter().any(|list| list.batches.len() > BATCHES_PER_TASK);
    let views_per_task = if is_worth_threads { 1 } else { usize::MAX };
    lists.par_iter_mut().with_min_len(views_per_task).enumerate().for_each(|(index, list)| {
        let ViewKind::Cascade(1..) = context.views[index].kind else { return };
        let finer = &context.views[index - 1];
        let (light_from_world, half_width) = (finer.view_from_world, exclusive_half_width(finer, texels));
        remove_batches(list, |batch, number| {
            let caster = bounds.of(batch, bounds.record(number));
            let Aabb { min, max } = caster.aabb().transformed(&light_from_world);
            // A billboard has not been turned yet.
            !batch.billboard() && max.max(-min).truncate().max_element() < half_width
        });
    });
}

/// Removes the batches whose instances are all `covered`.
fn remove_batches(list: &mut DrawList<MeshBatch>, covered: impl Fn(MeshBatch, u32) -> bool) {
    let (DrawList { batches, instances, .. }, mut end) = (list, 0);
    batches.retain_mut(|batch| {
        let own = batch.range();
        let keep = !instances[own.clone()].iter().all(|&number| covered(batch.key, number));
        if keep {
            instances.copy_within(own.clone(), end as usize);
            batch.instances = end..end + own.len() as u32;
            end = batch.instances.end;
        }
        keep
    });
    instances.truncate(end as usize);
}

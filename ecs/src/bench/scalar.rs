//! A scalar cull to compare with: one entity at a time, with a sphere test and then a box test where that is
//! inconclusive.

use glam::Vec3A;
use rayon::prelude::*;

use crate::{components::Transform, culling::CullContext, records::Kind};

const ROWS_PER_PAGE: usize = 4096;

/// Handles only entities with a [`Transform`] and no parent.
pub(super) struct ScalarCull<K: Kind> {
    pages: Vec<Page<K>>,
}

struct Page<K: Kind> {
    records: Vec<K::Record>,
    /// The view, the key and the record of each instance, in that order.
    instances: Vec<(usize, K::Key, u32)>,
}

impl<K: Kind> ScalarCull<K> {
    pub fn new() -> Self {
        Self { pages: Vec::new() }
    }

    pub fn cull(&mut self, context: &CullContext<'_>) {
        let mut first_page = 0;
        for (index, archetype) in context.world.archetypes().enumerate().filter(|(_, found)| found.has::<K>())
        {
            let end = first_page + (archetype.len() as usize).div_ceil(ROWS_PER_PAGE);
            let empty = || Page { records: Vec::new(), instances: Vec::new() };
            self.pages.resize_with(self.pages.len().max(end), empty);
            let pages = self.pages[first_page..end].par_iter_mut().enumerate();
            pages.for_each(|(number, page)| page.fill(context, index, number * ROWS_PER_PAGE));
            first_page = end;
        }
    }

    pub fn listed(&self, view: usize) -> impl Iterator<Item = &K::Record> {
        self.pages.iter().flat_map(move |page| {
            let seen = page.instances.iter().filter(move |instance| instance.0 == view);
            seen.map(|instance| &page.records[instance.2 as usize])
        })
    }
}

impl<K: Kind> Page<K> {
    fn fill(&mut self, context: &CullContext<'_>, archetype: usize, first: usize) {
        self.records.clear();
        self.instances.clear();
        let Some(archetype) = context.world.archetypes().nth(archetype) else { return };
        let (Some(poses), Some(components)) = (archetype.get::<&Transform>(), archetype.get::<&K>()) else {
            return;
        };
        let columns = K::columns(context.world, archetype);
        for row in first..poses.len().min(first + ROWS_PER_PAGE) {
            let Ok(bounds) = components[row].local_bounds(context.assets) else { continue };
            let center = Vec3A::from(poses[row].position).extend(1.0);
            let radius = bounds.radius() * poses[row].scale.abs().max_element();
            let mut made = None;
            for (index, view) in context.views.iter().enumerate() {
                let nearest = view.frustum.0.iter().map(|plane| plane.dot(center)).fold(f32::MAX, f32::min);
                if nearest < -radius {
                    continue;
                }
                let pose = poses[row].to_affine();
                if nearest < radius && view.frustum.rejects(&bounds, &pose).is_some() {
                    continue;
                }
                made = made.or_else(|| {
                    let (record, key) = components[row].extract(&pose, &columns, row, context.assets).ok()?;
                    self.records.push(record);
                    Some((key, self.records.len() as u32 - 1))
                });
                self.instances.extend(made.map(|(key, record)| (index, key, record)));
            }
        }
        self.instances.sort_unstable();
    }
}

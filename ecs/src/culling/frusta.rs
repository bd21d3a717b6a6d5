//! Frustum culling of a block: spheres for all rows, and boxes for the few that cross a plane.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use glam::{Affine3A, Vec3};

use super::{
    box_test::PlaneLanes,
    row_set::{RowList, RowSet},
    spheres::{SphereTest, Spheres, ViewSphere},
    visibility::BlockVisibility,
};
use crate::{
    geometry::{Aabb, Frustum, Side},
    poses::Flags,
    simd::Prefetcher,
    views::{View, ViewKind},
};

/// A frame's views, prepared for culling one kind of component.
#[derive(Default)]
pub(super) struct Frusta {
    pub views: Vec<ViewFrustum>,
    /// Consecutive views. The shadow maps of one light have a sphere, which rules them all out in one test.
    clusters: Vec<(Range<usize>, Option<ViewSphere>)>,
}

pub(super) struct ViewFrustum {
    frustum: Frustum,
    pub planes: PlaneLanes,
    /// The flags that keep an entity out of the view, or `None` if the kind is never in it.
    excluded: Option<Flags>,
}

/// One block of rows, as the frustum tests see it.
pub(super) struct BlockBounds<'a> {
    pub len: usize,
    pub spheres: &'a mut Spheres,
    /// The flags that all rows have.
    pub common_flags: Flags,
    /// The flags of each row, or nothing if all have only `common_flags`.
    pub flags: &'a [Flags],
    /// A row's box and the pose of that box, or `None` if the row is invalid.
    pub oriented_box: &'a mut dyn FnMut(usize) -> Option<(Aabb, Affine3A)>,
}

impl Frusta {
    pub fn prepare(&mut self, views: &[View], casts_shadows: bool) {
        self.views.clear();
        self.views.extend(views.iter().map(|view| ViewFrustum {
            frustum: view.frustum,
            planes: PlaneLanes::new(&view.frustum),
            excluded: (casts_shadows || !view.is_shadow_map()).then(|| view.excluded_flags()),
        }));
        let light = |view: &View| match view.kind {
            ViewKind::PunctualShadow(link) => Some(link.light),
            _ => None,
        };
        self.clusters.clear();
        for cluster in views.chunk_by(|a, b| light(a) == light(b)) {
            let start = self.clusters.last().map_or(0, |(views, _)| views.end);
            let sphere =
                light(&cluster[0]).and_then(|_| cluster.iter().map(enclose_shadow_map).reduce(enclose_both));
            self.clusters.push((start..start + cluster.len(), sphere));
        }
    }

    /// Finds the rows of a block that each view sees.
    pub fn cull(
        &self,
        level: Level,
        mut block: BlockBounds<'_>,
        visibility: &mut BlockVisibility,
        prefetcher: &mut Prefetcher,
    ) {
        dispatch!(level, simd => {
            let any_flags = block.flags.iter().fold(Flags::NONE, |any, &flags| any | flags);
            visibility.clear();
            for (views, sphere) in &self.clusters {
                let groups = match *sphere {
                    Some(sphere) => block.spheres.groups_near(simd, sphere),
                    None => block.spheres.all_groups(),
                };
                for view in if groups == 0 { 0..0 } else { views.clone() } {
                    let rows = self.views[view].visible_rows(simd, &mut block, groups, any_flags, prefetcher);
                    if !rows.is_empty() {
                        visibility.add(view, rows);
                    }
                }
            }
            visibility.rows.fill(simd, visibility.any);
        });
    }
}

impl ViewFrustum {
    #[inline(always)]
    fn visible_rows<S: Simd>(
        &self,
        simd: S,
        block: &mut BlockBounds<'_>,
        groups: u64,
        any_flags: Flags,
        prefetcher: &mut Prefetcher,
    ) -> RowSet {
        let Some(excluded) = self.excluded.filter(|&excluded| !block.common_flags.intersects(excluded))
        else {
            return RowSet::default();
        };
        let SphereTest { outside, visible } = block.spheres.test(simd, groups, &self.frustum, prefetcher);
        let mut rows = RowSet::first(block.len).difference(outside);
        if any_flags.intersects(excluded) {
            for row in RowList::default().fill(simd, rows).iter() {
                rows.remove_if(row, block.flags[row].intersects(excluded));
            }
        }
        let mut uncertain = rows.difference(visible);
        while let Some(row) = uncertain.pop_first() {
            prefetcher.fetch_lines(4);
            let touches = match (block.oriented_box)(row) {
                Some((bounds, pose)) => self.planes.touch(simd, &bounds, &pose),
                None => false,
            };
            rows.remove_if(row, !touches);
        }
        rows
    }
}

/// With its planes moved out by `r`, a square pyramid of depth `d` and slope `t` has a base of half
/// width `(d + r) t + r sqrt(1 + t²)`.
fn enclose_shadow_map(view: &View) -> ViewSphere {
    let (center, slope) = (view.eye().truncate(), view.lens.x_axis.x.recip());
    let depth = view.frustum.0[Side::Far as usize].dot(center.extend(1.0));
    let edge = Vec3::new(slope, slope, 1.0).length();
    let rounding = 1e-3 * (depth + center.length());
    ViewSphere {
        center,
        radius: (depth + rounding) * edge,
        growth: edge + (2.0 + 2.0 * slope * slope).sqrt(),
    }
}

fn enclose_both(a: ViewSphere, b: ViewSphere) -> ViewSphere {
    let radius = a.radius.max(b.radius + a.center.distance(b.center));
    ViewSphere { center: a.center, radius, growth: a.growth.max(b.growth) }
}

//! Chooses occluders: the instances that cover the most pixels for their triangles. It needs no history.

use glam::{Affine3A, Vec3A};
use rayon::prelude::*;
use specula_ecs::{Aabb, Frame, Handle, Mesh, View};

use super::list::{Draw, DrawList};

/// An occluder covers at least this share of its view, and this many pixels for each of its triangles.
const MIN_COVERAGE: f32 = 1.0 / 2000.0;
const MIN_PIXELS_PER_TRIANGLE: f32 = 16.0;
/// Together they have at most this share of the list's triangles, and are at most this many.
const TRIANGLE_SHARE: f32 = 1.0 / 8.0;
const MAX_OCCLUDERS: usize = 512;
/// Unless they cover this share of the views, too little would be hidden to pay for the test.
const MIN_TOTAL_COVERAGE: f32 = 0.25;

struct Candidate {
    instance: u32,
    pixels: f32,
    triangles: f32,
    distance: f32,
}

impl DrawList<'_> {
    /// Indices into the list's instances, from near to far. `triangles` and `pixels` are the whole list's.
    pub(super) fn choose_occluders(&self, frame: &Frame, triangles: u64, pixels: u64) -> Vec<u32> {
        let meshes = frame.visible::<Handle<Mesh>>();
        let eyes: Vec<_> = self.views.iter().map(|&(view, _)| Eye::of(&frame.views[view])).collect();
        let candidate = |(index, instance): (usize, &crate::assets::vertex::Instance)| {
            let draw = Some(&self.draws[instance.draw as usize]).filter(|draw| self.can_occlude(draw))?;
            let eye = &eyes[instance.view as usize];
            let (pixels, distance) =
                eye.projected_area(draw.mesh.bounds, meshes.record(instance.record).pose.into());
            let triangles = (draw.part.indices.len() / 3) as f32;
            (pixels >= (MIN_COVERAGE * eye.pixels).max(MIN_PIXELS_PER_TRIANGLE * triangles))
                .then_some(Candidate { instance: index as u32, pixels, triangles, distance })
        };
        let mut chosen: Vec<_> =
            self.instances.par_iter().with_min_len(4096).enumerate().filter_map(candidate).collect();

        chosen.sort_by(|a, b| (b.pixels / b.triangles).total_cmp(&(a.pixels / a.triangles)));
        chosen.truncate(MAX_OCCLUDERS);
        let mut budget = TRIANGLE_SHARE * triangles as f32;
        chosen.retain(|candidate| {
            budget -= candidate.triangles;
            budget >= 0.0
        });
        if chosen.iter().map(|candidate| candidate.pixels).sum::<f32>() < MIN_TOTAL_COVERAGE * pixels as f32 {
            return Vec::new();
        }
        chosen.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        chosen.iter().map(|candidate| candidate.instance).collect()
    }

    fn can_occlude(&self, draw: &Draw<'_>) -> bool {
        let state = self.state_of(draw);
        !state.variant.masked && !state.geometry.deformed && state.geometry.topology.is_triangles()
    }
}

struct Eye {
    /// A point, or with `w` 0 the direction toward an eye at infinity.
    position: glam::Vec4,
    /// The pixels of a square metre, at a distance of 1.
    scale: f32,
    pixels: f32,
}

impl Eye {
    fn of(view: &View) -> Self {
        let pixels = view.size.as_vec2().element_product();
        Self { position: view.eye(), scale: view.lens.x_axis.x * view.lens.y_axis.y * pixels / 4.0, pixels }
    }

    /// About how many pixels a box covers, and a key that grows with its distance.
    fn projected_area(&self, bounds: Aabb, pose: Affine3A) -> (f32, f32) {
        let (center, size) =
            (pose.transform_point3a(bounds.min.midpoint(bounds.max).into()), bounds.max - bounds.min);
        let (toward, length) =
            (Vec3A::from_vec4(self.position) - center * self.position.w).normalize_and_length();
        let [x, y, z] = [pose.x_axis * size.x, pose.y_axis * size.y, pose.z_axis * size.z];
        let area: f32 = [x.cross(y), y.cross(z), z.cross(x)].map(|face| face.dot(toward).abs()).iter().sum();
        ((area * self.scale / (length * length)).min(self.pixels), -center.dot(toward))
    }
}

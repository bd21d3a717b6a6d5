//! Chooses occluders: the instances that cover the most pixels for their triangles. It needs no history.

use glam::{Affine3A, Vec3A, Vec3Swizzles};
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
/// Fewer draws are not worth a thread.
const MIN_DRAWS_PER_TASK: usize = 1024;

struct Candidate {
    instance: u32,
    pixels: f32,
    triangles: f32,
    distance: f32,
}

impl DrawList<'_> {
    /// Indices into the list's instances, from near to far. `triangles` and `pixels` are the whole list's.
    pub(super) fn choose_occluders(
        &self,
        frame: &Frame,
        lod_error: f32,
        triangles: u64,
        pixels: u64,
    ) -> Vec<u32> {
        let eyes: Vec<_> = self.views.iter().map(|&(view, _)| Eye::of(&frame.views[view])).collect();
        let draws =
            self.draws.par_iter().with_min_len(MIN_DRAWS_PER_TASK).filter(|draw| self.can_occlude(draw));
        let mut chosen: Vec<_> = draws
            .flat_map_iter(|draw| {
                self.candidates(frame, lod_error, draw, &eyes[self.state_of(draw).view as usize])
            })
            .collect();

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

    /// The instances of a draw that are large enough.
    fn candidates<'a>(
        &'a self,
        frame: &'a Frame,
        lod_error: f32,
        draw: &'a Draw<'_>,
        eye: &'a Eye,
    ) -> impl Iterator<Item = Candidate> + 'a {
        let (meshes, lod) = (frame.visible::<Handle<Mesh>>(), frame.lod(draw.batch));
        let triangles = lod.triangles as f32;
        let min_pixels = (MIN_COVERAGE * eye.pixels).max(MIN_PIXELS_PER_TRIANGLE * triangles);
        // The level's error is under `lod_error` pixels, which bounds the size of every instance without reading it.
        let size = (draw.mesh.bounds.max - draw.mesh.bounds.min) * lod_error;
        let too_small = size.dot(size.yzx()) < min_pixels * lod.error * lod.error;
        let instances = if too_small { 0..0 } else { draw.instances.clone() };
        instances.filter_map(move |instance| {
            let pose = meshes.record(self.instances[instance as usize].record).pose;
            let (pixels, distance) = eye.projected_area(draw.mesh.bounds, pose.into());
            (pixels >= min_pixels).then_some(Candidate { instance, pixels, triangles, distance })
        })
    }

    fn can_occlude(&self, draw: &Draw<'_>) -> bool {
        let state = self.state_of(draw);
        let moves = state.geometry.deformed || self.assets.material(draw.batch).displaces();
        !state.variant.masked && !moves && state.geometry.topology.is_triangles()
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

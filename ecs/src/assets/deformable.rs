//! Adds skinning weights, morph targets and wind weights to a [`Mesh`].

use glam::Vec3;

use super::{
    mesh::{Mesh, MeshError},
    streams::{Influence, MorphTarget, SparseMorphTarget, SurfaceOffset, Sway},
    vertex::Vertex,
};
use crate::geometry::Aabb;

impl Mesh {
    /// Adds skinning weights for a [`Skin`](crate::Skin): the same number of influences for each vertex, in
    /// vertex order.
    ///
    /// Each vertex's weights are normalised. If all are 0, the vertex follows the first of its joints.
    pub fn with_influences(mut self, mut influences: Vec<Influence>) -> Result<Self, MeshError> {
        let each = (influences.len() / self.vertex_count()).max(1);
        self.check("influences", &influences, each, |influence| {
            (0.0..f32::INFINITY).contains(&influence.weight)
        })?;
        let mut max_used = 1;
        for of_vertex in influences.chunks_mut(each) {
            of_vertex.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
            match of_vertex.iter().map(|influence| influence.weight).sum::<f32>() {
                0.0 => of_vertex[0].weight = 1.0,
                sum => of_vertex.iter_mut().for_each(|influence| influence.weight /= sum),
            }
            max_used = max_used.max(of_vertex.partition_point(|influence| influence.weight > 0.0));
        }
        self.streams.influences =
            influences.chunks(each).flat_map(|of_vertex| &of_vertex[..max_used]).copied().collect();
        self.streams.joint_bounds = self.joint_bounds();
        self.invalidate_caches();
        Ok(self)
    }

    /// Adds morph targets. The mesh's entities need as many [`MorphWeights`](crate::MorphWeights).
    pub fn with_morph_targets(self, targets: Vec<MorphTarget>) -> Result<Self, MeshError> {
        for list in targets.iter().flat_map(MorphTarget::lists).filter(|list| !list.is_empty()) {
            self.check("morph offsets", list, 1, |_| true)?;
        }
        self.with_sparse_morph_targets(targets.iter().map(Into::into).collect())
    }

    /// Like [`with_morph_targets`](Self::with_morph_targets), for targets that list the vertices which they move.
    pub fn with_sparse_morph_targets(mut self, targets: Vec<SparseMorphTarget>) -> Result<Self, MeshError> {
        targets.iter().try_for_each(|target| self.check_morph_target(target))?;
        let bounds = |SparseMorphTarget { offsets, .. }: &SparseMorphTarget| {
            let unmoved = (offsets.positions.len() < self.vertex_count()).then_some(Vec3::ZERO);
            Aabb::around(offsets.positions.iter().copied().chain(unmoved)).expect("a mesh has a vertex")
        };
        self.streams.target_bounds = targets.iter().map(bounds).collect();
        self.streams.targets = targets;
        self.streams.surface_offsets.clear();
        self.invalidate_caches();
        Ok(self)
    }

    /// Makes the morph targets, which the mesh must have already, change colours and coordinates too.
    ///
    /// Each target has a list, which is empty or has a value for each vertex.
    pub fn with_surface_morphs(mut self, mut lists: Vec<Vec<SurfaceOffset>>) -> Result<Self, MeshError> {
        if lists.len() > self.morph_targets().len() {
            return Err(MeshError::NoSuchMorphTarget(self.morph_targets().len()));
        }
        for list in lists.iter_mut().filter(|list| !list.is_empty()) {
            let finite = |offset: &SurfaceOffset| {
                bytemuck::cast::<_, [f32; 8]>(*offset).iter().all(|float| float.is_finite())
            };
            self.check("morph offsets", list, 1, finite)?;
            if list.iter().all(|offset| *offset == SurfaceOffset::default()) {
                *list = Vec::new();
            }
        }
        self.streams.surface_offsets = if lists.iter().all(Vec::is_empty) { Vec::new() } else { lists };
        self.invalidate_caches();
        Ok(self)
    }

    /// Adds a weight for [`Wind`](crate::Wind) to each vertex, clamped to the range from 0 (fixed) to 1
    /// (free).
    pub fn with_sway(mut self, weight: impl FnMut(&Vertex) -> f32) -> Result<Self, MeshError> {
        let mut weights: Vec<_> = self.vertices().iter().map(weight).collect();
        self.check("wind weights", &weights, 1, |weight| weight.is_finite())?;
        weights.iter_mut().for_each(|weight| *weight = weight.clamp(0.0, 1.0));
        self.set_sway(&weights);
        Ok(self)
    }

    /// Each vertex's influences, strongest first. A mesh without skinning weights has none.
    pub fn influences(&self) -> std::slice::ChunksExact<'_, Influence> {
        let all = &self.streams.influences;
        all.chunks_exact((all.len() / self.vertex_count()).max(1))
    }

    /// The morph targets.
    pub fn morph_targets(&self) -> &[SparseMorphTarget] {
        &self.streams.targets
    }

    /// Each morph target's offsets of colours and coordinates, or nothing if no target has any.
    pub fn surface_morphs(&self) -> &[Vec<SurfaceOffset>] {
        &self.streams.surface_offsets
    }

    /// The wind weight of each vertex, or nothing if the mesh has none.
    pub fn sway(&self) -> &[Sway] {
        &self.streams.sway
    }

    /// Recomputes the parts of the streams that depend on the vertices' positions.
    pub(super) fn refit_streams(&mut self) {
        self.streams.joint_bounds = self.joint_bounds();
        if !self.sway().is_empty() {
            self.set_sway(&Vec::from_iter(self.sway().iter().map(|sway| sway.weight)));
        }
    }

    fn set_sway(&mut self, weights: &[f32]) {
        let sway = weights.iter().zip(self.gradients(weights));
        self.streams.sway = sway.map(|(&weight, gradient)| Sway { weight, gradient }).collect();
        self.invalidate_caches();
    }

    /// Checks that there are `each` values for each vertex, and that all are valid.
    fn check<T>(
        &self,
        stream: &'static str,
        values: &[T],
        each: usize,
        valid: impl Fn(&T) -> bool,
    ) -> Result<(), MeshError> {
        let vertices = self.vertex_count();
        if values.len() != vertices * each {
            return Err(MeshError::StreamLength { stream, values: values.len(), vertices });
        }
        let bad = values.iter().position(|value| !valid(value));
        bad.map_or(Ok(()), |value| Err(MeshError::StreamValue { stream, vertex: value / each }))
    }

    fn check_morph_target(
        &self,
        SparseMorphTarget { vertices, offsets }: &SparseMorphTarget,
    ) -> Result<(), MeshError> {
        let stream = "morph offsets";
        if let Some(&index) = vertices.iter().find(|&&index| index as usize >= self.vertex_count()) {
            return Err(MeshError::IndexOutOfRange { index, vertices: self.vertex_count() });
        }
        if let Some(pair) = vertices.windows(2).find(|pair| pair[0] >= pair[1]) {
            return Err(MeshError::UnsortedMorphTarget { vertex: pair[1] });
        }
        for list in offsets.lists().into_iter().filter(|list| !list.is_empty()) {
            if list.len() != vertices.len() {
                return Err(MeshError::StreamLength { stream, values: list.len(), vertices: vertices.len() });
            }
            if let Some(row) = list.iter().position(|offset| !offset.is_finite()) {
                return Err(MeshError::StreamValue { stream, vertex: vertices[row] as usize });
            }
        }
        Ok(())
    }

    fn joint_bounds(&self) -> Vec<(usize, Aabb)> {
        let mut boxes: Vec<Option<Aabb>> = Vec::new();
        for (vertex, influences) in self.vertices().iter().zip(self.influences()) {
            for influence in influences.iter().filter(|influence| influence.weight > 0.0) {
                let (joint, point) = (usize::from(influence.joint), Aabb::point(vertex.position));
                boxes.resize(boxes.len().max(joint + 1), None);
                boxes[joint] = Some(boxes[joint].map_or(point, |bounds| bounds.union(point)));
            }
        }
        boxes.into_iter().enumerate().filter_map(|(joint, bounds)| Some((joint, bounds?))).collect()
    }

    /// The gradient of a value at each vertex: the area-weighted mean over its triangles.
    fn gradients(&self, values: &[f32]) -> impl Iterator<Item = Vec3> {
        let mut sums = vec![(Vec3::ZERO, 0.0); values.len()];
        for corners in self.triangles().iter().map(|triangle| triangle.map(|index| index as usize)) {
            let [a, b, c] = corners.map(|corner| self.vertices()[corner].position);
            let [at_a, at_b, at_c] = corners.map(|corner| values[corner]);
            let (normal, area) = (b - a).cross(c - a).normalize_and_length();
            let gradient = normal.cross((a - c) * (at_b - at_a) + (b - a) * (at_c - at_a));
            for corner in corners.into_iter().filter(|_| area > 0.0) {
                sums[corner] = (sums[corner].0 + gradient, sums[corner].1 + area);
            }
        }
        sums.into_iter().map(|(sum, area)| if area > 0.0 { sum / area } else { Vec3::ZERO })
    }
}

//! What skins, morphs and wind need of each vertex. Only the meshes that have it pay for it.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{Mesh, MeshError, Vertex};
use crate::Aabb;

/// How much one joint of a [`Skin`](crate::Skin) moves one vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influence {
    /// Its number in the skin.
    pub joint: u16,
    /// Relative to the vertex's other weights.
    pub weight: f32,
}

/// What a weight of 1 in [`MorphWeights`](crate::MorphWeights) adds. Each list is empty, or has a value for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the fields are the vertex's")]
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

/// How much [`Wind`](crate::Wind) moves one vertex.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sway {
    /// From 0 to 1.
    pub weight: f32,
    /// How the weight grows along the surface, which is what turns the normal.
    pub gradient: Vec3,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Streams {
    influences: Vec<Influence>,
    targets: Vec<MorphTarget>,
    sway: Vec<Sway>,
    /// The joints that move any vertex, in order, each with a box around those vertices.
    pub joint_bounds: Vec<(usize, Aabb)>,
    /// Around each target's position offsets.
    pub target_bounds: Vec<Aabb>,
}

impl Mesh {
    /// Binds it to the joints of a [`Skin`](crate::Skin): the same number of influences for each vertex, vertex after vertex.
    ///
    /// A vertex's weights are scaled to a sum of 1. If all are 0, it follows the first of its joints.
    pub fn with_influences(mut self, mut influences: Vec<Influence>) -> Result<Self, MeshError> {
        let each = (influences.len() / self.vertices().len()).max(1);
        self.check("influences", &influences, each, |one| (0.0..f32::INFINITY).contains(&one.weight))?;
        let mut most = 1;
        for ones in influences.chunks_mut(each) {
            ones.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
            match ones.iter().map(|one| one.weight).sum::<f32>() {
                0.0 => ones[0].weight = 1.0,
                sum => ones.iter_mut().for_each(|one| one.weight /= sum),
            }
            most = most.max(ones.partition_point(|one| one.weight > 0.0));
        }
        self.streams.influences = influences.chunks(each).flat_map(|ones| &ones[..most]).copied().collect();
        self.streams.joint_bounds = self.joint_bounds();
        Ok(self)
    }

    /// Gives it shapes to blend toward, as many as its entities have [`MorphWeights`](crate::MorphWeights).
    pub fn with_morph_targets(mut self, targets: Vec<MorphTarget>) -> Result<Self, MeshError> {
        let lists = targets.iter().flat_map(|target| [&target.positions, &target.normals, &target.tangents]);
        for list in lists.filter(|list| !list.is_empty()) {
            self.check("morph offsets", list, 1, |offset| offset.is_finite())?;
        }
        let around = |target: &MorphTarget| Aabb::around(target.positions.iter().copied());
        self.streams.target_bounds =
            targets.iter().map(|target| around(target).unwrap_or(Aabb::point(Vec3::ZERO))).collect();
        self.streams.targets = targets;
        Ok(self)
    }

    /// Lets [`Wind`](crate::Wind) bend it, by a weight for each vertex: 0 where it is held, 1 where it is free.
    /// Weights are clamped to that range.
    pub fn with_sway(mut self, weight: impl FnMut(&Vertex) -> f32) -> Result<Self, MeshError> {
        let mut weights: Vec<_> = self.vertices().iter().map(weight).collect();
        self.check("wind weights", &weights, 1, |weight| weight.is_finite())?;
        weights.iter_mut().for_each(|weight| *weight = weight.clamp(0.0, 1.0));
        let sway = weights.iter().zip(self.gradients(&weights));
        self.streams.sway = sway.map(|(&weight, gradient)| Sway { weight, gradient }).collect();
        Ok(self)
    }

    /// Each vertex's influences, from the strongest. There are none unless it is bound to joints.
    pub fn influences(&self) -> std::slice::ChunksExact<'_, Influence> {
        let all = &self.streams.influences;
        all.chunks_exact((all.len() / self.vertices().len()).max(1))
    }

    /// As given.
    pub fn morph_targets(&self) -> &[MorphTarget] {
        &self.streams.targets
    }

    /// One for each vertex, or none.
    pub fn sway(&self) -> &[Sway] {
        &self.streams.sway
    }

    /// That there are `each` values a vertex, and all are valid.
    fn check<T>(
        &self,
        stream: &'static str,
        values: &[T],
        each: usize,
        valid: impl Fn(&T) -> bool,
    ) -> Result<(), MeshError> {
        let vertices = self.vertices().len();
        if values.len() != vertices * each {
            return Err(MeshError::StreamLength { stream, values: values.len(), vertices });
        }
        let bad = values.iter().position(|value| !valid(value));
        bad.map_or(Ok(()), |value| Err(MeshError::StreamValue { stream, vertex: value / each }))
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

    /// The gradient of a value at each vertex: the mean, by area, of its triangles'.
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

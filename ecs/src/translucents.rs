//! The last stage of a frame: the order in which a view blends its translucent meshes.
//!
//! Distance is the rule, but the middle of a lake says little about what stands in front of it. So
//! each of the largest things is also held against every other, by the planes of their boxes.

use std::cmp::{Ordering, Reverse};

use glam::{Affine3A, Vec3A, Vec4};

use crate::{Aabb, Assets, Batch, Handle, Material, Mesh, MeshBatch, MeshRecord, Sweep, View, ViewKind};

/// How many things are held against all others.
const LARGEST: usize = 64;

/// The translucent meshes that one view sees, from back to front.
#[derive(Default)]
pub struct Translucents {
    /// Record numbers of the sweep of meshes.
    pub instances: Vec<u32>,
    /// Runs of `instances` that share a mesh and a material.
    pub batches: Vec<Batch<MeshBatch>>,
    things: Vec<Thing>,
    largest: Vec<usize>,
}

struct Thing {
    record: u32,
    batch: MeshBatch,
    center: Vec3A,
    /// Half its box, along each of the box's axes.
    axes: [Vec3A; 3],
    outline: Outline,
    distance: f32,
    listed: bool,
}

/// A disc on the screen, or on the sphere of directions, that holds a thing.
struct Outline {
    center: Vec3A,
    radius: f32,
}

impl Translucents {
    pub(crate) fn sort(&mut self, meshes: &Sweep<Handle<Mesh>>, assets: &Assets, index: usize, view: &View) {
        self.things.clear();
        self.instances.clear();
        self.batches.clear();
        if !matches!(view.kind, ViewKind::Camera | ViewKind::Mirror(_) | ViewKind::ProbeFace(_)) {
            return;
        }
        let eye = view.eye();
        for Batch { key, instances } in meshes.batches(index) {
            let material = key.material().and_then(|slot| assets.all::<Material>().slot(slot));
            let Some((_, mesh)) = assets.all::<Mesh>().slot(key.mesh()) else { continue };
            if !material.is_some_and(|(_, material)| material.is_translucent()) {
                continue;
            }
            let records = &meshes.instances(index)[instances.start as usize..instances.end as usize];
            self.things.extend(records.iter().map(|&number| {
                Thing::new(number, *key, mesh.bounds(), meshes.record(number).pose.into(), eye)
            }));
        }
        self.things.sort_unstable_by(|a, b| b.distance.total_cmp(&a.distance).then_with(|| a.tie(b, meshes)));

        self.largest.clear();
        self.largest.extend(0..self.things.len());
        if self.largest.len() > LARGEST {
            // Positive floats order as their bits do.
            let rank = |&thing: &usize| (Reverse(self.things[thing].outline.radius.to_bits()), thing);
            self.largest.select_nth_unstable_by_key(LARGEST, rank);
            self.largest.truncate(LARGEST);
        }
        self.largest.sort_unstable();
        (0..self.things.len()).for_each(|thing| self.list(thing, eye));
    }

    /// Lists a thing after all that it hides. In a cycle, distance decides.
    fn list(&mut self, thing: usize, eye: Vec4) {
        if std::mem::replace(&mut self.things[thing].listed, true) {
            return;
        }
        let is_large = self.largest.binary_search(&thing).is_ok();
        for other in 0..if is_large { self.things.len() } else { self.largest.len() } {
            let other = if is_large { other } else { self.largest[other] };
            if !self.things[other].listed && self.things[thing].hides(&self.things[other], eye) {
                self.list(other, eye);
            }
        }
        let (Thing { record, batch, .. }, place) = (&self.things[thing], self.instances.len() as u32);
        self.instances.push(*record);
        match self.batches.last_mut().filter(|last| last.key == *batch) {
            Some(last) => last.instances.end += 1,
            None => self.batches.push(Batch { key: *batch, instances: place..place + 1 }),
        }
    }
}

impl Thing {
    fn new(record: u32, batch: MeshBatch, bounds: Aabb, pose: Affine3A, eye: Vec4) -> Self {
        let (center, half) = (pose.transform_point3a(bounds.center().into()), bounds.half_extents());
        let axes = [0, 1, 2].map(|axis| pose.matrix3.col(axis) * half[axis]);
        let radius = (axes[0].abs() + axes[1].abs() + axes[2].abs()).length();
        let from = Vec3A::from_vec4(eye);
        let (distance, outline) = if eye.w == 0.0 {
            (-center.dot(from), Outline { center: center.reject_from(from), radius })
        } else {
            let (direction, distance) = (center - from).normalize_and_length();
            // The tangent is more than the angle, and without bound where the eye is inside.
            let spread = radius / (distance * distance - radius * radius).max(1e-12).sqrt();
            (distance, Outline { center: direction, radius: spread })
        };
        Self { record, batch, center, axes, outline, distance, listed: false }
    }

    /// The order of two that are equally far: the smaller first. What moves with the eye counts last, or they would flicker.
    fn tie(&self, other: &Self, meshes: &Sweep<Handle<Mesh>>) -> Ordering {
        let content = |thing: &Self| {
            let MeshRecord { tags, reflectance, .. } = *meshes.record(thing.record);
            let size: f32 = thing.axes.iter().map(|axis| axis.length()).sum();
            let (axes, center) = (thing.axes.map(|axis| axis.to_array()), thing.center.to_array());
            // The number of an ambient light follows from the order of spawning.
            let looks = (tags as u16, reflectance.reflectivity, reflectance.environment_gain);
            (size, thing.batch, axes, looks, center)
        };
        content(self).partial_cmp(&content(other)).unwrap_or(Ordering::Equal)
    }

    /// Whether it must be blended over the other. Where the boxes cut each other, neither must.
    fn hides(&self, other: &Self, eye: Vec4) -> bool {
        if self.outline.center.distance(other.outline.center) > self.outline.radius + other.outline.radius {
            return false;
        }
        if self.holds(other) {
            return !self.holds_eye(eye);
        }
        if other.holds(self) {
            return other.holds_eye(eye);
        }
        let mine = self.partings(other, eye);
        let mut in_front =
            mine.chain(other.partings(self, eye).map(|other_in_front| !other_in_front)).peekable();
        in_front.peek().is_some() && in_front.all(|in_front| in_front)
    }

    /// For each side of its box that has the other wholly outside, whether the eye is inside.
    fn partings(&self, other: &Self, eye: Vec4) -> impl Iterator<Item = bool> {
        let (offset, to_eye) = (other.center - self.center, Vec3A::from_vec4(eye) - self.center * eye.w);
        self.normals().flatten().filter_map(move |normal| {
            let outward = normal * normal.dot(offset).signum();
            // What stands on a surface touches it, and what lies in it is not parted from it.
            let (apart, rounding) = (outward.dot(offset), self.rounding(offset));
            let parted = apart > rounding && apart > self.reach(normal) + other.reach(normal) - rounding;
            parted.then(|| outward.dot(to_eye) < self.reach(normal) * eye.w)
        })
    }

    /// Whether the other's box is wholly within its own, as wine is in a glass.
    fn holds(&self, other: &Self) -> bool {
        self.outline.radius > other.outline.radius
            && self.surrounds(other.center, |normal| other.reach(normal))
    }

    fn holds_eye(&self, eye: Vec4) -> bool {
        eye.w != 0.0 && self.surrounds(Vec3A::from_vec4(eye), |_| 0.0)
    }

    fn surrounds(&self, center: Vec3A, reach: impl Fn(Vec3A) -> f32) -> bool {
        let offset = center - self.center;
        let within = |normal: Vec3A| {
            normal.dot(offset).abs() + reach(normal) + self.rounding(offset) < self.reach(normal)
        };
        self.normals().all(|normal| normal.is_some_and(within))
    }

    /// Of each pair of its box's sides, unless those have no area.
    fn normals(&self) -> impl Iterator<Item = Option<Vec3A>> {
        (0..3).map(|axis| self.axes[(axis + 1) % 3].cross(self.axes[(axis + 2) % 3]).try_normalize())
    }

    /// How far its box goes from its middle, along a direction.
    fn reach(&self, direction: Vec3A) -> f32 {
        self.axes.iter().map(|axis| axis.dot(direction).abs()).sum()
    }

    /// How much of an offset from its middle may be error.
    fn rounding(&self, offset: Vec3A) -> f32 {
        1e-5 * (self.center.length() + offset.length())
    }
}

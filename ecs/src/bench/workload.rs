//! A culling benchmark's settings, and the world that they describe.

use hecs::{DynamicBundle, EntityBuilder, World};
use rayon::prelude::*;

use super::{
    layout::{Layout, cube},
    random::Random,
};
use crate::{
    assets::{Assets, Handle, Material, Mesh},
    components::{Decal, Instances, Paint, Parent, Reflective, Transform},
    simd::InstructionSet,
};

/// A culling benchmark: boxes, and views that stand among them and turn by a degree a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Workload {
    /// The number of boxes.
    pub entities: usize,
    /// The component that the boxes have.
    pub subject: Subject,
    /// The distribution of the boxes.
    pub layout: Layout,
    /// The number of distinct meshes. One mesh has 16 materials; several have one each, and boxes pick them at random.
    pub meshes: usize,
    /// The number of boxes in each hierarchy: a binary tree within a few metres of its root. 1 is a flat world.
    pub hierarchy: usize,
    /// The fraction of the boxes that move in every frame, outside the timed part.
    pub moving: f64,
    /// The number of views. Each is turned 60 degrees from the one before.
    pub views: u32,
    /// The code that culls.
    pub path: Path,
    /// The vector instructions that it uses.
    pub instruction_set: InstructionSet,
    /// The number of timed frames.
    pub frames: u32,
}

/// The component that is culled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the components' names")]
pub enum Subject {
    Mesh,
    Decal,
    Paint,
    Reflective,
}

impl Subject {
    /// Every subject.
    pub const ALL: [Self; 4] = [Self::Mesh, Self::Decal, Self::Paint, Self::Reflective];
}

/// The code that culls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// A plain parallel loop over entities. No frame is drawn this way; it is here to compare with.
    Scalar,
    /// The vectorised cull of entities.
    Vector,
    /// The BVH of one [`Instances`]. Moving boxes stay entities.
    Static,
}

impl Path {
    /// Every path.
    pub const ALL: [Self; 3] = [Self::Scalar, Self::Vector, Self::Static];
}

/// Settings of a [`Workload`] that do not go together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum WorkloadError {
    #[error("only meshes can be static")]
    StaticKind,
    #[error("only meshes can have a number of meshes")]
    MeshCount,
    #[error("only the vector path culls hierarchies")]
    HierarchyPath,
    #[error("the numbers of meshes and of boxes in a hierarchy must be at least 1")]
    Zero,
}

struct Moving;

/// The distance that a moving box goes in one frame, in metres.
const RISE: f32 = 0.05;

impl Default for Workload {
    fn default() -> Self {
        Self {
            entities: 1_000_000,
            subject: Subject::Mesh,
            layout: Layout::Uniform,
            meshes: 1,
            hierarchy: 1,
            moving: 0.0,
            views: 1,
            path: Path::Vector,
            instruction_set: InstructionSet::default(),
            frames: 360,
        }
    }
}

impl Workload {
    /// Checks that the settings go together.
    pub fn validate(&self) -> Result<(), WorkloadError> {
        match () {
            () if self.meshes == 0 || self.hierarchy == 0 => Err(WorkloadError::Zero),
            () if self.subject != Subject::Mesh && self.path == Path::Static => {
                Err(WorkloadError::StaticKind)
            }
            () if self.subject != Subject::Mesh && self.meshes > 1 => Err(WorkloadError::MeshCount),
            () if self.hierarchy > 1 && self.path != Path::Vector => Err(WorkloadError::HierarchyPath),
            () => Ok(()),
        }
    }

    /// Spawns the boxes as one mesh, with the materials in turn.
    pub fn spawn_meshes(&self, world: &mut World, cube: Handle<Mesh>, materials: &[Handle<Material>]) {
        self.spawn_meshes_with(world, |index| (cube, materials[index % materials.len()]));
    }

    /// Moves the moving boxes up and down on alternate frames.
    pub fn step(world: &mut World, frame: u32) {
        let rise = if frame % 2 == 1 { RISE } else { -RISE };
        for archetype in world.archetypes().filter(|archetype| frame > 0 && archetype.has::<Moving>()) {
            if let Some(mut poses) = archetype.get::<&mut Transform>() {
                poses.par_iter_mut().with_min_len(4096).for_each(|pose| pose.position.y += rise);
            }
        }
    }

    pub(super) fn build(&self) -> (World, Assets) {
        let (mut world, mut assets) = (World::new(), Assets::default());
        match self.subject {
            Subject::Mesh if self.meshes == 1 => {
                let materials: [_; 16] = std::array::from_fn(|_| assets.add(Material::default()));
                self.spawn_meshes(&mut world, assets.add(cube()), &materials);
            }
            Subject::Mesh => {
                let pair = |_| (assets.add(cube()), assets.add(Material::default()));
                let (pairs, mut random): (Vec<_>, _) = ((0..self.meshes).map(pair).collect(), Random(2));
                self.spawn_meshes_with(&mut world, |_| {
                    pairs[random.between(0.0, self.meshes as f32) as usize % self.meshes]
                });
            }
            Subject::Decal => self.spawn_entities(&mut world, |_| Some((Decal::default(),))),
            Subject::Paint => self.spawn_entities(&mut world, |_| Some((Paint::default(),))),
            Subject::Reflective => self.spawn_entities(&mut world, |_| Some((Reflective::default(),))),
        }
        (world, assets)
    }

    fn spawn_meshes_with(
        &self,
        world: &mut World,
        mut handles: impl FnMut(usize) -> (Handle<Mesh>, Handle<Material>),
    ) {
        let is_static = |index| self.path == Path::Static && !self.moves(index);
        self.spawn_entities(world, |index| (!is_static(index)).then(|| handles(index)));
        if self.path == Path::Static {
            let boxes = self.layout.poses(self.entities).enumerate().filter(|&(index, _)| is_static(index));
            let instances = boxes.map(|(index, pose)| {
                let (mesh, material) = handles(index);
                (pose, mesh, material)
            });
            world.spawn((Transform::IDENTITY, Instances::new(instances).expect("layouts are finite")));
        }
    }

    /// Spawns each box that is given components.
    fn spawn_entities<B: DynamicBundle>(
        &self,
        world: &mut World,
        mut components: impl FnMut(usize) -> Option<B>,
    ) {
        let (mut parts, mut tree, mut random) = (EntityBuilder::new(), Vec::new(), Random(3));
        for (index, pose) in self.layout.poses(self.entities).enumerate() {
            let Some(components) = components(index) else { continue };
            let node = index % self.hierarchy;
            tree.truncate(node);
            match node.checked_sub(1) {
                None => parts.add(pose),
                Some(child) => {
                    let local = Transform {
                        position: random.vector(-2.0, 2.0),
                        scale: random.vector(0.75, 1.25),
                        ..pose
                    };
                    parts.add(local).add(Parent(tree[child / 2]))
                }
            };
            if self.moves(index) {
                parts.add(Moving);
            }
            tree.push(world.spawn(parts.add_bundle(components).build()));
        }
    }

    fn moves(&self, index: usize) -> bool {
        let moving = |count: usize| (count as f64 * self.moving).floor();
        moving(index + 1) > moving(index)
    }
}

//! A test scene, and helpers that read frames.

use glam::{Affine3A, Mat4, Quat, UVec2, Vec3, Vec4};
use hecs::{DynamicBundle, Entity, World};
use rayon::ThreadPoolBuilder;
use specula_ecs::{culling::VisibleSet, geometry::Pose, *};

pub const SIZE: UVec2 = UVec2::new(1000, 1000);

/// The camera starts at the origin and looks along -Z, with a square view of 90 degrees.
pub struct Scene {
    pub world: World,
    pub assets: Assets,
    pub camera: Camera,
    pub settings: Settings,
    pub cube: Handle<Mesh>,
    pub quad: Handle<Mesh>,
    pub chrome: Handle<Material>,
}

impl Scene {
    pub fn new() -> Self {
        let mut assets = Assets::default();
        let (cube, quad) = (assets.add(Mesh::cube()), assets.add(Mesh::quad()));
        let chrome = assets.add(Material::chrome());
        let projection = Projection::Perspective { fov: 90f32.to_radians() };
        let camera = Camera { projection, ..Camera::default() };
        Self { world: World::new(), assets, camera, settings: Settings::default(), cube, quad, chrome }
    }

    /// A cube with these components.
    pub fn cube(&mut self, components: impl DynamicBundle) -> Entity {
        let entity = self.world.spawn(components);
        self.world.insert_one(entity, self.cube).unwrap();
        entity
    }

    /// A square mirror, seen from the side that `normal` points to.
    pub fn mirror(&mut self, center: impl Into<Vec3>, normal: Vec3, side: f32) -> Entity {
        let rotation = Quat::from_rotation_arc(Vec3::Y, normal.normalize());
        let pose = Transform { rotation, position: center.into(), scale: Vec3::splat(side) };
        self.world.spawn((pose, self.quad, self.chrome, Mirror::default()))
    }

    pub fn extract(&self) -> Frame {
        let mut frame = Frame::default();
        self.extract_into(&mut frame);
        frame
    }

    pub fn extract_into(&self, frame: &mut Frame) {
        frame.extract(&self.world, &self.assets, &self.camera, SIZE, &self.settings).unwrap();
    }
}

/// The records that a view lists, in the order of drawing.
pub fn listed<K: Kind>(visible: &VisibleSet<K>, view: usize) -> Vec<K::Record> {
    let records: Vec<_> = visible.pages().flatten().collect();
    visible.instances(view).iter().map(|&number| *records[number as usize]).collect()
}

/// The poses of a view's meshes.
pub fn meshes(frame: &Frame, view: usize) -> Vec<Affine3A> {
    listed(frame.visible::<Handle<Mesh>>(), view).iter().map(|record| affine(record.pose)).collect()
}

pub fn affine(Pose([x, y, z]): Pose) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
}

/// All that a renderer reads of a frame, however it is divided into pages.
pub fn contents(frame: &Frame) -> impl PartialEq + use<> {
    let records: Vec<_> = frame.visible_sets().map(|visible| visible.bytes().concat()).collect();
    let lists = |view| {
        let meshes = frame.visible::<Handle<Mesh>>();
        let (decals, boxes) = (frame.visible::<Decal>(), frame.visible::<Reflective>());
        let instances = [meshes.instances(view), decals.instances(view), boxes.instances(view)];
        (instances.map(<[_]>::to_vec), meshes.batches(view).to_vec())
    };
    let lists: Vec<_> = (0..frame.views.len()).map(lists).collect();
    (frame.views.clone(), frame.sun, records, lists, problems(frame))
}

pub fn problems(frame: &Frame) -> Vec<(Entity, Fault)> {
    let mut problems: Vec<_> = frame.problems().map(|problem| (problem.entity, problem.fault)).collect();
    problems.sort();
    problems
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[track_caller]
pub fn assert_near(found: impl Into<Vec3>, expected: impl Into<Vec3>) {
    let (found, expected) = (found.into(), expected.into());
    assert!(found.abs_diff_eq(expected, 1e-4), "found {found}, expected {expected}");
}

/// A linear congruential generator, so that a seed stands for a whole world.
pub struct Random(pub u64);

impl Random {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    /// Within `half_size` of the origin on each axis.
    pub fn vector(&mut self, half_size: f32) -> Vec3 {
        [(); 3].map(|()| self.between(-half_size, half_size)).into()
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_scaled_axis(self.vector(3.0))
    }

    /// With scales of either sign.
    pub fn pose(&mut self, center: Vec3, half_size: f32) -> Transform {
        let position = center + self.vector(half_size);
        Transform { rotation: self.rotation(), position, scale: self.vector(2.0) }
    }
}

//! One description of a test scene, for both the path tracer and the renderer.

use std::{f32::consts::FRAC_PI_2, sync::Arc};

use specula::{glam::DVec3, import::Scene, prelude::*};

/// A shape of unit size. A quad lies in XZ and faces +Y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Quad,
    Box,
    Sphere,
}

/// An object of a test scene. The path tracer uses its material's factors, and not its textures.
#[derive(Clone, Debug)]
pub struct Object {
    pub shape: Shape,
    pub pose: Transform,
    pub material: Material,
    /// Asks the renderer for a planar mirror. The path tracer reflects exactly in any case.
    pub mirror: bool,
}

impl Object {
    pub fn new(shape: Shape, center: impl Into<Vec3>, size: impl Into<Vec3>, material: Material) -> Self {
        let pose = Transform { position: center.into(), ..Transform::IDENTITY.scaled(size) };
        Self { shape, pose, material, mirror: false }
    }

    /// A square around the origin.
    pub fn floor(side: f32, material: Material) -> Self {
        Self::new(Shape::Quad, Vec3::ZERO, [side, 1.0, side], material)
    }

    /// An upright quad that faces +Z.
    pub fn wall(center: impl Into<Vec3>, [width, height]: [f32; 2], material: Material) -> Self {
        let mut wall = Self::new(Shape::Quad, center, [width, 1.0, height], material);
        wall.pose.rotation = Quat::from_rotation_x(FRAC_PI_2);
        wall
    }

    pub fn block(center: impl Into<Vec3>, size: impl Into<Vec3>, material: Material) -> Self {
        Self::new(Shape::Box, center, size, material)
    }

    pub fn ball(center: impl Into<Vec3>, diameter: f32, material: Material) -> Self {
        Self::new(Shape::Sphere, center, [diameter; 3], material)
    }

    /// The object, rotated about its own vertical axis.
    pub fn turned(mut self, degrees: f32) -> Self {
        self.pose.rotation = Quat::from_rotation_y(degrees.to_radians()) * self.pose.rotation;
        self
    }

    pub fn mirror(self) -> Self {
        Self { mirror: true, ..self }
    }
}

/// The radiance from infinitely far away.
#[derive(Clone)]
pub struct Environment {
    pub radiance: Arc<dyn Fn(DVec3) -> DVec3 + Send + Sync>,
    /// The component that gives the renderer the same light. With `None` the test spawns one itself.
    pub sky: Option<Sky>,
}

impl Environment {
    /// Any function of a unit direction.
    pub fn new(radiance: impl Fn(DVec3) -> DVec3 + Send + Sync + 'static) -> Self {
        Self { radiance: Arc::new(radiance), sky: None }
    }

    /// Specula's two colours, which meet in a horizon whose slope is 1 in 20.
    pub fn sky(above: impl Into<Vec3>, below: impl Into<Vec3>) -> Self {
        let mut sky = Sky::even(above);
        sky.below = below.into();
        let (above, below) = (sky.above.as_dvec3(), sky.below.as_dvec3());
        let radiance = move |toward: DVec3| {
            let height = (toward * DVec3::new(1.0, 20.0, 1.0)).normalize().y;
            below.lerp(above, 0.5 + 0.5 * height)
        };
        Self { sky: Some(sky), ..Self::new(radiance) }
    }

    pub fn even(radiance: f32) -> Self {
        Self::sky([radiance; 3], [radiance; 3])
    }
}

#[derive(Clone)]
pub struct TestScene {
    pub camera: Camera,
    pub environment: Environment,
    pub sun: Option<Sun>,
    pub objects: Vec<Object>,
}

/// An entity's index in [`TestScene::objects`].
struct ObjectIndex(usize);

impl TestScene {
    /// A scene under a black sky, with no sun.
    pub fn new(eye: impl Into<Vec3>, target: impl Into<Vec3>, objects: impl Into<Vec<Object>>) -> Self {
        let camera = Camera::looking_at(eye, target).unwrap();
        Self { camera, environment: Environment::even(0.0), sun: None, objects: objects.into() }
    }

    pub fn under(self, environment: Environment) -> Self {
        Self { environment, ..self }
    }

    /// The scene with the camera and all objects moved.
    pub fn moved(mut self, offset: impl Into<Vec3>) -> Self {
        let offset = offset.into();
        self.camera.transform.position += offset;
        self.objects.iter_mut().for_each(|object| object.pose.position += offset);
        self
    }

    /// The scene for the renderer, with post-processing off.
    pub fn scene(&self) -> Scene {
        let mut scene = Scene { camera: self.camera, ..Scene::default() };
        scene.settings.post = Post::PLAIN;
        let Scene { world, assets, .. } = &mut scene;
        let meshes = [Mesh::quad(), Mesh::cube(), Mesh::sphere()].map(|mesh| assets.add(mesh));
        for (index, Object { shape, pose, material, mirror }) in self.objects.iter().cloned().enumerate() {
            let entity =
                world.spawn((ObjectIndex(index), pose, meshes[shape as usize], assets.add(material)));
            if mirror {
                world.insert_one(entity, Mirror::default()).unwrap();
            }
        }
        world.extend(self.sun.map(|sun| (sun,)));
        world.extend(self.environment.sky.map(|sky| (sky,)));
        scene
    }
}

/// The entity of one of a test scene's objects.
pub fn entity(scene: &Scene, object: usize) -> Entity {
    let mut numbered = scene.world.query::<(Entity, &ObjectIndex)>();
    numbered.iter().find(|(_, index)| index.0 == object).expect("the scene has that object").0
}

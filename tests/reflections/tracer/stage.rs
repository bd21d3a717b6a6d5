//! One description of a scene, for the ray tracer and for the renderer.

use std::{f32::consts::FRAC_PI_2, sync::Arc};

use specula::{glam::DVec3, import::Scene, prelude::*};

/// Each is 1 across. A quad lies in XZ and faces +Y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Quad,
    Box,
    Sphere,
}

/// Of the material, the ray tracer knows the factors and not the textures.
#[derive(Clone, Debug)]
pub struct Thing {
    pub shape: Shape,
    pub pose: Transform,
    pub material: Material,
    /// Asks the renderer for a planar mirror. To the ray tracer everything is one.
    pub mirror: bool,
}

impl Thing {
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

    /// Turned about its own upright axis.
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
    /// What gives the renderer the same. With `None` the test spawns that itself.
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
pub struct Stage {
    pub camera: Camera,
    pub environment: Environment,
    pub sun: Option<Sun>,
    pub things: Vec<Thing>,
}

/// An entity's place in [`Stage::things`].
struct Number(usize);

impl Stage {
    /// Under a black sky, with no sun.
    pub fn new(eye: impl Into<Vec3>, target: impl Into<Vec3>, things: impl Into<Vec<Thing>>) -> Self {
        let camera = Camera::looking_at(eye, target).unwrap();
        Self { camera, environment: Environment::even(0.0), sun: None, things: things.into() }
    }

    pub fn under(self, environment: Environment) -> Self {
        Self { environment, ..self }
    }

    /// With the camera and all things moved.
    pub fn moved(mut self, offset: impl Into<Vec3>) -> Self {
        let offset = offset.into();
        self.camera.transform.position += offset;
        self.things.iter_mut().for_each(|thing| thing.pose.position += offset);
        self
    }

    /// The same for the renderer, to be drawn as plain radiance.
    pub fn scene(&self) -> Scene {
        let mut scene = Scene { camera: self.camera, ..Scene::default() };
        scene.settings.post = Post::PLAIN;
        let Scene { world, assets, .. } = &mut scene;
        let meshes = [Mesh::quad(), Mesh::cube(), Mesh::sphere()].map(|mesh| assets.add(mesh));
        for (number, Thing { shape, pose, material, mirror }) in self.things.iter().cloned().enumerate() {
            let entity = world.spawn((Number(number), pose, meshes[shape as usize], assets.add(material)));
            if mirror {
                world.insert_one(entity, Mirror::default()).unwrap();
            }
        }
        world.extend(self.sun.map(|sun| (sun,)));
        world.extend(self.environment.sky.map(|sky| (sky,)));
        scene
    }
}

/// The entity of one of a stage's things.
pub fn entity(scene: &Scene, thing: usize) -> Entity {
    let mut numbered = scene.world.query::<(Entity, &Number)>();
    numbered.iter().find(|(_, number)| number.0 == thing).expect("the stage has that thing").0
}

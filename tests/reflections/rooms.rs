//! Helpers of the probe tests: a shared renderer, and closed rooms.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use specula::{ecs::Prefilter, import::Scene, prelude::*};

use crate::{
    support::{self, Picture},
    tracer::{Object, Shape, TestScene},
};

/// A renderer with no probes baked. Pipelines are slow to build, so the tests take turns with one.
pub fn renderer() -> MutexGuard<'static, Renderer> {
    static RENDERER: LazyLock<Mutex<Renderer>> =
        LazyLock::new(|| support::renderer(&Scene::default()).into());
    let mut renderer = RENDERER.lock().unwrap_or_else(PoisonError::into_inner);
    renderer.settings = Settings::default();
    renderer.bake(&World::new(), &Assets::default(), 0).unwrap();
    renderer
}

/// Draws the first frame, which bakes the probes.
pub fn baked(scene: &Scene, size: [u32; 2]) -> Picture {
    let picture = support::draw_with(&mut renderer(), scene, size);
    assert_eq!(picture.report.problems, []);
    picture
}

/// A scene with small probes, one bounce, and SSR off.
pub fn probed(setup: &TestScene) -> Scene {
    let mut scene = setup.scene();
    scene.settings.screen_space.max_roughness = 0.0;
    scene.settings.probes.filter = Prefilter { resolution: 32, samples: 4 };
    scene.settings.probes.bounces = 1;
    scene
}

/// Six walls that face a point: the floor, the ceiling, then those at -X, +X, -Z and +Z.
pub fn room(center: impl Into<Vec3>, half_side: f32, walls: [Material; 6]) -> Vec<Object> {
    let (center, inward) =
        (center.into(), [Vec3::Y, Vec3::NEG_Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]);
    let wall = |(inward, material): (Vec3, Material)| {
        let mut wall =
            Object::new(Shape::Quad, center - inward * half_side, [2.002 * half_side; 3], material);
        wall.pose.rotation = Quat::from_rotation_arc(Vec3::Y, inward);
        wall
    };
    inward.into_iter().zip(walls).map(wall).collect()
}

/// A room whose walls all have one material.
pub fn plain_room(center: impl Into<Vec3>, half_side: f32, material: &Material) -> Vec<Object> {
    room(center, half_side, std::array::from_fn(|_| material.clone()))
}

/// A panorama of uniform radiance, in place of an imported one.
pub fn even_image(scene: &mut Scene, radiance: Vec3) -> Handle<Panorama> {
    scene.assets.add(Panorama::from_texels(1, 1, |_| radiance))
}

/// Adds a surface that probes do not see, and that shows their light as it is: reflected, or diffuse.
pub fn light_meter(scene: &mut Scene, mesh: Mesh, pose: Transform, reflects: bool) -> Entity {
    let material = if reflects { Material::chrome() } else { Material::default() };
    let reflectance = Reflectance { reflectivity: reflects.into(), ..Reflectance::default() };
    scene.world.spawn((pose, scene.assets.add(mesh), scene.assets.add(material), reflectance, NotInMirrors))
}

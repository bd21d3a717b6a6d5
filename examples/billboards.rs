//! A custom component, culled and extracted for every view like the built-in ones, then drawn:
//! fireflies over a mirror.
//!
//!     cargo run --release --example billboards

mod common;

use common::Result;
use specula::{
    bytemuck::{Pod, Zeroable},
    ecs::{Aabb, Extract, Fault, Field, fields},
    glam::Affine3A,
    import::Scene,
    passes::shader,
    prelude::*,
    wgpu::{BlendState, CompareFunction},
};

/// The custom component: a glowing billboard, which always faces the camera.
pub(crate) struct Firefly {
    pub(crate) radiance: Vec3,
    pub(crate) radius: f32,
}

/// A firefly's GPU record. It matches `struct Firefly` in billboards.wgsl, where a `vec3f` is aligned to 16 bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "specula::bytemuck")]
#[repr(C)]
pub(crate) struct FireflyRecord {
    center: Vec3,
    radius: f32,
    radiance: Vec3,
    padding: f32,
}

impl Extract for Firefly {
    type Record = FireflyRecord;
    const NAME: &'static str = "firefly";
    const FIELDS: &'static [Field] = fields!(FireflyRecord: center, radius, radiance);

    fn bounds(&self) -> Aabb {
        Aabb { min: Vec3::splat(-self.radius), max: Vec3::splat(self.radius) }
    }

    fn record(&self, pose: &Affine3A) -> std::result::Result<FireflyRecord, Fault> {
        // The bounds scale with the pose, and the glow must stay inside them.
        let scale = pose.x_axis.length().min(pose.y_axis.length()).min(pose.z_axis.length());
        let (center, radius) = (pose.translation.into(), self.radius * scale);
        Ok(FireflyRecord { center, radius, radiance: self.radiance, padding: 0.0 })
    }
}

/// Registers the component for culling and extraction, and adds the pass that draws it.
pub(crate) fn customize(renderer: &mut Renderer) -> Result {
    let glow = shader("billboards", include_str!("billboards.wgsl"))?;
    renderer.track::<Firefly>();
    renderer.recipe.after(Step::SsrTrace, Views::All, move |graph, view| {
        let fireflies = view.visible::<Firefly>(graph);
        graph
            .raster("fireflies", &glow)
            .with(&fireflies)
            .color(&mut view.color)
            .depth_test(view.depth, CompareFunction::Greater)
            .blend(BlendState::PREMULTIPLIED_ALPHA_BLENDING)
            .draw(6, fireflies.count);
    });
    Ok(())
}

/// A night scene, with a dark mirror for a floor.
pub(crate) fn scene() -> Result<Scene> {
    let (mut scene, floor) = common::still_life(Material::metal([0.4; 3], 0.0));
    scene.world.insert_one(floor, Mirror::default())?;
    for sky in scene.world.query_mut::<&mut Sky>() {
        *sky = Sky::even([0.07, 0.08, 0.12]);
    }
    for sun in scene.world.query_mut::<&mut Sun>() {
        sun.illuminance = 1.3;
    }
    scene.camera = Camera::looking_at([1.0, 1.5, 5.2], [0.0, 0.15, 0.0])?;
    Ok(scene)
}

fn main() -> Result {
    let Scene { mut world, assets, camera, .. } = scene()?;
    world.spawn_batch((0..90).map(|number| {
        let along = number as f32 / 90.0;
        let around = Vec2::from_angle(12.0 * along) * (2.4 - 0.9 * along);
        let radiance = Vec3::new(4.0, 1.2, 0.1).lerp(Vec3::new(1.5, 3.0, 0.3), along);
        let radius = 0.12 + 0.04 * (number as f32 * 2.4).sin();
        (Transform::at(around.x, 0.5 + 1.5 * along, around.y), Firefly { radiance, radius })
    }));
    common::save("billboards.png", |renderer, target| {
        customize(renderer)?;
        renderer.render(&world, &assets, &camera, target)?;
        Ok(())
    })
}

//! Replaces the deferred lighting with toon shading, and removes the decals. The built-in frame is on the left.
//!
//!     cargo run --release --example restyle

mod common;

use common::Result;
use specula::{import::Scene, passes::shader, prelude::*};

pub(crate) fn customize(renderer: &mut Renderer) -> Result {
    let toon = shader("toon", include_str!("toon.wgsl"))?;
    renderer
        .recipe
        .replace(Step::Lighting, move |graph, view| {
            graph.raster("toon", &toon).with(view).color(&mut view.color).fullscreen();
        })
        .remove(Step::DecalMultiply)
        // A cartoon has no reflections.
        .remove(Step::SsrTrace);
    Ok(())
}

pub(crate) fn scene() -> Result<Scene> {
    let (mut scene, _) = common::still_life(Material::color([0.6, 0.56, 0.5]));
    for (x, z, radius) in [(-0.3, 1.5, 0.45), (0.45, 1.9, 0.25), (-0.2, 2.3, 0.12)] {
        let stain = Transform::projecting(Vec3::new(x, 0.0, z), Vec3::splat(radius), Vec3::NEG_Y, Vec3::Z)?;
        scene.world.spawn((stain, Decal::color([0.25, 0.15, 0.1])));
    }
    scene.camera = Camera::looking_at([0.8, 2.0, 4.2], [0.05, 0.5, 0.3])?;
    Ok(scene)
}

fn main() -> Result {
    let Scene { world, assets, camera, .. } = scene()?;
    common::save("restyle.png", |renderer, target| {
        let half = [target.width() / 2, target.height()];
        renderer.render_shots(&world, &assets, &[Shot::new(camera, target).within([0, 0], half)])?;
        customize(renderer)?;
        renderer.render_shots(&world, &assets, &[Shot::new(camera, target).within([half[0], 0], half)])?;
        Ok(())
    })
}

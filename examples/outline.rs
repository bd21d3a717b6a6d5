//! Adds two passes: ink outlines in every view, which the mirror shows, and an editor's grid for the
//! camera alone, which it does not.
//!
//!     cargo run --release --example outline

mod common;

use common::{Result, place};
use specula::{import::Scene, passes::shader, prelude::*, wgpu::BlendState};

pub(crate) fn customize(renderer: &mut Renderer) -> Result {
    let outline = shader("outline", include_str!("outline.wgsl"))?;
    renderer.recipe.after(Step::SsrTrace, Views::All, move |graph, view| {
        // A pass cannot read its own render target, so this one draws into a new texture for the next.
        let mut inked = graph.texture("inked", graph.desc(view.color));
        graph.raster("outline", &outline).with(view).color(&mut inked).fullscreen();
        view.color = inked;
    });

    let grid = shader("grid", include_str!("grid.wgsl"))?;
    renderer.recipe.before(Step::Composite, Views::Camera, move |graph, view| {
        graph
            .raster("grid", &grid)
            .with(view)
            .uniform("origin", &view.scene.frame.origin())
            .color(&mut view.color)
            .blend(BlendState::ALPHA_BLENDING)
            .fullscreen();
    });
    Ok(())
}

pub(crate) fn scene() -> Result<Scene> {
    let (mut scene, _) = common::still_life(Material::color([0.6, 0.56, 0.5]));
    let wall = Transform::at(-0.9, 1.25, -2.0).scaled([6.0, 2.5, 0.1]);
    let mirror = place(&mut scene, Mesh::cube(), Material::metal([0.8, 0.9, 0.88], 0.0), wall);
    scene.world.insert_one(mirror, Mirror::default())?;
    scene.camera = Camera::looking_at([2.2, 2.2, 3.6], [-0.3, 0.7, -0.5])?;
    Ok(scene)
}

fn main() -> Result {
    let Scene { world, assets, camera, .. } = scene()?;
    common::save("outline.png", |renderer, target| {
        customize(renderer)?;
        renderer.render(&world, &assets, &camera, target)?;
        Ok(())
    })
}

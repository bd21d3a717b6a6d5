//! The examples' shared code: a small scene, and saving a frame as a PNG.

use specula::{import::Scene, prelude::*, wgpu};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Writes a picture of 1280 x 720 to the path on the command line, or else to `name`.
pub fn save(name: &str, draw: impl FnOnce(&mut Renderer, &wgpu::Texture) -> Result) -> Result {
    let path = std::env::args().nth(1).unwrap_or(name.into());
    let (device, queue) = specula::headless_device()?;
    let target = Offscreen::new(&device, &queue, 1280, 720)?;
    // One frame has no history for TAA, so it is drawn as a still.
    let settings = Settings { post: Post { samples: Some(8), ..Post::default() }, ..Settings::default() };
    draw(&mut Renderer::new(&device, &queue, settings)?, target.texture())?;
    target.read()?.save(&path)?;
    println!("wrote {path}");
    Ok(())
}

pub fn place(scene: &mut Scene, mesh: Mesh, material: Material, transform: Transform) -> Entity {
    scene.world.spawn((transform, scene.assets.add(mesh), scene.assets.add(material)))
}

/// A red cube with a yellow ball on it and a blue ball beside it, on a floor, in the sun.
pub fn still_life(floor: Material) -> (Scene, Entity) {
    let mut scene = Scene::default();
    let floor = place(&mut scene, Mesh::quad(), floor, Transform::IDENTITY.scaled([20_000.0; 3]));
    for (mesh, color, transform) in [
        (Mesh::cube(), [0.8, 0.12, 0.08], Transform::at(-0.7, 0.5, 0.0)),
        (Mesh::sphere(), [0.9, 0.6, 0.08], Transform::at(-0.7, 1.3, 0.0).scaled([0.6; 3])),
        (Mesh::sphere(), [0.06, 0.35, 0.7], Transform::at(0.8, 0.6, 0.3).scaled([1.2; 3])),
    ] {
        place(&mut scene, mesh, Material { roughness: 0.35, ..Material::color(color) }, transform);
    }
    scene.world.spawn((Sky::even([0.3, 0.4, 0.55]),));
    scene.world.spawn((Sun {
        direction: Vec3::new(0.7, -1.0, -0.5),
        color: Vec3::new(1.0, 0.9, 0.75),
        shadow_distance: 60.0,
        ..Sun::default()
    },));
    (scene, floor)
}

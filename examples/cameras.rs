//! Three cameras in one frame: two share the screen, and one draws into an image that a monitor shows.
//!
//!     cargo run --release --example cameras

mod common;

use common::{Result, place};
use specula::{import::Scene, prelude::*, wgpu};

/// The scene, and the image on its monitor.
pub(crate) fn scene() -> Result<(Scene, Handle<Image>)> {
    let (mut scene, _) = common::still_life(Material::color([0.6, 0.56, 0.5]));
    let feed = scene.assets.add(Image::blank(512, 288)?);
    let screen = Material { color_texture: Some(feed.into()), ..Material::unlit(Vec3::ONE) };
    let upright = Transform::at(0.0, 2.5, -1.94).rotated(Quat::from_rotation_x(90f32.to_radians()));
    place(&mut scene, Mesh::quad(), screen, upright.scaled([3.2, 1.0, 1.8]));
    for part in [
        Transform::at(0.0, 2.5, -2.0).scaled([3.36, 1.96, 0.1]),
        Transform::at(0.0, 0.8, -2.0).scaled([0.2, 1.6, 0.08]),
    ] {
        place(&mut scene, Mesh::cube(), Material::color([0.04; 3]), part);
    }
    Ok((scene, feed))
}

pub(crate) fn shots(feed: Handle<Image>, target: &wgpu::Texture) -> Result<[Shot; 3]> {
    let (middle, height) = (target.width() / 2, target.height());
    let left = Camera::looking_at([-1.2, 1.7, 4.2], [0.0, 1.4, -0.3])?;
    let right = Camera::looking_at([7.0, 6.5, 8.0], [0.2, 1.55, -0.8])?.orthographic(6.0);
    let overhead = Camera::looking_at([0.0, 3.2, 0.9], [0.1, 0.5, 0.0])?;
    Ok([
        Shot::new(left, target).within([0, 0], [middle, height]),
        Shot::new(right, target).within([middle, 0], [target.width() - middle, height]),
        // A camera that draws into an image goes first wherever it is in the list, so the monitor never lags.
        Shot::new(overhead, feed),
    ])
}

fn main() -> Result {
    let (Scene { world, assets, .. }, feed) = scene()?;
    common::save("cameras.png", |renderer, target| {
        renderer.render_shots(&world, &assets, &shots(feed, target)?)?;
        Ok(())
    })
}

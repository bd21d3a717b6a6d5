//! A street by a canal, at night, after rain. It runs along -Z, and all of it is made here.

mod canal;
mod houses;
mod letters;
mod props;
mod road;
mod set;
mod shapes;
mod signs;
mod trees;

use anyhow::Result;
use specula::{import::Scene, prelude::*};

use self::set::Set;
use crate::source::Show;

/// Across the street, from left to right.
const SHOPS: f32 = -5.2;
const KERB: f32 = -3.2;
const QUAY: f32 = 2.3;
const NEAR_BANK: f32 = 3.1;
const FAR_BANK: f32 = 10.5;
const FAR_SHOPS: f32 = 12.5;
/// Along it.
const START: f32 = 16.0;
const END: f32 = -64.0;
/// The height of the pavements over the road.
const STEP: f32 = 0.12;

pub fn showcase() -> Result<Show> {
    let mut set = Set::new();
    road::build(&mut set)?;
    houses::build(&mut set)?;
    canal::build(&mut set)?;
    trees::build(&mut set)?;
    props::build(&mut set)?;
    let failing_sign = signs::build(&mut set)?;

    let mut scene = set.scene;
    scene.world.spawn((
        Sky { above: Vec3::new(0.022, 0.045, 0.12), below: Vec3::new(0.04, 0.035, 0.045), ..Sky::default() },
        Fog { color: Vec3::new(0.035, 0.06, 0.13), density: 0.013, falloff: 0.09, ..Fog::default() },
    ));
    let lens = Projection::Perspective { fov: 50f32.to_radians() };
    scene.camera = Camera { projection: lens, ..Camera::looking_at([1.25, 1.15, 0.0], [0.5, 1.1, -20.0])? };
    scene.settings.ambient_occlusion = Some(AmbientOcclusion { radius: 0.6, ..AmbientOcclusion::default() });
    scene.settings.lamp_shadows.texels = 512;
    scene.settings.screen_space.max_roughness = 0.36;
    scene.settings.screen_space.steps = 10;
    scene.settings.post.dither = true;
    scene.settings.post.exposure = 1.15;
    scene.settings.post.bloom = Some(Bloom { strength: 0.16, radius: 0.15 });
    scene.settings.post.depth_of_field = Some(DepthOfField { focus: 10.0, range: 11.0, strength: 0.0045 });
    Ok(Show {
        scene,
        animate: Box::new(move |scene: &mut Scene, time| failing_sign.flicker(&mut scene.world, time)),
    })
}

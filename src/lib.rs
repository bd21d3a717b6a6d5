//! Specula draws a [`hecs::World`] with [`wgpu`]. You keep the world, the device, the window and the loop.
//!
//! ```
//! use specula::prelude::*;
//!
//! let (mut world, mut assets) = (World::new(), Assets::default());
//! let (cube, red) = (assets.add(Mesh::cube()), assets.add(Material::color([0.8, 0.05, 0.05])));
//! let (floor, chrome) = (assets.add(Mesh::quad()), assets.add(Material::chrome()));
//! world.spawn((Transform::at(0.0, 0.5, 0.0), cube, red));
//! world.spawn((Transform::IDENTITY.scaled([8.0; 3]), floor, chrome, Mirror::default()));
//! world.spawn((Sun::default(),));
//!
//! let (device, queue) = specula::headless_device()?;
//! let mut renderer = Renderer::new(&device, &queue, Settings::default())?;
//! let target = Offscreen::new(&device, &queue, 320, 180)?;
//! let camera = Camera::looking_at([2.0, 1.5, 3.0], [0.0, 0.2, 0.0])?;
//! let report = renderer.render(&world, &assets, &camera, target.texture())?;
//! let picture = target.read()?;
//! # assert!(report.problems.is_empty());
//! # let [r, g, _, _] = picture.get_pixel(160, 150).0;
//! # assert!(r > 2 * g, "the cube shows in the floor");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baker;
mod error;
mod explain;
mod offscreen;
mod renderer;
mod report;

pub use baker::BakeProgress;
pub use bytemuck;
pub use error::Error;
pub use glam;
pub use hecs;
pub use image;
pub use offscreen::Offscreen;
pub use renderer::Renderer;
pub use report::FrameReport;
pub use specula_ecs as ecs;
pub use specula_framegraph as framegraph;
pub use specula_framegraph::headless_device;
pub use specula_import as import;
pub use specula_passes as passes;
pub use wgpu;

/// What most programs use.
pub mod prelude {
    pub use glam::{Quat, Vec2, Vec3};
    pub use hecs::{Entity, World};
    pub use specula_ecs::{
        Ambient, Assets, Camera, ColorSpace, Decal, Handle, Hidden, Image, Layers, Material, Mesh, Mirror,
        Name, NoShadow, NotInMirrors, Panorama, Parent, Post, Probe, ProbeGrid, Projection, Reflectance,
        Reflective, Settings, Sky, Sun, Tonemap, Transform, Vertex, WorldTransform,
    };
    pub use specula_passes::{Shot, Step, Views};

    pub use crate::{Offscreen, Renderer};
}

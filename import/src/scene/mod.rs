//! A whole scene, from a scene file or from a model alone.

mod build;
mod decals;
mod format;
mod lamps;
mod lens;
mod lights;
mod materials;
mod objects;
mod values;
mod wind;

use std::path::{Path, PathBuf};

use glam::Vec3;
use hecs::World;
use specula_ecs::{Assets, Camera, Projection, Settings, Sky, Sun, Transform};

use crate::{Error, Model, framing};

/// All that a renderer takes.
#[derive(Default)]
pub struct Scene {
    /// The entities. Each has a [`Name`](specula_ecs::Name).
    pub world: World,
    /// What they refer to.
    pub assets: Assets,
    /// The file's, or one that frames the scene.
    pub camera: Camera,
    /// The file's.
    pub settings: Settings,
    /// What the files hold that is not drawn, or not as they ask.
    pub warnings: Vec<String>,
    /// Every file that it was read from.
    pub files: Vec<PathBuf>,
}

impl Scene {
    /// Reads a `.toml`, `.gltf` or `.glb` file. `aspect` is that of the picture, for a camera that frames it.
    pub fn load(path: impl AsRef<Path>, aspect: f32) -> Result<Self, Error> {
        let path = path.as_ref();
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("toml") => Self::parse(&read(path)?, path, aspect),
            Some("gltf" | "glb") => Self::of_model(path, aspect),
            _ => Err(Error::new(path, "a scene is a .toml, .gltf or .glb file")),
        }
    }

    /// Reads the text of a scene file. `path` is for messages, and for the paths in the text.
    pub fn parse(text: &str, path: &Path, aspect: f32) -> Result<Self, Error> {
        build::scene(text, path, aspect, true)
    }

    /// Reads a scene file without the saved bake that it names, so as to make that anew.
    pub fn load_unbaked(path: impl AsRef<Path>, aspect: f32) -> Result<Self, Error> {
        build::scene(&read(path.as_ref())?, path.as_ref(), aspect, false)
    }

    /// Brings all that moves to where it is at a time, whatever the time was before.
    pub fn set_time(&mut self, seconds: f32) {
        self.settings.time = seconds;
    }

    /// A model in neutral light, with the lengths in the settings scaled to it.
    fn of_model(path: &Path, aspect: f32) -> Result<Self, Error> {
        let mut scene = Self::default();
        let (model, root) = (scene.load_model(path)?, scene.world.spawn((Transform::IDENTITY,)));
        model.spawn(&mut scene.world, root);

        let outline = framing::outline(&scene.world, &scene.assets);
        let (bounds, fov) = (framing::bounds(&outline), 35f32.to_radians());
        let (eye, size) =
            (framing::eye(&outline, bounds.center(), fov, aspect), bounds.half_extents().length());
        let camera = Camera::looking_at(eye, bounds.center())
            .map_err(|_| Error::new(path, "it is too large to frame"))?;
        scene.camera = Camera { projection: Projection::Perspective { fov }, near: size / 100.0, ..camera };
        (scene.settings.screen_space.reach, scene.settings.screen_space.thickness) =
            (2.0 * size, size / 40.0);

        let shadow_distance = 3.0 * (eye.distance(bounds.center()) + size);
        scene.world.spawn((Sun {
            direction: Vec3::new(0.35, -1.0, -0.6),
            illuminance: 2.4,
            shadow_distance,
            ..Sun::default()
        },));
        scene.world.spawn((Sky { above: Vec3::splat(0.7), below: Vec3::splat(0.25), ..Sky::default() },));
        Ok(scene)
    }

    fn load_model(&mut self, path: &Path) -> Result<Model, Error> {
        let model = Model::load(path, &mut self.assets)?;
        self.warnings.extend(model.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        self.files.extend_from_slice(&model.files);
        Ok(model)
    }
}

fn read(path: &Path) -> Result<String, Error> {
    std::fs::read_to_string(path).map_err(|error| Error::new(path, error))
}

//! A whole scene, from a scene file or from a model alone.

mod alone;
mod build;
mod camera;
mod decals;
mod environment;
mod format;
mod lamps;
mod lens;
mod loader;
mod materials;
mod models;
mod objects;
mod spelling;
mod text;
mod values;
mod wind;

use std::path::{Path, PathBuf};

use glam::Vec3;
use hecs::{Entity, World};
use specula_ecs::{Assets, Camera, Poses, Problem, Settings, Transform, animate};

use crate::{Error, Instance, Model, Options, framing};

/// All that a renderer takes.
#[derive(Default)]
pub struct Scene {
    /// The entities. Each has a [`Name`](specula_ecs::Name).
    pub world: World,
    /// What they refer to.
    pub assets: Assets,
    /// The file's, or one that frames the scene.
    pub camera: Camera,
    /// The model's camera that `camera` follows as the time changes. Set it to `None` to move `camera` freely.
    pub viewpoint: Option<Entity>,
    /// Each model that was spawned, with its clips and cameras.
    pub models: Vec<Instance>,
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
        Self::load_with(path, aspect, &Options::default())
    }

    /// The same, with options for its models.
    pub fn load_with(path: impl AsRef<Path>, aspect: f32, options: &Options) -> Result<Self, Error> {
        Self::open(path.as_ref(), aspect, true, options)
    }

    /// Reads the text of a scene file. `path` is for messages, and for the paths in the text.
    pub fn parse(text: &str, path: &Path, aspect: f32) -> Result<Self, Error> {
        build::scene(text, path, aspect, true, &Options::default())
    }

    /// Like [`load`](Self::load), but without the saved bake that a scene file names, so as to make that anew.
    pub fn load_unbaked(path: impl AsRef<Path>, aspect: f32) -> Result<Self, Error> {
        Self::open(path.as_ref(), aspect, false, &Options::default())
    }

    /// Brings all that moves to where it is at a time, whatever the time was before. What cannot move is a warning.
    pub fn set_time(&mut self, seconds: f32) {
        self.settings.time = seconds;
        for Problem { entity, fault } in animate(&mut self.world, seconds) {
            let warning = format!("the animation of {entity:?}: {fault}");
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        self.follow_viewpoint();
    }

    /// Takes `camera` from one of [`Instance::cameras`], and follows that from now on.
    pub fn look_through(&mut self, camera: Entity) {
        let Ok(&lens) = self.world.query_one_mut::<&Camera>(camera) else { return };
        (self.camera, self.viewpoint) = (lens, Some(camera));
        self.follow_viewpoint();
        let middle = framing::bounds(&framing::outline(&self.world, &self.assets)).center();
        self.camera.focus = self.camera.transform.position.distance(middle);
    }

    fn open(path: &Path, aspect: f32, baked: bool, options: &Options) -> Result<Self, Error> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("toml") => {
                let text = std::fs::read_to_string(path).map_err(|error| Error::new(path, error))?;
                build::scene(&text, path, aspect, baked, options)
            }
            Some("gltf" | "glb") => Self::of_model(path, aspect, options),
            _ => Err(Error::new(path, "a scene is a .toml, .gltf or .glb file")),
        }
    }

    fn follow_viewpoint(&mut self) {
        let Some(camera) = self.viewpoint.and_then(|camera| self.world.entity(camera).ok()) else { return };
        let mut poses = Poses::default();
        poses.resolve(&self.world, Vec3::ZERO);
        let Ok(pose) = poses.place(camera).map(|placed| placed.pose) else { return };
        let [forward, up] = [Vec3::NEG_Z, Vec3::Y].map(|axis| pose.transform_vector3(axis));
        self.camera.transform =
            Transform::facing(pose.translation.into(), forward, up).unwrap_or(self.camera.transform);
    }

    fn load_model(&mut self, path: &Path, options: &Options) -> Result<Model, Error> {
        let model = Model::load_with(path, &mut self.assets, options)?;
        self.warnings.extend(model.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        self.files.extend_from_slice(&model.files);
        Ok(model)
    }
}

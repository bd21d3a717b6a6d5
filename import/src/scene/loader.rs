//! The assets that a scene file names.

use std::{
    collections::{HashMap, hash_map::Entry},
    hash::Hash,
    path::{Path, PathBuf},
};

use specula_ecs::{ColorSpace, Handle, Image, Material, Mesh, Panorama, SurfaceShader};

use super::{
    Scene,
    format::{ObjectTable, Shape},
    values::overlay,
    wind::Swaying,
};
use crate::{
    Choice, Model, Options,
    error::{Context, Outcome},
    images,
};

/// Loads each asset once, so that equal objects are drawn as instances.
#[derive(Default)]
pub(super) struct Loader {
    pub swaying: Swaying,
    folder: PathBuf,
    options: Options,
    shapes: HashMap<Shape, Handle<Mesh>>,
    models: HashMap<(PathBuf, Option<Choice>, bool), Model>,
    images: HashMap<(PathBuf, ColorSpace), Handle<Image>>,
    panoramas: HashMap<PathBuf, Handle<Panorama>>,
    shaders: HashMap<PathBuf, Handle<SurfaceShader>>,
    /// By their debug form, since floats do not hash.
    materials: HashMap<String, Handle<Material>>,
}

impl Loader {
    pub fn new(folder: &Path, options: &Options) -> Self {
        Self { folder: folder.to_owned(), options: options.clone(), ..Self::default() }
    }

    pub fn shape(&mut self, scene: &mut Scene, shape: Shape) -> Handle<Mesh> {
        let mesh = || match shape {
            Shape::Quad => Mesh::quad(),
            Shape::Sheet => Mesh::sheet(32, 32),
            Shape::Box => Mesh::cube(),
            Shape::Sphere => Mesh::sphere(),
        };
        *self.shapes.entry(shape).or_insert_with(|| scene.assets.add(mesh()))
    }

    pub fn share(&mut self, scene: &mut Scene, material: Material) -> Handle<Material> {
        *self.materials.entry(format!("{material:?}")).or_insert_with(|| scene.assets.add(material))
    }

    /// With the object's own options, and otherwise those of the whole load.
    pub fn model(&mut self, scene: &mut Scene, path: &Path, object: &ObjectTable) -> Outcome<&Model> {
        let path = self.folder.join(path);
        let options = Options { scene: object.scene.clone(), ..self.options.clone() };
        let options = overlay!(options, object => outside_files);
        let load = || scene.load_model(&path, &options).map_err(|error| error.to_string());
        once(&mut self.models, (path.clone(), object.scene.clone(), options.outside_files), load)
    }

    pub fn image(
        &mut self,
        scene: &mut Scene,
        path: Option<&Path>,
        space: ColorSpace,
    ) -> Outcome<Option<Handle<Image>>> {
        let Some(path) = path.map(|path| self.folder.join(path)) else { return Ok(None) };
        let load = || {
            let bytes = std::fs::read(&path).within(path.display())?;
            scene.files.push(path.clone());
            Ok(scene.assets.add(images::decode(&bytes, space).within(path.display())?))
        };
        once(&mut self.images, (path.clone(), space), load).copied().map(Some)
    }

    pub fn panorama(&mut self, scene: &mut Scene, path: &Path) -> Outcome<Handle<Panorama>> {
        let path = self.folder.join(path);
        let load = || {
            scene.files.push(path.clone());
            Ok(scene.assets.add(images::load_panorama(&path).map_err(|error| error.to_string())?))
        };
        once(&mut self.panoramas, path.clone(), load).copied()
    }

    pub fn shader(&mut self, scene: &mut Scene, path: &Path) -> Outcome<Handle<SurfaceShader>> {
        let path = self.folder.join(path);
        let load = || {
            scene.files.push(path.clone());
            Ok(scene.assets.add(SurfaceShader::load(&path).within(path.display())?))
        };
        once(&mut self.shaders, path.clone(), load).copied()
    }
}

fn once<K: Eq + Hash, V>(
    loaded: &mut HashMap<K, V>,
    key: K,
    load: impl FnOnce() -> Outcome<V>,
) -> Outcome<&V> {
    Ok(match loaded.entry(key) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => entry.insert(load()?),
    })
}

//! A scene file's `[[object]]`s into entities.

use std::{
    collections::{HashMap, hash_map::Entry},
    hash::Hash,
    path::{Path, PathBuf},
};

use glam::{EulerRot, Quat, Vec3};
use hecs::EntityBuilder;
use specula_ecs::{
    Ambient, ColorSpace, Handle, Hidden, Image, Layers, Material, Mesh, Mirror, Name, NoShadow, NotInMirrors,
    Panorama, Reflectance, SurfaceShader, Transform,
};

use super::{
    Scene,
    format::{ObjectTable, Shape},
    values::{Vector, overlay},
    wind::Swaying,
};
use crate::{
    Choice, Model, Options,
    error::{Context, Outcome},
    images,
};

/// Loads each asset once, so that equal objects are drawn as instances.
#[derive(Default)]
pub(super) struct Objects {
    folder: PathBuf,
    options: Options,
    shapes: HashMap<Shape, Handle<Mesh>>,
    swaying: Swaying,
    models: HashMap<(PathBuf, Option<Choice>), Model>,
    images: HashMap<(PathBuf, ColorSpace), Handle<Image>>,
    panoramas: HashMap<PathBuf, Handle<Panorama>>,
    shaders: HashMap<PathBuf, Handle<SurfaceShader>>,
    /// By their debug form, since floats do not hash.
    materials: HashMap<String, Handle<Material>>,
}

impl Objects {
    pub fn new(folder: &Path, options: &Options) -> Self {
        Self { folder: folder.to_owned(), options: options.clone(), ..Self::default() }
    }

    pub fn spawn(&mut self, scene: &mut Scene, object: &ObjectTable, name: String) -> Outcome<()> {
        object.check_model_keys()?;
        let mirror = object.mirror.unwrap_or(false);
        if object.mirror_priority.is_some() && !mirror {
            return Err("it has a `mirror_priority`, but not `mirror = true`".into());
        }
        let material = match &object.material {
            Some(table) => Some(self.material(scene, table)?),
            None => (mirror && object.shape.is_some()).then(|| self.share(scene, Material::chrome())),
        };
        let name = object.name.clone().unwrap_or(name);
        let root = scene.world.spawn(placement(object).add(Name(name.clone())).build());
        let parts = match (object.shape, &object.model) {
            (Some(shape), None) => {
                let mesh = *self.shapes.entry(shape).or_insert_with(|| scene.assets.add(shape.mesh()));
                scene.world.insert_one(root, mesh).expect("it was just spawned");
                vec![root]
            }
            (None, Some(model)) => {
                let path = self.folder.join(model);
                let model = once(&mut self.models, (path.clone(), object.scene.clone()), || {
                    scene.load_model(&path, &object.options(&self.options)).map_err(|error| error.to_string())
                })?;
                object.spawn_model(scene, model, root)?
            }
            _ => return Err("it needs either a `shape` or a `model`".into()),
        };
        if let Some(wind) = &object.wind {
            self.swaying.add(scene, root, &parts, wind)?;
        }
        for part in parts {
            let mut look = surface(object, material);
            if let Some(own) = scene.world.get::<&Name>(part).ok().filter(|_| part != root) {
                look.add(Name(format!("{name}/{}", own.0)));
            }
            scene.world.insert(part, look.build()).expect("it was just spawned");
        }
        Ok(())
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

    pub fn share(&mut self, scene: &mut Scene, material: Material) -> Handle<Material> {
        *self.materials.entry(format!("{material:?}")).or_insert_with(|| scene.assets.add(material))
    }

    pub fn image(&mut self, scene: &mut Scene, path: &Path, space: ColorSpace) -> Outcome<Handle<Image>> {
        let path = self.folder.join(path);
        let load = || {
            let bytes = std::fs::read(&path).within(path.display())?;
            scene.files.push(path.clone());
            Ok(scene.assets.add(images::decode(&bytes, space).within(path.display())?))
        };
        once(&mut self.images, (path.clone(), space), load).copied()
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

/// Degrees about the world's X, then Y, then Z.
pub(super) fn rotation(degrees: Option<Vector>) -> Quat {
    let [x, y, z] = degrees.map_or(Vec3::ZERO, Vec3::from).to_array().map(f32::to_radians);
    Quat::from_euler(EulerRot::ZYX, z, y, x)
}

/// The components that a model's parts inherit.
fn placement(object: &ObjectTable) -> EntityBuilder {
    let turned = Transform::IDENTITY.rotated(rotation(object.rotation));
    let mut components = EntityBuilder::new();
    components.add(overlay!(turned, object => position, scale));
    if object.hidden == Some(true) {
        components.add(Hidden);
    }
    if object.shadow == Some(false) {
        components.add(NoShadow);
    }
    if object.in_mirrors == Some(false) {
        components.add(NotInMirrors);
    }
    components
}

/// The components that each mesh needs for itself.
fn surface(object: &ObjectTable, material: Option<Handle<Material>>) -> EntityBuilder {
    let mut components = EntityBuilder::new();
    components.add(overlay!(Reflectance::default(), object => reflectivity, environment_gain));
    components.add(object.layers.clone().map_or(Layers::default(), Into::into));
    if let Some(coefficients) = object.ambient {
        components.add(Ambient(coefficients.0.map(Vec3::from)));
    }
    if let Some(material) = material {
        components.add(material);
    }
    if object.mirror == Some(true) {
        components.add(Mirror { priority: object.mirror_priority.unwrap_or(0) });
    }
    components
}

impl Shape {
    fn mesh(self) -> Mesh {
        match self {
            Self::Quad => Mesh::quad(),
            Self::Sheet => Mesh::sheet(32, 32),
            Self::Box => Mesh::cube(),
            Self::Sphere => Mesh::sphere(),
        }
    }
}

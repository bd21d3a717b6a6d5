//! glTF 2.0, as `.gltf` or `.glb`.

mod accessor;
mod animation;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod extensions;
mod instance;
mod json;
mod lights;
mod material_keys;
mod materials;
mod meshes;
#[cfg(feature = "meshopt")]
mod meshopt;
mod nodes;
mod pose;
mod source;
mod spec_gloss;
mod streams;
mod tangents;
mod textures;
mod uri;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use hecs::{Entity, World};
use specula_ecs::{Assets, Clip, Handle, Material, Mesh};

pub use self::instance::Instance;
use self::{animation::Joints, meshes::Parts, nodes::Node, source::Source};
use crate::{Error, Options, error::Outcome};

/// What a file holds that is not drawn as it asks. Each is told once.
type Warnings = BTreeSet<String>;

/// A model whose assets are loaded, and which can be spawned any number of times.
pub struct Model {
    /// What the file holds that is not drawn, or not as it asks.
    pub warnings: Vec<String>,
    /// The model's file, and those that it names.
    pub files: Vec<PathBuf>,
    /// Each after its parent.
    nodes: Vec<Node>,
    meshes: Parts,
    looks: Vec<(Handle<Mesh>, Handle<Material>)>,
    skins: BTreeMap<usize, Joints>,
    clips: Arc<[Arc<Clip>]>,
    default_clip: usize,
}

impl Model {
    /// Reads the file's default scene. If it fails, nothing is added to `assets`.
    pub fn load(path: impl AsRef<Path>, assets: &mut Assets) -> Result<Self, Error> {
        Self::load_with(path, assets, &Options::default())
    }

    /// The same, with options.
    pub fn load_with(path: impl AsRef<Path>, assets: &mut Assets, options: &Options) -> Result<Self, Error> {
        Self::read(path.as_ref(), assets, options).map_err(|cause| Error::new(path.as_ref(), cause))
    }

    /// The file's animations. If there are several and no two set the same thing, one more, `all`, plays them together.
    pub fn clips(&self) -> &[Arc<Clip>] {
        &self.clips
    }

    /// Spawns an entity for each node, primitive and light under `parent`. It plays the clip `all`, or else the first.
    pub fn instantiate(&self, world: &mut World, parent: Entity) -> Instance {
        Instance::new(self, world, parent)
    }

    /// The same, for a caller that needs only the entities that have a mesh.
    pub fn spawn(&self, world: &mut World, parent: Entity) -> Vec<Entity> {
        self.instantiate(world, parent).meshes
    }

    fn read(path: &Path, assets: &mut Assets, options: &Options) -> Outcome<Self> {
        let source = Source::open(path, options)?;
        let mut warnings: Warnings = extensions::warnings(source.document.as_json()).collect();
        let nodes = nodes::read(&source, options.scene.as_ref(), &mut warnings)?;
        let primitives = meshes::primitives(&source, nodes.iter().filter_map(|node| node.mesh).collect());
        warnings.extend(primitives.iter().filter_map(meshes::Primitive::warning));
        let drafts = materials::read(
            &source,
            primitives.iter().map(meshes::Primitive::material).collect(),
            &mut warnings,
        )?;

        let tick = options.ticker(path, primitives.len() + materials::image_numbers(&drafts).len());
        let (meshes, images) = rayon::join(
            || meshes::read(&source, primitives, &drafts, &tick),
            || materials::decode_images(&source, &drafts, &tick),
        );
        let ((meshes, looks), images) = (meshes?, images?);

        let layout = nodes::layout(&source, &nodes, &meshes)?;
        let skins = animation::skins(&source, &layout, &nodes.iter().filter_map(|node| node.skin).collect())?;
        nodes.iter().try_for_each(|node| node.check_skin(&meshes, &skins, &mut warnings))?;
        let mut clips = animation::clips(&source, &layout)?;
        let together = animation::together(&clips);
        let default_clip = if together.is_some() { clips.len() } else { 0 };
        clips.extend(together);

        let materials = materials::add(drafts, images, assets);
        Ok(Self {
            warnings: warnings.into_iter().collect(),
            files: source.files.clone(),
            looks: looks
                .into_iter()
                .map(|(mesh, material)| (assets.add(mesh), materials[&material]))
                .collect(),
            clips: clips.into(),
            nodes,
            meshes,
            skins,
            default_clip,
        })
    }
}

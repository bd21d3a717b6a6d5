//! Static glTF 2.0, as `.gltf` or `.glb`.

mod accessor;
mod materials;
mod meshes;
mod pose;
mod source;

use std::path::{Path, PathBuf};

use hecs::{Entity, World};
use specula_ecs::{Assets, Handle, Material, Mesh, Name, Parent, Transform};

use self::source::Source;
use crate::{Error, error::Outcome};

/// A model whose assets are loaded, and which can be spawned any number of times.
pub struct Model {
    /// What the file holds that is not drawn, or not as it asks.
    pub warnings: Vec<String>,
    /// The model's file, and those that it names.
    pub files: Vec<PathBuf>,
    /// Each after its parent.
    nodes: Vec<Node>,
}

struct Node {
    name: String,
    transform: Transform,
    parent: Option<usize>,
    primitives: Vec<(Handle<Mesh>, Handle<Material>)>,
}

impl Model {
    /// Reads the file's default scene. If it fails, nothing is added to `assets`.
    pub fn load(path: impl AsRef<Path>, assets: &mut Assets) -> Result<Self, Error> {
        Self::read(path.as_ref(), assets).map_err(|cause| Error::new(path.as_ref(), cause))
    }

    /// Spawns an entity for each node under `parent`, and returns those that have a mesh.
    pub fn spawn(&self, world: &mut World, parent: Entity) -> Vec<Entity> {
        let (mut nodes, mut meshes) = (Vec::<Entity>::new(), Vec::new());
        for node in &self.nodes {
            let (name, parent) = (Name(node.name.clone()), node.parent.map_or(parent, |index| nodes[index]));
            let entity = world.spawn((node.transform, Parent(parent), name.clone()));
            let part = |&(mesh, material)| {
                world.spawn((Transform::IDENTITY, Parent(entity), name.clone(), mesh, material))
            };
            meshes.extend(node.primitives.iter().map(part));
            nodes.push(entity);
        }
        meshes
    }

    fn read(path: &Path, assets: &mut Assets) -> Outcome<Self> {
        let source = Source::open(path)?;
        let order = scene_order(&source.document)?;
        let (meshes, images) = rayon::join(|| meshes::read(&source), || materials::decode_images(&source));
        let (meshes, images) = (meshes?, images?);

        let materials = materials::add(&source.document, images, assets);
        let mut add = |(mesh, material): (Mesh, Option<usize>)| {
            (assets.add(mesh), materials[material.map_or(0, |index| index + 1)])
        };
        let meshes: Vec<Vec<_>> =
            meshes.into_iter().map(|parts| parts.into_iter().map(&mut add).collect()).collect();
        let node = |(node, parent): (gltf::Node<'_>, _)| Node {
            name: node.name().map_or_else(|| format!("node {}", node.index()), String::from),
            transform: pose::of(&node),
            primitives: node.mesh().map_or(Vec::new(), |mesh| meshes[mesh.index()].clone()),
            parent,
        };
        Ok(Self {
            nodes: order.into_iter().map(node).collect(),
            warnings: source.warnings(),
            files: source.files(),
        })
    }
}

/// The default scene's nodes, each after its parent, with that parent's place.
fn scene_order(document: &gltf::Document) -> Outcome<Vec<(gltf::Node<'_>, Option<usize>)>> {
    let scene = document.default_scene().or_else(|| document.scenes().next()).ok_or("it has no scene")?;
    let mut order: Vec<_> = scene.nodes().map(|root| (root, None)).collect();
    let mut seen = vec![false; document.nodes().len()];
    let mut place = 0;
    while let Some((node, _)) = order.get(place).cloned() {
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(format!("node {} has two parents, or is its own ancestor", node.index()));
        }
        order.extend(node.children().map(|child| (child, Some(place))));
        place += 1;
    }
    Ok(order)
}

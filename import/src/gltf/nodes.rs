//! Reads a glTF scene's node hierarchy, with each node's mesh instances, camera and light.

use std::collections::BTreeMap;

use glam::Quat;
use specula_ecs::{Camera, Projection, Transform};

use super::{
    accessor,
    animation::{Joints, Layout, NodeEntities},
    json::Json,
    lights::{self, Light},
    meshes::{Part, Parts},
    source::Source,
    transform,
};
use crate::{
    error::{Context, Outcome, Warnings},
    options::Choice,
};

/// The approximate bytes of an entity, in the world and in a frame.
const ENTITY_SIZE: usize = 512;

pub(super) struct Node {
    /// The node's index in the file.
    pub number: usize,
    pub name: String,
    pub transform: Transform,
    /// The parent's index in the scene's list of nodes, which is before this node's.
    pub parent: Option<usize>,
    pub hidden: bool,
    pub mesh: Option<usize>,
    /// The mesh's transforms within the node: one, unless it uses `EXT_mesh_gpu_instancing`.
    instances: Vec<Transform>,
    pub skin: Option<usize>,
    /// The default weights of its mesh's morph targets.
    pub weights: Vec<f32>,
    pub light: Option<Light>,
    /// The camera, with its index in the file.
    pub camera: Option<(usize, Camera)>,
}

/// The nodes of the chosen scene, or of the default one, breadth first.
pub(super) fn read(source: &Source, choice: Option<&Choice>, warnings: &mut Warnings) -> Outcome<Vec<Node>> {
    let document = &source.document;
    let scene = match choice {
        Some(choice) => {
            let names = document.scenes().map(|scene| scene.name().unwrap_or_default());
            document.scenes().nth(choice.among("scene", names)?)
        }
        None => document.default_scene().or_else(|| document.scenes().next()),
    };
    let mut queue: Vec<_> = scene.ok_or("it has no scene")?.nodes().map(|root| (root, None)).collect();
    let (mut nodes, mut seen) = (Vec::new(), vec![false; document.nodes().len()]);
    while let Some((node, parent)) = queue.get(nodes.len()).cloned() {
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(format!("node {} has two parents, or is its own ancestor", node.index()));
        }
        queue.extend(node.children().map(|child| (child, Some(nodes.len()))));
        nodes
            .push(Node::read(source, &node, parent, warnings).within(format_args!("node {}", node.index()))?);
    }
    Ok(nodes)
}

/// Numbers an instance's entities: the nodes first, and then each node's primitives.
pub(super) fn layout(source: &Source, nodes: &[Node], meshes: &Parts) -> Outcome<Layout> {
    let mut places = nodes.len()..;
    let of_node = |(place, node): (usize, &Node)| {
        let sizes = node
            .primitives(meshes)
            .map(|part| ENTITY_SIZE + node.name.len() + 2 * size_of::<f32>() * part.targets);
        source
            .budget
            .spend(node.instances.len(), "instances", sizes.sum())
            .within(format_args!("node {}", node.number))?;
        let parts = node.parts(meshes).zip(&mut places).map(|((_, part), place)| (place, part.targets));
        Ok((
            node.number,
            NodeEntities { node: place, morphed: parts.filter(|&(_, targets)| targets > 0).collect() },
        ))
    };
    nodes.iter().enumerate().map(of_node).collect()
}

impl Node {
    /// Each primitive of each instance.
    pub fn parts<'n>(&'n self, meshes: &'n Parts) -> impl Iterator<Item = (Transform, &'n Part)> {
        self.primitives(meshes).flat_map(|part| self.instances.iter().map(move |&instance| (instance, part)))
    }

    pub fn check_skin(
        &self,
        meshes: &Parts,
        skins: &BTreeMap<usize, Joints>,
        warnings: &mut Warnings,
    ) -> Outcome<()> {
        let Some(skin) = self.skin else { return Ok(()) };
        let Some(joints) = skins.get(&skin) else {
            warnings.insert(format!("skin {skin} is not applied, since its joints are not all in the scene"));
            return Ok(());
        };
        match self.primitives(meshes).find(|part| part.joints > joints.len()) {
            Some(part) => Err(format!(
                "node {}: its mesh names joint {}, and skin {skin} has {}",
                self.number,
                part.joints - 1,
                joints.len()
            )),
            None => Ok(()),
        }
    }

    fn primitives<'m>(&self, meshes: &'m Parts) -> impl Iterator<Item = &'m Part> + use<'m> {
        self.mesh.and_then(|mesh| meshes.get(&mesh)).into_iter().flatten()
    }

    fn read(
        source: &Source,
        node: &gltf::Node<'_>,
        parent: Option<usize>,
        warnings: &mut Warnings,
    ) -> Outcome<Self> {
        let extension = |name| Json::or_null(node.extension_value(name));
        if transform::is_sheared(node) {
            warnings.insert("the shear of node matrices is not applied".into());
        }
        let camera = node.camera().and_then(|found| {
            let camera = camera(source.json().item("cameras", found.index()));
            let camera = camera
                .map_err(|cause| warnings.insert(format!("camera {} is left out: {cause}", found.index())));
            Some((found.index(), camera.ok()?))
        });
        let name = node.name().or_else(|| {
            node.camera().and_then(|camera| source.document.as_json().cameras[camera.index()].name.as_deref())
        });
        let weights = node.weights().or_else(|| node.mesh()?.weights()).unwrap_or_default();
        source.budget.spend(weights.len(), "weights", size_of::<f32>())?;
        Ok(Self {
            number: node.index(),
            name: name.map_or_else(|| format!("node {}", node.index()), String::from),
            transform: transform::of(node),
            parent,
            hidden: !extension("KHR_node_visibility").or("visible", true)?,
            mesh: node.mesh().map(|mesh| mesh.index()),
            instances: instances(source, extension("EXT_mesh_gpu_instancing"))?,
            skin: node.skin().map(|skin| skin.index()),
            weights: weights.to_vec(),
            light: lights::of_node(source, extension(lights::EXTENSION))?,
            camera,
        })
    }
}

fn instances(source: &Source, extension: Json<'_>) -> Outcome<Vec<Transform>> {
    if !extension.exists() {
        return Ok(vec![Transform::IDENTITY]);
    }
    let names = ["TRANSLATION", "ROTATION", "SCALE"];
    let attributes = accessor::attributes(source, extension.at("attributes"), &names)?;
    let count = attributes.values().next().map_or(1, |values| values.count);
    accessor::expect_count(&attributes, count, "instances")?;
    source.budget.spend(count, "instances", size_of::<Transform>())?;
    let [position, rotation, scale] = names.map(|name| attributes.get(name));
    let instance = |index| Transform {
        position: position.map_or([0.0; 3], |values| values.get(index, [0.0; 3])).into(),
        rotation: rotation.map_or(Quat::IDENTITY, |values| Quat::from_array(values.get(index, [0.0; 4]))),
        scale: scale.map_or([1.0; 3], |values| values.get(index, [1.0; 3])).into(),
    };
    Ok((0..count).map(instance).collect())
}

/// Reads a camera. Its aspect ratio is the picture's, whatever the file says.
fn camera(json: Json<'_>) -> Outcome<Camera> {
    let kind = json.or("type", "")?;
    let lens = json.at(kind);
    let projection = match kind {
        "orthographic" => Projection::Orthographic { height: 2.0 * lens.or("ymag", 0f32)?.abs() },
        _ => Projection::Perspective { fov: lens.or("yfov", 0.0)? },
    };
    let (near, far) = (lens.or("znear", 0.0)?, lens.or("zfar", f32::INFINITY)?);
    let camera = Camera { projection, near, far, ..Camera::default() };
    camera.validate().map(|()| camera).map_err(|error| error.to_string())
}

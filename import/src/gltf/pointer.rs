//! `KHR_animation_pointer`: the animation of materials, lights, cameras, visibility and single morph weights.
//!
//! Each pointer has an entity, whose [`AnimatedValue`] the clips set. The values are written into a copy of the
//! object's JSON, which is then read as it was at load time. So every key that can be loaded can be animated.

use std::collections::BTreeMap;

use hecs::{Entity, World};
use serde_json::{Value, json};
use specula_ecs::{
    AnimatedValue, Assets, Camera, Fault, Handle, Hidden, Material, MorphWeights, PointLight, Problem,
    SpotLight, Sun, Texture,
};

use super::{
    camera,
    json::Json,
    lights::{self, Light},
    material_keys, spec_gloss,
    textures::uv_transform,
};
use crate::error::Outcome;

/// An object of the file that pointers animate, by its index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Object {
    Material(usize),
    Light(usize),
    Camera(usize),
    Node(usize),
    /// The morph weights of this node, one by one.
    Weights(usize),
}

/// A JSON pointer to an animated property.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pointer {
    pub object: Object,
    /// The rest of the pointer, within the object.
    path: String,
}

const VISIBLE: &str = "extensions/KHR_node_visibility/visible";

impl Pointer {
    pub fn parse(pointer: &str, root: Json<'_>) -> Outcome<Self> {
        let within = |list, object: fn(usize) -> Object| {
            let (index, path) = pointer.strip_prefix(list)?.split_once('/')?;
            Some(Self { object: object(index.parse().ok()?), path: path.into() })
        };
        let material = || {
            within("/materials/", Object::Material)
                .filter(|found| !Json(&found.object.json(root)).extension(spec_gloss::EXTENSION).exists())
        };
        within("/extensions/KHR_lights_punctual/lights/", Object::Light)
            .or_else(|| within("/cameras/", Object::Camera))
            .or_else(|| within("/nodes/", Object::Node).filter(|found| found.path == VISIBLE))
            .or_else(|| within("/nodes/", Object::Weights).filter(|found| found.path.starts_with("weights/")))
            .or_else(material)
            .filter(|found| found.object.json(root).is_object() && found.path.split('/').count() <= MAX_DEPTH)
            .ok_or_else(|| format!("`{pointer}` cannot be animated"))
    }
}

/// More keys than any property of glTF lies under.
const MAX_DEPTH: usize = 8;

impl Object {
    fn json(self, root: Json<'_>) -> Value {
        match self {
            Self::Material(index) => root.item("materials", index).0.clone(),
            Self::Light(index) => root.extension(lights::EXTENSION).item("lights", index).0.clone(),
            Self::Camera(index) => root.item("cameras", index).0.clone(),
            Self::Node(_) | Self::Weights(_) => json!({}),
        }
    }
}

/// An object's JSON at rest, and its pointers' paths, each with the index of its entity in an instance.
pub(super) struct AnimatedObject {
    rest: Value,
    paths: Vec<(String, usize)>,
}

/// Groups the pointers by object.
pub(super) fn objects(
    pointers: BTreeMap<Pointer, usize>,
    root: Json<'_>,
) -> BTreeMap<Object, AnimatedObject> {
    let mut objects = BTreeMap::new();
    for (Pointer { object, path }, place) in pointers {
        let unanimated = || AnimatedObject { rest: object.json(root), paths: Vec::new() };
        objects.entry(object).or_insert_with(unanimated).paths.push((path, place));
    }
    objects
}

/// The thing that an animated object became in an instance.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Material(Handle<Material>),
    Light(Entity),
    Camera(Entity),
    /// With whether it is hidden at rest.
    Node(Entity, bool),
    Weights(Entity),
}

/// The component that carries animated values to their target.
pub(crate) struct Binding {
    /// Multiplies a light's intensity.
    pub(crate) gain: f32,
    target: Target,
    rest: Value,
    /// The JSON that the target was last set from.
    applied: Value,
    values: Vec<(String, Entity)>,
}

impl AnimatedObject {
    pub fn bind(&self, target: Target, entities: &[Entity]) -> Binding {
        let values = self.paths.iter().map(|(path, place)| (path.clone(), entities[*place])).collect();
        Binding { gain: 1.0, target, rest: self.rest.clone(), applied: self.rest.clone(), values }
    }
}

/// Like [`specula_ecs::animate`], and also animates the materials, lights, cameras and visibility of models, as
/// `KHR_animation_pointer` asks. The result depends on `time` alone.
pub fn animate_models(world: &mut World, assets: &mut Assets, time: f32) -> Vec<Problem> {
    let mut problems = specula_ecs::animate(world, time);
    let mut changes = Vec::new();
    for (entity, binding) in &mut world.query::<(Entity, &mut Binding)>() {
        let json = binding.patched(world);
        // `Instance::play` resets morph weights, so they are set each time.
        if json != binding.applied || matches!(binding.target, Target::Weights(_)) {
            binding.applied = json.clone();
            changes.push((entity, binding.target, json, binding.gain));
        }
    }
    for (entity, target, json, gain) in changes {
        if target.set(Json(&json), gain, world, assets).is_err() {
            problems.push(Problem { entity, fault: Fault::BadValue });
        }
    }
    problems
}

impl Binding {
    /// The object's JSON with the present values.
    fn patched(&self, world: &World) -> Value {
        let mut json = self.rest.clone();
        for (path, entity) in &self.values {
            let Ok(animated) = world.get::<&AnimatedValue>(*entity) else { continue };
            let value = match animated.0[..] {
                [] => continue,
                [number] => json!(number),
                ref numbers => json!(numbers),
            };
            // A property that has its default is not in the file.
            let place = path.split('/').try_fold(&mut json, |outer, key| match outer {
                Value::Array(items) => items.get_mut(key.parse::<usize>().ok()?),
                Value::Object(_) | Value::Null => Some(&mut outer[key]),
                _ => None,
            });
            if let Some(place) = place {
                *place = value;
            }
        }
        json
    }
}

impl Target {
    /// A target that the user has removed is passed over.
    fn set(self, json: Json<'_>, gain: f32, world: &mut World, assets: &mut Assets) -> Outcome<()> {
        match self {
            Self::Material(handle) => {
                if let Some(material) = assets.get_mut(handle) {
                    *material = animated_material(material.clone(), json)?;
                }
            }
            Self::Light(entity) => set_light(world, entity, lights::read(json)?, gain),
            Self::Camera(entity) => {
                let Camera { projection, near, far, .. } = camera::read(json)?;
                if let Ok(camera) = world.query_one_mut::<&mut Camera>(entity) {
                    *camera = Camera { projection, near, far, ..*camera };
                }
            }
            Self::Weights(entity) => {
                if let Ok(MorphWeights(weights)) = world.query_one_mut::<&mut MorphWeights>(entity) {
                    for (target, weight) in weights.iter_mut().enumerate() {
                        *weight = json.at("weights").or(&target.to_string(), *weight)?;
                    }
                }
            }
            Self::Node(entity, hidden_at_rest) => {
                let visible = json.extension("KHR_node_visibility").get::<f32>("visible")?;
                match visible.map_or(hidden_at_rest, |visible| visible == 0.0) {
                    true => _ = world.insert_one(entity, Hidden),
                    false => _ = world.remove_one::<Hidden>(entity),
                }
            }
        }
        Ok(())
    }
}

/// The factors and texture transforms of `json`, with the images and the shader of `old`.
fn animated_material(mut old: Material, json: Json<'_>) -> Outcome<Material> {
    let mut new =
        Material { shader: old.shader, parameters: old.parameters, ..material_keys::factors(json)? };
    for (info, .., field) in material_keys::texture_infos(json) {
        let transform = uv_transform(info)?;
        *field(&mut new) = field(&mut old).map(|texture| Texture { transform, ..texture });
    }
    Ok(new)
}

/// Sets the fields that glTF has, and keeps the others.
fn set_light(world: &World, entity: Entity, light: Light, gain: f32) {
    match light {
        Light::Sun(Sun { color, illuminance, .. }) => {
            if let Ok(mut sun) = world.get::<&mut Sun>(entity) {
                *sun = Sun { color, illuminance: illuminance * gain, ..*sun };
            }
        }
        Light::Point(PointLight { color, intensity, range, .. }) => {
            if let Ok(mut point) = world.get::<&mut PointLight>(entity) {
                *point = PointLight { color, intensity: intensity * gain, range, ..*point };
            }
        }
        Light::Spot(SpotLight { color, intensity, range, inner_angle, outer_angle, .. }) => {
            if let Ok(mut spot) = world.get::<&mut SpotLight>(entity) {
                let (intensity, inner_angle) = (intensity * gain, inner_angle.min(outer_angle));
                *spot = SpotLight { color, intensity, range, inner_angle, outer_angle, ..*spot };
            }
        }
    }
}

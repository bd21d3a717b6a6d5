//! Spawns a model's entities into a world, plays its clips, and despawns them.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::HashSet;
use hecs::{Entity, EntityBuilder, World};
use specula_ecs::{
    AnimatedValue, Animation, Clip, Handle, Hidden, Material, Mixer, MorphWeights, Name, NoShadow, Parent,
    Rig, Skin, Transform,
};

use super::{
    lights::Light,
    model::Model,
    pointer::{Object, Target},
    variants::VariantMaterials,
};

/// The entities of one spawned [`Model`].
#[derive(Clone)]
pub struct Instance {
    /// The parent that it was spawned under.
    pub root: Entity,
    /// The entities that have a mesh.
    pub meshes: Vec<Entity>,
    /// The entities that have a [`Camera`](specula_ecs::Camera), in the order of the file's cameras. The entity's pose places it.
    pub cameras: Vec<Entity>,
    /// The entities that have a light.
    pub lights: Vec<Entity>,
    clips: Arc<[Arc<Clip>]>,
    /// The nodes' entities, then their primitives', then the animation pointers'. The first holds the [`Animation`].
    entities: Arc<[Entity]>,
    /// Each entity's rest pose and morph weights.
    rest: Vec<(Transform, Option<MorphWeights>)>,
    /// The entities that carry the pointers' values to their targets.
    bindings: Vec<Entity>,
    variants: Arc<[String]>,
    variant: Option<usize>,
    /// The entities that a variant changes, each with its own material.
    varying: Vec<(Entity, Handle<Material>, VariantMaterials)>,
}

impl Model {
    /// Spawns an entity for each node, primitive and light under `parent`. It plays the clip `all`, or else the first.
    pub fn instantiate(&self, world: &mut World, parent: Entity) -> Instance {
        Instance::new(self, world, parent)
    }

    /// Like [`instantiate`](Self::instantiate), for a caller that needs only the entities that have a mesh.
    pub fn spawn(&self, world: &mut World, parent: Entity) -> Vec<Entity> {
        self.instantiate(world, parent).meshes
    }
}

impl Instance {
    fn new(
        Model { hierarchy: model, primitives, materials, .. }: &Model,
        world: &mut World,
        root: Entity,
    ) -> Self {
        let (mut entities, mut cameras, mut lights) = (Vec::<Entity>::new(), Vec::new(), Vec::new());
        let (mut components, mut varying) = (EntityBuilder::new(), Vec::new());
        let mut targets =
            Vec::from_iter(materials.iter().filter_map(|(&index, &material)| {
                Some((Object::Material(index?), Target::Material(material)))
            }));
        // Lights ignore scale, and their bulbs do not.
        let scale = world.get::<&Transform>(root).map_or(1.0, |root| root.scale.abs().max_element());
        for node in &model.nodes {
            let parent = node.parent.map_or(root, |place| entities[place]);
            components.add_bundle((node.transform, Parent(parent), Name(node.name.clone())));
            if node.hidden {
                components.add(Hidden);
            }
            if let Some((_, camera)) = node.camera {
                components.add(camera);
            }
            let entity = world.spawn(components.build());
            cameras.extend(node.camera.map(|(number, _)| ((number, node.number), entity)));
            targets.push((Object::Node(node.number), Target::Node(entity, node.hidden)));
            targets.extend(node.camera.map(|(number, _)| (Object::Camera(number), Target::Camera(entity))));
            // A light is an entity of its own, so that it can be despawned without its node.
            lights.extend(node.light.map(|(number, mut light)| {
                light.radius_mut().into_iter().for_each(|radius| *radius *= scale);
                components.add_bundle((Transform::IDENTITY, Parent(entity), Name(node.name.clone())));
                match light {
                    Light::Sun(sun) => components.add(sun),
                    Light::Point(point) => components.add(point),
                    Light::Spot(spot) => components.add(spot),
                };
                let light = world.spawn(components.build());
                targets.push((Object::Light(number), Target::Light(light)));
                light
            }));
            entities.push(entity);
        }
        cameras.sort_by_key(|&(order, _)| order);

        let skins: BTreeMap<_, _> = (model.skins.iter())
            .map(|(number, joints)| {
                (number, Skin::new(joints.iter().map(|&(place, matrix)| (entities[place], matrix))))
            })
            .collect();
        let mut rest: Vec<_> = model.nodes.iter().map(|node| (node.transform, None)).collect();
        for (place, node) in model.nodes.iter().enumerate() {
            for (transform, part) in node.parts(&model.meshes) {
                let (mesh, material, ref variants) = primitives[part.index];
                components.add_bundle((
                    transform,
                    Parent(entities[place]),
                    Name(node.name.clone()),
                    mesh,
                    material,
                ));
                if node.shadowless.contains(&part.index) {
                    components.add(NoShadow);
                }
                if let Some(skin) = node.skin.filter(|_| part.joints > 0).and_then(|skin| skins.get(&skin)) {
                    components.add(skin.clone());
                }
                let weights = node.weights.iter().copied().chain(std::iter::repeat(0.0));
                let weights = (part.targets > 0).then(|| MorphWeights(weights.take(part.targets).collect()));
                if let Some(weights) = weights.clone() {
                    components.add(weights);
                }
                rest.push((transform, weights));
                let entity = world.spawn(components.build());
                if part.targets > 0 {
                    targets.push((Object::Weights(node.number), Target::Weights(entity)));
                }
                if !variants.is_empty() {
                    varying.push((entity, material, variants.clone()));
                }
                entities.push(entity);
            }
        }
        let meshes = entities[model.nodes.len()..].to_vec();
        let name = || Name("animation pointer".into());
        entities.extend((0..model.pointers).map(|_| world.spawn((AnimatedValue::default(), name()))));
        let bindings = targets.into_iter().filter_map(|(object, target)| {
            Some(world.spawn((model.animated.get(&object)?.bind(target, &entities), name())))
        });
        let bindings = bindings.collect();
        let instance = Self {
            root,
            meshes,
            bindings,
            variants: model.variants.clone(),
            variant: None,
            varying,
            cameras: cameras.into_iter().map(|(_, entity)| entity).collect(),
            lights,
            clips: model.clips.clone(),
            entities: entities.into(),
            rest: if model.clips.is_empty() { Vec::new() } else { rest },
        };
        instance.play(world, Some(model.default_clip));
        instance
    }

    /// Despawns the instance's entities and all their descendants, such as a sword that was attached to a hand.
    /// The [`root`](Self::root) is the caller's, and stays with its other children.
    ///
    /// It takes time linear in the world's entities that have a [`Parent`].
    pub fn despawn(self, world: &mut World) {
        let mut doomed: HashSet<_> =
            self.entities.iter().chain(&self.lights).chain(&self.bindings).copied().collect();
        let mut known = 0;
        while std::mem::replace(&mut known, doomed.len()) < doomed.len() {
            for (child, parent) in world.query_mut::<(Entity, &Parent)>() {
                if doomed.contains(&parent.0) {
                    doomed.insert(child);
                }
            }
        }
        // In order, so that the ids that later entities get do not depend on a hash seed.
        let mut doomed = Vec::from_iter(doomed);
        doomed.sort_unstable();
        // The caller may have despawned some already.
        doomed.into_iter().for_each(|entity| _ = world.despawn(entity));
    }

    /// See [`Model::clips`].
    pub fn clips(&self) -> &[Arc<Clip>] {
        &self.clips
    }

    /// See [`Model::variants`].
    pub fn variants(&self) -> &[String] {
        &self.variants
    }

    /// The index of the material variant that was last set.
    pub fn variant(&self) -> Option<usize> {
        self.variant
    }

    /// Gives the meshes the materials of the variant of this index, or with `None` the file's defaults.
    pub fn set_variant(&mut self, world: &mut World, variant: Option<usize>) {
        self.variant = variant.filter(|&variant| variant < self.variants.len());
        for (entity, own, mappings) in &self.varying {
            if let Ok(material) = world.query_one_mut::<&mut Handle<Material>>(*entity) {
                *material = *self.variant.and_then(|variant| mappings.get(&variant)).unwrap_or(own);
            }
        }
    }

    /// The first node that has this name, such as a joint. Spawn a child of it to attach a thing.
    pub fn node(&self, world: &World, name: &str) -> Option<Entity> {
        Name::find(world, self.entities.iter().copied(), name)
    }

    /// The first of [`clips`](Self::clips) that has this name.
    pub fn clip(&self, name: &str) -> Option<Arc<Clip>> {
        self.clips.iter().find(|clip| clip.name() == name).cloned()
    }

    /// The instance's [`Mixer`], which blends clips. `None` if the instance has been despawned.
    ///
    /// The first call stops the clip that is playing, and adds a mixer with no layers. [`play`](Self::play) removes it.
    pub fn mixer<'w>(&self, world: &'w mut World) -> Option<&'w mut Mixer> {
        let player = *self.entities.first()?;
        if !world.entity(player).ok()?.has::<Mixer>() {
            self.play(world, None);
            world.insert_one(player, Mixer::new(Rig::new(world, self.entities.clone()))).ok()?;
        }
        world.query_one_mut::<&mut Mixer>(player).ok()
    }

    /// The index of the clip that is playing.
    pub fn playing(&self, world: &World) -> Option<usize> {
        let animation = world.get::<&Animation>(*self.entities.first()?).ok()?;
        self.clips.iter().position(|clip| Arc::ptr_eq(clip, &animation.clip))
    }

    /// Resets to the rest pose, and then loops the clip of this index, if there is one.
    ///
    /// Returns its [`Animation`], to set its start, speed or looping. [`animate_models`](crate::animate_models) moves it.
    pub fn play<'w>(&self, world: &'w mut World, clip: Option<usize>) -> Option<&'w mut Animation> {
        for (&entity, (transform, weights)) in self.entities.iter().zip(&self.rest) {
            let Ok((posed, morphed)) =
                world.query_one_mut::<(&mut Transform, Option<&mut MorphWeights>)>(entity)
            else {
                continue;
            };
            *posed = *transform;
            if let Some((morphed, weights)) = morphed.zip(weights.as_ref()) {
                morphed.clone_from(weights);
            }
        }
        for &pointer in &self.entities[self.rest.len()..] {
            world.query_one_mut::<&mut AnimatedValue>(pointer).into_iter().for_each(|value| value.0.clear());
        }
        let player = *self.entities.first()?;
        world.remove_one::<Animation>(player).ok();
        world.remove_one::<Mixer>(player).ok();
        world
            .insert_one(player, Animation::new(self.clips.get(clip?)?.clone(), self.entities.clone()))
            .ok()?;
        world.query_one_mut::<&mut Animation>(player).ok()
    }
}

//! Spawns an `[[object]]`'s model, with its clip, camera and lights.

use hecs::Entity;
use specula_ecs::Name;

use super::format::ObjectTable;
use crate::{error::Outcome, gltf::Model, scene::Scene};

impl ObjectTable {
    pub fn check_model_keys(&self) -> Outcome<()> {
        let timed = self.clip_start.is_some() || self.clip_speed.is_some() || self.clip_loop.is_some();
        let chosen = [&self.scene, &self.camera, &self.clip].iter().any(|choice| choice.is_some());
        if self.model.is_none()
            && (timed || chosen || self.animate.or(self.lights).or(self.outside_files).is_some())
        {
            return Err("`scene`, `camera`, `lights`, `outside_files`, `animate` and the keys of a clip are for a `model`".into());
        }
        if self.animate == Some(false) && (timed || self.clip.is_some()) {
            return Err("it has keys of a clip, but `animate = false`".into());
        }
        Ok(())
    }

    /// Returns the entities that have a mesh.
    pub fn spawn_model(&self, scene: &mut Scene, model: &Model, root: Entity) -> Outcome<Vec<Entity>> {
        let mut instance = model.instantiate(&mut scene.world, root);
        if self.lights == Some(false) {
            instance
                .lights
                .drain(..)
                .for_each(|light| scene.world.despawn(light).expect("it was just spawned"));
        }
        let clip = match &self.clip {
            Some(choice) => Some(choice.among("clip", model.clips().iter().map(|clip| clip.name()))?),
            None => instance.playing(&scene.world).filter(|_| self.animate != Some(false)),
        };
        if let Some(animation) = instance.play(&mut scene.world, clip) {
            animation.start = self.clip_start.map_or(animation.start, f32::from);
            animation.speed = self.clip_speed.map_or(animation.speed, f32::from);
            animation.looping = self.clip_loop.unwrap_or(animation.looping);
        }
        if let Some(choice) = &self.camera {
            let name = |&camera: &Entity| {
                scene.world.get::<&Name>(camera).map(|name| name.0.clone()).unwrap_or_default()
            };
            let camera = instance.cameras[choice.among("camera", instance.cameras.iter().map(name))?];
            if scene.viewpoint.replace(camera).is_some() {
                return Err("an earlier object has a `camera` too".into());
            }
        }
        let meshes = instance.meshes.clone();
        scene.models.push(instance);
        Ok(meshes)
    }
}

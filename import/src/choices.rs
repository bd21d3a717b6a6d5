//! Picks a spawned model's clip, variant and camera by name or number, for scene files and for a model alone.

use hecs::{Entity, World};
use specula_ecs::Name;

use crate::{error::Outcome, gltf::Instance, options::Choice};

impl Instance {
    /// The index of the chosen clip, or of the one that is playing.
    pub(crate) fn chosen_clip(&self, world: &World, choice: Option<&Choice>) -> Outcome<Option<usize>> {
        let Some(choice) = choice else { return Ok(self.playing(world)) };
        choice.among("clip", self.clips().iter().map(|clip| clip.name())).map(Some)
    }

    pub(crate) fn chosen_camera(&self, world: &World, choice: &Choice) -> Outcome<Entity> {
        let name =
            |&camera: &Entity| world.get::<&Name>(camera).map(|name| name.0.clone()).unwrap_or_default();
        Ok(self.cameras[choice.among("camera", self.cameras.iter().map(name))?])
    }

    pub(crate) fn choose_variant(&mut self, world: &mut World, choice: Option<&Choice>) -> Outcome<()> {
        let variant = choice.map(|choice| choice.among("variant", self.variants().iter())).transpose()?;
        self.set_variant(world, variant);
        Ok(())
    }
}

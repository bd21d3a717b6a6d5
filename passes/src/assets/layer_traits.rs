//! The parts of the shaders that a material's layers need. Pipeline constants compile the others out.

use specula_ecs::Material;
use specula_framegraph::Pipeline;

use super::layer_textures::{BOUND_TEXTURES, common_sampling};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct LayerTraits {
    /// A bit for each of [`Material::textures`] that is a layer texture, and present.
    textures: u32,
    emulated_samplers: bool,
    iridescence: bool,
    anisotropy: bool,
    diffuse_transmission: bool,
}

impl LayerTraits {
    /// The WGSL flags of the layers that share the second half of the layers' G-buffer.
    pub fn flags(self) -> [(&'static str, bool); 3] {
        [
            ("IRIDESCENCE", self.iridescence),
            ("ANISOTROPY", self.anisotropy),
            ("DIFFUSE_TRANSMISSION", self.diffuse_transmission),
        ]
    }

    pub fn apply(self, pipeline: &mut Pipeline) {
        pipeline.set_constant("LAYER_TEXTURES", self.textures);
        pipeline.set_constant("EMULATED_SAMPLERS", self.emulated_samplers);
        self.flags().into_iter().for_each(|(name, value)| pipeline.set_constant(name, value));
    }
}

impl From<&Material> for LayerTraits {
    fn from(material: &Material) -> Self {
        let slots = material.textures().into_iter().enumerate().skip(BOUND_TEXTURES);
        Self {
            textures: slots.map(|(slot, texture)| u32::from(texture.is_some()) << slot).sum(),
            emulated_samplers: common_sampling(material).is_none(),
            iridescence: material.iridescence.strength > 0.0,
            anisotropy: material.anisotropy.strength > 0.0,
            diffuse_transmission: material.diffuse_transmission.strength > 0.0,
        }
    }
}

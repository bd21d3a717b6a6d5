//! Blend states, and the pipeline variants of transparent meshes.

use specula_framegraph::Pipeline;
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState};

/// Adds the source colour, and scales the destination by the source's alpha.
/// With `1 - alpha` instead, half floats would round a bright light in thick fog to nothing.
pub(crate) const ALPHA_IS_TRANSMITTANCE: BlendState = BlendState {
    color: BlendComponent { dst_factor: BlendFactor::SrcAlpha, ..BlendComponent::REPLACE },
    alpha: BlendComponent::OVER,
};

/// One draw of a transparent mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TransparentDraw {
    pub blend: Blend,
    pub water: bool,
    pub film: bool,
    pub refracted: bool,
    pub material_layers: bool,
    pub ssr: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Blend {
    /// Premultiplied alpha.
    Over,
    /// Multiplies the destination by a coloured transmittance.
    Filter,
    Add,
}

impl TransparentDraw {
    pub fn apply(self, pipeline: &mut Pipeline) {
        let (src_factor, dst_factor) = match self.blend {
            Blend::Over => (BlendFactor::One, BlendFactor::OneMinusSrcAlpha),
            Blend::Filter => (BlendFactor::Zero, BlendFactor::Src),
            Blend::Add => (BlendFactor::One, BlendFactor::One),
        };
        let color = BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add };
        let alpha = BlendComponent { src_factor: BlendFactor::Zero, dst_factor: BlendFactor::One, ..color };
        pipeline.blend = Some(BlendState { color, alpha });
        // A transparent surface that is coplanar with an opaque one shows on top of it.
        pipeline.depth_bias = wgpu::DepthBiasState { constant: 16, slope_scale: 1.0 / 32.0, clamp: 0.0 };
        // A filter draw shows no reflection, so views with and without mirrors share its pipeline.
        if self.blend == Blend::Filter {
            pipeline.set_constant("MIRRORS", false);
        }
        pipeline.set_constant("FILTER", self.blend == Blend::Filter);
        pipeline.set_constant("WATER", self.water);
        pipeline.set_constant("FILM", self.film);
        pipeline.set_constant("MATERIAL_LAYERS", self.material_layers);
        pipeline.set_constant("REFRACTED", self.refracted);
        pipeline.set_constant("FORWARD_SSR", self.ssr);
    }
}

//! The state of image-based lighting that outlives frames.

use specula_ecs::probes::{IterationBlend, ProbeLayout};

use super::atlas::Atlas;

/// The prefiltered sky and the baked probes.
#[derive(Clone, Debug, PartialEq)]
pub struct Ibl {
    /// The sky's image after prefiltering, with its layout. `None` for a plain sky.
    pub sky: Option<(Atlas, wgpu::Texture)>,
    /// The layout of the probes' atlas.
    pub probes: Atlas,
    /// The probes that own its tiles.
    pub layout: ProbeLayout,
    /// The bake iterations that light the cameras.
    pub shown: IterationBlend,
    /// The pre-exposure that each layer of the probes' atlas was baked with.
    pub layer_pre_exposures: [f32; 3],
}

impl Default for Ibl {
    fn default() -> Self {
        Self {
            sky: None,
            probes: Atlas::new(0, 0, 1),
            layout: ProbeLayout::default(),
            shown: IterationBlend::default(),
            layer_pre_exposures: [1.0; 3],
        }
    }
}

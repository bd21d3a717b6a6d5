//! All that drawing takes, besides what was extracted.

use specula_ecs::Settings;
use specula_framegraph::{Graph, Texture};

use crate::{
    GpuAssets, Lighting, Recipe,
    environment::{PROBE_ATLAS, SKY_LIGHT},
};

/// Declares cameras and bakes.
#[derive(Clone, Copy)]
pub struct Studio<'f> {
    /// The steps of each view.
    pub recipe: &'f Recipe,
    /// Up to date with the assets that were extracted from.
    pub assets: &'f GpuAssets,
    /// Those of the extract.
    pub settings: &'f Settings,
    /// What has been filtered and baked.
    pub lighting: &'f Lighting,
}

/// The textures that outlive frames, which a graph names once for all its cameras.
pub(crate) struct Shared {
    pub brdf_table: Texture,
    pub sky_light: Texture,
    pub probe_atlas: Option<Texture>,
    /// The images that cameras draw into, which materials may show.
    pub screens: Vec<Texture>,
}

impl Studio<'_> {
    pub(crate) fn shared(self, graph: &mut Graph<'_>) -> Shared {
        let has_probes = !self.lighting.layout.is_empty();
        Shared {
            brdf_table: graph.import_texture("brdf_table", self.assets.brdf_table()),
            sky_light: self.lighting.sky.texture(graph, SKY_LIGHT),
            probe_atlas: has_probes.then(|| self.lighting.probes.texture(graph, PROBE_ATLAS)),
            screens: Vec::new(),
        }
    }
}

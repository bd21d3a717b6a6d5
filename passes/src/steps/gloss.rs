//! One ray a pixel in, a rough reflection out. Mirrors and the trace share it.

use specula_framegraph::{Graph, Texture};
use wgpu::TextureFormat;

use crate::{ViewFrame, shader::BuiltIn, view::HDR};

static BLUR: BuiltIn = BuiltIn::new("gloss_blur");

pub(super) struct Rays {
    /// Radiance times confidence, and confidence.
    pub found: Texture,
    /// From `specula::gloss::pack_guide`.
    pub guide: Texture,
    source: &'static str,
}

impl Rays {
    pub fn new(graph: &mut Graph<'_>, view: &ViewFrame<'_>, source: &'static str) -> Self {
        Self {
            found: graph.texture(format!("{source}_found"), view.desc(HDR)),
            guide: graph.texture(format!("{source}_guide"), view.desc(TextureFormat::Rg32Uint)),
            source,
        }
    }

    pub fn blurred(self, graph: &mut Graph<'_>, view: &ViewFrame<'_>) -> Texture {
        [("across", false), ("down", true)].into_iter().fold(self.found, |rays, (axis, vertical)| {
            let mut blurred = graph.texture(format!("{}_blurred_{axis}", self.source), view.desc(HDR));
            graph
                .compute(format!("{}_blur_{axis}", self.source), &BLUR)
                .read("rays", rays)
                .read("guide", self.guide)
                .with(view)
                .constant("VERTICAL", vertical)
                .fill("blurred", &mut blurred)
                .each_texel();
            blurred
        })
    }
}

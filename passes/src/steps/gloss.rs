//! One ray a pixel in, a rough reflection out. Mirrors and the trace share it.

use glam::UVec2;
use specula_framegraph::{Graph, Texture, TextureDesc};
use wgpu::TextureFormat;

use crate::{ViewFrame, shader::BuiltIn, view::HDR};

static BLUR: BuiltIn = BuiltIn::new("gloss_blur");
static PICTURE: BuiltIn = BuiltIn::new("picture");
static HALVE: BuiltIn = BuiltIn::new("halve");

/// A ray stands for up to 64 pixels of what it lands on.
const MIPS: u32 = 7;
/// The pixels that one invocation of the blur filters.
const RUN: u32 = 4;

/// For a picture that rough rays read. Each mip halves it exactly, or a small highlight could drop out.
pub(super) fn with_mips(size: UVec2) -> TextureDesc {
    let mips = MIPS.min(size.min_element().ilog2() + 1);
    let block = 1 << (mips - 1);
    // The software driver would compile every shader again for a side that is a power of two.
    let blocks = size
        .map(|side| side.div_ceil(block))
        .map(|count| if count.is_power_of_two() && count < 32 { count.max(2) + 1 } else { count });
    TextureDesc::new(HDR, blocks * block).mips(mips)
}

/// A view's colour as it is now, with mips. The first has a texel for each `stride` pixels along a side.
pub(super) fn picture(graph: &mut Graph<'_>, source: &str, view: &ViewFrame<'_>, stride: u32) -> Texture {
    let size = view.view.size.map(|side| side.div_ceil(stride));
    let mut picture = graph.texture(format!("{source}_picture"), with_mips(size));
    graph
        .compute(format!("{source}_picture"), &PICTURE)
        .uniform("stride", &stride)
        .with(view)
        .fill("picture", picture.mip_mut(0))
        .each_texel();
    fill_mips(graph, source, view, &mut picture);
    picture
}

pub(super) fn fill_mips(graph: &mut Graph<'_>, source: &str, view: &ViewFrame<'_>, picture: &mut Texture) {
    let TextureDesc { mips, layers, .. } = graph.desc(*picture);
    for (layer, mip) in (0..layers).flat_map(|layer| (1..mips).map(move |mip| (layer, mip))) {
        graph
            .compute(format!("{source}_mip_{mip}"), &HALVE)
            .read("finer", picture.layer(layer).mip(mip - 1))
            .with(view)
            .fill("coarser", picture.layer_mut(layer).mip(mip))
            .each_texel();
    }
}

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
            let UVec2 { x, y } = view.view.size;
            let runs = if vertical { [x, y.div_ceil(RUN), 1] } else { [x.div_ceil(RUN), y, 1] };
            let mut blurred = graph.texture(format!("{}_blurred_{axis}", self.source), view.desc(HDR));
            graph
                .compute(format!("{}_blur_{axis}", self.source), &BLUR)
                .read("rays", rays)
                .read("guide", self.guide)
                .with(view)
                .constant("VERTICAL", vertical)
                .fill("blurred", &mut blurred)
                .dispatch(runs);
            blurred
        })
    }
}

//! One ray a pixel in, a rough reflection out. Mirrors and the trace share it.

use glam::UVec2;
use specula_framegraph::{Graph, Name, Target, Texture, TextureDesc};
use wgpu::TextureFormat;

use crate::{ViewFrame, shader::BuiltIn, view::HDR};

static BLUR: BuiltIn = BuiltIn::new("gloss_blur");
static STORE: BuiltIn = BuiltIn::new("color_and_depth");
static HALVE: BuiltIn = BuiltIn::new("halve");

/// A ray stands for up to 64 pixels of what it lands on.
const MIPS: u32 = 7;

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

/// Puts a view's colour and depth into a picture.
pub(super) fn store(
    graph: &mut Graph<'_>,
    name: impl Into<Name>,
    view: &ViewFrame<'_>,
    to: Target<'_>,
    corner: UVec2,
) {
    graph.raster(name, &STORE).with(view).color(to).viewport(corner, view.view.size).fullscreen();
}

/// A view's colour as it is now, with mips.
pub(super) fn picture(graph: &mut Graph<'_>, source: &str, view: &ViewFrame<'_>) -> Texture {
    let mut picture = graph.texture(format!("{source}_picture"), with_mips(view.view.size));
    store(graph, format!("{source}_picture"), view, picture.mip_mut(0), UVec2::ZERO);
    fill_mips(graph, source, view, &mut picture);
    picture
}

pub(super) fn fill_mips(graph: &mut Graph<'_>, source: &str, view: &ViewFrame<'_>, picture: &mut Texture) {
    let TextureDesc { mips, layers, .. } = graph.desc(*picture);
    for (layer, mip) in (0..layers).flat_map(|layer| (1..mips).map(move |mip| (layer, mip))) {
        graph
            .raster(format!("{source}_mip_{mip}"), &HALVE)
            .read("finer", picture.layer(layer).mip(mip - 1))
            .with(view)
            .color(picture.layer_mut(layer).mip(mip))
            .fullscreen();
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

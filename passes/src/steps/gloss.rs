//! One ray a pixel in, a rough reflection out. Mirrors and the trace share it.

use glam::UVec2;
use specula_ecs::View;
use specula_framegraph::{Graph, Texture, TextureDesc};
use wgpu::TextureFormat;

use crate::{ViewFrame, shader::BuiltIn, view::HDR};

static BLUR: BuiltIn = BuiltIn::new("gloss_blur");
static PICTURE: BuiltIn = BuiltIn::new("picture");
static HALVE: BuiltIn = BuiltIn::new("halve");

/// A ray stands for up to 64 pixels of what it lands on.
const MIPS: u32 = 7;
/// The texels that one invocation of the blur filters.
const RUN: u32 = 4;

/// The pixels from one texel to the next.
#[derive(Clone, Copy)]
pub(super) enum Stride {
    Fine = 1,
    Coarse = 2,
}

/// The pixels that the filter reaches, for each unit of roughness. More rays need more pixels, and so blur what
/// touches the surface. The root of the pixels that the lobe spans balances the two errors.
pub(crate) fn filter_width(view: &View) -> f32 {
    let focal = if view.perspective() { view.lens.y_axis.y / 2.0 } else { 1.0 } * view.size.y as f32;
    2.0 * focal.sqrt()
}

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

/// A view's colour as it is now, with mips.
pub(super) fn picture(graph: &mut Graph<'_>, source: &str, view: &ViewFrame<'_>, stride: Stride) -> Texture {
    let size = view.view.size.map(|side| side.div_ceil(stride as u32));
    let mut picture = graph.texture(format!("{source}_picture"), with_mips(size));
    graph
        .compute(format!("{source}_picture"), &PICTURE)
        .uniform("stride", &(stride as u32))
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

#[derive(Clone, Copy)]
pub(super) struct Rays {
    /// Radiance times confidence, and confidence.
    pub found: Texture,
    /// From `specula::gloss::pack_guide`.
    pub guide: Texture,
    source: &'static str,
    stride: Stride,
}

impl Rays {
    pub fn new(graph: &mut Graph<'_>, view: &ViewFrame<'_>, source: &'static str, stride: Stride) -> Self {
        let desc = |format| view.desc(format).divided(stride as u32);
        Self {
            found: graph.texture(format!("{source}_found"), desc(HDR)),
            guide: graph.texture(format!("{source}_guide"), desc(TextureFormat::Rg32Uint)),
            source,
            stride,
        }
    }

    pub fn blurred(mut self, graph: &mut Graph<'_>, view: &ViewFrame<'_>) -> Self {
        let desc = graph.desc(self.found);
        let [x, y] = desc.size;
        for (axis, vertical, runs) in
            [("across", false, [x.div_ceil(RUN), y, 1]), ("down", true, [x, y.div_ceil(RUN), 1])]
        {
            let mut blurred = graph.texture(format!("{}_blurred_{axis}", self.source), desc);
            graph
                .compute(format!("{}_blur_{axis}", self.source), &BLUR)
                .uniform("stride", &(self.stride as u32))
                .read("rays", self.found)
                .read("guide", self.guide)
                .with(view)
                .constant("VERTICAL", vertical)
                .fill("blurred", &mut blurred)
                .dispatch(runs);
            self.found = blurred;
        }
        self
    }
}

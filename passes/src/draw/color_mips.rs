//! Scene colour mip chains, which rough reflections and refraction sample.

use glam::UVec2;
use specula_framegraph::{Graph, Sampler, Texture, TextureDesc};

use crate::{formats::HDR, frame::view::ViewFrame, shader::BuiltIn};

static BASE: BuiltIn = BuiltIn::new("color_mip_base");
static DOWNSAMPLE: BuiltIn = BuiltIn::new("color_downsample");

/// A ray's footprint is at most 64 pixels wide.
const MIPS: u32 = 7;

/// A mip chain that is padded so that each mip halves it exactly. Otherwise a small highlight could drop out.
pub(crate) fn padded(size: UVec2) -> TextureDesc {
    let mips = MIPS.min(size.min_element().ilog2() + 1);
    let block = 1 << (mips - 1);
    // lavapipe would compile every shader again for a side that is a power of two.
    let blocks = size
        .map(|side| side.div_ceil(block))
        .map(|count| if count.is_power_of_two() && count < 32 { count.max(2) + 1 } else { count });
    TextureDesc::new(HDR, blocks * block).mips(mips)
}

/// The mip chain of a view's colour as it is now. Mip 0 has a texel for each `stride` pixels along a side.
pub(crate) fn of_view(graph: &mut Graph<'_>, prefix: &str, view: &ViewFrame<'_>, stride: u32) -> Texture {
    let desc = padded(view.view.size.map(|side| side.div_ceil(stride)));
    let mut mips = base(graph, prefix, view, desc, stride);
    downsample(graph, prefix, &mut mips);
    mips
}

/// A copy of a view's colour as it is now: [`of_view`] without the mips.
pub(crate) fn copy(graph: &mut Graph<'_>, prefix: &str, view: &ViewFrame<'_>) -> Texture {
    base(graph, prefix, view, padded(view.view.size).mips(1), 1)
}

fn base(
    graph: &mut Graph<'_>,
    prefix: &str,
    view: &ViewFrame<'_>,
    desc: TextureDesc,
    stride: u32,
) -> Texture {
    let mut mips = graph.texture(format!("{prefix}_color_mips"), desc);
    graph
        .compute(format!("{prefix}_mip_0"), &BASE)
        .uniform("stride", &stride)
        .with(view)
        .fill("base", mips.mip_mut(0))
        .each_texel();
    mips
}

/// Fills the other mips of a [`padded`] texture from mip 0.
pub(crate) fn downsample(graph: &mut Graph<'_>, prefix: &str, texture: &mut Texture) {
    let TextureDesc { mips, layers, .. } = graph.desc(*texture);
    for (layer, mip) in (0..layers).flat_map(|layer| (1..mips).map(move |mip| (layer, mip))) {
        graph
            .compute(format!("{prefix}_mip_{mip}"), &DOWNSAMPLE)
            .read("finer", texture.layer(layer).mip(mip - 1))
            .read("linear", Sampler::LINEAR)
            .fill("coarser", texture.layer_mut(layer).mip(mip))
            .each_texel();
    }
}

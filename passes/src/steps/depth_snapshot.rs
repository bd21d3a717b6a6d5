//! The depth attachment in; depth that can be sampled out, with its pyramid if the view traces.

use specula_framegraph::{Content, Graph};
use wgpu::TextureFormat;

use crate::{ViewFrame, demand::Demand, shader::BuiltIn};

static SNAPSHOT: BuiltIn = BuiltIn::new("depth_snapshot");
static BASE: BuiltIn = BuiltIn::new("depth_pyramid_base");
static PYRAMID: BuiltIn = BuiltIn::new("depth_pyramid");

/// A ray crosses open space in cells of up to 64 pixels.
const MIPS: u32 = 7;

pub(crate) fn depth_snapshot<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let (mut snapshot, shader) = match Demand::of(view).pyramid {
        true => {
            let desc = view.desc(TextureFormat::Rg32Float).mips(MIPS).showing(Content::Depth);
            (graph.texture("depth_pyramid", desc), &BASE)
        }
        false => (view.depth_snapshot, &SNAPSHOT),
    };
    graph
        .compute("depth_snapshot", shader)
        .read("raw_depth", view.depth)
        .with(view)
        .fill("snapshot", snapshot.mip_mut(0))
        .each_texel();
    for mip in 1..graph.desc(snapshot).mips {
        graph
            .compute(format!("depth_pyramid_{mip}"), &PYRAMID)
            .read("finer", snapshot.mip(mip - 1))
            .fill("coarser", snapshot.mip_mut(mip))
            .each_texel();
    }
    view.depth_snapshot = snapshot;
}

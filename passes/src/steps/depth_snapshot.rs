//! The depth attachment in; depth that can be sampled out, with its pyramid if the view traces.

use specula_framegraph::{Content, Graph};
use wgpu::TextureFormat;

use super::ssr::Demand;
use crate::{ViewFrame, shader::BuiltIn};

static SNAPSHOT: BuiltIn = BuiltIn::new("depth_snapshot");
static PYRAMID: BuiltIn = BuiltIn::new("depth_pyramid");

/// A ray crosses open space in cells of up to 64 pixels.
const MIPS: u32 = 7;

pub(crate) fn depth_snapshot<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let mut snapshot = match Demand::of(view) != Demand::Nothing {
        true => graph
            .texture("depth_pyramid", view.desc(TextureFormat::Rg32Float).mips(MIPS).showing(Content::Depth)),
        false => view.depth_snapshot,
    };
    graph
        .raster("depth_snapshot", &SNAPSHOT)
        .read("raw_depth", view.depth)
        .with(view)
        .color(&mut snapshot)
        .fullscreen();
    for mip in 1..graph.desc(snapshot).mips {
        graph
            .raster(format!("depth_pyramid_{mip}"), &PYRAMID)
            .read("finer", snapshot.mip(mip - 1))
            .color(snapshot.mip_mut(mip))
            .fullscreen();
    }
    view.depth_snapshot = snapshot;
}

//! The colour and the depth in; the colour, blurred where it is out of focus, out.

use bytemuck::{Pod, Zeroable};
use specula_ecs::DepthOfField;
use specula_framegraph::Graph;
use wgpu::TextureFormat;

use super::fog::THROUGH;
use crate::{ViewFrame, shader::BuiltIn, view::HDR};

static SHRINK: BuiltIn = BuiltIn::new("focus_shrink");
static TILES: BuiltIn = BuiltIn::new("focus_tiles");
static GATHER: BuiltIn = BuiltIn::new("focus_gather");
static MERGE: BuiltIn = BuiltIn::new("focus_merge");

/// As in `specula::focus`.
const TILE: u32 = 8;
/// The smaller picture has no more, which bounds the cost at any resolution.
const MOST_ROWS: u32 = 400;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Focus {
    pub distance: f32,
    pub range: f32,
    pub radius: f32,
    pub shrink: u32,
}

impl Focus {
    fn new(DepthOfField { focus, range, strength }: DepthOfField, height: u32) -> Self {
        let pixels = strength.min(0.1) * height as f32;
        let shrink = (pixels.ceil() as u32).div_ceil(TILE).max(height.div_ceil(MOST_ROWS));
        Self { distance: focus, range: range.max(0.0), radius: pixels / shrink as f32, shrink }
    }
}

pub(crate) fn depth_of_field<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let Some(settings) = view.post.depth_of_field.filter(|it| it.strength > 0.0) else { return };
    let focus = Focus::new(settings, view.view.size.y);
    let (small, focus) = (view.desc(HDR).divided(focus.shrink), graph.uniform(&focus));
    let [mut shrunk, mut blurred, mut foreground] =
        ["focus_shrunk", "focus_blurred", "focus_foreground"].map(|name| graph.texture(name, small));
    let mut tiles = graph.texture("focus_tiles", small.with_format(TextureFormat::R16Float).divided(TILE));

    graph.raster("focus_shrink", &SHRINK).read("focus", focus).with(view).color(&mut shrunk).fullscreen();
    graph
        .raster("focus_tiles", &TILES)
        .read("focus", focus)
        .read("shrunk", shrunk)
        .color(&mut tiles)
        .fullscreen();
    graph
        .raster("focus_gather", &GATHER)
        .read("shrunk", shrunk)
        .read("tiles", tiles)
        .color(&mut blurred)
        .color(&mut foreground)
        .fullscreen();
    graph
        .raster("focus_merge", &MERGE)
        .read("focus", focus)
        .read("blurred", blurred)
        .read("foreground", foreground)
        .with(view)
        .color(&mut view.color)
        .blend(THROUGH)
        .fullscreen();
}

//! Depth of field: a scatter-as-gather disc blur at reduced resolution, blended over the sharp image.

use specula_ecs::DepthOfField;
use specula_framegraph::Graph;
use wgpu::TextureFormat;

use crate::{
    draw::blend::ALPHA_IS_TRANSMITTANCE,
    formats::HDR,
    frame::{step::BuiltInStep, view::ViewFrame},
    layout::wgsl_struct,
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).per_camera();

static DOWNSAMPLE: BuiltIn = BuiltIn::new("dof_downsample");
static TILES: BuiltIn = BuiltIn::new("dof_tiles");
static GATHER: BuiltIn = BuiltIn::new("dof_gather");
static BLEND: BuiltIn = BuiltIn::new("dof_blend");

/// The side of a tile in texels: `FOCUS_TILE` in `specula::depth_of_field`.
const TILE: u32 = 8;
/// The maximum height of the downsampled image, which bounds the cost at any resolution.
const MAX_ROWS: u32 = 400;

wgsl_struct!(
    struct Focus {
        distance: f32,
        range: f32,
        radius: f32,
        downscale: u32,
    }
);

impl Focus {
    fn new(DepthOfField { focus, range, strength }: DepthOfField, height: u32) -> Self {
        let pixels = strength.min(0.1) * height as f32;
        let downscale = (pixels.ceil() as u32).div_ceil(TILE).max(height.div_ceil(MAX_ROWS));
        Self { distance: focus, range: range.max(0.0), radius: pixels / downscale as f32, downscale }
    }
}

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let Some(settings) = view.post.depth_of_field.filter(|it| it.strength > 0.0) else { return };
    let focus = Focus::new(settings, view.view.size.y);
    let (reduced, focus) = (view.desc(HDR).divided(focus.downscale), graph.uniform(&focus));
    let [mut downsampled, mut blurred, mut foreground] =
        ["dof_downsampled", "dof_blurred", "dof_foreground"].map(|name| graph.texture(name, reduced));
    let mut tiles = graph.texture("dof_tiles", reduced.with_format(TextureFormat::R16Float).divided(TILE));

    graph
        .raster("dof_downsample", &DOWNSAMPLE)
        .read("focus", focus)
        .with(view)
        .color(&mut downsampled)
        .fullscreen();
    graph
        .raster("dof_tiles", &TILES)
        .read("focus", focus)
        .read("downsampled", downsampled)
        .color(&mut tiles)
        .fullscreen();
    graph
        .raster("dof_gather", &GATHER)
        .read("downsampled", downsampled)
        .read("tiles", tiles)
        .color(&mut blurred)
        .color(&mut foreground)
        .fullscreen();
    graph
        .raster("dof_blend", &BLEND)
        .read("focus", focus)
        .read("blurred", blurred)
        .read("foreground", foreground)
        .with(view)
        .color(&mut view.color)
        .blend(ALPHA_IS_TRANSMITTANCE)
        .fullscreen();
}

//! Depth of field: a scatter-as-gather disc blur at reduced resolution, blended over the sharp image.
//!
//! Transparent fragments are split from their background first, so that each is blurred by its own depth.

use specula_ecs::DepthOfField;
use specula_framegraph::{Content, Graph, Texture};
use wgpu::TextureFormat;

use crate::{
    draw::blend::ALPHA_IS_TRANSMITTANCE,
    formats::HDR,
    frame::{step::BuiltInStep, view::ViewFrame},
    layout::wgsl_struct,
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).per_camera();

static SPLIT: BuiltIn = BuiltIn::new("dof_split");
static MERGE: BuiltIn = BuiltIn::new("dof_merge");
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
    let Some(settings) = view.depth_of_field() else { return };
    let focus = Focus::new(settings, view.view.size.y);
    let Some((layers, backdrop)) = view.transparent_layers.take() else {
        view.color = blur(graph, view, focus, view.color, view.depth_snapshot);
        return;
    };

    let [mut background, mut radiance, mut transmittance] =
        ["dof_background", "dof_radiance", "dof_transmittance"]
            .map(|name| graph.texture(name, view.desc(HDR)));
    let mut depth =
        graph.texture("transparent_depth", view.desc(TextureFormat::R32Float).showing(Content::Depth));
    for k_buffer in &layers.k_buffers {
        graph
            .compute("dof_split", &SPLIT)
            .uniform("rounds", &layers.rounds)
            .read("backdrop", backdrop)
            .with(k_buffer)
            .with(&layers)
            .with(view)
            .write("background", &mut background)
            .write("radiance", &mut radiance)
            .write("transmittance", &mut transmittance)
            .write("transparent_depth", &mut depth)
            .dispatch(k_buffer.each_pixel());
    }
    let background = blur(graph, view, focus, background, view.depth_snapshot);
    let radiance = graph.group("radiance", |graph| blur(graph, view, focus, radiance, depth));
    let transmittance = graph.group("transmittance", |graph| blur(graph, view, focus, transmittance, depth));
    graph
        .compute("dof_merge", &MERGE)
        .read("background", background)
        .read("radiance", radiance)
        .read("transmittance", transmittance)
        .fill("merged", &mut view.color)
        .each_texel();
}

/// Blurs an image in place, by a linear depth for each of its pixels.
fn blur(
    graph: &mut Graph<'_>,
    view: &ViewFrame<'_>,
    focus: Focus,
    mut image: Texture,
    depth: Texture,
) -> Texture {
    let (reduced, focus) = (view.desc(HDR).divided(focus.downscale), graph.uniform(&focus));
    let [mut downsampled, mut blurred, mut foreground] =
        ["dof_downsampled", "dof_blurred", "dof_foreground"].map(|name| graph.texture(name, reduced));
    let mut tiles = graph.texture("dof_tiles", reduced.with_format(TextureFormat::R16Float).divided(TILE));

    graph
        .raster("dof_downsample", &DOWNSAMPLE)
        .read("focus", focus)
        .read("color", image)
        .read("depth_snapshot", depth)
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
        .read("depth_snapshot", depth)
        .with(view)
        .color(&mut image)
        .blend(ALPHA_IS_TRANSMITTANCE)
        .fullscreen();
    image
}

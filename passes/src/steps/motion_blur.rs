//! Motion blur: a scatter-as-gather along the longest motion vector near each pixel.

use specula_framegraph::Graph;

use crate::{
    formats::HDR,
    frame::{step::BuiltInStep, view::ViewFrame},
    layout::wgsl_struct,
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).per_camera();

static STREAKS: BuiltIn = BuiltIn::new("motion_blur_streaks");
static TILES: BuiltIn = BuiltIn::new("motion_blur_tiles");
static GATHER: BuiltIn = BuiltIn::new("motion_blur_gather");

/// The image is this many tiles high. A streak reaches at most one tile to either side.
const TILE_ROWS: u32 = 24;

wgsl_struct!(
    struct Shutter {
        open: f32,
        tile: u32,
    }
);

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let settings = view.post.motion_blur.filter(|it| it.shutter > 0.0 && view.scene.frame.motion.any());
    let Some(settings) = settings else { return };
    let tile = view.view.size.y.div_ceil(TILE_ROWS);
    let shutter = graph.uniform(&Shutter { open: settings.shutter, tile });
    let [mut streaks, mut blurred] =
        ["motion_streaks", "motion_blurred"].map(|name| graph.texture(name, view.desc(HDR)));
    let pass = graph.compute("motion_blur_streaks", &STREAKS).read("shutter", shutter).with(view);
    pass.fill("streaks", &mut streaks).each_texel();
    let tiles = [("x", [tile, 1]), ("y", [1, tile])].into_iter().fold(streaks, |finer, (axis, block)| {
        let mut desc = graph.desc(finer);
        desc.size = [0, 1].map(|axis| desc.size[axis].div_ceil(block[axis]));
        let mut longest = graph.texture(format!("motion_tiles_{axis}"), desc);
        let pass = graph.compute(format!("motion_blur_tiles_{axis}"), &TILES).read("finer", finer);
        pass.uniform("block", &block).fill("longest", &mut longest).each_texel();
        longest
    });
    graph
        .compute("motion_blur_gather", &GATHER)
        .read("shutter", shutter)
        .read("streaks", streaks)
        .read("tiles", tiles)
        .with(view)
        .fill("blurred", &mut blurred)
        .each_texel();
    view.color = blurred;
}

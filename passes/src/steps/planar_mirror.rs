//! Planar reflections: draws the reflected view of each visible mirror, and packs the images into an atlas.

use glam::{Vec2, Vec4};
use specula_ecs::views::MirrorLink;
use specula_framegraph::{Graph, Texture, TextureDesc};

use crate::{
    draw::color_mips,
    formats::{HDR, MOTION},
    frame::{step::BuiltInStep, view::ViewFrame},
    layout::wgsl_struct,
    packing::Packing,
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).requesting(request).binding(&[
    "mirror_images",
    "mirror_atlas",
    "mirror_motion",
]);

static STORE: BuiltIn = BuiltIn::new("mirror_store");
static STORE_MOTION: BuiltIn = BuiltIn::new("mirror_store_motion");

wgsl_struct!(
    struct MirrorImage {
        plane: Vec4,
        min: Vec2,
        size: Vec2,
        corner: Vec2,
        layer: u32,
        tolerance: f32,
    }
);

fn request(view: &mut ViewFrame<'_>) {
    view.requests.glossy_mirrors |= view.mirrors().any(|(_, link)| link.rough);
}

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let (mirrors, links): (Vec<_>, Vec<&MirrorLink>) = view.mirrors().unzip();
    if mirrors.is_empty() {
        return;
    }
    let packing = Packing::new(&links.iter().map(|link| link.rect.size).collect::<Vec<_>>(), view.view.size);
    let page = match view.requests.glossy_mirrors {
        true => color_mips::padded(packing.size),
        false => TextureDesc::new(HDR, packing.size),
    };
    let mut atlas = graph.texture("mirror_atlas", page.layers(packing.layers));
    let motion = TextureDesc::new(MOTION, packing.size).layers(packing.layers);
    let mut motion = view.scene.frame.motion.any().then(|| graph.texture("mirror_motion", motion));
    for (number, (&mirror, &(corner, layer))) in (1..).zip(mirrors.iter().zip(&packing.places)) {
        let reflected = graph.group(format!("mirror_{number}"), |graph| view.draw_mirror(graph, mirror));
        let mut store = |name: &'static str, shader: &BuiltIn, atlas: &mut Texture| {
            let pass = graph.raster(name, shader).with(&reflected).color(atlas.layer_mut(layer));
            pass.viewport(corner, reflected.view.size).fullscreen();
        };
        store("planar_mirror", &STORE, &mut atlas);
        motion.iter_mut().for_each(|motion| store("mirror_motion", &STORE_MOTION, motion));
    }
    color_mips::downsample(graph, "mirror", &mut atlas);
    let images = links.iter().zip(&packing.places).map(|(link, &(corner, layer))| MirrorImage {
        plane: link.plane.to_vec4(),
        min: link.rect.min.as_vec2(),
        size: link.rect.size.as_vec2(),
        corner: corner.as_vec2(),
        layer,
        tolerance: link.tolerance,
    });
    let images = graph.upload("mirror_images", images.collect::<Vec<_>>());
    view.bindings
        .bind("mirror_images", images)
        .bind("mirror_atlas", atlas)
        .bind("mirror_motion", motion)
        .flag("MIRRORS", true);
}

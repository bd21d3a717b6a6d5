//! Draws the view of each mirror that a view sees, and gathers their images in an atlas.

use specula_ecs::{Liquid, MirrorLink};
use specula_framegraph::{Buffer, Graph, Texture, TextureDesc};
use wgpu::{PrimitiveState, PrimitiveTopology};

use super::gloss::{self, Rays};
use crate::{
    ViewFrame, demand::Roughness, shader::BuiltIn, shelves::Packing, uniforms::MirrorImage, view::HDR,
};

static STORE: BuiltIn = BuiltIn::new("color_and_depth");
static LOOKUP: BuiltIn = BuiltIn::new("mirror_lookup");

/// What `specula::mirrors` reads.
#[derive(Clone, Copy)]
pub(crate) struct MirrorImages {
    pub atlas: Texture,
    pub list: Buffer,
    count: u32,
    rough: bool,
    bumpy: bool,
}

pub(crate) fn planar_mirror<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let frame = view.scene.frame;
    let link = |mirror: usize| Some((mirror, frame.views[mirror].mirror()?));
    let (mirrors, links): (Vec<_>, Vec<&MirrorLink>) = frame.mirrors_in(view.index).filter_map(link).unzip();
    if mirrors.is_empty() {
        return;
    }
    let packing = Packing::new(&links.iter().map(|link| link.rect.size).collect::<Vec<_>>(), view.view.size);
    let rough_film = frame.translucents(view.index).batches.iter().any(|batch| {
        let material = &view.scene.assets.material(batch.key).material;
        matches!(material.liquid, Some(Liquid::Film(_))) && material.roughness > 0.0
    });
    let rough = links.iter().any(|link| link.rough)
        || rough_film
        || Roughness::painted(view).is_some_and(|painted| painted.most > 0.0);
    let page = if rough { gloss::with_mips(packing.size) } else { TextureDesc::new(HDR, packing.size) };
    let mut atlas = graph.texture("mirror_atlas", page.layers(packing.layers));
    for (number, (&mirror, &(corner, layer))) in (1..).zip(mirrors.iter().zip(&packing.places)) {
        let seen = graph.group(format!("mirror_{number}"), |graph| {
            let mut seen = ViewFrame::new(graph, view.scene.clone(), mirror, view.target, view.viewport);
            view.scene.recipe.draw(graph, &mut seen);
            seen
        });
        graph
            .raster("planar_mirror", &STORE)
            .with(&seen)
            .color(atlas.layer_mut(layer))
            .viewport(corner, seen.view.size)
            .fullscreen();
    }
    gloss::fill_mips(graph, "mirror", view, &mut atlas);
    let list = links.iter().zip(&packing.places).map(|(link, &(corner, layer))| MirrorImage {
        plane: link.plane.to_vec4(),
        min: link.rect.min.as_vec2(),
        size: link.rect.size.as_vec2(),
        corner: corner.as_vec2(),
        layer,
        tolerance: link.tolerance,
    });
    let list = graph.upload("mirror_images", list.collect::<Vec<_>>());
    let bumpy = links.iter().any(|link| link.bumpy);
    view.mirror_images = Some(MirrorImages { atlas, list, count: links.len() as u32, rough, bumpy });
}

/// What each of the view's pixels gets from its mirror, once there are surfaces to ask.
pub(crate) fn mirror_lookup<'f>(graph: &mut Graph<'f>, view: &ViewFrame<'f>) -> Option<Texture> {
    let images = view.mirror_images?;
    let mut rays = Rays::new(graph, view, "mirror");
    let bent = images.rough || images.bumpy || view.normal_of_meshes != Some(view.surfaces.normal);
    let pass =
        graph.raster("mirror_lookup", &LOOKUP).with(view).constant("BENT", bent).color(&mut rays.found);
    let pass = if images.rough { pass.color(&mut rays.guide) } else { pass };
    pass.primitive(PrimitiveState { topology: PrimitiveTopology::TriangleStrip, ..Default::default() })
        .draw(4, images.count);
    Some(if images.rough { rays.blurred(graph, view) } else { rays.found })
}

//! Screen-space reflections: surfaces, the depth pyramid and the colour in; a new colour out.

use specula_ecs::Reflective;
use specula_framegraph::{Bindings, Buffer, Graph, Offers, Texture};
use wgpu::{CompareFunction, TextureFormat};

use super::{
    boxes,
    gloss::{self, Rays},
};
use crate::{
    ViewFrame, Visible,
    demand::Demand,
    shader::BuiltIn,
    view::{DEPTH, HDR},
};

static REGIONS: BuiltIn = BuiltIn::new("ssr_regions");
static TRACE: BuiltIn = BuiltIn::new("ssr_trace");
static RESOLVE: BuiltIn = BuiltIn::new("ssr_resolve");

pub(crate) fn ssr<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let Some(roughest) = Demand::of(view).roughest else { return };
    let boxes = view.visible::<Reflective>(graph);
    let requests = Requests {
        regions: (boxes.count > 0).then(|| regions(graph, view, &boxes)),
        reflectives: (boxes.count > 0).then_some(boxes.records),
    };
    let rough = roughest * view.scene.settings.screen_space.blur > 0.0;
    // The colour itself serves as the finest mip.
    let picture = rough.then(|| gloss::picture(graph, "ssr", view, 2));

    let mut rays = Rays::new(graph, view, "ssr");
    graph
        .compute("ssr_trace", &TRACE)
        .read("picture", picture)
        .with(view)
        .with(&requests)
        .fill("found", &mut rays.found)
        .fill("guide", &mut rays.guide)
        .each_texel();
    let found = if rough { rays.blurred(graph, view) } else { rays.found };

    let mut resolved = graph.texture("reflected_color", view.desc(HDR));
    graph
        .compute("ssr_resolve", &RESOLVE)
        .read("found", found)
        .read("marks", view.marks)
        .constant("MARKED", view.marks.is_some())
        .with(view)
        .with(&requests)
        .fill("resolved", &mut resolved)
        .each_texel();
    view.color = resolved;
}

/// What `specula::regions` reads.
struct Requests {
    regions: Option<Texture>,
    reflectives: Option<Buffer>,
}

impl Bindings for Requests {
    fn offer(&self, offers: &mut Offers<'_, '_>) {
        offers.read("regions", self.regions).read("reflectives", self.reflectives);
        offers.constant("REGIONS", self.regions.is_some());
    }
}

fn regions<'f>(graph: &mut Graph<'f>, view: &ViewFrame<'f>, boxes: &Visible<'f, Reflective>) -> Texture {
    let mut regions = graph.texture("ssr_regions", view.desc(TextureFormat::R32Uint));
    let mut ranks = graph.texture("ssr_region_ranks", view.desc(DEPTH));
    graph
        .raster("ssr_regions", &REGIONS)
        .with(boxes)
        .with(view)
        .color(&mut regions)
        .depth(&mut ranks, CompareFunction::Greater)
        .primitive(boxes::back_faces())
        .draw(boxes::VERTICES, boxes.count);
    regions
}

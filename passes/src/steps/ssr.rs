//! Screen-space reflections: surfaces, the depth pyramid and the colour in; a new colour out.

use specula_ecs::Reflective;
use specula_framegraph::{Bindings, Buffer, Graph, Offers, Texture, Uniform};
use wgpu::{CompareFunction, TextureFormat};

use super::{
    boxes,
    gloss::{self, Rays, Stride},
};
use crate::{
    ViewFrame, Visible,
    demand::{Demand, Roughness},
    shader::BuiltIn,
    view::{DEPTH, HDR},
};

static REGIONS: BuiltIn = BuiltIn::new("ssr_regions");
static TRACE: BuiltIn = BuiltIn::new("ssr_trace");
static RESOLVE: BuiltIn = BuiltIn::new("ssr_resolve");

/// With a filter of this many pixels, a ray for each 2 x 2 still leaves the lobe 16 directions.
const COARSE_PIXELS: f32 = 8.0;
/// The filter's width at about 900 rows. In a smaller picture each of those directions would stand for too much.
const LEAST_COARSE_WIDTH: f32 = 55.0;

pub(crate) fn ssr<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let Some(Roughness { least, most }) = Demand::of(view).opaque else { return };
    let settings = view.scene.settings.screen_space;
    let [least, most] = [least, most].map(|it| (it * settings.blur.sqrt()).min(1.0));
    let width = gloss::filter_width(view.view);
    let border =
        if settings.share_rays && width >= LEAST_COARSE_WIDTH { COARSE_PIXELS / width } else { f32::MAX };
    let (any_fine, any_coarse) = (least < border, most >= border);
    // However a shader rounds, it must not ask for rays that are not there.
    let coarse_from = if !any_fine {
        0.0
    } else if !any_coarse {
        f32::MAX
    } else {
        border
    };

    let boxes = view.visible::<Reflective>(graph);
    let requests = Requests {
        regions: (boxes.count > 0).then(|| regions(graph, view, &boxes)),
        reflectives: (boxes.count > 0).then_some(boxes.records),
        coarse_from: graph.uniform(&coarse_from),
    };
    let picture = (most > 0.0).then(|| gloss::picture(graph, "ssr", view, Stride::Coarse));
    let fine = any_fine.then(|| trace(graph, view, &requests, picture, Stride::Fine));
    let coarse = any_coarse.then(|| trace(graph, view, &requests, picture, Stride::Coarse));

    let mut resolved = graph.texture("reflected_color", view.desc(HDR));
    graph
        .compute("ssr_resolve", &RESOLVE)
        .read("fine", fine.map(|rays| rays.found))
        .read("coarse", coarse.map(|rays| rays.found))
        .read("coarse_guide", coarse.map(|rays| rays.guide))
        .read("marks", view.marks)
        .constant("MARKED", view.marks.is_some())
        .with(view)
        .with(&requests)
        .fill("resolved", &mut resolved)
        .dispatch(view.view.size.map(|side| side.div_ceil(2)).extend(1).into());
    view.color = resolved;
}

/// What `specula::regions` reads.
struct Requests {
    regions: Option<Texture>,
    reflectives: Option<Buffer>,
    coarse_from: Uniform,
}

impl Bindings for Requests {
    fn offer(&self, offers: &mut Offers<'_, '_>) {
        offers.read("regions", self.regions).read("reflectives", self.reflectives);
        offers.read("coarse_from", self.coarse_from).constant("REGIONS", self.regions.is_some());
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

/// There is a `picture` if any ray is rough.
fn trace<'f>(
    graph: &mut Graph<'f>,
    view: &ViewFrame<'f>,
    requests: &Requests,
    picture: Option<Texture>,
    stride: Stride,
) -> Rays {
    let mut rays = Rays::new(graph, view, "ssr", stride);
    graph
        .compute("ssr_trace", &TRACE)
        .uniform("stride", &(stride as u32))
        .read("picture", picture)
        .with(view)
        .with(requests)
        .fill("found", &mut rays.found)
        .fill("guide", &mut rays.guide)
        .each_texel();
    if picture.is_some() { rays.blurred(graph, view) } else { rays }
}

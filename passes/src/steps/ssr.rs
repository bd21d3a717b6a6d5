//! Screen-space reflections: surfaces, the depth pyramid and the colour in; a new colour out.

use specula_ecs::{Handle, Material, Mesh, MeshBatch, Reflective};
use specula_framegraph::{Bindings, Buffer, Graph, Offers, Texture};
use wgpu::{CompareFunction, TextureFormat};

use super::{
    boxes,
    decal_paint::painted_roughness,
    gloss::{self, Rays},
};
use crate::{
    ViewFrame, Visible,
    assets::factors::has_solid_parts,
    shader::BuiltIn,
    view::{DEPTH, HDR},
};

static REGIONS: BuiltIn = BuiltIn::new("ssr_regions");
static TILES: BuiltIn = BuiltIn::new("ssr_tiles");
static TRACE: BuiltIn = BuiltIn::new("ssr_trace");
static RESOLVE: BuiltIn = BuiltIn::new("ssr_resolve");

/// As in `specula::tiles`.
const TILE: u32 = 8;
const TILES_A_ROW: u32 = 64;
/// The empty range of roughness.
const UNPAINTED: (f32, f32) = (1.0, 0.0);

pub(crate) fn ssr<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let demand = Demand::of(view);
    if !demand.traces() {
        return;
    }
    let boxes = view.visible::<Reflective>(graph);
    let requests = Requests {
        regions: (boxes.count > 0).then(|| regions(graph, view, &boxes)),
        reflectives: (boxes.count > 0).then_some(boxes.records),
    };
    let found = if demand == Demand::Rough {
        let picture = gloss::picture(graph, "ssr", view);
        trace(graph, view, &requests, picture).blurred(graph, view)
    } else {
        trace(graph, view, &requests, view.color).found
    };
    view.color = resolve(graph, view, &requests, found);
}

/// The most that anything in a view may ask of the trace.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Demand {
    Nothing,
    /// Only translucents trace, in their own pass.
    Pyramid,
    Sharp,
    Rough,
}

impl Demand {
    /// Three steps ask, and the answer walks every batch and box.
    pub fn of(view: &ViewFrame<'_>) -> Self {
        *view.demand.get_or_init(|| Self::find(view))
    }

    fn find(view: &ViewFrame<'_>) -> Self {
        let (meshes, boxes) =
            (view.scene.frame.sweep::<Handle<Mesh>>(), view.scene.frame.sweep::<Reflective>());
        let painted = painted_roughness(view).unwrap_or(UNPAINTED);
        let by_material =
            meshes.batches(view.index).iter().map(|batch| Self::of_painted(view, batch.key, painted));
        let any_rough = || boxes.pages().flatten().any(|record| record.roughness > 0.0);
        let by_box = (!boxes.instances(view.index).is_empty())
            .then(|| if any_rough() { Self::Rough } else { Self::Sharp });
        by_material.chain(by_box).max().unwrap_or(Self::Nothing)
    }

    pub fn traces(self) -> bool {
        self >= Self::Sharp
    }

    pub fn of_batch(view: &ViewFrame<'_>, batch: MeshBatch) -> Self {
        Self::of_painted(view, batch, UNPAINTED)
    }

    /// `painted` is the least and the most roughness that paint may give it.
    fn of_painted(view: &ViewFrame<'_>, batch: MeshBatch, painted: (f32, f32)) -> Self {
        let material = &view.scene.assets.material(batch).material;
        let (least, most) = roughness_range(material);
        let (least, most) = (least.min(painted.0), most.max(painted.1));
        // A mirror is in its own view's list, though that view may see no mirror at all.
        let drawn = view.mirror_images.is_some() || view.scene.frame.mirrors_in(view.index).next().is_none();
        let answered = batch.mirror() && drawn && view.scene.frame.mirrors_suffice(view.index);
        match most {
            _ if material.unlit || answered || least >= view.scene.settings.screen_space.max_roughness => {
                Self::Nothing
            }
            _ if material.is_translucent() && !has_solid_parts(material) => Self::Pyramid,
            0.0 => Self::Sharp,
            _ => Self::Rough,
        }
    }
}

pub(super) fn may_trace(material: &Material, max_roughness: f32) -> bool {
    !material.unlit && roughness_range(material).0 < max_roughness
}

/// Of the layer that reflects. A texture may take it anywhere below its factor, and a shader anywhere at all.
fn roughness_range(material: &Material) -> (f32, f32) {
    let (coat, least) =
        (&material.clearcoat, material.metallic_roughness_texture.map_or(material.roughness, |_| 0.0));
    match coat.strength {
        _ if material.shader.is_some() => (0.0, 1.0),
        0.0 => (least, material.roughness),
        _ => (least.min(coat.roughness_texture.map_or(coat.roughness, |_| 0.0)), material.roughness),
    }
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

fn trace<'f>(graph: &mut Graph<'f>, view: &ViewFrame<'f>, requests: &Requests, picture: Texture) -> Rays {
    let size = view.view.size;
    let most_tiles = (size.x.div_ceil(TILE) * size.y.div_ceil(TILE)).next_multiple_of(TILES_A_ROW);
    let (mut tiles, mut dispatch) =
        (graph.buffer("ssr_tiles", 4 * u64::from(most_tiles)), graph.buffer("ssr_dispatch", 16));
    let mut rays = Rays::new(graph, view, "ssr");
    graph
        .compute("ssr_tiles", &TILES)
        .with(view)
        .with(requests)
        .write("tiles", &mut tiles)
        .write("dispatch", &mut dispatch)
        .fill("found", &mut rays.found)
        .fill("guide", &mut rays.guide)
        .dispatch([size.x, size.y, 1]);
    graph
        .compute("ssr_trace", &TRACE)
        .read("tiles", tiles)
        .read("picture", picture)
        .with(view)
        .with(requests)
        .write("found", &mut rays.found)
        .write("guide", &mut rays.guide)
        .dispatch_indirect(dispatch);
    rays
}

fn resolve<'f>(graph: &mut Graph<'f>, view: &ViewFrame<'f>, requests: &Requests, found: Texture) -> Texture {
    let mut resolved = graph.texture("reflected_color", view.desc(HDR));
    graph
        .compute("ssr_resolve", &RESOLVE)
        .read("found", found)
        .read("marks", view.marks)
        .constant("MARKED", view.marks.is_some())
        .with(view)
        .with(requests)
        .fill("resolved", &mut resolved)
        .each_texel();
    resolved
}

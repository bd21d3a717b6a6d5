//! Debug lines. They are drawn after TAA with no jitter, into an overlay that the composite puts over the display's
//! colours.

use glam::UVec2;
use specula_ecs::geometry::Rect;
use specula_framegraph::{Graph, Texture};
use wgpu::{BlendState, PrimitiveState, PrimitiveTopology};

use crate::{
    formats::{DEPTH, HDR},
    frame::{step::BuiltInStep, view::ViewFrame},
    meshes::{list::DrawList, variant::Variant},
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).per_camera().binding(&["overlay"]);

static SHADER: BuiltIn = BuiltIn::new("debug_lines");

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let lines = view.scene.frame.debug_lines.lines();
    if lines.is_empty() {
        return;
    }
    let upscaled = UVec2::from(graph.desc(view.depth).size) != view.view.size;
    let jittered =
        (upscaled || view.bindings.is_set("SUPERSAMPLED")) && lines.iter().any(|line| line.depth_tested > 0);
    let steady_depth = if jittered { draw_depth(graph, view) } else { view.depth };
    let (records, mut overlay) =
        (graph.upload("debug_lines", lines), graph.texture("overlay", view.desc(HDR)));
    graph
        .raster("debug_lines", &SHADER)
        .read("lines", records)
        .read("steady_depth", steady_depth)
        .read("jittered_depth", view.depth)
        .constant("JITTERED", jittered)
        .with(view)
        .color(&mut overlay)
        .blend(BlendState::PREMULTIPLIED_ALPHA_BLENDING)
        .primitive(PrimitiveState { topology: PrimitiveTopology::TriangleStrip, ..Default::default() })
        .draw(4, lines.len() as u32);
    view.bindings.bind("overlay", overlay).flag("OVERLAY", true);
}

/// Draws the opaque geometry again, since a line would flicker along the jittered silhouettes in front of it.
fn draw_depth<'f>(graph: &mut Graph<'f>, view: &ViewFrame<'f>) -> Texture {
    let mut depth = graph.texture("unjittered_depth", view.desc(DEPTH));
    let (scene, flipped) = (&view.scene, view.view.flipped());
    let mut list = DrawList::new(scene.assets);
    list.add_view_at(
        scene.frame,
        view.index,
        Rect { min: UVec2::ZERO, size: view.view.size },
        |batch, material| {
            let Variant { flipped, culled, .. } = Variant::of(batch, material, flipped);
            Some(Variant { flipped, culled, ..Variant::caster(material)? })
        },
    );
    list.grouped().upload(graph, scene).draw_depth(graph, "unjittered_depth", scene, (&mut depth).into());
    depth
}

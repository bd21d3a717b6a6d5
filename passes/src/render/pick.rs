//! GPU picking: draws the meshes and the custom geometry whose bounds reach one pixel, and reads back the nearest.
//!
//! The G-buffer shader draws them, so a pick agrees with the image through any deformation or alpha test. Each
//! candidate's index is written in the G-buffer's field for the ambient light.

use glam::{UVec2, Vec3};
use specula_ecs::{Frame, extraction::PickCandidate, geometry::Rect, records::MeshRecord};
use specula_framegraph::{Graph, Readback, TextureDesc};

use super::context::RenderContext;
use crate::{
    assets::attachments::Attachments,
    formats::HDR,
    frame::{scene::Scene, tints, view::ViewFrame},
    layout::wgsl_struct,
    meshes::{list::DrawList, variant::Variant},
    shader::BuiltIn,
    steps::gbuffer,
};

static SHADER: BuiltIn = BuiltIn::new("pick");

wgsl_struct!(
    /// The result that [`RenderContext::pick`] reads back.
    pub struct Picked {
        /// Relative to the frame's origin.
        pub position: Vec3,
        /// 1 + the index of the nearest candidate, or 0 for none.
        pub candidate: u32,
        /// The geometric normal, on the visible side.
        pub normal: Vec3,
        /// Reversed: the nearest is the greatest.
        pub raw_depth: f32,
    }
);

impl Picked {
    /// The number of candidates that one pass can tell apart.
    pub const MOST_CANDIDATES: usize = u16::MAX as usize;
}

impl<'f> RenderContext<'f> {
    /// Draws up to [`Picked::MOST_CANDIDATES`] of the candidates from [`Frame::extract_pixel`], and reads back a
    /// [`Picked`].
    pub fn pick(self, graph: &mut Graph<'f>, frame: &'f Frame, candidates: &[PickCandidate]) -> Readback {
        let environment = self.environment(graph);
        let scene = self.scene(graph, &environment, frame, self.ibl.shown, 1.0);
        let unused = graph.texture("target", TextureDesc::new(HDR, UVec2::ONE));
        let mut view = ViewFrame::new(graph, self.recipe, scene, 0, unused);

        let numbered = |(number, PickCandidate { record, .. }): (u32, &PickCandidate)| MeshRecord {
            tags: record.tags & 0xffff | number << 16,
            ..*record
        };
        let records: Vec<_> = (1..).zip(candidates).map(numbered).collect();
        number_drawables(graph, &mut view.scene, candidates, &records);
        let records = graph.upload("candidates", records);
        let tint_numbers: Vec<_> = candidates.iter().map(|candidate| candidate.tint).collect();
        view.scene.bindings.bind("tints", tints::upload(graph, &tint_numbers, &frame.tints.records));
        if candidates.iter().any(|it| it.drawable.is_some() || self.assets.needs_scene_bindings(it.batch)) {
            self.recipe.draw_prelude(graph, &mut view);
        }
        let mut list = DrawList::new(self.assets);
        list.begin_view(0, Rect { min: UVec2::ZERO, size: UVec2::ONE });
        for (record, PickCandidate { batch, drawable, .. }) in (0..).zip(candidates) {
            let material = self.assets.material(*batch);
            // A material with no opaque parts is picked all over, so it skips the alpha test.
            let masked =
                material.masked && (material.opaque_parts || !material.blended) && !material.transmissive;
            let variant = Variant {
                masked,
                detail_textures: false,
                other_textures: false,
                layers: material.unshaded_layers(),
                ..Variant::of(*batch, material, false)
            };
            match *drawable {
                None => list.push(*batch, &[record], variant),
                Some((kind, number)) => {
                    let key = frame.drawables().nth(kind).and_then(|(_, all)| all.keys[number as usize]);
                    let key = key.expect("a candidate has a batch");
                    list.push_drawable((kind, key), [(number, 0)].into_iter(), variant);
                }
            }
        }
        let calls = list.upload(graph, &view.scene);
        calls.draw(
            gbuffer::begin(graph, &mut view, Attachments::Tagged).read("records", records),
            &view.scene,
        );

        let mut picked = graph.buffer("picked", size_of::<Picked>() as u64);
        graph
            .compute("pick", &SHADER)
            .read("raw_depth", view.depth)
            .with(&view)
            .write("picked", &mut picked)
            .dispatch([1; 3]);
        graph.read_back(picked)
    }
}

/// Gives custom geometry its candidates' numbered records. They keep their places, by which its WGSL finds its own data.
fn number_drawables<'f>(
    graph: &mut Graph<'f>,
    scene: &mut Scene<'f>,
    candidates: &[PickCandidate],
    numbered: &[MeshRecord],
) {
    let mut of_kinds: Vec<_> = scene.frame.drawables().map(|(_, all)| all.mesh_records.clone()).collect();
    for (candidate, &record) in candidates.iter().zip(numbered) {
        if let Some((kind, number)) = candidate.drawable {
            of_kinds[kind][number as usize] = record;
        }
    }
    for (kind, records) in scene.drawables.iter_mut().zip(of_kinds) {
        if let Some(kind) = kind {
            kind.mesh_bindings.bind("records", graph.upload("drawable_candidates", records));
        }
    }
}

//! GPU picking: draws the meshes whose bounds reach one pixel, and reads back the nearest.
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
    frame::{tints, view::ViewFrame},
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
        let records = graph.upload("candidates", (1..).zip(candidates).map(numbered).collect::<Vec<_>>());
        let tint_numbers: Vec<_> = candidates.iter().map(|candidate| candidate.tint).collect();
        view.scene.bindings.bind("tints", tints::upload(graph, &tint_numbers, &frame.tints.records));
        if candidates.iter().any(|candidate| self.assets.needs_scene_bindings(candidate.batch)) {
            self.recipe.draw_prelude(graph, &mut view);
        }
        let mut list = DrawList::new(self.assets);
        list.begin_view(0, Rect { min: UVec2::ZERO, size: UVec2::ONE });
        for (record, PickCandidate { batch, .. }) in (0..).zip(candidates) {
            let material = self.assets.material(*batch);
            // A material with no opaque parts is picked all over, so it skips the alpha test.
            let masked =
                material.masked && (material.opaque_parts || !material.blended) && !material.transmissive;
            list.push(
                *batch,
                &[record],
                Variant {
                    masked,
                    detail_textures: false,
                    other_textures: false,
                    layers: material.unshaded_layers(),
                    ..Variant::of(*batch, material, false)
                },
            );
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

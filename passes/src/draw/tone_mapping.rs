//! The bindings of `specula::tonemap`: exposure, colour grading and the tone map.

use glam::{Vec2, Vec4};
use specula_ecs::{ColorGrading, Tonemap};
use specula_framegraph::{Bindings, Buffer, Graph, Offers, Uniform};

use crate::{frame::view::ViewFrame, layout::wgsl_struct};

wgsl_struct!(
    struct Post {
        viewport_origin: Vec2,
        exposure: f32,
        padding: f32,
    }
);

wgsl_struct!(
    struct Grading {
        white_balance: [Vec4; 3],
        contrast: f32,
        saturation: f32,
        padding: Vec2,
    }
);

/// All that the module needs besides the view's own bindings.
pub(crate) struct ToneMapping {
    post: Uniform,
    tonemap: Tonemap,
    grading: Option<Uniform>,
    lut: Option<Buffer>,
}

impl ToneMapping {
    pub fn new(graph: &mut Graph<'_>, view: &ViewFrame<'_>) -> Self {
        let (viewport_origin, exposure) =
            (view.viewport.min.as_vec2(), view.post.exposure / view.scene.pre_exposure);
        let grading = view.post.color_grading.unwrap_or_default();
        let adjusts = ColorGrading { lut: None, ..grading } != ColorGrading::default();
        let lut = grading.lut.and_then(|lut| view.scene.assets.color_lut(lut));
        Self {
            post: graph.uniform(&Post { viewport_origin, exposure, padding: 0.0 }),
            tonemap: view.post.tonemap,
            grading: adjusts.then(|| graph.uniform(&Grading::new(grading))),
            lut: lut.map(|buffer| graph.import_buffer("color_lut", buffer)),
        }
    }
}

impl Grading {
    fn new(grading: ColorGrading) -> Self {
        let (matrix, ColorGrading { contrast, saturation, .. }) = (grading.white_balance(), grading);
        let white_balance = [0, 1, 2].map(|column| matrix.col(column).extend(0.0));
        Self { white_balance, contrast, saturation, padding: Vec2::ZERO }
    }
}

impl Bindings for ToneMapping {
    fn offer(&self, offers: &mut Offers<'_, '_>) {
        offers
            .read("post", self.post)
            .read("grading", self.grading)
            .read("lut", self.lut)
            .constant("TONEMAP", self.tonemap as u32)
            .constant("COLOR_GRADING", self.grading.is_some())
            .constant("LUT", self.lut.is_some());
    }
}

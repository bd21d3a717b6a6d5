//! Exponential height fog, blended over the opaque scene and the sky.

use specula_framegraph::Graph;

use crate::{
    draw::blend::ALPHA_IS_TRANSMITTANCE,
    frame::{step::BuiltInStep, view::ViewFrame},
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare);

static FOG: BuiltIn = BuiltIn::new("fog");

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    if view.scene.frame.fog.is_some() {
        graph
            .raster("fog", &FOG)
            .with(view)
            .color(&mut view.color)
            .blend(ALPHA_IS_TRANSMITTANCE)
            .fullscreen();
    }
}

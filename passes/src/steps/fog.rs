//! The colour and the depth in; the colour as it is seen through the air out.

use specula_framegraph::Graph;
use wgpu::{BlendComponent, BlendFactor, BlendState};

use crate::{ViewFrame, shader::BuiltIn};

static SHADER: BuiltIn = BuiltIn::new("fog");

/// Alpha is the share that stays: one minus it would round a lamp in thick fog to nothing.
pub(super) const THROUGH: BlendState = BlendState {
    color: BlendComponent { dst_factor: BlendFactor::SrcAlpha, ..BlendComponent::REPLACE },
    alpha: BlendComponent::OVER,
};

pub(crate) fn fog<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    if view.scene.frame.fog.is_some() {
        graph.raster("fog", &SHADER).with(view).color(&mut view.color).blend(THROUGH).fullscreen();
    }
}

//! Deferred lighting, and the composition of indirect specular light.
//!
//! SSR reads this frame's lit colour, so it runs after lighting. In a view with SSR, lighting therefore
//! keeps indirect specular light in a buffer of its own, which [`compose_specular`] adds once SSR has had its turn.

use specula_framegraph::Graph;

use crate::{
    formats::HDR,
    frame::{step::BuiltInStep, view::ViewFrame},
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare);

static LIGHTING: BuiltIn = BuiltIn::new("lighting");
static SPLIT: BuiltIn = BuiltIn::new("lighting_split");
static COMPOSE: BuiltIn = BuiltIn::new("compose_specular");

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    if !view.requests.ssr {
        return graph.compute("lighting", &LIGHTING).with(view).fill("lit", &mut view.color).each_texel();
    }
    let mut specular = graph.texture("indirect_specular", view.desc(HDR));
    let pass = graph.compute("lighting", &SPLIT).with(view);
    pass.fill("lit", &mut view.color).fill("specular", &mut specular).each_texel();
    view.indirect_specular = Some(specular);
}

/// Adds the indirect specular buffer to the colour, with SSR's hits in it.
pub(crate) fn compose_specular<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    if view.indirect_specular.is_some() || view.bindings.is_set("SSR_HITS") {
        let mut composed = graph.texture("composed_color", view.desc(HDR));
        graph.compute("compose_specular", &COMPOSE).with(view).fill("composed", &mut composed).each_texel();
        (view.color, view.indirect_specular) = (composed, None);
    }
}

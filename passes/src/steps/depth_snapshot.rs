//! The depth snapshot: a linear copy of the depth attachment that shaders can sample, or on request a Hi-Z pyramid.

use specula_framegraph::Graph;

use crate::{
    draw::hi_z,
    frame::{step::BuiltInStep, view::ViewFrame},
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare);

static LINEARIZE: BuiltIn = BuiltIn::new("depth_snapshot");

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    if view.requests.hi_z || view.requests.ssr {
        return hi_z::ensure(graph, view);
    }
    let pass = graph.compute("depth_snapshot", &LINEARIZE).read("raw_depth", view.depth).with(view);
    pass.fill("snapshot", &mut view.depth_snapshot).each_texel();
}

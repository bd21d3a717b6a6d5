//! Surfaces, shadows, mirrors and the environment in; the lit colour out.

use specula_framegraph::Graph;

use super::planar_mirror::mirror_lookup;
use crate::{ViewFrame, shader::BuiltIn};

static SHADER: BuiltIn = BuiltIn::new("lighting");

pub(crate) fn lighting<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    view.mirrored = mirror_lookup(graph, view);
    graph.compute("lighting", &SHADER).with(view).fill("lit", &mut view.color).each_texel();
}

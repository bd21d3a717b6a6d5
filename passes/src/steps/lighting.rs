//! Surfaces, shadows, mirrors and the environment in; the lit colour out.

use specula_framegraph::Graph;

use crate::{ViewFrame, shader::BuiltIn};

static SHADER: BuiltIn = BuiltIn::new("lighting");

pub(crate) fn lighting<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    graph.compute("lighting", &SHADER).with(view).fill("lit", &mut view.color).each_texel();
}

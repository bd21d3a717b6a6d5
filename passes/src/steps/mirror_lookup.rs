//! Resolves planar reflections: each mirror pixel samples its mirror's rendered view into a screen-sized texture. Rough
//! or normal-mapped mirrors ray march that view, and rough ones are then denoised.

use specula_framegraph::Graph;
use wgpu::{PrimitiveState, PrimitiveTopology};

use crate::{
    draw::glossy::Rays,
    frame::{step::BuiltInStep, view::ViewFrame},
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).binding(&["mirrored"]);

static LOOKUP: BuiltIn = BuiltIn::new("mirror_lookup");

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    if !view.bindings.is_set("MIRRORS") {
        return;
    }
    let glossy = view.requests.glossy_mirrors;
    // A decal or a user's pass may have perturbed the normals of a flat mirror.
    let normals_edited = graph.sole_writer(view.surfaces.normal) != Some(view.scene.assets.gbuffer_shader());
    let perturbed = glossy || normals_edited || view.mirrors().any(|(_, link)| link.bumpy);

    let mut rays = Rays::new(graph, view, "mirror");
    let pass = graph
        .raster("mirror_lookup", &LOOKUP)
        .with(view)
        .constant("PERTURBED", perturbed)
        .color(&mut rays.hits);
    let pass = if glossy { pass.color(&mut rays.guide) } else { pass };
    pass.primitive(PrimitiveState { topology: PrimitiveTopology::TriangleStrip, ..Default::default() })
        .draw(4, view.mirrors().count() as u32);
    let reflections = if glossy { rays.denoised(graph, view) } else { rays.hits };
    view.bindings.bind("mirrored", reflections);
}

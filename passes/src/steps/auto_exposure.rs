//! Auto exposure: meters the scene colour with a histogram, and leaves the exposure in a texel for the composite.

use glam::UVec2;
use specula_ecs::AutoExposure;
use specula_framegraph::{Graph, Sampler, TextureDesc};
use wgpu::TextureFormat;

use crate::{
    frame::{step::BuiltInStep, view::ViewFrame},
    layout::wgsl_struct,
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).per_camera().binding(&["metered_exposure"]);

static METER: BuiltIn = BuiltIn::new("auto_exposure");

wgsl_struct!(
    struct Metering {
        compensation: f32,
        speed: f32,
        min_stops: f32,
        max_stops: f32,
    }
);

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let Some(AutoExposure { compensation, speed, min, max }) = view.post.auto_exposure else { return };
    let (desc, motion) = (TextureDesc::new(TextureFormat::Rgba32Float, UVec2::ONE), &view.scene.frame.motion);
    // A still is of one moment, even if its camera has an id for the sake of motion blur.
    let (previous, mut metered) = match motion.age.filter(|_| view.post.samples.is_none()) {
        Some(_) => {
            let history = graph.history("metered_exposure", desc);
            (motion.has_previous().then_some(history.previous), history.current)
        }
        None => (None, graph.texture("metered_exposure", desc)),
    };
    graph
        .compute("auto_exposure", &METER)
        .uniform("metering", &Metering { compensation, speed, min_stops: min.log2(), max_stops: max.log2() })
        .read("previous", previous)
        .read("linear", Sampler::LINEAR)
        .with(view)
        .fill("metered", &mut metered)
        .dispatch([1; 3]);
    view.bindings.bind("metered_exposure", metered).flag("AUTO_EXPOSURE", true);
}

//! Ray-traced diffuse global illumination (GI): a final gather from the G-buffer, and its denoiser.

use specula_framegraph::{Bindings, Graph, Offers, Texture, TextureDesc, Uniform};
use wgpu::TextureFormat;

use crate::{
    draw::ray_budget::RayBudget,
    formats::HDR,
    frame::{step::BuiltInStep, view::ViewFrame},
    layout::wgsl_struct,
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).binding(&["traced_light"]);

static GATHER: BuiltIn = BuiltIn::new("gi_gather");
static DENOISE: BuiltIn = BuiltIn::new("gi_denoise");
static UPSAMPLE: BuiltIn = BuiltIn::new("gi_upsample");

/// The levels that take one sample to `WANTED_SAMPLES` in `gi_denoise`.
const DENOISER_LEVELS: u32 = 6;

wgsl_struct!(
    struct Gi {
        stride: u32,
        rays: u32,
        max_age: u32,
        still_samples: u32,
    }
);

/// The textures of `specula::gi`.
#[derive(Clone, Copy)]
struct Estimate {
    light: Texture,
    direction: Texture,
    guide: Texture,
}

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let Some(budget @ RayBudget { stride, rays, max_age, .. }) =
        RayBudget::of(view).filter(|_| view.traces_rays())
    else {
        return;
    };
    // The rays of a still are stratified together, which makes each worth about two.
    let still_samples = view.post.samples.filter(|&samples| samples > 1).map_or(1, |samples| 2 * samples);
    let (gi, desc) =
        (graph.uniform(&Gi { stride, rays, max_age, still_samples }), view.desc(HDR).divided(stride));
    let mut estimate = gather(graph, view, gi, desc, budget);
    for level in 0..DENOISER_LEVELS.saturating_sub((rays * still_samples).ilog(4)).min(5) {
        let (mut light, mut direction) =
            (graph.texture("gi_denoised_light", desc), graph.texture("gi_denoised_direction", desc));
        graph
            .compute("gi_denoise", &DENOISE)
            .read("gi", gi)
            .uniform("level", &level)
            .with(&estimate)
            .with(view)
            .fill("next_light", &mut light)
            .fill("next_direction", &mut direction)
            .each_texel();
        estimate = Estimate { light, direction, ..estimate };
    }
    let mut traced = graph.texture("traced_light", view.desc(HDR));
    graph
        .compute("gi_upsample", &UPSAMPLE)
        .read("gi", gi)
        .with(&estimate)
        .with(view)
        .fill("traced", &mut traced)
        .each_texel();
    view.bindings.bind("traced_light", traced).flag("TRACED_LIGHT", true);
}

fn gather(
    graph: &mut Graph<'_>,
    view: &ViewFrame<'_>,
    gi: Uniform,
    desc: TextureDesc,
    budget: RayBudget,
) -> Estimate {
    let textures = [
        ("gi_light", desc),
        ("gi_direction", desc),
        ("gi_guide", desc.with_format(TextureFormat::Rgba32Uint)),
    ];
    let [(last_light, mut light), (last_direction, mut direction), (last_guide, mut guide)] =
        textures.map(|(name, desc)| budget.history(graph, name, desc));
    graph
        .compute("gi_gather", &GATHER)
        .read("gi", gi)
        .read("gi_light", last_light)
        .read("gi_direction", last_direction)
        .read("gi_guide", last_guide)
        .with(view)
        .fill("next_light", &mut light)
        .fill("next_direction", &mut direction)
        .fill("next_guide", &mut guide)
        .each_texel();
    Estimate { light, direction, guide }
}

impl Bindings for Estimate {
    fn offer(&self, offers: &mut Offers<'_, '_>) {
        offers.read("gi_light", self.light).read("gi_direction", self.direction).read("gi_guide", self.guide);
    }
}

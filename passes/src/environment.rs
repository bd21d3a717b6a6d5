//! What `specula::environment`, `specula::fog` and `specula::probes` read.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use specula_ecs::{Fog, Frame, ProbeLayout, Settings, SweepBlend};
use specula_framegraph::{Bindings, Buffer, Graph, Offers, Sampler, Texture};

use crate::{
    Atlas, Studio,
    studio::Shared,
    uniforms::{ProbeRecord, Probes},
};

pub(crate) const SKY_LIGHT: &str = "sky_light";
pub(crate) const PROBE_ATLAS: &str = "probe_atlas";
pub(crate) const REPEATING: Sampler = Sampler { wrap: wgpu::AddressMode::Repeat, ..Sampler::LINEAR };

/// What the persistent textures of filtered light hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Lighting {
    /// The shape of the sky's.
    pub sky: Atlas,
    /// The shape of the probes'.
    pub probes: Atlas,
    /// Whose tiles those are.
    pub layout: ProbeLayout,
    /// The sweeps that cameras are lit by.
    pub shown: SweepBlend,
}

/// The environment, relative to one frame's origin.
#[derive(Clone, Copy)]
pub(crate) struct Environment {
    environment: Buffer,
    probes: Option<Buffer>,
    sky_image: Option<Texture>,
    sky_light: Option<Texture>,
    probe_atlas: Option<Texture>,
    single_probes: Option<Buffer>,
    ambients: Option<Buffer>,
    fog: Option<Fog>,
}

impl Environment {
    pub fn new<'f>(
        graph: &mut Graph<'f>,
        studio: Studio<'f>,
        shared: &Shared,
        frame: &'f Frame,
        blend: SweepBlend,
    ) -> Self {
        let (lighting, panorama) =
            (studio.lighting, frame.sky.image.map(|image| studio.assets.panorama(image)));
        let singles: Vec<_> =
            lighting.layout.probes.iter().map(|probe| ProbeRecord::new(probe, frame.origin())).collect();
        let probe_atlas = shared.probe_atlas.filter(|_| blend.weights != [0.0; 2]);
        let scale = panorama.map_or(1.0, |panorama| panorama.scale);
        Self {
            environment: graph
                .upload("environment", vec![EnvironmentUniform::new(frame, scale, studio.settings)]),
            probes: (panorama.is_some() || probe_atlas.is_some())
                .then(|| graph.upload("probes", vec![Probes::new(lighting, blend, frame.origin())])),
            sky_image: panorama.map(|panorama| graph.import_texture("sky_image", &panorama.texture)),
            sky_light: panorama.map(|_| shared.sky_light),
            probe_atlas,
            single_probes: (!singles.is_empty()).then(|| graph.upload("single_probes", singles)),
            ambients: (!frame.ambients.is_empty()).then(|| graph.upload("ambients", &frame.ambients[..])),
            fog: frame.fog,
        }
    }
}

impl Bindings for Environment {
    fn offer(&self, offers: &mut Offers<'_, '_>) {
        offers
            .read("environment", self.environment)
            .read("sky_image", self.sky_image)
            .read("sky_light", self.sky_light)
            .read("repeating", REPEATING)
            .read("probes", self.probes)
            .read("probe_atlas", self.probe_atlas)
            .read("single_probes", self.single_probes)
            .read("ambients", self.ambients)
            .constant("SKY_IMAGE", self.sky_image.is_some())
            .constant("FOG", self.fog.is_some())
            .constant("LAMP_GLOW", self.fog.is_some_and(|fog| fog.lamp_glow > 0.0))
            .constant("PROBES", self.probe_atlas.is_some())
            .constant("AMBIENTS", self.ambients.is_some());
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct EnvironmentUniform {
    pub above: Vec3,
    pub reflections: f32,
    pub below: Vec3,
    pub gain: f32,
    pub turn: Vec2,
    padding: Vec2,
    pub fog: FogUniform,
}

impl EnvironmentUniform {
    /// `scale` is what the texels of the sky's image were divided by.
    fn new(frame: &Frame, scale: f32, settings: &Settings) -> Self {
        let sky = &frame.sky;
        Self {
            above: sky.above * sky.intensity,
            reflections: settings.environment_reflections.into(),
            below: sky.below * sky.intensity,
            gain: sky.intensity * scale,
            turn: Vec2::from_angle(sky.rotation),
            padding: Vec2::ZERO,
            fog: frame.fog.map_or(FogUniform::zeroed(), |fog| FogUniform::new(fog, frame.origin())),
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FogUniform {
    pub color: Vec3,
    pub density: f32,
    pub height: f32,
    pub falloff: f32,
    pub lamp_glow: f32,
    padding: f32,
}

impl FogUniform {
    fn new(Fog { color, density, height, falloff, lamp_glow }: Fog, origin: Vec3) -> Self {
        Self { color, density, height: height - origin.y, falloff, lamp_glow, padding: 0.0 }
    }
}

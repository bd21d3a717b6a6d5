//! Binds the sky, the probes and the fog: their textures, and the one buffer of `specula::environment_data`.

use bytemuck::{Zeroable, bytes_of, cast_slice};
use glam::{Affine3A, UVec2, UVec4, Vec2, Vec3, Vec4};
use specula_ecs::{
    Fog, Frame, Settings,
    geometry::Pose,
    probes::{IterationBlend, PlacedProbe},
};
use specula_framegraph::{Graph, Texture};

use super::{
    atlas::{Atlas, Tiles},
    prefilter::REPEATING,
    state::Ibl,
};
use crate::{assets::GpuAssets, frame::bindings::NamedBindings, layout::wgsl_struct};

/// The textures of image-based lighting in one graph.
pub(crate) struct Environment<'f> {
    pub probe_atlas: Option<Texture>,
    sky_light: Option<Texture>,
    brdf_table: Texture,
    ibl: &'f Ibl,
    assets: &'f GpuAssets,
    reflections: bool,
}

impl<'f> Environment<'f> {
    pub fn import(graph: &mut Graph<'_>, ibl: &'f Ibl, assets: &'f GpuAssets, settings: &Settings) -> Self {
        Self {
            brdf_table: graph.import_texture("brdf_table", assets.brdf_table()),
            sky_light: ibl.sky.as_ref().map(|(_, texture)| graph.import_texture("sky_light", texture)),
            probe_atlas: (!ibl.layout.is_empty()).then(|| ibl.probes.probe_texture(graph)),
            reflections: settings.environment_reflections,
            ibl,
            assets,
        }
    }

    /// Binds the textures and the buffer for one frame, which is lit by the bake iterations in `blend`.
    pub fn bind(
        &self,
        graph: &mut Graph<'_>,
        bindings: &mut NamedBindings,
        frame: &Frame,
        blend: IterationBlend,
        pre_exposure: f32,
    ) {
        let panorama = frame.sky.image.map(|image| self.assets.panorama(image));
        let probe_atlas = self.probe_atlas.filter(|_| blend.weights != [0.0; 2]);
        let data = self.data(frame, panorama.map_or(1.0, |panorama| panorama.scale), blend, pre_exposure);
        bindings
            .bind("environment", graph.upload("environment", data))
            .bind("brdf_table", self.brdf_table)
            .bind("sky_image", panorama.map(|panorama| graph.import_texture("sky_image", &panorama.texture)))
            .bind("sky_light", panorama.and(self.sky_light))
            .bind("repeating", REPEATING)
            .bind("probe_atlas", probe_atlas)
            .flag("SKY_IMAGE", panorama.is_some())
            .flag("PROBES", probe_atlas.is_some())
            .flag("AMBIENTS", !frame.ambients.is_empty())
            .flag("FOG", frame.fog.is_some())
            .flag("LIGHT_SCATTERING", frame.fog.is_some_and(|fog| fog.lamp_glow > 0.0));
    }

    /// The WGSL struct `Environment`. The sky image's texels were divided by `image_scale`.
    fn data(&self, frame: &Frame, image_scale: f32, blend: IterationBlend, pre_exposure: f32) -> Vec<u8> {
        let (origin, gain) = (frame.origin(), frame.sky.intensity * pre_exposure);
        let sky = SkyUniform {
            above: frame.sky.above * gain,
            reflections: self.reflections.into(),
            below: frame.sky.below * gain,
            gain: gain * image_scale,
            rotation: Vec2::from_angle(frame.sky.rotation),
            padding: Vec2::ZERO,
        };
        let fog = frame.fog.map_or(FogUniform::zeroed(), |fog| FogUniform::new(fog, origin, pre_exposure));
        let probes = Probes::new(self.ibl, blend, origin, pre_exposure);
        let singles: Vec<_> =
            self.ibl.layout.probes.iter().map(|probe| ProbeRecord::new(probe, origin)).collect();
        let harmonics = frame.ambients.iter().flat_map(|ambient| ambient.0);
        // A binding needs at least one row.
        let rows: Vec<_> =
            harmonics.map(|term| (term * pre_exposure).extend(0.0)).chain([Vec4::ZERO]).collect();
        [bytes_of(&sky), bytes_of(&fog), bytes_of(&probes), cast_slice(&singles), cast_slice(&rows)].concat()
    }
}

wgsl_struct!(
    struct SkyUniform {
        above: Vec3,
        reflections: f32,
        below: Vec3,
        gain: f32,
        rotation: Vec2,
        padding: Vec2,
    }
);

wgsl_struct!(
    struct FogUniform {
        color: Vec3,
        density: f32,
        height: f32,
        falloff: f32,
        light_scattering: f32,
        padding: f32,
    }
);

impl FogUniform {
    fn new(Fog { color, density, height, falloff, lamp_glow }: Fog, origin: Vec3, pre_exposure: f32) -> Self {
        let (color, height) = (color * pre_exposure, height - origin.y);
        Self { color, density, height, falloff, light_scattering: lamp_glow, padding: 0.0 }
    }
}

wgsl_struct!(
    struct Probes {
        tiles: [Tiles; 2],
        grid_origin: Vec3,
        singles: u32,
        grid_spacing: Vec4,
        grid_counts: UVec4,
        layers: UVec2,
        weights: Vec2,
        gains: Vec2,
        padding: Vec2,
    }
);

impl Probes {
    fn new(ibl: &Ibl, blend: IterationBlend, origin: Vec3, pre_exposure: f32) -> Self {
        let (grid, weights) = (ibl.layout.grid.as_ref(), Vec2::from(blend.weights));
        let baked_with = Vec2::from(blend.layers.map(|layer| ibl.layer_pre_exposures[layer as usize]));
        let sky = ibl.sky.as_ref().map(|&(atlas, _)| atlas);
        Self {
            tiles: [sky, Some(ibl.probes)].map(|atlas| atlas.map_or(Tiles::zeroed(), Atlas::tiles)),
            grid_origin: grid.map_or(Vec3::ZERO, |grid| grid.origin - origin),
            singles: ibl.layout.probes.len() as u32,
            grid_spacing: grid.map_or(Vec4::ONE, |grid| grid.spacing.extend(0.0)),
            grid_counts: grid.map_or(UVec4::ZERO, |grid| grid.counts.extend(0)),
            layers: blend.layers.into(),
            weights,
            gains: weights * pre_exposure / baked_with,
            padding: Vec2::ZERO,
        }
    }
}

wgsl_struct!(
    struct ProbeRecord {
        box_from_world: Pose,
        position: Vec3,
        volume: f32,
        sharpness: Vec3,
        blend: f32,
    }
);

impl ProbeRecord {
    fn new(probe: &PlacedProbe, origin: Vec3) -> Self {
        let pose = Affine3A::from_translation(-origin) * probe.volume.unwrap_or_default();
        // The box's own walls must be inside it, whatever the rounding.
        let blend = probe.blend.max(0.02);
        Self {
            box_from_world: (&pose.inverse()).into(),
            position: probe.site.position - origin,
            volume: probe.volume.map_or(0.0, |pose| pose.matrix3.determinant().abs()),
            sharpness: Vec3::new(pose.x_axis.length(), pose.y_axis.length(), pose.z_axis.length()) / blend,
            blend,
        }
    }
}

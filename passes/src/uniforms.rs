//! The Rust side of the shaders' structs. A test holds each offset against naga's.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, UVec2, UVec4, Vec2, Vec3, Vec4, Vec4Swizzles};
use specula_ecs::{CASCADES, Frame, PlacedProbe, Pose, Settings, SweepBlend, View};

use crate::{Atlas, Lighting, Scene, atlas::Map};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ViewUniform {
    pub clip_from_world: Mat4,
    pub view_from_clip: Mat4,
    pub view_from_world: Pose,
    pub world_from_view: Pose,
    pub lens: Vec4,
    pub mirror_plane: Vec4,
    pub mirror_tolerance: f32,
    pub perspective: f32,
    pub size: Vec2,
    pub origin: Vec3,
    pub time: f32,
    pub screen_space: ScreenSpace,
    padding: [u32; 3],
}

impl ViewUniform {
    pub fn new(Scene { frame, settings, .. }: &Scene<'_>, view: &View) -> Self {
        let (projection, size, lens) = (view.clip_from_view(), view.size.as_vec2(), view.lens);
        let focal = Vec2::new(lens.x_axis.x, lens.y_axis.y);
        let shift = (lens.z_axis - lens.w_axis).truncate().truncate();
        let (scale, offset) = (Vec2::new(2.0, -2.0) / (size * focal), (Vec2::new(-1.0, 1.0) + shift) / focal);
        Self {
            clip_from_world: projection * view.view_from_world,
            view_from_clip: projection.as_dmat4().inverse().as_mat4(),
            view_from_world: (&view.view_from_world).into(),
            world_from_view: (&view.view_from_world.inverse()).into(),
            lens: Vec4::from((scale, offset)),
            mirror_plane: view.mirror().map_or(Vec4::ZERO, |link| link.plane.to_vec4()),
            mirror_tolerance: view.mirror().map_or(0.0, |link| link.tolerance),
            perspective: f32::from(view.perspective()),
            size,
            origin: frame.origin(),
            time: frame.time,
            screen_space: settings.screen_space.into(),
            padding: [0; 3],
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sunlight {
    pub axes: Pose,
    pub shifts: [[f32; CASCADES]; 3],
    pub scales: [f32; CASCADES],
    pub toward: Vec3,
    pub texels: f32,
    pub illuminance: Vec3,
    pub fade: f32,
    pub middle: Vec2,
    pub size: Vec2,
    pub depth_scale: f32,
    padding: [f32; 3],
}

impl Sunlight {
    pub fn new(frame: &Frame, settings: &Settings) -> Self {
        let texels = settings.shadow_texels as f32;
        let mut light = Self { toward: Vec3::Y, texels, fade: settings.shadow_fade, ..Self::zeroed() };
        if let Some(sun) = frame.sun {
            (light.toward, light.illuminance) = (-sun.direction, sun.color * sun.illuminance);
        }
        for (cascade, view) in frame.cascades().map(|view| &frame.views[view]).enumerate() {
            // A cascade's lens is cropped, and these are of the whole square.
            let size = view.size.as_vec2();
            let scale = Vec2::splat(view.lens.x_axis.x * size.x / light.texels).extend(view.lens.z_axis.z);
            let shift = scale * Vec3::from(view.view_from_world.translation) + Vec3::Z * view.lens.w_axis.z;
            (0..3).for_each(|axis| light.shifts[axis][cascade] = shift[axis]);
            (light.scales[cascade], light.depth_scale) = (scale.x, scale.z);
            light.middle = (size * (1.0 + view.lens.w_axis.xy() * Vec2::new(1.0, -1.0))).round() / 2.0;
            (light.axes, light.size) = ((&view.view_from_world).into(), size);
        }
        light
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Tiles {
    pub maps: [Vec4; 12],
    pub size: UVec2,
    pub columns: u32,
    pub diffuse: u32,
}

impl From<Atlas> for Tiles {
    fn from(atlas: Atlas) -> Self {
        let mut tiles = Self { size: atlas.tile_size(), columns: atlas.columns(), ..Self::zeroed() };
        for (number, map) in atlas.maps().enumerate() {
            tiles.maps[number] = Vec4::from((map.corner.as_vec2(), map.side as f32, map.alpha));
            tiles.diffuse = number as u32;
        }
        tiles
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Probes {
    pub tiles: [Tiles; 2],
    pub grid_origin: Vec3,
    pub singles: u32,
    pub grid_spacing: Vec4,
    pub grid_counts: UVec4,
    pub layers: UVec2,
    pub weights: Vec2,
}

impl Probes {
    pub fn new(lighting: &Lighting, blend: SweepBlend, origin: Vec3) -> Self {
        let grid = lighting.layout.grid.as_ref();
        Self {
            tiles: [lighting.sky.into(), lighting.probes.into()],
            grid_origin: grid.map_or(Vec3::ZERO, |grid| grid.origin - origin),
            singles: lighting.layout.probes.len() as u32,
            grid_spacing: grid.map_or(Vec4::ONE, |grid| grid.spacing.extend(0.0)),
            grid_counts: grid.map_or(UVec4::ZERO, |grid| grid.counts.extend(0)),
            layers: blend.layers.into(),
            weights: blend.weights.into(),
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ProbeRecord {
    pub room_from_world: Pose,
    pub position: Vec3,
    pub volume: f32,
    pub sharpness: Vec3,
    pub blend: f32,
}

impl ProbeRecord {
    pub fn new(probe: &PlacedProbe, origin: Vec3) -> Self {
        let room = Affine3A::from_translation(-origin) * probe.room.unwrap_or_default();
        // The walls themselves must be inside, whatever the rounding.
        let blend = probe.blend.max(0.02);
        Self {
            room_from_world: (&room.inverse()).into(),
            position: probe.site.position - origin,
            volume: probe.room.map_or(0.0, |room| room.matrix3.determinant().abs()),
            sharpness: Vec3::new(room.x_axis.length(), room.y_axis.length(), room.z_axis.length()) / blend,
            blend,
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Filtering {
    pub corner: UVec2,
    pub side: u32,
    pub alpha: f32,
    pub diffuse: u32,
    pub samples: u32,
    pub mip: u32,
    padding: u32,
}

impl Filtering {
    /// A wider lobe gets more samples, since its map has fewer texels. Where a mip of the cube with
    /// about as many texels as that resolves the lobe, they are all summed instead.
    pub fn new(map: Map, tile_corner: UVec2, cube_side: u32, samples: u32) -> Self {
        let samples = samples.clamp(4, 256) * (256.0 * map.alpha).clamp(2.0, 32.0) as u32;
        let summed_side = (1 << (samples / 3).isqrt().ilog2()).min(cube_side);
        Self {
            corner: tile_corner + map.corner,
            side: map.side,
            alpha: map.alpha,
            diffuse: map.diffuse.into(),
            samples: if map.alpha * summed_side as f32 >= 2.0 { 0 } else { samples },
            mip: (cube_side / summed_side).ilog2(),
            padding: 0,
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ScreenSpace {
    pub max_roughness: f32,
    pub reach: f32,
    pub thickness: f32,
    pub steps: u32,
    pub blur: f32,
}

impl From<specula_ecs::ScreenSpace> for ScreenSpace {
    fn from(
        specula_ecs::ScreenSpace { max_roughness, reach, thickness, steps, blur }: specula_ecs::ScreenSpace,
    ) -> Self {
        Self { max_roughness, reach, thickness, steps, blur }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Post {
    pub corner: Vec2,
    pub exposure: f32,
    pub tonemap: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MirrorImage {
    pub plane: Vec4,
    pub min: Vec2,
    pub size: Vec2,
    pub corner: Vec2,
    pub layer: u32,
    pub tolerance: f32,
}

//! The sun's shadow views.
//!
//! Mirrors show what lies behind the camera, so cascades surround the eye and do not turn with it.
//! They move in whole texels, so shadows do not shimmer. With no mirror, each is cropped to what the camera can see of it.

use glam::{Affine3A, Mat3, Mat4, UVec2, Vec2, Vec3};

use super::{Rect, View, ViewKind, optics};
use crate::{Frustum, Side, Sun};

/// How many shadow maps the sun has.
pub const CASCADES: usize = 4;

/// Each cascade is this many times as wide as the one before.
const GROWTH: f32 = 3.0;

/// How far toward the sun casters may be. Depth is a float that starts at the far side, so this
/// range costs no precision.
const CASTER_RANGE: f32 = 1e6;

/// A shadow's filter reaches this many texels past its receiver, at most.
const MARGIN: f32 = 8.0;

/// A cropped map has a whole number of these parts of a side, so that its texture seldom changes.
const PARTS: u32 = 4;

/// `receivers` are the views that show the shadows. The first is the camera's.
pub(crate) fn of(sun: &Sun, receivers: &[View], origin: Vec3, focus: f32, texels: u32) -> [View; CASCADES] {
    let (camera, toward_sun) = (&receivers[0], -sun.direction);
    let (right, up) = toward_sun.any_orthonormal_pair();
    let light_from_world = Mat3::from_cols(right, up, toward_sun).transpose();

    // With parallel rays the eye may be anywhere, so cascades surround the picture's plane at the focus.
    let (center, breadth) = match camera.perspective() {
        true => (Vec3::ZERO, 0.0),
        false => (
            -focus * camera.eye().truncate(),
            camera.lens.x_axis.x.recip().hypot(camera.lens.y_axis.y.recip()),
        ),
    };
    let [eye, center] =
        [origin.as_dvec3(), origin.as_dvec3() + center.as_dvec3()].map(|at| light_from_world.as_dmat3() * at);
    let wedge = if let [only] = receivers { Wedge::of(only, toward_sun) } else { None };
    let whole = UVec2::splat(texels);
    let window =
        wedge.map_or(Rect { min: UVec2::ZERO, size: whole }, |wedge| wedge.window(light_from_world, texels));
    std::array::from_fn(|index| {
        let radius = sun.shadow_distance / GROWTH.powi((CASCADES - 1 - index) as i32) + breadth;
        let texel = f64::from(2.0 * radius) / f64::from(texels);
        let snap = (eye - (center / texel).round() * texel).as_vec3();
        // Receivers are chosen across the light alone, so each cascade is as deep as the last.
        let depth = sun.shadow_distance + breadth;
        let lens = Mat4::from_scale(Vec3::new(radius, radius, CASTER_RANGE).recip())
            * Mat4::from_translation(Vec3::Z * depth);
        let view_from_world = Affine3A::from_mat3_translation(light_from_world, snap);
        let mut frustum = Frustum::new(lens * view_from_world).with(Side::Near, Frustum::OPEN);
        if let Some(Wedge { walls: [left, right], .. }) = wedge {
            // The wedge's walls take the place of the open side, and of the one that is most behind the eye.
            let ahead = |side: &Side| frustum.0[*side as usize].truncate().dot(left + right);
            let sides = [Side::Left, Side::Right, Side::Bottom, Side::Top].into_iter();
            let behind = sides.max_by(|a, b| ahead(a).total_cmp(&ahead(b))).expect("there are four");
            let margin = MARGIN * texel as f32;
            frustum = frustum.with(Side::Near, left.extend(margin)).with(behind, right.extend(margin));
        }
        let lens = optics::crop(lens, whole, window);
        View { kind: ViewKind::Cascade(index), view_from_world, lens, frustum, size: window.size }
    })
}

/// Seen from the sun, a view in perspective is a wedge, unless it looks along the light.
#[derive(Clone, Copy)]
struct Wedge {
    /// Their inward normals.
    walls: [Vec3; 2],
    /// The directions of the four edges of the view.
    edges: [Vec3; 4],
}

const CORNERS: [Vec2; 4] = [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0), Vec2::ONE];

impl Wedge {
    fn of(view: &View, toward_sun: Vec3) -> Option<Self> {
        let half = Vec2::new(view.lens.x_axis.x, view.lens.y_axis.y).recip();
        let world_from_view = view.view_from_world.matrix3.transpose();
        let edges = CORNERS.map(|corner| (world_from_view * (corner * half).extend(-1.0)).normalize());
        let wall = |side: f32| {
            let mut normals = edges.iter().filter_map(|edge| (side * edge.cross(toward_sun)).try_normalize());
            normals.find(|normal| edges.iter().all(|edge| normal.dot(*edge) > -1e-5))
        };
        Some(Self { walls: [wall(1.0)?, wall(-1.0)?], edges }).filter(|_| view.perspective())
    }

    /// The texels that it reaches of a map whose middle is its tip.
    fn window(&self, light_from_world: Mat3, texels: u32) -> Rect {
        let across = |direction: Vec3| (light_from_world * direction).truncate();
        let exits = self.edges.map(across).map(|edge| edge / edge.abs().max_element().max(f32::MIN_POSITIVE));
        let held = |corner: &Vec2| self.walls.iter().all(|&wall| across(wall).dot(*corner) >= 0.0);
        let points = CORNERS.into_iter().filter(held).chain(exits).map(|at| at * Vec2::new(1.0, -1.0));
        let (low, high) =
            points.fold((Vec2::ZERO, Vec2::ZERO), |(low, high), at| (low.min(at), high.max(at)));

        let half = texels as f32 / 2.0;
        let parts = ((high - low) * (PARTS as f32 / 2.0)).ceil().as_uvec2();
        let size = (parts * texels.div_ceil(PARTS) + 2 * MARGIN as u32 + 2).min(UVec2::splat(texels));
        Rect { min: (half + low * half - MARGIN).as_uvec2().min(texels - size), size }
    }
}

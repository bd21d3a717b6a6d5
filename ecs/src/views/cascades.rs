//! The third stage of a frame: the sun's shadow views.
//!
//! Mirrors show what lies behind the camera, so cascades surround the eye and do not turn with it.
//! They move in whole texels, so shadows do not shimmer.

use glam::{Affine3A, Mat3, Mat4, UVec2, Vec3};

use super::{View, ViewKind};
use crate::{Frustum, Side, Sun};

/// How many shadow maps the sun has.
pub const CASCADES: usize = 4;

/// Each cascade is this many times as wide as the one before.
const GROWTH: f32 = 3.0;

/// How far toward the sun casters may be. Depth is a float that starts at the far side, so this
/// range costs no precision.
const CASTER_RANGE: f32 = 1e6;

pub(crate) fn of(sun: &Sun, camera: &View, origin: Vec3, focus: f32, texels: u32) -> [View; CASCADES] {
    let toward_sun = -sun.direction;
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
    std::array::from_fn(|index| {
        let radius = sun.shadow_distance / GROWTH.powi((CASCADES - 1 - index) as i32) + breadth;
        let texel = f64::from(2.0 * radius) / f64::from(texels);
        let snap = (eye - (center / texel).round() * texel).as_vec3();
        // Receivers are chosen across the light alone, so each cascade is as deep as the last.
        let depth = sun.shadow_distance + breadth;
        let lens = Mat4::from_scale(Vec3::new(radius, radius, CASTER_RANGE).recip())
            * Mat4::from_translation(Vec3::Z * depth);
        let view_from_world = Affine3A::from_mat3_translation(light_from_world, snap);
        let frustum = Frustum::new(lens * view_from_world).with(Side::Near, Frustum::OPEN);
        View { kind: ViewKind::Cascade(index), view_from_world, lens, frustum, size: UVec2::splat(texels) }
    })
}

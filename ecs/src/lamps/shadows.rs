//! Which lamps get shadow maps, how large, and where in the atlas.
//!
//! A map's view is fixed to its lamp, and its size follows from the eye's distance in powers of two.
//! So shadows do not shimmer as the camera moves.

use std::{cmp::Reverse, f32::consts::SQRT_2};

use glam::{Affine3A, Mat3, UVec2, Vec3, camera::rh::proj::directx};
use hecs::Entity;

use super::{LampRecord, Seen};
use crate::{Frustum, Side, View, ViewKind, views::face_axis};

/// How much one camera may spend on the shadows of lamps. It goes by screen coverage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShadowBudget {
    /// The most lamps with shadows.
    pub lamps: u32,
    /// The largest side of one map, rounded down to a power of two from 64.
    pub texels: u32,
    /// The largest side of the atlas that holds them all, rounded down to a power of two from 64 to 8192.
    pub atlas: u32,
}

impl Default for ShadowBudget {
    fn default() -> Self {
        Self { lamps: 32, texels: 1024, atlas: 4096 }
    }
}

/// A lamp that asks for shadows, and shines without them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeniedShadow {
    /// Which.
    pub entity: Entity,
    /// Which part of the budget ran out.
    pub why: ShadowDenial,
}

/// A part of the [`ShadowBudget`] that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum ShadowDenial {
    #[error("the budget's lamps are spent")]
    Lamps,
    #[error("the budget's atlas is full")]
    Atlas,
}

/// How a shadow map's view belongs to its lamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LampLink {
    /// The lamp's number in [`Lamps::records`](crate::Lamps::records).
    pub lamp: usize,
    /// The face of a cube around the lamp: +X, -X, +Y, -Y, +Z or -Z. With `None` one map holds all its light.
    pub face: Option<u32>,
    /// Where the map is in the atlas.
    pub corner: UVec2,
}

const LEAST_SIDE: u32 = 64;
/// Around what a map is for, in texels. The filter and the bias stay within it, so faces meet with no seam.
const BORDER: f32 = 5.0;
/// The cosine of the widest cone that has one map: 65 degrees.
const WIDEST: f32 = 0.42;
/// Nothing nearer to a lamp casts, in metres.
const LEAST_NEAR: f32 = 0.01;

/// A lamp that asks for maps.
struct Claim {
    lamp: usize,
    /// The side at which a texel is about a pixel.
    wish: f32,
    side: u32,
    faces: u32,
}

impl Claim {
    fn area(&self) -> u64 {
        u64::from(self.faces) * u64::from(self.side).pow(2)
    }
}

#[derive(Default)]
pub(super) struct ShadowPlanner {
    wishes: Vec<f32>,
    claims: Vec<Claim>,
    pub denied: Vec<DeniedShadow>,
    pub reduced: usize,
}

impl ShadowPlanner {
    /// Lists the lamps that ask, from the one that covers most.
    pub fn collect(&mut self, lamps: &[LampRecord], seen: &Seen, views: &[View]) {
        self.wishes.clear();
        self.wishes.resize(lamps.len(), 0.0);
        for (index, view) in views.iter().enumerate() {
            for lamp in seen.lamps_in(index).filter(|&lamp| lamps[lamp].wants_shadow != 0) {
                self.wishes[lamp] = self.wishes[lamp].max(lamps[lamp].wish(view));
            }
        }
        let asking = self.wishes.iter().enumerate().filter(|&(_, &wish)| wish > 0.0);
        self.claims.clear();
        self.claims.extend(asking.map(|(lamp, &wish)| {
            // Faces out of sight count too, so that turning the camera changes no size.
            Claim { lamp, wish, side: LEAST_SIDE, faces: lamps[lamp].faces().count() as u32 }
        }));
        self.claims.sort_unstable_by_key(|claim| (Reverse(claim.wish.to_bits()), claim.lamp));
    }

    /// Denies those that have no room at the least size. Then the blurriest map that can is doubled, again and again.
    pub fn fit(&mut self, budget: &ShadowBudget, entity: impl Fn(usize) -> Entity) {
        let power_of_two = |side: u32, most| 1u32 << side.clamp(LEAST_SIDE, most).ilog2();
        let atlas = power_of_two(budget.atlas, 8192);
        let (largest, mut room) = (power_of_two(budget.texels, atlas), u64::from(atlas).pow(2));
        let mut lamps_left = budget.lamps;
        self.denied.clear();
        self.claims.retain(|claim| {
            let why = match () {
                () if lamps_left == 0 => ShadowDenial::Lamps,
                () if claim.area() > room => ShadowDenial::Atlas,
                () => {
                    (lamps_left, room) = (lamps_left - 1, room - claim.area());
                    return true;
                }
            };
            self.denied.push(DeniedShadow { entity: entity(claim.lamp), why });
            false
        });

        let blur = |claim: &Claim| claim.wish / claim.side as f32;
        let wants_more = |claim: &Claim| claim.side < largest && blur(claim) > 1.0;
        while let Some(claim) = (self.claims.iter_mut())
            .filter(|claim| wants_more(claim) && 3 * claim.area() <= room)
            .max_by(|a, b| blur(a).total_cmp(&blur(b)))
        {
            room -= 3 * claim.area();
            claim.side *= 2;
        }
        self.reduced = self.claims.iter().filter(|claim| wants_more(claim)).count();
    }

    /// Gives each map that a view needs its place in the atlas, and a view of its own.
    pub fn lay_out(&mut self, lamps: &mut [LampRecord], seen: &Seen, views: &mut Vec<View>) {
        // From the largest down, squares follow one another along a Z curve with no gap.
        self.claims.sort_unstable_by_key(|claim| (Reverse(claim.side), claim.lamp));
        let (pictures, mut filled) = (views.len(), 0);
        for (number, &Claim { lamp, side, .. }) in (0..).zip(&self.claims) {
            let record = &mut lamps[lamp];
            record.shadow = 1 + 6 * number;
            for face in record.faces() {
                let map = record.map(LampLink { lamp, face, corner: along_z_curve(filled) }, side);
                let mut lit = (0..pictures).filter(|&view| seen.contains(view, lamp));
                if lit.any(|view| reaches(&map, record.range, &views[view].frustum)) {
                    views.push(map);
                    filled += side * side;
                }
            }
        }
    }
}

impl LampRecord {
    /// The axis, and the cosine of the outer angle, which is -1 for a point.
    fn axis(&self) -> (Vec3, f32) {
        match self.cone.truncate().normalize_and_length() {
            (_, 0.0) => (Vec3::NEG_Z, -1.0),
            (axis, scale) => (axis, -self.cone.w / scale),
        }
    }

    /// Of half the angle that each of its maps is for.
    fn tangent(&self) -> f32 {
        let (_, cosine) = self.axis();
        if cosine > WIDEST { (1.0 - cosine * cosine).max(1e-6).sqrt() / cosine } else { 1.0 }
    }

    fn faces(&self) -> impl Iterator<Item = Option<u32>> {
        let (axis, cosine) = self.axis();
        // A face's corners are this much farther from the axis than its middle may be.
        let limit = cosine.acos() + SQRT_2.atan();
        let lit = move |&face: &u32| cosine <= WIDEST && face_axis(face).angle_between(axis) <= limit;
        (0..6).filter(lit).map(Some).chain((cosine > WIDEST).then_some(None))
    }

    /// The pixels that a map's width, halfway out, has where the light comes nearest to the eye.
    fn wish(&self, view: &View) -> f32 {
        let distance = view.view_from_world.transform_point3(self.position).length();
        let nearest = (distance - self.range).max(distance / 8.0).max(LEAST_NEAR);
        let focal = view.lens.y_axis.y * view.size.y as f32 / 2.0;
        self.range * self.tangent() * focal / if view.perspective() { nearest } else { 1.0 }
    }

    fn map(&self, link: LampLink, side: u32) -> View {
        let back = -link.face.map_or(self.axis().0, face_axis);
        let (right, up) = back.any_orthonormal_pair();
        let turn = Mat3::from_cols(right, up, back).transpose();
        let view_from_world = Affine3A::from_mat3_translation(turn, turn * -self.position);
        let fov = 2.0 * (self.tangent() / (1.0 - 2.0 * BORDER / side as f32)).atan();
        let lens = directx::perspective_infinite_reverse(fov, 1.0, LEAST_NEAR + self.radius);
        let far = back.extend(self.range - back.dot(self.position));
        let frustum = Frustum::new(lens * view_from_world).with(Side::Far, far);
        View { kind: ViewKind::LampShadow(link), view_from_world, lens, frustum, size: UVec2::splat(side) }
    }
}

/// Whether the pyramid that a map holds may reach into a frustum.
fn reaches(map: &View, range: f32, frustum: &Frustum) -> bool {
    let half = range / map.lens.x_axis.x;
    let base =
        [(-half, -half), (-half, half), (half, -half), (half, half)].map(|(x, y)| Vec3::new(x, y, -range));
    frustum.0.iter().all(|&plane| {
        let normal = map.view_from_world.transform_vector3(plane.truncate());
        let at_apex = plane.w - normal.dot(map.view_from_world.translation.into());
        base.iter().any(|&corner| at_apex + normal.dot(corner).max(0.0) >= 0.0)
    })
}

/// The texel that has this many before it.
fn along_z_curve(texels: u32) -> UVec2 {
    (0..16u32).map(|bit| (UVec2::new(texels, texels >> 1) >> (2 * bit) & 1u32) << bit).sum()
}
